package plugins

import (
	"slices"
	"strings"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/ruby"
	"puppet-impact/internal/ruby/native"
)

var (
	scopeClass = ruby.NewClass("Puppet::Parser::Scope", ruby.ObjectClass)
	// A compiler, its catalog and its facts are views of a scope.
	compilerClass = ruby.NewClass("Puppet::Parser::Compiler", ruby.ObjectClass)
	catalogClass  = ruby.NewClass("Puppet::Resource::Catalog", ruby.ObjectClass)
	factsClass    = ruby.NewClass("Puppet::Node::Facts", ruby.ObjectClass)
	sourceClass   = ruby.NewClass("Puppet::Resource::Type", ruby.ObjectClass)
)

type scopeData struct{ Scope }

// IVar implements ruby.IVarSource, for the legacy functions that reach into the scope that they run in.
func (d scopeData) IVar(vm *ruby.VM, name string) ruby.Value {
	if name == "@compiler" || name == "@resource" || name == "@source" {
		return vm.Call(newScope(d.Scope), name[1:])
	}
	vm.MarkUncacheable()
	return sessionOf(vm).scopeVariables[scopeVariable{d.Container().ref(), name}]
}

// scopeVariable is an instance variable of the scope of a class, define or node.
type scopeVariable struct{ container, name string }

// keepVariables saves what a legacy function has set on its scope, which in Puppet is one object for all calls there.
func (s *Session) keepVariables(scope Scope, self *ruby.Object) {
	if !s.vm.Changed(self) {
		return
	}
	s.vm.MarkUncacheable()
	container := scope.Container().ref()
	for name, v := range self.Variables() {
		remember(&s.scopeVariables, scopeVariable{container, name}, v)
	}
}

func newScope(scope Scope) ruby.Value { return ruby.NewObject(scopeClass, scopeData{scope}) }

func scopeOf(c native.Call) Scope { return native.Data[scopeData](c.VM, c.Self).Scope }

func viewAs(class *ruby.Class) native.Func {
	return func(c native.Call) ruby.Value { return ruby.NewObject(class, scopeData{scopeOf(c)}) }
}

func hasValue(c native.Call, scope Scope, name string) ruby.Value {
	v := scope.Var(name)
	if unknown, ok := v.(*value.Unknown); ok && unknown.Parts == nil {
		return c.FromValue(value.Derive("is set", unknown))
	}
	return ruby.Bool(v != nil && v != value.Undef)
}

func defineScope(parser *ruby.Class) {
	parser.Nest(scopeClass)
	defineVariables()
	defineLogging(scopeClass)
	native.Method(scopeClass, "call_function", 2, 2, func(c native.Call) ruby.Value {
		args := c.Args[1:]
		switch c.Args[1].(type) {
		case *ruby.Array, *ruby.Hash, *ruby.Range, ruby.NilType: // Puppet splats the second argument
			args = c.AsArray(c.Call(c.Args[1], "to_a")).Items
		}
		return sessionOf(c.VM).callFunction(scopeOf(c), c.Args[0], args, c.Block)
	}).Transparent()
	native.Method(scopeClass, "fail", 1, 2, failWith(puppetError)).Transparent()
	native.Method(scopeClass, "find_global_scope", 0, 0, func(c native.Call) ruby.Value { return newScope(scopeOf(c).Global()) })
	native.Method(scopeClass, "compiler", 0, 0, viewAs(compilerClass))
	native.Method(scopeClass, "source", 0, 0, viewAs(sourceClass))
	native.Method(scopeClass, "resource", 0, 0, func(c native.Call) ruby.Value { return newResource(scopeOf(c).Container()) })
	native.Method(scopeClass, "to_s inspect", 0, 0, func(c native.Call) ruby.Value { return ruby.NewString("Scope(" + scopeOf(c).Container().ref() + ")") })
	native.Method(scopeClass, "tags", 0, 0, func(c native.Call) ruby.Value {
		return ruby.NewStrings(sessionOf(c.VM).tagsOf(scopeOf(c).Container()))
	})
	for _, class := range []*ruby.Class{scopeClass, compilerClass} {
		native.Method(class, "catalog", 0, 0, viewAs(catalogClass))
		native.Method(class, "findresource", 1, 2, findResource)
		native.Method(class, "environment", 0, 0, native.Returns(environmentModule))
	}
	defineCompiler()
	defineSource()
}

func defineVariables() {
	native.Method(scopeClass, "lookupvar []", 1, 2, func(c native.Call) ruby.Value {
		if _, ok := c.Args[0].(ruby.Symbol); ok {
			c.Raise(parseError, "the name of a variable must be a string, not a symbol")
		}
		name := plainName(c.VM, c.Args[0])
		if facts := sessionOf(c.VM).observedFacts(scopeOf(c), name); facts != nil {
			return facts
		}
		v := scopeOf(c).Var(name)
		if v == nil {
			// Ruby can catch this to learn that the variable is not set.
			throwIfCaught(c, "undefined_variable")
			return sessionOf(c.VM).result(scopeOf(c).LookupVar(name))
		}
		return sessionOf(c.VM).variable(scopeOf(c), name, v)
	}).Transparent()
	native.Method(scopeClass, "include?", 1, 1, func(c native.Call) ruby.Value { return hasValue(c, scopeOf(c), c.Text(0)) })
	native.Method(scopeClass, "exist?", 1, 1, func(c native.Call) ruby.Value { return ruby.Bool(scopeOf(c).Var(c.Text(0)) != nil) })
	native.Method(scopeClass, "setvar []=", 2, 3, func(c native.Call) ruby.Value {
		s := sessionOf(c.VM)
		name := plainName(c.VM, c.Args[0])
		s.listed = listedVariables{}
		s.check(scopeOf(c).SetVar(name, c.ToValue(c.Args[1])))
		switch v := scopeOf(c).Var(name); v.(type) {
		case *value.String, *value.Array, *value.Hash:
			s.held = append(s.held, writeBackVar{scopeOf(c), name, v, c.Args[1]})
		}
		return c.Args[1]
	}).Transparent()
	native.Method(scopeClass, "to_hash", 0, 0, func(c native.Call) ruby.Value {
		return c.FromValue(sessionOf(c.VM).allVariables(scopeOf(c)))
	}).Transparent()
}

// listedVariables is a scope as a hash. Templates ask for that in loops, so it is kept until Ruby hands over control.
type listedVariables struct {
	scope Scope
	hash  *value.Hash
}

func (s *Session) allVariables(scope Scope) *value.Hash {
	if s.listed.scope != scope {
		entries := make([]value.Entry, 0, 256)
		for name, v := range scope.Vars() {
			if v != value.Undef {
				entries = append(entries, value.Entry{Key: value.Str(name), Value: v})
			}
		}
		// Puppet lists the outermost first.
		slices.Reverse(entries)
		s.listed = listedVariables{scope, value.NewHash(entries...)}
	}
	return s.listed.hash
}

func defineCompiler() {
	// The compiler stands in for its node too.
	native.Method(compilerClass, "node", 0, 0, native.Itself)
	native.Method(compilerClass, "facts", 0, 0, viewAs(factsClass))
	native.Method(factsClass, "values", 0, 0, func(c native.Call) ruby.Value { return c.FromValue(scopeOf(c).Var("::facts")) }).Transparent()
	native.Method(catalogClass, "environment", 0, 0, func(c native.Call) ruby.Value { return c.ToS(environmentModule) })
	native.Method(compilerClass, "topscope", 0, 0, func(c native.Call) ruby.Value { return newScope(scopeOf(c).Global()) })
	// The compiler also stands in for its loaders, of which Ruby asks only whether a function exists.
	native.Method(compilerClass, "loaders private_environment_loader public_environment_loader", 0, 0, native.Itself)
	native.Method(compilerClass, "load", 2, 2, func(c native.Call) ruby.Value {
		if c.Args[0] != ruby.Symbol("function") {
			c.CannotRun("it uses Puppet's loaders")
		}
		if scopeOf(c).HasFunction(c.AsName(c.Args[1])) {
			return ruby.NewObject(compilerClass, nil)
		}
		return ruby.Nil
	})
	native.Method(catalogClass, "resource", 1, 2, findResource)
	native.Method(catalogClass, "classes", 0, 0, func(c native.Call) ruby.Value { return ruby.NewStrings(scopeOf(c).Classes()) })
	native.Method(catalogClass, "tags", 0, 0, func(c native.Call) ruby.Value { return ruby.NewStrings(scopeOf(c).Tags()) })
	for _, class := range []*ruby.Class{compilerClass, catalogClass} {
		native.Method(class, "name", 0, 0, func(c native.Call) ruby.Value {
			return c.Call(c.FromValue(scopeOf(c).Var("::trusted")), "[]", ruby.NewString("certname"))
		})
		native.Method(class, "resources", 0, 0, func(c native.Call) ruby.Value {
			all := ruby.NewArray()
			for _, resource := range scopeOf(c).Resources() {
				all.Items = append(all.Items, newResource(resource))
			}
			return all
		})
	}
}

// defineSource describes the class, define or node whose code a scope runs.
func defineSource() {
	native.Method(sourceClass, "module_name", 0, 0, func(c native.Call) ruby.Value { return textOrNil(scopeOf(c).Module()) })
	native.Method(sourceClass, "name", 0, 0, func(c native.Call) ruby.Value {
		switch container := scopeOf(c).Container(); {
		case container.Type != "Class" && container.Type != "Node":
			return ruby.NewString(strings.ToLower(container.Type))
		case container.Title == "main":
			return ruby.NewString("")
		default:
			return ruby.NewString(strings.ToLower(container.Title))
		}
	})
	native.Method(sourceClass, "type", 0, 0, func(c native.Call) ruby.Value {
		switch scopeOf(c).Container().Type {
		case "Class":
			return ruby.Symbol("hostclass")
		case "Node":
			return ruby.Symbol("node")
		}
		return ruby.Symbol("definition")
	})
}
