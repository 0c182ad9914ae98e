package types

import (
	"errors"
	"fmt"
	"strings"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/names"
)

// Resource is a resource type such as File or, with a title, a reference such as File['/etc/motd'].
// Both fields are empty for the type Resource itself.
type Resource struct {
	kind
	// TypeName is capitalised in every segment.
	TypeName string
	Title    string
	// Secrets are the spans of Title that people must not see.
	Secrets []value.Span
	bound   bool
}

// Names implements value.Titled.
func (t *Resource) Names() value.Names {
	return value.Names{Type: t.TypeName, Title: t.Title, Bound: t.bound}
}

// IsSecret reports whether the title holds a secret.
func (t *Resource) IsSecret() bool { return t.Secrets != nil }

// AsSecret returns the reference as it is: only the making of its title can put a secret in it.
func (t *Resource) AsSecret() value.Value { return t }

// NewResource returns the reference, or the resource type if title is empty.
func NewResource(typeName, title string) *Resource {
	return &Resource{TypeName: names.Capitalize(names.Relative(typeName)), Title: title}
}

// Accepts implements value.Type. A reference is a type, so it is an instance of Type[Resource] only.
func (t *Resource) Accepts(v value.Value) bool { return mayBeInstance(t, v) }

// Referent returns what the reference names, as a catalog spells it. ok is false without a title.
func (t *Resource) Referent() (typeName, title string, ok bool) {
	if t.TypeName == "Class" {
		return NewClass(t.Title).Referent()
	}
	return t.TypeName, t.Title, t.Title != ""
}

// Class is a reference such as Class['apache']. Name is empty for the type Class itself.
type Class struct {
	kind
	// Name is in lower case, without a leading "::".
	Name  string
	bound bool
}

// Names implements value.Titled. In lower case, the type is no Resource's.
func (t *Class) Names() value.Names { return value.Names{Type: "class", Title: t.Name, Bound: t.bound} }

// NewClass returns a reference to the named class.
func NewClass(name string) *Class {
	return &Class{Name: names.Canonical(name)}
}

// Accepts implements value.Type.
func (t *Class) Accepts(v value.Value) bool { return mayBeInstance(t, v) }

// Referent returns what the reference names, as a catalog spells it. ok is false without a name.
func (t *Class) Referent() (typeName, title string, ok bool) {
	if t.Name == "main" {
		return "Class", t.Name, true
	}
	return "Class", names.Capitalize(t.Name), t.Name != ""
}

// validName reports whether every segment is a word that starts with a letter.
func validName(name string) bool {
	for segment := range strings.SplitSeq(names.Relative(name), "::") {
		for i, c := range []byte(segment) {
			if letter := 'a' <= c|0x20 && c|0x20 <= 'z'; !letter && (i == 0 || c != '_' && (c < '0' || c > '9')) {
				return false
			}
		}
		if segment == "" {
			return false
		}
	}
	return true
}

var errTitled = errors.New("a reference that has a title takes no further parameters here")

func (t *Resource) with(args []value.Value) (value.Value, error) {
	if t.Title != "" {
		return nil, errTitled
	}
	name := t.TypeName
	if name == "" {
		switch first := args[0].(type) {
		case *Resource:
			if len(args) == 1 {
				return first, nil
			}
			name = first.TypeName
		case *value.String:
			name = first.Text
		default:
			return nil, fmt.Errorf("First argument to Resource[] must be a resource type or a String. Got %s", Of(first, Generalized))
		}
		if !validName(name) {
			return nil, fmt.Errorf("Illegal type reference. The given name %s does not conform to the naming rule", value.Inspect(args[0]))
		}
		if name, args = NewResource(name, "").TypeName, args[1:]; len(args) == 0 {
			return &Resource{TypeName: name}, nil
		}
	}
	return references(args, func(title *value.String) (value.Value, error) {
		return &Resource{TypeName: name, Title: title.Text, Secrets: title.Secrets()}, nil
	})
}

func (t *Class) with(args []value.Value) (value.Value, error) {
	if t.Name != "" {
		return nil, errTitled
	}
	return references(args, func(name *value.String) (value.Value, error) {
		if !validName(name.Text) {
			return nil, fmt.Errorf("Illegal name. The given name %s does not conform to the naming rule", value.Inspect(name))
		}
		return NewClass(name.Text), nil
	})
}

// references gives one reference for one title, and an array for several or for an array of them.
func references(args []value.Value, refer func(*value.String) (value.Value, error)) (value.Value, error) {
	if title, ok := args[0].(*value.String); ok && len(args) == 1 {
		return refer(title)
	}
	if args[0] == value.Undef && len(args) == 1 {
		return value.Undef, nil
	}
	var out []value.Value
	for _, arg := range flatten(args) {
		switch title := arg.(type) {
		case *value.String:
			reference, err := refer(title)
			if err != nil {
				return nil, err
			}
			out = append(out, reference)
		default:
			if arg != value.Undef {
				return nil, fmt.Errorf("Cannot use %s where a resource title String is expected", Of(arg, Generalized))
			}
		}
	}
	return value.NewArray(out...), nil
}
