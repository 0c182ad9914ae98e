package plugins

import (
	_ "embed"
	"strings"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog/restype"
	"puppet-impact/internal/ruby"
	"puppet-impact/internal/ruby/native"
)

var (
	puppetError       = ruby.NewClass("Puppet::Error", ruby.RuntimeError)
	parseError        = ruby.NewClass("Puppet::ParseError", puppetError)
	lookupError       = ruby.NewClass("Puppet::DataBinding::LookupError", puppetError)
	environmentModule = ruby.NewModule("Puppet::Node::Environment")
)

var (
	//go:embed lib/cache.rb
	cacheSource string
	//go:embed lib/iterator.rb
	iteratorSource string
)

// definePuppet defines the module Puppet and all in it.
func definePuppet() {
	puppet := native.Module(ruby.ObjectClass, "Puppet")
	puppet.Nest(puppetError)
	puppet.Nest(parseError)
	native.Module(puppet, "DataBinding").Nest(lookupError)
	for _, name := range []string{"DevError", "ResourceError", "ExecutionFailure"} {
		native.Class(puppet, name, puppetError)
	}
	parser := native.Module(puppet, "Parser")
	pops := native.Module(puppet, "Pops")
	defineServer(puppet)
	defineJava()
	defineLogging(puppet.Meta())
	defineUtil(native.Module(puppet, "Util"))
	defineEnvironment(puppet, parser)
	defineScope(parser)
	defineTemplate(parser)
	defineLegacyAPI(parser)
	defineModernAPI(puppet)
	defineResource(puppet, native.Module(pops, "Evaluator"))
	defineDataTypes(pops)
	defineLookup(native.Module(pops, "Lookup"))
	defineTypeAPI(puppet)
	native.Embed(native.Module(pops, "Adapters"), "ObjectIdCacheAdapter", cacheSource)
	stack := native.Module(pops, "PuppetStack")
	native.Static(stack, "stacktrace", 0, 0, stacktrace)
	native.Static(stack, "top_of_stack", 0, 0, func(c native.Call) ruby.Value { return c.Call(stacktrace(c), "fetch", ruby.Int(0), ruby.NewArray()) })

	native.Unknowns(native.Module(ruby.ObjectClass, "Facter"), "value [] fact", "the facts of the machine that it runs on")
	native.Method(ruby.ObjectClass, "_ N_", 1, 1, func(c native.Call) ruby.Value { return c.Args[0] }).Private().Transparent()
	definePSON()
}

func stacktrace(c native.Call) ruby.Value {
	frames := ruby.NewArray()
	for _, pos := range currentScope(c.VM).Stack() {
		frames.Items = append(frames.Items, ruby.NewArray(ruby.NewString(pos.File), ruby.Int(pos.Line)))
	}
	return frames
}

func isPuppet7(vm *ruby.VM) bool { return sessionOf(vm).loader.env.PuppetVersion == 7 }

// definePSON defines Puppet 7's own JSON, which for valid text is JSON with other characters than ASCII escaped.
func definePSON() {
	pson := ruby.NewModule("PSON")
	native.Static(pson, "load parse", 1, 1, func(c native.Call) ruby.Value { return c.Call(c.Const("JSON"), "parse", c.Args...) })
	native.Static(pson, "generate dump", 1, 1, func(c native.Call) ruby.Value { return c.Call(c.Args[0], "to_pson") }).Transparent()
	ruby.ObjectClass.LazyConst("PSON", func(vm *ruby.VM) ruby.Value {
		if isPuppet7(vm) {
			return pson
		}
		return nil
	})
	native.Method(ruby.ObjectClass, "to_pson", 0, 0, func(c native.Call) ruby.Value {
		if !isPuppet7(c.VM) {
			c.NoMethod(c.Self, "to_pson")
		}
		text := c.Call(c.Self, "to_json")
		if !ruby.Truthy(c.Call(text, "ascii_only?")) {
			c.CannotRun("PSON beyond ASCII is not supported")
		}
		return text
	}).Transparent()
}

func defineLogging(class *ruby.Class) {
	native.Method(class, "debug info notice", 0, 1, native.Returns(ruby.Nil)).IgnoresText()
	warn := func(message int) native.Func {
		return func(c native.Call) ruby.Value {
			if scope := sessionOf(c.VM).scope; scope != nil {
				scope.Warn(value.Display(c.ToValue(c.ToS(c.Args[message]))))
			}
			return ruby.Nil
		}
	}
	native.Method(class, "warning err alert crit emerg deprecation_warning", 1, 2, warn(0)).Transparent()
	native.Method(class, "warn_once", 3, 6, warn(2)).Transparent()
}

// failWith is the fail of Puppet's own objects, which takes a message with or without a class before it.
func failWith(class *ruby.Class) native.Func {
	return func(c native.Call) ruby.Value {
		if _, named := c.Args[0].(*ruby.Class); named {
			return c.Call(c.Self, "raise", c.Args...)
		}
		c.RaiseException(ruby.NewException(class, c.ToS(c.Args[0])))
		return nil
	}
}

func defineUtil(util *ruby.Class) {
	native.Static(native.Module(util, "Package"), "versioncmp", 2, 3, versioncmp).Transparent()
	draw := func(c native.Call) ruby.Value {
		return c.Call(c.Call(c.Const("Random"), "new", c.Args[0]), "rand", c.Args[1])
	}
	native.ModuleFunction(util, "deterministic_rand_int", 2, 2, draw)
	native.ModuleFunction(util, "deterministic_rand", 2, 2, func(c native.Call) ruby.Value { return c.ToS(draw(c)) })
	native.ModuleFunction(util, "absolute_path?", 1, 2, func(c native.Call) ruby.Value {
		name, ok := c.Args[0].(*ruby.String)
		switch {
		case !ok:
			return ruby.False
		case c.Arg(1) == ruby.Symbol("windows"):
			text := strings.ReplaceAll(name.Text(), `\`, "/")
			return ruby.Bool(restype.IsAbsolute(text) && (text[0] != '/' || strings.HasPrefix(text, "//") && strings.Contains(strings.Trim(text, "/"), "/")))
		case c.Arg(1) == ruby.Nil && sessionOf(c.VM).forAgent:
			return ruby.Bool(restype.IsAbsolute(name.Text())) // on any system
		}
		return ruby.Bool(strings.HasPrefix(name.Text(), "/"))
	})
	execution := native.Module(util, "Execution")
	native.Static(execution, "execute execpipe", 0, ruby.Variadic, func(c native.Call) ruby.Value {
		return c.Refuse("Puppet::Util::Execution.execute", "to run a program")
	})
	native.Module(util, "Checksums")
	native.Static(native.Module(util, "Platform"), "windows?", 0, 0, func(c native.Call) ruby.Value {
		if sessionOf(c.VM).forAgent {
			return c.Refuse("Puppet::Util::Platform.windows?", "to know the node's system")
		}
		return ruby.False // no server runs there
	})
	json := native.Module(util, "Json")
	json.LazyConst("ParseError", func(vm *ruby.VM) ruby.Value { return vm.Const("JSON::ParserError") })
	native.Static(json, "load", 1, 1, func(c native.Call) ruby.Value { return c.Call(c.Const("JSON"), "parse", c.Args...) }).Transparent()
	native.Static(json, "dump", 1, 2, func(c native.Call) ruby.Value {
		c.OnlyOptions(1, "pretty")
		if len(c.Args) == 2 && c.Flag("pretty", false) {
			return c.Call(c.Const("JSON"), "pretty_generate", c.Args[0])
		}
		return c.Call(c.Const("JSON"), "generate", c.Args[0])
	}).Transparent()
	native.Static(native.Module(util, "Yaml"), "safe_load", 1, 3, func(c native.Call) ruby.Value {
		options := ruby.NewHash()
		options.Set(c.VM, ruby.Symbol("aliases"), ruby.True)
		if len(c.Args) > 1 {
			options.Set(c.VM, ruby.Symbol("permitted_classes"), c.Args[1])
		}
		if data := c.Call(c.Const("YAML"), "safe_load", c.Args[0], options); data != ruby.Nil {
			return data
		}
		return ruby.False
	}).Transparent()
}
