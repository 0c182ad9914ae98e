package parser

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// quoting is how the inside of a literal is read.
type quoting uint8

const (
	singleQuoted quoting = iota
	doubleQuoted
	regexpQuoted // interpolates, but leaves escapes to the regexp
)

// pieces collects the text and the interpolations of one literal.
type pieces struct {
	p     *parser
	start int
	text  []byte
	parts []*Node
}

func (s *pieces) flush() {
	if len(s.text) > 0 {
		s.parts = append(s.parts, s.p.leaf(Str, s.start, string(s.text)))
		s.text = s.text[:0]
	}
}

// finish returns a Str or an Interp, and leaves s empty.
func (s *pieces) finish() *Node {
	n := s.p.leaf(Str, s.start, string(s.text))
	if len(s.parts) > 0 {
		s.flush()
		n = s.p.node(Interp, s.start, s.parts...)
	}
	s.text = nil
	s.parts = nil
	return n
}

// takeInterpolating reads one character, escape or interpolation.
func (s *pieces) takeInterpolating() {
	p := s.p
	c := p.peek(0)
	next := p.peek(1)
	third := p.peek(2)
	switch {
	case c == '\\':
		s.text = p.appendEscape(s.text)
	case c == '#' && next == '{':
		s.flush()
		p.pos += 2
		s.parts = append(s.parts, p.interpolation())
	case c == '#' && (next == '@' && (isNameStart(third) || third == '@' && isNameStart(p.peek(3))) ||
		next == '$' && (isNameByte(third) || strings.IndexByte("~*$?!@/\\;,.=:<>&`'+", third) >= 0)):
		s.flush()
		p.pos++
		s.parts = append(s.parts, p.lexVariable())
	default:
		s.takeByte()
	}
}

func (s *pieces) takeByte() {
	c := s.p.peek(0)
	s.text = append(s.text, c)
	if c == '\n' {
		s.p.passNewline()
	} else {
		s.p.pos++
	}
}

// interpolation parses up to the closing brace, and reads no token past it.
func (p *parser) interpolation() *Node {
	tok := p.tok
	state := p.state
	defer p.enclose()()
	p.tok = token{end: p.pos}
	p.state = wantValue
	p.advance()
	body := p.statements()
	if !p.is("}") {
		p.unexpected(`"}"`)
	}
	p.tok = tok
	p.state = state
	return body
}

var simpleEscapes = map[byte]byte{'n': '\n', 't': '\t', 'r': '\r', 'f': '\f', 'v': '\v', 'a': 7, 'b': 8, 'e': 27, 's': ' '}

func (p *parser) appendEscape(text []byte) []byte {
	if p.pos+1 >= len(p.src) {
		p.failAt(p.pos, "unterminated string")
	}
	c := p.peek(1)
	p.pos += 2
	switch {
	case simpleEscapes[c] != 0:
		return append(text, simpleEscapes[c])
	case c == '\n':
		return text
	case '0' <= c && c <= '7':
		p.pos--
		return append(text, byte(p.escapeNumber(octalDigits, 8, 1, 3)))
	case c == 'x':
		return append(text, byte(p.escapeNumber(hexDigits, 16, 1, 2)))
	case c == 'u' && p.peek(0) == '{':
		for p.pos++; p.peek(0) != '}'; {
			if p.peek(0) == ' ' {
				p.pos++
			} else {
				text = utf8.AppendRune(text, p.escapeNumber(hexDigits, 16, 1, 6))
			}
		}
		p.pos++
		return text
	case c == 'u':
		return utf8.AppendRune(text, p.escapeNumber(hexDigits, 16, 4, 4))
	case c == 'c' || c == 'C' || c == 'M':
		p.unsupported("a control or meta escape")
	}
	return append(text, c)
}

func (p *parser) escapeNumber(digits string, base, least, most int) rune {
	start := p.pos
	for p.pos-start < most && strings.IndexByte(digits, p.peek(0)) >= 0 {
		p.pos++
	}
	n, err := strconv.ParseInt(p.src[start:p.pos], base, 32)
	if err != nil || p.pos-start < least || !utf8.ValidRune(rune(n)) {
		p.failAt(start, "invalid escape in a string")
	}
	return rune(n)
}

func closerOf(open byte) byte {
	if i := strings.IndexByte("([{<", open); i >= 0 {
		return ")]}>"[i]
	}
	return open
}

// delimited reads from after open to after its closer. It gives one node, or one for each word.
func (p *parser) delimited(start int, open byte, mode quoting, words bool) []*Node {
	var nodes []*Node
	s := pieces{p: p, start: start}
	closer := closerOf(open)
	endWord := func() {
		if !words || len(s.text) > 0 || len(s.parts) > 0 {
			nodes = append(nodes, s.finish())
		}
	}
	for depth := 0; ; {
		c := p.peek(0)
		next := p.peek(1)
		switch {
		case p.pos >= len(p.src):
			p.failAt(start, "unterminated string or regexp")
		case c == closer && depth == 0:
			p.pos++
			endWord()
			return nodes
		case c == closer:
			depth--
			s.takeByte()
		case c == open:
			depth++
			s.takeByte()
		case words && isSpace(c):
			endWord()
			s.takeByte()
			s.text = nil
		case c == '\\' && mode == regexpQuoted && next != '\n':
			if next != closer || strings.IndexByte("$*+.?^|)]}>", next) >= 0 {
				s.text = append(s.text, c)
			}
			p.pos++
			s.takeByte()
		case c == '\\' && (next == open || next == closer || next == '\\' || words && isSpace(next)):
			p.pos++
			s.takeByte()
		case mode == singleQuoted:
			s.takeByte()
		default:
			s.takeInterpolating()
		}
	}
}

func (p *parser) lexQuoted() *Node {
	start := p.pos
	quote := p.peek(0)
	mode := doubleQuoted
	p.pos++
	if quote == '\'' {
		mode = singleQuoted
	}
	n := p.delimited(start, quote, mode, false)[0]
	if quote == '`' {
		return p.command(start, n)
	}
	return n
}

func (p *parser) command(pos int, text *Node) *Node {
	return p.named(Unsupported, pos, "running a program", text)
}

func (p *parser) lexRegexp(start int, open byte) *Node {
	source := p.delimited(start, open, regexpQuoted, false)[0]
	flags := p.pos
	for ; 'a' <= p.peek(0) && p.peek(0) <= 'z'; p.pos++ {
		if strings.IndexByte("imxounes", p.peek(0)) < 0 {
			p.failAt(p.pos, "unknown regexp option %c", p.peek(0))
		}
	}
	return p.named(Regexp, start, p.src[flags:p.pos], source)
}

func (p *parser) lexPercent() *Node {
	start := p.pos
	letter := byte('Q')
	p.pos++
	if isNameByte(p.peek(0)) {
		letter = p.peek(0)
		p.pos++
	}
	open := p.peek(0)
	mode := singleQuoted
	p.pos++
	if isNameByte(open) || p.pos > len(p.src) || strings.IndexByte("qQwWiIrsx", letter) < 0 {
		p.failAt(start, "unknown type of %%string")
	}
	if isUpper(letter) || letter == 'x' {
		mode = doubleQuoted
	}
	if letter == 'r' {
		return p.lexRegexp(start, open)
	}
	nodes := p.delimited(start, open, mode, letter|0x20 == 'w' || letter|0x20 == 'i')
	switch letter | 0x20 {
	case 'q':
		return nodes[0]
	case 's':
		return p.symbolOf(start, nodes[0])
	case 'x':
		return p.command(start, nodes[0])
	case 'i':
		for i, n := range nodes {
			nodes[i] = p.symbolOf(start, n)
		}
	}
	return p.node(Array, start, nodes...)
}

// lexCharacter reads ?a, or returns nil at a ternary's question mark.
func (p *parser) lexCharacter() *Node {
	start := p.pos
	_, size := utf8.DecodeRuneInString(p.src[start+1:])
	if size == 0 || isSpace(p.peek(1)) || isNameByte(p.peek(1)) && isNameByte(p.peek(1+size)) {
		return nil
	}
	p.pos++
	if p.peek(0) == '\\' {
		return p.leaf(Str, start, string(p.appendEscape(nil)))
	}
	p.pos += size
	return p.leaf(Str, start, p.src[start+1:p.pos])
}

// lexHeredoc reads an opener such as <<~END together with its body, or returns nil at the operator <<.
func (p *parser) lexHeredoc() *Node {
	start := p.pos
	style, quote, name, ok := p.heredocOpener()
	if !ok {
		p.pos = start
		return nil
	}
	resume := p.pos
	p.pos = max(p.lineEnd(p.pos)+1, p.afterHeredocs)
	p.afterHeredocs = 0
	end, after, indent := p.measureHeredoc(start, name, style != 0)
	if style != '~' {
		indent = 0
	}
	s := pieces{p: p, start: start}
	body := p.pos
	for lineStart := true; p.pos < end; {
		if lineStart {
			_, size := indentation(p.src[p.pos:end], indent)
			p.pos += size
		}
		if quote == '\'' {
			s.takeByte()
		} else {
			s.takeInterpolating()
		}
		lineStart = p.src[p.pos-1] == '\n'
	}
	if p.pos > end {
		p.unsupported("a heredoc whose end lies inside its own interpolation")
	}
	p.pos = resume
	p.afterHeredocs = after
	if quote == '`' {
		return p.command(start, s.finish())
	}
	return p.withExtent(s.finish(), body, end)
}

func (p *parser) heredocOpener() (style, quote byte, name string, ok bool) {
	p.pos += 2
	if p.peek(0) == '~' || p.peek(0) == '-' {
		style = p.peek(0)
		p.pos++
	}
	if c := p.peek(0); c == '"' || c == '\'' || c == '`' {
		name, _, ok = strings.Cut(p.src[p.pos+1:p.lineEnd(p.pos)], string(c))
		p.pos += len(name) + 2
		return style, c, name, ok
	}
	first := p.pos
	for isNameByte(p.peek(0)) {
		p.pos++
	}
	return style, 0, p.src[first:p.pos], p.pos > first
}

// measureHeredoc finds where the body ends, where the code goes on, and the indentation that all lines share.
func (p *parser) measureHeredoc(start int, name string, indented bool) (end, after, indent int) {
	indent = len(p.src)
	for end = p.pos; end < len(p.src); end = after {
		line := p.src[end:p.lineEnd(end)]
		after = min(end+len(line)+1, len(p.src))
		width, size := indentation(line, 8*len(line))
		if line == name || indented && line[size:] == name {
			return end, after, indent
		}
		if size < len(line) {
			indent = min(indent, width)
		}
	}
	p.failAt(start, "can't find string %q anywhere before the end of the file", name)
	return 0, 0, 0
}

// indentation measures the blanks that start line, up to limit columns.
func indentation(line string, limit int) (width, size int) {
	for ; size < len(line) && (line[size] == ' ' || line[size] == '\t'); size++ {
		next := width + 1
		if line[size] == '\t' {
			next = width/8*8 + 8
		}
		if next > limit {
			break
		}
		width = next
	}
	return width, size
}
