package ruby

import (
	"math"
	"slices"
)

// Each visits the items of anything that has each, until visit returns false.
func (vm *VM) Each(collection Value, visit func(Value) bool) {
	if array, ok := collection.(*Array); ok {
		for i := 0; i < len(array.Items); i++ {
			vm.Spend(1)
			if !visit(array.Items[i]) {
				return
			}
		}
		return
	}
	if h, ok := collection.(*Hash); ok && h.class == nil {
		for key, v := range h.All(vm) {
			vm.Spend(4)
			if !visit(NewArray(key, v)) {
				return
			}
		}
		return
	}
	block := &Proc{}
	running := true
	defer func() { running = false }()
	block.native = func(caller *VM, args []Value) Value {
		if caller != vm || !running {
			caller.CannotRun("a block is called after its iteration has ended")
		}
		if !visit(pack(args)) {
			panic(throw{block, Nil})
		}
		return Nil
	}
	vm.catch(block, func() Value { return vm.CallWithBlock(collection, "each", nil, block) })
}

// toSlice returns a new slice of the items of a collection.
func (vm *VM) toSlice(collection Value) (items []Value) {
	if array, ok := collection.(*Array); ok {
		vm.Spend(len(array.Items))
		return slices.Clone(array.Items)
	}
	vm.Each(collection, func(item Value) bool {
		items = append(items, item)
		return true
	})
	return items
}

func (vm *VM) mapAll(items []Value, change func(Value) Value) *Array {
	mapped := vm.array(make([]Value, len(items)))
	for i, item := range items {
		mapped.Items[i] = change(item)
	}
	return mapped
}

// gather returns what step makes of each item, leaving out the items for which it returns nil.
func gather(c anyCall, step func(Value) Value) *Array {
	out := NewArray()
	c.Each(c.self, func(item Value) bool {
		if v := step(item); v != nil {
			out.Items = append(out.Items, v)
		}
		return true
	})
	return out
}

func keepIf(condition bool, v Value) Value {
	if condition {
		return v
	}
	return nil
}

// criterion returns the test that all? and its kin apply: a pattern, the block, or truth.
func criterion(c anyCall) func(Value) bool {
	if len(c.args) > 0 {
		return func(v Value) bool { return c.matches(c.args[0], v) }
	}
	return func(v Value) bool { return Truthy(c.mapped(v)) }
}

// selection returns the test that count and index apply: equality with an argument, or the block.
func selection[T Value](c call[T]) func(Value) bool {
	if len(c.args) > 0 {
		return func(v Value) bool { return c.Equal(v, c.args[0]) }
	}
	return func(v Value) bool { return c.block == nil || c.test(v) }
}

// search returns the first item that passes and its index, or Nil twice.
func search(c anyCall, passes func(Value) bool) (item, index Value) {
	i := 0
	for item := range c.items() {
		if passes(item) {
			return item, Int(i)
		}
		i++
	}
	return Nil, Nil
}

func exists(c anyCall, passes func(Value) bool) Bool {
	_, index := search(c, passes)
	return index != Nil
}

func defineEnumerable() {
	d := definer[Value]{EnumerableModule, true}
	d.def("to_a entries", 0, 0, func(c anyCall) Value { return NewArray(c.toSlice(c.self)...) })
	d.each("map collect", 0, 0, func(c anyCall) Value { return gather(c, c.mapped) })
	d.each("flat_map collect_concat", 0, 0, func(c anyCall) Value { return NewArray(c.flatten(nil, gather(c, c.mapped).Items, 1)...) })
	d.each("select filter find_all", 0, 0, func(c anyCall) Value { return gather(c, func(v Value) Value { return keepIf(c.test(v), v) }) })
	d.each("reject", 0, 0, func(c anyCall) Value { return gather(c, func(v Value) Value { return keepIf(!c.test(v), v) }) })
	d.each("filter_map", 0, 0, func(c anyCall) Value {
		return gather(c, func(v Value) Value {
			v = c.yield(v)
			return keepIf(Truthy(v), v)
		})
	})
	d.def("compact", 0, 0, func(c anyCall) Value { return gather(c, func(v Value) Value { return keepIf(!isNil(v), v) }) })
	for name, wanted := range map[string]bool{"grep": true, "grep_v": false} {
		d.def(name, 1, 1, func(c anyCall) Value {
			return gather(c, func(v Value) Value {
				if c.matches(c.args[0], v) != wanted {
					return nil
				}
				return c.mapped(v)
			})
		})
	}
	d.def("uniq", 0, 0, func(c anyCall) Value {
		seen := NewHash()
		return gather(c, func(v Value) Value {
			before := seen.Len()
			seen.Set(c.VM, c.mapped(v), Nil)
			return keepIf(seen.Len() > before, v)
		})
	})
	d.def("to_h", 0, 0, func(c anyCall) Value { return c.pairsToHash(gather(c, c.mapped).Items) })
	d.def("zip", 0, Variadic, zip)
	d.def("inject reduce", 0, 2, inject)
	d.def("sum", 0, 1, sum)
	defineQueries(d)
	defineWalks(d)
}

func isNil(v Value) bool {
	mustKnow(v)
	return v == Nil
}

func defineQueries(d definer[Value]) {
	d.each("find detect", 0, 1, func(c anyCall) Value {
		item, index := search(c, criterion(anyCall{c.VM, c.self, nil, c.block}))
		if index == Nil && c.arg(0) != Nil {
			return c.Call(c.args[0], "call")
		}
		return item
	})
	d.def("find_index", 0, 1, findIndex)
	d.def("include? member?", 1, 1, func(c anyCall) Value { return exists(c, selection(c)) })
	d.def("any?", 0, 1, func(c anyCall) Value { return exists(c, criterion(c)) })
	d.def("none?", 0, 1, func(c anyCall) Value { return !exists(c, criterion(c)) })
	d.def("all?", 0, 1, func(c anyCall) Value {
		passes := criterion(c)
		return !exists(c, func(v Value) bool { return !passes(v) })
	})
	count := func(c anyCall, passes func(Value) bool) Int {
		return Int(len(gather(c, func(v Value) Value { return keepIf(passes(v), v) }).Items))
	}
	d.def("one?", 0, 1, func(c anyCall) Value { return Bool(count(c, criterion(c)) == 1) })
	d.def("count", 0, 1, func(c anyCall) Value { return count(c, selection(c)) })
	d.def("first", 0, 1, func(c anyCall) Value {
		if len(c.args) > 0 {
			return c.take(c.self, c.count(0, "attempt to take negative size"))
		}
		return append(c.take(c.self, 1).Items, Nil)[0]
	})
	d.def("take", 1, 1, func(c anyCall) Value { return c.take(c.self, c.count(0, "attempt to take negative size")) })
	d.def("drop", 1, 1, func(c anyCall) Value {
		items := c.toSlice(c.self)
		return NewArray(items[min(c.count(0, "attempt to drop negative size"), len(items)):]...)
	})
	d.each("take_while", 0, 0, func(c anyCall) Value {
		taken := NewArray()
		for item := range c.items() {
			if !c.test(item) {
				break
			}
			taken.Items = append(taken.Items, item)
		}
		return taken
	})
	d.each("drop_while", 0, 0, func(c anyCall) Value {
		keeping := false
		return gather(c, func(v Value) Value {
			keeping = keeping || !c.test(v)
			return keepIf(keeping, v)
		})
	})
}

func findIndex(c anyCall) Value {
	if len(c.args) == 0 && c.block == nil {
		return NewEnumerator(c.self, "find_index")
	}
	_, index := search(c, selection(c))
	return index
}

func (vm *VM) take(collection Value, n int) *Array {
	taken := NewArray()
	if n > 0 {
		vm.Each(collection, func(item Value) bool {
			taken.Items = append(taken.Items, item)
			return len(taken.Items) < n
		})
	}
	return taken
}

func defineWalks(d definer[Value]) {
	d.each("each_with_index", 0, 0, func(c anyCall) Value {
		i := 0
		for item := range c.items() {
			c.yield(item, Int(i))
			i++
		}
		return c.self
	})
	d.each("each_with_object", 1, 1, eachWithObject)
	d.each("each_entry", 0, 0, func(c anyCall) Value {
		gather(c, c.mapped)
		return c.self
	})
	d.each("reverse_each", 0, 0, func(c anyCall) Value {
		for _, item := range slices.Backward(c.toSlice(c.self)) {
			c.yield(item)
		}
		return c.self
	})
	d.each("cycle", 0, 1, func(c anyCall) Value {
		items := c.toSlice(c.self)
		for turn := 0; len(items) > 0 && (c.arg(0) == Nil || turn < c.int(0)); turn++ {
			for _, item := range items {
				c.yield(item)
			}
		}
		return Nil
	})
}

func eachWithObject(c anyCall) Value {
	for item := range c.items() {
		c.yield(item, c.args[0])
	}
	return c.args[0]
}

func (vm *VM) pairsToHash(pairs []Value) *Hash {
	h := NewHash()
	for _, item := range pairs {
		pair, ok := tryConvert[*Array](vm, item, "to_ary")
		if !ok {
			vm.Raise(TypeError, "wrong element type %s (expected array)", ClassOf(item).name)
		} else if len(pair.Items) != 2 {
			vm.Raise(ArgumentError, "wrong array length (expected 2, was %d)", len(pair.Items))
		}
		h.Set(vm, pair.Items[0], pair.Items[1])
	}
	return h
}

func zip(c anyCall) Value {
	rows := gather(c, func(v Value) Value { return NewArray(v) })
	for _, other := range c.args {
		if !c.RespondsTo(other, "each") {
			c.Raise(TypeError, "wrong argument type %s (must respond to :each)", ClassOf(other).name)
		}
		column := c.take(other, len(rows.Items))
		c.Spend(len(rows.Items))
		for i, row := range rows.Items {
			row.(*Array).Items = append(row.(*Array).Items, column.at(i))
		}
	}
	if c.block == nil {
		return rows
	}
	c.mapAll(rows.Items, c.mapped)
	return Nil
}

func inject(c anyCall) Value {
	if last := len(c.args) - 1; last == 1 || last == 0 && c.block == nil {
		c.block = symbolProc(Symbol(c.AsName(c.args[last])))
		c.args = c.args[:last]
	}
	var total Value
	if len(c.args) > 0 {
		total = c.args[0]
	}
	for item := range c.items() {
		if total == nil {
			total = item
		} else {
			total = c.yield(total, item)
		}
	}
	return orNil(total)
}

// sum carries the rounding error of floats along, as Ruby does.
func sum(c anyCall) Value {
	total := append(c.args, Int(0))[0]
	lost := 0.0
	for item := range c.items() {
		item = c.mapped(item)
		next := c.Call(total, "+", item)
		if t, ok := next.(Float); ok && isNumber(total) && isFinite(float64(t)) {
			a := c.AsFloat(total)
			b := c.AsFloat(item)
			if math.Abs(a) < math.Abs(b) {
				a, b = b, a
			}
			lost += a - float64(t) + b
		}
		total = next
	}
	if t, ok := total.(Float); ok {
		return t + Float(lost)
	}
	return total
}
