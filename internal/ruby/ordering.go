package ruby

import "slices"

// comparator returns the order that the block gives, or <=> without one.
func (c call[T]) comparator() func(a, b Value) int {
	if c.block == nil {
		return c.Compare
	}
	return func(a, b Value) int {
		order, ok := c.sign(c.yield(a, b))
		if !ok {
			c.incomparable(a, b)
		}
		return order
	}
}

type ranked struct{ key, item Value }

// ranking returns the items with their keys and the order of the keys: what the block makes of them if byKey is set.
func ranking(c anyCall, byKey bool) ([]ranked, func(a, b ranked) int) {
	items := c.toSlice(c.self)
	compare := c.Compare
	list := make([]ranked, len(items))
	for i, item := range items {
		list[i] = (ranked{item, item})
		if byKey {
			list[i].key = c.yield(item)
		}
	}
	if !byKey {
		compare = c.comparator()
	}
	return list, func(a, b ranked) int { return compare(a.key, b.key) }
}

// sorted is stable, as Ruby's sort is with the GNU C library.
func sorted(list []ranked, compare func(a, b ranked) int) []Value {
	slices.SortStableFunc(list, func(a, b ranked) int { return -compare(b, a) })
	items := make([]Value, len(list))
	for i, r := range list {
		items[i] = r.item
	}
	return items
}

// extreme returns the first item that is least, or greatest if direction is -1; with a count, that many.
func extreme(c anyCall, list []ranked, compare func(a, b ranked) int, direction int) Value {
	directed := func(a, b ranked) int { return direction * compare(a, b) }
	if c.arg(0) != Nil {
		items := sorted(list, compare)
		if direction < 0 {
			slices.Reverse(items)
		}
		return NewArray(items[:min(len(list), c.count(0, "negative size"))]...)
	}
	if len(list) == 0 {
		return Nil
	}
	return slices.MinFunc(list, directed).item
}

func defineOrdering() {
	d := definer[Value]{EnumerableModule, true}
	for suffix, byKey := range map[string]bool{"": false, "_by": true} {
		define := d.def
		if byKey {
			define = d.each
		}
		define("sort"+suffix, 0, 0, func(c anyCall) Value { return NewArray(sorted(ranking(c, byKey))...) })
		for name, direction := range map[string]int{"min": 1, "max": -1} {
			define(name+suffix, 0, 1, func(c anyCall) Value {
				list, compare := ranking(c, byKey)
				return extreme(c, list, compare, direction)
			})
		}
		define("minmax"+suffix, 0, 0, func(c anyCall) Value {
			list, compare := ranking(c, byKey)
			return NewArray(extreme(c, list, compare, 1), extreme(c, list, compare, -1))
		})
	}
}

func defineGrouping() {
	d := definer[Value]{EnumerableModule, true}
	d.each("group_by", 0, 0, func(c anyCall) Value {
		groups := NewHash()
		for item := range c.items() {
			key := c.yield(item)
			if group, ok := groups.Get(c.VM, key).(*Array); ok {
				group.Items = append(group.Items, item)
			} else {
				groups.Set(c.VM, key, NewArray(item))
			}
		}
		return groups
	})
	d.def("tally", 0, 1, func(c anyCall) Value {
		counts := NewHash()
		if len(c.args) > 0 {
			counts = c.AsHash(c.args[0])
			c.Modify(counts)
		}
		for item := range c.items() {
			n, _ := counts.Get(c.VM, item).(Int)
			counts.Set(c.VM, item, n+1)
		}
		return counts
	})
	d.each("partition", 0, 0, func(c anyCall) Value {
		failed := NewArray()
		return NewArray(gather(c, func(v Value) Value {
			if c.test(v) {
				return v
			}
			failed.Items = append(failed.Items, v)
			return nil
		}), failed)
	})
	for name, sliding := range map[string]bool{"each_slice": false, "each_cons": true} {
		d.each(name, 1, 1, func(c anyCall) Value { return eachWindow(c, sliding) })
	}
	for name, cutIf := range map[string]bool{"slice_when": true, "chunk_while": false} {
		d.def(name, 0, 0, func(c anyCall) Value { return runs(c, func(a, b Value) bool { return c.test(a, b) == cutIf }) })
	}
	d.def("slice_before", 0, 1, func(c anyCall) Value { return runs(c, func(_, b Value) bool { return criterion(c)(b) }) })
	d.def("slice_after", 0, 1, func(c anyCall) Value { return runs(c, func(a, _ Value) bool { return criterion(c)(a) }) })
}

func eachWindow(c anyCall, sliding bool) Value {
	size := c.int(0)
	if size <= 0 {
		c.Raise(ArgumentError, "invalid size")
	}
	var held []Value
	for item := range c.items() {
		if held = append(held, item); len(held) == size {
			c.yield(c.array(slices.Clone(held)))
			held = held[1:]
			if !sliding {
				held = nil
			}
		}
	}
	if !sliding && held != nil {
		c.yield(NewArray(held...))
	}
	return c.self
}

// runs cuts the items between each two neighbours for which cut holds.
func runs(c anyCall, cut func(a, b Value) bool) Value {
	all := NewArray()
	var run *Array
	for item := range c.items() {
		if run == nil || cut(run.at(-1), item) {
			run = NewArray()
			all.Items = append(all.Items, run)
		}
		run.Items = append(run.Items, item)
	}
	return NewEnumerator(all, "each")
}
