package ruby

func (vm *VM) newRange(begin, end Value, exclusive bool) *Range {
	mustKnow(begin)
	if !isNil(end) && begin != Nil {
		if _, ok := vm.order(begin, end); !ok {
			vm.Raise(ArgumentError, "bad value for range")
		}
	}
	vm.Spend(2)
	return &Range{begin, end, exclusive}
}

func (r *Range) each(vm *VM, visit func(Value)) {
	switch begin := r.Begin.(type) {
	case Int, *BigInt:
		for n := r.Begin; r.below(vm, n); n = add.apply(vm, n, Int(1)) {
			visit(n)
		}
		return
	case *String:
		if end, ok := r.End.(*String); ok {
			secret := vm.TaintOf(r) != 0
			vm.stringsUpTo(begin.Text(), end.Text(), r.Exclusive, func(s Value) {
				if secret {
					s = vm.MarkSecret(s)
				}
				visit(s)
			})
			return
		}
	}
	if !vm.RespondsTo(r.Begin, "succ") {
		vm.Raise(TypeError, "can't iterate from %s", ClassOf(r.Begin).name)
	}
	for v := r.Begin; r.below(vm, v); v = vm.Call(v, "succ") {
		visit(v)
		if r.End != Nil && vm.Compare(v, r.End) == 0 {
			return
		}
	}
}

// below reports whether v is within the upper end.
func (r *Range) below(vm *VM, v Value) bool {
	if r.End == Nil {
		return true
	}
	order, ok := vm.order(v, r.End)
	return ok && (order < 0 || order == 0 && !r.Exclusive)
}

func (r *Range) covers(vm *VM, v Value) bool {
	if r.Begin != Nil {
		if order, ok := vm.order(r.Begin, v); !ok || order > 0 {
			return false
		}
	}
	return r.below(vm, v)
}

type rangeCall = call[*Range]

// inherited calls the method of Enumerable that a Range's own falls back on.
func inherited(c rangeCall, name string) Value {
	return c.invoke(builtin(EnumerableModule, name), c.self, c.args, c.block)
}

func defineRange() {
	definer[Value]{RangeClass.meta, true}.def("new", 2, 3, func(c anyCall) Value {
		return c.newRange(c.args[0], c.args[1], Truthy(c.arg(2)))
	})
	d := definer[*Range]{RangeClass, true}
	d.def("begin", 0, 0, func(c rangeCall) Value { return c.self.Begin })
	d.def("end", 0, 0, func(c rangeCall) Value { return c.self.End })
	d.def("exclude_end?", 0, 0, func(c rangeCall) Value { return Bool(c.self.Exclusive) })
	d.each("each", 0, 0, func(c rangeCall) Value {
		c.self.each(c.VM, func(v Value) { c.yield(v) })
		return c.self
	})
	d.each("step %", 0, 1, stepRange)
	d.def("first", 0, 1, func(c rangeCall) Value {
		if len(c.args) > 0 || c.self.Begin == Nil {
			return inherited(c, "first")
		}
		return c.self.Begin
	})
	d.def("last", 0, 1, func(c rangeCall) Value {
		if len(c.args) > 0 || c.self.End == Nil {
			return c.Call(NewArray(c.toSlice(c.self)...), "last", c.args...)
		}
		return c.self.End
	})
	for _, name := range []string{"min", "max"} {
		d.def(name, 0, 1, func(c rangeCall) Value {
			r := c.self
			switch {
			case len(c.args) > 0 || c.block != nil || r.Begin == Nil || name == "max" && (r.End == Nil || r.Exclusive):
				return inherited(c, name)
			case name == "min":
				return when(r.below(c.VM, r.Begin), r.Begin)
			}
			return when(r.below(c.VM, r.Begin), r.End)
		})
	}
	d.def("size", 0, 0, func(c rangeCall) Value {
		if r := c.self; isInteger(r.Begin) && isInteger(r.End) && r.below(c.VM, r.Begin) {
			size := subtract.apply(c.VM, r.End, r.Begin)
			if r.Exclusive {
				return size
			}
			return add.apply(c.VM, size, Int(1))
		} else if !isNumber(r.Begin) {
			return Nil
		}
		return inherited(c, "count")
	})
	d.def("===", 1, 1, func(c rangeCall) Value { return Bool(c.self.covers(c.VM, c.args[0])) })
	d.def("cover?", 1, 1, func(c rangeCall) Value {
		if inner, ok := c.args[0].(*Range); ok {
			last := c.Call(inner, "max")
			return Bool(last != Nil && c.self.covers(c.VM, inner.Begin) && c.self.covers(c.VM, last))
		}
		return Bool(c.self.covers(c.VM, c.args[0]))
	})
	d.def("include? member?", 1, 1, func(c rangeCall) Value {
		if is[*String](c.self.Begin) && is[*String](c.self.End) {
			return inherited(c, "include?")
		}
		return Bool(c.self.covers(c.VM, c.args[0]))
	})
	for name, spell := range map[string]func(*VM, Value) *String{"to_s": (*VM).ToS, "inspect": (*VM).Inspect} {
		d.def(name, 0, 0, func(c rangeCall) Value {
			r := c.self
			out := &String{}
			if r.Begin != Nil || r.End == Nil {
				c.Append(out, spell(c.VM, r.Begin))
			}
			out.appendText("..")
			if r.Exclusive {
				out.appendText(".")
			}
			if r.End != Nil || r.Begin == Nil {
				c.Append(out, spell(c.VM, r.End))
			}
			return out
		})
	}
}

func stepRange(c rangeCall) Value {
	r := c.self
	by := append(c.args, Int(1))[0]
	if direction := c.Compare(by, Int(0)); direction == 0 {
		c.Raise(ArgumentError, "step can't be 0")
	} else if direction < 0 {
		c.CannotRun("a negative step over a range is not supported")
	}
	if isNumber(r.Begin) {
		c.step(r.Begin, r.End, by, r.Exclusive, func(n Value) { c.yield(n) })
		return r
	}
	i := 0
	every := max(1, c.AsInt(by))
	r.each(c.VM, func(v Value) {
		c.Spend(1)
		if i%every == 0 {
			c.yield(v)
		}
		i++
	})
	return r
}
