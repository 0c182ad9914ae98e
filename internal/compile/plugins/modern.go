package plugins

import (
	"slices"
	"strings"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/ruby"
	"puppet-impact/internal/ruby/native"
)

// dispatch is one way to call a modern function.
type dispatch struct {
	method     string
	parameters []parameter
	// blockType and returnType are "" when there is none.
	blockType, returnType string
	// mismatch is whether the method only words an error.
	mismatch bool
	injected []injection
}

type parameter struct {
	name, typeText     string
	optional, repeated bool
}

// injection is an argument that Puppet adds, after the given number of ordinary ones.
type injection struct {
	after   int
	isScope bool
}

var builderClass = ruby.NewClass("Puppet::Functions::DispatcherBuilder", ruby.ObjectClass)

func defineModernAPI(puppet *ruby.Class) {
	namespace := native.Module(puppet, "Functions")
	function := native.Class(namespace, "Function", ruby.ObjectClass)
	internal := native.Class(namespace, "InternalFunction", function)
	// With the lists, a misspelt name in a function is the error that it is in Puppet.
	function.Lacks("loader internal_call_function")
	internal.Lacks("")
	native.Static(namespace, "create_function", 1, 2, func(c native.Call) ruby.Value {
		base, ok := c.Arg(1).(*ruby.Class)
		if !ok {
			base = function
		}
		d := &definition{name: c.AsName(c.Args[0]), class: c.NewClass(base)}
		sessionOf(c.VM).defined = d
		c.SetIVar(d.class, "@func_name", ruby.Symbol(d.name))
		c.ClassExec(d.class, c.Block)
		return d.class
	}).Transparent()
	defineFunctionClass(function)
	defineFunctionMethods(function, internal)
	defineBuilder()
}

func beingDefined(c native.Call) *definition {
	d := sessionOf(c.VM).defined
	if d == nil {
		c.CannotRun("it changes a function after it was loaded")
	}
	return d
}

func defineFunctionClass(function *ruby.Class) {
	for _, name := range []string{"dispatch", "argument_mismatch"} {
		native.Static(function, name, 1, 1, func(c native.Call) ruby.Value {
			way := &dispatch{method: c.AsName(c.Args[0]), mismatch: name != "dispatch"}
			c.InstanceExec(ruby.NewObject(builderClass, way), c.Block)
			d := beingDefined(c)
			d.dispatches = append(d.dispatches, way)
			return ruby.Nil
		}).Transparent()
	}
	native.Static(function, "local_types", 0, 0, func(c native.Call) ruby.Value {
		return c.InstanceExec(ruby.NewObject(builderClass, nil), c.Block)
	}).Transparent()
	native.Static(function, "name", 0, 0, func(c native.Call) ruby.Value {
		if name := c.IVar(c.Self, "@func_name"); name != nil {
			return c.ToS(name)
		}
		return ruby.NewString(c.Self.(*ruby.Class).Name())
	})
	dispatcher := native.Module(function, "Dispatcher")
	native.Static(function, "dispatcher", 0, 0, native.Returns(dispatcher))
	native.Static(dispatcher, "dispatch", 3, 3, func(c native.Call) ruby.Value {
		return dispatchFromRuby(c, c.Args[0], c.Args[1], c.AsArray(c.Args[2]).Items)
	}).Transparent()
}

func defineFunctionMethods(function, internal *ruby.Class) {
	native.Method(function, "call", 1, ruby.Variadic, func(c native.Call) ruby.Value {
		return dispatchFromRuby(c, c.Self, c.Args[0], c.Args[1:])
	}).Transparent()
	native.Method(function, "closure_scope", 0, 0, func(c native.Call) ruby.Value {
		return newScope(currentScope(c.VM).Global())
	}).Transparent()
	native.Method(function, "call_function", 1, ruby.Variadic, func(c native.Call) ruby.Value {
		return sessionOf(c.VM).callFunction(currentScope(c.VM).Global(), c.Args[0], c.Args[1:], c.Block)
	}).Transparent()
	native.Method(internal, "call_function_with_scope", 2, ruby.Variadic, func(c native.Call) ruby.Value {
		return sessionOf(c.VM).callFunction(native.Data[scopeData](c.VM, c.Args[0]).Scope, c.Args[1], c.Args[2:], c.Block)
	}).Transparent()
}

func defineBuilder() {
	define := func(names string, least, most int, change func(native.Call, *dispatch)) {
		native.Method(builderClass, names, least, most, func(c native.Call) ruby.Value {
			change(c, native.Data[*dispatch](c.VM, c.Self))
			return ruby.Nil
		})
	}
	for names, kind := range map[string]parameter{
		"param required_param":                   {},
		"optional_param":                         {optional: true},
		"repeated_param optional_repeated_param": {optional: true, repeated: true},
		"required_repeated_param":                {repeated: true},
	} {
		define(names, 2, 2, func(c native.Call, d *dispatch) {
			if last := len(d.parameters) - 1; d.blockType != "" || last >= 0 && (d.parameters[last].repeated || d.parameters[last].optional && !kind.optional) {
				c.Raise(ruby.ArgumentError, "the parameters of a dispatch go in the order required, optional, repeated, block")
			}
			d.parameters = append(d.parameters, parameter{c.AsName(c.Args[1]), c.ToS(c.Args[0]).Text(), kind.optional, kind.repeated})
		})
	}
	blockType := func(c native.Call) string {
		if _, named := c.Arg(max(0, len(c.Args)-1)).(ruby.Symbol); len(c.Args) > 0 && !named {
			c.Raise(ruby.ArgumentError, "the name of a block parameter must be a symbol")
		}
		if len(c.Args) < 2 {
			return "Callable"
		}
		return c.ToS(c.Args[0]).Text()
	}
	define("block_param required_block_param", 0, 2, func(c native.Call, d *dispatch) { d.blockType = blockType(c) })
	define("optional_block_param", 0, 2, func(c native.Call, d *dispatch) { d.blockType = "Optional[" + blockType(c) + "]" })
	define("return_type", 1, 1, func(c native.Call, d *dispatch) { d.returnType = c.ToS(c.Args[0]).Text() })
	for _, name := range []string{"scope_param", "cache_param"} {
		define(name, 0, 0, func(_ native.Call, d *dispatch) {
			d.injected = append(d.injected, injection{len(d.parameters), name == "scope_param"})
		})
	}
	native.Method(builderClass, "type", 1, 1, func(c native.Call) ruby.Value {
		d := beingDefined(c)
		d.localTypes = append(d.localTypes, c.Text(0))
		return ruby.Nil
	})
}

// completeModern gives a function without a dispatch the one that its method implies, and reads the types.
func (s *Session) completeModern(d *definition) {
	_, d.ownCall = s.vm.MethodParameters(d.class, "call")
	if len(d.dispatches) == 0 {
		way := &dispatch{method: d.name[strings.LastIndexByte(d.name, ':')+1:]}
		parameters, ok := s.vm.MethodParameters(d.class, way.method)
		if !ok {
			s.vm.Raise(ruby.ArgumentError, "the function %s has neither a dispatch nor a method named %s", d.name, way.method)
		}
		for _, p := range parameters {
			if p.Kind != "req" && p.Kind != "opt" && p.Kind != "rest" {
				s.vm.Raise(ruby.ArgumentError, "Puppet cannot load the function %s, whose method takes a block or keywords but has no dispatch; add one", d.name)
			}
			way.parameters = append(way.parameters, parameter{p.Name, "Any", p.Kind != "req", p.Kind == "rest"})
		}
		d.dispatches = []*dispatch{way}
	}
	d.signatures = s.readSignatures(d)
	d.takesAnyKey = d.acceptsAnyKey()
}

func (s *Session) callModern(in *instance, scope Scope, args []value.Value, block Block) value.Value {
	if in.ownCall {
		return s.vm.ToValue(s.vm.CallWithBlock(in.self, "call", slices.Insert(s.fromValues(args), 0, newScope(scope)), s.toProc(block)))
	}
	chosen := s.choose(in.definition, args, block)
	copies := s.fromValues(args)
	if s.recorder != nil && s.recorder.key != nil {
		copies[0] = &ruby.LazyString{Text: lazyKey{s.recorder}}
	}
	result := s.vm.ToValue(s.invoke(in, chosen, scope, slices.Clip(copies), s.toProc(block)))
	s.writeBackArguments(scope, args, copies)
	s.checkReturn(in.definition, chosen, result)
	return result
}

func dispatchFromRuby(c native.Call, self, scope ruby.Value, args []ruby.Value) ruby.Value {
	s := sessionOf(c.VM)
	in := &instance{native.Data[*definition](c.VM, self), self}
	chosen := s.choose(in.definition, s.toValues(args), s.toBlock(c.Block))
	result := s.invoke(in, chosen, native.Data[scopeData](c.VM, scope).Scope, slices.Clone(args), c.Block)
	s.checkReturn(in.definition, chosen, s.vm.ToValue(result))
	return result
}

func (s *Session) invoke(in *instance, chosen int, scope Scope, args []ruby.Value, block *ruby.Proc) ruby.Value {
	way := in.dispatches[chosen]
	for i, extra := range way.injected {
		if extra.isScope {
			args = slices.Insert(args, min(extra.after+i, len(args)), newScope(scope))
			continue
		}
		s.vm.MarkUncacheable()
		if s.cache == nil {
			s.cache = s.vm.Call(s.vm.Const("Puppet::Pops::Adapters::ObjectIdCacheAdapter"), "new")
		}
		args = slices.Insert(args, min(extra.after+i, len(args)), s.cache)
	}
	result := s.vm.CallWithBlock(in.self, way.method, args, block)
	if way.mismatch {
		message := ruby.NewString("'" + in.name + "' ")
		s.vm.Append(message, s.vm.ToS(result))
		s.vm.RaiseException(ruby.NewException(ruby.ArgumentError, message))
	}
	return result
}
