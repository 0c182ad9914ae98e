package types

import (
	"slices"

	"puppet-impact/internal/base/value"
)

type collectionType struct {
	kind
	size *bounds
}

func (t *collectionType) Accepts(v value.Value) bool {
	switch v := v.(type) {
	case *value.Array:
		return t.size.holds(len(v.Items))
	case *value.Hash:
		return t.size.holds(v.Len())
	}
	return mayBeInstance(t, v)
}

type arrayType struct {
	kind
	element value.Type
	size    *bounds
}

// IsArray reports whether t is written as an Array type, and not as a Tuple or an alias.
func IsArray(t value.Type) bool { return is[*arrayType](t) }

func newArray(element value.Type, size *bounds) *arrayType {
	if size.or(anySize).max == 0 {
		element = unitType
	}
	return &arrayType{element: element, size: size}
}

func (t *arrayType) check(v value.Value) Answer {
	array, ok := v.(*value.Array)
	if !ok {
		return No
	}
	result := answer(t.size.holds(len(array.Items)))
	if t.element != anyType {
		for _, item := range array.Items {
			if result = min(result, Check(t.element, item)); result == No {
				break
			}
		}
	}
	return result
}

type hashType struct {
	kind
	key, value value.Type
	size       *bounds
}

func newHash(key, val value.Type, size *bounds) *hashType {
	if size.or(anySize).max == 0 {
		key = unitType
		val = unitType
	}
	return &hashType{key: key, value: val, size: size}
}

func (t *hashType) check(v value.Value) Answer {
	hash, ok := v.(*value.Hash)
	if !ok {
		return No
	}
	result := answer(t.size.holds(hash.Len()))
	if t.key != anyType || t.value != anyType {
		for _, entry := range hash.Entries {
			if result = min(result, Check(t.key, entry.Key), Check(t.value, entry.Value)); result == No {
				break
			}
		}
	}
	return result
}

type tupleType struct {
	kind
	elements []value.Type
	size     *bounds
}

func (t *tupleType) lengths() bounds {
	if len(t.elements) == 0 {
		return t.size.or(anySize)
	}
	return t.size.or(bounds{int64(len(t.elements)), int64(len(t.elements))})
}

// at returns the type of the item at index i. The last type repeats.
func (t *tupleType) at(i int) value.Type {
	if len(t.elements) == 0 {
		return anyType
	}
	return t.elements[min(i, len(t.elements)-1)]
}

func (t *tupleType) check(v value.Value) Answer {
	array, ok := v.(*value.Array)
	if !ok {
		return No
	}
	lengths := t.lengths()
	result := answer(lengths.holds(len(array.Items)))
	for i, item := range array.Items {
		if result = min(result, Check(t.at(i), item)); result == No {
			break
		}
	}
	return result
}

type member struct {
	name     string
	optional bool // the key may be missing
	value    value.Type
}

type structType struct {
	kind
	members []member
}

func (t *structType) check(v value.Value) Answer {
	hash, ok := v.(*value.Hash)
	if !ok {
		return No
	}
	result := Yes
	matched := 0
	complete := true
	for _, m := range t.members {
		field := hash.Field(m.name)
		if field == nil {
			complete = complete && m.optional
			continue
		}
		matched++
		if result = min(result, Check(m.value, field)); result == No {
			return No
		}
	}
	switch {
	case complete && matched == hash.Len():
		return result
	case hasUnknownKey(hash):
		return min(result, Maybe)
	}
	return No
}

func (t *structType) find(name string) *member {
	if i := slices.IndexFunc(t.members, func(m member) bool { return m.name == name }); i >= 0 {
		return &t.members[i]
	}
	return nil
}
