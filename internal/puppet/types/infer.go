package types

import (
	"slices"

	"puppet-impact/internal/base/value"
)

// Inference is how much of a value its inferred type keeps.
type Inference uint8

// The levels of Puppet's type function.
const (
	// Detailed gives each item of a collection its own type.
	Detailed Inference = iota
	// Reduced gives the items of a collection their common type.
	Reduced
	// Generalized is Reduced without sizes and ranges.
	Generalized
)

// Of returns the type of v. That of an unknown which is not text is assignable to every type.
func Of(v value.Value, level Inference) value.Type {
	if level == Generalized {
		return generalize(Of(v, Reduced))
	}
	switch v := v.(type) {
	case *value.Array:
		if len(v.Items) > 0 && level == Detailed {
			return &tupleType{elements: typesOf(v.Items, level)}
		}
		return newArray(unite(v.Items, level), exactly(len(v.Items)))
	case *value.Hash:
		return ofHash(v, level)
	case *SemVer:
		if level == Detailed {
			return &semVerType{ranges: []*SemVerRange{rangeBetween(v, v, false)}}
		}
		return anySemVer
	}
	return ofSingle(v)
}

func ofSingle(v value.Value) value.Type {
	switch v := v.(type) {
	case *value.String:
		return &stringType{only: v}
	case value.Int:
		return &integerType{bounds: bounds{int64(v), int64(v)}}
	case value.Float:
		return &rangeType{name: "Float", from: v, to: v}
	case value.Bool:
		return &booleanType{only: v}
	case *value.Regexp:
		if v.IsSecret() {
			return anyRegexp
		}
		return &regexpType{pattern: v.Regexp}
	case *value.Sensitive:
		return newWrapper(sensitive, Of(v.Value, Reduced))
	case *value.Deferred:
		return deferredType
	case value.Type:
		return newWrapper(typeOf, v)
	case *Timespan:
		return &rangeType{name: "Timespan", from: v, to: v}
	case *Timestamp:
		return &rangeType{name: "Timestamp", from: v, to: v}
	case *Binary:
		return binaryType
	case *SemVerRange:
		return semVerRangeType
	case *URI:
		return v.exactType()
	case *Object:
		return v.exactType()
	case *Iterator:
		return newWrapper(iterator, v.elementType())
	case *value.Unknown:
		if v.Parts != nil {
			return anyString
		}
		return unitType
	}
	if v == value.Default {
		return defaultType
	}
	return undefType
}

func typesOf(values []value.Value, level Inference) []value.Type {
	out := make([]value.Type, len(values))
	for i, v := range values {
		out[i] = Of(v, level)
	}
	return out
}

func ofHash(hash *value.Hash, level Inference) value.Type {
	var keys, values []value.Value
	var members []member
	for _, entry := range hash.Entries {
		keys = append(keys, entry.Key)
		values = append(values, entry.Value)
		if name, ok := entry.Key.(*value.String); ok && name.Text != "" && !name.IsSecret() {
			members = append(members, member{name: name.Text})
		}
	}
	if level != Detailed || len(members) == 0 || len(members) < len(keys) {
		return newHash(unite(keys, level), unite(values, level), exactly(hash.Len()))
	}
	for i := range members {
		members[i].value = Of(values[i], level)
	}
	return &structType{members: members}
}

// unite returns one type for all of values.
func unite(values []value.Value, level Inference) value.Type {
	if level == Detailed {
		return newVariant(typesOf(values, level)...)
	}
	// Merging strings pair by pair would sort the Enum once for each.
	if len(values) > 2 && every(values, func(v value.Value) bool { return is[*value.String](v) && !value.HasSecret(v) }) {
		if enum := newEnum(texts(values), false); len(enum.values) > 1 {
			return enum
		}
	}
	var united value.Type = unitType
	for _, v := range values {
		united = common(united, Of(v, level))
	}
	return united
}

// common returns the narrowest type that Puppet finds for both a and b.
func common(a, b value.Type) value.Type {
	switch {
	// Puppet passes over undef here, so [1, undef] is an Array[Integer].
	case a == unitType, a == undefType && b != unitType:
		return b
	case b == undefType, Assignable(a, b):
		return a
	case Assignable(b, a):
		return b
	}
	if t := commonOfKin(a, b); t != nil {
		return t
	}
	for _, t := range []value.Type{anyNumeric, scalarDataType, scalarType, dataType, richDataType} {
		if Assignable(t, a) && Assignable(t, b) {
			return t
		}
	}
	return anyType
}

// commonOfKin returns nil unless a and b are the same sort of type.
func commonOfKin(a, b value.Type) value.Type {
	if x, y := listed(a), listed(b); x != nil && y != nil {
		return newEnum(slices.Concat(x, y), false)
	}
	if x, y, ok := both[*stringType](a, b); ok && x.size != nil && y.size != nil {
		size := x.size.union(*y.size)
		return &stringType{size: &size}
	}
	if Assignable(anyString, a) && Assignable(anyString, b) {
		return anyString
	}
	if x, y, ok := both[*integerType](a, b); ok {
		return &integerType{bounds: x.union(y.bounds)}
	}
	if x, y, ok := both[*rangeType](a, b); ok && x.name == "Float" && y.name == "Float" {
		return &rangeType{name: "Float", from: outermost(x.from, y.from, -1), to: outermost(x.to, y.to, 1)}
	}
	if x, y, ok := both[*arrayType](a, b); ok {
		return newArray(common(x.element, y.element), nil)
	}
	if x, y, ok := both[*hashType](a, b); ok {
		return newHash(common(x.key, y.key), common(x.value, y.value), nil)
	}
	if x, y, ok := both[*wrapper](a, b); ok && x.wrap == typeOf && y.wrap == typeOf {
		return newWrapper(typeOf, common(x.inner, y.inner))
	}
	if x, y, ok := both[*Resource](a, b); ok && x.TypeName == y.TypeName {
		return &Resource{TypeName: x.TypeName}
	} else if ok {
		return &Resource{}
	}
	if _, _, ok := both[*Class](a, b); ok {
		return &Class{}
	}
	if _, _, ok := both[*regexpType](a, b); ok {
		return anyRegexp
	}
	return nil
}

func both[T value.Type](a, b value.Type) (x, y T, ok bool) {
	if x, ok = a.(T); ok {
		y, ok = b.(T)
	}
	return x, y, ok
}

// listed returns the texts of a type that has few. A secret is never listed, since types are printed.
func listed(t value.Type) []string {
	switch t := t.(type) {
	case *enumType:
		if !t.IsSecret() {
			return t.values
		}
	case *stringType:
		if t.only != nil && !t.only.IsSecret() {
			return []string{t.only.Text}
		}
	}
	return nil
}

func outermost(a, b value.Value, direction int) value.Value {
	if a == nil || b == nil {
		return nil
	}
	if inOrder(a, b) == (direction > 0) {
		return b
	}
	return a
}

// generalize drops sizes, ranges and single values.
func generalize(t value.Type) value.Type {
	switch t := t.(type) {
	case *integerType:
		return anyInteger
	case *rangeType:
		return &rangeType{name: t.name}
	case *stringType:
		return anyString
	case *booleanType:
		return anyBoolean
	case *uriType:
		return anyURI
	case *collectionType:
		return anyCollection
	case *enumType:
		lengths := t.lengths()
		if len(t.values) > 0 {
			return &stringType{size: &lengths}
		}
		return anyString
	case *arrayType:
		return newArray(generalize(t.element), nil)
	case *hashType:
		if t.size.or(anySize).max == 0 {
			return t
		}
		return newHash(generalize(t.key), generalize(t.value), nil)
	case *objectType:
		return t.unfiltered()
	}
	return mapInner(t, generalize)
}
