package report

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"
	"io"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/output/outline"
	"puppet-impact/rules"
)

//go:embed page
var pageFiles embed.FS

// scripts are joined into one module, in which each may use those before it at once and the others later.
var scripts = []string{"dom.js", "model.js", "filter.js", "ticks.js", "fleet.js", "diff.js", "drawing.js", "cards.js", "panels.js", "keys.js", "main.js"}

// The page may run only its own script and style, may load nothing, and may not make markup from a string.
const policy = "default-src 'none'; script-src '%s'; style-src '%s'; img-src data:; base-uri 'none'; form-action 'none'; " +
	"require-trusted-types-for 'script'"

// page is what the template shows. The script builds the rest from Data.
type page struct {
	Level, Headline, Comparison, Version, Policy string
	// Tone overrides the colour of the level, where that would look like a pass.
	Tone           string
	Gates, Caveats []string
	Style          template.CSS
	Script, Data   template.JS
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
	data, err := encodePageData(r)
	if err != nil {
		return err
	}
	p := page{
		Level: "LINT", Headline: humanize.Visible(outline.Sentence(r)), Version: options.Version,
		Policy: fmt.Sprintf(policy, sourceHash(script), sourceHash(style)),
		Style:  template.CSS(style), Script: template.JS(script), Data: template.JS(data),
	}
	for _, gate := range r.Gates {
		p.Gates = append(p.Gates, humanize.Visible("fails "+gate.Name+": "+gate.Why))
	}
	for _, caveat := range caveats(r) {
		p.Caveats = append(p.Caveats, humanize.Visible(caveat))
	}
	if r.Impact != nil {
		p.Level = r.Level.String()
		p.Comparison = humanize.Visible(outline.Comparison(r.Impact))
		if r.Level <= rules.LevelLimited && (r.Fails() || len(r.Unproven) > 0) {
			p.Tone = "no-pass"
		}
	}
	return layout.Execute(w, p)
}

// maxDataBytes keeps a page quick to open, and small enough for a CI server to show.
const maxDataBytes = 8 << 20

// shrinkingPageLimits are tried in turn until the data fits.
var shrinkingPageLimits = []pageLimits{
	{entries: 20_000, items: 20_000, bytes: 1 << 20}, {entries: 10_000, items: 1000, bytes: 64 << 10},
	{entries: 5000, items: 50, bytes: 8 << 10}, {entries: 1000, items: 10, bytes: 2 << 10}, {entries: 100, items: 5, bytes: 500},
}

var errTooLarge = errors.New("the page's data is too large")

// boundedBuffer refuses more than limit bytes, which stops the encoding of data that will not fit.
type boundedBuffer struct {
	data  []byte
	limit int
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if len(b.data)+len(p) > b.limit {
		return 0, errTooLarge
	}
	b.data = append(b.data, p...)
	return len(p), nil
}

func encodePageData(r *rules.Report) (string, error) {
	var plan *outline.Plan
	if r.Impact != nil {
		plan = outline.NewPlan(r.Impact)
	}
	var encoded boundedBuffer
	for i, limits := range shrinkingPageLimits {
		encoded = boundedBuffer{limit: maxDataBytes}
		if i == len(shrinkingPageLimits)-1 {
			encoded.limit = unlimited
		}
		err := json.MarshalWrite(&encoded, newPageData(r, plan, limits), jsonOptions, jsontext.EscapeForHTML(true))
		if err == nil {
			break
		}
		if !errors.Is(err, errTooLarge) {
			return "", err
		}
	}
	var inert strings.Builder
	err := writeInert(&inert, encoded.data)
	return inert.String(), err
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
