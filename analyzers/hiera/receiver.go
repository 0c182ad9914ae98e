package hiera

import (
	"slices"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/analyzers/undef/flow"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/builtin"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/internal/ruby/parser"
)

func isString(e syntax.Expr) bool {
	switch e.(type) {
	case *syntax.String, *syntax.Name, *syntax.Interpolation:
		return true
	}
	return false
}

// takesText reports whether the receiver treats its value as text, and never as a condition.
func takesText(repo *analyzers.Repo, r receiver) bool {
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
	printed, otherwise := usesInTemplates(repo, r)
	return (interpolated || printed) && !tested && !otherwise
}

// usesInTemplates reports whether the templates that a receiver renders print its variable, and whether they do anything else with it.
func usesInTemplates(repo *analyzers.Repo, r receiver) (printed, otherwise bool) {
	if r.variable == "" {
		return false, false
	}
	syntax.Inspect(r.scope, func(n syntax.Node) bool {
		call, ok := n.(*syntax.Call)
		if ok && len(call.Args) > 0 && (call.Name == "template" || call.Name == "epp") {
			readsOf(repo, r.variable, call, func(isPrinted bool) {
				printed = printed || isPrinted
				otherwise = otherwise || !isPrinted
			})
		}
		return true
	})
	return printed, otherwise
}

// readsOf visits the reads of a variable in the template that a call renders.
func readsOf(repo *analyzers.Repo, variable string, call *syntax.Call, visit func(isPrinted bool)) {
	name, _ := index.Literal(call.Args[0])
	file, err := repo.Env.FindTemplate(trace.Untracked, name)
	switch {
	case err != nil:
	case call.Name == "template" && repo.RubySource(file).File != nil:
		for _, read := range flow.Reads(repo.RubySource(file).File) {
			if read.Name == variable {
				visit(read.Printed)
			}
		}
	case call.Name == "epp" && repo.Source(file).File != nil:
		for _, argument := range analyzers.AttributesIn(call.Args[len(call.Args)-1]) {
			if given, ok := argument.Value.(*syntax.Variable); ok && given.Name == variable {
				receiver{variable: argument.Name, scope: repo.Source(file).Body}.uses(func(parent syntax.Node) {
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
func (k *keyUsers) isNestedText(e index.Entry, n *datafile.Node, name string, receivers []receiver) bool {
	// Many third-party modules write a Boolean out as yes or no.
	if usages := k.usages(e.Name, name); k.Env.Lacks(trace.Untracked, moduleOf(e.Name)) || len(usages) > 1 && usages[1].spellsBooleans {
		return false
	}
	if amongStrings(e.Value, n) || name != e.Name && name != strings.ToLower(name) {
		return true
	}
	if switchName().MatchString(name) || slices.ContainsFunc(k.usages(e.Name, name), func(u *usage) bool { return u.switches[name] || u.indexes[name] }) {
		return false
	}
	return slices.ContainsFunc(receivers, func(r receiver) bool { return r.variable != "" && rendersOnly(k.Repo, r) })
}

func amongStrings(root, target *datafile.Node) bool {
	if slices.Contains(root.Items, target) {
		return slices.ContainsFunc(root.Items, func(n *datafile.Node) bool { return n.Value.Kind() == value.KindString })
	}
	return root.Alias == nil && (slices.ContainsFunc(root.Items, func(n *datafile.Node) bool { return amongStrings(n, target) }) ||
		slices.ContainsFunc(root.Written, func(p datafile.Pair) bool { return amongStrings(p.Value, target) }))
}

// rendersOnly reports whether a receiver makes text of what its value holds, and neither passes a hash on as attributes nor
// serialises one.
func rendersOnly(repo *analyzers.Repo, r receiver) bool {
	holders := holdersOf(r)
	holds := func(n syntax.Node) bool { return readsAny(n, holders) }
	renders := false
	passesOn := false
	syntax.Inspect(r.scope, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Attribute:
			passesOn = passesOn || n.Name == "*" && holds(n)
		case *syntax.Interpolation:
			renders = renders || holds(n)
		case *syntax.Call:
			switch name := n.Name[strings.LastIndex(n.Name, ":")+1:]; {
			case builtin.TraitsOf(n.Name).Has(builtin.Logs | builtin.Fails):
				return false
			case analyzers.Created(n) != nil || strings.HasPrefix(name, "to_") || strings.Contains(name, "to_yaml") || strings.Contains(name, "to_json"):
				passesOn = passesOn || holds(n)
			case name == "join" || name == "join_keys_to_values" || name == "sprintf":
				renders = renders || holds(n)
			case strings.HasSuffix(name, "template") || strings.HasSuffix(name, "epp"):
				renders = renders || holds(n) || templateNamesAny(repo, r.source, n, holders)
			}
		}
		return true
	})
	return renders && !passesOn
}

// holdersOf returns the variables that hold a receiver's value or parts of it: its own, those assigned from one of
// them, and the last parameter of a block that goes through one. In $settings.each |$key, $value| that is $value.
func holdersOf(r receiver) []string {
	holders := []string{r.variable}
	syntax.Inspect(r.scope, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Assignment:
			if name, given := analyzers.Named(n); given != nil && readsAny(given, holders) {
				holders = append(holders, name)
			}
		case *syntax.Call:
			if n.Lambda != nil && len(n.Lambda.Params) > 0 && len(n.Args) > 0 && readsAny(n.Args[0], holders) {
				holders = append(holders, n.Lambda.Params[len(n.Lambda.Params)-1].Name)
			}
		}
		return true
	})
	return holders
}

func readsAny(code syntax.Node, variables []string) (found bool) {
	syntax.Inspect(code, func(n syntax.Node) bool {
		v, ok := n.(*syntax.Variable)
		found = found || ok && slices.Contains(variables, v.Name[strings.LastIndex(v.Name, ":")+1:])
		return !found
	})
	return found
}

// templateNamesAny reports whether the template that a call renders reads one of some variables, other than to serialise it.
func templateNamesAny(repo *analyzers.Repo, source *analyzers.Source, call *syntax.Call, variables []string) bool {
	isRead := func(read *flow.Read) bool {
		return slices.Contains(variables, read.Name[strings.LastIndex(read.Name, ":")+1:]) && read.Method != "to_yaml" && read.Method != "to_json"
	}
	if strings.HasPrefix(call.Name, "inline_") && len(call.Args) > 0 {
		text, _ := index.Literal(call.Args[0])
		if file, err := parser.ParseERB(text); err == nil && call.Name == "inline_template" {
			return slices.ContainsFunc(flow.Reads(file), isRead)
		}
		file, err := syntax.ParseEPP(source.Path, text)
		return err == nil && readsAny(file.Body, variables)
	}
	for _, r := range repo.ReferencesIn(repo.DefinitionAt(source.Path, call.Start), call) {
		if r.Kind != index.Template {
			continue
		}
		for _, template := range repo.Resolve(r) {
			if template.Source != nil && template.Source.File != nil && readsAny(template.Source.Body, variables) {
				return true
			}
			if template.Source == nil && repo.RubySource(template.File).Err == nil && slices.ContainsFunc(flow.Reads(repo.RubySource(template.File).File), isRead) {
				return true
			}
		}
	}
	return false
}
