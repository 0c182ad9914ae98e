package ruby

import (
	"slices"
	"strings"
)

// splice replaces count items from start, first filling any gap before start with nil.
func (vm *VM) splice(a *Array, start, count int, items ...Value) {
	if gap := start - len(a.Items); gap > 0 {
		vm.Spend(gap)
		a.Items = append(a.Items, slices.Repeat([]Value{Nil}, gap)...)
	}
	vm.Spend(len(items) + (len(a.Items)-start)/32)
	a.Items = slices.Concat(a.Items[:start], items, a.Items[start+min(count, len(a.Items)-start):])
}

func (vm *VM) position(i, size int) int {
	if i < -size {
		vm.Raise(IndexError, "index %d too small for array; minimum: -%d", i, size)
	} else if i < 0 {
		return i + size
	}
	return i
}

// An edit never leaves a Go nil in the old backing array, since a method further up may be ranging over it.
func defineArrayEdits() {
	d := definer[*Array]{ArrayClass, true}
	// changes defines an edit that returns the receiver.
	changes := func(names string, least, most int, change func(arrayCall)) {
		d.edit(names, least, most, func(c arrayCall) Value {
			change(c)
			return c.self
		})
	}
	push := func(c arrayCall) {
		c.Spend(len(c.args))
		c.self.Items = append(c.self.Items, c.args...)
	}
	changes("<<", 1, 1, push)
	changes("push append", 0, Variadic, push)
	changes("unshift prepend", 0, Variadic, func(c arrayCall) { c.splice(c.self, 0, 0, c.args...) })
	changes("insert", 1, Variadic, func(c arrayCall) {
		if len(c.args) > 1 {
			c.splice(c.self, c.position(c.int(0), len(c.self.Items)+1), 0, c.args[1:]...)
		}
	})
	changes("concat", 0, Variadic, func(c arrayCall) {
		c.args = c.flatten(nil, c.mapAll(c.args, func(v Value) Value { return c.AsArray(v) }).Items, 1)
		push(c)
	})
	changes("replace", 1, 1, func(c arrayCall) { c.self.Items = c.toSlice(c.AsArray(c.args[0])) })
	changes("clear", 0, 0, func(c arrayCall) { c.self.Items = nil })
	changes("fill", 0, 3, fill)
	d.edit("[]=", 2, 3, assignItems)
	for name, fromEnd := range map[string]bool{"shift": false, "pop": true} {
		d.edit(name, 0, 1, func(c arrayCall) Value { return takeEnd(c, fromEnd) })
	}
	d.edit("delete_at", 1, 1, func(c arrayCall) Value { return c.Call(c.self, "slice!", Int(c.int(0))) })
	d.edit("slice!", 1, 2, func(c arrayCall) Value {
		cut := c.Call(c.self, "[]", c.args...)
		if from, to, ok := c.interval(c.args, len(c.self.Items)); ok {
			c.splice(c.self, from, to-from)
		}
		return cut
	})
	d.edit("delete", 1, 1, func(c arrayCall) Value {
		var found Value
		c.self.Items = slices.DeleteFunc(c.toSlice(c.self), func(v Value) bool {
			equal := c.Equal(v, c.args[0])
			if equal {
				found = v
			}
			return equal
		})
		if found == nil && c.block != nil {
			return c.yield(c.args[0])
		}
		return orNil(found)
	})
	defineInPlace(d, func(c arrayCall, result Value) bool {
		before := c.self.Items
		c.self.Items = c.AsArray(result).Items
		return !slices.Equal(before, c.self.Items)
	}, "map! collect! sort! sort_by! reverse! rotate! keep_if=select delete_if=reject", "select! filter! reject! compact! uniq! flatten!")
}

// defineInPlace defines the methods that put the result of another method into their receiver: "name!" after name,
// and "name=other" after other. adopt reports whether anything changed; those in reporting return nil if not.
func defineInPlace[T Value](d definer[T], adopt func(call[T], Value) bool, plain, reporting string) {
	for list, reports := range map[string]bool{plain: false, reporting: true} {
		for spec := range strings.FieldsSeq(list) {
			name, source, renamed := strings.Cut(spec, "=")
			if !renamed {
				source = strings.TrimSuffix(name, "!")
			}
			d.edit(name, 0, Variadic, func(c call[T]) Value {
				result := c.invoke(builtin(d.class, source), c.self, c.args, c.block)
				if result.dispatchClass() == EnumeratorClass {
					return NewEnumerator(c.self, name, c.args...)
				}
				return when(adopt(c, result) || !reports, c.self)
			})
		}
	}
}

// builtin returns a core method as it is before any code overrides it.
func builtin(class *Class, name string) *Method {
	if m := class.methods[name]; m != nil {
		return m
	}
	return EnumerableModule.methods[name]
}

func takeEnd(c arrayCall, fromEnd bool) Value {
	items := c.self.Items
	n := 1
	if len(c.args) > 0 {
		n = c.count(0, "negative array size")
	}
	n = min(n, len(items))
	taken := items[:n]
	kept := items[n:]
	if fromEnd {
		kept = items[:len(items)-n]
		taken = items[len(items)-n:]
	}
	c.self.Items = kept
	if len(c.args) > 0 {
		return c.cloneOf(taken)
	}
	return pack(taken)
}

func assignItems(c arrayCall) Value {
	v := c.args[len(c.args)-1]
	size := len(c.self.Items)
	var start, count int
	if r, ok := c.args[0].(*Range); ok {
		if start, count = c.rangeBounds(r, size); start < 0 {
			c.raiseAbout(RangeError, "", r, " out of range")
		}
	} else {
		start = c.position(c.int(0), size)
		if len(c.args) == 3 {
			if count = c.int(1); count < 0 {
				c.Raise(IndexError, "negative length (%d)", count)
			}
		} else {
			c.Spend(max(0, start-size))
			for len(c.self.Items) <= start {
				c.self.Items = append(c.self.Items, Nil)
			}
			c.self.Items[start] = v
			return v
		}
	}
	c.splice(c.self, start, count, c.flatten(nil, []Value{v}, 1)...)
	return v
}

func fill(c arrayCall) {
	item := func(i int) Value { return c.yield(Int(i)) }
	if c.block == nil {
		c.checkArity(len(c.args), 1, 3)
		v := c.args[0]
		item = func(int) Value { return v }
		c.args = c.args[1:]
	}
	size := len(c.self.Items)
	start := 0
	count := size
	if r, ok := c.arg(0).(*Range); ok {
		if start, count = c.rangeBounds(r, size); start < 0 {
			c.raiseAbout(RangeError, "", r, " out of range")
		}
	} else if c.arg(0) != Nil {
		start = c.position(max(c.int(0), -size), size)
		count = size - start
	}
	if c.arg(1) != Nil {
		count = c.int(1)
	}
	for i := range count {
		c.Spend(1)
		assignItems(arrayCall{c.VM, c.self, []Value{Int(start + i), item(start + i)}, nil})
	}
}

func (vm *VM) setOf(lists ...Value) *Hash {
	set := NewHash()
	for _, list := range lists {
		for _, item := range vm.AsArray(list).Items {
			vm.Spend(1)
			if set.Get(vm, item) == nil {
				set.Set(vm, item, item)
			}
		}
	}
	return set
}

func defineArraySets() {
	d := definer[*Array]{ArrayClass, true}
	d.def("- difference", 0, Variadic, func(c arrayCall) Value {
		unwanted := c.setOf(c.args...)
		return NewArray(slices.DeleteFunc(c.toSlice(c.self), func(v Value) bool { return unwanted.Get(c.VM, v) != nil })...)
	})
	d.def("| union", 0, Variadic, func(c arrayCall) Value {
		return NewArray(c.setOf(append([]Value{c.self}, c.args...)...).values(c.VM)...)
	})
	intersection := func(c arrayCall) []Value {
		items := c.setOf(c.self).values(c.VM)
		for _, other := range c.args {
			wanted := c.setOf(other)
			items = slices.DeleteFunc(items, func(v Value) bool { return wanted.Get(c.VM, v) == nil })
		}
		return items
	}
	d.def("& intersection", 0, Variadic, func(c arrayCall) Value { return NewArray(intersection(c)...) })
	d.def("intersect?", 1, 1, func(c arrayCall) Value { return Bool(len(intersection(c)) > 0) })
	d.def("product", 0, Variadic, product)
	for name, ordered := range map[string]bool{"combination": false, "permutation": true} {
		d.each(name, 0, 1, func(c arrayCall) Value {
			choose(c, nil, c.toSlice(c.self), c.intOr(0, len(c.self.Items)), ordered)
			return c.self
		})
	}
}

func product(c arrayCall) Value {
	rows := []Value{NewArray()}
	for _, factor := range append([]Value{c.self}, c.args...) {
		var longer []Value
		for _, row := range rows {
			for _, item := range c.AsArray(factor).Items {
				c.Spend(4)
				longer = append(longer, c.array(slices.Concat(row.(*Array).Items, []Value{item})))
			}
		}
		rows = longer
	}
	if c.block == nil {
		return NewArray(rows...)
	}
	c.mapAll(rows, c.mapped)
	return c.self
}

// choose yields each way to extend chosen by n of the items.
func choose(c arrayCall, chosen, items []Value, n int, ordered bool) {
	defer c.nest()()
	if n == 0 {
		c.yield(c.cloneOf(chosen))
	}
	for i := 0; n > 0 && n <= len(items) && i < len(items); i++ {
		rest := items[i+1:]
		if ordered {
			rest = c.array(slices.Concat(items[:i], rest)).Items
		}
		choose(c, append(chosen, items[i]), rest, n-1, ordered)
	}
}
