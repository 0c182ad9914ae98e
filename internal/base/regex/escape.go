package regex

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	octal       = "01234567"
	decimal     = "0123456789"
	hexadecimal = "0123456789abcdefABCDEF"
	shortEscape = "too short escape sequence"
)

// span takes up to limit characters that are in alphabet.
func (p *parser) span(alphabet string, limit int) (taken string) {
	n := 0
	for n < min(limit, len(p.rest)) && strings.IndexByte(alphabet, p.rest[n]) >= 0 {
		n++
	}
	taken = p.rest[:n]
	p.rest = p.rest[n:]
	return taken
}

// escape follows a backslash outside brackets.
func (p *parser) escape() *node {
	start := p.rest
	switch r := p.next(shortEscape); r {
	case 'A':
		return p.anchor(`\A`, textStart)
	case 'z':
		return p.anchor(`\z`, 0)
	case 'Z':
		return p.anchor(`\Z`, lastNewline)
	case 'b', 'B':
		return p.anchor(`\`+string(r), wordBoundary)
	case 'G':
		return p.anchor(`\G`, backtracking)
	case 'K':
		p.uses |= backtracking
		return &node{op: opKeep}
	case 'R':
		crlf := &node{op: opSequence, subs: []*node{{set: single('\r')}, {set: single('\n')}}}
		return p.atomic(&node{op: opChoice, subs: []*node{crlf, {set: lineBreaks}}})
	case 'X':
		p.unsupported = true
		return &node{set: everything}
	case 'k', 'g':
		if name, ok := p.name(); ok && r == 'k' {
			return p.reference(opBackref, name)
		} else if ok {
			return p.reference(opCall, name)
		}
	case '1', '2', '3', '4', '5', '6', '7', '8', '9':
		digits := string(r) + p.span(decimal, 3)
		if n, _ := strconv.Atoi(digits); n < 10 || p.earlier == nil || n < len(p.earlier.names) {
			return p.reference(opBackref, digits)
		}
	}
	p.rest = start
	if set, ok := p.setEscape(); ok {
		return &node{set: set}
	}
	characters := &node{op: opSequence}
	for _, r := range p.characterEscape() {
		characters.subs = append(characters.subs, &node{set: p.inAnyCase(single(r))})
	}
	return characters
}

func (p *parser) reference(op operator, target string) *node {
	p.uses |= backtracking
	n := &node{op: op, text: target, ignoreCase: p.Flags&IgnoreCase != 0}
	if number, err := strconv.Atoi(target); err == nil {
		switch target[0] {
		case '-':
			number += len(p.names)
		case '+':
			number += len(p.names) - 1
		}
		n.text = ""
		n.number = number
	}
	p.references = append(p.references, n)
	return n
}

// setEscape reads \d, \p{...} and their kin after the backslash.
func (p *parser) setEscape() (set runeSet, ok bool) {
	if p.rest == "" {
		return nil, false
	}
	letter := rune(p.rest[0])
	negated := unicode.IsUpper(letter)
	if set = shorthands[unicode.ToLower(letter)]; set != nil {
		p.rest = p.rest[1:]
		if p.charset == 'u' {
			set = posixClass(map[rune]string{'d': "digit", 'h': "xdigit", 's': "space", 'w': "word"}[unicode.ToLower(letter)])
		}
	} else if p.accept("p{") || p.accept("P{") {
		negated = negated != p.accept("^")
		var name string
		name, p.rest, ok = strings.Cut(p.rest, "}")
		if !ok || name == "" {
			fail("invalid character property name")
		}
		set = p.inAnyCase(property(name))
		// Ruby knows more properties than Go does, so a strange name may well be valid.
		p.unsupported = p.unsupported || len(set) == 0
	} else {
		return nil, false
	}
	if negated {
		set = set.complement()
	}
	return set, true
}

// characterEscape reads what a backslash spells. Only \u{...} gives more than one character.
func (p *parser) characterEscape() []rune {
	if p.accept("u") {
		return p.codePoints()
	}
	r, isByte := p.byteEscape()
	if !isByte || r < utf8.RuneSelf {
		return []rune{r}
	}
	encoded := []byte{byte(r)}
	for !utf8.FullRune(encoded) && p.accept(`\`) {
		r, _ = p.byteEscape()
		encoded = append(encoded, byte(r))
	}
	if !utf8.Valid(encoded) {
		fail("invalid multibyte escape")
	}
	return []rune(string(encoded))
}

func (p *parser) byteEscape() (r rune, isByte bool) {
	if digits := p.span(octal, 3); digits != "" {
		return number(digits, 8, 0xff, "invalid escape code"), true
	}
	switch {
	case p.accept("x"):
		return number(p.span(hexadecimal, 2), 16, 0xff, "invalid hex escape"), true
	case p.accept("c"), p.accept("C-"):
		return p.next(shortEscape) & 0x1f, true
	case p.accept("C"), p.accept("M"):
		fail(shortEscape)
	}
	r = p.next(shortEscape)
	if at := strings.IndexRune("abtnvfre", r); at >= 0 {
		r = rune("\a\b\t\n\v\f\r\x1b"[at])
	}
	return r, false
}

func (p *parser) codePoints() (points []rune) {
	const invalid = "invalid Unicode escape"
	if !p.accept("{") {
		digits := p.span(hexadecimal, 4)
		if len(digits) < 4 {
			fail(invalid)
		}
		return []rune{number(digits, 16, unicode.MaxRune, invalid)}
	}
	list, rest, closed := strings.Cut(p.rest, "}")
	for digits := range strings.FieldsSeq(list) {
		points = append(points, number(digits, 16, unicode.MaxRune, invalid))
	}
	p.rest = rest
	if !closed || points == nil {
		fail(invalid)
	}
	return points
}

func number(digits string, base int, limit rune, invalid string) rune {
	n, err := strconv.ParseUint(digits, base, 31)
	if err != nil || rune(n) > limit || !utf8.ValidRune(rune(n)) {
		fail(invalid)
	}
	return rune(n)
}
