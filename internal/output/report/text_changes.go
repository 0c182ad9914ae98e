package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/fatih/color"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/rules"
)

type marker struct {
	sign  string
	color color.Attribute
}

var actionMarkers = map[rules.Action]marker{
	rules.Added:     {"+", color.FgGreen},
	rules.Removed:   {"-", color.FgRed},
	rules.Modified:  {"~", color.FgYellow},
	rules.Reordered: {">", color.FgCyan},
}

func (t *terminal) changes(r *rules.Impact) {
	if len(r.Changes) == 0 && r.Hidden == 0 {
		return
	}
	t.heading("Plan: " + r.Plan.Summary())
	t.reaches("restarts", r.Plan.Restarts)
	t.reaches("runs", r.Plan.Execs)
	if r.Hidden > 0 {
		t.line("  %s hidden as noise", humanize.Count(r.Hidden, "change"))
	}
	each(t, r.ChangesByCause(), maxItems, "  ", "cause", func(changes []rules.Change) {
		t.line("")
		if cause := changes[0].Cause; cause != nil {
			t.line("  %s", t.paint(strings.TrimSpace(fmt.Sprintf("%s:%d  %s", cause.File, cause.Line, cause.Key)), color.Bold))
		}
		each(t, changes, maxItems, "  ", "resource", t.change)
	})
}

func (t *terminal) reaches(verb string, reaches []rules.Reach) {
	each(t, reaches, maxDetails, "  ", "resource", func(reach rules.Reach) {
		t.line("  %s %s on %s", verb, reach.Resource, t.who(reach.Nodes))
	})
}

// who names a few nodes, and only counts many: the list of all that change is further up.
func (t *terminal) who(nodes []string) string {
	if len(nodes) == 1 {
		return nodes[0]
	}
	if t.Full || len(nodes) <= maxVariants {
		return t.nodes(nodes)
	}
	return humanize.Count(len(nodes), "node")
}

func (t *terminal) change(change rules.Change) {
	mark := actionMarkers[change.Action]
	fate := ""
	switch {
	case change.Destroys:
		mark = marker{"!", color.FgRed}
		fate = "destroyed "
	case change.Retitled:
		fate = "retitled "
	case change.Action == rules.Removed:
		fate = "no longer managed "
	}
	t.line("  %s  %s", t.paint(mark.sign+" "+change.Resource, mark.color), t.paint(fate+"on "+t.who(change.Nodes), color.Faint))
	if (change.Action == rules.Removed || change.Retitled) && !t.Full {
		return
	}
	each(t, change.Variants, maxVariants, "    ", "variant", func(variant rules.Variant) {
		if len(change.Variants) > 1 {
			t.line("    %s", t.paint("on "+t.who(variant.Nodes)+":", color.Faint))
		}
		each(t, variant.Parameters, maxDetails, "      ", "parameter", func(p rules.Parameter) {
			t.parameter(p, change.Action == rules.Modified)
		})
		each(t, variant.Ordering, maxDetails, "      ", "relationship", func(text string) { t.line("      %s", text) })
	})
}

func (t *terminal) parameter(p rules.Parameter, bothSides bool) {
	switch {
	case p.Diff != "":
		t.line("      %s", strings.TrimSpace(p.Name+": "+p.Note))
		each(t, strings.Split(strings.TrimSuffix(p.Diff, "\n"), "\n"), maxDiffLines, "      ", "line", func(line string) {
			t.line("      | %s", t.paint(line, diffColor(line)))
		})
	case p.Note != "":
		t.line("      %s: %s", p.Name, p.Note)
	case bothSides && min(len(p.Old), len(p.New)) > maxInlineValue:
		t.line("      %s:\n      | %s\n      | %s", p.Name, t.paint("-"+p.Old, color.FgRed), t.paint("+"+p.New, color.FgGreen))
	case bothSides:
		t.line("      %s: %s -> %s", p.Name, t.paint(cmp.Or(p.Old, "(not set)"), color.FgRed), t.paint(cmp.Or(p.New, "(not set)"), color.FgGreen))
	default:
		t.line("      %s: %s", p.Name, cmp.Or(p.New, p.Old))
	}
}

func diffColor(line string) color.Attribute {
	switch {
	case strings.HasPrefix(line, "+"):
		return color.FgGreen
	case strings.HasPrefix(line, "-"):
		return color.FgRed
	}
	return color.Faint
}

func (t *terminal) infrastructure(changes []rules.InfrastructureChange) {
	if len(changes) == 0 {
		return
	}
	t.heading("OpenTofu")
	each(t, changes, maxItems, "  ", "resource", func(change rules.InfrastructureChange) {
		t.line("  %s %s", t.paint(change.Action, levelColors[change.Level]), change.Address)
		each(t, change.Parameters, maxDetails, "      ", "attribute", func(p rules.Parameter) { t.parameter(p, change.Action != "create") })
	})
}
