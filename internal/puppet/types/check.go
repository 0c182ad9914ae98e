package types

import "puppet-impact/internal/base/value"

// Answer says whether a value is an instance of a type. Answers are ordered, so that min is "and" and max is "or".
type Answer uint8

// Accepts takes every answer but No as true.
const (
	No Answer = iota
	// Undecided is the answer when it depends on a Pattern that could not be run to its end.
	Undecided
	// Maybe is the answer when it depends on an unknown value.
	Maybe
	Yes
)

func answer(yes bool) Answer {
	if yes {
		return Yes
	}
	return No
}

// Check is t.Accepts(v), for callers that must tell Undecided and Maybe from Yes.
func Check(t value.Type, v value.Value) Answer {
	if unknown, ok := v.(*value.Unknown); ok {
		return checkUnknown(t, unknown)
	}
	switch t := t.(type) {
	case *Alias:
		return t.check(v)
	case *patternType:
		return t.check(v)
	case *variantType:
		return t.check(v)
	case *wrapper:
		return t.check(v)
	case *arrayType:
		return checkCollection(t, v, t.check)
	case *hashType:
		return checkCollection(t, v, t.check)
	case *tupleType:
		return t.check(v)
	case *structType:
		return checkCollection(t, v, t.check)
	}
	return answer(t.Accepts(v))
}

// Accepts implements value.Type.
func (t *Alias) Accepts(v value.Value) bool { return Check(t, v) != No }

func (t *patternType) Accepts(v value.Value) bool { return Check(t, v) != No }
func (t *variantType) Accepts(v value.Value) bool { return Check(t, v) != No }
func (t *wrapper) Accepts(v value.Value) bool     { return Check(t, v) != No }
func (t *arrayType) Accepts(v value.Value) bool   { return Check(t, v) != No }
func (t *hashType) Accepts(v value.Value) bool    { return Check(t, v) != No }
func (t *tupleType) Accepts(v value.Value) bool   { return Check(t, v) != No }
func (t *structType) Accepts(v value.Value) bool  { return Check(t, v) != No }
