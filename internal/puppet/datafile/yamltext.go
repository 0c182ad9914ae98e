package datafile

// This file reads the text of the three kinds of scalar: plain, quoted and block.

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

func (s *scanner) atPlainScalar() bool {
	switch c := s.peek(0); c {
	case ':':
		return s.brackets == 0 && !endsToken(s.peek(1))
	case '-', '?':
		if s.asServer7 {
			return !endsToken(s.peek(1)) && (s.brackets == 0 || c == '-')
		}
		return !endsToken(s.peek(1)) && (s.brackets == 0 || s.peek(1) != ',' && s.peek(1) != ']')
	default:
		return !endsToken(c) && strings.IndexByte(",[]{}#&*!|>'\"%@`", c) < 0
	}
}

// plainScalar reads text without quotes. It goes on over the lines that are indented more than parent.
func (s *scanner) plainScalar(parent int) string {
	if s.brackets > 0 && s.peek(0) == '?' {
		s.warn(QuestionMark)
	}
	first := s.plainLine()
	var folded strings.Builder
	for s.atBreak() {
		end := s.mark()
		breaks := 0
		for s.skipBreak() {
			breaks++
			s.skipSpaces()
		}
		line := ""
		if !s.atDocumentEdge() && s.peek(0) != '#' && (s.brackets > 0 || s.indent() > parent) {
			if !s.asServer {
				s.skipWhile(isBlank)
			}
			line = s.plainLine()
		}
		if line == "" {
			s.backTo(end)
			break
		}
		writeFold(&folded, breaks)
		folded.WriteString(line)
	}
	return first + folded.String()
}

// plainLine reads the words of a plain scalar that are on the current line, and moves over the blanks after them.
func (s *scanner) plainLine() string {
	start := s.pos
	end := s.pos
	for {
		word := s.pos
		for !s.atPlainWordEnd() {
			s.pos++
		}
		if s.pos == word {
			return s.text[start:end]
		}
		end = s.pos
		if s.skipWhile(isBlank) == "" || s.peek(0) == '#' || s.atBreak() {
			return s.text[start:end]
		}
	}
}

func (s *scanner) atPlainWordEnd() bool {
	switch c := s.peek(0); c {
	case ':':
		return endsToken(s.peek(1)) || s.brackets > 0 && strings.IndexByte(",[]{}", s.peek(1)) >= 0
	case ',', '[', ']', '{', '}':
		return s.brackets > 0
	case '?':
		return s.brackets > 0 && s.asServer7
	default:
		return endsToken(c)
	}
}

// writeFold writes what a run of line ends stands for: one is a space, and each further one a newline.
func writeFold(out *strings.Builder, breaks int) {
	if breaks == 1 {
		out.WriteByte(' ')
	}
	out.WriteString(strings.Repeat("\n", breaks-1))
}

// quotedScalar reads text in single or double quotes.
func (s *scanner) quotedScalar() string {
	start := s.mark()
	quote := s.peek(0)
	s.pos++
	isOrdinary := func(c byte) bool { return c != quote && !isBreak(c) && (c != '\\' || quote == '\'') }
	var out strings.Builder
	for {
		run := s.skipWhile(isOrdinary)
		switch c := s.peek(0); {
		case s.atEnd():
			s.backTo(start)
			s.fail("this quote is never closed", "")
		case isBreak(c):
			out.WriteString(strings.TrimRight(run, " \t"))
			writeFold(&out, s.skipQuotedBreaks(start))
		case c == '\\':
			out.WriteString(run)
			s.escape(&out, start)
		case quote == '\'' && s.peek(1) == '\'':
			out.WriteString(run + "'")
			s.pos += len("''")
		case out.Len() == 0:
			s.pos++
			return run
		default:
			s.pos++
			return out.String() + run
		}
	}
}

// skipQuotedBreaks moves to the next text of the quoted scalar that starts at start, and counts the line ends.
func (s *scanner) skipQuotedBreaks(start mark) (breaks int) {
	for s.skipBreak() {
		breaks++
		if s.atDocumentEdge() {
			s.backTo(start)
			s.fail("this quote is never closed", "")
		}
		s.skipWhile(isBlank)
	}
	return breaks
}

// escape reads a backslash and what follows it.
func (s *scanner) escape(out *strings.Builder, start mark) {
	const (
		letters  = `0abtnvfre "/\N_`
		meanings = "\x00\a\b\t\n\v\f\r\x1b \"/\\\u0085\u00a0"
		// C Ruby has three more, and Puppet Server 7 the first two of them.
		otherLetters  = "LP\t"
		otherMeanings = "\u2028\u2029\t"
	)
	letter := s.peek(1)
	switch {
	case isBreak(letter):
		s.pos++
		out.WriteString(strings.Repeat("\n", s.skipQuotedBreaks(start)-1))
		return
	case letter == 'x' || letter == 'u' || letter == 'U':
		s.codePoint(out)
		return
	case letter == '/' && s.asServer7:
		s.failAtEscape()
	case strings.IndexByte(letters, letter) >= 0:
		out.WriteRune([]rune(meanings)[strings.IndexByte(letters, letter)])
	case strings.IndexByte(otherLetters, letter) >= 0 && (!s.asServer || s.asServer7 && letter != '\t'):
		out.WriteRune([]rune(otherMeanings)[strings.IndexByte(otherLetters, letter)])
	default:
		s.failAtEscape()
	}
	s.pos += 2
}

func (s *scanner) failAtEscape() {
	s.fail("a backslash in double quotes starts an escape that Puppet Server does not know", `write \\ or use single quotes`)
}

// codePoint reads \xXX, \uXXXX or \UXXXXXXXX. As in Java, two surrogates make one character. A lone one is "?",
// but Puppet Server 8 drops a first half at the end of the text.
func (s *scanner) codePoint(out *strings.Builder) {
	const firstLowSurrogate = 0xDC00
	start := s.mark()
	first := s.hexEscape()
	if !utf16.IsSurrogate(first) {
		out.WriteRune(first)
		return
	}
	s.warnAt(start, Surrogate)
	after := s.mark()
	if strings.HasPrefix(s.text[s.pos:], `\u`) {
		if pair := utf16.DecodeRune(first, s.hexEscape()); pair != utf8.RuneError {
			out.WriteRune(pair)
			return
		}
		s.backTo(after)
	}
	if s.peek(0) != '"' || first >= firstLowSurrogate || s.asServer7 {
		out.WriteByte('?')
	}
}

func (s *scanner) hexEscape() rune {
	length := 2 << strings.IndexByte("xuU", s.peek(1))
	digits := s.text[s.pos+2 : min(s.pos+2+length, len(s.text))]
	code, err := strconv.ParseUint(digits, 16, 32)
	if err != nil || len(digits) < length || code > utf8.MaxRune {
		s.failAtEscape()
	}
	s.pos += 2 + length
	return rune(code)
}

// blockScalar reads | or > and the lines below it that are indented more than parent.
//
// After |, line ends stay as they are. After >, they are folded, except around lines with extra indentation.
// Of the line ends after the last text, "-" keeps none, "+" all, and no sign the first.
func (s *scanner) blockScalar(parent int) string {
	folds := s.peek(0) == '>'
	header := s.mark()
	sign, increment := s.blockHeader()
	least := max(parent+1, 1)
	indent := least + increment - 1
	var breaks int
	if increment > 0 {
		breaks = s.skipBlockBreaks(indent)
	} else {
		breaks, indent = s.detectIndent(least)
	}
	if s.asServer && !s.asServer7 && s.indent() < indent && s.indent() != parent {
		s.backTo(header)
		s.fail("a block without text at the end of a collection, or whose first line is indented too little, which Puppet Server 8 refuses",
			"write '' for an empty string, or indent the text")
	}
	var out strings.Builder
	// endedLine says that the last line of text has a line end, which breaks does not count.
	endedLine := false
	previousIsIndented := true
	for s.indent() == indent && !s.atEnd() {
		isIndented := isBlank(s.peek(0))
		switch {
		case folds && !previousIsIndented && !isIndented:
			writeFold(&out, breaks+1)
		case endedLine:
			out.WriteString(strings.Repeat("\n", breaks+1))
		default:
			out.WriteString(strings.Repeat("\n", breaks))
		}
		out.WriteString(s.restOfLine())
		previousIsIndented = isIndented
		endedLine = s.skipBreak()
		breaks = s.skipBlockBreaks(indent)
	}
	if endedLine && sign != '-' {
		out.WriteByte('\n')
	}
	if sign == '+' {
		out.WriteString(strings.Repeat("\n", breaks))
	}
	s.atLineStart = true
	return out.String()
}

// blockHeader reads the line with the | or >. sign is '+', '-' or 0, and increment the stated indentation or 0.
func (s *scanner) blockHeader() (sign byte, increment int) {
	for s.pos++; ; s.pos++ {
		c := s.peek(0)
		if (c == '+' || c == '-') && sign == 0 {
			sign = c
			continue
		}
		if c < '1' || c > '9' || increment != 0 {
			break
		}
		increment = int(c - '0')
	}
	isSpaced := isBlank(s.peek(0))
	s.skipBlanks()
	if isSpaced && s.peek(0) == '#' {
		s.restOfLine()
	}
	if !s.skipBreak() && !s.atEnd() {
		s.fail("the text of a block must start on the line after its | or >", "a value that starts with one needs quotes")
	}
	return sign, increment
}

// detectIndent moves to the first text of a block. Its indentation is that of the longest line up to there.
func (s *scanner) detectIndent(least int) (breaks, indent int) {
	indent = least
	for {
		s.skipSpaces()
		indent = max(indent, s.indent())
		if !s.skipBreak() {
			break
		}
		breaks++
	}
	if s.peek(0) == '\t' && s.indent() == indent {
		s.warn(TabInBlock)
	}
	return breaks, indent
}

// skipBlockBreaks moves over empty lines and the indentation of the next line, and counts the line ends.
func (s *scanner) skipBlockBreaks(indent int) (breaks int) {
	for {
		for s.indent() < indent && s.peek(0) == ' ' {
			s.pos++
		}
		if !s.skipBreak() {
			return breaks
		}
		breaks++
	}
}
