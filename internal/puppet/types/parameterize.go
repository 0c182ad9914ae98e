package types

import (
	"errors"
	"fmt"
	"slices"

	"puppet-impact/internal/base/limit"
	"puppet-impact/internal/base/regex"
	"puppet-impact/internal/base/value"
)

// Parameterize returns t[args...]. That is a type, except that several titles give an array of
// references, an undef title gives undef, and an unknown parameter gives an unknown.
func Parameterize(t value.Type, args []value.Value) (value.Value, error) {
	if len(args) == 0 {
		return nil, fmt.Errorf("%s[] needs at least one argument", BaseName(t))
	}
	if value.TaintOfAll(args)&value.HoldsUnknown != 0 {
		return value.Derive("[]", append([]value.Value{t}, args...)...), nil
	}
	switch t := t.(type) {
	case *Resource:
		return t.with(args)
	case *Class:
		return t.with(args)
	case *runtimeType:
		if t.unresolved {
			return nil, fmt.Errorf("Resource type not found: %s", plainText(t.params[0]))
		}
	}
	result, err := withParams(t, args)
	if err != nil {
		return nil, fmt.Errorf("%s[] %w", BaseName(t), err)
	}
	// A loop can double a type on each turn, and every later use would have to walk all of it.
	if len(spell(result, exact)) > maxSpelling {
		return nil, limit.Errorf("refusing to build a type that takes more than %d bytes to write", maxSpelling)
	}
	return result, nil
}

const maxSpelling = 1 << 20

func flatten(args []value.Value) []value.Value {
	return value.Flatten(make([]value.Value, 0, len(args)), value.NewArray(args...))
}

func withParams(t value.Type, given []value.Value) (value.Type, error) {
	args := flatten(given)
	switch t := t.(type) {
	case *integerType:
		limits, err := boundsOf(args)
		return &integerType{bounds: limits}, err
	case *rangeType:
		return t.with(args)
	case *stringType:
		size, err := sizeFrom(args)
		return &stringType{size: size}, err
	case *enumType:
		return enumOf(args)
	case *patternType:
		patterns, err := patternsOf(args)
		return &patternType{secrecy: secrecyOf(args), patterns: patterns}, err
	case *regexpType:
		patterns, err := patternsOf(args)
		if err != nil || len(args) > 1 || is[value.Type](args[0]) {
			return nil, errors.New("takes one String or Regexp")
		}
		return &regexpType{pattern: patterns[0]}, nil
	case *booleanType:
		only, err := one[value.Bool](args, "Boolean")
		return &booleanType{only: only}, err
	case *semVerType:
		return semVerTypeOf(args)
	case *uriType:
		return uriTypeOf(args)
	case *runtimeType:
		if len(args) != 2 || !every(args, is[*value.String]) {
			return nil, errors.New("takes two strings")
		}
		return &runtimeType{params: args}, nil
	case *objectType:
		return t.with(args)
	case *callableType:
		return callableOf(given)
	case *initType:
		target, err := one[value.Type](given[:1], "type")
		return &initType{target: target, args: slices.Clone(given[1:])}, err
	}
	return containerOf(t, args)
}

func containerOf(t value.Type, args []value.Value) (value.Type, error) {
	switch t := t.(type) {
	case *collectionType:
		size, err := sizeFrom(args)
		return &collectionType{size: size}, err
	case *arrayType:
		inner, size, err := typesAndSize(args, 1)
		return newArray(inner[0], size), err
	case *hashType:
		inner, size, err := typesAndSize(args, 2)
		return newHash(inner[0], inner[1], size), err
	case *tupleType:
		tuple, err := tupleOf(args)
		if err == nil && len(tuple.elements) == 0 {
			err = errors.New("needs at least one type")
		}
		return tuple, err
	case *structType:
		return structOf(args)
	case *variantType:
		options, err := some[value.Type](args, "type")
		return newVariant(options...), err
	case *wrapper:
		if text, err := one[*value.String](args, "String"); err == nil && t.wrap <= notUndef {
			return newWrapper(t.wrap, &stringType{only: text}), nil
		}
		inner, err := one[value.Type](args, "type")
		return newWrapper(t.wrap, inner), err
	}
	return nil, errNoParameters
}

var errNoParameters = errors.New("is not allowed: the type takes no parameters")

// each returns the arguments as values of one Go type.
func each[T value.Value](args []value.Value, wanted string) ([]T, error) {
	out := make([]T, len(args))
	for i, arg := range args {
		var ok bool
		out[i], ok = arg.(T)
		if !ok {
			return nil, fmt.Errorf("cannot use %s where a %s is expected", Of(arg, Generalized), wanted)
		}
	}
	return out, nil
}

func some[T value.Value](args []value.Value, wanted string) ([]T, error) {
	if len(args) == 0 {
		return nil, fmt.Errorf("needs at least one %s", wanted)
	}
	return each[T](args, wanted)
}

func one[T value.Value](args []value.Value, wanted string) (only T, err error) {
	if len(args) != 1 {
		return only, fmt.Errorf("takes 1 argument, got %d", len(args))
	}
	list, err := each[T](args, wanted)
	if err != nil {
		return only, err
	}
	return list[0], nil
}

var errBackwards = errors.New("has a 'from' that is greater than its 'to'")

func boundsOf(args []value.Value) (bounds, error) {
	if len(args) != 1 && len(args) != 2 {
		return unbounded, fmt.Errorf("takes 1 or 2 limits, got %d", len(args))
	}
	ends := [2]int64{unbounded.min, unbounded.max}
	for i, arg := range args {
		if n, ok := arg.(value.Int); ok {
			ends[i] = int64(n)
		} else if arg != value.Default {
			return unbounded, fmt.Errorf("cannot use %s where an Integer or default is expected", Of(arg, Generalized))
		}
	}
	if ends[0] > ends[1] {
		return unbounded, errBackwards
	}
	return bounds{ends[0], ends[1]}, nil
}

func sizeFrom(args []value.Value) (*bounds, error) {
	limits, err := boundsOf(args)
	if integer, notOne := one[*integerType](args, "type"); notOne == nil {
		limits = integer.bounds
		err = nil
	}
	return &bounds{max(0, limits.min), max(0, limits.max)}, err
}

// typesAndSize reads count types and an optional size, or two limits alone.
func typesAndSize(args []value.Value, count int) (inner []value.Type, size *bounds, err error) {
	inner = []value.Type{anyType, anyType}
	if len(args) != 2 || is[value.Type](args[0]) {
		given, err := each[value.Type](args[:min(count, len(args))], "type")
		if len(given) < count && err == nil {
			err = fmt.Errorf("takes %d to %d arguments, got %d", count, count+2, len(args))
		}
		copy(inner, given)
		if err != nil || len(args) == count {
			return inner, nil, err
		}
		args = args[count:]
	}
	size, err = sizeFrom(args)
	return inner, size, err
}

func (t *rangeType) with(args []value.Value) (value.Type, error) {
	if t.name == "Numeric" {
		return nil, errNoParameters
	}
	if len(args) != 1 && len(args) != 2 {
		return nil, fmt.Errorf("takes 1 or 2 limits, got %d", len(args))
	}
	var ends [2]value.Value
	for i, arg := range args {
		if arg == value.Default || arg == value.Undef && t.name != "Float" {
			continue
		}
		if t.name == "Float" && !anyNumeric.Accepts(arg) {
			return nil, fmt.Errorf("cannot use %s where a number or default is expected", Of(arg, Generalized))
		}
		var err error
		ends[i], err = New(&rangeType{name: t.name}, args[i:i+1])
		if err != nil {
			return nil, err
		}
	}
	if ends[0] != nil && ends[1] != nil && !inOrder(ends[0], ends[1]) {
		return nil, errBackwards
	}
	return &rangeType{name: t.name, from: ends[0], to: ends[1]}, nil
}

func enumOf(args []value.Value) (value.Type, error) {
	anyCase := false
	if last := len(args) - 1; last >= 0 && is[value.Bool](args[last]) {
		anyCase = args[last] == value.True
		args = args[:last]
	}
	if _, err := some[*value.String](args, "String"); err != nil {
		return nil, err
	}
	enum := newEnum(texts(args), anyCase)
	enum.secrecy = secrecyOf(args)
	return enum, nil
}

func texts(values []value.Value) []string {
	out := make([]string, len(values))
	for i, v := range values {
		out[i] = plainText(v)
	}
	return out
}

// CompileRegexp compiles a string as a regular expression. An error does not show a secret pattern.
func CompileRegexp(source *value.String, flags regex.Flags) (*regex.Regexp, error) {
	pattern, err := regex.Compile(source.Text, flags)
	if err != nil && source.IsSecret() {
		return nil, fmt.Errorf("invalid regular expression %s", value.Inspect(source))
	}
	return pattern, err
}

func patternsOf(args []value.Value) (patterns []*regex.Regexp, err error) {
	for _, arg := range args {
		switch arg := arg.(type) {
		case *value.Regexp:
			patterns = append(patterns, arg.Regexp)
		case *value.String:
			pattern, err := CompileRegexp(arg, 0)
			if err != nil {
				return nil, err
			}
			patterns = append(patterns, pattern)
		case *patternType, *regexpType:
			more, _ := Patterns(arg.(value.Type))
			patterns = append(patterns, more...)
		default:
			return nil, fmt.Errorf("cannot use %s where a String or Regexp is expected", Of(arg, Generalized))
		}
	}
	if len(args) == 0 {
		err = errors.New("needs at least one pattern")
	}
	return patterns, err
}

// tupleOf reads types, then up to two limits.
func tupleOf(args []value.Value) (t *tupleType, err error) {
	t = &tupleType{}
	end := len(args)
	for end > max(0, len(args)-2) && (is[value.Int](args[end-1]) || args[end-1] == value.Default) {
		end--
	}
	t.elements, err = each[value.Type](args[:end], "type")
	if err == nil && end < len(args) {
		t.size, err = sizeFrom(args[end:])
	}
	return t, err
}

func structOf(args []value.Value) (value.Type, error) {
	hash, err := one[*value.Hash](args, "Hash")
	if err != nil {
		return nil, err
	}
	t := &structType{}
	for _, entry := range hash.Entries {
		valueType, err := one[value.Type]([]value.Value{entry.Value}, "type")
		if err != nil {
			return nil, err
		}
		m := member{value: valueType}
		var names []string
		switch key := entry.Key.(type) {
		case *value.String:
			names = []string{key.Text}
			m.optional = Assignable(valueType, undefType)
		case *wrapper:
			m.optional = key.wrap == optional
			if key.wrap <= notUndef {
				names = listed(key.inner)
			}
		case value.Type:
			names = listed(key)
		}
		if len(names) != 1 || names[0] == "" {
			return nil, fmt.Errorf("cannot use %s as a key: it must be one non-empty String", value.Inspect(entry.Key))
		}
		m.name = names[0]
		t.members = append(t.members, m)
	}
	return t, nil
}
