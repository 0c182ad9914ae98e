package format

import (
	"strings"
	"unicode/utf8"

	"puppet-impact/internal/puppet/syntax"
)

const indentWidth = 2

func (d *document) print() string {
	d.tokens[0].breaks = 1
	// spaces holds the number of spaces before each token. For the first of a line, that is the indentation.
	spaces := d.indent()
	previous := 0
	for i := range d.tokens {
		if d.tokens[i].omitted {
			continue
		}
		if !d.startsLine(i) && d.spaced(previous, i) {
			spaces[i] = 1
		}
		previous = i
	}
	for _, arrows := range d.columns {
		d.align(arrows, spaces)
	}

	var out strings.Builder
	out.Grow(len(d.file.Text))
	var heredocs []string
	for i, t := range d.tokens {
		if t.omitted {
			continue
		}
		if i > 0 && t.breaks > 0 {
			out.WriteString(d.newline)
			for _, text := range heredocs {
				out.WriteString(text + d.newline)
			}
			heredocs = nil
			out.WriteString(strings.Repeat(d.newline, t.breaks-1))
		}
		out.WriteString(strings.Repeat(" ", spaces[i]))
		out.WriteString(t.text)
		if t.comma {
			out.WriteByte(',')
		}
		if t.heredoc != "" {
			heredocs = append(heredocs, t.heredoc)
		}
	}
	return out.String()
}

// frame is an open bracket. Its fields are levels of indentation.
type frame struct {
	// outer is that of the line with the opener, and so that of the closer.
	outer int
	// item is that of the line on which the current statement or element started.
	item int
	// header is that of the line on which the current if, case or definition started.
	header int
}

// indent returns the indentation of each token that starts a line.
//
// What is in brackets is one level deeper than the line that opened them, however many it opened, and a line
// that continues an item is one level deeper than the line that started it:
//
//	$a = merge($b, {      0
//	  'c' => $d +         1   in two brackets, which one line opened
//	    $e,               2   it continues the entry
//	})                    0   a closer is where its opener's line is
func (d *document) indent() []int {
	spaces := make([]int, len(d.tokens))
	stack := []frame{{outer: -1}}
	level := 0
	for i := range d.tokens {
		t := &d.tokens[i]
		top := &stack[len(stack)-1]
		if t.Kind == syntax.TokenDot && d.tokens[d.previous(i)].closes() && d.startsLine(d.previous(i)) {
			// A chain of calls goes on below the brace that closed its last lambda, and not deeper.
			top.item = spaces[d.previous(i)]/indentWidth - 1
		}
		if t.breaks > 0 && !t.omitted {
			level = d.levelOf(i, top)
			spaces[i] = level * indentWidth
		}
		if t.startsItem {
			top.item = level
		}
		if t.startsItem || t.Kind == syntax.TokenIf || t.Kind == syntax.TokenUnless || t.Kind == syntax.TokenCase {
			top.header = level
		}
		switch {
		case t.closes():
			// The rest of this line goes on from the line that opened the bracket.
			level = top.outer
			stack = stack[:len(stack)-1]
		case t.bracket == block || t.bracket == options:
			// A condition may take several lines. The body belongs to the first.
			stack = append(stack, frame{top.header, top.header, top.header})
		case t.opens:
			stack = append(stack, frame{level, level, level})
		}
	}
	return spaces
}

// levelOf returns the level of the line that starts with the token i. A comment takes that of the code below it.
func (d *document) levelOf(i int, top *frame) int {
	isComment := d.tokens[i].isComment()
	if isComment {
		i = d.next(i)
	}
	switch t := &d.tokens[i]; {
	case t.Kind == syntax.TokenEOF:
		return 0
	case t.closes() && !isComment:
		return top.outer
	case t.belowTitle:
		return top.outer + 2
	case t.startsItem || t.closes() || t.omitted:
		return top.outer + 1
	case t.Kind == syntax.TokenElse, t.Kind == syntax.TokenElsif, t.bracket == block, t.bracket == options, t.bracket == parameters:
		return top.header
	case isChainingArrow(t.Kind) || isChainingArrow(d.kindBefore(i)):
		return max(top.item, top.outer+1)
	}
	return top.item + 1
}

func isChainingArrow(k syntax.Kind) bool {
	return k == syntax.TokenBefore || k == syntax.TokenNotify || k == syntax.TokenRequire || k == syntax.TokenSubscribe
}

// spaced reports whether a space parts two tokens that follow each other on a line.
func (d *document) spaced(i, j int) bool {
	left := &d.tokens[i]
	right := &d.tokens[j]
	switch {
	case right.Kind == syntax.TokenBracket && right.bracket == arguments:
		return false // with a space it would start an array
	case left.isComment() || right.isComment() || left.comma:
		return true
	case left.opens && left.partner == j:
		return left.bracket == query
	case left.opens:
		return isPadded(left.bracket)
	case right.closes():
		return isPadded(right.bracket)
	case left.prefix, left.Kind == syntax.TokenDot, right.Kind == syntax.TokenDot, right.Kind == syntax.TokenColon:
		return false
	case right.Kind == syntax.TokenSemicolon:
		return left.Kind == syntax.TokenColon
	case right.bracket == parameters:
		return d.kindBefore(i) != syntax.TokenFunction
	}
	return right.bracket != arguments
}

// isPadded reports whether a pair of brackets has spaces inside.
func isPadded(b bracket) bool {
	switch b {
	case query, pairs, bodies, options, block, lambdaBlock:
		return true
	}
	return false
}

// align moves arrows to the column of the one that is furthest to the right.
func (d *document) align(arrows, spaces []int) {
	columns := make([]int, len(arrows))
	widest := 0
	for n, arrow := range arrows {
		columns[n] = d.column(arrow, spaces)
		widest = max(widest, columns[n])
	}
	for n, arrow := range arrows {
		spaces[arrow] += widest - columns[n]
	}
}

// column returns the number of characters before the token i on its line.
func (d *document) column(i int, spaces []int) int {
	width := spaces[i]
	for !d.startsLine(i) {
		i--
		t := &d.tokens[i]
		lastLine := t.text[strings.LastIndexByte(t.text, '\n')+1:]
		width += utf8.RuneCountInString(lastLine)
		if t.comma {
			width++
		}
		if lastLine != t.text {
			break
		}
		width += spaces[i]
	}
	return width
}
