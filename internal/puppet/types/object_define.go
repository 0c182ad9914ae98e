package types

import (
	"errors"
	"fmt"
	"slices"

	"puppet-impact/internal/base/value"
)

// role is what a member of an Object type is.
type role uint8

const (
	stored role = iota
	fixed
	// Derived attributes and functions need an implementation in Ruby, so an instance made in a manifest lacks them.
	derived
	method
)

// attribute is a member of an Object type.
type attribute struct {
	name string
	typ  value.Type
	// preset is the default, or the value of a constant. It is nil if one must be given.
	preset           value.Value
	role             role
	final, overrides bool
}

var (
	memberName     = lazyPattern(`^[a-z_]\w*$`)
	memberSettings = []string{"type", "kind", "value", "final", "override", "annotations"}
	sectionRoles   = map[string]role{"attributes": stored, "constants": fixed, "functions": method}
)

func defineObject(definition *value.Hash) (*objectType, error) {
	t := &objectType{}
	for _, entry := range definition.Entries {
		if err := t.take(plainText(entry.Key), entry.Value); err != nil {
			return nil, err
		}
	}
	return t, t.verify()
}

func (t *objectType) take(key string, v value.Value) error {
	switch key {
	case "name":
		t.name = plainText(v)
	case "parent":
		if alias, ok := v.(*Alias); ok && alias.target == nil {
			return fmt.Errorf("inherits from itself through %s", alias.name)
		} else if parent, ok := v.(value.Type); ok {
			t.parent, _ = Unalias(parent).(*objectType)
		}
	case "equality":
		t.equality = texts(value.Flatten([]value.Value{}, v))
	case "equality_include_type":
		t.equalAcrossTypes = v == value.False
	case "annotations":
		t.annotations, _ = v.(*value.Hash)
	case "attributes", "constants", "functions":
		declarations, ok := v.(*value.Hash)
		if !ok {
			return errors.New("needs a Hash of " + key)
		}
		for _, entry := range declarations.Entries {
			a, ok := declare(plainText(entry.Key), entry.Value, sectionRoles[key])
			if !ok || find(t.attributes, a.name) != nil {
				return fmt.Errorf("has an invalid or repeated declaration of %s", value.Inspect(entry.Key))
			}
			t.attributes = append(t.attributes, a)
		}
	case "checks", "type_parameters":
	default:
		return fmt.Errorf("has the unrecognized key %s", value.Quote(key))
	}
	return nil
}

func declare(name string, declaration value.Value, section role) (a attribute, ok bool) {
	a = attribute{name: name, role: section}
	switch details, detailed := declaration.(*value.Hash); {
	case section == fixed:
		a.typ = Of(declaration, Generalized)
		a.preset = declaration
	case !detailed:
		a.typ, _ = declaration.(value.Type)
	case !a.configure(details):
		return a, false
	}
	if a.typ == nil {
		return a, false
	}
	if _, ok := unwrap(a.typ, optional); ok && a.preset == nil && a.role == stored {
		a.preset = value.Undef
	}
	return a, memberName().MatchString(name) && (a.preset == nil || a.typ.Accepts(a.preset)) &&
		(a.role != fixed || a.preset != nil) && (a.role != method || is[*callableType](Unalias(a.typ)))
}

func (a *attribute) configure(details *value.Hash) bool {
	a.typ, _ = details.Field("type").(value.Type)
	a.preset = details.Field("value")
	a.final = details.Field("final") == value.True
	a.overrides = details.Field("override") == value.True
	if kind := details.Field("kind"); kind != nil {
		switch plainText(kind) {
		case "constant":
			a.role = fixed
		case "derived":
			a.role = derived
		case "given_or_derived":
			if a.preset == nil {
				a.preset = value.Undef
			}
		case "reference":
		default:
			return false
		}
	}
	return every(details.Entries, func(entry value.Entry) bool { return slices.Contains(memberSettings, plainText(entry.Key)) })
}

func find(members []attribute, name string) *attribute {
	if i := slices.IndexFunc(members, func(a attribute) bool { return a.name == name }); i >= 0 {
		return &members[i]
	}
	return nil
}

// verify holds the members against those that the type inherits.
func (t *objectType) verify() error {
	var inherited []attribute
	if t.parent != nil {
		inherited = t.parent.members()
	}
	for _, own := range t.attributes {
		switch old := find(inherited, own.name); {
		case old == nil && own.overrides:
			return fmt.Errorf("inherits no %s to override", own.name)
		case old == nil || old.role == fixed && own.role == fixed:
		case old.final || old.role == fixed || (old.role == method) != (own.role == method):
			return fmt.Errorf("cannot override %s", own.name)
		case !own.overrides:
			return fmt.Errorf("overrides %s without override => true", own.name)
		case !Assignable(old.typ, own.typ):
			return fmt.Errorf("overrides %s with a type that does not match", own.name)
		}
	}
	for _, name := range t.equality {
		if a := find(t.members(), name); a == nil || a.role == fixed || a.role == method {
			return fmt.Errorf("has an equality of %s, which is not an attribute", value.Quote(name))
		}
	}
	return nil
}

// members returns the inherited members first. An override keeps its place.
func (t *objectType) members() []attribute {
	if t.parent == nil {
		return slices.Clone(t.attributes)
	}
	all := t.parent.members()
	for _, own := range t.attributes {
		if old := find(all, own.name); old != nil {
			*old = own
		} else {
			all = append(all, own)
		}
	}
	return all
}

// all returns the members that an instance has a value for.
func (t *objectType) all() []attribute {
	return slices.DeleteFunc(t.members(), func(a attribute) bool { return a.role > fixed })
}

// IsAnnotation reports whether t is an Object type that inherits from Annotation.
func IsAnnotation(t value.Type) bool {
	object, ok := Unalias(t).(*objectType)
	return ok && annotationType.isAncestorOf(object)
}

// DeclaredAnnotation returns the attributes that the definition of an Object type gives one of its annotations, or nil.
func DeclaredAnnotation(of value.Value, annotation value.Type) value.Value {
	if t, ok := of.(value.Type); ok {
		if object, ok := Unalias(t).(*objectType); ok && object.annotations != nil {
			for _, entry := range object.annotations.Entries {
				if key, ok := entry.Key.(value.Type); ok && Unalias(key) == Unalias(annotation) {
					return entry.Value
				}
			}
		}
	}
	return nil
}
