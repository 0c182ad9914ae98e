package lsp

import (
	"context"
	"maps"
	"path"
	"slices"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"puppet-impact/analyzers"
	"puppet-impact/analyzers/all"
	"puppet-impact/internal/output/mask"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/rules"
)

// quietTime is the pause in typing after which the slower checks run.
const quietTime = 300 * time.Millisecond

// isDeferred reports whether a rule waits for that pause. To show that nothing takes a name needs a search of the whole
// repo, and nothing takes a name that is half written.
func isDeferred(rule string) bool {
	return rules.Family(rule) == "unused" || rule == "hiera/unknown-parameter" || rule == "hiera/dotted-key"
}

// lint checks the open files in the background: at once the one that was edited, if any, and after a pause all of them,
// since the edit may bear on the others. The two are separate jobs, so that a keystroke never waits for the slower one.
func (s *server) lint(st *state, edited uri.URI) {
	s.restart(&s.lintingEdited, func(ctx context.Context) error {
		v, err := st.exact()
		if err != nil || st.documents[edited] == nil {
			return err
		}
		return s.lintFiles(ctx, v, []string{v.names[edited]}, true)
	})
	s.restart(&s.lintingAll, func(ctx context.Context) error {
		if err := pause(ctx, quietTime); err != nil || len(st.documents) == 0 {
			return err
		}
		v, err := st.exact()
		if err != nil {
			return err
		}
		if err := s.lintFiles(ctx, v, slices.Collect(maps.Keys(v.open)), false); err != nil {
			return err
		}
		// The first completion then finds the names ready.
		v.tree.nameList()
		return nil
	})
}

// lintFiles leaves out the deferred rules if isQuick is set.
func (s *server) lintFiles(ctx context.Context, v *view, names []string, isQuick bool) error {
	checks := slices.DeleteFunc(all.Checks(), func(check *analyzers.Check) bool { return isQuick && isDeferred(check.ID) })
	findings, err := v.findings(ctx, names, checks)
	if err != nil {
		return err
	}
	for _, name := range names {
		found := &marks{text: v.open[name].text, version: v.open[name].version, lacksDeferred: isQuick}
		for _, finding := range findings {
			if finding.File == name {
				found.add(finding, v.locationOfStep)
			}
		}
		s.postLive(v.open[name].uri, found)
	}
	return nil
}

// findings runs rules on some open files, without any node.
func (v *view) findings(ctx context.Context, names []string, checks []*analyzers.Check) ([]rules.Finding, error) {
	repo := analyzers.RepoOf(v.Index)
	repo.Only(names...)
	repo.SomeNodes = true
	repo.Committed = v.tree.Committed
	settings := v.tree.Settings
	options := analyzers.OptionsOf(settings)
	options.EveryPlace = true
	options.Ignored = func(name string) bool { return !repo.InScope(name) || settings.Ignores(name) }
	run, err := analyzers.StartContext(ctx, repo, checks, options)
	if err != nil {
		return nil, err
	}
	report := &rules.Report{Findings: run.Finish().Findings}
	for _, name := range names {
		isChecked := v.IsListed(name) && (v.IsManifest(name) || v.IsPlan(name) || v.IsTemplate(name))
		if !isChecked && !settings.Ignores(name) {
			report.Findings = append(report.Findings, syntaxErrors(name, v.open[name].content)...)
		}
	}
	new(mask.Secrets).Apply(report)
	return report.Findings, ctx.Err()
}

// syntaxErrors serves for Puppet code that the rules do not look at, such as an example or a file outside the repo.
func syntaxErrors(name, content string) (findings []rules.Finding) {
	rule := map[string]string{".pp": "syntax/manifest", ".epp": "syntax/epp"}[path.Ext(name)]
	if rule == "" {
		return nil
	}
	_, problems := syntax.Recover(name, content, syntax.DialectOf(name, content))
	for _, problem := range problems {
		at := rules.Location{File: name, Line: problem.Line, Column: problem.Column}
		findings = append(findings, rules.Finding{Rule: rule, Severity: rules.Error, Location: at, Message: problem.Message})
	}
	return findings
}

func (v *view) locationOfStep(at rules.Location) protocol.Location {
	return v.locationOf(place{at.File, v.textOf(at.File).spanOfFinding(at)})
}
