package types

import (
	"fmt"
	"slices"
	"strings"

	"puppet-impact/internal/base/value"
)

// Label names the type of v with its article, as in "an Integer".
func Label(v value.Value) string { return withArticle(BaseName(Of(v, Generalized))) }

func withArticle(name string) string {
	if strings.ContainsAny(name[:1], "AEIO") || name == "Undef" {
		return "an " + name
	}
	return "a " + name
}

// Mismatch says why t does not accept v, as in "expects an Integer value, got String" or
// "entry 'port' expects ...". It shows no secret.
func Mismatch(t value.Type, v value.Value) string {
	if unknown, ok := v.(*value.Unknown); ok {
		return fmt.Sprintf("expects %s value, got %s", withArticle(described(t)), describeKinds(unknown.Kinds()))
	}
	options := alternatives(t, nil)
	// Of several options, the only one of the value's own sort is what the author meant.
	kin := slices.DeleteFunc(slices.Clone(options), func(option value.Type) bool { return !sameSort(option, v) })
	if len(kin) == 1 {
		if inside := mismatchInside(kin[0], v); inside != "" {
			return inside
		}
	}
	if s, ok := v.(*value.String); ok && slices.ContainsFunc(kin, func(t value.Type) bool { return !is[*stringType](t) }) {
		return fmt.Sprintf("expects a match for %s, got %s", described(t), value.Inspect(s))
	}
	got := BaseName(Of(v, Detailed))
	if s, ok := v.(*value.String); ok && len(kin) > 0 {
		got = value.Inspect(s)
	} else if len(kin) > 0 {
		got = spell(Of(v, Reduced), brief)
	}
	if len(options) < 2 || is[*Alias](t) {
		return fmt.Sprintf("expects %s value, got %s", withArticle(described(t)), got)
	}
	return fmt.Sprintf("expects a value of type %s, got %s", either(literals(&speller{}, options...)), got)
}

// described spells out an alias if that is short enough to help.
func described(t value.Type) string {
	const longest = 160
	if text := t.String(); len(text) <= longest {
		return text
	}
	return spell(t, brief)
}

func either(names []string) string {
	last := len(names) - 1
	if last < 2 {
		return strings.Join(names, " or ")
	}
	return strings.Join(names[:last], ", ") + ", or " + names[last]
}

// alternatives appends the types between which t leaves a choice.
func alternatives(t value.Type, out []value.Type) []value.Type {
	switch t := Unalias(t).(type) {
	case *variantType:
		for _, option := range t.options {
			out = alternatives(option, out)
		}
		return out
	case *wrapper:
		if t.wrap == optional && t.inner != nil {
			return alternatives(t.inner, append(out, undefType))
		}
	}
	return append(out, Unalias(t))
}

func sameSort(t value.Type, v value.Value) bool {
	switch t := t.(type) {
	case *stringType, *enumType, *patternType:
		return is[*value.String](v)
	case *arrayType, *tupleType:
		return is[*value.Array](v)
	case *hashType, *structType:
		return is[*value.Hash](v)
	case *wrapper:
		return t.wrap > notUndef && newWrapper(t.wrap, nil).Accepts(v)
	}
	return generalize(t).Accepts(v)
}

// mismatchInside finds the item of a collection that is wrong. It is "" for other types.
func mismatchInside(t value.Type, v value.Value) string {
	switch t := t.(type) {
	case *arrayType:
		return mismatchInside(&tupleType{elements: []value.Type{t.element}, size: new(t.size.or(anySize))}, v)
	case *tupleType:
		items := v.(*value.Array).Items
		if size := t.lengths(); !size.holds(len(items)) {
			return wrongSize(size, len(items))
		}
		for i, item := range items {
			if !t.at(i).Accepts(item) {
				return fmt.Sprintf("index %d %s", i, Mismatch(t.at(i), item))
			}
		}
	case *hashType:
		hash := v.(*value.Hash)
		if !t.size.holds(hash.Len()) {
			return wrongSize(*t.size, hash.Len())
		}
		for _, entry := range hash.Entries {
			if !t.key.Accepts(entry.Key) {
				return fmt.Sprintf("key of entry %s %s", value.Inspect(entry.Key), Mismatch(t.key, entry.Key))
			} else if !t.value.Accepts(entry.Value) {
				return fmt.Sprintf("entry %s %s", value.Inspect(entry.Key), Mismatch(t.value, entry.Value))
			}
		}
	case *structType:
		return t.mismatch(v.(*value.Hash), value.Type.Accepts)
	}
	return ""
}

func (t *structType) mismatch(hash *value.Hash, accepts func(value.Type, value.Value) bool) string {
	for _, entry := range hash.Entries {
		if name, ok := entry.Key.(*value.String); !ok || t.find(name.Text) == nil {
			return "unrecognized key " + value.Inspect(entry.Key)
		}
	}
	for _, m := range t.members {
		if field := hash.Field(m.name); field == nil && !m.optional {
			return "expects a value for key " + value.Quote(m.name)
		} else if field != nil && !accepts(m.value, field) {
			return fmt.Sprintf("entry %s %s", value.Quote(m.name), Mismatch(m.value, field))
		}
	}
	return ""
}

func wrongSize(size bounds, got int) string {
	return fmt.Sprintf("expects size to be %s, got %d", size.inWords(), got)
}

func (b bounds) inWords() string {
	switch {
	case b.min == b.max:
		return fmt.Sprint(b.min)
	case b.max == anySize.max:
		return fmt.Sprintf("at least %d", b.min)
	case b.min == 0:
		return fmt.Sprintf("at most %d", b.max)
	}
	return fmt.Sprintf("between %d and %d", b.min, b.max)
}

// Tolerates reports whether a parameter of a class, define or template takes v. Puppet refuses such a value
// only if it can describe the mismatch, and it finds none where the type has an Optional or a Variant without parameters.
func Tolerates(t value.Type, v value.Value) bool {
	if variant, ok := Unalias(t).(*variantType); ok && len(variant.options) == 0 {
		return true
	}
	return t.Accepts(v) || slices.ContainsFunc(alternatives(t, nil), func(option value.Type) bool {
		inner, isOptional := unwrap(option, optional)
		return isOptional && inner == nil || toleratesInside(option, v)
	})
}

func toleratesInside(t value.Type, v value.Value) bool {
	if !sameSort(t, v) {
		return false
	}
	switch t := t.(type) {
	case *arrayType:
		return toleratesInside(&tupleType{elements: []value.Type{t.element}, size: new(t.size.or(anySize))}, v)
	case *tupleType:
		items := v.(*value.Array).Items
		for i, item := range items {
			if !Tolerates(t.at(i), item) {
				return false
			}
		}
		return new(t.lengths()).holds(len(items))
	case *hashType:
		hash := v.(*value.Hash)
		return t.size.holds(hash.Len()) &&
			!slices.ContainsFunc(hash.Entries, func(e value.Entry) bool { return !Tolerates(t.key, e.Key) || !Tolerates(t.value, e.Value) })
	case *structType:
		return t.mismatch(v.(*value.Hash), Tolerates) == ""
	}
	return false
}
