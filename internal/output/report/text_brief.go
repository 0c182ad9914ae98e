package report

import (
	"slices"

	"github.com/fatih/color"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/output/outline"
	"puppet-impact/rules"
)

const maxBriefItems = 3

// brief is what a git hook prints: a few lines, and in full only the errors that stop the commit.
func (t *terminal) brief(r *rules.Report) {
	t.verdict(r)
	for _, row := range outline.NodeRows(&rules.Nodes{Failed: r.Nodes.Failed, Changed: r.Nodes.Changed, Repaired: r.Nodes.Repaired}) {
		t.outcome(row, humanize.Nodes(row.Names, maxBriefItems))
	}
	t.briefEffect(r.Impact)
	findings := rules.ErrorsFirst(r.Findings)
	errors := slices.IndexFunc(findings, func(f rules.Finding) bool { return f.Severity != rules.Error })
	if errors < 0 {
		errors = len(findings)
	}
	t.findings(findings[:errors])
	eachLine(t, findings[errors:], maxBriefItems, "", "finding", t.findingLine)
	if len(r.Unproven) > 0 {
		t.setupGap(r)
	}
	if len(r.Changes)+len(r.Doubts)+len(findings[errors:]) > 0 || t.capped {
		t.line("%s", t.paint("`puppet-impact check --staged`, with the flags of this hook, shows the detail.", color.Faint))
	}
}

// briefEffect sums up the plan, and names what it destroys. Without a plan it shows the edit instead.
func (t *terminal) briefEffect(r *rules.Impact) {
	plan := outline.NewPlan(r)
	if plan.IsEmpty() {
		eachLine(t, r.DataChanges, maxBriefItems, "  ", "key", func(change rules.DataChange) {
			t.line("  %s: %s", change.Key, change.Summary(maxInlineValue))
		})
		eachLine(t, r.ModuleChanges, maxBriefItems, "  ", "module", func(change rules.ModuleChange) { t.line("  %s", change.Summary()) })
		return
	}
	t.line("  %s", plan.Summary)
	eachLine(t, plan.Destroyed(), t.limits.details, "  ", "resource", func(change outline.Change) {
		effect := "destroys " + change.Resource
		if change.Purges {
			effect = change.Resource + " " + outline.PurgeNote
		}
		t.line("  %s on %s", t.paint(effect, color.FgRed), t.who(change.Nodes, change.Probes))
	})
	eachLine(t, plan.Classes, maxBriefItems, "  ", "class change", func(class outline.Class) { t.line("  %s", class.Title()) })
	eachLine(t, r.OrderChanges, 1, "  ", "move", func(move rules.OrderChange) { t.line("  %s", move.Summary()) })
}
