package types

import (
	"math"
	"math/big"
	"strings"

	"puppet-impact/internal/base/printf"
	"puppet-impact/internal/base/rubytext"
	"puppet-impact/internal/base/value"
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
		return rubytext.Inspect(v.Text)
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
