package types

import (
	"slices"

	"puppet-impact/internal/base/value"
)

// checkUnknown checks an unknown by the kinds that it can have. An unknown String is certainly an instance of
// Variant[String, Integer], certainly not one of Sensitive[String], and maybe one of Pattern[/^a/].
func checkUnknown(t value.Type, unknown *value.Unknown) Answer {
	kinds := unknown.Kinds()
	switch {
	case kinds == value.AnyKind && Assignable(t, anyType):
		return Yes
	case kinds == value.AnyKind:
		return Maybe
	case kinds&KindsOf(t) == 0:
		return No
	}
	for kind := range value.KindUnknown {
		if !kinds.Has(kind) {
			continue
		}
		possible := typeOfKind(kind)
		if slices.ContainsFunc(unknown.Parts, is[*value.String]) {
			possible = &stringType{size: &bounds{1, anySize.max}}
		}
		if !Assignable(t, possible) {
			return Maybe
		}
	}
	return Yes
}

// mayBeInstance reports whether v is an unknown that can be an instance of t.
func mayBeInstance(t value.Type, v value.Value) bool {
	unknown, ok := v.(*value.Unknown)
	return ok && checkUnknown(t, unknown) != No
}

// typeOfKind returns a type that accepts every value of a kind.
func typeOfKind(kind value.Kind) value.Type {
	switch kind {
	case value.KindUndef:
		return undefType
	case value.KindDefault:
		return defaultType
	case value.KindBool:
		return anyBoolean
	case value.KindInt:
		return anyInteger
	case value.KindFloat:
		return anyFloat
	case value.KindString:
		return anyString
	case value.KindArray:
		return anyArray
	case value.KindHash:
		return anyHash
	case value.KindRegexp:
		return anyRegexp
	case value.KindSensitive:
		return anySensitive
	case value.KindDeferred:
		return deferredType
	case value.KindType:
		return anyTypeType
	}
	return newWrapper(notUndef, nil)
}

func describeKinds(kinds value.Kinds) string {
	var names []string
	for kind := range value.KindUnknown {
		if kinds.Has(kind) {
			names = append(names, BaseName(typeOfKind(kind)))
		}
	}
	return either(names)
}

// KindsOf returns the kinds that an instance of t can have. It may hold too many, and never too few.
func KindsOf(t value.Type) value.Kinds {
	switch t := Unalias(t).(type) {
	case plain:
		return t.kinds()
	case *booleanType:
		return value.KindsOf(value.KindBool)
	case *integerType:
		return value.KindsOf(value.KindInt)
	case *rangeType:
		return t.kinds()
	case *stringType, *enumType, *patternType:
		return value.KindsOf(value.KindString)
	case *arrayType, *tupleType:
		return value.KindsOf(value.KindArray)
	case *hashType, *structType:
		return value.KindsOf(value.KindHash)
	case *collectionType:
		return value.KindsOf(value.KindArray, value.KindHash)
	case *regexpType:
		return value.KindsOf(value.KindRegexp)
	case *semVerType, *uriType:
		return value.KindsOf(value.KindRich)
	case *objectType:
		return value.KindsOf(value.KindRich, value.KindDeferred, value.KindType)
	case *variantType:
		var kinds value.Kinds
		for _, option := range t.options {
			kinds |= KindsOf(option)
		}
		return kinds
	case *wrapper:
		return t.kinds()
	}
	return value.AnyKind
}

func (t plain) kinds() value.Kinds {
	scalarData := value.KindsOf(value.KindBool, value.KindInt, value.KindFloat, value.KindString)
	switch t {
	case undefType:
		return value.KindsOf(value.KindUndef)
	case defaultType:
		return value.KindsOf(value.KindDefault)
	case scalarDataType:
		return scalarData
	case scalarType:
		return scalarData | value.KindsOf(value.KindRegexp, value.KindRich)
	case binaryType, semVerRangeType:
		return value.KindsOf(value.KindRich)
	}
	return value.AnyKind
}

func (t *rangeType) kinds() value.Kinds {
	switch t.name {
	case "Numeric":
		return value.KindsOf(value.KindInt, value.KindFloat)
	case "Float":
		return value.KindsOf(value.KindFloat)
	}
	return value.KindsOf(value.KindRich)
}

func (t *wrapper) kinds() value.Kinds {
	undef := value.KindsOf(value.KindUndef)
	inner := value.AnyKind
	if t.inner != nil && t.wrap <= notUndef {
		inner = KindsOf(t.inner)
	}
	switch t.wrap {
	case optional:
		return inner | undef
	case notUndef:
		return inner &^ undef
	case typeOf:
		return value.KindsOf(value.KindType)
	case sensitive:
		return value.KindsOf(value.KindSensitive)
	}
	return value.KindsOf(value.KindInt, value.KindString, value.KindArray, value.KindHash, value.KindType, value.KindRich)
}

// UnknownInstance returns an unknown with the knowledge that it is an instance of t.
func UnknownInstance(t value.Type, unknown *value.Unknown) value.Value {
	inner, isSensitive := unwrap(Unalias(t), sensitive)
	switch {
	case !isSensitive:
		return unknown.Within(KindsOf(t))
	case inner == nil:
		return value.NewSensitive(unknown)
	}
	return value.NewSensitive(UnknownInstance(inner, unknown))
}

// Assumption returns what is taken for granted when v, for which Check answers Maybe, is let through as an
// instance of t. The same type and value give the same assumption, wherever they meet.
func Assumption(t value.Type, v value.Value) value.Assumption {
	return value.Assume("be "+withArticle(spell(t, brief)), value.Derive("instance of", t, v))
}

// NotImitated returns the result of an operation that Puppet does in a way of its own, which we do not follow.
func NotImitated(operation string, operands ...value.Value) *value.Unknown {
	cause := &value.Cause{
		Source: value.UnrunRuby, What: operation, Why: "Puppet has rules for it that are not imitated here", Remedy: "write it in another way",
	}
	return value.NewUnknown(cause, operation, operands...)
}

// HoldsType reports whether v is a collection with a type or a reference in it.
func HoldsType(v value.Value) (holds bool) {
	if is[*value.Array](v) || is[*value.Hash](v) {
		value.Leaves(v, func(leaf value.Value) { holds = holds || leaf.Kind() == value.KindType })
	}
	return holds
}
