package report

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/fatih/color"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/rules"
)

func (t *terminal) findings(findings []rules.Finding) {
	if len(findings) > t.limits.findings {
		findings = rules.ErrorsFirst(findings)
	}
	each(t, findings, t.limits.findings, "", "finding", t.finding)
}

func (t *terminal) findingLine(f rules.Finding) {
	t.line("%s%s %s %s", t.paint(place(f.Location), color.Bold), t.paint(string(f.Severity)+":", severityColors[f.Severity]),
		f.Message, t.paint("["+f.Rule+"]", color.Faint))
}

func (t *terminal) finding(f rules.Finding) {
	t.findingLine(f)
	if t.limits.namesOnly {
		t.capped = true
		return
	}
	if f.Excerpt != "" {
		t.line("%s %s", t.paint(fmt.Sprintf("%6d |", f.Line), color.Faint), f.Excerpt)
		if f.Column >= 1 && f.Column <= min(len(f.Excerpt), maxLineLength) {
			t.line("%s %s", t.paint("       |", color.Faint), t.paint(t.underline(f), severityColors[f.Severity]))
		}
	}
	eachLine(t, f.Flow, t.limits.items, "    ", "step", func(step rules.Step) { t.line("    -> %s%s", place(step.Location), step.Message) })
	eachLine(t, f.Related, t.limits.details, "    ", "place", func(step rules.Step) { t.line("    see %s%s", place(step.Location), step.Message) })
	if len(f.Nodes) > 0 {
		t.line("    on %s: %s", humanize.Count(len(f.Nodes), "node"), t.nodes(f.Nodes))
	}
	if len(f.Probes) > 0 {
		t.line("    on %s: %s", humanize.Count(len(f.Probes), "probe"), humanize.List(f.Probes, t.unlessFull(maxBriefItems)))
	}
	t.help("    ", f.Remedy)
}

// place is the prefix that editors follow, or nothing where there is no file.
func place(at rules.Location) string {
	switch name := at.File; {
	case name == "":
		return ""
	case at.Line == 0:
		return name + ": "
	}
	return fmt.Sprintf("%s:%d:%d: ", at.File, at.Line, max(at.Column, 1))
}

// underline keeps the tabs of the excerpt, so that it lines up at any tab width.
func (t *terminal) underline(f rules.Finding) string {
	indent := strings.Map(func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}, t.escape(f.Excerpt[:f.Column-1]))
	width := 1
	if f.EndLine == f.Line && f.EndColumn > f.Column {
		width = utf8.RuneCountInString(f.Excerpt[f.Column-1 : min(f.EndColumn-1, len(f.Excerpt))])
	}
	return indent + strings.Repeat("^", width)
}
