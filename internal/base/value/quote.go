package value

import (
	"fmt"
	"strings"
)

// Quote writes text as Puppet writes a string literal: in single quotes, unless it has a control character.
func Quote(text string) string {
	out := append(make([]byte, 0, len(text)+2), '\'')
	escaped := false
	for _, c := range []byte(text) {
		if c < ' ' {
			return DoubleQuote(text)
		}
		if c == '\'' && !escaped {
			out = append(out, '\\')
		}
		out = append(out, c)
		escaped = c == '\\' && !escaped
	}
	return string(append(out, '\''))
}

// DoubleQuote writes text as a literal in double quotes.
func DoubleQuote(text string) string {
	out := []byte{'"'}
	for _, c := range []byte(text) {
		if i := strings.IndexByte("\t\n\r\"$\\", c); i >= 0 {
			out = append(out, '\\', `tnr"$\`[i])
		} else if c < ' ' {
			out = fmt.Appendf(out, `\u{%X}`, c)
		} else {
			out = append(out, c)
		}
	}
	return string(append(out, '"'))
}

// quoted is Quote for a string with secrets. They stay where they are if nothing needs an escape.
func (s *String) quoted() *String {
	text := Quote(s.Text)
	if len(text) != len(s.Text)+2 {
		return s.Derive(text)
	}
	var b Builder
	b.WriteText("'")
	b.WriteString(s)
	b.WriteText("'")
	return b.Value().(*String)
}
