package change

import (
	"slices"
	"sync"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/puppet/syntax"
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

// anyFunction stands for a call whose function cannot be told.
const anyFunction = "*"

// calledThrough names the functions that a deferred call goes on to: those in a template that the agent
// renders, and the one that call() is given.
func calledThrough(deferred *value.Deferred) []string {
	if deferred.Name != "inline_epp" && deferred.Name != "call" || len(deferred.Arguments.Items) == 0 {
		return nil
	}
	text, known := catalog.Text(deferred.Arguments.Items[0])
	switch {
	case !known:
		return []string{anyFunction}
	case deferred.Name == "call":
		return []string{text}
	}
	return templateCalls.Get(trace.Untracked, text, func(*trace.Set) []string { return callsInTemplate(text) })
}

// templateCalls keeps the result of callsInTemplate, as all nodes of a role defer the same template.
var templateCalls trace.Memo[string, []string]

func callsInTemplate(text string) (names []string) {
	template, err := syntax.ParseEPP("", text)
	if err != nil {
		return nil
	}
	template.Inspect(func(n syntax.Node) bool {
		if call, isCall := n.(*syntax.Call); isCall && call.Name == "call" {
			names = append(names, anyFunction)
		} else if isCall {
			names = append(names, call.Name)
		}
		return true
	})
	return names
}

// calledOnAgents returns a test for whether agents call a function, be it from another one.
func (c *checker) calledOnAgents(nodes []*nodeResult) func(function string) bool {
	called := sync.OnceValue(func() (names []string) {
		for _, n := range nodes {
			names = append(names, n.base.Deferred...)
			names = append(names, n.latest().Deferred...)
		}
		return sortedSet(names)
	})
	return func(function string) bool {
		return slices.ContainsFunc(called(), func(name string) bool {
			return name == function || name == anyFunction || c.head.Compiler.Ruby().MayCall(name, function)
		})
	}
}
