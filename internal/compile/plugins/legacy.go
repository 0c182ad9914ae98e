package plugins

import (
	"slices"
	"strings"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/compile/functions"
	"puppet-impact/internal/compile/parsecache"
	"puppet-impact/internal/puppet/types"
	"puppet-impact/internal/ruby"
	"puppet-impact/internal/ruby/native"
	"puppet-impact/internal/ruby/parser"
)

// legacyBody is the name under which a legacy function's block is a method, so that it can use return.
const legacyBody = "real_function"

// legacyCore are the built-in functions that can still be called as function_NAME.
var legacyCore = strings.Fields(`alert contain create_resources crit debug digest emerg err fail file fqdn_rand generate
	include info inline_template md5 notice realize require scanf sha1 sha256 shellquote sprintf tag tagged template
	versioncmp warning`)

func defineLegacyAPI(namespace *ruby.Class) {
	functions := native.Module(namespace, "Functions")
	native.Static(functions, "newfunction", 1, 2, newFunction)
	native.Static(functions, "function", 1, 2, func(c native.Call) ruby.Value {
		if name := c.AsName(c.Args[0]); sessionOf(c.VM).isLegacy(name) {
			return ruby.NewString("function_" + name)
		}
		return ruby.False
	})
	// Every function loads when it is first called.
	native.Static(functions, "autoloader", 0, 0, native.Itself)
	native.Static(functions, "load loadall loaded?", 0, 2, native.Returns(ruby.True))

	native.Method(scopeClass, "method_missing", 1, ruby.Variadic, func(c native.Call) ruby.Value {
		method := plainName(c.VM, c.Args[0])
		name, ok := strings.CutPrefix(method, "function_")
		if !ok {
			c.CannotRun("scope.%s is not supported", method)
		}
		if !sessionOf(c.VM).isLegacy(name) {
			if env := sessionOf(c.VM).loader.env; env.LacksAny(sessionOf(c.VM).reads) && !scopeOf(c).HasFunction(name) {
				c.CannotRun("the function %s may be in a module that is not installed here", name)
			}
			c.Raise(ruby.NoMethodError, "undefined method `%s': there is no legacy function of that name; use call_function", method)
		}
		return sessionOf(c.VM).callAsLegacy(scopeOf(c), name, c.Arg(1))
	}).Transparent()
	// A legacy function runs in a subclass here, which Puppet does not have.
	native.Method(scopeClass, "class", 0, 0, native.Returns(scopeClass))
	native.Method(scopeClass, "respond_to?", 1, 2, func(c native.Call) ruby.Value {
		if name, ok := strings.CutPrefix(c.AsName(c.Args[0]), "function_"); ok {
			return ruby.Bool(sessionOf(c.VM).isLegacy(name))
		}
		return ruby.Bool(c.RespondsTo(c.Self, c.AsName(c.Args[0])))
	})
}

func newFunction(c native.Call) ruby.Value {
	d := &definition{name: c.AsName(c.Args[0]), class: c.NewClass(scopeClass), legacy: true, arity: -1}
	d.rvalue = c.Option("type") == ruby.Symbol("rvalue")
	if c.Flag("arity", false) {
		d.arity = c.AsInt(c.Option("arity"))
	}
	if c.Block == nil {
		c.Raise(ruby.ArgumentError, "newfunction needs a block")
	}
	c.DefineMethod(d.class, legacyBody, c.Block)
	s := sessionOf(c.VM)
	if earlier := s.defined; earlier != nil && earlier.legacy {
		d.companions = append([]*definition{earlier}, earlier.companions...)
	}
	s.defined = d
	return ruby.NewHash()
}

// refuseMethods raises the error that Puppet has for a def anywhere in a legacy function's file.
func refuseMethods(vm *ruby.VM, blob *files.Blob) {
	parsed, _ := parsecache.Ruby.Of(blob)
	parser.Walk(parsed.Body, func(n *parser.Node) bool {
		if n.Kind == parser.Def {
			vm.Raise(ruby.ScriptError, "Illegal method definition of method '%s' in legacy function %s: move it to a library, or port the function", n.Text, blob.Path)
		}
		return true
	})
}

// legacyFunction returns the legacy function of a name or nil, and whether it is the only function of that name.
func (s *Session) legacyFunction(name string) (function *Function, only bool) {
	found := s.loader.candidates(s.reads, name)
	if i := slices.IndexFunc(found, func(f *Function) bool { return f.Legacy }); i >= 0 {
		return found[i], len(found) == 1
	}
	return nil, false
}

func (s *Session) isLegacy(name string) bool {
	if slices.Contains(legacyCore, name) || s.companion(name) != nil {
		return true
	}
	function, _ := s.legacyFunction(name)
	return function != nil
}

// callAsLegacy is function_NAME(args).
func (s *Session) callAsLegacy(scope Scope, name string, arguments ruby.Value) ruby.Value {
	args, ok := arguments.(*ruby.Array)
	if !ok {
		s.vm.Raise(ruby.ArgumentError, "function_%s must be called with one array that holds the arguments", name)
	}
	// Going through the compiler lets a stub apply, but that would turn nil into '', and may find a
	// modern function of the same name.
	if !slices.Contains(legacyCore, name) {
		function, only := s.legacyFunction(name)
		if function != nil && (!only || functions.Find(name) != nil || slices.Contains(args.Items, ruby.Value(ruby.Nil))) {
			return s.callLegacy(s.instance(function), scope, args)
		}
	}
	return s.callFunction(scope, ruby.Symbol(name), args.Items, nil)
}

func (s *Session) callLegacy(in *instance, scope Scope, args *ruby.Array) ruby.Value {
	if given := len(args.Items); in.arity >= 0 && given != in.arity {
		s.vm.Raise(ruby.ArgumentError, "%s(): Wrong number of arguments given (%d for %d)", in.name, given, in.arity)
	} else if given < -in.arity-1 {
		s.vm.Raise(ruby.ArgumentError, "%s(): Wrong number of arguments given (%d for minimum %d)", in.name, given, -in.arity-1)
	}
	self := ruby.NewObject(in.class, scopeData{scope})
	result := s.vm.Call(self, legacyBody, args)
	s.keepVariables(scope, self)
	if !in.rvalue {
		return ruby.Nil
	}
	return result
}

// legacyArguments converts as Puppet does for the legacy API, where an argument that is undef is an empty string.
func (s *Session) legacyArguments(args []value.Value) *ruby.Array {
	items := make([]ruby.Value, len(args))
	for i, arg := range args {
		items[i] = s.vm.FromValue(types.Legacy(arg))
	}
	return ruby.NewArray(items...)
}
