package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fatih/color"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/base/secret"
	"puppet-impact/internal/output/outline"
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

func (t *terminal) plan(r *rules.Impact, plan *outline.Plan) {
	if plan.IsEmpty() && r.Hidden == 0 {
		return
	}
	t.heading("Plan: " + plan.Summary)
	t.reaches("restarts", r.Plan.Restarts)
	t.reaches("runs", r.Plan.Execs)
	if r.Hidden > 0 {
		t.line("  %s hidden as noise", humanize.Count(r.Hidden, "change"))
	}
	if len(plan.Classes) > 0 {
		t.gap()
	}
	each(t, plan.Classes, t.limits.items, "  ", "class change", t.class)
	each(t, destroyersFirst(plan.Causes, t.limits.items), t.limits.items, "  ", "cause", t.cause)
}

// destroyersFirst keeps what destroys something from being cut off a list that is longer than limit.
func destroyersFirst[T interface{ IsDestructive() bool }](items []T, limit int) []T {
	if len(items) <= limit {
		return items
	}
	var first, rest []T
	for _, item := range items {
		if item.IsDestructive() {
			first = append(first, item)
		} else {
			rest = append(rest, item)
		}
	}
	return append(first, rest...)
}

func (t *terminal) reaches(verb string, reaches []rules.Reach) {
	eachLine(t, reaches, t.limits.details, "  ", "resource", func(reach rules.Reach) {
		t.line("  %s %s on %s", verb, reach.Resource, t.who(reach.Nodes, nil))
	})
}

func (t *terminal) class(class outline.Class) {
	mark := actionMarkers[class.Action]
	t.line("  %s  %s", t.paint(mark.sign+" "+class.Title(), mark.color, color.Bold), t.paint("on "+t.who(class.Nodes, class.Probes), color.Faint))
	if contents := class.Contents(maxBriefItems); contents != "" && !t.limits.bare {
		t.line("      %s", contents)
	}
	if !t.Full {
		t.capped = t.capped || len(class.Changes) > 0
		return
	}
	if len(class.With) > 0 {
		t.line("      classes: %s", strings.Join(class.With, ", "))
	}
	for _, change := range class.Changes {
		t.change(change)
	}
}

func (t *terminal) cause(cause outline.Cause) {
	t.gap()
	if cause.Cause != nil {
		t.line("  %s", t.paint(causeName(*cause.Cause, "  "), color.Bold))
	}
	each(t, destroyersFirst(cause.Changes, t.limits.items), t.limits.items, "  ", "resource", t.change)
	eachLine(t, cause.Moves, t.limits.details, "  ", "move", func(move rules.OrderChange) {
		t.line("  %s  %s", t.paint("> "+move.Summary(), color.FgCyan), t.paint("on "+t.who(move.Nodes, move.Probes), color.Faint))
	})
}

// causeName is the file and line of a cause, and after the separator its Hiera key.
func causeName(cause rules.Cause, separator string) string {
	return strings.TrimSpace(fileAndLine(cause.Location) + separator + cause.Key)
}

// otherCauses names the further edits that have a part in a change.
func otherCauses(change outline.Change, limit int) string {
	var names []string
	for _, cause := range change.OtherCauses {
		names = append(names, causeName(cause, " "))
	}
	return humanize.List(names, limit)
}

func (t *terminal) change(change outline.Change) {
	mark := actionMarkers[change.Action]
	remark := "on " + t.who(change.Nodes, change.Probes)
	switch {
	case change.Purges:
		mark = marker{"!", color.FgRed}
		remark = outline.PurgeNote + ", " + remark
	case change.Destroys:
		mark = marker{"!", color.FgRed}
		remark = "destroyed " + remark
	case change.Retitled:
		remark = "retitled " + remark
	case change.Action == rules.Removed:
		remark = "no longer managed " + remark
	}
	if note := change.ModuleNote(); note != "" {
		remark += "; " + note
	}
	if len(change.OtherCauses) > 0 {
		remark += "; also from " + otherCauses(change, t.unlessFull(2))
	}
	t.line("  %s  %s", t.paint(mark.sign+" "+change.Resource, mark.color), t.paint(remark, color.Faint))
	switch {
	case (change.Action == rules.Removed || change.Retitled) && !t.Full:
	case t.limits.namesOnly, t.limits.firstValuesOnly && t.showedValues:
		t.capped = true
	default:
		t.showedValues = true
		each(t, change.Variants, t.limits.variants, "    ", "variant", func(variant outline.Variant) { t.variant(change, variant) })
	}
}

func (t *terminal) variant(change outline.Change, variant outline.Variant) {
	if len(change.Variants) > 1 {
		t.line("    %s", t.paint("on "+t.who(variant.Nodes, variant.Probes)+":", color.Faint))
	}
	each(t, variant.Parameters, t.limits.details, "      ", "parameter", func(p rules.Parameter) {
		t.parameter(p, change.Action == rules.Modified)
	})
	for _, slot := range variant.Slots {
		t.capped = t.capped || len(slot.Values) > t.unlessFull(maxSlotValues)
		t.line("      %s = %s", t.paint(slot.Mark, color.FgCyan), slotLegend(slot, t.unlessFull(maxSlotValues), t.who))
	}
	eachLine(t, variant.Ordering, t.limits.details, "      ", "relationship", func(text string) { t.line("      %s", text) })
}

const maxSlotValues = 3

// slotLegend says who has which value in a slot, for at most limit values.
func slotLegend(slot outline.Slot, limit int, who func(nodes, probes []string) string) string {
	var values []string
	for _, value := range slot.Values[:min(len(slot.Values), limit)] {
		values = append(values, cmp.Or(value.Text, "empty")+" on "+who(value.Nodes, value.Probes))
	}
	if left := len(slot.Values) - len(values); left > 0 {
		values = append(values, "and "+humanize.Count(left, "more value"))
	}
	return strings.Join(values, "; ")
}

func (t *terminal) diff(hunks string) {
	lines := narrowContext(strings.Split(strings.TrimSuffix(hunks, "\n"), "\n"), t.limits.context)
	eachLine(t, lines, t.limits.diffLines, "      ", "line", func(line string) { t.line("      | %s", t.paint(line, diffColor(line))) })
}

// narrowContext keeps the edited lines of a diff and at most context lines around each. The headers of the hunks
// would no longer be true, so it puts three dots where lines are left out between two edits.
func narrowContext(lines []string, context int) (kept []string) {
	if context == unlimited {
		return lines
	}
	isEdit := func(line string) bool {
		return strings.HasPrefix(line, "+") || strings.HasPrefix(line, "-") || strings.HasPrefix(line, `\`)
	}
	skipped := false
	for i, line := range lines {
		near := lines[max(i-context, 0):min(i+context+1, len(lines))]
		if strings.HasPrefix(line, "@@") || !slices.ContainsFunc(near, isEdit) {
			skipped = true
			continue
		}
		if skipped && kept != nil {
			kept = append(kept, "...")
		}
		skipped = false
		kept = append(kept, line)
	}
	return kept
}

func (t *terminal) parameter(p rules.Parameter, bothSides bool) {
	switch {
	case p.Diff != "":
		t.line("      %s", strings.TrimSpace(p.Name+": "+p.Note))
		t.diff(p.Diff)
	case showsOnlyNote(p):
		t.line("      %s: %s", p.Name, p.Note)
	case bothSides && min(len(p.Old), len(p.New)) > maxInlineValue:
		old, current := t.aroundDifference(p.Old, p.New)
		t.line("      %s:\n      | %s\n      | %s", p.Name, t.paint("-"+old, color.FgRed), t.paint("+"+current, color.FgGreen))
	case bothSides:
		t.line("      %s: %s -> %s", p.Name, t.paint(cmp.Or(p.Old, "(not set)"), color.FgRed), t.paint(cmp.Or(p.New, "(not set)"), color.FgGreen))
	default:
		t.line("      %s: %s", p.Name, cmp.Or(p.New, p.Old))
	}
}

// aroundDifference leaves out most of what two long values start and end with, so that their difference is in sight.
func (t *terminal) aroundDifference(old, current string) (string, string) {
	// A value with slots stays whole, since the lines below it explain each one.
	if t.Full || min(len(old), len(current)) <= longValue || strings.Contains(old+current, "«") {
		return old, current
	}
	a := strings.Split(old, " ")
	b := strings.Split(current, " ")
	start := 0
	for start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	end := 0
	for start+end < min(len(a), len(b)) && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	shorten := func(words []string) string {
		if end > contextWords+1 {
			words = append(words[:len(words)-end+contextWords], "...")
			t.capped = true
		}
		if start > contextWords+1 {
			words = slices.Concat([]string{"..."}, words[start-contextWords:])
			t.capped = true
		}
		return strings.Join(words, " ")
	}
	return shorten(a), shorten(b)
}

// showsOnlyNote reports whether a parameter's values say nothing that its note does not, as when both are masked
// from end to end. Other values are shown, with their secret and unknown parts marked.
func showsOnlyNote(p rules.Parameter) bool {
	isBlank := func(text string) bool { return text == "" || strings.Trim(text, `'"`) == secret.Mask }
	return p.Note != "" && (p.Old == p.New || isBlank(p.Old) && isBlank(p.New))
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
	each(t, changes, t.limits.items, "  ", "resource", func(change rules.InfrastructureChange) {
		t.line("  %s %s", t.paint(change.Action, levelColors[change.Level]), change.Address)
		each(t, change.Parameters, t.limits.details, "      ", "attribute", func(p rules.Parameter) { t.parameter(p, change.Action != "create") })
	})
}
