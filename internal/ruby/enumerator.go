package ruby

var yielderClass = NewClass("Enumerator::Yielder", ObjectClass)

// NewEnumerator returns what a method that needs a block returns without one.
func NewEnumerator(receiver Value, method string, args ...Value) Value {
	return NewObject(EnumeratorClass, NewArray(append([]Value{receiver, Symbol(method)}, args...)...))
}

type enumeratorCall = call[*Object]

func enumerate(c enumeratorCall, block *Proc) Value {
	parts, ok := c.self.Data.(*Array)
	if !ok {
		c.Raise(ArgumentError, "uninitialized enumerator")
	}
	if generator, ok := parts.Items[0].(*Proc); ok {
		return c.Yield(generator, NewObject(yielderClass, block))
	}
	return c.CallWithBlock(parts.Items[0], string(parts.Items[1].(Symbol)), parts.Items[2:], block)
}

// upcoming returns the items that next has not taken. They are all worked out on first use, so an endless
// enumerator runs out of steps.
func upcoming(c enumeratorCall) *Array {
	items, ok := c.self.vars.get("upcoming").(*Array)
	if !ok {
		items = NewArray(c.toSlice(c.self)...)
		c.self.vars = c.self.vars.with("upcoming", items)
	}
	if len(items.Items) == 0 {
		c.Raise(StopIteration, "iteration reached an end")
	}
	return items
}

func defineEnumerator() {
	d := definer[*Object]{EnumeratorClass, true}
	d.def("initialize", 0, 1, func(c enumeratorCall) Value {
		c.self.Data = NewArray(newProc(anyCall{VM: c.VM, block: c.block}))
		return Nil
	}).Private()
	d.def("each", 0, 0, func(c enumeratorCall) Value {
		if c.block == nil {
			return c.self
		}
		return enumerate(c, c.block)
	})
	d.each("with_index each_with_index", 0, 1, func(c enumeratorCall) Value {
		index := Int(-1)
		if c.arg(0) != Nil {
			index += Int(c.int(0))
		}
		return enumerate(c, NewProc(func(vm *VM, args []Value) Value {
			index++
			return vm.Yield(c.block, pack(args), index)
		}))
	})
	definer[Value]{EnumeratorClass, true}.each("with_object", 1, 1, eachWithObject)
	d.def("next", 0, 0, func(c enumeratorCall) Value { return c.Call(upcoming(c), "shift") })
	d.def("peek", 0, 0, func(c enumeratorCall) Value { return upcoming(c).Items[0] })
	d.def("rewind", 0, 0, func(c enumeratorCall) Value {
		c.self.vars = c.self.vars.with("upcoming", nil)
		return c.self
	})

	y := definer[*Object]{EnumeratorClass.Nest(yielderClass), true}
	y.def("yield", 0, Variadic, func(c enumeratorCall) Value { return c.Yield(c.self.Data.(*Proc), c.args...) })
	y.def("<<", 1, 1, func(c enumeratorCall) Value {
		c.Call(c.self, "yield", c.args...)
		return c.self
	})
}
