package report

import (
	"fmt"
	"slices"
	"strings"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/output/outline"
	"puppet-impact/rules"
)

func (m *markdown) plan(r *rules.Impact, plan *outline.Plan) {
	if plan.IsEmpty() && r.Hidden == 0 {
		return
	}
	m.paragraph("#### Plan: %s", plan.Summary)
	list(m, plan.Destroyed(), max(m.minorItems(), 1), "destructive change", func(change outline.Change) {
		effect := "**Destroys** " + code(change.Resource)
		if change.Purges {
			effect = "**Purges**: " + code(change.Resource) + " " + outline.PurgeNote
		}
		m.line("- %s on %s", effect, outline.Count(len(change.Nodes), len(change.Probes)))
	})
	m.reaches("Restarts", r.Plan.Restarts)
	m.reaches("Runs", r.Plan.Execs)
	if r.Hidden > 0 {
		m.paragraph("%s hidden as noise.", humanize.Count(r.Hidden, "change"))
	}
	list(m, plan.Classes, m.items, "class change", m.class)
	list(m, plan.Causes, m.items, "cause", func(cause outline.Cause) {
		m.fold(causeSummary(cause), func() {
			list(m, cause.Changes, m.items, "resource", m.change)
			list(m, cause.Moves, m.items, "move", func(move rules.OrderChange) {
				m.paragraph("**Move**: %s, on %s", prose(move.Summary()), subjects(move.Nodes, move.Probes))
			})
		})
	})
}

func (m *markdown) reaches(verb string, reaches []rules.Reach) {
	list(m, reaches, m.minorItems(), "resource", func(reach rules.Reach) {
		m.line("- %s %s on %s", verb, code(reach.Resource), humanize.Count(len(reach.Nodes), "node"))
	})
}

func (m *markdown) class(class outline.Class) {
	summary := htmlCode(class.Title()) + " on " + outline.Count(len(class.Nodes), len(class.Probes))
	if len(class.Changes) > 0 {
		summary += ", with " + humanize.Count(len(class.Changes), "resource")
	}
	m.fold(summary, func() {
		m.paragraph("On %s.", subjects(class.Nodes, class.Probes))
		if len(class.With) > 0 {
			m.paragraph("With the classes %s.", code(humanize.List(class.With, usualLimits.items)))
		}
		list(m, class.Changes, m.items, "resource", m.change)
	})
}

func causeSummary(cause outline.Cause) string {
	nodes := map[string]bool{}
	probes := map[string]bool{}
	reach := func(nodeNames, probeNames []string) {
		for _, name := range nodeNames {
			nodes[name] = true
		}
		for _, name := range probeNames {
			probes[name] = true
		}
	}
	destroyed := 0
	for _, change := range cause.Changes {
		reach(change.Nodes, change.Probes)
		if change.Destroys {
			destroyed++
		}
	}
	for _, move := range cause.Moves {
		reach(move.Nodes, move.Probes)
	}
	var parts []string
	if len(cause.Changes) == 1 {
		parts = append(parts, htmlCode(cause.Changes[0].Resource))
	} else if len(cause.Changes) > 1 {
		parts = append(parts, humanize.Count(len(cause.Changes), "resource"))
	}
	if len(cause.Moves) > 0 {
		parts = append(parts, "a new manifest order")
	}
	summary := humanize.And(parts) + " on " + outline.Count(len(nodes), len(probes))
	if destroyed > 0 {
		summary += fmt.Sprintf(", <b>%d destructive</b>", destroyed)
	}
	if cause.Cause != nil {
		summary += ", from " + htmlCode(causeName(*cause.Cause, " "))
	}
	return summary
}

func (m *markdown) change(change outline.Change) {
	remarks := ""
	if note := change.ModuleNote(); note != "" {
		remarks += "; " + note
	}
	if len(change.OtherCauses) > 0 {
		remarks += "; also from " + code(otherCauses(change, maxBriefItems))
	}
	m.paragraph("**%s** %s on %s%s", outline.Verb(change.Change), code(change.Resource), subjects(change.Nodes, change.Probes), remarks)
	if change.Action == rules.Removed {
		return
	}
	list(m, change.Variants, m.variants, "variant", func(variant outline.Variant) {
		if len(change.Variants) > 1 {
			m.paragraph("On %s:", subjects(variant.Nodes, variant.Probes))
		}
		m.diff(variant.Parameters, variant.Ordering)
		for _, slot := range variant.Slots {
			slot.Values = slices.Clone(slot.Values)
			limit := m.variants + maxSlotValues
			for i := range min(len(slot.Values), limit) {
				slot.Values[i].Text = code(slot.Values[i].Text)
			}
			m.paragraph("%s = %s", code(slot.Mark), slotLegend(slot, limit, subjects))
		}
	})
}

// diff writes parameters as the lines of one diff, which code hosts colour.
func (m *markdown) diff(parameters []rules.Parameter, ordering []string) {
	var lines []string
	add := func(sign, text string) {
		if text != "" {
			lines = append(lines, sign+text)
		}
	}
	for _, p := range parameters {
		if p.Diff != "" || p.Note != "" {
			add("# ", strings.TrimSpace(p.Name+": "+p.Note))
			for line := range strings.Lines(p.Diff) {
				add("", strings.TrimSuffix(line, "\n"))
			}
		}
		if showsOnlyNote(p) {
			continue
		}
		add("- "+p.Name+" => ", p.Old)
		add("+ "+p.Name+" => ", p.New)
	}
	for _, text := range ordering {
		add("! ", text)
	}
	if left := len(lines) - m.lines; left > 0 {
		lines = append(lines[:m.lines], "# ... and "+humanize.Count(left, "more line"))
		m.capped = true
	}
	if len(lines) > 0 {
		m.paragraph("%s", block("diff", lines))
	}
}

func (m *markdown) infrastructure(changes []rules.InfrastructureChange) {
	if len(changes) == 0 {
		return
	}
	m.paragraph("#### OpenTofu")
	list(m, changes, m.items, "resource", func(change rules.InfrastructureChange) {
		m.fold(levelIcons[change.Level]+" "+htmlCode(change.Action+" "+change.Address), func() { m.diff(change.Parameters, nil) })
	})
}
