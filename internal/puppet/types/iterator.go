package types

import (
	"fmt"
	"strings"

	"puppet-impact/internal/base/limit"
	"puppet-impact/internal/base/value"
)

// MaxItems bounds what a number, an integer range or a string may be unrolled to.
const MaxItems = 1 << 21

// ErrTooMany is the error for passing MaxItems.
var ErrTooMany = limit.Errorf("refusing to make a list of more than %d items", MaxItems)

// Iterator is what reverse_each, step and tree_each return. It cannot be stored in a variable or a catalog.
type Iterator struct {
	Items []value.Value
	// Source is the iterable that the items were taken from, or nil.
	Source value.Value
}

// Kind implements value.Value.
func (*Iterator) Kind() value.Kind { return value.KindRich }

func (it *Iterator) String() string {
	return fmt.Sprintf("Iterator[%s]-Value", generalize(it.elementType()))
}

// Equal implements value.Rich.
func (it *Iterator) Equal(other value.Value) bool { return value.Value(it) == other }

// Size implements value.Sized.
func (it *Iterator) Size() int { return len(it.Items) * value.Overhead }

// Data implements value.Rich.
func (it *Iterator) Data() value.Value { return value.NewArray(it.Items...) }

func (it *Iterator) elementType() value.Type {
	switch source := it.Source.(type) {
	case *Iterator:
		return source.elementType()
	case *value.Array:
		if len(source.Items) == 0 {
			return unitType
		}
		return unite(source.Items, Detailed)
	case *value.Hash:
		return pairOf(ofHash(source, Reduced).(*hashType))
	case value.Int:
		return &integerType{bounds: bounds{0, max(0, int64(source)-1)}}
	case *value.String:
		return &stringType{size: exactly(1)}
	case value.Type:
		return Unalias(source)
	}
	return anyType
}

func pairOf(t *hashType) value.Type {
	return &tupleType{elements: []value.Type{t.key, t.value}, size: exactly(2)}
}

func isIterable(v value.Value) bool {
	switch v := v.(type) {
	case *value.Array, *value.Hash, *value.String, *Iterator, *enumType:
		return true
	case value.Int:
		return v >= 0
	case *integerType:
		return v.finite()
	case *Alias:
		return isIterable(Unalias(v))
	}
	return false
}

// elementOf reports whether the instances of t are iterable, and what they yield (nil if that is open).
func elementOf(t value.Type) (value.Type, bool) {
	switch t := t.(type) {
	case *arrayType:
		return t.element, true
	case *tupleType:
		return newVariant(t.elements...), true
	case *hashType:
		return pairOf(t), true
	case *structType:
		var keys, values []value.Type
		for _, m := range t.members {
			keys = append(keys, &stringType{only: value.Str(m.name)})
			values = append(values, m.value)
		}
		return pairOf(newHash(newVariant(keys...), newVariant(values...), nil)), true
	case *stringType, *enumType:
		return &stringType{size: exactly(1)}, true
	case *integerType:
		return anyInteger, true
	case *collectionType:
		return nil, true
	case *wrapper:
		return t.inner, t.wrap >= iterable || t.wrap == typeOf && is[value.Type](t.inner) && isIterable(t.inner)
	}
	return nil, false
}

// Items returns what iterating over v yields: a hash yields pairs, a string its characters, and a
// number or a type its range. The caller must not change them.
func Items(v value.Value) ([]value.Value, error) {
	if !isIterable(v) {
		return nil, fmt.Errorf("%s is not iterable", Label(v))
	}
	var items []value.Value
	switch v := v.(type) {
	case *value.Array:
		return v.Items, nil
	case *Iterator:
		return v.Items, nil
	case *Alias:
		return Items(Unalias(v))
	case *enumType:
		return value.Strings(v.values).Items, nil
	case value.Int:
		return unroll(bounds{0, int64(v) - 1})
	case *integerType:
		return unroll(v.bounds)
	case *value.Hash:
		items = make([]value.Value, v.Len())
		for i, entry := range v.Entries {
			items[i] = value.NewArray(entry.Key, entry.Value)
		}
	case *value.String:
		if len(v.Text) > MaxItems {
			return nil, ErrTooMany
		}
		at := 0
		for character := range strings.SplitSeq(v.Text, "") {
			items = append(items, v.Slice(at, at+len(character)))
			at += len(character)
		}
	}
	return items, nil
}

func unroll(b bounds) ([]value.Value, error) {
	count := uint64(b.max - b.min + 1)
	if count > MaxItems {
		return nil, ErrTooMany
	}
	items := make([]value.Value, count)
	for i := range items {
		items[i] = value.Int(b.min + int64(i))
	}
	return items, nil
}
