package change

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
)

// deferredCalls names the functions that a catalog has the agent call.
func deferredCalls(c *catalog.Catalog) (names []string) {
	var visit func(v value.Value)
	visit = func(v value.Value) {
		switch v := v.(type) {
		case *value.Deferred:
			names = append(names, v.Name)
			if v.Arguments != nil {
				names = append(names, calledThrough(v)...)
				visit(v.Arguments)
			}
		case *value.Sensitive:
			visit(v.Value)
		case *value.Array:
			for _, item := range v.Items {
				visit(item)
			}
		case *value.Hash:
			for _, entry := range v.Entries {
				visit(entry.Value)
			}
		}
	}
	for _, r := range c.Resources {
		if r.Kind == catalog.Native {
			for _, param := range r.Params {
				visit(param.Value)
			}
		}
	}
	return sortedSet(names)
}

var callInTemplate = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\.([a-z][\w:]*)|([a-z][\w:]*)\(`) })

// calledThrough names the functions in the tags of a template that the agent renders.
func calledThrough(call *value.Deferred) (names []string) {
	if call.Name != "inline_epp" || len(call.Arguments.Items) == 0 {
		return nil
	}
	for _, tag := range strings.Split(value.Display(call.Arguments.Items[0]), "<%")[1:] {
		code, _, _ := strings.Cut(tag, "%>")
		for _, match := range callInTemplate().FindAllStringSubmatch(code, -1) {
			names = append(names, match[1]+match[2])
		}
	}
	return names
}

// runOnAgents returns a test for whether agents call a function, be it from another one.
func (c *checker) runOnAgents(nodes []*outcome) func(function string) bool {
	called := sync.OnceValue(func() (names []string) {
		for _, o := range nodes {
			names = append(append(names, o.Deferred...), o.headDeferred...)
		}
		return sortedSet(names)
	})
	return func(function string) bool {
		return slices.ContainsFunc(called(), func(name string) bool {
			return name == function || c.Head.Compiler.Ruby().MayCall(name, function)
		})
	}
}
