package lsp

import (
	"context"
	"path"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"puppet-impact/analyzers"
	"puppet-impact/analyzers/all"
	"puppet-impact/internal/base/parallel"
	"puppet-impact/internal/output/mask"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/rules"
)

// quietTime is the pause in typing after which the open files other than the edited one are checked again.
const quietTime = 300 * time.Millisecond

// lint checks the open files in the background: first the one that was edited, if any, and later those that the
// edit may bear on.
func (s *server) lint(st *state, edited uri.URI) {
	s.restart(&s.linting, func(ctx context.Context) error {
		v, err := st.exact()
		if err != nil {
			return err
		}
		first, isOpen := v.names[edited]
		if isOpen {
			if err := s.lintFiles(ctx, v, []string{first}); err != nil {
				return err
			}
		}
		if err := pause(ctx, quietTime); err != nil {
			return err
		}
		var others []string
		for name := range v.open {
			if name != first {
				others = append(others, name)
			}
		}
		if err := s.lintFiles(ctx, v, others); err != nil {
			return err
		}
		// The first completion then finds the names ready.
		s.background.start(func() {
			s.log(parallel.Guard(func() error {
				v.tree.nameList()
				return nil
			}))
		})
		return nil
	})
}

func (s *server) lintFiles(ctx context.Context, v *view, names []string) error {
	if len(names) == 0 {
		return nil
	}
	findings, err := v.findings(ctx, names)
	if err != nil {
		return err
	}
	for _, name := range names {
		found := &marks{text: v.open[name].text, version: v.open[name].version}
		for _, finding := range findings {
			if finding.File == name {
				found.add(finding, v.locationOfStep)
			}
		}
		s.postLive(v.open[name].uri, found)
	}
	return nil
}

// findings runs the rules on some open files, without any node.
func (v *view) findings(ctx context.Context, names []string) ([]rules.Finding, error) {
	repo := analyzers.RepoOf(v.Index)
	repo.Only(names...)
	repo.SomeNodes = true
	repo.Committed = v.tree.Committed
	settings := v.tree.Settings
	options := analyzers.OptionsOf(settings)
	options.EveryPlace = true
	options.Ignored = func(name string) bool { return !repo.InScope(name) || settings.Ignores(name) }
	run, err := analyzers.StartContext(ctx, repo, all.Checks(), options)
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
