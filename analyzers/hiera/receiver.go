package hiera

import (
	"slices"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/analyzers/undef/flow"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/puppet/syntax"
)

func isString(e syntax.Expr) bool {
	switch e.(type) {
	case *syntax.String, *syntax.Name, *syntax.Interpolation:
		return true
	}
	return false
}

// isText reports whether the receiver treats its value as text, and never as a condition.
func (c *corpus) isText(r receiver) bool {
	if r.inText || isString(r.fallback) {
		return true
	}
	interpolated := false
	tested := false
	r.uses(func(parent syntax.Node) {
		switch parent.(type) {
		case *syntax.Interpolation:
			interpolated = true
		case *syntax.If, *syntax.Selector, *syntax.Unary, *syntax.Binary, *syntax.Case:
			tested = true
		}
	})
	printed, otherwise := c.usesInTemplates(r)
	return (interpolated || printed) && !tested && !otherwise
}

// usesInTemplates reports whether the templates that a receiver renders print its variable, and whether they do anything else with it.
func (c *corpus) usesInTemplates(r receiver) (printed, otherwise bool) {
	if r.variable == "" {
		return false, false
	}
	syntax.Inspect(r.scope, func(n syntax.Node) bool {
		call, ok := n.(*syntax.Call)
		if ok && len(call.Args) > 0 && (call.Name == "template" || call.Name == "epp") {
			c.readsOf(r.variable, call, func(isPrinted bool) {
				printed = printed || isPrinted
				otherwise = otherwise || !isPrinted
			})
		}
		return true
	})
	return printed, otherwise
}

// readsOf visits the reads of a variable in the template that a call renders.
func (c *corpus) readsOf(variable string, call *syntax.Call, visit func(isPrinted bool)) {
	name, _ := index.Literal(call.Args[0])
	file, err := c.Env.FindTemplate(trace.Untracked, name)
	switch {
	case err != nil:
	case call.Name == "template" && c.RubySource(file).File != nil:
		for _, read := range flow.Reads(c.RubySource(file).File) {
			if read.Name == variable {
				visit(read.Printed)
			}
		}
	case call.Name == "epp" && c.Source(file).File != nil:
		for _, argument := range analyzers.AttributesIn(call.Args[len(call.Args)-1]) {
			if given, ok := argument.Value.(*syntax.Variable); ok && given.Name == variable {
				receiver{variable: argument.Name, scope: c.Source(file).Body}.uses(func(parent syntax.Node) {
					_, isPrinted := parent.(*syntax.Render)
					visit(isPrinted)
				})
			}
		}
	}
}

// isJoinedToName reports whether a number is put right after a word or a dash, as a version is in python3.10.
func isJoinedToName(receivers []receiver) (found bool) {
	for _, r := range receivers {
		r.uses(func(parent syntax.Node) {
			text, ok := parent.(*syntax.Interpolation)
			for i := 1; ok && i < len(text.Parts); i++ {
				before, _ := index.Literal(text.Parts[i-1])
				v, isVariable := text.Parts[i].(*syntax.Variable)
				found = found || isVariable && v.Name == r.variable && nameEnd().MatchString(before)
			}
		})
	}
	return found
}

// uses visits the parent of each use of the receiver's variable.
func (r receiver) uses(visit func(parent syntax.Node)) {
	if r.variable == "" {
		return
	}
	syntax.Inspect(r.scope, func(parent syntax.Node) bool {
		syntax.Children(parent, func(child syntax.Node) {
			if v, ok := child.(*syntax.Variable); ok && v.Name == r.variable {
				visit(parent)
			}
		})
		return true
	})
}

// isNestedText reports whether a yes or no inside a collection is a setting that is written out, not a switch for Puppet.
func (c *corpus) isNestedText(e entry, n *datafile.Node, name string, receivers []receiver) bool {
	// Many third-party modules write a Boolean out as yes or no.
	if usages := c.usages(e.key); c.Env.Lacks(trace.Untracked, moduleOf(e.key)) || len(usages) > 1 && usages[1].spellsBooleans {
		return false
	}
	if amongStrings(e.Value, n) || name != e.key && name != strings.ToLower(name) {
		return true
	}
	if switchName().MatchString(name) || slices.ContainsFunc(c.usages(e.key), func(u *usage) bool { return u.switches[name] || u.indexes[name] }) {
		return false
	}
	return slices.ContainsFunc(receivers, func(r receiver) bool { return r.scope != nil && rendersOnly(r.scope) })
}

func amongStrings(root, target *datafile.Node) bool {
	if slices.Contains(root.Items, target) {
		return slices.ContainsFunc(root.Items, func(n *datafile.Node) bool { return n.Value.Kind() == value.KindString })
	}
	return root.Alias == nil && (slices.ContainsFunc(root.Items, func(n *datafile.Node) bool { return amongStrings(n, target) }) ||
		slices.ContainsFunc(root.Written, func(p datafile.Pair) bool { return amongStrings(p.Value, target) }))
}

// rendersOnly reports whether code makes text, and neither passes a hash on as attributes nor serialises one.
func rendersOnly(scope syntax.Node) bool {
	renders := false
	passesOn := false
	syntax.Inspect(scope, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Attribute:
			passesOn = passesOn || n.Name == "*"
		case *syntax.Interpolation:
			renders = true
		case *syntax.Call:
			renders = renders || strings.HasSuffix(n.Name, "template") || strings.HasSuffix(n.Name, "epp") || n.Name == "join_keys_to_values"
			passesOn = passesOn || analyzers.Created(n) != nil || strings.Contains(n.Name, "to_yaml") || strings.Contains(n.Name, "to_json")
		}
		return true
	})
	return renders && !passesOn
}
