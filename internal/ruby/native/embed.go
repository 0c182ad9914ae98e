package native

import (
	"strings"
	"sync"

	"puppet-impact/internal/ruby"
	"puppet-impact/internal/ruby/parser"
)

// incomplete marks a class that has only some of the real one's methods and constants. A module built
// in Go without a list of what it lacks makes the interpreter abort on a missing name instead of raising.
var incomplete = newIncomplete()

func newIncomplete() *ruby.Class {
	module := ruby.NewModule("Incomplete")
	Method(module, "instance_variable_get", 1, 1, func(c Call) ruby.Value {
		v := c.IVar(c.Self, c.AsName(c.Args[0]))
		if v == nil {
			c.CannotRun("reading the inner state of a %s is not supported", ruby.ClassOf(c.Self).Name())
		}
		return v
	}).Transparent()
	return module
}

// loading is the Data of the VM in which an embedded library runs.
type loading string

// Embed defines constants by Ruby source that runs once, when one of them is first read. names are
// separated by spaces. The source must define nothing outside them.
func Embed(under *ruby.Class, names, source string) {
	load := sync.OnceValues(func() (map[string]ruby.Value, error) { return runEmbedded(under, names, source) })
	for name := range strings.FieldsSeq(names) {
		under.LazyConst(name, func(vm *ruby.VM) ruby.Value {
			if vm.Data == loading(names) {
				return nil
			}
			constants, err := load()
			if err != nil {
				vm.CannotRun("the built-in %s does not load: %v", name, err)
			}
			return constants[name]
		})
	}
}

// Extensions returns a function that gives a class some methods of a module in source, which defines only the
// namespace of those modules. The source runs once, at the first call of any of them, and stays out of sight.
func Extensions(namespace, source string) func(class *ruby.Class, module, names string) {
	load := sync.OnceValues(func() (map[string]ruby.Value, error) { return runEmbedded(ruby.ObjectClass, namespace, source) })
	return func(class *ruby.Class, module, names string) {
		for name := range strings.FieldsSeq(names) {
			Method(class, name, 0, ruby.Variadic, func(c Call) ruby.Value {
				constants, err := load()
				if err != nil {
					c.CannotRun("the built-in %s does not load: %v", name, err)
				}
				holder := c.Call(constants[namespace], "const_get", ruby.Symbol(module)).(*ruby.Class)
				return c.Apply(holder, name, c.Self, c.Args, c.Block)
			}).Transparent()
		}
	}
}

func runEmbedded(under *ruby.Class, names, source string) (map[string]ruby.Value, error) {
	file, err := parser.Parse(source)
	if err != nil {
		return nil, err
	}
	vm := ruby.New(nil)
	vm.Data = loading(names)
	constants := map[string]ruby.Value{}
	err = vm.Protect(func() {
		vm.Run(ruby.Compile(ruby.EmbeddedPrefix+names+">", file))
		for name := range strings.FieldsSeq(names) {
			constants[name] = vm.Const(qualify(under, name))
			markIncomplete(vm, constants[name], qualify(under, name))
		}
	})
	vm.Share()
	return constants, err
}

func markIncomplete(vm *ruby.VM, v ruby.Value, name string) {
	class, ok := v.(*ruby.Class)
	if !ok || class.Name() != name {
		return
	}
	for _, inner := range vm.AsArray(vm.Call(class, "constants", ruby.False)).Items {
		markIncomplete(vm, vm.Call(class, "const_get", inner), name+"::"+vm.AsName(inner))
	}
	vm.Call(class, "include", incomplete)
	vm.Call(class, "extend", incomplete)
}
