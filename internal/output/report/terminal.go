package report

import (
	"bufio"
	"fmt"
	"math"
	"strings"

	"github.com/fatih/color"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/rules"
)

// How much the text report shows without --full.
const (
	maxNodeGroups = 6
	maxItems      = 20
	maxDetails    = 8
	maxVariants   = 3
	maxDiffLines  = 24
	maxFindings   = 100
	maxLineLength = 600
	// Longer values are set one above the other, where the eye can compare them.
	maxInlineValue = 50
)

// terminal writes lines in which nothing from the repo can move the cursor or begin a line of its own.
type terminal struct {
	out *bufio.Writer
	Options
	// capped says that something was left out.
	capped bool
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
)

// line prints a line. Every argument that is a string is escaped; a styled one already is.
func (t *terminal) line(format string, args ...any) {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = t.escape(text)
		}
	}
	fmt.Fprintln(t.out, humanize.LogLine(fmt.Sprintf(format, args...)))
}

func (t *terminal) heading(title string) { t.line("\n%s", t.paint(title, color.Bold)) }

func (t *terminal) paint(text string, attributes ...color.Attribute) styled {
	if !t.Color {
		return styled(t.escape(text))
	}
	style := color.New(attributes...)
	style.EnableColor()
	return styled(style.Sprint(t.escape(text)))
}

func (t *terminal) escape(text string) string {
	shown := humanize.Clip(text, t.limit(maxLineLength))
	t.capped = t.capped || shown != text
	return humanize.Visible(shown)
}

func (t *terminal) limit(usual int) int {
	if t.Full {
		return math.MaxInt
	}
	return usual
}

func (t *terminal) nodes(names []string) string {
	text := humanize.Nodes(names, t.limit(maxNodeGroups))
	t.capped = t.capped || strings.HasSuffix(text, " more")
	return text
}

// each shows the first items of a list, and says how many it leaves out.
func each[T any](t *terminal, items []T, usual int, indent styled, noun string, show func(T)) {
	shown := min(len(items), t.limit(usual))
	for _, item := range items[:shown] {
		show(item)
	}
	if left := len(items) - shown; left > 0 {
		t.capped = true
		t.line("%s%s", indent, t.paint("... and "+humanize.Count(left, "more "+noun), color.Faint))
	}
}
