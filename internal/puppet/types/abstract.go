package types

import (
	"slices"

	"puppet-impact/internal/base/value"
)

type variantType struct {
	kind
	options []value.Type
}

// newVariant merges nested variants and drops repeats. One option alone is no variant.
func newVariant(options ...value.Type) value.Type {
	var distinct []value.Type
	seen := map[string]bool{}
	for _, option := range options {
		for _, t := range optionsOf(option) {
			if text := spell(t, exact); !seen[text] {
				seen[text] = true
				distinct = append(distinct, t)
			}
		}
	}
	if len(distinct) == 1 {
		return distinct[0]
	}
	return &variantType{options: distinct}
}

func optionsOf(t value.Type) []value.Type {
	if variant, ok := t.(*variantType); ok {
		return variant.options
	}
	return []value.Type{t}
}

func (t *variantType) check(v value.Value) Answer {
	result := No
	for _, option := range t.options {
		if result = max(result, Check(option, v)); result == Yes {
			return Yes
		}
	}
	return result
}

type wrap uint8

const (
	optional wrap = iota
	notUndef
	typeOf
	sensitive
	iterable
	iterator
)

var wrapNames = [...]string{"Optional", "NotUndef", "Type", "Sensitive", "Iterable", "Iterator"}

// wrapper is a type whose one parameter is another type. inner is nil if that was left out.
type wrapper struct {
	kind
	wrap  wrap
	inner value.Type
}

func newWrapper(w wrap, inner value.Type) *wrapper {
	if inner == anyType && (w == notUndef || w == sensitive) {
		inner = nil
	}
	if w == sensitive && inner != nil {
		// Sensitive[String[8]] would give away something of the value, so Puppet widens it.
		inner = generalize(inner)
	}
	return &wrapper{wrap: w, inner: inner}
}

// unwrap returns the parameter of t, if t is that sort of wrapper.
func unwrap(t value.Type, w wrap) (inner value.Type, ok bool) {
	if outer, ok := t.(*wrapper); ok && outer.wrap == w {
		return outer.inner, true
	}
	return nil, false
}

// TypeOfType returns T for Type[T], and nil for any other type.
func TypeOfType(t value.Type) value.Type {
	inner, _ := unwrap(t, typeOf)
	return inner
}

func (t *wrapper) check(v value.Value) Answer {
	switch t.wrap {
	case optional, notUndef:
		if v == value.Undef || t.inner == nil {
			return answer((v == value.Undef) == (t.wrap == optional))
		}
		return Check(t.inner, v)
	case sensitive:
		secret, ok := v.(*value.Sensitive)
		if !ok || t.inner == nil {
			return answer(ok)
		}
		return Check(t.inner, secret.Value)
	case typeOf:
		other, ok := v.(value.Type)
		return answer(ok && (t.inner == nil || Assignable(t.inner, other)))
	case iterator:
		it, ok := v.(*Iterator)
		return answer(ok && (t.inner == nil || Assignable(t.inner, it.elementType())))
	}
	return answer(t.iterates(v))
}

// iterates reports whether v is an instance of t, which is an Iterable.
func (t *wrapper) iterates(v value.Value) bool {
	if t.inner == nil || Assignable(t.inner, anyType) {
		return isIterable(v)
	}
	if array, ok := v.(*value.Array); ok && !slices.ContainsFunc(array.Items, func(item value.Value) bool { return !t.inner.Accepts(item) }) && value.HasUnknown(v) {
		return true
	}
	return Assignable(t, Of(v, Reduced))
}

// runtimeType is a class of the host language. No value that a manifest can hold is an instance.
type runtimeType struct {
	kind
	params []value.Value
	// unresolved makes this a TypeReference: a name that nothing defines.
	unresolved bool
}

// Unresolved returns the type that Puppet's type parser gives for a name that nothing defines.
// It has no instances.
func Unresolved(name string) value.Type {
	return &runtimeType{params: []value.Value{value.Str(name)}, unresolved: true}
}

func (t *runtimeType) Accepts(v value.Value) bool { return mayBeInstance(t, v) }
