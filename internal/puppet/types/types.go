// Package types is Puppet's type system: the data types, the rules between them, their constructors,
// and the values that exist only through those (Binary, Timestamp, SemVer, URI, objects, iterators).
//
// Types are immutable once built, and safe for concurrent use. An unknown value, at any depth, may be an
// instance of every type that its kinds allow. Checking an instance does not allocate, apart from filling a cache.
package types

import (
	"strings"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/names"
)

// Resolver finds the type for a name that is not built in: an alias or a resource type.
type Resolver func(name string) (value.Type, error)

// kind makes a struct a value.
type kind struct{}

// Kind implements value.Value.
func (kind) Kind() value.Kind { return value.KindType }

// plain is a type that takes no parameters.
type plain uint8

const (
	anyType plain = iota
	// unitType is the element type of what is empty. It is assignable to and from everything.
	unitType
	undefType
	defaultType
	scalarType
	scalarDataType
	binaryType
	semVerRangeType
	catalogEntryType
	typeSetType
)

var plainNames = [...]string{"Any", "Unit", "Undef", "Default", "Scalar", "ScalarData", "Binary", "SemVerRange", "CatalogEntry", "TypeSet"}

func (plain) Kind() value.Kind { return value.KindType }

func (t plain) Accepts(v value.Value) bool {
	switch v.Kind() {
	case value.KindUnknown:
		return mayBeInstance(t, v)
	case value.KindUndef:
		return t <= undefType
	case value.KindDefault:
		return t <= unitType || t == defaultType
	case value.KindBool, value.KindInt, value.KindFloat, value.KindString:
		return t <= unitType || t == scalarType || t == scalarDataType
	}
	switch v.(type) {
	case *value.Regexp, *Timestamp, *Timespan, *SemVer:
		return t <= unitType || t == scalarType
	case *SemVerRange:
		return t <= unitType || t == scalarType || t == semVerRangeType
	case *Binary:
		return t <= unitType || t == binaryType
	}
	return t <= unitType
}

func isUnknown(v value.Value) bool { return v.Kind() == value.KindUnknown }

func is[T value.Value](v value.Value) bool {
	_, ok := v.(T)
	return ok
}

// Any is the type of every value.
const Any = anyType

// The types as they are without parameters.
var (
	anyInteger    = &integerType{bounds: unbounded}
	anyFloat      = &rangeType{name: "Float"}
	anyNumeric    = &rangeType{name: "Numeric"}
	anyTimespan   = &rangeType{name: "Timespan"}
	anyTimestamp  = &rangeType{name: "Timestamp"}
	anyString     = &stringType{}
	anyBoolean    = &booleanType{}
	anyRegexp     = &regexpType{}
	anySemVer     = &semVerType{}
	anyURI        = &uriType{}
	anyArray      = &arrayType{element: anyType}
	anyHash       = &hashType{key: anyType, value: anyType}
	anyCollection = &collectionType{}
	anyIterable   = &wrapper{wrap: iterable}
	anyTypeType   = &wrapper{wrap: typeOf}
	anySensitive  = &wrapper{wrap: sensitive}
	anyObject     = &objectType{}
	noVariant     = &variantType{}

	dataType     = NewAlias("Data")
	richKeyType  = &Alias{name: "RichDataKey", target: &variantType{options: []value.Type{anyString, anyNumeric}}}
	richDataType = NewAlias("RichData")

	builtins = map[string]value.Type{}
)

func init() {
	dataType.target = &variantType{options: []value.Type{
		scalarDataType, undefType, &hashType{key: anyString, value: dataType}, &arrayType{element: dataType},
	}}
	richDataType.target = &variantType{options: []value.Type{
		scalarType, binaryType, anySensitive, anyTypeType, typeSetType, anyURI, anyObject, undefType, defaultType,
		&hashType{key: richKeyType, value: richDataType}, &arrayType{element: richDataType},
	}}
	for _, t := range []value.Type{
		anyType, undefType, defaultType, scalarType, scalarDataType, binaryType, semVerRangeType, catalogEntryType, typeSetType,
		anyInteger, anyFloat, anyNumeric, anyTimespan, anyTimestamp, anyString, anyBoolean, anyRegexp, anySemVer, anyURI,
		anyArray, anyHash, anyCollection, anyIterable, anyTypeType, anySensitive, anyObject, noVariant,
		dataType, richKeyType, richDataType, deferredType, errorType, annotationType,
		&enumType{}, &patternType{}, &tupleType{}, &structType{}, &callableType{}, &initType{}, &runtimeType{}, &Resource{}, &Class{},
		&wrapper{wrap: optional}, &wrapper{wrap: notUndef}, &wrapper{wrap: iterator}, Unresolved("UnresolvedReference"),
		&Alias{name: "Puppet::LookupContext", target: anyType},
		&Alias{name: "Puppet::LookupKey", target: richKeyType}, &Alias{name: "Puppet::LookupValue", target: richDataType},
	} {
		name := BaseName(t)
		builtins[name], builtins[strings.ToLower(name)] = t, t
	}
}

// Named returns the built-in type of that name, in any case.
func Named(name string) (value.Type, bool) {
	t, ok := builtins[name]
	if !ok {
		t, ok = builtins[names.Canonical(name)]
	}
	return t, ok
}

// BaseName is the name of a type without its parameters.
func BaseName(t value.Type) string {
	name, _, _ := strings.Cut(spell(t, brief), "[")
	return name
}

func equal(a, b value.Type) bool {
	if x, ok := a.(*Resource); ok {
		if y, ok := b.(*Resource); ok {
			return x.TypeName == y.TypeName && x.Title == y.Title
		}
	}
	return a == b || Assignable(a, b) && Assignable(b, a) || identical(a, b)
}

// identical reports whether two types are written alike.
func identical(a, b value.Type) bool { return a == b || spell(a, exact) == spell(b, exact) }

func (t plain) String() string           { return plainNames[t] }
func (t *integerType) String() string    { return spell(t, brief) }
func (t *rangeType) String() string      { return spell(t, brief) }
func (t *stringType) String() string     { return spell(t, brief) }
func (t *enumType) String() string       { return spell(t, brief) }
func (t *patternType) String() string    { return spell(t, brief) }
func (t *regexpType) String() string     { return spell(t, brief) }
func (t *booleanType) String() string    { return spell(t, brief) }
func (t *semVerType) String() string     { return spell(t, brief) }
func (t *uriType) String() string        { return spell(t, brief) }
func (t *arrayType) String() string      { return spell(t, brief) }
func (t *hashType) String() string       { return spell(t, brief) }
func (t *collectionType) String() string { return spell(t, brief) }
func (t *tupleType) String() string      { return spell(t, brief) }
func (t *structType) String() string     { return spell(t, brief) }
func (t *variantType) String() string    { return spell(t, brief) }
func (t *wrapper) String() string        { return spell(t, brief) }
func (t *initType) String() string       { return spell(t, brief) }
func (t *callableType) String() string   { return spell(t, brief) }
func (t *runtimeType) String() string    { return spell(t, brief) }
func (t *Alias) String() string          { return spell(t, expanded) }

func (t plain) Equal(other value.Type) bool           { return equal(t, other) }
func (t *integerType) Equal(other value.Type) bool    { return equal(t, other) }
func (t *rangeType) Equal(other value.Type) bool      { return equal(t, other) }
func (t *stringType) Equal(other value.Type) bool     { return equal(t, other) }
func (t *enumType) Equal(other value.Type) bool       { return equal(t, other) }
func (t *patternType) Equal(other value.Type) bool    { return equal(t, other) }
func (t *regexpType) Equal(other value.Type) bool     { return equal(t, other) }
func (t *booleanType) Equal(other value.Type) bool    { return equal(t, other) }
func (t *semVerType) Equal(other value.Type) bool     { return equal(t, other) }
func (t *uriType) Equal(other value.Type) bool        { return equal(t, other) }
func (t *arrayType) Equal(other value.Type) bool      { return equal(t, other) }
func (t *hashType) Equal(other value.Type) bool       { return equal(t, other) }
func (t *collectionType) Equal(other value.Type) bool { return equal(t, other) }
func (t *tupleType) Equal(other value.Type) bool      { return equal(t, other) }
func (t *structType) Equal(other value.Type) bool     { return equal(t, other) }
func (t *variantType) Equal(other value.Type) bool    { return equal(t, other) }
func (t *wrapper) Equal(other value.Type) bool        { return equal(t, other) }
func (t *initType) Equal(other value.Type) bool       { return equal(t, other) }
func (t *callableType) Equal(other value.Type) bool   { return equal(t, other) }
func (t *runtimeType) Equal(other value.Type) bool    { return equal(t, other) }
func (t *objectType) Equal(other value.Type) bool     { return equal(t, other) }
func (t *Alias) Equal(other value.Type) bool          { return equal(t, other) }
func (t *Resource) Equal(other value.Type) bool       { return equal(t, other) }
func (t *Class) Equal(other value.Type) bool          { return equal(t, other) }
