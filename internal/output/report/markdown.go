package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/output/outline"
	"puppet-impact/rules"
)

const (
	// maxCommentBytes is under the 65,536 characters of a comment on GitHub. GitLab allows more.
	maxCommentBytes = 65_000
	// maxSummaryBytes is a quarter of what GitHub allows a step's summary, which other runs may add to.
	maxSummaryBytes = 1 << 18
	// commentMark lets a bot find its own comment again.
	commentMark = "<!-- puppet-impact -->"
)

// detail is how much of each list a page shows.
type detail struct{ items, findings, variants, lines int }

// details are tried in turn until the page fits. The last shows only the verdict and the counts.
var details = []detail{
	{200, 200, 5, 100}, {100, 100, 3, 40}, {50, 50, 2, 20}, {25, 50, 1, 12}, {12, 25, 1, 8}, {6, 12, 1, 6}, {2, 4, 1, 4}, {},
}

var (
	levelIcons = map[rules.Level]string{
		rules.LevelSafe: "🟢", rules.LevelLimited: "🔵", rules.LevelWarning: "🟡", rules.LevelDanger: "🔴",
	}
	severityIcons = map[rules.Severity]string{rules.Error: "❌", rules.Warning: "⚠️", rules.Note: "ℹ️"}
)

// markdown is one attempt at a page.
type markdown struct {
	strings.Builder
	detail
	room int
	// capped says that something was left out.
	capped bool
}

func writeComment(w io.Writer, r *rules.Report, _ Options) error {
	return writeMarkdown(w, r, maxCommentBytes)
}

// WriteStepSummary writes the Markdown report at the size that suits the summary of a GitHub job.
func WriteStepSummary(w io.Writer, r *rules.Report) error {
	return writeMarkdown(w, r, maxSummaryBytes)
}

func writeMarkdown(w io.Writer, r *rules.Report, room int) error {
	var files []outline.File
	var plan *outline.Plan
	if r.Impact != nil {
		files = outline.Files(r.Impact)
		plan = outline.NewPlan(r.Impact)
	}
	var m *markdown
	for _, d := range details {
		m = &markdown{detail: d, room: room}
		m.page(r, files, plan)
		if m.Len() <= room {
			break
		}
	}
	_, err := io.WriteString(w, m.String())
	return err
}

func (m *markdown) page(r *rules.Report, files []outline.File, plan *outline.Plan) {
	if r.Impact == nil {
		m.paragraph("### puppet-impact: %s", prose(outline.Sentence(r)))
		m.gates(r.Gates)
		m.findings(r.Findings)
	} else {
		m.verdict(r)
		if len(r.Findings) > 0 {
			m.paragraph("#### Findings: %s", outline.FindingTotals(r.Findings))
			m.findings(r.Findings)
		}
		m.edits(files)
		m.plan(r.Impact, plan)
		m.infrastructure(r.Infrastructure)
		m.doubts(r.Doubts)
		m.canaries(r.Impact)
		m.files(files)
	}
	list(m, r.Notes, m.items, "note", func(note string) { m.line("- Note: %s", prose(note)) })
	if gap := outline.SetupGap(r); gap != "" {
		m.paragraph("%s", prose(gap))
	}
	if m.capped {
		m.paragraph("Some detail is left out: `--format html` shows more.")
	}
	m.line(commentMark)
}

// line and paragraph take arguments that are already Markdown.
func (m *markdown) line(format string, args ...any)      { fmt.Fprintf(m, format+"\n", args...) }
func (m *markdown) paragraph(format string, args ...any) { m.line(format+"\n", args...) }

func (m *markdown) fold(summary string, body func()) {
	m.paragraph("<details><summary>%s</summary>", summary)
	body()
	m.paragraph("</details>")
}

func (m *markdown) endList() {
	if !strings.HasSuffix(m.String(), "\n\n") {
		m.line("")
	}
}

// list shows the first items and counts the rest. It gives up on a page that is already too long.
func list[T any](m *markdown, items []T, limit int, noun string, show func(T)) {
	shown := min(len(items), limit)
	for _, item := range items[:shown] {
		if m.Len() > m.room {
			return
		}
		show(item)
	}
	m.endList()
	if left := len(items) - shown; left > 0 {
		m.capped = true
		m.paragraph("*%s not shown.*", humanize.Count(left, noun))
	}
}

func nodeList(names []string) string { return code(humanize.Nodes(names, maxNodeGroups)) }

// subjects lists nodes, and probes as what they are.
func subjects(nodes, probes []string) string {
	listed := humanize.Pick(len(probes), "the probe ", "the probes ") + code(humanize.List(probes, maxBriefItems))
	switch {
	case len(probes) == 0:
		return nodeList(nodes)
	case len(nodes) == 0:
		return listed
	}
	return nodeList(nodes) + " and " + listed
}

func (m *markdown) verdict(r *rules.Report) {
	m.paragraph("### %s %s", verdictIcon(r), prose(outline.Headline(r)))
	m.gates(r.Gates)
	list(m, outline.ProofGaps(r), max(m.minorItems(), 1), "gap", func(gap string) { m.line("- **Not proven**, as %s", prose(gap)) })
	m.paragraph("Compared %s.", prose(outline.Comparison(r.Impact)))
	for _, row := range outline.NodeRows(&r.Nodes) {
		m.line("- **%d %s**: %s", len(row.Names), row.Label, nodeList(row.Names))
	}
	for _, row := range outline.ProbeRows(r.Probes) {
		m.line("- %d %s: %s", len(row.Names), row.Label, code(humanize.List(row.Names, maxNodeGroups)))
	}
	m.endList()
}

// verdictIcon is green only for a pass.
func verdictIcon(r *rules.Report) string {
	switch {
	case r.Level > rules.LevelLimited:
	case r.Fails():
		return severityIcons[rules.Error]
	case len(r.Unproven) > 0:
		return "⚪"
	}
	return levelIcons[r.Level]
}

func (m *markdown) gates(gates []rules.Gate) {
	list(m, gates, len(gates), "", func(gate rules.Gate) {
		m.line("- %s **Fails** %s: %s", severityIcons[rules.Error], code(gate.Name), prose(gate.Why))
	})
}

// minorItems is the limit for the lists that are of second importance.
func (m *markdown) minorItems() int { return min(m.items, usualLimits.details) }

func (m *markdown) findings(findings []rules.Finding) {
	list(m, rules.ErrorsFirst(findings), m.detail.findings, "finding", func(f rules.Finding) {
		m.line("- %s **%s** %s: %s (%s)", severityIcons[f.Severity], f.Severity, code(fileAndLine(f.Location)), prose(f.Message), code(f.Rule))
		for _, step := range f.Flow[:min(len(f.Flow), m.lines)] {
			m.line("  - %s", strings.TrimSpace("→ "+prose(step.Message)+" "+code(fileAndLine(step.Location))))
		}
		m.capped = m.capped || len(f.Flow) > m.lines
		if len(f.Nodes) > 0 {
			m.line("  - On %s: %s", humanize.Count(len(f.Nodes), "node"), nodeList(f.Nodes))
		}
		if len(f.Probes) > 0 {
			m.line("  - On %s", subjects(nil, f.Probes))
		}
		m.help(f.Remedy)
	})
}

func (m *markdown) help(remedy string) {
	if remedy != "" {
		m.line("  - Help: %s", prose(remedy))
	}
}

func fileAndLine(at rules.Location) string {
	if at.Line == 0 {
		return at.File
	}
	return fmt.Sprintf("%s:%d", at.File, at.Line)
}

func (m *markdown) doubts(doubts []rules.Doubt) {
	merged := outline.Doubts(doubts, usualLimits.details)
	if len(merged) == 0 {
		return
	}
	m.paragraph("#### Uncertain")
	list(m, merged, m.minorItems(), "cause", func(doubt rules.Doubt) {
		m.line("- **%s**: %s: %s", humanize.Count(len(doubt.Nodes), "node"), prose(doubt.What), prose(doubt.Why))
		m.line("  - On %s", nodeList(doubt.Nodes))
		m.help(doubt.Remedy)
	})
}

func (m *markdown) canaries(r *rules.Impact) {
	if command := trialCommand(r); command != "" {
		m.paragraph("#### Try it first")
		m.paragraph("On %s:", code(humanize.Nodes(r.Canaries, usualLimits.items)))
		m.paragraph("%s", block("sh", []string{command}))
	}
}

// edits shows what the edits say by themselves, for the files of which there is something to say.
func (m *markdown) edits(files []outline.File) {
	files = slices.DeleteFunc(slices.Clone(files), func(file outline.File) bool {
		return len(file.Data)+len(file.Modules)+len(file.Unexercised) == 0 && file.Reach(1) == ""
	})
	if len(files) == 0 {
		return
	}
	m.paragraph("#### The edit")
	list(m, files, min(m.items, usualLimits.items), "file", func(file outline.File) {
		m.line("- %s", code(file.Path))
		var lines []string
		for _, change := range file.Data {
			lines = append(lines, dataChangeLine(change))
		}
		for _, change := range file.Modules {
			lines = append(lines, prose(change.Summary()))
		}
		if left := len(lines) - m.lines; left > 0 {
			lines = append(lines[:m.lines], fmt.Sprintf("and %d more", left))
			m.capped = true
		}
		for _, text := range []string{file.Reach(maxNodeGroups), file.UnexercisedLines(maxNodeGroups)} {
			if text != "" {
				lines = append(lines, prose(text))
			}
		}
		for _, line := range lines {
			m.line("  - %s", line)
		}
	})
}

func (m *markdown) files(files []outline.File) {
	if len(files) == 0 {
		return
	}
	m.fold(humanize.Count(len(files), "changed file"), func() {
		list(m, files, m.items, "file", func(file outline.File) {
			m.line("- %s %s %s: %s", levelIcons[file.Level], file.Level, code(file.Name()), prose(file.Explanation()))
		})
	})
}

// dataChangeLine keeps the values in one span of code each, whatever words they hold.
func dataChangeLine(change rules.DataChange) string {
	const longest = 4 * maxInlineValue
	if change.Old != change.New {
		old, current := humanize.ClipPair(change.Old, change.New, longest)
		change.Old = code(old)
		change.New = code(current)
	}
	change.Sets = prose(change.Sets)
	return code(change.Key) + ": " + change.Summary(unlimited)
}
