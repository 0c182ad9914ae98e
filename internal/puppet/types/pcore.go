package types

import (
	"puppet-impact/internal/base/value"
)

// Data returns a type as a catalog holds it: an object of Puppet's Pcore model, without the attributes that
// have their defaults. Puppet cannot write a recursive alias; here its repetition is only a name.
func Data(t value.Type) value.Value { return (&describer{open: map[*Alias]bool{}}).data(t) }

type describer struct {
	open       map[*Alias]bool
	expansions int
}

type attributeValue struct {
	name  string
	value value.Value // nil leaves it out
}

func (d *describer) hash(attributes ...attributeValue) *value.Hash {
	var hash value.HashBuilder
	for _, a := range attributes {
		if a.value != nil {
			hash.Set(value.Str(a.name), d.data(a.value))
		}
	}
	return hash.Hash()
}

func (d *describer) object(name string, attributes ...attributeValue) value.Value {
	return d.hash(append([]attributeValue{{"__ptype", value.Str("Pcore::" + name)}}, attributes...)...)
}

func (d *describer) data(v value.Value) value.Value {
	switch v := v.(type) {
	case *Alias:
		return d.alias(v)
	case *objectType:
		return d.object("ObjectType", attributeValue{"_pcore_init_hash", v.definition()})
	case *Resource:
		return d.object("ResourceType", attributeValue{"type_name", textOrNil(v.TypeName)}, attributeValue{"title", textOrNil(v.Title)})
	case value.Type:
		return d.object(BaseName(v)+"Type", d.attributes(v)...)
	case *value.Array:
		items := make([]value.Value, len(v.Items))
		for i, item := range v.Items {
			items[i] = d.data(item)
		}
		return value.NewArray(items...)
	case *value.Hash:
		var hash value.HashBuilder
		for _, entry := range v.Entries {
			hash.Set(entry.Key, d.data(entry.Value))
		}
		return hash.Hash()
	case value.Rich:
		return v.Data()
	}
	return v
}

func (d *describer) alias(t *Alias) value.Value {
	d.expansions++
	if d.open[t] || t.target == nil || d.expansions > maxExpansions {
		return value.Str(t.name)
	}
	d.open[t] = true
	defer delete(d.open, t)
	if is[*objectType](t.target) {
		return d.data(t.target)
	}
	return d.object("TypeAliasType", []attributeValue{{"name", value.Str(t.name)}, {"type_expr", value.Undef}, {"resolved_type", t.target}}...)
}

func (d *describer) attributes(t value.Type) []attributeValue {
	switch t := t.(type) {
	case *collectionType:
		return []attributeValue{{"size_type", t.size.asType()}}
	case *arrayType:
		return []attributeValue{{"element_type", t.element}, {"size_type", t.size.asType()}}
	case *hashType:
		return []attributeValue{{"key_type", t.key}, {"value_type", t.value}, {"size_type", t.size.asType()}}
	case *tupleType:
		return []attributeValue{{"types", arrayOf(t.elements)}, {"size_type", t.size.asType()}}
	case *structType:
		return []attributeValue{{"elements", d.members(t)}}
	case *variantType:
		return []attributeValue{{"types", arrayOf(t.options)}}
	case *wrapper:
		if t.wrap != sensitive {
			return []attributeValue{{"type", t.inner}}
		}
	case *initType:
		return []attributeValue{{"type", t.target}}
	case *callableType:
		var params value.Value = value.Undef
		if t.params != nil {
			params = t.params
			if t.params.lengths().max == 0 {
				params = &tupleType{}
			}
		}
		return []attributeValue{{"param_types", params}, {"block_type", orUndefined(t.block)}, {"return_type", value.Undef}}
	}
	return simpleAttributes(t)
}

func simpleAttributes(t value.Type) []attributeValue {
	switch t := t.(type) {
	case *integerType:
		return []attributeValue{{"from", endOrNil(t.min, unbounded.min)}, {"to", endOrNil(t.max, unbounded.max)}}
	case *rangeType:
		return []attributeValue{{"from", t.from}, {"to", t.to}}
	case *stringType:
		if t.only != nil {
			return []attributeValue{{"size_type_or_value", t.only}}
		}
		return []attributeValue{{"size_type_or_value", t.size.asType()}}
	case *enumType:
		if t.anyCase {
			return []attributeValue{{"values", value.Strings(t.values)}, {"case_insensitive", value.True}}
		}
		return []attributeValue{{"values", value.Strings(t.values)}}
	case *patternType:
		patterns := make([]value.Type, len(t.patterns))
		for i, pattern := range t.patterns {
			patterns[i] = &regexpType{pattern: pattern}
		}
		return []attributeValue{{"patterns", arrayOf(patterns)}}
	case *regexpType:
		if t.pattern != nil {
			return []attributeValue{{"pattern", value.Str(t.pattern.Source)}}
		}
	case *semVerType:
		if len(t.ranges) > 0 {
			return []attributeValue{{"ranges", arrayOf(t.ranges)}}
		}
	case *uriType:
		if len(t.parts) > 0 {
			return []attributeValue{{"parameters", value.NewHash(t.parts...)}}
		}
	case *Class:
		return []attributeValue{{"class_name", textOrNil(t.Name)}}
	}
	return nil
}

func (d *describer) members(t *structType) value.Value {
	elements := make([]value.Value, len(t.members))
	for i, m := range t.members {
		var key value.Type = &stringType{only: value.Str(m.name)}
		if m.optional {
			key = &wrapper{wrap: optional, inner: key}
		}
		elements[i] = d.object("StructElement", attributeValue{"key_type", key}, attributeValue{"value_type", m.value})
	}
	return value.NewArray(elements...)
}

func (b *bounds) asType() value.Value {
	if b == nil {
		return nil
	}
	return &integerType{bounds: *b}
}

func endOrNil(n, none int64) value.Value {
	if n == none {
		return nil
	}
	return value.Int(n)
}

func textOrNil(text string) value.Value {
	if text == "" {
		return nil
	}
	return value.Str(text)
}

func orUndefined(v value.Value) value.Value {
	if v == nil {
		return value.Undef
	}
	return v
}

func arrayOf[T value.Value](values []T) *value.Array {
	items := make([]value.Value, len(values))
	for i, v := range values {
		items[i] = v
	}
	return value.NewArray(items...)
}
