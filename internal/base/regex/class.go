package regex

import "strings"

const openClass = "premature end of char-class"

// class = [ "^" ] members { "&&" members } "]"
func (p *parser) class() runeSet {
	p.descend()
	defer func() { p.depth-- }()
	negated := p.accept("^")
	if strings.HasPrefix(p.rest, "]") && !strings.Contains(p.rest[1:], "]") {
		fail("empty char-class")
	}
	set := p.members(true)
	for p.accept("&&") {
		set = set.intersect(p.members(false))
	}
	p.next(openClass)
	if negated {
		return set.complement()
	}
	return set
}

// members = { "[:" name ":]" | "[" class | escape | character [ "-" character ] }. A bracket that comes first is a member.
func (p *parser) members(first bool) runeSet {
	var characters, sets []runeRange
	for ; !strings.HasPrefix(p.rest, "&&") && (first || !strings.HasPrefix(p.rest, "]")); first = false {
		set, spelled := p.member()
		sets = append(sets, set...)
		for _, r := range spelled {
			characters = append(characters, runeRange{r, r})
		}
		if !p.atRange() {
			continue
		}
		if spelled == nil {
			if !p.afterNested {
				fail("unmatched range specifier in char-class")
			}
			continue
		}
		p.accept("-")
		_, ends := p.member()
		last := &characters[len(characters)-1]
		switch {
		case ends == nil && p.afterNested:
			p.unsupported = true // Ruby drops the start of the range, or not, by what follows
		case ends == nil:
			fail("char-class value at end of range")
		case ends[0] < last.lo:
			fail("empty range in char class")
		default:
			last.hi = ends[0]
		}
	}
	return p.inAnyCase(setOf(characters)).union(sets)
}

func (p *parser) atRange() bool {
	return strings.HasPrefix(p.rest, "-") && !strings.HasPrefix(p.rest, "-]") && !strings.HasPrefix(p.rest, "-&&")
}

// member returns either a set or characters that can be the end of a range.
func (p *parser) member() (set runeSet, spelled []rune) {
	p.afterNested = false
	switch r := p.next(openClass); r {
	case '[':
		if set, ok := p.posix(); ok {
			return set, nil
		}
		if name, _, closed := strings.Cut(p.rest, "]"); closed && len(name) > 1 && name[0] == ':' && name[len(name)-1] == ':' {
			fail("invalid POSIX bracket type")
		}
		set = p.class()
		p.afterNested = true
		return set, nil
	case '\\':
		if set, ok := p.setEscape(); ok {
			return set, nil
		}
		return nil, p.characterEscape()
	default:
		return nil, []rune{r}
	}
}

func (p *parser) posix() (runeSet, bool) {
	name, rest, closed := strings.Cut(p.rest, ":]")
	name, opened := strings.CutPrefix(name, ":")
	name, negated := strings.CutPrefix(name, "^")
	set := posixClass(name)
	if !opened || !closed || set == nil {
		return nil, false
	}
	p.rest = rest
	if p.charset == 'a' {
		set = set.intersect(ascii)
	}
	set = p.inAnyCase(set)
	if negated {
		set = set.complement()
	}
	return set, true
}
