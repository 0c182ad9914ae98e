package syntax

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// scanner turns source text into tokens. It decides all that depends on the preceding text:
// regular expression or division, access or array, and the extent of strings and template tags.
// Text that is no token becomes a TokenError, so that the parser reports all errors in their order.
type scanner struct {
	src    string
	at     int
	tokens []token
	plan   bool // "plan" and "apply" are keywords

	failed   bool // the current step has emitted a TokenError
	failures int
	tooDeep  bool // the last token is the error for interpolations that are nested too deeply

	depth       int  // of interpolations
	lineStarted bool // something other than blanks precedes on this line
	resume      int  // if not 0, where the next line break leads: past the text of a heredoc
	tag         tagKind
	tagStart    int
}

func (s *scanner) scanManifest() {
	for s.at < len(s.src) {
		s.stepOrSkip()
	}
}

// stepOrSkip takes a step. If that fails, it leaves one TokenError for the text that it skips.
func (s *scanner) stepOrSkip() {
	start := s.at
	first := len(s.tokens)
	s.step()
	if !s.failed {
		return
	}
	s.failed = false
	s.failures++
	problem := s.tokens[len(s.tokens)-1]
	s.tokens = append(s.tokens[:first], problem)
	switch c := s.src[start]; {
	case s.failures >= maxFailures || s.tooDeep:
		s.at = len(s.src)
	case c == '"' || c == '\'':
		// Where the string was meant to end is unknown. Most end on the line of the error.
		s.at = s.lineEnd(problem.Start)
	default:
		_, size := utf8.DecodeRuneInString(s.src[start:])
		s.at = max(s.at, start+size)
	}
}

// lineEnd returns the offset of the next line feed, or of the end of the source.
func (s *scanner) lineEnd(from int) int {
	length := strings.IndexByte(s.src[from:], '\n')
	if length < 0 {
		return len(s.src)
	}
	return from + length
}

func (s *scanner) more() bool { return s.at < len(s.src) && !s.failed }

func (s *scanner) emit(k Kind, start int, text string) {
	if !s.failed {
		s.tokens = append(s.tokens, token{Span{start, s.at}, k, text})
		s.lineStarted = true
	}
}

func (s *scanner) fail(start int, format string, args ...any) {
	s.emit(TokenError, start, fmt.Sprintf(format, args...))
	s.failed = true
}

// failUnclosed fails on something that was opened at start and takes in the rest of the source.
func (s *scanner) failUnclosed(start int, message string) {
	s.fail(start, "%s", message)
	s.at = len(s.src)
}

// byteAt returns 0 past the end.
func (s *scanner) byteAt(i int) byte {
	if i < len(s.src) {
		return s.src[i]
	}
	return 0
}

func (s *scanner) looksAt(prefix string) bool { return strings.HasPrefix(s.src[s.at:], prefix) }

func (s *scanner) previous() Kind {
	if len(s.tokens) == 0 {
		return TokenEOF
	}
	return s.tokens[len(s.tokens)-1].kind
}

// step consumes one token, comment or piece of white space. A string may yield many tokens.
func (s *scanner) step() {
	switch c := s.src[s.at]; {
	case c == ' ':
		s.at = s.skipWhile(s.at, func(c byte) bool { return c == ' ' })
	case c == '\t' || c == '\r':
		s.at++
	case c == '\n':
		s.at = max(s.at+1, s.resume)
		s.resume = 0
		s.lineStarted = false
	case isLower(c) || c == '_':
		s.word()
	case c == '$':
		s.variable()
	case c == '\'':
		s.singleQuoted()
	case c == '"':
		s.doubleQuoted()
	case c == '#':
		s.comment(s.lineEnd(s.at))
	case isUpper(c):
		s.typeName()
	case isDigit(c):
		s.number()
	case c == '/':
		s.slash()
	case c == ':' && s.looksAt("::"):
		s.qualified()
	case c == '@' && s.looksAt("@("):
		s.heredoc()
	case s.tag != noTag && (s.looksAt("%>") || s.looksAt("-%>")):
		s.closeTag()
	case c < utf8.RuneSelf:
		s.mark()
	default:
		s.wideCharacter()
	}
}

func (s *scanner) wideCharacter() {
	r, size := utf8.DecodeRuneInString(s.src[s.at:])
	if !isBlank(r) {
		s.fail(s.at, "found the character %#U outside a string", r)
	}
	s.at += size
}

func (s *scanner) mark() {
	start := s.at
	k := TokenEOF
	for _, candidate := range marks[s.src[start]] {
		if len(spelling[candidate]) > len(spelling[k]) && s.looksAt(spelling[candidate]) {
			k = candidate
		}
	}
	switch {
	case k == TokenEOF:
		s.fail(start, "found the character %q outside a string", s.src[start])
	case k == TokenParen && !s.lineStarted:
		k = TokenLineParen
	case k == TokenBracket && s.afterSpace():
		k = TokenSpacedBracket
	case k == TokenBrace && s.previous() == TokenQuestion:
		k = TokenSelectorBrace
	}
	s.at += len(spelling[k])
	s.emit(k, start, "")
}

func (s *scanner) afterSpace() bool {
	r, _ := utf8.DecodeLastRuneInString(s.src[:s.at])
	return s.at == 0 || r == '\n' || r == '\r' || isBlank(r)
}

func (s *scanner) comment(end int) {
	s.at = end
	s.lineStarted = true
}

func (s *scanner) slash() {
	start := s.at
	if s.looksAt("/*") {
		length := strings.Index(s.src[start+2:], "*/")
		if length < 0 {
			s.failUnclosed(start, "this comment has no closing '*/'")
			return
		}
		s.comment(start + length + len("/**/"))
		return
	}
	end := -1
	if !endsOperand(s.previous()) {
		end = s.unescaped(start+1, "/")
	}
	if end < 0 {
		s.mark()
		return
	}
	s.at = end + 1
	s.emit(TokenRegex, start, strings.ReplaceAll(s.src[start+1:end], `\/`, "/"))
}

// endsOperand reports whether a slash after k divides. After "}" it does not, as the next
// option of a case may be a regular expression.
func endsOperand(k Kind) bool {
	switch k {
	case TokenParenEnd, TokenBracketEnd, TokenCollectEnd, TokenExportedEnd, TokenName, TokenWord, TokenTypeName, TokenNumber,
		TokenString, TokenStringEnd, TokenBool, TokenRegex, TokenVariable:
		return true
	}
	return false
}

// unescaped returns the offset of the first of the stop bytes that no backslash escapes, or -1.
func (s *scanner) unescaped(from int, stop string) int {
	for i := from; i < len(s.src); i++ {
		if c := s.src[i]; c == '\\' {
			i++
		} else if c == stop[0] || c == stop[len(stop)-1] {
			return i
		}
	}
	return -1
}

func (s *scanner) skipWhile(i int, accept func(byte) bool) int {
	for i < len(s.src) && accept(s.src[i]) {
		i++
	}
	return i
}

func (s *scanner) separatorAt(i int) bool { return s.byteAt(i) == ':' && s.byteAt(i+1) == ':' }

// qualified scans a name that starts with "::".
func (s *scanner) qualified() {
	switch c := s.byteAt(s.at + 2); {
	case isUpper(c):
		s.typeName()
	case isLower(c) || c == '_':
		s.word()
	default:
		s.fail(s.at, "found '::' with no name after it")
	}
}

func (s *scanner) word() {
	start := s.at
	k := TokenName
	for {
		segment := s.at
		if s.separatorAt(segment) {
			segment += 2
		}
		first := s.byteAt(segment)
		if !isLower(first) && first != '_' {
			break
		}
		s.at = s.skipWhile(segment, func(c byte) bool { return isWordByte(c) || c == '-' })
		for s.src[s.at-1] == '-' {
			s.at--
		}
		if first == '_' || strings.IndexByte(s.src[segment:s.at], '-') >= 0 {
			k = TokenWord
		}
	}
	text := s.src[start:s.at]
	if text == "true" || text == "false" {
		k = TokenBool
	}
	for _, keyword := range keywords[text[0]] {
		if spelling[keyword] == text {
			k = keyword
		}
	}
	if s.plan && text == spelling[TokenPlan] {
		k = TokenPlan
	}
	if s.plan && text == spelling[TokenApply] {
		k = TokenApply
	}
	s.emit(k, start, text)
}

func (s *scanner) typeName() {
	start := s.at
	s.at = s.skipWhile(start, isWordByte)
	for s.separatorAt(s.at) {
		if !isUpper(s.byteAt(s.at + 2)) {
			s.fail(start, "each segment of a type name must start with a capital letter")
			return
		}
		s.at = s.skipWhile(s.at+2, isWordByte)
	}
	s.emit(TokenTypeName, start, s.src[start:s.at])
}

func (s *scanner) variable() {
	start := s.at
	s.at = s.variableEnd(start + 1)
	s.emit(TokenVariable, start, s.src[start+1:s.at])
}

// variableEnd returns the end of the variable name at from, which is from itself if there is none.
func (s *scanner) variableEnd(from int) int {
	end := s.skipWhile(from, isWordByte)
	for s.separatorAt(end) && isWordByte(s.byteAt(end+2)) {
		end = s.skipWhile(end+2, isWordByte)
	}
	return end
}

// number scans up to the end of the word; the parser judges what is in it.
func (s *scanner) number() {
	start := s.at
	s.at = s.skipWhile(start, isDigit)
	if s.byteAt(s.at) == '.' && isDigit(s.byteAt(s.at+1)) {
		s.at = s.skipWhile(s.at+1, isDigit)
	}
	if (s.looksAt("e-") || s.looksAt("E-")) && isDigit(s.byteAt(s.at+2)) {
		s.at += 2
	}
	s.at = s.skipWhile(s.at, isWordByte)
	s.emit(TokenNumber, start, s.src[start:s.at])
}

func isLower(c byte) bool    { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool    { return 'A' <= c && c <= 'Z' }
func isDigit(c byte) bool    { return '0' <= c && c <= '9' }
func isWordByte(c byte) bool { return isLower(c) || isUpper(c) || isDigit(c) || c == '_' }
func isBlank(r rune) bool    { return r == '\t' || unicode.Is(unicode.Zs, r) }
