package ruby

import "slices"

// at returns an item, counting from the end if i is negative, or Nil.
func (a *Array) at(i int) Value {
	if i < 0 {
		i += len(a.Items)
	}
	if i < 0 || i >= len(a.Items) {
		return Nil
	}
	return a.Items[i]
}

func (vm *VM) cloneOf(items []Value) *Array { return vm.array(slices.Clone(items)) }

func defineArray() {
	definer[*Class]{ArrayClass.meta, true}.def("[]", 0, Variadic, func(c classCall) Value {
		array := c.allocate(c.self).(*Array)
		array.Items = slices.Clone(c.args)
		return array
	})
	d := definer[*Array]{ArrayClass, true}
	d.def("initialize", 0, 2, initializeArray).Private()
	d.def("to_a to_ary", 0, 0, func(c arrayCall) Value { return c.self })
	d.def("size length", 0, 0, func(c arrayCall) Value { return Int(len(c.self.Items)) })
	d.def("empty?", 0, 0, func(c arrayCall) Value { return Bool(len(c.self.Items) == 0) })
	d.def("at", 1, 1, func(c arrayCall) Value { return c.self.at(c.int(0)) })
	d.def("[] slice", 1, 2, func(c arrayCall) Value {
		if len(c.args) == 1 && is[*Unknown](c.args[0]) {
			return c.sendToUnknown(c.self, "[]", c.args, nil)
		} else if len(c.args) == 1 && !is[*Range](c.args[0]) {
			if object, ok := c.args[0].(*Object); ok && object.class == EnumeratorClass {
				c.CannotRun("indexing by a sequence is not supported")
			}
			return c.self.at(c.int(0))
		}
		from, to, ok := c.interval(c.args, len(c.self.Items))
		return when(ok, c.cloneOf(c.self.Items[from:to]))
	})
	d.def("fetch", 1, 2, func(c arrayCall) Value {
		switch i, size := c.int(0), len(c.self.Items); {
		case -size <= i && i < size:
			return c.self.at(i)
		case c.block != nil:
			return c.yield(c.args[0])
		case len(c.args) == 1:
			c.Raise(IndexError, "index %d outside of array bounds: %d...%d", i, -size, size)
		}
		return c.args[1]
	})
	d.def("dig", 1, Variadic, func(c arrayCall) Value { return c.dig(c.self.at(c.int(0)), c.args[1:]) })
	d.def("values_at", 0, Variadic, valuesAt)
	d.def("first", 0, 1, func(c arrayCall) Value {
		if len(c.args) == 0 {
			return c.self.at(0)
		}
		return c.take(c.self, c.count(0, "negative array size"))
	})
	d.def("last", 0, 1, func(c arrayCall) Value {
		if len(c.args) == 0 {
			return c.self.at(-1)
		}
		return c.cloneOf(c.self.Items[max(0, len(c.self.Items)-c.count(0, "negative array size")):])
	})
	definer[Value]{ArrayClass, true}.def("index", 0, 1, findIndex)
	d.def("rindex", 0, 1, func(c arrayCall) Value {
		if len(c.args) == 0 && c.block == nil {
			return NewEnumerator(c.self, "rindex")
		}
		passes := selection(c)
		for i, item := range slices.Backward(c.toSlice(c.self)) {
			if passes(item) {
				return Int(i)
			}
		}
		return Nil
	})
	for column, name := range []string{"assoc", "rassoc"} {
		definer[Value]{ArrayClass, true}.def(name, 1, 1, func(c anyCall) Value {
			row, _ := search(c, func(v Value) bool {
				row, ok := v.(*Array)
				return ok && len(row.Items) > column && c.Equal(row.Items[column], c.args[0])
			})
			return row
		})
	}
	d.each("each", 0, 0, func(c arrayCall) Value {
		for i := 0; i < len(c.self.Items); i++ {
			c.yield(c.self.Items[i])
		}
		return c.self
	})
	d.each("each_index", 0, 0, func(c arrayCall) Value {
		for i := 0; i < len(c.self.Items); i++ {
			c.yield(Int(i))
		}
		return c.self
	})
	d.def("join", 0, 1, join)
	d.def("inspect to_s", 0, 0, func(c arrayCall) Value {
		return c.bracket(c.self, "[", "]", func(out *String) { c.inspectInto(out, c.self.Items) })
	})
	defineArrayShapes(d)
}

func defineArrayShapes(d definer[*Array]) {
	d.def("+", 1, 1, func(c arrayCall) Value {
		if is[*Unknown](c.args[0]) {
			return c.sendToUnknown(c.self, "+", c.args, nil)
		}
		return c.array(slices.Concat(c.self.Items, c.AsArray(c.args[0]).Items))
	})
	d.def("*", 1, 1, func(c arrayCall) Value {
		if is[*String](c.args[0]) {
			return join(c)
		}
		n := c.count(0, "argument must not be negative")
		c.spendProduct(n, max(1, len(c.self.Items)), 1)
		return NewArray(slices.Repeat(c.self.Items, n)...)
	})
	d.def("reverse", 0, 0, func(c arrayCall) Value {
		reversed := c.cloneOf(c.self.Items)
		slices.Reverse(reversed.Items)
		return reversed
	})
	d.def("rotate", 0, 1, func(c arrayCall) Value {
		size := max(1, len(c.self.Items))
		cut := (c.intOr(0, 1)%size + size) % size
		return c.array(slices.Concat(c.self.Items[cut:], c.self.Items[:cut]))
	})
	d.def("flatten", 0, 1, func(c arrayCall) Value { return NewArray(c.flatten(nil, c.self.Items, flattenDepth(c))...) })
	d.def("transpose", 0, 0, func(c arrayCall) Value {
		columns := NewArray()
		for i, item := range c.self.Items {
			row := c.AsArray(item).Items
			if i == 0 {
				columns = c.mapAll(row, func(Value) Value { return NewArray() })
			} else if len(row) != len(columns.Items) {
				c.Raise(IndexError, "element size differs (%d should be %d)", len(row), len(columns.Items))
			}
			c.Spend(len(row))
			for j, column := range columns.Items {
				column.(*Array).Items = append(column.(*Array).Items, row[j])
			}
		}
		return columns
	})
}

func flattenDepth(c arrayCall) int {
	if c.arg(0) == Nil {
		return -1
	}
	return c.int(0)
}

func initializeArray(c arrayCall) Value {
	if other, ok := c.arg(0).(*Array); ok && len(c.args) == 1 {
		c.self.Items = c.toSlice(other)
	} else if len(c.args) > 0 {
		size := c.count(0, "negative array size")
		c.Spend(size)
		for i := range size {
			item := c.arg(1)
			if c.block != nil {
				item = c.yield(Int(i))
			}
			c.self.Items = append(c.self.Items, item)
		}
	}
	return Nil
}

func valuesAt(c arrayCall) Value {
	out := NewArray()
	for _, arg := range c.args {
		var start int
		count := 1
		if r, ok := arg.(*Range); !ok {
			start = c.AsInt(arg)
		} else if start, count = c.rangeBounds(r, len(c.self.Items)); start < 0 {
			c.raiseAbout(RangeError, "", r, " out of range")
		}
		c.Spend(count)
		for i := range count {
			out.Items = append(out.Items, c.self.at(start+i))
		}
	}
	return out
}

func (vm *VM) dig(v Value, keys []Value) Value {
	if len(keys) == 0 || v == Nil {
		return v
	}
	if !is[*Unknown](v) && !vm.RespondsTo(v, "dig") {
		vm.Raise(TypeError, "%s does not have #dig method", ClassOf(v).name)
	}
	return vm.Call(v, "dig", keys...)
}

// flatten appends items to out, opening arrays down to depth, or all of them if that is negative.
// It aborts on an unknown, which may be an array.
func (vm *VM) flatten(out, items []Value, depth int) []Value {
	defer vm.nest()()
	vm.Spend(len(items))
	for _, item := range items {
		if inner, ok := item.(*Array); ok && depth != 0 {
			out = vm.flatten(out, inner.Items, depth-1)
		} else {
			if depth != 0 {
				mustKnow(item)
			}
			out = append(out, item)
		}
	}
	return out
}

func join(c arrayCall) Value {
	separator := NewString("")
	if c.arg(0) != Nil {
		separator = c.appendable(c.args[0])
	}
	out := &String{}
	c.joinInto(out, c.self, separator)
	return out
}

func (vm *VM) joinInto(out *String, array *Array, separator *String) {
	defer vm.nest()()
	for i, item := range array.Items {
		if i > 0 {
			vm.Append(out, separator)
		}
		if inner, ok := item.(*Array); ok {
			vm.joinInto(out, inner, separator)
		} else {
			vm.Append(out, vm.ToS(item))
		}
	}
}

// bracket is the frame of inspect for a collection, which may hold itself.
func (vm *VM) bracket(collection Value, open, closer string, fill func(*String)) *String {
	if slices.Contains(vm.inspecting, collection) {
		return NewString(open + "..." + closer)
	}
	outer := len(vm.inspecting)
	vm.inspecting = append(vm.inspecting, collection)
	defer func() { vm.inspecting = vm.inspecting[:outer] }()
	defer vm.nest()()
	out := NewString(open)
	fill(out)
	out.appendText(closer)
	return out
}

func (vm *VM) inspectInto(out *String, items []Value) {
	for i, item := range items {
		if i > 0 {
			out.appendText(", ")
		}
		vm.Append(out, vm.Inspect(item))
	}
}
