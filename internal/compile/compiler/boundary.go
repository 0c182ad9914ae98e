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
	c := k.f.c
	if c.inPrelude() {
		return
	}
	container := k.f.scope.resource
	var title value.Builder
	title.WriteText(k.name + " in " + container.Type + "[")
	title.WriteString(container.TitleValue())
	title.WriteText("]")
	r := c.callsResource(k.f.scope, title.Value().(*value.String), k.pos)
	earlier, _ := r.Get("calls").(*value.Array)
	if earlier == nil {
		earlier = value.EmptyArray
	}
	calls := value.NewArray(append(slices.Clip(earlier.Items), value.NewArray(k.args...))...)
	r.Params = []catalog.Param{{Name: "calls", Value: calls, Pos: k.pos}}
	c.write(k.pos, sizeOf(value.NewArray(k.args...)))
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
