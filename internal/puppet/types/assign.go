package types

import (
	"slices"

	"puppet-impact/internal/base/value"
)

// Assignable reports whether every instance of from is an instance of to, as far as Puppet can tell:
// it is Puppet's to >= from.
func Assignable(to, from value.Type) bool {
	var c comparison
	return c.assignable(to, from)
}

// comparison remembers the pairs with an alias in them. A pair that comes up again while it is being
// compared holds, which is what makes recursive aliases comparable.
type comparison struct{ seen map[[2]value.Type]bool }

func (c *comparison) assignable(to, from value.Type) bool {
	if to == anyType || to == unitType || from == unitType {
		return true
	}
	if is[*Alias](to) || is[*Alias](from) {
		return c.aliases(to, from)
	}
	switch from := from.(type) {
	case *variantType:
		if variant, ok := to.(*variantType); ok && len(variant.options) == 0 {
			return true
		}
		return len(from.options) > 0 && c.all(to, from.options)
	case *wrapper:
		if from.wrap == optional {
			return c.assignable(to, undefType) && (from.inner == nil || c.assignable(to, from.inner))
		}
		if from.wrap == notUndef && from.inner != nil && !c.assignable(from.inner, undefType) {
			return c.assignable(to, from.inner)
		}
	}
	return c.composite(to, from)
}

func (c *comparison) aliases(to, from value.Type) bool {
	pair := [2]value.Type{to, from}
	if result, ok := c.seen[pair]; ok || to == from {
		return result || to == from
	}
	if c.seen == nil {
		c.seen = map[[2]value.Type]bool{}
	}
	c.seen[pair] = true
	c.seen[pair] = c.assignable(Unalias(to), Unalias(from))
	return c.seen[pair]
}

func (c *comparison) all(to value.Type, from []value.Type) bool {
	return every(from, func(t value.Type) bool { return c.assignable(to, t) })
}

func every[T any](list []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(list, func(item T) bool { return !holds(item) })
}

// narrows compares two parameters that may be missing, where missing means anything.
func (c *comparison) narrows(to, from value.Type) bool {
	return to == nil || from != nil && c.assignable(to, from)
}

func (c *comparison) composite(to, from value.Type) bool {
	switch to := to.(type) {
	case *variantType:
		return slices.ContainsFunc(to.options, func(option value.Type) bool { return c.assignable(option, from) })
	case *wrapper:
		return c.wrapper(to, from)
	case *collectionType:
		size, ok := sizeOf(from)
		return ok && to.size.or(anySize).covers(size)
	case *arrayType:
		return c.array(to, from)
	case *tupleType:
		return c.tuple(to, from)
	case *hashType:
		return c.hash(to, from)
	case *structType:
		return c.structure(to, from)
	case *callableType:
		other, ok := from.(*callableType)
		return ok && c.callable(to, other)
	case *initType:
		if other, ok := from.(*initType); ok {
			return c.narrows(to.target, other.target)
		}
		return c.assignable(to.sources(), from)
	}
	return assignableSimple(to, from)
}

func (c *comparison) wrapper(to *wrapper, from value.Type) bool {
	switch to.wrap {
	case optional:
		return from == undefType || c.narrows(to.inner, from)
	case notUndef:
		return !c.assignable(from, undefType) && c.narrows(to.inner, from)
	case iterable:
		element, ok := elementOf(from)
		return ok && (c.narrows(to.inner, anyType) || c.narrows(to.inner, element))
	}
	inner, ok := unwrap(from, to.wrap)
	return ok && c.narrows(to.inner, inner)
}

func sizeOf(t value.Type) (bounds, bool) {
	switch t := t.(type) {
	case *collectionType:
		return t.size.or(anySize), true
	case *arrayType:
		return t.size.or(anySize), true
	case *hashType:
		return t.size.or(anySize), true
	case *tupleType:
		return t.size.or(*exactly(len(t.elements))), true
	case *structType:
		return *exactly(len(t.members)), true
	}
	return bounds{}, false
}

func (c *comparison) array(to *arrayType, from value.Type) bool {
	if size, _ := sizeOf(from); !to.size.or(anySize).covers(size) {
		return false
	}
	switch from := from.(type) {
	case *arrayType:
		return c.assignable(to.element, from.element)
	case *tupleType:
		return c.all(to.element, from.elements)
	}
	return false
}

func (c *comparison) tuple(to *tupleType, from value.Type) bool {
	switch from := from.(type) {
	case *arrayType:
		size := from.size.or(anySize)
		reached := to.elements[:min(int64(len(to.elements)), size.max)]
		return to.lengths().covers(size) && every(reached, func(t value.Type) bool { return c.assignable(t, from.element) })
	case *tupleType:
		for i, element := range from.elements {
			if !c.assignable(to.at(i), element) {
				return false
			}
		}
		return to.lengths().covers(from.lengths())
	}
	return false
}

func (c *comparison) hash(to *hashType, from value.Type) bool {
	if size, _ := sizeOf(from); !to.size.or(anySize).covers(size) {
		return false
	}
	switch from := from.(type) {
	case *hashType:
		return c.assignable(to.key, from.key) && c.assignable(to.value, from.value)
	case *structType:
		return every(from.members, func(m member) bool { return to.key.Accepts(value.Str(m.name)) && c.assignable(to.value, m.value) })
	}
	return false
}

func (c *comparison) structure(to *structType, from value.Type) bool {
	switch from := from.(type) {
	case *structType:
		return every(from.members, func(m member) bool { return to.find(m.name) != nil }) &&
			every(to.members, func(m member) bool {
				other := from.find(m.name)
				if other == nil {
					return m.optional
				}
				return (m.optional || !other.optional) && c.assignable(m.value, other.value)
			})
	case *hashType:
		size := bounds{0, int64(len(to.members))}
		for _, m := range to.members {
			if m.optional {
				continue
			}
			size.min++
			if !c.assignable(m.value, from.value) || !c.assignable(anyString, from.key) {
				return false
			}
		}
		return size.covers(from.size.or(anySize))
	}
	return false
}

// callable compares parameters the other way round: a function may accept more than is asked of it.
func (c *comparison) callable(to, from *callableType) bool {
	if !c.narrows(to.returns, from.returns) {
		return false
	}
	return to.params == nil ||
		from.params != nil && c.assignable(from.params, to.params) && c.assignable(or(from.block, undefType), or(to.block, undefType))
}

func or(t, fallback value.Type) value.Type {
	if t == nil {
		return fallback
	}
	return t
}

// assignableSimple covers the types that hold no other.
func assignableSimple(to, from value.Type) bool {
	switch to := to.(type) {
	case plain:
		return to.includes(from)
	case *integerType:
		other, ok := from.(*integerType)
		return ok && to.covers(other.bounds)
	case *rangeType:
		other, ok := from.(*rangeType)
		return ok && to.name == other.name && to.covers(other.from, other.to) ||
			to.name == "Numeric" && (is[*integerType](from) || ok && other.name == "Float")
	case *stringType, *enumType, *patternType:
		return assignableText(to, from)
	case *regexpType:
		other, ok := from.(*regexpType)
		return ok && to.has(other.pattern)
	case *booleanType:
		other, ok := from.(*booleanType)
		return ok && (to.only == nil || to.only == other.only)
	case *semVerType:
		other, ok := from.(*semVerType)
		return ok && to.covers(other)
	case *uriType:
		other, ok := from.(*uriType)
		return ok && to.parts.covers(other.parts)
	case *objectType:
		other, ok := from.(*objectType)
		return ok && to.isAncestorOf(other) && to.filter.covers(other.filter)
	case *runtimeType:
		other, ok := from.(*runtimeType)
		return ok && (to.params == nil && !other.unresolved || identical(to, other))
	case *Resource:
		other, ok := from.(*Resource)
		return ok && (to.TypeName == "" || to.TypeName == other.TypeName && (to.Title == "" || to.Title == other.Title))
	case *Class:
		other, ok := from.(*Class)
		return ok && (to.Name == "" || to.Name == other.Name)
	}
	return false
}

func (t plain) includes(from value.Type) bool {
	switch from := from.(type) {
	case plain:
		return t == from || t == scalarType && (from == scalarDataType || from == semVerRangeType)
	case *integerType, *stringType, *enumType, *patternType, *booleanType:
		return t == scalarType || t == scalarDataType
	case *rangeType:
		return t == scalarType || t == scalarDataType && (from.name == "Float" || from.name == "Numeric")
	case *regexpType, *semVerType:
		return t == scalarType
	case *Resource, *Class:
		return t == catalogEntryType
	}
	return false
}

func assignableText(to, from value.Type) bool {
	lengths := anySize
	var texts []string // nil if there are too many to list
	switch from := from.(type) {
	case *stringType:
		lengths = from.lengths()
		if from.only != nil {
			texts = []string{from.only.Text}
		}
	case *enumType:
		if other, ok := to.(*enumType); ok && len(other.values) > 0 && from.anyCase && !other.anyCase {
			return false
		}
		lengths = from.lengths()
		texts = from.values
	case *patternType:
		if identical(to, from) {
			return true
		}
	default:
		return false
	}
	switch to := to.(type) {
	case *enumType:
		return len(to.values) == 0 || texts != nil && every(texts, to.has)
	case *patternType:
		return len(to.patterns) == 0 || texts != nil && every(texts, to.has)
	case *stringType:
		return to.only == nil && to.lengths().covers(lengths) || to.only != nil && len(texts) == 1 && texts[0] == to.only.Text
	}
	return false
}
