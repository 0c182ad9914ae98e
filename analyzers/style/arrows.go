package style

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"puppet-impact/internal/puppet/syntax"
)

var arrowAlignment = &Check{
	Name:    "arrow_alignment",
	Summary: "The arrows of a resource are not in one column",
	Why:     "All `=>` of a resource, and of each hash in it, go one space after the longest name.",
	Bad:     "file { '/a':\n  ensure => file,\n  mode => '0644',\n}",
	Good:    "file { '/a':\n  ensure => file,\n  mode   => '0644',\n}",
	run: func(p *pass) {
		for body := range p.bodies() {
			for _, group := range p.arrowGroups(body) {
				if !p.onOneLine(group) {
					p.checkAlignment(group)
				}
			}
		}
	},
}

// arrowGroups returns the indexes of a body's "=>" tokens, with one group for the attributes and one for
// each pair of braces in their values, inner ones first.
func (s *source) arrowGroups(body *syntax.ResourceBody) [][]int {
	if len(body.Attributes) == 0 {
		return nil
	}
	var groups [][]int
	open := [][]int{nil}
	for i := s.tokenAt(body.Attributes[0].Start); i < len(s.tokens) && s.tokens[i].Start < body.End; i++ {
		innermost := len(open) - 1
		switch s.tokens[i].Kind {
		case syntax.TokenArrow:
			open[innermost] = append(open[innermost], i)
		case syntax.TokenBrace, syntax.TokenSelectorBrace:
			open = append(open, nil)
		case syntax.TokenBraceEnd:
			if innermost > 0 {
				groups = append(groups, open[innermost])
				open = open[:innermost]
			}
		}
	}
	return append(groups, open[0])
}

func (s *source) onOneLine(tokens []int) bool {
	return len(tokens) < 2 || s.sameLine(slices.Min(tokens), slices.Max(tokens))
}

func (s *source) sameLine(i, j int) bool {
	return s.Line(s.tokens[i].Start) == s.Line(s.tokens[j].Start)
}

// checkAlignment reports the arrows that are not one space after the key which ends furthest to the
// right. A key that shares its line with an earlier one is measured as if it stood below the group's first:
//
//	a => 1, long => 2,     "long" would end in column 4, so all three arrows belong in column 6
//	bb => 3,
func (p *pass) checkAlignment(arrows []int) {
	firstKey := p.tokens[p.previousCode(arrows[0])]
	sharesLine := func(n int) bool { return n > 0 && p.sameLine(arrows[n-1], arrows[n]) }
	wanted := 0
	for n, arrow := range arrows {
		key := p.tokens[p.previousCode(arrow)]
		keyEnd := p.column(key.End)
		if sharesLine(n) {
			keyEnd = p.column(firstKey.Start) + utf8.RuneCountInString(p.Source(key))
		}
		wanted = max(wanted, keyEnd+1)
	}
	for n, arrow := range arrows {
		found := p.column(p.tokens[arrow].Start)
		if found == wanted {
			continue
		}
		key := p.previousCode(arrow)
		var edits []Edit
		if gap, blank := p.gapAfter(key); blank && !sharesLine(n) {
			edits = append(edits, replace(gap, strings.Repeat(" ", wanted-p.column(gap.Start))))
		} else if comma := p.previousCode(key); blank && p.kindAt(comma) == syntax.TokenComma && p.sameLine(comma, key) {
			edits = append(edits, replace(spanOf(p.tokens[comma].End, p.tokens[key].Start), p.newLineAt(firstKey.Start)))
		}
		p.report(p.tokens[arrow],
			fmt.Sprintf("indentation of => is not properly aligned (expected in column %d, but found it in column %d)", wanted, found), edits...)
	}
}

// gapAfter returns what lies between the token i and the next token of the code, and whether that is all white space.
func (s *source) gapAfter(i int) (gap syntax.Span, blank bool) {
	gap = spanOf(s.tokens[i].End, s.tokens[s.nextCode(i)].Start)
	return gap, strings.TrimSpace(s.Source(gap)) == ""
}

var spaceBeforeArrow = &Check{
	Name:    "space_before_arrow",
	Summary: "An arrow that has nothing to align with is not one space after its name",
	Why:     "Where all of a resource's arrows are on one line, each has one space before it.",
	Bad:     "file { '/a':\n  ensure   => file,\n}",
	Good:    "file { '/a':\n  ensure => file,\n}",
	run: func(p *pass) {
		for body := range p.bodies() {
			arrows := slices.Concat(p.arrowGroups(body)...)
			if !p.onOneLine(arrows) {
				continue
			}
			slices.Sort(arrows)
			for _, arrow := range arrows {
				gap, blank := p.gapAfter(p.previousCode(arrow))
				if !blank || p.Source(gap) == " " {
					continue
				}
				at := p.tokens[arrow-1]
				message := fmt.Sprintf("there should be a single space before '=>' on line %d, column %d", p.Line(at.Start), p.column(at.Start))
				p.report(at, message, replace(gap, " "))
			}
		}
	},
}
