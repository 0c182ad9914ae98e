package report

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/rules"
)

//go:embed page
var pageFiles embed.FS

// scripts are joined into one module, in which each may use those before it at once and the others later.
var scripts = []string{"dom.js", "model.js", "fleet.js", "diff.js", "drawing.js", "cards.js", "main.js"}

// The page may run only its own script and style, may load nothing, and may not make markup from a string.
const policy = "default-src 'none'; script-src '%s'; style-src '%s'; img-src data:; base-uri 'none'; form-action 'none'; " +
	"require-trusted-types-for 'script'"

// page is what the template shows. The script builds the rest from Data.
type page struct {
	Level, Headline, Comparison, Version, Policy string
	Reasons                                      []string
	Style                                        template.CSS
	Script, Data                                 template.JS
}

func writeHTML(w io.Writer, r *rules.Report, options Options) error {
	layout, err := template.ParseFS(pageFiles, "page/page.html")
	if err != nil {
		return err
	}
	style, err := joinFiles("page.css")
	if err != nil {
		return err
	}
	script, err := joinFiles(scripts...)
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(newPageData(r), jsonOptions, jsontext.EscapeForHTML(true))
	if err != nil {
		return err
	}
	var data bytes.Buffer
	if err := writeInert(&data, encoded); err != nil {
		return err
	}
	p := page{
		Level: "LINT", Headline: findingTotals(r.Findings), Version: options.Version,
		Policy: fmt.Sprintf(policy, sourceHash(script), sourceHash(style)),
		Style:  template.CSS(style), Script: template.JS(script), Data: template.JS(data.String()),
	}
	if r.Impact != nil {
		p.Level = r.Level.String()
		p.Comparison = humanize.Visible(comparison(r.Impact))
		for _, reason := range r.Reasons {
			p.Reasons = append(p.Reasons, humanize.Visible(reason))
		}
		if len(p.Reasons) > 0 {
			p.Headline = p.Reasons[0]
			p.Reasons = p.Reasons[1:]
		}
	}
	return layout.Execute(w, p)
}

func joinFiles(names ...string) ([]byte, error) {
	var joined []byte
	for _, name := range names {
		text, err := pageFiles.ReadFile("page/" + name)
		if err != nil {
			return nil, err
		}
		joined = append(joined, text...)
	}
	return joined, nil
}

func sourceHash(source []byte) string {
	sum := sha256.Sum256(source)
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}
