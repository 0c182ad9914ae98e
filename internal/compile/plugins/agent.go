package plugins

import (
	"slices"
	"strings"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/restype"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/ruby"
	"puppet-impact/internal/ruby/native"
)

// agentSide is the part of a session that runs the code of a resource type.
type agentSide struct {
	// forAgent is set for such code, whose files and system are those of the node.
	forAgent bool
	// declaredTypes are those that the file being loaded has made.
	declaredTypes map[string]*ruby.Class
	// agent is nil while the type is being loaded.
	agent *agentCatalog
}

func (l *Loader) newAgentSession(reads *trace.Set) *Session {
	s := l.NewSession(reads)
	s.forAgent = true
	s.vm.LacksCode = true
	return s
}

// agentCatalog is what the blocks of a resource type see of the other resources.
type agentCatalog struct {
	catalog restype.Catalog
	// mentioned are the types whose resources catalog.resources gives.
	mentioned []string
	catalogUse
}

// catalogUse is what Ruby has seen of the catalog.
type catalogUse struct {
	// listed is set once it has asked for catalog.resources, and searched once it has asked for any one resource.
	listed, searched bool
	// opened are the types of the resources of which it has read more than the type.
	opened []string
	// usedOtherType is set once it has needed the code of another custom type.
	usedOtherType bool
}

func (a *agentCatalog) list() (resources []*catalog.Resource) {
	for _, name := range a.mentioned {
		resources = append(resources, a.catalog.OfType(name)...)
	}
	return resources
}

// typeName is the Data of what Puppet::Type.type returns, which serves only to recognise resources.
type typeName string

// defineTypeAPI defines the language of resource types, and the module Puppet::Sandbox on which it is built.
func defineTypeAPI(puppet *ruby.Class) {
	native.Embed(puppet, "Parameter Property Type ResourceApi", typeSource)
	sandbox := native.Module(puppet, "Sandbox")
	reporting := native.Module(sandbox, "Reporting")
	defineLogging(reporting)
	native.Method(reporting, "fail", 1, 2, failWith(puppetError)).Transparent()
	native.Static(sandbox, "declare", 1, 1, func(c native.Call) ruby.Value {
		if class, ok := c.Args[0].(*ruby.Class); ok {
			remember(&sessionOf(c.VM).declaredTypes, c.AsName(c.Call(class, "name")), class)
		}
		return ruby.Nil
	})
	native.Static(sandbox, "attempt", 0, 0, func(c native.Call) ruby.Value {
		return ruby.Bool(c.Protect(func() { c.Yield(c.Block) }) == nil)
	}).Transparent()
	native.Static(sandbox, "give_up", 0, 0, func(c native.Call) ruby.Value { return c.Refuse("provider", "the node") })
	native.Unknowns(sandbox, "provider", "the node")
	native.Static(sandbox, "defines?", 2, 2, func(c native.Call) ruby.Value {
		class, _ := c.Args[0].(*ruby.Class)
		return ruby.Bool(class != nil && defines(c.VM, class, c.AsName(c.Args[1])))
	})
	native.Static(sandbox, "validate_as_file", 2, 2, func(c native.Call) ruby.Value {
		file := &catalog.Resource{Title: "/", Params: []catalog.Param{{Name: c.Text(0), Value: c.ToValue(c.Args[1])}}}
		if refusal := restype.Core("file").Validate(file, agentOf(c).catalog); refusal != nil {
			c.Raise(ruby.ArgumentError, "%s", refusal.Message)
		}
		return ruby.Nil
	})

	handle := native.Class(sandbox, "Type", ruby.ObjectClass)
	resource := native.Class(sandbox, "Resource", ruby.ObjectClass)
	native.Static(sandbox, "type", 1, 1, func(c native.Call) ruby.Value {
		return ruby.NewObject(handle, typeName(names.Capitalize(c.AsName(c.Args[0]))))
	})
	defineTypeHandle(handle)
	defineAgentResource(resource, handle)
	defineAgentCatalog(sandbox, resource)
}

func defineTypeHandle(handle *ruby.Class) {
	name := func(c native.Call, v ruby.Value) string { return string(native.Data[typeName](c.VM, v)) }
	native.Method(handle, "name", 0, 0, func(c native.Call) ruby.Value { return ruby.Symbol(strings.ToLower(name(c, c.Self))) })
	native.Method(handle, "to_s", 0, 0, func(c native.Call) ruby.Value { return ruby.NewString("Puppet::Type::" + name(c, c.Self)) })
	native.Method(handle, "==", 1, 1, func(c native.Call) ruby.Value { return ruby.Bool(name(c, c.Self) == name(c, c.Args[0])) })
	native.Method(handle, "===", 1, 1, func(c native.Call) ruby.Value { return c.Call(c.Args[0], "is_a?", c.Self) })
}

func agentOf(c native.Call) *agentCatalog {
	found := sessionOf(c.VM).agent
	if found == nil {
		c.CannotRun("it needs the agent's catalog")
	}
	return found
}

func defineAgentCatalog(sandbox, resource *ruby.Class) {
	native.Static(sandbox, "resources", 0, 0, func(c native.Call) ruby.Value {
		all := ruby.NewArray()
		agentOf(c).listed = true
		for _, r := range agentOf(c).list() {
			all.Items = append(all.Items, ruby.NewObject(resource, r))
		}
		return all
	})
	native.Static(sandbox, "resource", 1, 2, func(c native.Call) ruby.Value {
		agentOf(c).searched = true
		if r := agentOf(c).catalog.Find(typeAndTitle(c)); r != nil {
			return ruby.NewObject(resource, r)
		}
		return ruby.Nil
	})
}

// defineAgentResource shows another resource as it is written, without its type's defaults and munging.
func defineAgentResource(class, handle *ruby.Class) {
	self := func(c native.Call) *catalog.Resource { return native.Data[*catalog.Resource](c.VM, c.Self) }
	open := func(c native.Call) *catalog.Resource {
		r := self(c)
		agent := sessionOf(c.VM).agent
		if !slices.Contains(agent.opened, r.Type) {
			agent.opened = append(agent.opened, r.Type)
		}
		return r
	}
	get := func(c native.Call, name string) ruby.Value {
		r := open(c)
		if v := r.Get(name); v != nil {
			return onAgent(c.VM, v)
		}
		t := restype.Core(r.Type)
		if t == nil {
			// The node has read the type of each of its resources.
			s := sessionOf(c.VM)
			s.agent.usedOtherType = true
			t = s.loader.Type(trace.Untracked, strings.ToLower(r.Type))
		}
		if t == nil {
			t = &restype.Type{}
		}
		if name == "name" {
			name = t.Namevar()
		}
		if v := writtenParameters(t, r)[name]; v != nil {
			return onAgent(c.VM, v)
		}
		return ruby.Nil
	}
	native.Method(class, "[] should value", 1, 1, func(c native.Call) ruby.Value { return get(c, c.AsName(c.Args[0])) })
	native.Method(class, "name", 0, 0, func(c native.Call) ruby.Value { return get(c, "name") })
	native.Method(class, "title", 0, 0, func(c native.Call) ruby.Value { return c.FromValue(open(c).TitleValue()) })
	native.Method(class, "type", 0, 0, func(c native.Call) ruby.Value { return ruby.Symbol(strings.ToLower(self(c).Type)) })
	native.Method(class, "class", 0, 0, func(c native.Call) ruby.Value { return ruby.NewObject(handle, typeName(self(c).Type)) })
	native.Method(class, "is_a? kind_of? instance_of?", 1, 1, func(c native.Call) ruby.Value {
		return ruby.Bool(c.Args[0] == class || string(native.Data[typeName](c.VM, c.Args[0])) == self(c).Type)
	})
}
