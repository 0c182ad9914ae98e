package types

import (
	"fmt"
	"math"
	"math/big"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"puppet-impact/internal/printf"
	"puppet-impact/internal/value"
)

// Puppet's functions are written in Ruby, and some let Ruby's own conversions show.

// RubyText is to_s of the Ruby object behind v, secrets included.
func RubyText(v value.Value) string {
	switch v := v.(type) {
	case *value.Array, *value.Hash:
		return rubyInspect(v)
	case *value.Regexp:
		return v.Group()
	}
	return plainText(v)
}

func rubyInspect(v value.Value) string {
	var parts []string
	switch v := v.(type) {
	case *value.String:
		return rubyQuote(v.Text)
	case *value.Array:
		for _, item := range v.Items {
			parts = append(parts, rubyInspect(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case *value.Hash:
		for _, entry := range v.Entries {
			parts = append(parts, rubyInspect(entry.Key)+"=>"+rubyInspect(entry.Value))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case *value.Sensitive:
		return "#<" + value.Redacted + ">"
	}
	switch v {
	case value.Undef:
		return "nil"
	case value.Default:
		return ":default"
	}
	return plainText(v)
}

func rubyQuote(text string) string {
	out := []byte{'"'}
	for i, c := range text {
		switch escape := strings.IndexRune("\"\\\n\t\r\f\v\b\a\x1b", c); {
		case escape >= 0:
			out = append(out, '\\', `"\ntrfvbae`[escape])
		case c == '#' && strings.IndexAny(text[i+1:min(i+2, len(text))], "{$@") == 0:
			out = append(out, `\#`...)
		case c == 0x7f || c == utf8.RuneError && !strings.HasPrefix(text[i:], string(c)):
			out = fmt.Appendf(out, `\x%02X`, text[i])
		case unicode.IsControl(c):
			out = fmt.Appendf(out, `\u%04X`, c)
		default:
			out = utf8.AppendRune(out, c)
		}
	}
	return string(append(out, '"'))
}

// FormatArg makes a value an argument of printf.Format. Its errors show no secret.
type FormatArg struct{ Value value.Value }

// Text implements printf.Arg.
func (a FormatArg) Text() (string, error) { return RubyText(a.Value), nil }

// Inspect implements printf.Arg.
func (a FormatArg) Inspect() (string, error) { return rubyInspect(a.Value), nil }

// IsString implements printf.Arg.
func (a FormatArg) IsString() bool { return is[*value.String](a.Value) }

// Integer implements printf.Arg.
func (a FormatArg) Integer() (*big.Int, error) {
	switch v := a.Value.(type) {
	case value.Int:
		return big.NewInt(int64(v)), nil
	case value.Float:
		return wholePart(math.Trunc(float64(v)))
	case timeValue:
		return wholeSeconds(v), nil
	case *value.String:
		if n, ok := printf.ParseInteger(v.Text, 0); ok {
			return n, nil
		}
	}
	return nil, cannotConvert(a.Value, "Integer")
}

// Float implements printf.Arg.
func (a FormatArg) Float() (float64, error) {
	switch v := a.Value.(type) {
	case value.Int, value.Float, timeValue:
		return toFloat(v), nil
	case *value.String:
		if f, ok := printf.ParseFloat(v.Text); ok {
			return f, nil
		}
	}
	return 0, cannotConvert(a.Value, "Float")
}

// Upcase is Ruby's upcase, under which one letter can become two.
func Upcase(text string) string {
	if utf8.RuneCountInString(text) == len(text) {
		return strings.ToUpper(text)
	}
	return cases.Upper(language.Und).String(text)
}

// CapitalizeText is Ruby's capitalize.
func CapitalizeText(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	if size > 1 {
		return cases.Title(language.Und).String(text[:size]) + strings.ToLower(text[size:])
	}
	return strings.ToUpper(text[:size]) + strings.ToLower(text[size:])
}

// Blanks are the characters that Ruby's strip removes.
const Blanks = "\x00\t\n\v\f\r "
