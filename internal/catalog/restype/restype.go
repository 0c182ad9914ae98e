// Package restype describes native resource types: how their resources are named, what the agent
// refuses, and which relationships they add by themselves.
package restype

import (
	"slices"
	"strings"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
)

// Type is one native type. It is immutable, and its hooks are safe for concurrent use. Any hook may be nil.
type Type struct {
	// Name is in lower case.
	Name string
	// Attributes are the properties and parameters, without the metaparameters.
	Attributes []string
	// Open says that the type may have more attributes than are listed.
	Open bool
	// Namevars are sorted by name.
	Namevars []string
	// SharesNames says that two resources may have the same namevars: the type is not isomorphic.
	SharesNames bool
	// Refreshes says that a resource acts on a refresh, and SelfRefresh that its own change causes one.
	Refreshes, SelfRefresh bool

	// Patterns returns the attributes that the title patterns take from a title, and false when none
	// matches. Without it the title is the namevar.
	Patterns func(title *value.String) ([]catalog.Param, bool)
	// IsName, if set, tells the usual titles, which Patterns would take whole as the only namevar.
	IsName func(title string) bool
	// AgentKey is Key as the agent forms it, after munging and defaults. Without it that is Key.
	AgentKey func(r *catalog.Resource) (string, bool)
	// Automatic appends to found what the autorequire, autosubscribe, autobefore and autonotify blocks
	// name, in that order. The resources named need not exist.
	Automatic func(found []Relation, r *catalog.Resource, c Catalog) []Relation
	// Validate returns why the agent would refuse the resource, or nil. What is unknown or Deferred passes.
	Validate func(r *catalog.Resource, c Catalog) *Refusal
	// HasProvider reports whether the agent may have a provider of the type by that name.
	HasProvider func(reads *trace.Set, name string) bool
}

// Lookup finds a type by the name that a Resource has for it, such as "Ini_setting". It returns nil
// for a type that is not known, and is safe for concurrent use.
type Lookup func(typeName string) *Type

// Catalog is what a hook sees of the other resources. Type names are spelled as in a Resource.
type Catalog interface {
	// Find returns the resource with a title, an alias or a namevar, or nil.
	Find(typeName, title string) *catalog.Resource
	// Lacks reports whether there is certainly no such resource, also in code that was skipped.
	Lacks(typeName, title string) bool
	// OfType returns the resources of one type in manifest order. The caller must not change the slice.
	OfType(typeName string) []*catalog.Resource
	// Digests returns the same value each time.
	Digests() *Digests
}

// Relationship is one of the four ways to relate to another resource.
type Relationship uint8

// The relationships, named for their metaparameters.
const (
	Require Relationship = iota
	Subscribe
	Before
	Notify
)

var relationships = [...]string{"require", "subscribe", "before", "notify"}

// RelationshipOf returns the relationship that a parameter states, if it states one.
func RelationshipOf(parameter string) (Relationship, bool) {
	switch parameter {
	case "require":
		return Require, true
	case "subscribe":
		return Subscribe, true
	case "before":
		return Before, true
	case "notify":
		return Notify, true
	}
	return 0, false
}

func (r Relationship) String() string { return relationships[r] }

// Refreshes reports whether the later resource is refreshed when the earlier one changes.
func (r Relationship) Refreshes() bool { return r == Subscribe || r == Notify }

// Precedes reports whether the resource that states the relationship is the earlier one.
func (r Relationship) Precedes() bool { return r == Before || r == Notify }

// Relation is an automatic relationship with the resource Type[Title].
type Relation struct {
	How         Relationship
	Type, Title string
}

// Refusal is a reason for the agent to reject a whole catalog.
type Refusal struct {
	// Resource is filled in by whoever calls Validate.
	Resource *catalog.Resource
	// Attribute is "" when the problem lies in no single one.
	Attribute string
	// Message completes "the agent refuses File[x]: ". Like Remedy, which is optional, it holds no secret.
	Message, Remedy string
	// Target is the reference that the agent cannot find, if that is the problem.
	Target string
}

// Pos returns the place of the attribute with the problem, or else of the resource. It can be nil.
func (r *Refusal) Pos() *catalog.Pos {
	if param := r.Resource.Param(r.Attribute); param != nil && param.Pos != nil {
		return param.Pos
	}
	return r.Resource.Pos
}

// Metaparameters are the attributes that every resource has.
var Metaparameters = []string{
	"alias", "audit", "before", "loglevel", "noop", "notify", "require", "schedule", "stage", "subscribe", "tag",
}

// IsMetaparameter reports whether every resource has the attribute.
func IsMetaparameter(name string) bool { return slices.Contains(Metaparameters, name) }

// Accepts reports whether the compiler lets a resource have the attribute. "name" always stands for the namevar.
func (t *Type) Accepts(name string) bool {
	return t.Open || name == "name" || slices.Contains(t.Attributes, name) || IsMetaparameter(name)
}

// Namevar is the attribute that "name" stands for, and that a catalog leaves out when it equals the title.
func (t *Type) Namevar() string {
	if len(t.Namevars) == 1 {
		return t.Namevars[0]
	}
	return "name"
}

// ParseTitle returns the attributes that a title gives, which those that are written override. A catalog
// lists them first. ok is false when no title pattern matches, which fails the compile.
func (t *Type) ParseTitle(title *value.String) (params []catalog.Param, ok bool) {
	if t.Patterns != nil {
		return t.Patterns(title)
	}
	return []catalog.Param{{Name: t.Namevar(), Value: title}}, true
}

// TakesWhole reports whether a title is known to give nothing but the namevar, and so needs no parsing.
func (t *Type) TakesWhole(title string) bool {
	return t.Patterns == nil || t.IsName != nil && t.IsName(title)
}

// NameOf returns the value of a resource's namevar.
func (t *Type) NameOf(r *catalog.Resource) value.Value {
	if name := r.Get(t.Namevar()); name != nil {
		return name
	}
	return r.TitleValue()
}

// Key returns the second name under which the compiler's catalog holds a resource. Keys and titles of
// one type share a table: a clash is a duplicate declaration, and a reference that matches no title is
// tried as TitleKey. ok is false when there is no key, or when it is not known.
func (t *Type) Key(r *catalog.Resource) (key string, ok bool) {
	if t.SharesNames {
		return "", false
	}
	return t.key(r.Title, r.Params)
}

// TitleKey returns the Key of a resource that has nothing but a title.
func (t *Type) TitleKey(title string) (key string, ok bool) { return t.key(title, nil) }

func (t *Type) key(title string, written []catalog.Param) (string, bool) {
	if len(t.Namevars) <= 1 {
		if name := find(written, t.Namevar()); name != nil {
			return keyPart(name)
		}
		if t.TakesWhole(title) {
			return title, true
		}
	}
	parsed, ok := t.ParseTitle(value.Str(title))
	parts := make([]string, len(t.Namevars))
	for i, namevar := range t.Namevars {
		v := find(written, namevar)
		if v == nil {
			v = find(parsed, namevar)
		}
		if v != nil {
			parts[i], ok = keyPart(v)
			if !ok {
				break
			}
		} else if namevar == t.Namevar() {
			parts[i] = title
		}
	}
	return JoinKey(parts...), ok
}

// JoinKey forms a key from the values of the namevars.
func JoinKey(parts ...string) string { return strings.Join(parts, "\x00") }

func keyPart(v value.Value) (string, bool) {
	if text, ok := catalog.Text(v); ok {
		return text, true
	}
	if text, ok := value.Interpolate(catalog.Unwrap(v)).(*value.String); ok {
		return text.Text, true
	}
	return "", false
}

func find(params []catalog.Param, name string) value.Value {
	for i := range params {
		if params[i].Name == name && params[i].Value != value.Undef {
			return params[i].Value
		}
	}
	return nil
}
