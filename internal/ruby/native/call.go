// Package native helps to give the Ruby interpreter more classes, written in Go or in embedded Ruby.
package native

import (
	"slices"
	"strings"

	"puppet-impact/internal/ruby"
)

// Call is one call of a method that is written in Go.
type Call struct {
	*ruby.VM
	Self  ruby.Value
	Args  []ruby.Value
	Block *ruby.Proc
}

// Func is the body of a method.
type Func func(Call) ruby.Value

// Method is [ruby.Class.Define] for a Func.
func Method(class *ruby.Class, names string, least, most int, body Func) *ruby.Method {
	return class.Define(names, least, most, func(vm *ruby.VM, self ruby.Value, args []ruby.Value, block *ruby.Proc) ruby.Value {
		return body(Call{vm, self, args, block})
	})
}

// Static is Method for a method of the class or module itself.
func Static(class *ruby.Class, names string, least, most int, body Func) *ruby.Method {
	return Method(class.Meta(), names, least, most, body)
}

// ModuleFunction defines a method of the module that is also a private method of whatever includes it.
func ModuleFunction(module *ruby.Class, names string, least, most int, body Func) {
	Static(module, names, least, most, body)
	Method(module, names, least, most, body).Private()
}

// Returns is a body whose result is always v, which must be immutable.
func Returns(v ruby.Value) Func { return func(Call) ruby.Value { return v } }

// Itself is a body whose result is the receiver.
func Itself(c Call) ruby.Value { return c.Self }

// Class defines a class in a namespace.
func Class(under *ruby.Class, name string, super *ruby.Class) *ruby.Class {
	return under.Nest(ruby.NewClass(qualify(under, name), super))
}

// Module defines a module in a namespace.
func Module(under *ruby.Class, name string) *ruby.Class {
	return under.Nest(ruby.NewModule(qualify(under, name)))
}

func qualify(under *ruby.Class, name string) string {
	if under == ruby.ObjectClass {
		return name
	}
	return under.Name() + "::" + name
}

// Data returns the state of an object whose class is written in Go. It aborts for an object that Ruby
// code made by other means.
func Data[T any](vm *ruby.VM, v ruby.Value) T {
	var data T
	object, ok := v.(*ruby.Object)
	if ok {
		data, ok = object.Data.(T)
	}
	if !ok {
		vm.CannotRun("using a %s in this way is not supported", ruby.ClassOf(v).Name())
	}
	return data
}

// Arg returns an argument, or Nil if it was left out.
func (c Call) Arg(i int) ruby.Value {
	if i < len(c.Args) {
		return c.Args[i]
	}
	return ruby.Nil
}

// Text returns an argument that must be a String.
func (c Call) Text(i int) string { return c.AsText(c.Arg(i)) }

// Option returns a keyword argument, or nil.
func (c Call) Option(name string) ruby.Value {
	if len(c.Args) > 0 {
		if options, ok := c.Args[len(c.Args)-1].(*ruby.Hash); ok {
			return options.Get(c.VM, ruby.Symbol(name))
		}
	}
	return nil
}

// OnlyOptions aborts if the argument at position has a setting that is on and is not among names, which are
// separated by spaces. Ignoring one would give a wrong value.
func (c Call) OnlyOptions(position int, names string) {
	options, ok := c.Arg(position).(*ruby.Hash)
	if !ok {
		return
	}
	for key, setting := range options.All(c.VM) {
		if name, ok := key.(ruby.Symbol); ok && ruby.Truthy(setting) && !slices.Contains(strings.Fields(names), string(name)) {
			c.CannotRun("one of the options that it gives is not supported")
		}
	}
}

// Flag returns a keyword argument as a condition.
func (c Call) Flag(name string, otherwise bool) bool {
	if v := c.Option(name); v != nil {
		return ruby.Truthy(v)
	}
	return otherwise
}
