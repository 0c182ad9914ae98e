package report

import (
	"bytes"
	"fmt"
	"math"
	"strings"

	"github.com/fatih/color"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/output/outline"
	"puppet-impact/rules"
)

// How much the text and Markdown reports show of one line.
const (
	maxNodeGroups = 6
	maxLineLength = 600
	// Longer values are set one above the other, where the eye can compare them.
	maxInlineValue = 50
	// Of two values that are longer still, only so many words on each side of their difference are shown.
	longValue    = 120
	contextWords = 5
)

// textLimits is how much the text report shows of each list.
type textLimits struct {
	// items are files, causes and resources, and details are what each of those lists.
	items, details, variants, findings, notes int
	// diffLines caps a diff, and context the unchanged lines around each of its edits.
	diffLines, context int
	// dense leaves out blank lines and the headings that say nothing.
	dense bool
	// firstValuesOnly shows the values of one resource, and only the names of the others.
	firstValuesOnly bool
	// namesOnly leaves out values, and all of a finding but its first line.
	namesOnly bool
	// bare also leaves out all that is advice or explanation.
	bare bool
}

const unlimited = math.MaxInt

var (
	fullLimits  = textLimits{items: unlimited, details: unlimited, variants: unlimited, findings: unlimited, notes: unlimited, diffLines: unlimited, context: unlimited}
	usualLimits = textLimits{items: 20, details: 8, variants: 3, findings: 100, notes: 20, diffLines: 24, context: unlimited}
	// shrinkingLimits are tried in turn until a report fits the room that its edit deserves.
	shrinkingLimits = []textLimits{
		usualLimits,
		{items: 20, details: 8, variants: 3, findings: 100, notes: 20, diffLines: 24, context: 1},
		{items: 20, details: 8, variants: 3, findings: 100, notes: 20, diffLines: 24, context: 1, dense: true},
		{items: 20, details: 6, variants: 3, findings: 20, notes: 2, diffLines: 12, dense: true},
		{items: 8, details: 3, variants: 2, findings: 3, notes: 1, diffLines: 6, dense: true},
		{items: 3, details: 2, variants: 1, findings: 2, notes: 1, diffLines: 4, dense: true},
		{items: 8, details: 2, variants: 1, findings: 3, notes: 1, diffLines: 4, dense: true, firstValuesOnly: true},
		{items: 3, details: 2, variants: 1, findings: 2, diffLines: 4, dense: true, firstValuesOnly: true},
		{items: 1, details: 2, variants: 1, findings: 2, diffLines: 4, dense: true, firstValuesOnly: true},
		{items: 8, details: 2, findings: 3, notes: 1, dense: true, namesOnly: true},
		{items: 3, details: 1, findings: 2, dense: true, namesOnly: true},
		{items: 3, details: 1, findings: 2, dense: true, namesOnly: true, bare: true},
		{items: 1, details: 1, findings: 1, dense: true, namesOnly: true, bare: true},
	}
)

// terminal gathers lines in which nothing from the repo can move the cursor or begin a line of its own.
type terminal struct {
	bytes.Buffer
	Options
	limits textLimits
	// capped says that something was left out.
	capped bool
	// showedValues says that the values of some resource have been shown.
	showedValues bool
}

// styled is text that is ready for the terminal.
type styled string

var (
	levelColors = map[rules.Level]color.Attribute{
		rules.LevelSafe: color.FgGreen, rules.LevelLimited: color.FgCyan,
		rules.LevelWarning: color.FgYellow, rules.LevelDanger: color.FgRed,
	}
	severityColors = map[rules.Severity]color.Attribute{
		rules.Error: color.FgRed, rules.Warning: color.FgYellow, rules.Note: color.FgCyan,
	}
	outcomeColors = map[rules.Outcome]color.Attribute{
		rules.Failed: color.FgRed, rules.Changed: color.FgYellow, rules.Repaired: color.FgGreen,
		rules.AlreadyBroken: color.FgMagenta, rules.Uncertain: color.FgMagenta, rules.Unchanged: color.Faint,
	}
)

// line prints a line. Every argument that is a string is escaped; a styled one already is.
func (t *terminal) line(format string, args ...any) {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = t.escape(text)
		}
	}
	t.WriteString(humanize.LogLine(fmt.Sprintf(format, args...)) + "\n")
}

func (t *terminal) gap() {
	if !t.limits.dense {
		t.line("")
	}
}

func (t *terminal) heading(title string) {
	t.gap()
	t.line("%s", t.paint(title, color.Bold))
}

// optionalHeading is for a section whose lines explain themselves.
func (t *terminal) optionalHeading(title string) {
	if !t.limits.dense {
		t.heading(title)
	}
}

func (t *terminal) paint(text string, attributes ...color.Attribute) styled {
	if !t.Color {
		return styled(t.escape(text))
	}
	style := color.New(attributes...)
	style.EnableColor()
	return styled(style.Sprint(t.escape(text)))
}

func (t *terminal) escape(text string) string {
	shown := humanize.Clip(text, t.unlessFull(maxLineLength))
	t.capped = t.capped || shown != text
	return humanize.Visible(shown)
}

func (t *terminal) unlessFull(usual int) int {
	if t.Full {
		return unlimited
	}
	return usual
}

func (t *terminal) nodes(names []string) string {
	text := humanize.Nodes(names, t.unlessFull(maxNodeGroups))
	t.capped = t.capped || strings.HasSuffix(text, " more")
	return text
}

// who names a few nodes or one probe, and only counts more: the list of all that change is further up.
func (t *terminal) who(nodes, probes []string) string {
	const few = 3
	switch {
	case len(probes) == 0 && (t.Full || len(nodes) <= few):
		return t.nodes(nodes)
	case len(nodes) == 0 && (t.Full || len(probes) == 1):
		return humanize.Pick(len(probes), "the probe ", "the probes ") + strings.Join(probes, ", ")
	}
	return outline.Count(len(nodes), len(probes))
}

// eachLine is each for items of one line. To say that one of those is left out would take as much room as to show it.
func eachLine[T any](t *terminal, items []T, limit int, indent styled, noun string, show func(T)) {
	if len(items)-1 == limit {
		limit++
	}
	each(t, items, limit, indent, noun, show)
}

// each shows the first items of a list, and says how many it leaves out.
func each[T any](t *terminal, items []T, limit int, indent styled, noun string, show func(T)) {
	shown := min(len(items), limit)
	for _, item := range items[:shown] {
		show(item)
	}
	if left := len(items) - shown; left > 0 {
		t.capped = true
		t.line("%s%s", indent, t.paint("... and "+humanize.Count(left, "more "+noun), color.Faint))
	}
}
