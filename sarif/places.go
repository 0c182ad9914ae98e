package sarif

import (
	"strings"
	"unicode/utf8"

	gosarif "github.com/owenrumney/go-sarif/v2/sarif"

	"puppet-impact/impact"
	"puppet-impact/internal/files"
	"puppet-impact/rules"
)

// places turns our locations into SARIF's.
type places struct {
	source func(file string) string
	lines  map[string][]string
	// anchor stands in for a place that is not in the repo.
	anchor rules.Location
}

func newPlaces(report *impact.Report) *places {
	p := &places{source: report.Source, lines: map[string][]string{}, anchor: rules.Location{File: "Puppetfile"}}
	if report.Impact != nil && len(report.Files) > 0 {
		p.anchor = rules.Location{File: report.Files[0].Path, Line: report.Files[0].Line}
	}
	return p
}

func inRepo(at rules.Location) bool { return at.File != "" && files.InRepo(at.File) }

func (p *places) location(at rules.Location) *gosarif.Location {
	if !inRepo(at) {
		at = p.anchor
	}
	return gosarif.NewLocationWithPhysicalLocation(
		gosarif.NewPhysicalLocation().WithArtifactLocation(artifact(at.File)).WithRegion(p.region(at)))
}

func (p *places) step(step rules.Step, fallback rules.Location) *gosarif.Location {
	if !inRepo(step.Location) {
		step.Location = fallback
	}
	return p.location(step.Location).WithMessage(message(step.Message))
}

// region runs to the end of the line if the location has no end.
func (p *places) region(at rules.Location) *gosarif.Region {
	at.Line, at.Column = max(at.Line, 1), max(at.Column, 1)
	if at.EndLine == 0 {
		at.EndLine, at.EndColumn = at.Line, max(len(p.line(at.File, at.Line))+1, at.Column)
	}
	return gosarif.NewSimpleRegion(at.Line, at.EndLine).
		WithStartColumn(p.column(at.File, at.Line, at.Column)).WithEndColumn(p.column(at.File, at.EndLine, max(at.EndColumn, 1)))
}

// column converts a count of bytes to one of code points.
func (p *places) column(file string, line, column int) int {
	text := p.line(file, line)
	before := text[:min(column-1, len(text))]
	return column - len(before) + utf8.RuneCountInString(before)
}

func (p *places) line(file string, line int) string {
	lines, ok := p.lines[file]
	if !ok && p.source != nil {
		lines = strings.Split(p.source(file), "\n")
		p.lines[file] = lines
	}
	if line > len(lines) {
		return ""
	}
	return strings.TrimSuffix(lines[line-1], "\r")
}
