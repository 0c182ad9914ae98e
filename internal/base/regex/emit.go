package regex

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// maxEmitted bounds what calls of groups and Unicode properties can expand to.
const maxEmitted = 4 << 20

// emitter writes a pattern with no option left in it: case is folded into sets, and each anchor is spelled out.
type emitter struct {
	strings.Builder
	pattern *pattern
	linear  bool
	open    []int // the groups being written, to refuse recursion
	failed  bool
}

func emit(p *pattern, linear bool) (source string, ok bool) {
	e := emitter{pattern: p, linear: linear, open: []int{0}, failed: p.unsupported}
	e.node(p.root)
	return e.String(), !e.failed
}

func (e *emitter) node(n *node) {
	e.failed = e.failed || e.Len() > maxEmitted
	if e.failed {
		return
	}
	switch n.op {
	case opSet:
		e.set(n.set)
	case opSequence:
		for _, sub := range n.subs {
			e.node(sub)
		}
	case opChoice:
		e.group("(?:", n.subs...)
	case opRepeat:
		e.repeat(n)
	case opCapture:
		e.capture(n)
	case opAtomic:
		e.group("(?>", n.subs...)
	case opLook:
		e.group(n.text, n.subs...)
	case opAnchor:
		e.anchor(n.text)
	case opBackref:
		e.backref(n)
	case opCall:
		number := e.pattern.targets(n)[0]
		e.failed = slices.Contains(e.open, number)
		if !e.failed {
			e.capture(e.pattern.groups[number])
		}
	case opCondition:
		e.group(fmt.Sprintf("(?(%d)", e.pattern.targets(n)[0]), n.subs...)
	case opKeep:
		fmt.Fprintf(e, "(?<%d>)", e.pattern.keepGroup())
	}
}

func (e *emitter) group(opening string, choices ...*node) {
	e.WriteString(opening)
	for i, choice := range choices {
		if i > 0 {
			e.WriteByte('|')
		}
		e.node(choice)
	}
	e.WriteByte(')')
}

func (e *emitter) capture(n *node) {
	opening := "("
	if !e.linear {
		opening = fmt.Sprintf("(?<%d>", n.number)
	}
	e.open = append(e.open, n.number)
	e.group(opening, n.subs...)
	e.open = e.open[:len(e.open)-1]
}

func (e *emitter) repeat(n *node) {
	e.group("(?:", n.subs...)
	fmt.Fprintf(e, "{%d,", n.least)
	if n.most != unbounded {
		e.WriteString(strconv.Itoa(n.most))
	}
	e.WriteByte('}')
	if n.lazy {
		e.WriteByte('?')
	}
}

func (e *emitter) anchor(text string) {
	switch {
	case text == "^" && !e.linear:
		text = `(?:\A|(?<=\n)(?!\z))`
	case text == "^", text == "$":
		text = "(?m:" + text + ")"
	case text == `\Z` && e.linear:
		text = `\z`
	}
	e.WriteString(text)
}

func (e *emitter) backref(n *node) {
	opening := "(?:"
	if n.ignoreCase {
		opening = "(?i:"
	}
	for _, number := range e.pattern.targets(n) {
		fmt.Fprintf(e, `%s\k<%d>`, opening, number)
		opening = "|"
	}
	e.WriteByte(')')
}

func (e *emitter) set(set runeSet) {
	if len(set) == 1 && set[0].lo == set[0].hi {
		e.character(set[0].lo)
		return
	}
	e.WriteByte('[')
	if len(set) == 0 || set[len(set)-1].hi == everything[0].hi && set[0].lo == 0 && len(set) > 1 {
		e.WriteByte('^')
		set = set.complement()
	}
	for _, span := range set {
		e.character(span.lo)
		if span.hi > span.lo {
			e.WriteByte('-')
			e.character(span.hi)
		}
	}
	e.WriteByte(']')
}

func (e *emitter) character(r rune) {
	if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
		e.WriteRune(r)
	} else {
		fmt.Fprintf(e, `\x{%x}`, r)
	}
}
