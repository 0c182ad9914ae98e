package analyzers

import (
	"maps"
	"slices"
	"strconv"

	"golang.org/x/tools/go/analysis"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/rules"
)

// describe turns diagnostics into the findings of a report.
func (r *Run) describe(found []*gathered) *Result {
	type group struct {
		rule, name string
		severity   rules.Severity
	}
	findings := make([]rules.Finding, 0, len(found))
	first := map[group]int{}
	others := map[int]int{}
	for _, g := range found {
		r.lowerIfVendored(g)
		key := group{g.rule, g.details.Group, g.severity}
		if i, ok := first[key]; ok {
			others[i]++
			r.fold(&findings[i], g, others[i])
			continue
		}
		if key.name != "" && !r.options.EveryPlace {
			first[key] = len(findings)
		}
		findings = append(findings, r.finding(g))
	}
	for i := range findings {
		slices.Sort(findings[i].Nodes)
		findings[i].Nodes = slices.Compact(findings[i].Nodes)
		if others[i] > 0 {
			findings[i].Message += " (and in " + humanize.Count(others[i], "more place") + ")"
		}
	}
	return &Result{Findings: findings, Notes: slices.Sorted(maps.Keys(r.notes))}
}

// fold makes a finding the nth other place of an earlier one with the same cause.
func (r *Run) fold(into *rules.Finding, g *gathered, n int) {
	const maxPlaces = 100
	into.Nodes = append(into.Nodes, g.nodes...)
	if n <= maxPlaces {
		into.Related = append(into.Related, rules.Step{Location: r.repo.Location(g.diagnostic.Pos, g.diagnostic.End), Message: "also here"})
	}
	// The first fix then settles all the places.
	if fixes := r.fixes(g); len(fixes) > 0 && len(into.Fixes) > 0 && fixes[0].Title == into.Fixes[0].Title && fixes[0].Safe == into.Fixes[0].Safe {
		into.Fixes[0].Edits = append(into.Fixes[0].Edits, fixes[0].Edits...)
	}
}

func (r *Run) finding(g *gathered) rules.Finding {
	d := g.diagnostic
	return rules.Finding{
		Rule: g.rule, Severity: g.severity, Location: r.repo.Location(d.Pos, d.End), Message: d.Message, Remedy: g.details.Remedy,
		Excerpt: r.repo.page(g.file).excerpt(g.line, g.details.HideValue), Nodes: g.nodes,
		Related: r.steps(d.Related), Flow: r.steps(g.details.Flow), Fixes: r.fixes(g), Ordering: g.details.Ordering,
		Fingerprint: rules.Fingerprint(g.rule, g.file, g.key, strconv.Itoa(g.occurrence)),
	}
}

func (r *Run) steps(related []analysis.RelatedInformation) (steps []rules.Step) {
	for _, place := range related {
		steps = append(steps, rules.Step{Location: r.repo.Location(place.Pos, place.End), Message: place.Message})
	}
	return steps
}

func (r *Run) fixes(g *gathered) (fixes []rules.Fix) {
	for i, suggested := range g.diagnostic.SuggestedFixes {
		fix := rules.Fix{Title: suggested.Message, Safe: i == 0 && g.details.SafeFix}
		for _, edit := range suggested.TextEdits {
			fix.Edits = append(fix.Edits, rules.Edit{Location: r.repo.Location(edit.Pos, edit.End), Text: string(edit.NewText)})
		}
		fixes = append(fixes, fix)
	}
	return fixes
}
