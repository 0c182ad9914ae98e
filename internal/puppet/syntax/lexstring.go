package syntax

import (
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

// quoting describes one kind of string.
type quoting struct {
	// escapes holds the characters that a backslash escapes; "\n" stands for joining lines.
	escapes string
	// closed is true if a double quote ends the string, and false if the end of the source does.
	closed bool
}

func (s *scanner) singleQuoted() {
	start := s.at
	end := s.unescaped(start+1, "'")
	if end < 0 {
		s.fail(start, "this string has no closing quote")
		return
	}
	s.at = end + 1
	s.emitText(TokenString, start, s.src[start+1:end], `\'`)
}

func (s *scanner) doubleQuoted() {
	s.at++
	s.interpolated(s.at-1, quoting{escapes: "\\$'\"rntsu\n", closed: true})
}

// interpolated scans the rest of a string that began at start. It emits one TokenString, or else
// TokenStringStart, then the tokens of each embedded expression with TokenStringMiddle between, and TokenStringEnd.
func (s *scanner) interpolated(start int, q quoting) {
	before := TokenStringStart
	last := TokenString
	for segment := start; !s.failed; segment = s.at {
		from := s.at
		end := s.literalEnd(from, q)
		if end < 0 {
			s.fail(start, "this string has no closing quote")
			return
		}
		s.at = end
		if s.byteAt(end) != '$' {
			s.at = min(end+1, len(s.src))
			s.emitText(last, segment, s.src[from:end], q.escapes)
			return
		}
		s.emitText(before, segment, s.src[from:end], q.escapes)
		if s.looksAt("${") {
			s.embedded(q)
		} else {
			s.variable()
		}
		before = TokenStringMiddle
		last = TokenStringEnd
	}
}

// literalEnd returns the offset of the next interpolation or of the string's end, or -1.
func (s *scanner) literalEnd(from int, q quoting) int {
	escapable := strings.Contains(q.escapes, "$")
	for i := from; i < len(s.src); i++ {
		switch c := s.src[i]; {
		case c == '\\' && escapable:
			i++
		case c == '"' && q.closed, c == '$' && (s.byteAt(i+1) == '{' || s.variableEnd(i+1) > i+1):
			return i
		}
	}
	if q.closed {
		return -1
	}
	return len(s.src)
}

// embedded scans "${...}" and emits the tokens between the braces. The end of a heredoc closes it too.
func (s *scanner) embedded(q quoting) {
	start := s.at
	first := len(s.tokens)
	s.depth++
	if s.depth > maxDepth {
		s.fail(start, tooDeep)
		s.tooDeep = true
	}
	defer func() { s.depth-- }()
	s.at += len("${")
	for braces := 0; s.more(); s.step() {
		switch s.src[s.at] {
		case '{':
			braces++
		case '}':
			braces--
			if braces < 0 {
				s.at++
				promoteToVariable(s.tokens[first:])
				return
			}
		}
	}
	if q.closed {
		s.fail(start, "this interpolation has no closing '}'")
	}
	promoteToVariable(s.tokens[first:])
}

// promoteToVariable makes a variable of the word in "${word}", "${word[...]}" and "${word.f}".
func promoteToVariable(embedded []token) {
	if len(embedded) == 0 || len(embedded) > 1 && embedded[1].kind != TokenDot && embedded[1].kind != TokenBracket {
		return
	}
	switch t := &embedded[0]; {
	case t.kind == TokenName, t.kind == TokenWord, t.kind == TokenNumber, t.kind.IsKeyword() && t.kind != TokenPlan && t.kind != TokenApply:
		t.kind = TokenVariable
	case t.kind == TokenBool:
		t.kind = TokenError
		t.text = "true and false cannot be interpolated on their own"
	}
}

func (s *scanner) emitText(k Kind, start int, raw, escapes string) {
	text, ok := unescape(raw, escapes)
	if !ok {
		s.fail(start, `this string has a \u escape that names no character`)
	}
	s.emit(k, start, text)
}

// unescape decodes the given escapes and keeps all others as they are written.
func unescape(raw, escapes string) (string, bool) {
	if escapes == "" || !strings.Contains(raw, `\`) {
		return raw, true
	}
	out := make([]byte, 0, len(raw))
	for {
		before, rest, _ := strings.Cut(raw, `\`)
		if rest == "" {
			return string(append(out, raw...)), true
		}
		out = append(out, before...)
		c := rest[0]
		size := 1
		if strings.HasPrefix(rest, "\r\n") {
			c = '\n'
			size = 2
		}
		switch named := strings.IndexByte("rnts", c); {
		case strings.IndexByte(escapes, c) < 0:
			out = append(append(out, '\\'), rest[:size]...)
		case named >= 0:
			out = append(out, "\r\n\t "[named])
		case c == 'u':
			r, length := unicodeEscape(rest[1:])
			if length == 0 {
				out = append(out, `\u`...)
			} else {
				out = utf8.AppendRune(out, r)
				if !utf8.ValidRune(r) {
					return "", false
				}
			}
			size += length
		case c != '\n':
			out = append(out, c)
		}
		raw = rest[size:]
	}
}

// unicodeEscape reads "XXXX" or "{X...}" from the start of text. The length is 0 if neither is there.
func unicodeEscape(text string) (r rune, length int) {
	digits := text[:min(4, len(text))]
	length = 4
	if strings.HasPrefix(text, "{") {
		digits, _, _ = strings.Cut(text[1:min(8, len(text))], "}")
		length = len(digits) + 2
	}
	code, err := strconv.ParseUint(digits, 16, 32)
	if err != nil || len(digits) > 6 || length > len(text) {
		return 0, 0
	}
	return rune(code), length
}

var heredocTag = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^@\(([^:/\r\n)]+)(?::[ \t]*([a-z][\w+]+)[ \t]*)?(/[\w$]*)?[ \t]*\)`)
})

// heredoc scans @(TAG:syntax/escapes) and the text that starts on the next line. Scanning then
// goes on after the tag, and skips the text when it reaches the line's end.
func (s *scanner) heredoc() {
	start := s.at
	match := heredocTag().FindStringSubmatch(s.src[start:])
	if match == nil {
		s.fail(start, "found a malformed heredoc tag, expected @(TAG), with an optional :syntax and /escapes")
		return
	}
	s.at += len(match[0])
	tag := strings.TrimSpace(match[1])
	interpolates := len(tag) >= 2 && tag[0] == '"' && tag[len(tag)-1] == '"'
	if interpolates {
		tag = strings.TrimSpace(tag[1 : len(tag)-1])
	}
	escapes, ok := heredocEscapes(match[3])
	if !ok || tag == "" {
		s.fail(start, "a heredoc needs an end tag, and takes each of the escapes t, r, n, s, u, L and $ at most once")
		return
	}
	body, ok := s.heredocBody(tag)
	if !ok {
		s.failUnclosed(start, "this heredoc has no line with its end tag")
		return
	}
	s.emit(TokenHeredoc, start, match[2])
	inner := scanner{src: body.text, tokens: s.tokens, plan: s.plan, depth: s.depth, lineStarted: true}
	if interpolates {
		inner.interpolated(0, quoting{escapes: escapes})
	} else {
		inner.at = len(body.text)
		inner.emitText(TokenString, 0, body.text, escapes)
	}
	for i := len(s.tokens); i < len(inner.tokens); i++ {
		body.relocate(&inner.tokens[i].Span)
	}
	s.tokens = inner.tokens
	s.failed = inner.failed
	s.tooDeep = inner.tooDeep
}

func heredocEscapes(flags string) (string, bool) {
	const all = "trnsuL$"
	if flags == "" {
		return "", true
	}
	if flags = flags[1:]; flags == "" {
		flags = all
	}
	for i, c := range flags {
		if !strings.ContainsRune(all, c) || strings.ContainsRune(flags[:i], c) {
			return "", false
		}
	}
	return `\` + strings.Replace(flags, "L", "\n", 1), true
}

// heredocText is the text of a heredoc without its margin.
type heredocText struct {
	text string
	// textStarts and sourceStarts hold where each line starts, in text and in the source.
	textStarts, sourceStarts []int
}

// relocate turns a span of the text into one of the source.
func (h *heredocText) relocate(span *Span) {
	for _, offset := range []*int{&span.Start, &span.End} {
		line := sort.SearchInts(h.textStarts, *offset+1) - 1
		*offset += h.sourceStarts[line] - h.textStarts[line]
	}
}

func (s *scanner) heredocBody(tag string) (heredocText, bool) {
	start := s.resume
	if start == 0 {
		rest := strings.IndexByte(s.src[s.at:], '\n')
		if rest < 0 {
			return heredocText{}, false
		}
		start = s.at + rest + 1
	}
	end := start
	for line := range strings.Lines(s.src[start:]) {
		if margin, trim, ok := heredocEnd(line, tag); ok {
			s.resume = end + len(line)
			return stripMargin(s.src[start:end], start, margin, trim), true
		}
		end += len(line)
	}
	return heredocText{}, false
}

// heredocEnd reports whether a line ends the heredoc. As in Puppet, any text may precede the tag.
func heredocEnd(line, tag string) (margin string, trim, ok bool) {
	line, ok = strings.CutSuffix(strings.TrimRightFunc(chomp(line), isBlank), tag)
	line, trim = strings.CutSuffix(strings.TrimRightFunc(line, isBlank), "-")
	if line, hasMargin := strings.CutSuffix(strings.TrimRightFunc(line, isBlank), "|"); hasMargin {
		margin = line[len(strings.TrimRightFunc(line, isBlank)):]
	}
	return margin, trim, ok
}

func stripMargin(raw string, offset int, margin string, trim bool) heredocText {
	var text strings.Builder
	var h heredocText
	for _, line := range append(slices.Collect(strings.Lines(raw)), "") {
		stripped := strings.TrimPrefix(line, margin)
		offset += len(line)
		h.textStarts = append(h.textStarts, text.Len())
		h.sourceStarts = append(h.sourceStarts, offset-len(stripped))
		text.WriteString(stripped)
	}
	h.text = text.String()
	if trim {
		h.text = chomp(h.text)
	}
	return h
}

func chomp(line string) string { return strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r") }
