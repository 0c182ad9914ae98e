package types

import (
	"fmt"
	"strconv"
	"strings"

	"puppet-impact/internal/base/value"
)

type spelling uint8

const (
	// brief gives an alias or an object type by name.
	brief spelling = iota
	// exact also shows the text of a String that holds only one. It is for comparing, never for showing.
	exact
	// expanded gives the definitions of aliases, once each on any path.
	expanded
)

type speller struct {
	how  spelling
	open map[*Alias]bool
	// expansions is bounded, as aliases that use each other twice over spell out to any length.
	expansions int
}

const maxExpansions = 500

func spell(t value.Type, how spelling) string { return (&speller{how: how}).spell(t) }

func (s *speller) spell(t value.Type) string {
	name, params := s.split(t)
	if (is[*enumType](t) || is[*patternType](t)) && s.how != exact && value.HasSecret(t) {
		params = []string{value.Mask}
	}
	if len(params) == 0 {
		return name
	}
	return name + "[" + strings.Join(params, ", ") + "]"
}

// literals spells the parameters of a type, leaving out those that are nil.
func literals[T value.Value](s *speller, values ...T) (out []string) {
	for _, v := range values {
		if value.Value(v) != nil {
			out = append(out, s.literal(v))
		}
	}
	return out
}

func (s *speller) literal(v value.Value) string {
	switch v := v.(type) {
	case value.Type:
		return s.spell(v)
	case *value.Array:
		return "[" + strings.Join(literals(s, v.Items...), ", ") + "]"
	case *value.Hash:
		pairs := make([]string, v.Len())
		for i, entry := range v.Entries {
			pairs[i] = s.literal(entry.Key) + " => " + s.literal(entry.Value)
		}
		return "{" + strings.Join(pairs, ", ") + "}"
	case *value.String:
		return value.Quote(v.Text)
	case *Timespan, *Timestamp, *SemVer, *SemVerRange:
		return "'" + plainText(v) + "'"
	case *URI:
		return "URI(" + value.Quote(v.String()) + ")"
	}
	if v == value.Undef {
		return "undef"
	}
	return plainText(v)
}

// plainText is "${v}", secrets included, for a value that holds no unknown.
func plainText(v value.Value) string {
	if s, ok := value.Interpolate(v).(*value.String); ok {
		return s.Text
	}
	return value.Display(v)
}

func (b *bounds) params() []string {
	if b == nil || *b == unbounded {
		return nil
	}
	out := []string{"default"}
	if b.min != unbounded.min {
		out[0] = strconv.FormatInt(b.min, 10)
	}
	if b.max != unbounded.max {
		out = append(out, strconv.FormatInt(b.max, 10))
	}
	return out
}

func (s *speller) split(t value.Type) (name string, params []string) {
	switch t := t.(type) {
	case *arrayType:
		return "Array", s.sized(t.size, t.element)
	case *hashType:
		return "Hash", s.sized(t.size, t.key, t.value)
	case *collectionType:
		return "Collection", t.size.params()
	case *tupleType:
		if len(t.elements) > 0 {
			params = append(literals(s, t.elements...), t.size.params()...)
		}
		return "Tuple", params
	case *structType:
		return "Struct", s.members(t)
	case *variantType:
		return "Variant", literals(s, t.options...)
	case *wrapper:
		if text, ok := t.inner.(*stringType); ok && text.only != nil && t.wrap <= notUndef {
			return wrapNames[t.wrap], []string{value.Quote(text.only.Masked())}
		}
		return wrapNames[t.wrap], literals(s, t.inner)
	case *initType:
		return "Init", append(literals(s, t.target), literals(s, t.args...)...)
	case *callableType:
		return "Callable", s.callable(t)
	case *Alias:
		return s.alias(t), nil
	case *objectType:
		return s.object(t)
	}
	return s.splitSimple(t)
}

func (s *speller) splitSimple(t value.Type) (name string, params []string) {
	switch t := t.(type) {
	case *integerType:
		return "Integer", t.params()
	case *rangeType:
		return t.name, s.ends(t)
	case *stringType:
		if s.how == exact && t.only != nil {
			return "String", literals(s, t.only)
		}
		return "String", t.size.params()
	case *enumType:
		params = literals(s, value.Strings(t.values).Items...)
		if t.anyCase {
			params = append(params, "true")
		}
		return "Enum", params
	case *patternType:
		for _, pattern := range t.patterns {
			params = append(params, (&value.Regexp{Regexp: pattern}).String())
		}
		return "Pattern", params
	case *regexpType:
		if t.pattern != nil {
			params = literals(s, &value.Regexp{Regexp: t.pattern})
		}
		return "Regexp", params
	case *booleanType:
		return "Boolean", literals(s, t.only)
	case *semVerType:
		return "SemVer", literals(s, t.ranges...)
	case *uriType:
		if len(t.parts) > 0 {
			params = literals(s, value.NewHash(t.parts...))
		}
		return "URI", params
	case *runtimeType:
		if t.unresolved {
			return "TypeReference", literals(s, t.params...)
		}
		if params = literals(s, t.params...); params != nil {
			params[0] = plainText(t.params[0])
		}
		return "Runtime", params
	case *Resource:
		if t.TypeName == "" {
			return "Resource", nil
		} else if t.Title != "" {
			params = []string{value.Quote(t.Title)}
		}
		return t.TypeName, params
	case *Class:
		return "Class", strings.Fields(t.Name)
	}
	return t.String(), nil
}

func (s *speller) sized(size *bounds, inner ...value.Type) []string {
	switch {
	case size.or(anySize).max == 0:
		return size.params()
	case size == nil && every(inner, func(t value.Type) bool { return t == anyType }):
		return nil
	}
	return append(literals(s, inner...), size.params()...)
}

func (s *speller) ends(t *rangeType) []string {
	switch {
	case t.from == nil && t.to != nil:
		return literals(s, value.Value(value.Default), t.to)
	case t.name != "Float" && t.to != nil && inOrder(t.to, t.from):
		return literals(s, t.from)
	}
	return literals(s, t.from, t.to)
}

func (s *speller) members(t *structType) []string {
	if len(t.members) == 0 {
		return nil
	}
	pairs := make([]string, len(t.members))
	for i, m := range t.members {
		key := value.Quote(m.name)
		if implied := Assignable(m.value, undefType); m.optional && !implied {
			key = "Optional[" + key + "]"
		} else if implied && !m.optional {
			key = "NotUndef[" + key + "]"
		}
		pairs[i] = key + " => " + s.spell(m.value)
	}
	return []string{"{" + strings.Join(pairs, ", ") + "}"}
}

func (s *speller) callable(t *callableType) (params []string) {
	if t.params != nil {
		for _, param := range t.params.elements {
			if param != unitType {
				params = append(params, s.spell(param))
			}
		}
		params = append(append(params, t.params.size.params()...), literals(s, t.block)...)
	}
	if t.returns != nil {
		return []string{"[" + strings.Join(params, ", ") + "]", s.spell(t.returns)}
	}
	return params
}

func (s *speller) alias(t *Alias) string {
	if s.how != expanded || s.open[t] || s.expansions == maxExpansions || t.target == nil || builtins[t.name] == value.Type(t) {
		return t.name
	}
	if object, ok := t.target.(*objectType); ok && object.name == t.name {
		return s.spell(object)
	}
	if s.open == nil {
		s.open = map[*Alias]bool{}
	}
	s.open[t] = true
	s.expansions++
	defer delete(s.open, t)
	return fmt.Sprintf("%s = %s", t.name, s.spell(t.target))
}
