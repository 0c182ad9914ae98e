package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/fatih/color"

	"puppet-impact/impact"
	"puppet-impact/internal/phrase"
	"puppet-impact/rules"
)

// writeText goes from the verdict down to the detail, so a reader can stop at any point.
func writeText(w io.Writer, r *impact.Report, options Options) error {
	t := &terminal{out: bufio.NewWriter(w), Options: options}
	if r.Impact == nil {
		t.findings(r.Findings)
		t.line("%s", t.paint(findingTotals(r.Findings), color.Bold))
	} else {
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

func (t *terminal) verdict(r *impact.Impact) {
	label := t.paint(r.Level.String(), color.Bold, levelColors[r.Level])
	for _, reason := range r.Reasons {
		t.line("%s  %s", label, reason)
		label = styled(strings.Repeat(" ", len(r.Level.String())))
	}
	context := fmt.Sprintf("%s against %s; %s", revisionName(r.Head), revisionName(r.Base), phrase.Count(r.Nodes.Total, "node"))
	if r.Fleet.Source != "" {
		context += " from " + r.Fleet.Source
	}
	if !r.Fleet.Taken.IsZero() {
		context += ", taken " + r.Fleet.Taken.UTC().Format(time.DateTime) + " UTC"
	}
	t.line("%s  %s", label, t.paint(context, color.Faint))
}

func revisionName(r impact.Revision) string {
	const short = 7
	if len(r.Commit) < short || strings.HasPrefix(r.Commit, r.Name) {
		return r.Name
	}
	return r.Name + " (" + r.Commit[:short] + ")"
}

func (t *terminal) files(files []impact.File) {
	if len(files) == 0 {
		return
	}
	t.heading("Files")
	each(t, files, maxItems, "  ", "file", func(file impact.File) {
		name := file.Path
		if file.OldPath != "" {
			name = file.OldPath + " -> " + name
		} else if file.Status != "modified" {
			name += " (" + file.Status + ")"
		}
		t.line("  %s  %s  %s", t.paint(fmt.Sprintf("%-7s", file.Level), levelColors[file.Level]), name,
			t.paint(file.Explanation(), color.Faint))
	})
}

func (t *terminal) outcomes(nodes *impact.Nodes) {
	started := false
	for _, row := range []struct {
		label string
		color color.Attribute
		names []string
	}{
		{"broken", color.FgRed, nodes.Failed},
		{"changed", color.FgYellow, nodes.Changed},
		{"repaired", color.FgGreen, nodes.Repaired},
		{"broken already", color.FgMagenta, nodes.AlreadyBroken},
		{"uncertain", color.FgMagenta, nodes.Uncertain},
	} {
		if len(row.names) == 0 {
			continue
		}
		if !started {
			t.heading("Nodes")
			started = true
		}
		t.line("  %s  %s", t.paint(fmt.Sprintf("%d %s", len(row.names), row.label), row.color), t.nodes(row.names))
	}
}

func (t *terminal) doubts(doubts []impact.Doubt) {
	if len(doubts) == 0 {
		return
	}
	t.heading("Uncertain")
	each(t, doubts, maxDetails, "  ", "cause", func(doubt impact.Doubt) {
		t.line("  - %s: %s", doubt.What, doubt.Why)
		t.line("    on %s: %s", phrase.Count(len(doubt.Nodes), "node"), t.nodes(doubt.Nodes))
		t.help("    ", doubt.Remedy)
	})
}

func (t *terminal) help(indent styled, remedy string) {
	if remedy != "" {
		t.line("%s%s %s", indent, t.paint("help:", color.FgGreen), remedy)
	}
}

func (t *terminal) canaries(r *impact.Impact) {
	if len(r.Canaries) == 0 {
		return
	}
	t.heading("Try it first")
	t.line("  on %s", t.nodes(r.Canaries))
	t.line("  %s", r.TrialCommand())
}

func findingTotals(findings []rules.Finding) string {
	counts := map[rules.Severity]int{}
	for _, finding := range findings {
		counts[finding.Severity]++
	}
	var totals []string
	for _, severity := range []rules.Severity{rules.Error, rules.Warning, rules.Note} {
		if counts[severity] > 0 {
			totals = append(totals, phrase.Count(counts[severity], string(severity)))
		}
	}
	return cmp.Or(strings.Join(totals, ", "), "no findings")
}
