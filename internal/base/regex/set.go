package regex

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

type runeRange struct{ lo, hi rune }

// runeSet is a set of characters as sorted ranges that do not touch. It is never changed.
type runeSet []runeRange

var (
	everything = runeSet{{0, unicode.MaxRune}}
	ascii      = runeSet{{0, unicode.MaxASCII}}
	notNewline = runeSet{{0, '\n' - 1}, {'\n' + 1, unicode.MaxRune}}
	lineBreaks = runeSet{{'\n', '\r'}, {0x85, 0x85}, {0x2028, 0x2029}}
	hexDigits  = runeSet{{'0', '9'}, {'A', 'F'}, {'a', 'f'}}
	// shorthands are ASCII in Ruby, unlike the POSIX classes.
	shorthands = map[rune]runeSet{
		'd': {{'0', '9'}},
		'h': hexDigits,
		's': {{'\t', '\r'}, {' ', ' '}},
		'w': {{'0', '9'}, {'A', 'Z'}, {'_', '_'}, {'a', 'z'}},
	}
)

func single(r rune) runeSet { return runeSet{{r, r}} }

// setOf takes over ranges, which can be in any order and overlap.
func setOf(ranges []runeRange) runeSet {
	slices.SortFunc(ranges, func(a, b runeRange) int { return cmp.Compare(a.lo, b.lo) })
	set := ranges[:0]
	for _, span := range ranges {
		if last := len(set) - 1; last >= 0 && span.lo <= set[last].hi+1 {
			set[last].hi = max(set[last].hi, span.hi)
		} else {
			set = append(set, span)
		}
	}
	return set
}

func (s runeSet) union(other runeSet) runeSet { return setOf(slices.Concat(s, other)) }

func (s runeSet) intersect(other runeSet) runeSet {
	return s.complement().union(other.complement()).complement()
}

func (s runeSet) complement() (rest runeSet) {
	next := rune(0)
	for _, span := range s {
		if span.lo > next {
			rest = append(rest, runeRange{next, span.lo - 1})
		}
		next = span.hi + 1
	}
	if next <= unicode.MaxRune {
		rest = append(rest, runeRange{next, unicode.MaxRune})
	}
	return rest
}

// folded adds the other cases of each character.
func (s runeSet) folded() runeSet {
	ranges := slices.Clone(s)
	for _, span := range s {
		for _, cased := range unicode.CaseRanges {
			if rune(cased.Lo) > span.hi {
				break
			}
			for r := max(span.lo, rune(cased.Lo)); r <= min(span.hi, rune(cased.Hi)); r++ {
				for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
					ranges = append(ranges, runeRange{other, other})
				}
			}
		}
	}
	return setOf(ranges)
}

func fromTables(tables ...*unicode.RangeTable) runeSet {
	var ranges []runeRange
	add := func(lo, hi, stride rune) {
		if stride == 1 {
			ranges = append(ranges, runeRange{lo, hi})
			return
		}
		for r := lo; r <= hi; r += stride {
			ranges = append(ranges, runeRange{r, r})
		}
	}
	for _, table := range tables {
		for _, span := range table.R16 {
			add(rune(span.Lo), rune(span.Hi), rune(span.Stride))
		}
		for _, span := range table.R32 {
			add(rune(span.Lo), rune(span.Hi), rune(span.Stride))
		}
	}
	return setOf(ranges)
}

// posixClass returns the characters of [[:name:]], or nil.
func posixClass(name string) runeSet {
	switch name {
	case "alpha":
		return fromTables(unicode.L, unicode.Nl, unicode.Other_Alphabetic, unicode.Other_Lowercase, unicode.Other_Uppercase)
	case "digit":
		return fromTables(unicode.Nd)
	case "alnum":
		return posixClass("alpha").union(posixClass("digit"))
	case "word":
		return posixClass("alnum").union(fromTables(unicode.M, unicode.Pc))
	case "upper":
		return fromTables(unicode.Lu, unicode.Other_Uppercase)
	case "lower":
		return fromTables(unicode.Ll, unicode.Other_Lowercase)
	case "space":
		return fromTables(unicode.White_Space)
	case "blank":
		return fromTables(unicode.Zs).union(single('\t'))
	case "cntrl":
		return fromTables(unicode.Cc)
	case "punct":
		return fromTables(unicode.S).intersect(ascii).union(fromTables(unicode.P))
	case "graph":
		return fromTables(unicode.L, unicode.M, unicode.N, unicode.P, unicode.S, unicode.Cf, unicode.Co)
	case "print":
		return posixClass("graph").union(fromTables(unicode.Z))
	case "xdigit":
		return hexDigits
	case "ascii":
		return ascii
	}
	return nil
}

// property returns the characters of \p{name}, or nil if Go has no table for it.
func property(name string) runeSet {
	switch name = looseName(name); name {
	case "any":
		return everything
	case "punct":
		return fromTables(unicode.P)
	}
	if set := posixClass(name); set != nil {
		return set
	}
	for long, short := range unicode.CategoryAliases {
		if looseName(long) == name {
			return fromTables(unicode.Categories[short])
		}
	}
	for _, tables := range []map[string]*unicode.RangeTable{unicode.Categories, unicode.Scripts, unicode.Properties} {
		for known, table := range tables {
			if looseName(known) == name {
				return fromTables(table)
			}
		}
	}
	return nil
}

func looseName(name string) string {
	return strings.Map(func(r rune) rune {
		if r == ' ' || r == '-' || r == '_' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}
