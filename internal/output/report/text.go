package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/fatih/color"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/rules"
)

// writeText goes from the verdict down to the detail, so a reader can stop at any point.
func writeText(w io.Writer, r *rules.Report, options Options) error {
	t := &terminal{out: bufio.NewWriter(w), Options: options}
	switch {
	case r.Impact == nil:
		t.findings(r.Findings)
		t.line("%s", t.paint(findingTotals(r.Findings), color.Bold))
	case options.Brief && !options.Full:
		t.brief(r)
		return t.out.Flush()
	default:
		t.verdict(r.Impact)
		t.files(r.Files)
		t.outcomes(&r.Nodes)
		t.changes(r.Impact)
		t.infrastructure(r.Infrastructure)
		if len(r.Findings) > 0 {
			t.heading("Findings: " + findingTotals(r.Findings))
			t.findings(r.Findings)
		}
		t.doubts(r.Doubts)
		t.canaries(r.Impact)
	}
	for _, note := range r.Notes {
		t.line("%s %s", t.paint("note:", color.FgCyan), note)
	}
	if t.capped {
		t.line("%s", t.paint("Long lists are cut short: --full shows everything.", color.Faint))
	}
	return t.out.Flush()
}

func (t *terminal) verdict(r *rules.Impact) {
	label := t.paint(r.Level.String(), color.Bold, levelColors[r.Level])
	for _, reason := range r.Reasons {
		t.line("%s  %s", label, reason)
		label = styled(strings.Repeat(" ", len(r.Level.String())))
	}
	t.line("%s  %s", label, t.paint(comparison(r), color.Faint))
}

// comparison says what was compared, and on which nodes.
func comparison(r *rules.Impact) string {
	text := fmt.Sprintf("%s against %s; %s", revisionName(r.Head), revisionName(r.Base), humanize.Count(r.Nodes.Total, "node"))
	if r.Fleet.Source != "" {
		text += " from " + r.Fleet.Source
	}
	if !r.Fleet.Taken.IsZero() {
		text += ", taken " + r.Fleet.Taken.UTC().Format(time.DateTime) + " UTC"
	}
	return text
}

// headline is the whole report in one line.
func headline(r *rules.Report) string {
	switch {
	case r.Impact == nil:
		return findingTotals(r.Findings)
	case len(r.Reasons) == 0:
		return r.Level.String()
	}
	return r.Level.String() + ": " + r.Reasons[0]
}

func revisionName(r rules.Revision) string {
	const short = 7
	if len(r.Commit) < short || strings.HasPrefix(r.Commit, r.Name) {
		return r.Name
	}
	return r.Name + " (" + r.Commit[:short] + ")"
}

func (t *terminal) files(files []rules.File) {
	if len(files) == 0 {
		return
	}
	t.heading("Files")
	each(t, files, maxItems, "  ", "file", func(file rules.File) {
		t.line("  %s  %s  %s", t.paint(fmt.Sprintf("%-7s", file.Level), levelColors[file.Level]), fileName(file),
			t.paint(file.Explanation(), color.Faint))
	})
}

func fileName(file rules.File) string {
	switch {
	case file.OldPath != "":
		return file.OldPath + " -> " + file.Path
	case file.Status != "modified":
		return file.Path + " (" + file.Status + ")"
	}
	return file.Path
}

// outcomeRow is the nodes that a change means the same for.
type outcomeRow struct {
	label string
	color color.Attribute
	names []string
}

func outcomeRows(nodes *rules.Nodes) []outcomeRow {
	return slices.DeleteFunc([]outcomeRow{
		{"broken", color.FgRed, nodes.Failed},
		{"changed", color.FgYellow, nodes.Changed},
		{"repaired", color.FgGreen, nodes.Repaired},
		{"broken already", color.FgMagenta, nodes.AlreadyBroken},
		{"uncertain", color.FgMagenta, nodes.Uncertain},
	}, func(row outcomeRow) bool { return len(row.names) == 0 })
}

func (t *terminal) outcomes(nodes *rules.Nodes) {
	rows := outcomeRows(nodes)
	if len(rows) > 0 {
		t.heading("Nodes")
	}
	for _, row := range rows {
		t.outcome(row, t.nodes(row.names))
	}
}

func (t *terminal) outcome(row outcomeRow, nodes string) {
	t.line("  %s  %s", t.paint(fmt.Sprintf("%d %s", len(row.names), row.label), row.color), nodes)
}

// mergeDoubts makes one of the doubts that differ only in what they are about, as do those of all the
// modules that are not installed. It names at most limit things in each.
func mergeDoubts(doubts []rules.Doubt, limit int) (merged []rules.Doubt) {
	var things [][]string
	places := map[[2]string]int{}
	for _, doubt := range doubts {
		key := [2]string{doubt.Why, doubt.Remedy}
		i, known := places[key]
		if !known {
			i = len(merged)
			places[key] = len(merged)
			merged = append(merged, rules.Doubt{Why: doubt.Why, Remedy: doubt.Remedy})
			things = append(things, nil)
		}
		things[i] = append(things[i], doubt.What)
		merged[i].Nodes = append(merged[i].Nodes, doubt.Nodes...)
	}
	for i := range merged {
		slices.Sort(merged[i].Nodes)
		merged[i].What, merged[i].Nodes = humanize.List(things[i], limit), slices.Compact(merged[i].Nodes)
	}
	return merged
}

func (t *terminal) doubts(doubts []rules.Doubt) {
	if len(doubts) == 0 {
		return
	}
	t.heading("Uncertain")
	each(t, mergeDoubts(doubts, t.limit(maxDetails)), maxDetails, "  ", "cause", func(doubt rules.Doubt) {
		t.line("  - %s: %s", doubt.What, doubt.Why)
		t.line("    on %s: %s", humanize.Count(len(doubt.Nodes), "node"), t.nodes(doubt.Nodes))
		t.help("    ", doubt.Remedy)
	})
}

func (t *terminal) help(indent styled, remedy string) {
	if remedy != "" {
		t.line("%s%s %s", indent, t.paint("help:", color.FgGreen), remedy)
	}
}

func (t *terminal) canaries(r *rules.Impact) {
	if len(r.Canaries) == 0 {
		return
	}
	t.heading("Try it first")
	t.line("  on %s", t.nodes(r.Canaries))
	t.line("  %s", trialCommand(r))
}

func findingTotals(findings []rules.Finding) string {
	counts := map[rules.Severity]int{}
	for _, finding := range findings {
		counts[finding.Severity]++
	}
	var totals []string
	for _, severity := range []rules.Severity{rules.Error, rules.Warning, rules.Note} {
		if counts[severity] > 0 {
			totals = append(totals, humanize.Count(counts[severity], string(severity)))
		}
	}
	return cmp.Or(strings.Join(totals, ", "), "no findings")
}
