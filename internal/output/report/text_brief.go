package report

import (
	"slices"

	"github.com/fatih/color"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/rules"
)

const maxBriefItems = 3

// brief is what a git hook prints: a few lines, and in full only the errors that stop the commit.
func (t *terminal) brief(r *rules.Report) {
	t.verdict(r.Impact)
	for _, row := range outcomeRows(&rules.Nodes{Failed: r.Nodes.Failed, Changed: r.Nodes.Changed, Repaired: r.Nodes.Repaired}) {
		t.outcome(row, humanize.Nodes(row.names, maxBriefItems))
	}
	if len(r.Changes) > 0 {
		t.line("  %s", r.Plan.Summary())
	}
	findings := rules.ErrorsFirst(r.Findings)
	errors := slices.IndexFunc(findings, func(f rules.Finding) bool { return f.Severity != rules.Error })
	if errors < 0 {
		errors = len(findings)
	}
	t.findings(findings[:errors])
	each(t, findings[errors:], maxBriefItems, "", "finding", t.findingLine)
	if slices.ContainsFunc(findings[errors:], func(f rules.Finding) bool { return len(f.Nodes) > 0 }) &&
		slices.ContainsFunc(r.Fleet.Members, func(m rules.Member) bool { return m.StandIn }) {
		t.line("%s what fails on a stand-in stops no commit; give the hook real nodes with --facts", t.paint("note:", color.FgCyan))
	}
	if len(r.Changes)+len(r.Doubts)+len(findings[errors:]) > 0 || t.capped {
		t.line("%s", t.paint("`puppet-impact check --staged`, with the flags of this hook, shows the detail.", color.Faint))
	}
}
