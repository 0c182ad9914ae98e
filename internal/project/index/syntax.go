package index

import (
	"slices"

	"puppet-impact/internal/puppet/syntax"
)

// Literal returns the text of a string without interpolation, or of a bare word.
func Literal(e syntax.Expr) (string, bool) {
	switch e := e.(type) {
	case *syntax.String:
		return e.Value, true
	case *syntax.Name:
		return e.Value, true
	}
	return "", false
}

// Elements returns the elements of an array, and of the arrays in it, or else e alone.
func Elements(e syntax.Expr) (list []syntax.Expr) {
	array, ok := e.(*syntax.Array)
	if !ok {
		return []syntax.Expr{e}
	}
	for _, element := range array.Elements {
		list = append(list, Elements(element)...)
	}
	return list
}

// Field returns the value that a hash has for a key that is written out, or nil.
func Field(hash *syntax.Hash, key string) syntax.Expr {
	for _, entry := range hash.Entries {
		if name, ok := Literal(entry.Key); ok && name == key {
			return entry.Value
		}
	}
	return nil
}

// Lookup is the arguments of a call of lookup, or of a hiera function. One that is not given, or is undef, is nil.
type Lookup struct{ Key, Type, Merge, Default syntax.Expr }

// LookupOf returns the arguments of a call that looks a key up, in whichever form they are given.
func LookupOf(call *syntax.Call) (Lookup, bool) {
	if namingFunctions[call.Name].kind != Key || len(call.Args) == 0 {
		return Lookup{}, false
	}
	given := slices.Concat(call.Args, make([]syntax.Expr, 3))
	for i, e := range given {
		if _, isUndef := e.(*syntax.Undef); isUndef {
			given[i] = nil
		}
	}
	options, hasOptions := call.Args[len(call.Args)-1].(*syntax.Hash)
	switch {
	case call.Name != "lookup":
		return Lookup{Key: given[0], Default: given[1]}, true
	case !hasOptions || len(call.Args) > 2:
		return Lookup{Key: given[0], Type: given[1], Merge: given[2], Default: given[3]}, true
	case len(call.Args) == 1:
		given[0] = Field(options, "name")
	}
	return Lookup{Key: given[0], Type: Field(options, "value_type"), Merge: Field(options, "merge"), Default: Field(options, "default_value")}, true
}
