package syntax

import (
	"strings"
)

// Token is a piece of source text. The text itself is source[Start:End].
type Token struct {
	Span
	Kind Kind
}

// Tokens splits a manifest or a plan into tokens without losing anything: each starts where the one
// before it ends, and together they cover the text, whether or not it is valid.
//
// A string is one token, with whatever is interpolated in it. So is the text of a heredoc:
//
//	$a = @(END) # note    Variable Space Assign Space Heredoc Space Comment Newline
//	  text                HeredocText, from the start of this line
//	  | END               to the end of this one; then Newline
func Tokens(text string, dialect Dialect) []Token {
	const bytesPerToken = 6 // typical of manifests
	stream := make([]Token, 0, len(text)/bytesPerToken)
	add := func(k Kind, start, end int) {
		if last := len(stream) - 1; k == TokenSpace && last >= 0 && stream[last].Kind == TokenSpace {
			stream[last].End = end
		} else if start < end {
			stream = append(stream, Token{Span{start, end}, k})
		}
	}
	s := scanner{src: text, plan: dialect == BoltPlan}
	for s.at < len(text) {
		// The scanner looks back at one token only.
		s.tokens = append(s.tokens[:0], s.tokens[max(0, len(s.tokens)-1):]...)
		first := len(s.tokens)
		start := s.at
		if s.looksAt("\r\n") {
			s.at++
		}
		breaksLine := text[s.at] == '\n'
		nextLine := s.at + 1
		s.stepOrSkip()

		switch {
		case breaksLine:
			// The step has also passed the text of any heredoc that the line opened.
			heredocEnd := nextLine + len(chompLine(text[nextLine:s.at]))
			add(TokenNewline, start, nextLine)
			add(TokenHeredocText, nextLine, heredocEnd)
			add(TokenNewline, heredocEnd, s.at)
		case len(s.tokens) > first && s.tokens[first].kind == TokenStringStart:
			add(TokenInterpolation, start, s.at)
		case len(s.tokens) > first:
			add(s.tokens[first].kind, start, s.at)
		case text[start] == '#' || text[start] == '/':
			if text[s.at-1] == '\r' && s.at < len(text) {
				s.at-- // it belongs to the line break
			}
			add(TokenComment, start, s.at)
		default:
			add(TokenSpace, start, s.at)
		}
	}
	return stream
}

// chompLine removes a final "\n" or "\r\n".
func chompLine(text string) string {
	if strings.HasSuffix(text, "\n") {
		return chomp(text)
	}
	return text
}
