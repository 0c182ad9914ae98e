package types

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"puppet-impact/internal/base/value"
)

// objectType is an Object type.
type objectType struct {
	kind
	name       string
	parent     *objectType
	attributes []attribute // its own members, without the parent's
	equality   []string    // nil for all attributes
	// equalAcrossTypes lets an instance equal one of a type that inherits from this.
	equalAcrossTypes bool
	annotations      *value.Hash
	// filter and base are set on a parameterised Error.
	filter filter
	base   *objectType
}

var (
	nonEmptyString = &stringType{size: &bounds{1, anySize.max}}
	deferredType   = &objectType{name: "Deferred", attributes: []attribute{
		{name: "name", typ: anyString},
		{name: "arguments", typ: &wrapper{wrap: optional, inner: anyArray}, preset: value.Undef},
	}}
	errorType = &objectType{name: "Error", attributes: []attribute{
		{name: "msg", typ: nonEmptyString},
		{name: "kind", typ: &wrapper{wrap: optional, inner: nonEmptyString}, preset: value.Undef},
		{name: "details", typ: &wrapper{wrap: optional, inner: &hashType{key: nonEmptyString, value: dataType}}, preset: value.Undef},
		{name: "issue_code", typ: &wrapper{wrap: optional, inner: nonEmptyString}, preset: value.Undef},
	}}
	errorParameters = []string{"kind", "issue_code"}
	deferredName    = lazyPattern(`^\$?[a-z][a-z\d_]*(?:::[a-z][a-z\d_]*)*$`)
	annotationType  = &objectType{name: "Annotation"}
)

func (t *objectType) unfiltered() *objectType { return cmp.Or(t.base, t) }

func (t *objectType) isAncestorOf(other *objectType) bool {
	for ; other != nil; other = other.parent {
		if t == anyObject || t.unfiltered() == other.unfiltered() || t.name != "" && t.name == other.name {
			return true
		}
	}
	return false
}

func (t *objectType) Accepts(v value.Value) bool {
	switch v := v.(type) {
	case *value.Deferred:
		return t == deferredType || t == anyObject
	case *Object:
		return t.isAncestorOf(v.typ) && t.filter.admits(v.fields.Field)
	case value.Type:
		// Types are objects to Puppet, which describes them with its own type system.
		return t == anyObject
	}
	return mayBeInstance(t, v)
}

func (t *objectType) with(args []value.Value) (value.Type, error) {
	if t == anyObject {
		definition, err := one[*value.Hash](args, "Hash")
		if err != nil {
			return nil, err
		}
		return defineObject(definition)
	}
	if t != errorType || len(args) > len(errorParameters) {
		return nil, errNoParameters
	}
	return t.filtered(named(args, errorParameters...)), nil
}

func (t *objectType) filtered(params []value.Value) *objectType {
	narrowed := *t
	narrowed.base = t
	for i, param := range params {
		if param != nil && param != value.Default {
			narrowed.filter = append(narrowed.filter, value.Entry{Key: value.Str(errorParameters[i]), Value: param})
		}
	}
	return &narrowed
}

// signatures returns the two ways to make an instance: from a hash, and from arguments in order.
func (t *objectType) signatures() []Signature {
	byName := &structType{}
	var required, optional []Param
	for _, a := range t.all() {
		if a.role == fixed {
			continue
		}
		byName.members = append(byName.members, member{a.name, a.preset != nil, a.typ})
		if a.preset == nil {
			required = append(required, Param{Name: a.name, Type: a.typ})
		} else {
			optional = append(optional, Param{Name: a.name, Type: a.typ, Optional: true})
		}
	}
	return []Signature{{Params: []Param{{Name: "attributes", Type: byName}}}, {Params: slices.Concat(required, optional)}}
}

func (t *objectType) construct(args []value.Value) (value.Value, error) {
	if t == anyObject {
		return nil, errNoConstructor(t)
	}
	signatures := t.signatures()
	form, err := Dispatch(t.name+".new", signatures, args, nil)
	if err != nil {
		return nil, err
	}
	var fields value.HashBuilder
	for _, a := range t.all() {
		fields.Set(value.Str(a.name), a.preset)
	}
	if hash, ok := firstOf(args).(*value.Hash); ok && form == 0 {
		for _, entry := range hash.Entries {
			fields.Set(entry.Key, entry.Value)
		}
	} else {
		for i, arg := range args {
			fields.Set(value.Str(signatures[1].Params[i].Name), arg)
		}
	}
	if t == deferredType {
		return newDeferred(fields.Hash(), args)
	}
	return &Object{typ: t.unfiltered(), fields: fields.Hash()}, nil
}

func firstOf(args []value.Value) value.Value {
	if len(args) == 0 {
		return nil
	}
	return args[0]
}

func newDeferred(fields *value.Hash, args []value.Value) (value.Value, error) {
	name, known := fields.Field("name").(*value.String)
	if !known || isUnknown(fields.Field("arguments")) {
		return value.Derive("Deferred", args...), nil
	}
	if !deferredName().MatchString(name.Text) {
		return nil, fmt.Errorf("'Deferred.new' parameter 'name' expects the name of a function, got %s", value.Inspect(name))
	}
	arguments, _ := fields.Field("arguments").(*value.Array)
	return &value.Deferred{Name: name.Text, Arguments: arguments}, nil
}

func (s *speller) object(t *objectType) (name string, params []string) {
	if t.base != nil {
		for _, name := range errorParameters {
			params = append(params, s.literal(cmp.Or[value.Value](value.NewHash(t.filter...).Field(name), value.Default)))
		}
		for len(params) > 0 && params[len(params)-1] == "default" {
			params = params[:len(params)-1]
		}
		return t.name, params
	}
	if t == anyObject || s.how == brief || s.how == exact && t.name != "" {
		return cmp.Or(t.name, "Object"), nil
	}
	return "Object", []string{spellDefinition(t.definition(), true)}
}

// definition returns the hash that defines the type.
func (t *objectType) definition() *value.Hash {
	var definition, attributes, constants, functions value.HashBuilder
	for _, a := range t.attributes {
		name := value.Str(a.name)
		switch {
		case a.role == method:
			functions.Set(name, a.typ)
		case a.role == fixed:
			constants.Set(name, a.preset)
		case a.preset != nil:
			attributes.Set(name, value.NewHash(value.Entry{Key: value.Str("type"), Value: a.typ}, value.Entry{Key: value.Str("value"), Value: a.preset}))
		default:
			attributes.Set(name, a.typ)
		}
	}
	set := func(key string, v value.Value, given bool) {
		if given {
			definition.Set(value.Str(key), v)
		}
	}
	members := attributes.Hash()
	values := constants.Hash()
	methods := functions.Hash()
	set("name", value.Str(t.name), t.name != "")
	set("parent", t.parent, t.parent != nil)
	set("attributes", members, members.Len() > 0)
	set("constants", values, values.Len() > 0)
	set("functions", methods, methods.Len() > 0)
	set("equality", value.Strings(t.equality), t.equality != nil)
	return definition.Hash()
}

// spellDefinition quotes the names of attributes, and leaves bare the keys of the levels above and below them.
func spellDefinition(definition *value.Hash, bare bool) string {
	pairs := make([]string, definition.Len())
	for i, entry := range definition.Entries {
		key := plainText(entry.Key)
		text := (&speller{}).literal(entry.Value)
		if inner, ok := entry.Value.(*value.Hash); ok && (!bare || key == "attributes" || key == "functions") {
			text = spellDefinition(inner, !bare)
		}
		if !bare {
			key = value.Quote(key)
		}
		pairs[i] = key + " => " + text
	}
	return "{" + strings.Join(pairs, ", ") + "}"
}

// Object is an instance of an Object type, such as Error.
type Object struct {
	rich
	typ    *objectType
	fields *value.Hash
}

// NewError returns an instance of Error.
func NewError(message, kind string, details *value.Hash, issueCode string) *Object {
	fields := []value.Value{value.Str(message), value.Str(kind), details, value.Str(issueCode)}
	entries := make([]value.Entry, len(fields))
	for i, a := range errorType.attributes {
		entries[i] = value.Entry{Key: value.Str(a.name), Value: fields[i]}
	}
	return &Object{typ: errorType, fields: value.NewHash(entries...)}
}

// given returns the attributes that differ from their defaults.
func (o *Object) given() *value.Hash {
	var entries []value.Entry
	for i, a := range o.typ.all() {
		if entry := o.fields.Entries[i]; a.preset == nil || !value.Eql(a.preset, entry.Value) {
			entries = append(entries, entry)
		}
	}
	return value.NewHash(entries...)
}

func (o *Object) String() string { return o.typ.name + "(" + (&speller{}).literal(o.given()) + ")" }

// Equal implements value.Rich.
func (o *Object) Equal(other value.Value) bool {
	p, ok := other.(*Object)
	if !ok || o.typ != p.typ && (!o.typ.equalAcrossTypes || !o.typ.isAncestorOf(p.typ)) {
		return false
	}
	if o.typ.equality == nil {
		return every(o.fields.Entries, func(own value.Entry) bool { return value.Eql(own.Value, p.fields.Get(own.Key)) })
	}
	return every(o.typ.equality, func(name string) bool { return value.Eql(o.fields.Field(name), p.fields.Field(name)) })
}

// Data implements value.Rich.
func (o *Object) Data() value.Value {
	return value.NewHash(value.Entry{Key: value.Str("__ptype"), Value: value.Str(o.typ.name)}).Merge(o.given())
}

// IsSecret reports whether an attribute holds a secret.
func (o *Object) IsSecret() bool { return value.HasSecret(o.fields) }

// AsSecret returns the same object with its strings marked as secret.
func (o *Object) AsSecret() value.Value {
	return &Object{typ: o.typ, fields: value.MarkSecret(o.fields).(*value.Hash)}
}

func (o *Object) exactType() value.Type {
	if o.typ != errorType || o.IsSecret() {
		return o.typ
	}
	return errorType.filtered(named([]value.Value{o.fields}, errorParameters...))
}

// deferredSpelling is kept because it is long, and each call of is_a($x, Deferred) is identified by it.
var deferredSpelling = sync.OnceValue(func() string { return spell(deferredType, expanded) })

func (t *objectType) String() string {
	if t == deferredType {
		return deferredSpelling()
	}
	return spell(t, expanded)
}
