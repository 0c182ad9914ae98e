// Package catjson writes catalogs as Puppet does, and reads Puppet's.
package catjson

import (
	"encoding/base64"
	"slices"
	"strings"
	"unicode/utf8"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/types"
)

const (
	typeKey  = "__ptype"
	valueKey = "__pvalue"
	// No Puppet has these types, so no agent can load a catalog that holds them.
	secretMark  = "PuppetImpact::Secret"
	unknownMark = "PuppetImpact::Unknown"
)

// Data returns a value as a catalog file holds it: references are strings, and what JSON cannot
// express is a hash that names its type. Unknowns stay as they are.
func Data(v value.Value) value.Value { return converter{showSecrets: true, keepUnknown: true}.data(v) }

type converter struct {
	showSecrets, keepUnknown bool
	// inObject is set within a Sensitive or a Deferred, where a reference stays a type.
	inObject bool
}

func (c converter) data(v value.Value) value.Value {
	switch v := v.(type) {
	case *value.String:
		return c.text(v)
	case *value.Array:
		return value.NewArray(mapped(v.Items, c.data)...)
	case *value.Hash:
		return c.hash(v)
	case *value.Sensitive:
		if !c.showSecrets {
			return tagged(secretMark, value.Str(value.Mask))
		}
		c.inObject = true
		return tagged("Sensitive", c.data(v.Value))
	case *value.Deferred:
		c.inObject = true
		if v.Arguments == nil {
			return object("Deferred", field("name", value.Str(v.Name)))
		}
		return object("Deferred", field("name", value.Str(v.Name)), field("arguments", c.data(v.Arguments)))
	case *value.Regexp:
		return tagged("Regexp", value.Str(v.Source))
	case *value.Unknown:
		if c.keepUnknown {
			return v
		}
		return tagged(unknownMark, value.Str(value.Display(v)))
	case value.Type:
		if !c.showSecrets && value.HasSecret(v) {
			return tagged(secretMark, value.Str(value.Mask))
		}
		return c.dataType(v)
	case value.Rich:
		if !c.showSecrets && value.HasSecret(v) {
			return tagged(secretMark, value.Str(value.Mask))
		}
		return v.Data()
	}
	if v == value.Default {
		return object("Default")
	}
	return v
}

func (c converter) text(s *value.String) value.Value {
	switch {
	case s.IsSecret() && !c.showSecrets:
		return tagged(secretMark, value.Str(s.Masked()))
	case s.IsBytes() || !utf8.ValidString(s.Text):
		return tagged("Binary", s.Derive(base64.StdEncoding.EncodeToString([]byte(s.Text))))
	}
	return s
}

func (c converter) hash(h *value.Hash) value.Value {
	entries := make([]value.Entry, len(h.Entries))
	for i, entry := range h.Entries {
		entries[i] = value.Entry{Key: c.data(entry.Key), Value: c.data(entry.Value)}
	}
	if !slices.ContainsFunc(entries, hasOddKey) && !slices.ContainsFunc(h.Entries, hasSymbolKey) {
		return value.NewHash(entries...)
	}
	var flat []value.Value
	for _, entry := range entries {
		flat = append(flat, entry.Key, entry.Value)
	}
	return tagged("Hash", value.NewArray(flat...))
}

// hasSymbolKey finds a key that Ruby made. It is written as a string, but in the form for other keys than strings.
func hasSymbolKey(entry value.Entry) bool {
	_, isSymbol := entry.Key.(datafile.Symbol)
	return isSymbol
}

func hasOddKey(entry value.Entry) bool {
	key, ok := entry.Key.(*value.String)
	return !ok || key.Text == typeKey || key.Text == valueKey
}

func (c converter) dataType(t value.Type) value.Value {
	typeName, title, ok := catalog.Referent(t)
	switch {
	case ok && c.inObject && typeName == "Class":
		return object("Pcore::ClassType", field("class_name", value.Str(title)))
	case ok && c.inObject:
		return object("Pcore::ResourceType", field("type_name", value.Str(typeName)), field("title", value.Str(title)))
	case ok && typeName == "Class":
		return value.Str("Class[" + names.Capitalize(title) + "]")
	case ok:
		return value.Str(typeName + "[" + title + "]")
	}
	if spelled := t.String(); !c.showSecrets && strings.Contains(spelled, value.Mask) {
		return tagged(secretMark, value.Str(spelled))
	}
	return c.leaves(types.Data(t))
}

// leaves converts what is inside data that names its types already.
func (c converter) leaves(v value.Value) value.Value {
	switch v := v.(type) {
	case *value.Array:
		return value.NewArray(mapped(v.Items, c.leaves)...)
	case *value.Hash:
		return value.NewHash(mapped(v.Entries, func(e value.Entry) value.Entry { return value.Entry{Key: e.Key, Value: c.leaves(e.Value)} })...)
	}
	return c.data(v)
}

func mapped[T any](items []T, change func(T) T) []T {
	changed := make([]T, len(items))
	for i, item := range items {
		changed[i] = change(item)
	}
	return changed
}

func field(name string, v value.Value) value.Entry {
	return value.Entry{Key: value.Str(name), Value: v}
}

func object(typeName string, fields ...value.Entry) value.Value {
	return value.NewHash(append([]value.Entry{field(typeKey, value.Str(typeName))}, fields...)...)
}

func tagged(typeName string, v value.Value) value.Value { return object(typeName, field(valueKey, v)) }

// opaque is rich data that was read from a catalog, and is only compared and written again.
type opaque struct{ data value.Value }

func (opaque) Kind() value.Kind        { return value.KindRich }
func (o opaque) Data() value.Value     { return o.data }
func (o opaque) String() string        { return value.Display(o.data) }
func (o opaque) IsSecret() bool        { return value.HasSecret(o.data) }
func (o opaque) AsSecret() value.Value { return opaque{value.MarkSecret(o.data)} }

func (o opaque) Equal(other value.Value) bool {
	rich, ok := other.(value.Rich)
	return ok && value.Eql(o.data, rich.Data())
}
