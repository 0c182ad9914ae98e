package analyzers

import (
	"strings"
	"sync"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/rules"
)

// At returns the location of a node or a span in the source.
func (s *Source) At(n syntax.Node) rules.Location {
	span := n.Range()
	column := func(offset int) int { return offset - s.LineStart(s.Line(offset)) + 1 }
	return rules.Location{
		File: s.Path, Line: s.Line(span.Start), Column: column(span.Start),
		EndLine: s.Line(span.End), EndColumn: column(span.End),
	}
}

// Replace returns a fix that puts text in the place of a node or a span.
func (s *Source) Replace(n syntax.Node, text, title string, safe bool) []rules.Fix {
	return []rules.Fix{{Title: title, Safe: safe, Edits: []rules.Edit{{Location: s.At(n), Text: text}}}}
}

// At returns the location of a position. It is zero for nil.
func (r *Repo) At(pos *catalog.Pos) rules.Location {
	if pos == nil {
		return rules.Location{}
	}
	return rules.Location{File: pos.File, Line: pos.Line, Column: max(pos.Column, 1)}
}

// page is a file as lines.
type page struct {
	repo         *Repo
	path         string
	lines        []string
	suppressions func() rules.Suppressions
	secrets      func() []syntax.Span
}

func (r *Repo) page(name string) *page {
	return r.pages.Get(trace.Untracked, name, func(*trace.Set) *page {
		text := r.Text(name)
		p := &page{repo: r, path: name, lines: strings.Split(text, "\n")}
		p.suppressions = sync.OnceValue(func() rules.Suppressions { return rules.ParseSuppressions(text) })
		p.secrets = sync.OnceValue(p.secretLiterals)
		return p
	})
}

// Line returns a line of a file as it is, secrets included, or "".
func (r *Repo) Line(name string, number int) string { return r.page(name).line(number) }

// line returns "" for a line that the file does not have.
func (p *page) line(number int) string {
	if number < 1 || number > len(p.lines) {
		return ""
	}
	return strings.TrimSuffix(p.lines[number-1], "\r")
}
