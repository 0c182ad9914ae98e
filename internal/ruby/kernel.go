package ruby

import (
	"errors"
	"math"
	"math/big"
	"path"
	"slices"

	"puppet-impact/internal/base/limit"
	"puppet-impact/internal/base/printf"
	"puppet-impact/internal/base/value"
)

// function defines a method that is private on every object and public on the module, like Kernel's own.
func (d definer[T]) function(names string, least, most int, body func(call[T]) Value) {
	definer[T]{d.class.meta, d.transparent}.def(names, least, most, body)
	d.def(names, least, most, body).Private()
}

func defineKernel() {
	for name, text := range map[string]string{"RUBY_VERSION": "3.1.2", "RUBY_ENGINE": "ruby", "RUBY_PLATFORM": "x86_64-linux-gnu"} {
		plain := NewFrozenString(text)
		ObjectClass.LazyConst(name, func(vm *VM) Value {
			if vm.host.Platform != nil {
				return vm.host.Platform(vm, name)
			}
			return plain
		})
	}
	ObjectClass.SetConst("Fixnum", IntegerClass)
	ObjectClass.SetConst("Bignum", IntegerClass)

	d := definer[Value]{KernelModule, true}
	d.function("raise fail", 0, 4, raise)
	d.function("block_given?", 0, 0, func(c anyCall) Value { return Bool(c.frame != nil && c.frame.home().block != nil) })
	d.function("proc", 0, 0, newProc)
	d.function("lambda", 0, 0, func(c anyCall) Value {
		lambda := *newProc(c).(*Proc)
		lambda.lambda = true
		return &lambda
	})
	d.function("loop", 0, 0, loop)
	d.function("catch", 0, 1, func(c anyCall) Value {
		tag := c.arg(0)
		if len(c.args) == 0 {
			tag = NewObject(ObjectClass, nil)
		}
		return c.catch(tag, func() Value { return c.yield(tag) })
	})
	d.function("throw", 1, 2, func(c anyCall) Value {
		if !c.Catches(c.args[0]) {
			c.raiseAbout(UncaughtThrowError, "uncaught throw ", c.args[0], "")
		}
		panic(throw{c.args[0], c.arg(1)})
	})
	d.function("require", 1, 1, func(c anyCall) Value { return c.require(c.args[0], "") })
	d.function("require_relative", 1, 1, func(c anyCall) Value {
		from, _ := c.Position()
		return c.require(c.args[0], from)
	})
	d.function("__dir__", 0, 0, func(c anyCall) Value {
		file, _ := c.Position()
		return NewString(path.Dir(file))
	})
	d.function("__method__", 0, 0, func(c anyCall) Value {
		if current, _ := c.frame.superMethod(); current != nil {
			return Symbol(current.name)
		}
		return Nil
	})
	// What a compile prints goes to the server's log, never into a catalog.
	d.function("puts print warn", 0, Variadic, always(Nil))
	d.function("p pp", 0, Variadic, func(c anyCall) Value { return pack(c.args) })
}

// pack makes one value of what a block was given.
func pack(args []Value) Value {
	switch len(args) {
	case 0:
		return Nil
	case 1:
		return args[0]
	}
	return NewArray(args...)
}

func (vm *VM) require(feature Value, from string) Value {
	if vm.TaintOf(feature)&value.HoldsSecret != 0 {
		vm.CannotRun("it uses a secret as a name")
	}
	if vm.host.Require == nil {
		vm.CannotRun("require is not available here")
	}
	return Bool(vm.host.Require(vm, vm.AsPath(feature), from))
}

// AsPath takes a String, or an object such as a Pathname.
func (vm *VM) AsPath(v Value) string {
	if is[*Object](v) {
		v = vm.Call(v, "to_path")
	}
	return vm.AsText(v)
}

func loop(c anyCall) Value {
	if c.block == nil {
		return NewEnumerator(c.self, "loop")
	}
	thrown := c.try(func() {
		for {
			c.yield()
		}
	})
	if r, ok := thrown.(raised); !ok || !c.IsA(r.exception, StopIteration) {
		panic(thrown)
	}
	return Nil
}

func (vm *VM) catch(tag Value, body func() Value) (result Value) {
	outer := vm.catchTags
	vm.catchTags = append(outer, tag) //nolint:gocritic // it is a stack, and outer is its lower part
	thrown := vm.try(func() { result = body() })
	vm.catchTags = outer
	if t, ok := thrown.(throw); ok && t.tag == tag {
		return t.value
	} else if thrown != nil {
		panic(thrown)
	}
	return result
}

func defineConversions() {
	open := definer[Value]{KernelModule, true}
	open.function("String", 1, 1, func(c anyCall) Value { return c.ToS(c.args[0]) })
	open.function("Array", 1, 1, func(c anyCall) Value {
		if is[*Unknown](c.args[0]) {
			return c.sendToUnknown(Nil, "Array", c.args, nil)
		}
		if array, ok := tryConvert[*Array](c.VM, c.args[0], "to_ary"); ok {
			return array
		}
		return c.array(slices.Clone(c.splat(c.args[0])))
	})
	open.function("Hash", 1, 1, func(c anyCall) Value {
		if array, ok := c.args[0].(*Array); c.args[0] == Nil || ok && len(array.Items) == 0 {
			return NewHash()
		}
		return c.AsHash(c.args[0])
	})
	open.function("format sprintf", 1, Variadic, func(c anyCall) Value { return c.format(c.AsString(c.args[0]), c.args[1:]) })

	d := definer[Value]{class: KernelModule}
	d.function("Integer", 1, 3, lenient(func(c anyCall) Value { return c.toInteger(c.arg(0), c.intOr(1, 0)) }))
	d.function("Float", 1, 2, lenient(func(c anyCall) Value { return Float(c.toFloat(c.arg(0))) }))
}

// lenient adds the option `exception: false` to a conversion.
func lenient(convert func(anyCall) Value) func(anyCall) Value {
	return func(c anyCall) Value {
		if len(c.args) < 2 || c.options().Get(c.VM, Symbol("exception")) != False {
			return convert(c)
		}
		var result Value = Nil
		thrown := c.try(func() { result = convert(c) })
		if _, ok := thrown.(raised); thrown != nil && !ok {
			panic(thrown)
		}
		return result
	}
}

func (vm *VM) toInteger(v Value, base int) Value {
	if s, ok := v.(*String); ok {
		vm.checkDigits(len(s.text))
		n, ok := printf.ParseInteger(s.Text(), base)
		if !ok {
			vm.raiseAbout(ArgumentError, "invalid value for Integer(): ", v, "")
		}
		return NewInteger(n)
	}
	if base != 0 {
		vm.Raise(ArgumentError, "base specified for non string value")
	}
	if v == Nil || !vm.RespondsTo(v, "to_i") {
		vm.Raise(TypeError, "can't convert %s into Integer", typeName(v))
	}
	return vm.Call(v, "to_i")
}

func (vm *VM) toFloat(v Value) float64 {
	if s, ok := v.(*String); ok {
		f, ok := printf.ParseFloat(s.Text())
		if !ok {
			vm.raiseAbout(ArgumentError, "invalid value for Float(): ", v, "")
		}
		return f
	}
	if is[*Object](v) && vm.RespondsTo(v, "to_f") {
		v = vm.Call(v, "to_f")
	}
	return vm.AsFloat(v)
}

// formatArg shows a value to package printf. Its failures are Ruby exceptions, so it returns no errors.
type formatArg struct {
	vm *VM
	v  Value
	// secret is set once text with a secret in it was taken.
	secret bool
}

func (a *formatArg) take(s *String) (string, error) {
	a.secret = a.secret || s.secrets() != nil
	return s.Text(), nil
}

func (a *formatArg) Text() (string, error)    { return a.take(a.vm.ToS(a.v)) }
func (a *formatArg) Inspect() (string, error) { return a.take(a.vm.Inspect(a.v)) }
func (a *formatArg) Float() (float64, error)  { return a.vm.toFloat(a.v), nil }
func (a *formatArg) IsString() bool           { return is[*String](a.v) }

func (a *formatArg) Integer() (*big.Int, error) {
	if f, ok := a.v.(Float); ok {
		return a.vm.asBig(a.vm.floatToInteger(math.Floor(float64(f)))), nil
	}
	return a.vm.asBig(a.vm.toInteger(a.v, 0)), nil
}

var errNoKey = errors.New("key not found")

// format keeps the format's own text readable, and marks only what secret arguments put into it.
func (vm *VM) format(format *String, values []Value) Value {
	if (vm.TaintOf(format)|vm.taintOfAll(values...))&value.HoldsUnknown != 0 {
		return vm.ToS(vm.sendToUnknown(format, "%", values, nil))
	}
	wrap := func(v Value) printf.Arg { return &formatArg{vm, v, vm.TaintOf(v) != 0} }
	args := make([]printf.Arg, len(values))
	for i, v := range values {
		args[i] = wrap(v)
	}
	var named printf.Named
	if h, ok := pack(values).(*Hash); ok {
		named = func(name string) (printf.Arg, error) {
			if v := h.Get(vm, Symbol(name)); v != nil {
				return wrap(v), nil
			}
			return nil, errNoKey
		}
	}
	out := format.like("")
	err := printf.Pieces(format.text, args, named, func(text string, from printf.Arg) {
		piece := format.like(text)
		if arg, ok := from.(*formatArg); ok && arg.secret || format.secrets() != nil {
			piece.markWhole()
		}
		vm.Append(out, piece)
	})
	switch {
	case limit.Passed(err):
		vm.CannotRun("%v", err)
	case errors.Is(err, errNoKey):
		vm.Raise(KeyError, "%v", err)
	case err != nil && format.secrets() != nil:
		vm.Raise(ArgumentError, "malformed format string")
	case err != nil:
		vm.Raise(ArgumentError, "%v", err)
	}
	return out
}

// defineMarshal supports the one use of Marshal that modules have: Marshal.load(Marshal.dump(x)), a deep copy.
func defineMarshal() {
	d := definer[Value]{class: ObjectClass.Nest(NewModule("Marshal")).meta, transparent: true}
	dumped := NewClass("Marshal's data", BasicObjectClass)
	deepCopy := func(c anyCall, v Value) Value {
		// Own gives the same copy each time. With an empty table it copies afresh, and lists the copies to unfreeze.
		outer := c.copies
		c.copies = nil
		defer func() { c.copies = outer }()
		copied := c.Own(v)
		for _, part := range c.copies {
			object, ok := part.(mutable)
			if !ok || is[*Proc](object) {
				c.CannotRun("Marshal.dump of a block is not supported")
			}
			object.head().frozen = false
			if h, isHash := part.(*Hash); isHash {
				h.frozenSource = false
			}
		}
		return copied
	}
	d.def("dump", 1, 1, func(c anyCall) Value { return NewObject(dumped, deepCopy(c, c.args[0])) })
	d.def("load", 1, 1, func(c anyCall) Value {
		if ClassOf(c.args[0]) != dumped {
			c.CannotRun("Marshal.load is supported only straight after Marshal.dump")
		}
		return deepCopy(c, c.args[0].(*Object).Data.(Value))
	})
}

// Catches reports whether some catch is waiting for a tag.
func (vm *VM) Catches(tag Value) bool { return slices.Contains(vm.catchTags, tag) }
