package report

import (
	"fmt"
	"io"
	"strings"

	"puppet-impact/internal/base/humanize"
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
	var m *markdown
	for _, d := range details {
		m = &markdown{detail: d, room: room}
		m.page(r)
		if m.Len() <= room {
			break
		}
	}
	_, err := io.WriteString(w, m.String())
	return err
}

func (m *markdown) page(r *rules.Report) {
	if r.Impact == nil {
		m.paragraph("### puppet-impact: %s", findingTotals(r.Findings))
		m.findings(r.Findings)
	} else {
		m.verdict(r)
		if len(r.Findings) > 0 {
			m.paragraph("#### Findings: %s", findingTotals(r.Findings))
			m.findings(r.Findings)
		}
		m.changes(r.Impact)
		m.infrastructure(r.Infrastructure)
		m.doubts(r.Doubts)
		m.canaries(r.Impact)
		m.files(r.Files)
	}
	list(m, r.Notes, m.items, "note", func(note string) { m.line("- Note: %s", prose(note)) })
	if m.capped {
		m.paragraph("Long lists are cut short: `--format html` shows everything.")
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

// list shows the first items and counts the rest. It gives up on a page that is already too long.
func list[T any](m *markdown, items []T, limit int, noun string, show func(T)) {
	shown := min(len(items), limit)
	for _, item := range items[:shown] {
		if m.Len() > m.room {
			return
		}
		show(item)
	}
	if !strings.HasSuffix(m.String(), "\n\n") {
		m.line("")
	}
	if left := len(items) - shown; left > 0 {
		m.capped = true
		m.paragraph("*%s not shown.*", humanize.Count(left, noun))
	}
}

func nodeList(names []string) string { return code(humanize.Nodes(names, maxNodeGroups)) }

func (m *markdown) verdict(r *rules.Report) {
	m.paragraph("### %s %s", levelIcons[r.Level], prose(headline(r)))
	if len(r.Reasons) > 1 {
		list(m, r.Reasons[1:], min(m.items, maxDetails), "reason", func(reason string) { m.line("- Also: %s", prose(reason)) })
	}
	m.paragraph("Compared %s.", prose(comparison(r.Impact)))
	rows := outcomeRows(&r.Nodes)
	list(m, rows, len(rows), "", func(row outcomeRow) {
		m.line("- **%d %s**: %s", len(row.names), row.label, nodeList(row.names))
	})
}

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
	if len(doubts) == 0 {
		return
	}
	m.paragraph("#### Uncertain")
	list(m, mergeDoubts(doubts, maxDetails), min(m.items, maxDetails), "cause", func(doubt rules.Doubt) {
		m.line("- **%s**: %s: %s", humanize.Count(len(doubt.Nodes), "node"), prose(doubt.What), prose(doubt.Why))
		m.line("  - On %s", nodeList(doubt.Nodes))
		m.help(doubt.Remedy)
	})
}

func (m *markdown) canaries(r *rules.Impact) {
	if len(r.Canaries) > 0 {
		m.paragraph("#### Try it first")
		m.paragraph("On %s:", code(humanize.Nodes(r.Canaries, maxItems)))
		m.paragraph("%s", block("sh", []string{trialCommand(r)}))
	}
}

func (m *markdown) files(files []rules.File) {
	if len(files) == 0 {
		return
	}
	m.fold(humanize.Count(len(files), "changed file"), func() {
		list(m, files, m.items, "file", func(file rules.File) {
			m.line("- %s %s %s: %s", levelIcons[file.Level], file.Level, code(fileName(file)), prose(file.Explanation()))
		})
	})
}
