package types

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/syntax"
)

// Compare orders two values as < does: strings (ignoring ASCII case), numbers, times and versions.
func Compare(a, b value.Value) (int, error) {
	switch a := a.(type) {
	case *value.String:
		if b, ok := b.(*value.String); ok {
			return cmp.Compare(value.CompareFold(a.Text, b.Text), 0), nil
		}
	case value.Int, value.Float:
		if x, ok := a.(value.Int); ok && is[value.Int](b) {
			return cmp.Compare(x, b.(value.Int)), nil
		} else if is[value.Int](b) || is[value.Float](b) {
			return cmp.Compare(toFloat(a), toFloat(b)), nil
		} else if is[timeValue](b) {
			order, err := Compare(b, a)
			return -order, err
		}
	case timeValue:
		switch b := b.(type) {
		case value.Int:
			return wholeSeconds(a).Cmp(big.NewInt(int64(b))), nil
		case value.Float:
			return cmp.Compare(toFloat(a), float64(b)), nil
		case timeValue:
			if is[*Timestamp](a) == is[*Timestamp](b) {
				return a.nanoseconds().Cmp(b.nanoseconds()), nil
			}
		}
	case *SemVer:
		if b, ok := b.(*SemVer); ok {
			return a.compare(b), nil
		}
	}
	return 0, fmt.Errorf("%s is not comparable to %s", Label(a), Label(b))
}

// Arithmetic applies the operators that rich values have: those of times, and + on a URI or a Binary.
// handled is false for other operands. For OpNegate, b is nil.
func Arithmetic(op syntax.Op, a, b value.Value) (result value.Value, handled bool, err error) {
	base, isURI := a.(*URI)
	switch {
	case is[timeValue](a) || is[timeValue](b):
		result, err = timeArithmetic(op, a, b)
	case op == syntax.OpAdd && isURI && (hasOwnRules(a) || hasOwnRules(b)):
		result = NotImitated("+ on a URI of this scheme", a, b)
	case op == syntax.OpAdd && isURI && (is[*URI](b) || is[*value.String](b)):
		result, err = base.resolve(value.Interpolate(b).(*value.String))
	case op == syntax.OpAdd && is[*Binary](a) && is[*Binary](b):
		result = &Binary{Bytes: a.(*Binary).Bytes + b.(*Binary).Bytes}
	default:
		return nil, false, nil
	}
	if err != nil {
		return nil, true, err
	}
	return value.MarkResult(result, a, b), true, nil
}

// MatchRich matches v against a SemVer or a SemVerRange, as case and in do. A string counts as
// the version that it spells. ok is false for any other pattern.
func MatchRich(pattern, v value.Value) (matched, ok bool) {
	switch pattern := pattern.(type) {
	case *SemVer:
		version := asVersion(v)
		return version != nil && pattern.Equal(version), true
	case *SemVerRange:
		return pattern.includes(asVersion(v)), true
	}
	return false, false
}

// Member returns v.name where that is an attribute, which Puppet tries before it looks for a function.
func Member(v value.Value, name string) (value.Value, bool) {
	var member value.Value
	switch v := v.(type) {
	case *value.Deferred:
		switch {
		case name == "name":
			member = value.Str(v.Name)
		case name == "arguments" && v.Arguments != nil:
			member = v.Arguments
		case name == "arguments":
			member = value.Undef
		}
	case *URI:
		if slices.Contains(uriParts, name) {
			member = v.part(name)
		}
	case *Object:
		if name == "message" && v.typ == errorType {
			name = "msg"
		}
		member = v.fields.Field(name)
	}
	return member, member != nil
}

// hasOwnRules reports whether v spells a URI of a scheme for which Ruby has a class that changes how it is joined.
func hasOwnRules(v value.Value) bool {
	text, isKnown := value.Interpolate(v).(*value.String)
	if !isKnown {
		return false
	}
	scheme, _, _ := strings.Cut(strings.ToLower(text.Text), ":")
	return slices.Contains([]string{"ftp", "ldap", "ldaps", "mailto"}, scheme) && strings.Contains(text.Text, ":")
}
