package annotate

import (
	"path"
	"strings"
	"unicode/utf8"

	"puppet-impact/internal/base/files"
	"puppet-impact/rules"
)

// landmarks are the files of an environment that stand in for one that cannot be shown.
var landmarks = []string{"hiera.yaml", "Puppetfile", "environment.conf", "manifests/site.pp"}

// Places knows the files of the head as a code host does.
type Places struct {
	source  func(file string) string
	lines   map[string][]string
	deleted map[string]bool
	// edited is the first changed line that is still there, if any is.
	edited rules.Location
}

func newPlaces(report *rules.Report) *Places {
	p := &Places{source: report.Source, lines: map[string][]string{}, deleted: map[string]bool{}}
	if p.source == nil {
		p.source = func(string) string { return "" }
	}
	if report.Impact == nil {
		return p
	}
	for _, file := range report.Files {
		p.deleted[file.Path] = file.Status == "deleted"
		if p.edited.File == "" && file.Level > rules.LevelSafe && p.Shows(file.Path) {
			p.edited = rules.Location{File: file.Path, Line: file.Line}
		}
	}
	return p
}

// Shows reports whether a code host can show a file.
func (p *Places) Shows(file string) bool { return file != "" && files.InRepo(file) && !p.deleted[file] }

// anchor stands in for a file that cannot be shown. A changed line is best, as a pull request shows no others.
func (p *Places) anchor(file string) rules.Location {
	if p.edited.File != "" {
		return p.edited
	}
	if !p.deleted[file] {
		file = landmarks[0]
	}
	for dir := file; dir != "."; {
		dir = path.Dir(dir)
		for _, landmark := range landmarks {
			if name := path.Join(dir, landmark); p.Shows(name) && p.source(name) != "" {
				return rules.Location{File: name}
			}
		}
	}
	return rules.Location{File: file}
}

// Span gives a location an end, which is that of its last line if it has none, and counts its columns in code points.
func (p *Places) Span(at rules.Location) rules.Location {
	at.Line = max(at.Line, 1)
	at.Column = max(at.Column, 1)
	if at.EndLine == 0 {
		at.EndLine = at.Line
		at.EndColumn = 0
	}
	if at.EndColumn == 0 {
		at.EndColumn = max(len(p.line(at.File, at.EndLine))+1, at.Column)
	}
	at.Column = p.column(at.File, at.Line, at.Column)
	at.EndColumn = p.column(at.File, at.EndLine, max(at.EndColumn, 1))
	return at
}

func (p *Places) column(file string, line, byteColumn int) int {
	text := p.line(file, line)
	before := text[:min(byteColumn-1, len(text))]
	return byteColumn - len(before) + utf8.RuneCountInString(before)
}

func (p *Places) line(file string, line int) string {
	lines, ok := p.lines[file]
	if !ok {
		lines = strings.Split(p.source(file), "\n")
		p.lines[file] = lines
	}
	if line > len(lines) {
		return ""
	}
	return strings.TrimSuffix(lines[line-1], "\r")
}
