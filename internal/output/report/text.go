package report

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/fatih/color"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/output/outline"
	"puppet-impact/rules"
)

// The room for a report grows with its edit.
const (
	roomForOneLine    = 20
	roomPerEditedLine = 12
)

// writeText goes from the verdict down to the detail, so a reader can stop at any point.
func writeText(w io.Writer, r *rules.Report, options Options) error {
	t := &terminal{Options: options, limits: usualLimits}
	if options.Full {
		t.limits = fullLimits
	}
	switch {
	case r.Impact == nil:
		t.findings(r.Findings)
		t.gates(r.Gates)
		t.line("%s", t.paint(outline.Sentence(r), color.Bold))
		t.footer(r)
	case options.Full:
		t.impact(r, outline.Files(r.Impact), outline.NewPlan(r.Impact))
	case options.Brief:
		t.brief(r)
	default:
		t = fittedText(r, options)
	}
	_, err := t.WriteTo(w)
	return err
}

// fittedText returns the most detailed report that fits the room for its edit.
func fittedText(r *rules.Report, options Options) (t *terminal) {
	files := outline.Files(r.Impact)
	plan := outline.NewPlan(r.Impact)
	for _, limits := range shrinkingLimits {
		t = &terminal{Options: options, limits: limits}
		t.impact(r, files, plan)
		if bytes.Count(t.Bytes(), []byte("\n")) <= roomFor(r.Impact) {
			break
		}
	}
	return t
}

// roomFor sets no bound where the size of the edit is not known, as between two sets of catalogs.
func roomFor(r *rules.Impact) int {
	edited := 0
	for _, file := range r.Files {
		if file.EditedLines == 0 {
			return unlimited
		}
		edited += file.EditedLines
	}
	if edited == 0 || len(r.Infrastructure) > 0 {
		return unlimited
	}
	return roomForOneLine + roomPerEditedLine*(edited-1)
}

func (t *terminal) impact(r *rules.Report, files []outline.File, plan *outline.Plan) {
	t.verdict(r)
	t.outcomes(r.Impact)
	t.files(files)
	t.plan(r.Impact, plan)
	t.infrastructure(r.Infrastructure)
	if len(r.Findings) > 0 {
		t.optionalHeading("Findings: " + outline.FindingTotals(r.Findings))
		t.findings(r.Findings)
	}
	if t.limits.bare {
		t.capped = true
	} else {
		t.doubts(r.Doubts)
		t.canaries(r.Impact)
	}
	t.footer(r)
}

func (t *terminal) canaries(r *rules.Impact) {
	if command := trialCommand(r); command != "" {
		t.gap()
		t.line("%s on %s: %s", t.paint("Try it first", color.Bold), t.nodes(r.Canaries), command)
	}
}

func (t *terminal) verdict(r *rules.Report) {
	t.line("%s  %s", t.paint(r.Level.String(), color.Bold, levelColors[r.Level]), outline.Sentence(r))
	indent := styled(strings.Repeat(" ", len(r.Level.String())+2))
	eachLine(t, outline.ProofGaps(r), max(t.limits.details, 2), indent, "gap", func(gap string) { t.line("%s%s", indent, gap) })
	t.line("%s%s", indent, t.paint(outline.Comparison(r.Impact), color.Faint))
	t.gates(r.Gates)
}

func (t *terminal) gates(gates []rules.Gate) {
	for _, gate := range gates {
		t.line("%s %s", t.paint("fails "+gate.Name+":", color.FgRed), gate.Why)
	}
}

func (t *terminal) footer(r *rules.Report) {
	t.capped = t.capped || len(r.Notes) > t.limits.notes
	for _, note := range r.Notes[:min(len(r.Notes), t.limits.notes)] {
		t.line("%s %s", t.paint("note:", color.FgCyan), note)
	}
	t.setupGap(r)
	if t.capped {
		t.line("%s", t.paint("Some detail is left out: --full shows everything.", color.Faint))
	}
}

func (t *terminal) setupGap(r *rules.Report) {
	if gap := outline.SetupGap(r); gap != "" {
		t.line("%s", t.paint(gap, color.FgCyan))
	}
}

func (t *terminal) outcomes(r *rules.Impact) {
	for _, row := range outline.NodeRows(&r.Nodes) {
		t.outcome(row, t.nodes(row.Names))
	}
	rows := outline.ProbeRows(r.Probes)
	if t.limits.dense && len(rows) > 1 {
		t.capped = true
		rows = rows[:1]
	}
	for _, row := range rows {
		t.outcome(row, humanize.List(row.Names, t.unlessFull(maxBriefItems)))
	}
	if subjects := outline.ProbeLimits(r.Doubts); subjects != nil && (t.Full || len(r.Changes) == 0) {
		t.line("  %s", t.paint("probes skip what depends on "+humanize.List(subjects, t.unlessFull(maxBriefItems)), color.Faint))
	}
	for _, probe := range r.Probes {
		if t.Full && probe.Problem != "" {
			t.line("  %s", t.paint("the probe "+probe.Name+" stops: "+probe.Problem, color.Faint))
		}
	}
}

func (t *terminal) outcome(row outline.Row, names string) {
	t.line("  %s  %s", t.paint(fmt.Sprintf("%d %s", len(row.Names), row.Label), outcomeColors[row.Outcome]), names)
}

func (t *terminal) files(files []outline.File) {
	if len(files) == 0 {
		return
	}
	if len(files) > t.limits.items {
		files = slices.Clone(files)
		slices.SortStableFunc(files, func(a, b outline.File) int { return int(b.Level) - int(a.Level) })
	}
	t.optionalHeading("Files")
	each(t, files, t.limits.items, "  ", "file", func(file outline.File) {
		t.line("  %s  %s  %s", t.paint(fmt.Sprintf("%-7s", file.Level), levelColors[file.Level]), file.Name(),
			t.paint(file.Explanation(), color.Faint))
		t.edit(file)
	})
}

// edit shows what the edit of a file says by itself.
func (t *terminal) edit(file outline.File) {
	each(t, file.Data, t.limits.details, "    ", "key", t.dataChange)
	eachLine(t, file.Modules, t.limits.items, "    ", "module", func(change rules.ModuleChange) { t.line("    %s", change.Summary()) })
	// Where real nodes read the edit, they say more exactly what reaches it.
	if reach := file.Reach(t.unlessFull(maxBriefItems)); reach != "" && (len(file.Nodes) == 0 && !t.limits.bare || t.Full) {
		t.line("    %s", reach)
	}
	if lines := file.UnexercisedLines(t.unlessFull(maxNodeGroups)); lines != "" {
		t.line("    %s", t.paint(lines, color.FgMagenta))
	}
}

func (t *terminal) dataChange(change rules.DataChange) {
	if change.Diff == "" || t.limits.namesOnly {
		t.line("    %s: %s", change.Key, change.Summary(t.unlessFull(2*maxInlineValue)))
		return
	}
	if change.Sets == "" {
		t.line("    %s:", change.Key)
	} else {
		t.line("    %s: sets %s", change.Key, change.Sets)
	}
	t.diff(change.Diff)
}

func (t *terminal) doubts(doubts []rules.Doubt) {
	merged := outline.Doubts(doubts, t.unlessFull(usualLimits.details))
	if len(merged) == 0 {
		return
	}
	t.heading("Uncertain")
	each(t, merged, t.limits.details, "  ", "cause", func(doubt rules.Doubt) {
		t.line("  - %s: %s", doubt.What, doubt.Why)
		if t.limits.namesOnly {
			t.capped = true
			return
		}
		t.line("    on %s: %s", humanize.Count(len(doubt.Nodes), "node"), t.nodes(doubt.Nodes))
		t.help("    ", doubt.Remedy)
	})
}

func (t *terminal) help(indent styled, remedy string) {
	if remedy != "" {
		t.line("%s%s %s", indent, t.paint("help:", color.FgGreen), remedy)
	}
}
