package regex

import "unicode"

type operator uint8

const (
	opSet       operator = iota // one character of set
	opSequence                  // subs in order
	opChoice                    // one of subs
	opRepeat                    // subs[0], from least to most times
	opCapture                   // subs[0] as group number
	opAtomic                    // subs[0], without giving back
	opLook                      // subs[0] as the lookaround that text opens
	opAnchor                    // the anchor that text spells
	opBackref                   // the text of a group
	opCall                      // the pattern of a group
	opCondition                 // subs[0] if a group took part, else subs[1]
	opKeep                      // \K
)

const unbounded = -1

type node struct {
	op   operator
	subs []*node
	set  runeSet
	// text is also the name by which a group is referred to, when number is 0.
	text             string
	number           int
	least, most      int
	lazy, ignoreCase bool
}

// features are the things in a pattern that decide which engine can run it.
type features uint8

const (
	backtracking features = 1 << iota
	lineStart
	textStart
	lastNewline
	wordBoundary
)

type pattern struct {
	root *node
	// names and groups are indexed by group number, and 0 is the whole pattern.
	names  []string
	groups []*node
	uses   features
	// unsupported is whether it holds something that is valid in Ruby, but beyond both engines.
	unsupported bool
}

// keepGroup is the number of an extra group that records where \K was passed.
func (p *pattern) keepGroup() int { return len(p.names) }

// targets returns the numbers of the groups that a reference can mean, last first.
func (p *pattern) targets(reference *node) (numbers []int) {
	for number := len(p.names) - 1; number >= 0; number-- {
		if reference.text == "" && number == reference.number || reference.text != "" && p.names[number] == reference.text {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// width returns the fewest characters that n matches, and whether it always matches that many.
func (n *node) width() (least int, fixed bool) {
	switch n.op {
	case opSet:
		return 1, true
	case opLook, opAnchor, opKeep:
		return 0, true
	case opRepeat:
		least, fixed = n.subs[0].width()
		return min(least*n.least, maxRepeat), fixed && n.least == n.most
	case opSequence, opCapture, opAtomic:
		fixed = true
		for _, sub := range n.subs {
			width, same := sub.width()
			least += width
			fixed = fixed && same
		}
		return least, fixed
	case opChoice:
		least, fixed = n.subs[0].width()
		for _, sub := range n.subs[1:] {
			width, same := sub.width()
			least, fixed = min(least, width), fixed && same && width == least
		}
		return least, fixed
	}
	return 0, false
}

// longestLiteral returns the longest run of plain ASCII characters outside all groups.
func (p *pattern) longestLiteral() string {
	if p.root.op != opSequence || p.unsupported {
		return ""
	}
	var run, longest []byte
	for _, sub := range p.root.subs {
		if sub.op != opSet || len(sub.set) != 1 || sub.set[0].lo != sub.set[0].hi || sub.set[0].lo > unicode.MaxASCII {
			run = nil
		} else if run = append(run, byte(sub.set[0].lo)); len(run) > len(longest) {
			longest = run
		}
	}
	return string(longest)
}
