package report

import (
	"fmt"
	"strings"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/rules"
)

func (m *markdown) changes(r *rules.Impact) {
	if len(r.Changes) == 0 && r.Hidden == 0 {
		return
	}
	m.paragraph("#### Plan: %s", r.Plan.Summary())
	m.reaches("Restarts", r.Plan.Restarts)
	m.reaches("Runs", r.Plan.Execs)
	if r.Hidden > 0 {
		m.paragraph("%s hidden as noise.", humanize.Count(r.Hidden, "change"))
	}
	list(m, r.ChangesByCause(), m.items, "cause", func(changes []rules.Change) {
		m.fold(causeSummary(changes), func() { list(m, changes, m.items, "resource", m.change) })
	})
}

func (m *markdown) reaches(verb string, reaches []rules.Reach) {
	list(m, reaches, min(m.items, maxDetails), "resource", func(reach rules.Reach) {
		m.line("- %s %s on %s", verb, code(reach.Resource), humanize.Count(len(reach.Nodes), "node"))
	})
}

func causeSummary(changes []rules.Change) string {
	nodes := map[string]bool{}
	destroyed := 0
	for _, change := range changes {
		for _, node := range change.Nodes {
			nodes[node] = true
		}
		if change.Destroys {
			destroyed++
		}
	}
	summary := humanize.Count(len(changes), "resource")
	if len(changes) == 1 {
		summary = htmlCode(changes[0].Resource)
	}
	summary += " on " + humanize.Count(len(nodes), "node")
	if destroyed > 0 {
		summary += fmt.Sprintf(", <b>%d destroyed</b>", destroyed)
	}
	if cause := changes[0].Cause; cause != nil {
		summary += ", from " + htmlCode(strings.TrimSpace(fileAndLine(cause.Location)+" "+cause.Key))
	}
	return summary
}

func (m *markdown) change(change rules.Change) {
	m.paragraph("**%s** %s on %s", verbOf(change), code(change.Resource), nodeList(change.Nodes))
	if change.Action == rules.Removed {
		return
	}
	list(m, change.Variants, m.variants, "variant", func(variant rules.Variant) {
		if len(change.Variants) > 1 {
			m.paragraph("On %s:", nodeList(variant.Nodes))
		}
		m.diff(variant.Parameters, variant.Ordering)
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

var actionVerbs = map[rules.Action]string{
	rules.Added: "Add", rules.Removed: "Stop managing", rules.Modified: "Change", rules.Reordered: "Reorder",
}

func verbOf(change rules.Change) string {
	switch {
	case change.Destroys:
		return "Destroy"
	case change.Retitled:
		return "Retitle"
	}
	return actionVerbs[change.Action]
}
