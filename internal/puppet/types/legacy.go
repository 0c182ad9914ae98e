package types

import (
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/names"
)

// Bind returns v as the parameter of a class or define holds it. There Puppet has turned each reference
// into a resource, which is spelled File[/a] rather than File['/a'].
func Bind(v value.Value) value.Value { return value.Replace(v, bound) }

// IsBound reports whether v is a reference that Bind has turned.
func IsBound(v value.Value) bool {
	switch v := v.(type) {
	case *Resource:
		return v.bound
	case *Class:
		return v.bound
	}
	return false
}

func bound(v value.Value) value.Value {
	switch v := v.(type) {
	case *Resource:
		if !v.bound && v.Title != "" {
			return &Resource{TypeName: v.TypeName, Title: v.Title, Secrets: v.Secrets, bound: true}
		}
	case *Class:
		if !v.bound && v.Name != "" {
			return &Class{Name: v.Name, bound: true}
		}
	}
	return nil
}

// Legacy returns an argument as a function of Puppet's older API gets it. Undef is an empty string, and
// at any depth references are bound and the values that the API has no class for are strings.
func Legacy(argument value.Value) value.Value {
	if argument == value.Undef {
		return value.Empty
	}
	return value.Replace(argument, func(v value.Value) value.Value {
		switch v := v.(type) {
		case *value.Regexp, *Binary, *SemVer, *SemVerRange, *Timespan, *Timestamp:
			return value.Interpolate(v)
		case *Resource:
			if v.TypeName != "" && v.Title == "" {
				return &Resource{TypeName: v.TypeName, bound: true}
			}
		}
		return bound(v)
	})
}

// String spells the reference as string interpolation does.
func (t *Resource) String() string {
	if t.bound {
		return t.TypeName + "[" + t.Title + "]"
	}
	return spell(t, brief)
}

// String spells the reference as string interpolation does.
func (t *Class) String() string {
	if t.bound {
		return "Class[" + names.Capitalize(t.Name) + "]"
	}
	return spell(t, brief)
}
