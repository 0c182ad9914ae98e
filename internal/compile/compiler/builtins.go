package compiler

import (
	"slices"
	"strings"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/compile/functions"
	"puppet-impact/internal/puppet/builtin"
	"puppet-impact/internal/puppet/syntax"
)

// scopedFunction returns one of Puppet's functions that need a scope, the catalog or a file, or nil.
// Package functions has the others.
func scopedFunction(name string) function {
	switch name {
	case "include", "contain", "require":
		return includeClasses
	case "create_resources":
		return createResources
	case "defined":
		return defined
	case "realize":
		return realize
	case "tag":
		return tagContainer
	case "tagged":
		return tagged
	case "template", "inline_template":
		return renderERB
	case "epp", "inline_epp":
		return renderEPP
	case "file", "binary_file":
		return readFile
	case "find_file", "find_template":
		return findFile
	case "module_directory":
		return moduleDirectory
	case "lookup":
		return lookup
	case "hiera", "hiera_array", "hiera_hash", "hiera_include":
		return legacyLookup
	case "annotate":
		return annotate
	case "getvar":
		return getvar
	case "call":
		return callByName
	case "return", "next", "break":
		return startJump
	case "fail":
		return fail
	case "fqdn_rand":
		return fqdnRand
	case "generate":
		return generate
	case "puppetdb_query":
		return puppetdbQuery
	}
	if builtin.TraitsOf(name).Has(builtin.Logs) {
		return func(call) value.Value { return value.Undef }
	}
	return nil
}

func startJump(k call) value.Value {
	j := &jump{function: k.name, value: value.Undef, pos: k.pos}
	if k.name == "break" {
		k.expect(0, 0)
	} else {
		k.expect(0, 1)
		if len(k.args) == 1 {
			j.value = k.args[0]
		}
	}
	panic(j)
}

func fail(k call) value.Value {
	words := make([]string, len(k.args))
	for i, arg := range k.args {
		words[i] = value.Display(arg)
	}
	panic(k.f.c.errorf(k.pos, Failed, "", "%s", strings.Join(words, " ")))
}

func getvar(k call) value.Value {
	k.expect(1, 2)
	if skipped := k.undecidedBy(k.args[0]); skipped != nil {
		return skipped
	}
	c := k.f.c
	fallback := value.Value(value.Undef)
	if len(k.args) == 2 {
		fallback = k.args[1]
	}
	name, path, _ := strings.Cut(k.text(k.args[0]).Text, ".")
	if !syntax.IsVariableName(name) {
		c.refuse(k.pos, "getvar() needs a string that starts with the name of a variable")
	}
	root := k.f.variable(name)
	if root == nil && strings.Contains(name[1:], "::") {
		root = c.unsetVariable(k.pos, name)
	}
	if root == nil {
		c.noteUnsetVariable(k.pos, name)
		return fallback
	}
	result, err := functions.Get(root, path, fallback, k.block)
	c.check(k.pos, err)
	return c.notedIfUnknown(result)
}

func callByName(k call) value.Value {
	k.expect(1, -1)
	if skipped := k.undecidedBy(k.args[0]); skipped != nil {
		return skipped
	}
	if k.args[0].Kind() == value.KindDeferred {
		k.expect(1, 1)
		return k.resolveDeferred(k.args[0])
	}
	return k.f.callNamed(k.pos, k.f.c.asName(k.text(k.args[0])), k.args[1:], k.block)
}

// resolveDeferred makes the deferred calls in a value now. A name that starts with $ digs into a variable.
func (k call) resolveDeferred(v value.Value) value.Value {
	switch v := v.(type) {
	case *value.Deferred:
		var args []value.Value
		if v.Arguments != nil {
			args = k.resolveDeferred(v.Arguments).(*value.Array).Items
		}
		top := &k.f.c.top.frame
		if name, isVariable := strings.CutPrefix(v.Name, "$"); isVariable {
			return top.callNamed(k.pos, "dig", slices.Insert(args, 0, k.f.c.mustBeSet(k.pos, name, top.variable(name))), nil)
		}
		return top.callNamed(k.pos, v.Name, args, nil)
	case *value.Array:
		items := make([]value.Value, len(v.Items))
		for i, item := range v.Items {
			items[i] = k.resolveDeferred(item)
		}
		return value.NewArray(items...)
	case *value.Hash:
		b := value.NewHashBuilder(v.Len())
		for _, entry := range v.Entries {
			b.Set(k.resolveDeferred(entry.Key), k.resolveDeferred(entry.Value))
		}
		return b.Hash()
	case *value.Sensitive:
		return value.NewSensitive(k.resolveDeferred(v.Value))
	}
	return v
}

func fqdnRand(k call) value.Value {
	c := k.f.c
	var fqdn value.Value = value.Undef
	if networking, ok := c.facts.Field("networking").(*value.Hash); ok {
		fqdn = orUndef(networking.Field("fqdn"))
	}
	if inputs := append([]value.Value{fqdn}, k.args...); value.TaintOfAll(inputs)&value.HoldsUnknown != 0 {
		return value.Derive(k.name, inputs...).OfKind(value.KindInt)
	}
	result, err := functions.FqdnRand(value.Interpolate(fqdn).(*value.String).Text, k.args)
	c.check(k.pos, err)
	return result
}

// asText says of an unknown that it is a string.
func asText(unknown value.Value) value.Value {
	var b value.Builder
	b.Write(unknown)
	return b.Value()
}
