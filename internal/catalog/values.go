package catalog

import (
	"strconv"
	"strings"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/names"
)

// Unwrap returns a parameter's value as the agent receives it, without a Sensitive around the whole.
func Unwrap(v value.Value) value.Value {
	if sensitive, ok := v.(*value.Sensitive); ok {
		return sensitive.Value
	}
	return v
}

// Text returns the text of a string, Sensitive or not.
func Text(v value.Value) (string, bool) {
	if s, ok := Unwrap(v).(*value.String); ok {
		return s.Text, true
	}
	return "", false
}

// Word spells a string, a Boolean or an integer, since types take true and 'true', or 0 and '0', alike.
// It is "" for any other value.
func Word(v value.Value) string {
	switch v := Unwrap(v).(type) {
	case *value.String:
		return v.Text
	case value.Bool:
		return strconv.FormatBool(bool(v))
	case value.Int:
		return strconv.FormatInt(int64(v), 10)
	}
	return ""
}

// IsTrue reports whether a Boolean parameter is switched on.
func IsTrue(v value.Value) bool {
	word := Word(v)
	return word == "true" || word == "yes"
}

// IsBinary reports whether v is a Binary.
func IsBinary(v value.Value) bool {
	rich, ok := v.(value.Rich)
	if !ok {
		return false
	}
	data, ok := rich.Data().(*value.Hash)
	return ok && Word(data.Field("__ptype")) == "Binary"
}

// Items returns the items of a parameter that takes one value or many. nil has none.
func Items(v value.Value) []value.Value {
	if v == nil {
		return nil
	}
	return value.Flatten(nil, Unwrap(v))
}

// Reference is a value that names a resource or a class. Package types implements it.
type Reference interface {
	value.Type
	// Referent returns the type and the title as a Resource spells them. ok is false for a type that
	// names no single resource, such as File or Class.
	Referent() (typeName, title string, ok bool)
}

// Referent returns the resource that an item of a relationship names, be it a Reference or a string.
func Referent(v value.Value) (typeName, title string, ok bool) {
	switch v := v.(type) {
	case Reference:
		return v.Referent()
	case *value.String:
		return SplitRef(v.Text)
	}
	return "", "", false
}

// SplitRef takes a reference such as "file[/etc/motd]" apart, and spells the parts as a Resource does.
func SplitRef(ref string) (typeName, title string, ok bool) {
	typeName, title, ok = strings.Cut(ref, "[")
	title, closed := strings.CutSuffix(title, "]")
	if !ok || !closed || typeName == "" {
		return "", "", false
	}
	if typeName = names.Capitalize(typeName); typeName == "Class" {
		if title = names.Capitalize(title); title == "" || title == "Main" {
			title = "main"
		}
	}
	return typeName, title, true
}
