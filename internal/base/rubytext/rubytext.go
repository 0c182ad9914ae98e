// Package rubytext holds the operations on text that Ruby and Puppet's functions, being written in Ruby, share.
// Package ruby tests them against real Ruby.
package rubytext

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

// Blanks are the characters that strip removes.
const Blanks = "\x00\t\n\v\f\r "

// IsASCII is ascii_only?.
func IsASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// Upcase is upcase, under which one letter can become two.
func Upcase(text string) string {
	if IsASCII(text) {
		return strings.ToUpper(text)
	}
	return cases.Upper(language.Und).String(text)
}

// Downcase is downcase.
func Downcase(text string) string {
	if IsASCII(text) {
		return strings.ToLower(text)
	}
	return cases.Lower(language.Und, cases.HandleFinalSigma(false)).String(text)
}

// Capitalize is capitalize.
func Capitalize(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	if size > 1 {
		return cases.Title(language.Und).String(text[:size]) + Downcase(text[size:])
	}
	return Upcase(text[:size]) + Downcase(text[size:])
}

// Inspect is inspect of UTF-8 text.
func Inspect(text string) string { return Quote(text, false, false) }

// Quote is inspect or, if ascii is set, dump. binary says that text holds bytes rather than UTF-8.
func Quote(text string, binary, ascii bool) string {
	out := append(make([]byte, 0, len(text)+2), '"')
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		if binary {
			size = 1
		}
		rest := text[i+size:]
		switch escape := strings.IndexByte("\n\t\r\f\v\b\a\x1b\"\\", text[i]); {
		case escape >= 0:
			out = append(out, '\\', `ntrfvbae"\`[escape])
		case r == '#' && rest != "" && strings.IndexByte("{$@", rest[0]) >= 0:
			out = append(out, `\#`...)
		case ' ' <= r && r < 0x7f, size > 1 && !ascii && (unicode.IsGraphic(r) || unicode.In(r, unicode.Cf, unicode.Co)):
			out = append(out, text[i:i+size]...)
		case size == 1 && (r > 0x7f || binary || ascii):
			out = fmt.Appendf(out, `\x%02X`, text[i])
		case r > 0xffff:
			out = fmt.Appendf(out, `\u{%X}`, r)
		default:
			out = fmt.Appendf(out, `\u%04X`, r)
		}
		i += size
	}
	return string(append(out, '"'))
}
