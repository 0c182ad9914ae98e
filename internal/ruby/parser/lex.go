package parser

import (
	"strings"
)

type tokenKind uint8

const (
	tEOF     tokenKind = iota
	tNewline           // also ";"
	tIdent
	tConst
	tKeyword
	tOperator
	tLabel   // name: or "name":, with the symbol as its node
	tLiteral // anything that is a whole node: numbers, strings, symbols, @variables
)

type token struct {
	kind   tokenKind
	text   string
	node   *Node
	pos    int
	end    int
	spaced bool // white space comes before it
	prefix bool // an operator that stands where a value starts, as in `puts -x`
}

// lexState is what the previous token allows. Ruby's tokens depend on it: "/" divides or opens a regexp.
type lexState uint8

const (
	wantValue  lexState = iota // a value must come, so line ends are skipped
	maybeValue                 // after return and the like
	maybeArg                   // after what may be a method that takes arguments without parentheses
	afterValue
	afterDot
	wantName // after def, alias or undef
)

var keywords = map[string]lexState{
	"alias": wantName, "and": wantValue, "begin": wantValue, "BEGIN": afterValue, "break": maybeValue,
	"case": maybeValue, "class": afterDot, "def": wantName, "defined?": maybeArg, "do": wantValue,
	"else": wantValue, "elsif": wantValue, "end": afterValue, "END": afterValue, "ensure": wantValue,
	"false": afterValue, "for": wantValue, "if": wantValue, "in": wantValue, "module": wantValue,
	"next": maybeValue, "nil": afterValue, "not": maybeArg, "or": wantValue, "redo": afterValue,
	"rescue": maybeValue, "retry": afterValue, "return": maybeValue, "self": afterValue, "super": maybeArg,
	"then": wantValue, "true": afterValue, "undef": wantName, "unless": wantValue, "until": wantValue,
	"when": wantValue, "while": wantValue, "yield": maybeArg,
	"__FILE__": afterValue, "__LINE__": afterValue, "__ENCODING__": afterValue,
}

// Both lists put an operator before those that it starts with.
var (
	operators = strings.Fields(`( ) [ ] { } , ... .. . **= <<= >>= &&= ||= <=> === ** << >> && || &. == != =~ !~ <= >= => -> ::
		+= -= *= /= %= |= &= ^= + - * / % | & ^ < > = ! ~ ? :`)
	operatorMethods = strings.Fields("[]= [] <=> === == =~ != !~ ** << >> <= >= +@ -@ + - * / % | & ^ < > ! ~ `")
)

func isDigit(c byte) bool     { return '0' <= c && c <= '9' }
func isUpper(c byte) bool     { return 'A' <= c && c <= 'Z' }
func isNameStart(c byte) bool { return isUpper(c) || 'a' <= c && c <= 'z' || c == '_' || c >= 0x80 }
func isNameByte(c byte) bool  { return isNameStart(c) || isDigit(c) }
func isSpace(c byte) bool     { return c == ' ' || '\t' <= c && c <= '\r' }

// peek returns the byte n ahead, or zero past the end.
func (p *parser) peek(n int) byte {
	if p.pos+n < len(p.src) {
		return p.src[p.pos+n]
	}
	return 0
}

func (p *parser) ahead(s string) bool { return strings.HasPrefix(p.src[p.pos:], s) }

func (p *parser) firstAhead(choices []string) string {
	for _, s := range choices {
		if p.ahead(s) {
			return s
		}
	}
	return ""
}

func (p *parser) lineEnd(from int) int {
	if i := strings.IndexByte(p.src[from:], '\n'); i >= 0 {
		return from + i
	}
	return len(p.src)
}

// passNewline steps over a line end, and over the bodies of the heredocs that the line opened.
func (p *parser) passNewline() {
	p.pos = max(p.pos+1, p.afterHeredocs)
	p.afterHeredocs = 0
}

// skipSpace stops at the next token, which may be a line end that closes a statement.
func (p *parser) skipSpace() (newline bool) {
	for p.pos < len(p.src) {
		c := p.src[p.pos]
		lineStart := p.pos == 0 || p.src[p.pos-1] == '\n'
		switch {
		case c == '\n':
			p.passNewline()
			if p.state != wantValue && p.state != afterDot && p.state != wantName && !p.continuesWithDot() {
				return true
			}
		case isSpace(c):
			p.pos++
		case c == '#':
			p.pos = p.lineEnd(p.pos)
		case c == '\\' && p.peek(1) == '\n':
			p.pos++
			p.passNewline()
		case lineStart && p.ahead("=begin") && isSpace(p.peek(6)):
			end := strings.Index(p.src[p.pos:], "\n=end")
			if end < 0 {
				p.failAt(p.pos, "embedded document meets end of file")
			}
			p.pos = p.lineEnd(p.pos + end + 1)
		case c == 0 || c == 4 || c == 26 || lineStart && p.ahead("__END__") && p.lineEnd(p.pos) == p.pos+7:
			p.pos = len(p.src)
		default:
			return false
		}
	}
	return false
}

// continuesWithDot moves to the dot if the next line of code starts with one.
func (p *parser) continuesWithDot() bool {
	for i := p.pos; i < len(p.src); i++ {
		switch rest := p.src[i:]; {
		case rest[0] == '#':
			i = p.lineEnd(i)
		case rest[0] == '.' && !strings.HasPrefix(rest, ".."), strings.HasPrefix(rest, "&."):
			p.pos = i
			return true
		case rest[0] == '\n' || !isSpace(rest[0]):
			return false
		}
	}
	return false
}

// advance returns the current token and reads the next.
func (p *parser) advance() token {
	previous := p.tok
	p.readToken()
	if previous.kind != tNewline {
		p.consumed = previous.end
	}
	return previous
}

func (p *parser) readToken() {
	previous := p.tok
	consumed := p.consumed
	start := p.pos
	if p.skipSpace() {
		p.tok = token{kind: tNewline, text: "\n", pos: start}
		p.state = wantValue
		return
	}
	t := token{pos: p.pos, spaced: p.pos > start}
	labels := p.state == maybeArg || p.state == maybeValue || previous.kind == tNewline ||
		previous.kind == tOperator && len(previous.text) == 1 && strings.ContainsAny(previous.text, "([{,|")
	switch c := p.peek(0); {
	case p.pos >= len(p.src):
	case isNameStart(c):
		p.lexName(&t, labels)
	case c == ';':
		p.pos++
		t.kind = tNewline
		t.text = ";"
		p.state = wantValue
	case (p.state == afterDot || p.state == wantName) && p.firstAhead(operatorMethods) != "":
		t.kind = tIdent
		t.text = p.firstAhead(operatorMethods)
		p.state = maybeArg
		p.pos += len(t.text)
	default:
		p.lexPunctuation(&t, labels)
	}
	t.end = p.pos
	p.tok = t
	p.consumed = consumed // an interpolation in the token has moved it
}

// scanName reads an identifier with its ? or !, and with its = where a setter may be named.
func (p *parser) scanName(setter bool) string {
	start := p.pos
	for isNameByte(p.peek(0)) {
		p.pos++
	}
	c := p.peek(0)
	next := p.peek(1)
	third := p.peek(2)
	switch {
	case (c == '?' || c == '!') && (next != '=' || third == '~' || third == '>' || third == '='):
		p.pos++
	case setter && c == '=' && next != '~' && next != '>' && (next != '=' || third == '>'):
		p.pos++
	}
	return p.src[start:p.pos]
}

func (p *parser) atLabelColon() bool { return p.peek(0) == ':' && p.peek(1) != ':' }

func (p *parser) lexName(t *token, labels bool) {
	t.text = p.scanName(p.state == wantName)
	state, keyword := keywords[t.text]
	switch {
	case labels && p.state != afterDot && p.atLabelColon():
		p.pos++
		t.kind = tLabel
		t.node = p.leaf(Sym, t.pos, t.text)
		p.state = wantValue
	case keyword && p.state != afterDot && p.state != wantName:
		t.kind = tKeyword
		p.state = state
	case isUpper(t.text[0]) && isNameByte(t.text[len(t.text)-1]):
		t.kind = tConst
		p.state = maybeArg
	case p.state != afterDot && p.state != wantName && p.isLocal(t.text):
		t.kind = tIdent
		p.state = afterValue
	default:
		t.kind = tIdent
		p.state = maybeArg
	}
}

func (p *parser) lexPunctuation(t *token, labels bool) {
	quote := p.peek(0) == '"' || p.peek(0) == '\''
	op := p.firstAhead(operators)
	t.prefix = p.state != afterValue && p.state != maybeArg ||
		p.state == maybeArg && t.spaced && op != "{" && (op == "[" || !isSpace(p.peek(len(op))) && !strings.HasSuffix(op, "="))
	t.node = p.lexLiteral(t.prefix)
	if t.node != nil {
		t.kind = tLiteral
		p.state = afterValue
		if quote && labels && p.atLabelColon() {
			p.pos++
			t.kind = tLabel
			t.node = p.symbolOf(t.pos, t.node)
			p.state = wantValue
		}
		return
	}
	if op == "" {
		p.failAt(p.pos, "unexpected character %q", p.peek(0))
	}
	p.pos += len(op)
	t.kind = tOperator
	t.text = op
	switch op {
	case ")", "]", "}":
		p.state = afterValue
	case ".", "&.", "::":
		p.state = afterDot
	default:
		p.state = wantValue
	}
}

// lexLiteral reads a literal or a variable with a sigil, or returns nil at an operator.
func (p *parser) lexLiteral(prefix bool) *Node {
	c := p.peek(0)
	next := p.peek(1)
	switch {
	case isDigit(c):
		return p.lexNumber()
	case c == '@' || c == '$':
		return p.lexVariable()
	case c == '"' || c == '\'' || c == '`':
		return p.lexQuoted()
	case c == ':' && next != ':' && (p.state != afterValue || !p.inTernary):
		return p.lexSymbol()
	case !prefix:
		return nil
	case c == '/':
		p.pos++
		return p.lexRegexp(p.pos-1, '/')
	case c == '%':
		return p.lexPercent()
	case c == '<' && next == '<':
		return p.lexHeredoc()
	case c == '?':
		return p.lexCharacter()
	}
	return nil
}

func (p *parser) lexVariable() *Node {
	start := p.pos
	kind := IVar
	p.pos++
	switch c := p.peek(0); {
	case p.src[start] == '$':
		kind = GVar
		if strings.IndexByte("~*$?!@/\\;,.=:<>\"&`'+", c) >= 0 {
			p.pos++
			return p.leaf(GVar, start, p.src[start:p.pos])
		}
		if c == '-' {
			p.pos++
		}
	case c == '@':
		kind = CVar
		p.pos++
	}
	first := p.peek(0)
	if !isNameStart(first) && (kind != GVar || !isDigit(first)) {
		p.failAt(start, "%q must be followed by a variable's name", p.src[start:p.pos])
	}
	for isDigit(p.peek(0)) || !isDigit(first) && isNameByte(p.peek(0)) {
		p.pos++
	}
	return p.leaf(kind, start, p.src[start:p.pos])
}

func (p *parser) lexSymbol() *Node {
	start := p.pos
	p.pos++
	switch c := p.peek(0); {
	case c == '"' || c == '\'':
		return p.symbolOf(start, p.lexQuoted())
	case c == '@' || c == '$':
		return p.leaf(Sym, start, p.lexVariable().Text)
	case isNameStart(c):
		return p.leaf(Sym, start, p.scanName(true))
	}
	if op := p.firstAhead(operatorMethods); op != "" {
		p.pos += len(op)
		return p.leaf(Sym, start, op)
	}
	p.pos = start
	return nil
}

func (p *parser) symbolOf(pos int, text *Node) *Node {
	if text.Kind == Str {
		return p.leaf(Sym, pos, text.Text)
	}
	return p.node(DynSym, pos, text)
}

func (p *parser) scanDigits(set string) string {
	start := p.pos
	for strings.IndexByte(set, p.peek(0)) >= 0 || p.pos > start && p.peek(0) == '_' && strings.IndexByte(set, p.peek(1)) >= 0 {
		p.pos++
	}
	if p.pos == start || isDigit(p.peek(0)) || p.peek(0) == '_' {
		p.failAt(start, "invalid digit in a number")
	}
	return strings.ReplaceAll(p.src[start:p.pos], "_", "")
}

const (
	octalDigits   = "01234567"
	decimalDigits = "0123456789"
	hexDigits     = "0123456789abcdefABCDEF"
)

var radixDigits = map[byte]string{'x': hexDigits, 'b': "01", 'o': octalDigits, 'd': decimalDigits}

func (p *parser) lexNumber() *Node {
	start := p.pos
	radix := p.peek(1) | 0x20
	if p.peek(0) == '0' && radixDigits[radix] != "" {
		p.pos += 2
		digits := p.scanDigits(radixDigits[radix])
		if radix == 'd' {
			return p.leaf(Int, start, strings.TrimLeft(digits[:len(digits)-1], "0")+digits[len(digits)-1:])
		}
		return p.leaf(Int, start, "0"+string(radix)+digits)
	}
	if p.peek(0) == '0' && (isDigit(p.peek(1)) || p.peek(1) == '_') {
		return p.leaf(Int, start, p.scanDigits(octalDigits))
	}
	kind := Int
	p.scanDigits(decimalDigits)
	if p.peek(0) == '.' && isDigit(p.peek(1)) {
		kind = Float
		p.pos++
		p.scanDigits(decimalDigits)
	}
	if sign := p.peek(1) == '-' || p.peek(1) == '+'; p.peek(0)|0x20 == 'e' && (isDigit(p.peek(1)) || sign && isDigit(p.peek(2))) {
		kind = Float
		p.pos++
		if sign {
			p.pos++
		}
		p.scanDigits(decimalDigits)
	}
	if suffix := p.peek(0); (suffix == 'r' || suffix == 'i') && !isNameByte(p.peek(1)) {
		digits := p.src[start:p.pos]
		p.pos++
		if suffix == 'i' || strings.Trim(digits, "0123456789.") != "" {
			return p.leaf(Unsupported, start, "the number "+p.src[start:p.pos])
		}
		return p.call(start, p.leaf(Str, start, digits), "to_r")
	}
	return p.leaf(kind, start, strings.ReplaceAll(p.src[start:p.pos], "_", ""))
}
