package types

import (
	"fmt"
	"slices"

	"puppet-impact/internal/base/limit"
	"puppet-impact/internal/base/value"
)

// Alias is a named type. It is made in two steps, so that its definition can refer to it, and must
// not be shared between goroutines before Define has returned.
type Alias struct {
	kind
	name   string
	target value.Type
	// patterned says that checking a string runs regular expressions, so a verdict is worth keeping.
	patterned bool
}

// NewAlias returns an alias that is not yet defined.
func NewAlias(name string) *Alias { return &Alias{name: name} }

// Name returns the alias's name.
func (t *Alias) Name() string { return t.name }

// maxChoices bounds the types that one value can be checked against.
const maxChoices = 10_000

// Define says what the alias stands for.
func (t *Alias) Define(target value.Type) error {
	if object, ok := target.(*objectType); ok && object.name == "" && object != anyObject {
		named := *object
		named.name = t.name
		target = &named
	}
	choices := 0
	if reaches(target, func(value.Value) bool { choices++; return choices > maxChoices }) {
		return limit.Errorf("Type alias '%s' is refused: it unfolds to more than %d alternatives", t.name, maxChoices)
	}
	target = t.withoutSelf(normalize(target))
	if variant, ok := target.(*variantType); ok && len(variant.options) == 0 {
		return fmt.Errorf("Type alias '%s' cannot be resolved to a real type", t.name)
	}
	t.target = target
	t.patterned = is[*variantType](target) && reaches(target, is[*patternType])
	return nil
}

// reaches reports whether checking a value against t can check that same value against a type
// for which found holds.
func reaches(t value.Type, found func(value.Value) bool) bool {
	if t == nil || found(t) {
		return t != nil
	}
	switch t := t.(type) {
	case *Alias:
		return reaches(t.target, found)
	case *variantType:
		return slices.ContainsFunc(t.options, func(option value.Type) bool { return reaches(option, found) })
	case *wrapper:
		return t.wrap <= notUndef && reaches(t.inner, found)
	case *initType:
		return reaches(t.target, found)
	}
	return false
}

// withoutSelf drops the options of a definition that only lead back to the alias, as in
// A = Variant[A, String]. They add no instance, and would make a check run for ever.
func (t *Alias) withoutSelf(target value.Type) value.Type {
	if !reaches(target, func(other value.Value) bool { return other == value.Value(t) }) {
		return target
	}
	switch target := target.(type) {
	case *Alias:
		if target != t {
			return t.withoutSelf(target.target)
		}
	case *variantType:
		return newVariant(mapTypes(target.options, t.withoutSelf)...)
	case *wrapper:
		return newWrapper(target.wrap, t.withoutSelf(target.inner))
	}
	return noVariant
}

func (t *Alias) check(v value.Value) Answer {
	if t.target == nil {
		return No
	}
	s, ok := v.(*value.String)
	if !ok || !t.patterned {
		return Check(t.target, v)
	}
	return aliasVerdicts.Get(question[*Alias]{t, s.Text}, func() Answer { return Check(t.target, v) })
}

// Unalias returns what t stands for, through any number of aliases.
func Unalias(t value.Type) value.Type {
	for {
		alias, ok := t.(*Alias)
		if !ok {
			return t
		}
		if alias.target == nil {
			return Unresolved(alias.name)
		}
		t = alias.target
	}
}

func mapTypes(list []value.Type, change func(value.Type) value.Type) []value.Type {
	out := make([]value.Type, len(list))
	for i, t := range list {
		out[i] = change(t)
	}
	return out
}

// mapInner returns t with change applied to the types directly inside it.
func mapInner(t value.Type, change func(value.Type) value.Type) value.Type {
	switch t := t.(type) {
	case *arrayType:
		return newArray(change(t.element), t.size)
	case *hashType:
		return newHash(change(t.key), change(t.value), t.size)
	case *tupleType:
		return &tupleType{elements: mapTypes(t.elements, change), size: t.size}
	case *structType:
		members := slices.Clone(t.members)
		for i := range members {
			members[i].value = change(members[i].value)
		}
		return &structType{members: members}
	case *variantType:
		return newVariant(mapTypes(t.options, change)...)
	case *wrapper:
		if t.inner != nil {
			return newWrapper(t.wrap, change(t.inner))
		}
	}
	return t
}

// normalize simplifies the definition of an alias as Puppet does. That shows when the alias is
// printed, and it loses the size of a Collection and of an Array of anything.
func normalize(t value.Type) value.Type {
	switch t := mapInner(t, normalize).(type) {
	case *collectionType:
		return anyCollection
	case *arrayType:
		if t.element == anyType {
			return anyArray
		}
		return t
	case *variantType:
		return mergeOptions(t.options)
	case *wrapper:
		if t.wrap > notUndef || t.inner == nil {
			return t
		}
		if inner, ok := unwrap(t.inner, notUndef-t.wrap); ok {
			return normalize(newWrapper(t.wrap, inner))
		}
		if Assignable(t.inner, undefType) == (t.wrap == optional) && !reaches(t.inner, isUndefined) {
			return t.inner
		}
		return t
	default:
		return t
	}
}

func isUndefined(t value.Value) bool {
	alias, ok := t.(*Alias)
	return ok && alias.target == nil
}

func mergeOptions(options []value.Type) value.Type {
	var required []value.Type
	for _, option := range options {
		if inner, ok := unwrap(option, optional); ok && inner != nil {
			required = append(required, inner)
		} else if !ok && option != undefType {
			required = append(required, option)
		}
	}
	if !slices.Equal(required, options) {
		return normalize(newWrapper(optional, newVariant(required...)))
	}
	for _, anyCase := range []bool{false, true} {
		enums, others := partition(required, func(t *enumType) bool { return t.anyCase == anyCase && len(t.values) > 0 })
		if len(enums) > 1 {
			var values []string
			for _, enum := range enums {
				values = append(values, enum.values...)
			}
			required = slices.Concat(others, []value.Type{newEnum(values, anyCase)})
		}
	}
	if patterns, others := partition(required, func(*patternType) bool { return true }); len(patterns) > 1 {
		merged := &patternType{}
		for _, pattern := range patterns {
			merged.patterns = append(merged.patterns, pattern.patterns...)
		}
		required = slices.Concat(others, []value.Type{merged})
	}
	if integers, others := partition(required, func(*integerType) bool { return true }); len(integers) > 1 {
		required = append(mergeIntegers(integers), others...)
	}
	return newVariant(required...)
}

func partition[T value.Type](list []value.Type, wanted func(T) bool) (chosen []T, others []value.Type) {
	for _, item := range list {
		if t, ok := item.(T); ok && wanted(t) {
			chosen = append(chosen, t)
		} else {
			others = append(others, item)
		}
	}
	return chosen, others
}

// mergeIntegers joins ranges that touch. Puppet lists the results from last to first.
func mergeIntegers(ranges []*integerType) (merged []value.Type) {
	for len(ranges) > 0 {
		joined := ranges[len(ranges)-1].bounds
		ranges = slices.DeleteFunc(ranges[:len(ranges)-1], func(t *integerType) bool {
			from := max(joined.min, t.min)
			to := min(joined.max, t.max)
			touches := from <= to || from-1 == to
			if touches {
				joined = joined.union(t.bounds)
			}
			return touches
		})
		merged = append(merged, &integerType{bounds: joined})
	}
	return merged
}
