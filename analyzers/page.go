package analyzers

import (
	"strings"
	"sync"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/rules"
)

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
