package compiler

import (
	"strings"

	"puppet-impact/internal/base/regex"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/internal/puppet/types"
)

// boolean returns v as true or false, or as an unknown one of them.
func boolean(v value.Value, negated bool) value.Value {
	isTrue, known := value.Truth(v)
	switch {
	case known:
		return value.Bool(isTrue != negated)
	case negated:
		return unknownBoolean("!", v)
	}
	return unknownBoolean("!!", v)
}

func (t *translator) unary(e *syntax.Unary) expr {
	operand := t.expr(e.X)
	pos := t.pos(e)
	switch e.Op {
	case syntax.OpNot:
		return func(f *frame) value.Value { return boolean(operand(f), true) }
	case syntax.OpNegate:
		return func(f *frame) value.Value { return f.c.negate(pos, operand(f)) }
	}
	return func(f *frame) value.Value { return f.c.unfold(pos, operand(f)) }
}

func (c *compilation) unfold(pos *catalog.Pos, v value.Value) *value.Array {
	switch v := v.(type) {
	case *value.Array:
		return v
	case *value.Hash, *types.Iterator:
		items, err := types.Items(v)
		c.check(pos, err)
		return value.NewArray(items...)
	case *value.Unknown:
		if v.Kinds()&value.KindsOf(value.KindUndef, value.KindArray, value.KindHash, value.KindRich) != 0 {
			c.skipAnything(pos, "the length of a list", v)
		}
	}
	if v.Kind() == value.KindUndef {
		return value.EmptyArray
	}
	return value.NewArray(v)
}

func (t *translator) binary(e *syntax.Binary) expr {
	op := e.Op
	if op == syntax.OpAnd || op == syntax.OpOr || op == syntax.OpEqual || op == syntax.OpNotEqual {
		condition := t.test(e)
		return func(f *frame) value.Value { return condition(f, wish{}) }
	}
	left := t.expr(e.Left)
	right := t.expr(e.Right)
	pos := t.pos(e)
	switch op {
	case syntax.OpLess, syntax.OpLessEqual, syntax.OpGreater, syntax.OpGreaterEqual:
		return func(f *frame) value.Value { return f.c.compare(pos, op, left(f), right(f)) }
	case syntax.OpMatch, syntax.OpNotMatch:
		return func(f *frame) value.Value {
			return boolean(f.matchOperator(pos, left(f), right(f)), op == syntax.OpNotMatch)
		}
	case syntax.OpIn:
		return func(f *frame) value.Value { return f.in(pos, left(f), right(f)) }
	}
	return func(f *frame) value.Value { return f.c.made(pos, f.c.arithmetic(pos, op, left(f), right(f))) }
}

// equal is ==. It is unknown only when an unknown could decide it.
func equal(a, b value.Value) value.Value {
	if value.Equal(a, b) {
		if types.HoldsType(a) && !value.Eql(a, b) {
			return types.NotImitated("== on types in a collection", a, b).OfKind(value.KindBool)
		}
		return value.True
	}
	if (value.HasUnknown(a) || value.HasUnknown(b)) && mayBeEqual(a, b) && mayBeEqual(b, a) {
		return unknownBoolean("==", a, b)
	}
	return value.False
}

// mayBeEqual reports whether what is known of a leaves room for it to equal b.
func mayBeEqual(a, b value.Value) bool {
	unknown, isUnknown := a.(*value.Unknown)
	if text, isText := b.(*value.String); isUnknown && isText {
		return unknown.MayEqual(text.Text)
	}
	kinds := value.PossibleKinds(a)
	// 1 equals 1.0, and the time that has as many seconds.
	if numbers := value.KindsOf(value.KindInt, value.KindFloat, value.KindRich); kinds&numbers != 0 {
		kinds |= numbers
	}
	return kinds&value.PossibleKinds(b) != 0
}

func apparentKind(v value.Value) value.Kind {
	if unknown, ok := v.(*value.Unknown); ok && unknown.Parts != nil {
		return value.KindString
	}
	return v.Kind()
}

func (c *compilation) compare(pos *catalog.Pos, op syntax.Op, a, b value.Value) value.Value {
	if a.Kind() == value.KindUnknown || b.Kind() == value.KindUnknown {
		c.assumeComparable(a, b)
		return unknownBoolean(op.String(), a, b)
	}
	if op == syntax.OpGreater || op == syntax.OpGreaterEqual {
		if left, ok := a.(value.Type); ok {
			return narrower(b, left, op == syntax.OpGreaterEqual)
		}
	} else if a.Kind() == value.KindType {
		return narrower(a, b, op == syntax.OpLessEqual)
	}
	order, err := types.Compare(a, b)
	c.check(pos, err)
	switch op {
	case syntax.OpLess:
		return value.Bool(order < 0)
	case syntax.OpLessEqual:
		return value.Bool(order <= 0)
	case syntax.OpGreater:
		return value.Bool(order > 0)
	}
	return value.Bool(order >= 0)
}

// assumeComparable records that two values, at least one of them unknown, are both strings or both numbers.
func (c *compilation) assumeComparable(a, b value.Value) {
	for _, operand := range []value.Value{a, b} {
		if apparentKind(a) == value.KindString || apparentKind(b) == value.KindString {
			c.assumeKind(operand, "be a String", value.KindString)
		} else {
			c.assumeKind(operand, "be a number", value.KindInt, value.KindFloat)
		}
	}
}

func narrower(a, b value.Value, orEqual bool) value.Value {
	inner, isType := a.(value.Type)
	outer, alsoType := b.(value.Type)
	return value.Bool(isType && alsoType && types.Assignable(outer, inner) && (orEqual || !inner.Equal(outer)))
}

// find returns the groups of the first match, or nil.
func (c *compilation) find(pos *catalog.Pos, pattern *regex.Regexp, text *value.String) *captures {
	c.scan(pos, len(text.Text))
	offsets, err := pattern.Find(text.Text, 0)
	if err != nil {
		c.failf(pos, Limit, "", "%s", err)
	}
	if offsets == nil {
		return nil
	}
	return &captures{text: text, offsets: offsets}
}

// matchText sets the match variables if the pattern matches. A miss leaves the earlier ones.
func (f *frame) matchText(pos *catalog.Pos, pattern *regex.Regexp, text *value.String) value.Value {
	groups := f.c.find(pos, pattern, text)
	if groups != nil {
		f.match = groups
	}
	return value.Bool(groups != nil)
}

// matchUnknown stands for a match with an unknown on either side, after which the match variables are unknown too.
func (f *frame) matchUnknown(subject, pattern value.Value) value.Value {
	matched := unknownBoolean("=~", subject, pattern)
	f.match = &captures{unknown: matched}
	return matched
}

// matchOperator is =~.
func (f *frame) matchOperator(pos *catalog.Pos, subject, pattern value.Value) value.Value {
	if t, ok := pattern.(value.Type); ok {
		return instanceOf(t, subject)
	}
	if subject.Kind() == value.KindUnknown || pattern.Kind() == value.KindUnknown {
		f.c.assumeKind(subject, "be a String", value.KindString)
		f.c.assumeKind(pattern, "be a valid pattern", value.KindRegexp, value.KindType)
		return f.matchUnknown(subject, pattern)
	}
	var compiled *regex.Regexp
	switch pattern := pattern.(type) {
	case *value.Regexp:
		compiled = pattern.Regexp
	case *value.String:
		var err error
		if compiled, err = regex.Compile(pattern.Text, 0); err != nil {
			f.c.refuse(pos, "%s is not a valid regular expression", value.Inspect(pattern))
		}
	case *types.SemVerRange:
		matched, _ := types.MatchRich(pattern, subject)
		return value.Bool(matched)
	default:
		f.c.refuse(pos, "the right of =~ must be a regular expression, a string or a type, not %s", types.Label(pattern))
	}
	text, ok := subject.(*value.String)
	if !ok {
		f.c.refuse(pos, "only a string can be matched with a regular expression, not %s", types.Label(subject))
	}
	return f.matchText(pos, compiled, text)
}

// instanceOf is =~ with a type on the right.
func instanceOf(t value.Type, v value.Value) value.Value {
	switch types.Check(t, v) {
	case types.Yes:
		return value.True
	case types.No:
		return value.False
	case types.Maybe:
		return unknownBoolean("=~", v, t)
	}
	cause := &value.Cause{Source: value.UnrunRuby, What: "a Pattern type", Why: "a match could not be run to its end", Remedy: "simplify the regular expression"}
	return value.NewUnknown(cause, "=~", v, t).OfKind(value.KindBool)
}

// unknownBoolean returns the result of a test on operands, at least one of which holds an unknown.
func unknownBoolean(test string, operands ...value.Value) *value.Unknown {
	return value.Derive(test, operands...).OfKind(value.KindBool)
}

// matches tests one option of a case or a selector.
func (f *frame) matches(pos *catalog.Pos, subject, pattern value.Value) value.Value {
	switch pattern := pattern.(type) {
	case value.Type:
		return instanceOf(pattern, subject)
	case *value.Regexp:
		if text, ok := subject.(*value.String); ok {
			return f.matchText(pos, pattern.Regexp, text)
		}
		if value.PossibleKinds(subject).Has(value.KindString) {
			return f.matchUnknown(subject, pattern)
		}
		return value.False
	case *value.Array:
		if array, ok := subject.(*value.Array); ok && len(array.Items) == len(pattern.Items) {
			return every(len(array.Items), func(i int) value.Value { return f.matches(pos, array.Items[i], pattern.Items[i]) })
		}
	case *value.Hash:
		if hash, ok := subject.(*value.Hash); ok {
			return every(pattern.Len(), func(i int) value.Value {
				return f.matches(pos, orUndef(hash.Get(pattern.Entries[i].Key)), pattern.Entries[i].Value)
			})
		}
	case value.Rich:
		if matched, ok := types.MatchRich(pattern, subject); ok && subject.Kind() != value.KindUnknown {
			return value.Bool(matched)
		}
		return equal(subject, pattern)
	default:
		if pattern == value.Default {
			return value.True
		}
		return equal(subject, pattern)
	}
	if subject.Kind() == value.KindUnknown {
		return unknownBoolean("matches", subject, pattern)
	}
	return value.False
}

// first returns the decisive Boolean as soon as a test gives it. Failing that, it is unknown if any test was.
func first(decisive value.Bool, n int, test func(int) value.Value) value.Value {
	var unknowns []value.Value
	for i := range n {
		switch result := test(i).(type) {
		case value.Bool:
			if result == decisive {
				return decisive
			}
		default:
			unknowns = append(unknowns, result)
		}
	}
	if unknowns != nil {
		return unknownBoolean("first", append(unknowns, decisive)...)
	}
	return !decisive
}

func every(n int, test func(int) value.Value) value.Value { return first(value.False, n, test) }
func some(n int, test func(int) value.Value) value.Value  { return first(value.True, n, test) }

// in is the operator of that name.
func (f *frame) in(pos *catalog.Pos, needle, haystack value.Value) value.Value {
	f.c.scan(pos, sizeOf(haystack))
	switch haystack := haystack.(type) {
	case *value.Array:
		return some(len(haystack.Items), func(i int) value.Value { return f.isElement(pos, needle, haystack.Items[i]) })
	case *value.Hash:
		if text, ok := needle.(*value.String); ok && haystack.Field(text.Text) != nil {
			return value.True
		}
		return some(haystack.Len(), func(i int) value.Value { return f.isElement(pos, needle, haystack.Entries[i].Key) })
	}
	if partial, ok := haystack.(*value.Unknown); ok && partial.KnownEntry(needle) != nil {
		return value.True
	}
	if needle.Kind() == value.KindUnknown || haystack.Kind() == value.KindUnknown {
		return unknownBoolean("in", needle, haystack)
	}
	switch haystack := haystack.(type) {
	case *value.String:
		if pattern, ok := needle.(*value.Regexp); ok {
			return f.matchText(pos, pattern.Regexp, haystack)
		}
		text, ok := needle.(*value.String)
		return value.Bool(ok && strings.Contains(strings.ToLower(haystack.Text), strings.ToLower(text.Text)))
	case *types.Binary:
		return value.Bool(inBinary(needle, haystack.Bytes))
	}
	matched, _ := types.MatchRich(haystack, needle)
	return value.Bool(matched)
}

func (f *frame) isElement(pos *catalog.Pos, needle, element value.Value) value.Value {
	switch needle.Kind() {
	case value.KindRegexp, value.KindType:
		return f.matches(pos, element, needle)
	case value.KindString:
		// Here it is the element that is the pattern.
		return f.matches(pos, needle, element)
	case value.KindRich:
		if matched, ok := types.MatchRich(element, needle); ok {
			return value.Bool(matched)
		}
	}
	return equal(element, needle)
}

func inBinary(needle value.Value, bytes string) bool {
	switch needle := needle.(type) {
	case *types.Binary:
		return strings.Contains(bytes, needle.Bytes)
	case *value.String:
		return strings.Contains(bytes, needle.Text)
	case value.Int:
		return 0 <= needle && needle < 256 && strings.IndexByte(bytes, byte(needle)) >= 0
	}
	return false
}
