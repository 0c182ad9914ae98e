package types

import (
	"math"
	"slices"
	"unicode/utf8"

	"puppet-impact/internal/base/regex"
	"puppet-impact/internal/base/value"
)

// bounds is a range of integers, with both ends included. The extremes of int64 stand for no limit.
type bounds struct{ min, max int64 }

var (
	unbounded = bounds{math.MinInt64, math.MaxInt64}
	anySize   = bounds{0, math.MaxInt64}
)

func exactly(n int) *bounds { return &bounds{int64(n), int64(n)} }

// or returns the bounds, or fallback if none were given.
func (b *bounds) or(fallback bounds) bounds {
	if b == nil {
		return fallback
	}
	return *b
}

func (b *bounds) holds(n int) bool        { return b == nil || b.min <= int64(n) && int64(n) <= b.max }
func (b bounds) covers(other bounds) bool { return b.min <= other.min && other.max <= b.max }
func (b bounds) union(other bounds) bounds {
	return bounds{min(b.min, other.min), max(b.max, other.max)}
}
func (b bounds) finite() bool { return b.min != unbounded.min && b.max != unbounded.max }

type integerType struct {
	kind
	bounds
}

func (t *integerType) Accepts(v value.Value) bool {
	if n, ok := v.(value.Int); ok {
		return t.min <= int64(n) && int64(n) <= t.max
	}
	return mayBeInstance(t, v)
}

// rangeType is Float, Numeric, Timespan or Timestamp. An end that is nil is open.
type rangeType struct {
	kind
	name     string
	from, to value.Value
}

func (t *rangeType) Accepts(v value.Value) bool {
	var ok bool
	switch v.(type) {
	case value.Int:
		return t.name == "Numeric"
	case value.Float:
		ok = t.name == "Numeric" || t.name == "Float"
	case *Timespan:
		ok = t.name == "Timespan"
	case *Timestamp:
		ok = t.name == "Timestamp"
	default:
		return mayBeInstance(t, v)
	}
	return ok && t.covers(v, v)
}

func (t *rangeType) covers(from, to value.Value) bool {
	return (t.from == nil || from != nil && inOrder(t.from, from)) && (t.to == nil || to != nil && inOrder(to, t.to))
}

func inOrder(a, b value.Value) bool {
	order, err := Compare(a, b)
	return err == nil && order <= 0
}

// stringType is String. Inference and the keys of a Struct make one that holds a single text.
type stringType struct {
	kind
	size *bounds
	only *value.String
}

func (t *stringType) Accepts(v value.Value) bool {
	s, ok := v.(*value.String)
	switch {
	case !ok:
		return mayBeInstance(t, v)
	case t.only != nil:
		return s.Text == t.only.Text
	case t.size == nil:
		return true
	case t.size.min <= 1 && t.size.max == anySize.max:
		return t.size.holds(len(s.Text))
	}
	return t.size.holds(utf8.RuneCountInString(s.Text))
}

func (t *stringType) lengths() bounds {
	if t.only != nil {
		return *exactly(utf8.RuneCountInString(t.only.Text))
	}
	return t.size.or(anySize)
}

// secrecy says that a type's parameters were made from a secret, so that its spelling masks them.
type secrecy bool

func secrecyOf(args []value.Value) secrecy {
	return secrecy(slices.ContainsFunc(args, value.HasSecret))
}

// IsSecret reports whether the parameters hold a secret.
func (s secrecy) IsSecret() bool { return bool(s) }

// AsSecret returns the type as it is: only its parameters can put a secret in it.
func (t *enumType) AsSecret() value.Value { return t }

// AsSecret returns the type as it is: only its parameters can put a secret in it.
func (t *patternType) AsSecret() value.Value { return t }

type enumType struct {
	kind
	secrecy
	values  []string // sorted
	anyCase bool
}

func newEnum(values []string, anyCase bool) *enumType {
	slices.Sort(values)
	return &enumType{values: slices.Compact(values), anyCase: anyCase}
}

func (t *enumType) Accepts(v value.Value) bool {
	if s, ok := v.(*value.String); ok {
		return t.has(s.Text)
	}
	return mayBeInstance(t, v)
}

func (t *enumType) has(text string) bool {
	if t.anyCase {
		return slices.ContainsFunc(t.values, func(option string) bool { return value.EqualFold(option, text) })
	}
	return slices.Contains(t.values, text)
}

func (t *enumType) lengths() bounds {
	if len(t.values) == 0 {
		return anySize
	}
	all := bounds{math.MaxInt64, 0}
	for _, text := range t.values {
		all = all.union(*exactly(utf8.RuneCountInString(text)))
	}
	return all
}

type patternType struct {
	kind
	secrecy
	patterns []*regex.Regexp
}

func (t *patternType) check(v value.Value) Answer {
	s, ok := v.(*value.String)
	if !ok {
		return No
	}
	return patternVerdicts.Get(question[*patternType]{t, s.Text}, func() Answer { return t.match(s.Text) })
}

func (t *patternType) match(text string) Answer {
	result := answer(len(t.patterns) == 0)
	for _, pattern := range t.patterns {
		if matched, err := pattern.Match(text); err != nil {
			result = Undecided
		} else if matched {
			return Yes
		}
	}
	return result
}

func (t *patternType) has(text string) bool { return t.match(text) != No }

type regexpType struct {
	kind
	pattern *regex.Regexp
}

func (t *regexpType) Accepts(v value.Value) bool {
	if r, ok := v.(*value.Regexp); ok {
		return t.has(r.Regexp)
	}
	return mayBeInstance(t, v)
}

func (t *regexpType) has(pattern *regex.Regexp) bool {
	return t.pattern == nil || pattern != nil && t.pattern.Source == pattern.Source && t.pattern.Flags == pattern.Flags
}

// Patterns returns the regular expressions of a Pattern or Regexp type, or of a Variant of those.
func Patterns(t value.Type) (patterns []*regex.Regexp, ok bool) {
	switch t := Unalias(t).(type) {
	case *patternType:
		return t.patterns, true
	case *regexpType:
		if t.pattern == nil {
			return nil, true
		}
		return []*regex.Regexp{t.pattern}, true
	case *variantType:
		for _, option := range t.options {
			more, ok := Patterns(option)
			if !ok {
				return nil, false
			}
			patterns = append(patterns, more...)
		}
		return patterns, true
	}
	return nil, false
}

type booleanType struct {
	kind
	only value.Value // nil for either
}

func (t *booleanType) Accepts(v value.Value) bool {
	return is[value.Bool](v) && (t.only == nil || t.only == v) || mayBeInstance(t, v)
}
