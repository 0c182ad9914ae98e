package hiera

import (
	"errors"

	"puppet-impact/analyzers"
	"puppet-impact/hierasim"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/rules"
)

var configSyntax = analyzers.New(analyzers.Doc{
	ID:       "syntax/hiera-config",
	Severity: rules.Error,
	Summary:  "Puppet refuses a hiera.yaml",
	Why:      "Every lookup that reaches the layer fails, and with it the compile. Correct what the message names.",
	Bad: `
-- hiera.yaml --
version: 5
hierarchy:
  - name: Common
    paths: common.yaml`,
	Good: `
-- hiera.yaml --
version: 5
hierarchy:
  - name: Common
    path: common.yaml`,
}, func(pass *analyzers.Pass) {
	for _, l := range inScope.Of(pass).layers {
		if refusal, ok := errors.AsType[*datafile.Error](l.Err); ok {
			finding := refusalFinding(pass, refusal, "so every lookup in this layer fails")
			if errors.Is(l.Err, hierasim.ErrVersion3) {
				// The server may well have it as its global one, which the repo does not show.
				finding.Severity = rules.Note
				finding.Message = refusal.Cause + ", so it works only if the server uses it as that"
			}
			pass.Report(finding)
		}
		for _, t := range templatesOf(pass.Repo, l) {
			for token := range hierasim.Tokens(t.Text) {
				if token.Function != "" {
					pass.Report(analyzers.Finding{
						At: t.at, Key: token.Function, Remedy: "use a variable or a fact",
						Message: "a hiera.yaml cannot call " + token.Function + "(), so every lookup in this layer fails",
					})
				}
			}
		}
	}
}, inScope)

// template is a datadir or a location of a level.
type template struct {
	hierasim.Template
	at    analyzers.Range
	level *hierasim.Level
}

func templatesOf(repo *analyzers.Repo, l *index.Layer) (list []template) {
	if l.Config == nil {
		return nil
	}
	for _, levels := range [][]*hierasim.Level{l.Config.Levels, l.Config.Defaults} {
		for _, level := range levels {
			for _, t := range append([]hierasim.Template{level.Datadir}, level.Locations...) {
				if t.Line > 0 {
					list = append(list, template{t, repo.AtLine(l.Config.Path, t.Line, t.Column), level})
				}
			}
		}
	}
	return list
}
