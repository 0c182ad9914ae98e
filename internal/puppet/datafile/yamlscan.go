package datafile

import (
	"fmt"
	"net/url"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

// scanner moves through a YAML text, and reads all its tokens but the scalars.
type scanner struct {
	name, text string
	// asServer refuses what only Puppet Server refuses, and takes what only it takes.
	asServer bool
	// asServer7 says that the server is of version 7.
	asServer7 bool

	pos, line, lineStart int
	// atLineStart says that no token stands before the current position on its line.
	atLineStart bool
	// brackets counts the [ and { that are open.
	brackets int
	// handles holds the prefixes that %TAG directives give.
	handles  map[string]string
	warnings []Warning
}

type mark struct{ pos, line, lineStart int }

func (s *scanner) mark() mark { return mark{s.pos, s.line, s.lineStart} }

func (s *scanner) backTo(m mark) {
	s.pos = m.pos
	s.line = m.line
	s.lineStart = m.lineStart
}

// peek returns a byte ahead of the current position, or 0 past the end.
func (s *scanner) peek(ahead int) byte {
	if s.pos+ahead < len(s.text) {
		return s.text[s.pos+ahead]
	}
	return 0
}

// indent returns the number of bytes before the current position on its line.
func (s *scanner) indent() int { return s.pos - s.lineStart }

func isBreak(c byte) bool { return c == '\n' || c == '\r' }
func isBlank(c byte) bool { return c == ' ' || c == '\t' }

// endsToken holds for white space and for the end of the text.
func endsToken(c byte) bool { return c == 0 || isBlank(c) || isBreak(c) }

func (s *scanner) atEnd() bool     { return s.pos >= len(s.text) }
func (s *scanner) atLineEnd() bool { return s.atEnd() || isBreak(s.peek(0)) }

// atIndicator reports whether a dash, a question mark or a colon stands here as a token of its own.
func (s *scanner) atIndicator(c byte) bool { return s.peek(0) == c && endsToken(s.peek(1)) }

// atFlowKey reports whether the question mark of a key stands here, between brackets. Puppet Server 7 takes any for one.
func (s *scanner) atFlowKey() bool { return s.atIndicator('?') || s.asServer7 && s.peek(0) == '?' }

func (s *scanner) skipIndicator() {
	s.pos++
	s.atLineStart = false
}

func (s *scanner) atMarker(marker string) bool {
	return s.indent() == 0 && strings.HasPrefix(s.text[s.pos:], marker) && endsToken(s.peek(len(marker)))
}

func (s *scanner) atDocumentEdge() bool { return s.atMarker("---") || s.atMarker("...") }
func (s *scanner) atDirective() bool    { return s.indent() == 0 && s.peek(0) == '%' }

// nextLine is a character that ends a line only after white space, and does not reset the column.
const nextLine = "\u0085"

func (s *scanner) atBreak() bool {
	return isBreak(s.peek(0)) || s.peek(0) == nextLine[0] && s.peek(1) == nextLine[1]
}

// skipBreak moves over one line end, and reports whether there is one.
func (s *scanner) skipBreak() bool {
	switch {
	case s.peek(0) == '\r' && s.peek(1) == '\n':
		s.pos += 2
	case isBreak(s.peek(0)):
		s.pos++
	case s.atBreak():
		s.pos += len(nextLine)
		return true
	default:
		return false
	}
	s.line++
	s.lineStart = s.pos
	return true
}

// skipWhile moves over the bytes that pass a test, and returns them.
func (s *scanner) skipWhile(test func(byte) bool) string {
	start := s.pos
	for s.pos < len(s.text) && test(s.text[s.pos]) {
		s.pos++
	}
	return s.text[start:s.pos]
}

func (s *scanner) skipSpaces()        { s.skipWhile(func(c byte) bool { return c == ' ' }) }
func (s *scanner) restOfLine() string { return s.skipWhile(func(c byte) bool { return !isBreak(c) }) }

// skipBlanks moves over the space between two tokens on a line. The server takes no tab there.
func (s *scanner) skipBlanks() {
	s.skipSpaces()
	if s.peek(0) != '\t' {
		return
	}
	tab := s.mark()
	s.skipWhile(isBlank)
	startsLine := strings.TrimLeft(s.text[s.lineStart:s.pos], " \t") == ""
	isIndentation := startsLine && s.brackets == 0 && !s.atLineEnd() && s.peek(0) != '#'
	switch {
	case isIndentation:
		s.backTo(tab)
		s.fail("a tab in the indentation", "use spaces")
	case s.asServer && startsLine:
		s.backTo(tab)
		s.fail("a line starts with a tab, which Puppet Server refuses", "use spaces")
	case s.asServer:
		s.backTo(tab)
		s.fail("a tab outside a value, which Puppet Server refuses", "remove it or use a space")
	}
}

// skipSpace moves over white space and comments, to the next token.
func (s *scanner) skipSpace() {
	for {
		s.skipBlanks()
		if s.peek(0) == '#' {
			s.restOfLine()
		}
		if !s.skipBreak() {
			return
		}
		s.atLineStart = true
	}
}

// skipToColon reports whether the colon of a key is the next token on the line.
func (s *scanner) skipToColon() bool {
	s.skipBlanks()
	return s.atIndicator(':')
}

// anchorName reads &name or *name.
func (s *scanner) anchorName() string {
	start := s.mark()
	s.pos++
	outsideName := ",[]{}/.*&"
	mayFollow := ",]}"
	if s.asServer7 {
		outsideName += ":"
		mayFollow += ":"
	}
	name := s.skipWhile(func(c byte) bool { return !endsToken(c) && strings.IndexByte(outsideName, c) < 0 })
	if !s.asServer && strings.HasSuffix(name, ":") {
		name = name[:len(name)-1]
		s.pos--
	} else if name == "" || !endsToken(s.peek(0)) && strings.IndexByte(mayFollow, s.peek(0)) < 0 {
		s.backTo(start)
		s.fail("an anchor's name must not be empty nor hold any of . / * & [ {", "a value that starts with & or * needs quotes")
	}
	if strings.ContainsFunc(name, func(c rune) bool { return c >= utf8.RuneSelf || !isWordByte(byte(c)) }) {
		s.warnAt(start, AnchorName)
	}
	return name
}

func isWordByte(c byte) bool {
	return c == '-' || c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

const standardTags = "tag:yaml.org,2002:"

// tag reads a tag. It returns the standard ones in their short form, such as !!str.
func (s *scanner) tag() string {
	start := s.mark()
	written := s.skipWhile(func(c byte) bool { return !endsToken(c) })
	if s.peek(0) == '\t' {
		s.skipBlanks()
	}
	tag, ok := s.expandTag(written)
	if !ok {
		s.backTo(start)
		s.fail("a malformed tag", "a value that starts with ! needs quotes")
	}
	if name, isStandard := strings.CutPrefix(tag, standardTags); isStandard {
		return "!!" + name
	}
	return tag
}

// expandTag takes !, !<uri>, !suffix, !!suffix or !handle!suffix.
func (s *scanner) expandTag(written string) (tag string, ok bool) {
	if written == "!" {
		return written, true
	}
	if uri, isVerbatim := strings.CutPrefix(written, "!<"); isVerbatim {
		uri, isClosed := strings.CutSuffix(uri, ">")
		tag, ok = decodeURI(uri, ",[]")
		return tag, ok && isClosed
	}
	handle := written[:strings.IndexByte(written[1:], '!')+2]
	prefix, ok := s.handles[handle]
	switch {
	case ok:
	case handle == "!":
		prefix = handle
	case handle == "!!":
		prefix = standardTags
	default:
		return "", false
	}
	suffix, ok := decodeURI(written[len(handle):], "")
	return prefix + suffix, ok
}

// decodeURI reads the part of a tag that is a URI, and may hold the further characters in also.
func decodeURI(text, also string) (decoded string, ok bool) {
	for _, c := range []byte(text) {
		if !isWordByte(c) && strings.IndexByte(";/?:@&=+$.!~*'()%"+also, c) < 0 {
			return "", false
		}
	}
	decoded, err := url.PathUnescape(text)
	return decoded, err == nil && text != "" && utf8.ValidString(decoded)
}

// directive reads a line that starts with %. Unknown directives are ignored.
func (s *scanner) directive() {
	start := s.mark()
	line, _, _ := strings.Cut(s.restOfLine(), " #")
	words := strings.Fields(line)
	switch name := words[0][1:]; {
	case strings.Contains(line, "\t"):
	case name == "YAML":
		if len(words) == 2 && isVersion(words[1]) {
			return
		}
	case name == "TAG":
		if len(words) == 3 {
			if s.handles == nil {
				s.handles = map[string]string{}
			}
			s.handles[words[1]] = words[2]
			return
		}
	case name != "" && !strings.ContainsFunc(name, func(c rune) bool { return c >= utf8.RuneSelf || !isWordByte(byte(c)) }):
		return
	}
	s.backTo(start)
	s.fail("a malformed directive", "a key or value that starts with % needs quotes")
}

func isVersion(text string) bool {
	minor, ok := strings.CutPrefix(text, "1.")
	return ok && minor != "" && strings.Trim(minor, "0123456789") == ""
}

// decode drops a byte order mark, and replaces bytes that are not UTF-8 as Java does.
func (s *scanner) decode() {
	if text, hasMark := strings.CutPrefix(s.text, bom); hasMark {
		s.text = text
		// C Ruby counts the mark as a column, which matters unless the first line is free to be indented.
		if first := strings.TrimLeft(text, " "); first != "" && strings.IndexByte("#{\r\n", first[0]) < 0 {
			s.warn(ByteOrderMark)
		}
	}
	if utf8.ValidString(s.text) {
		return
	}
	line, column := s.positionOf(firstInvalid(s.text))
	if !s.asServer {
		s.failAt(line, column, "a byte that is not UTF-8", "save the file as UTF-8")
	}
	s.warnings = append(s.warnings, newWarning(NotUTF8, line, column))
	s.text, _ = unicode.UTF8.NewDecoder().String(s.text) // this decoder replaces what it cannot read, and never fails
}

func firstInvalid(text string) int {
	for at, c := range text {
		if c == utf8.RuneError && !strings.HasPrefix(text[at:], string(utf8.RuneError)) {
			return at
		}
	}
	return len(text)
}

// checkCharacters fails at the first control character. The server reads ahead by a block of text, so it can also
// meet one after the end of the document.
func (s *scanner) checkCharacters() {
	const block = 1024
	at := strings.IndexFunc(s.text[:min(len(s.text), (s.pos/block+1)*block)], isControl)
	if at >= 0 {
		line, column := s.positionOf(at)
		panic(s.syntaxError(line, column, "a control character", "remove it, or write it as an escape in double quotes"))
	}
}

func isControl(c rune) bool {
	return c < ' ' && c != '\t' && c != '\n' && c != '\r' || 0x7F <= c && c < 0xA0 && c != 0x85 || c == 0xFFFE || c == 0xFFFF
}

// maxServerLength is the number of characters after which the server stops reading a document.
const maxServerLength = 3 << 20

// checkLength is for the end of the document's last value.
func (s *scanner) checkLength() {
	if s.asServer && s.pos > maxServerLength && utf8.RuneCountInString(s.text[:s.pos]) > maxServerLength {
		cause := fmt.Sprintf("more than %d characters, which Puppet Server refuses", maxServerLength)
		panic(&Error{File: s.name, Line: 1, Column: 1, Cause: cause, Remedy: "split the file"})
	}
}

func (s *scanner) positionOf(offset int) (line, column int) {
	c := cursor{text: s.text}
	return c.advance(offset)
}

func (s *scanner) warn(kind WarningKind) { s.warnAt(s.mark(), kind) }

func (s *scanner) warnAt(at mark, kind WarningKind) {
	s.warnings = append(s.warnings, newWarning(kind, at.line, at.pos-at.lineStart+1))
}

func (s *scanner) syntaxError(line, column int, cause, remedy string) *Error {
	return &Error{File: s.name, Line: line, Column: column, Cause: "not valid YAML: " + cause, Remedy: remedy, Syntax: true}
}

func (s *scanner) failAt(line, column int, cause, remedy string) {
	// A control character is the better explanation of whatever went wrong near it.
	s.checkCharacters()
	panic(s.syntaxError(line, column, cause, remedy))
}

func (s *scanner) fail(cause, remedy string) { s.failAt(s.line, s.indent()+1, cause, remedy) }

// failExpecting fails at a token that is not what the grammar needs.
func (s *scanner) failExpecting(what, remedy string) {
	if s.atIndicator(':') || strings.IndexByte("`%@", s.peek(0)) >= 0 && s.atLineStart {
		s.failAtToken()
	}
	s.fail("expected "+what, remedy)
}

// failAtToken fails at a token that cannot stand here, with advice for the usual mistakes.
func (s *scanner) failAtToken() {
	switch c := s.peek(0); {
	case strings.HasPrefix(s.text[s.pos:], "```"):
		s.fail("a Markdown fence", "remove the line")
	case c == ':' && s.brackets > 0:
		s.fail("inside [] or {}, a value that starts with a colon needs quotes, and a key must be on one line", "")
	case c == ':':
		s.fail("mapping values are not allowed here", s.remedyForColon(0, "check the indentation, or put the value in quotes"))
	case s.atIndicator('-'):
		s.fail("an item of a list cannot start here", "start it on a line of its own, or put the value in quotes")
	}
	// Only punctuation can get here, so the message gives away nothing of a secret.
	s.fail("a value that starts with "+string(rune(s.peek(0)))+" needs quotes", "")
}

// remedyForColon returns usual, unless a colon between from and the current position only seems to have a space after it.
func (s *scanner) remedyForColon(from int, usual string) string {
	if strings.Contains(s.text[from:s.pos], ":\u00a0") {
		return "look for a no-break space after a colon, which the file has"
	}
	return usual
}
