package compiler

import (
	"slices"
	"strings"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/restype"
)

// A module that is not installed cannot be compiled, but what is handed to it can be compared. This file adds to
// the catalog what its classes find in Hiera and what its functions are called with. Its resources and the
// parameters of its classes are declared like any others.

// addDataOfMissingClass gives a class that is not installed the Hiera keys in its namespace as parameters.
func (c *compilation) addDataOfMissingClass(r *resource, f *frame) {
	prefix := r.definition.name + "::"
	var data *value.Hash
	// The class may never look up the key whose lookup fails.
	if c.attempt(func() { data = c.dataUnder(f, r.at, prefix) }) != nil {
		return
	}
	for _, found := range data.Entries {
		key := value.Display(found.Key)
		name := strings.TrimPrefix(key, prefix)
		// A key further down, such as apache::mod::ssl::cipher, is no parameter of this class, and keeps its whole name.
		if strings.Contains(name, "::") || name == "name" || restype.IsMetaparameter(name) {
			name = key
		}
		if !r.isSet(name) {
			c.set(r, catalog.Param{Name: name, Value: found.Value})
		}
	}
}

// addToBoundary records a call of a missing function that is made for its effect, such as ensure_packages().
func (k call) addToBoundary() {
	if c := k.f.c; !c.inPrelude() {
		c.addCall(k.f.scope, k.pos, k.name, k.args...)
	}
}

// addCall adds a call to the catalog.FunctionCalls resource for a name in a scope.
func (c *compilation) addCall(s *scope, pos *catalog.Pos, name string, args ...value.Value) {
	var title value.Builder
	title.WriteText(name + " in " + s.resource.Type + "[")
	title.WriteString(s.resource.TitleValue())
	title.WriteText("]")
	r := c.callsResource(s, title.Value().(*value.String), pos)
	earlier, _ := r.Get("calls").(*value.Array)
	if earlier == nil {
		earlier = value.EmptyArray
	}
	call := value.NewArray(args...)
	r.Params = []catalog.Param{{Name: "calls", Value: value.NewArray(append(slices.Clip(earlier.Items), call)...), Pos: pos}}
	c.write(pos, sizeOf(call))
}

// callsResource returns the catalog.FunctionCalls resource with a title, and adds it if it is not there.
func (c *compilation) callsResource(s *scope, title *value.String, pos *catalog.Pos) *resource {
	r := c.resourceOf(callsType, title.Text)
	if r == nil {
		r = c.newResource(s, callsType, title, pos, nil)
		c.add(r, r.Title)
	}
	return r
}
