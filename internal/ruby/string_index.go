package ruby

import "strings"

// window resolves a start and a count, as x[start, count] takes them, to an interval of a sequence of size items.
func window(start, count, size int) (from, to int, ok bool) {
	if start < 0 {
		start += size
	}
	if start < 0 || start > size || count < 0 {
		return 0, 0, false
	}
	return start, start + min(count, size-start), true
}

// rangeBounds gives the start, which is negative if it is out of range, and the count that r selects.
func (vm *VM) rangeBounds(r *Range, size int) (start, count int) {
	end := size
	if r.Begin != Nil {
		start = vm.AsInt(r.Begin)
	}
	if start < 0 {
		start += size
	}
	if r.End != Nil {
		if end = min(vm.AsInt(r.End), MaxSteps<<8); end < 0 {
			end += size
		}
		if !r.Exclusive {
			end++
		}
	}
	return start, max(0, end-start)
}

// interval resolves the arguments (index), (start, count) or (range).
func (vm *VM) interval(args []Value, size int) (from, to int, ok bool) {
	if len(args) == 2 {
		return window(vm.AsInt(args[0]), vm.AsInt(args[1]), size)
	}
	if r, ok := args[0].(*Range); ok {
		start, count := vm.rangeBounds(r, size)
		from, to, ok = window(start, count, size)
		return from, to, ok && start >= 0
	}
	from, to, ok = window(vm.AsInt(args[0]), 1, size)
	return from, to, ok && from < size
}

// locate returns the bytes that the arguments of String#[] select.
func (vm *VM) locate(s *String, args []Value) (from, to int, ok bool) {
	switch pattern := args[0].(type) {
	case *String:
		if len(args) == 1 {
			from = strings.Index(s.text, pattern.text)
			return from, from + len(pattern.text), from >= 0
		}
	case *Regexp:
		m := vm.setMatch(vm.search(pattern, s, 0))
		if m == nil {
			return 0, 0, false
		}
		group := 0
		if len(args) == 2 {
			group = m.index(vm, args[1])
		}
		return m.span(group)
	}
	from, to, ok = vm.interval(args, s.length())
	return s.offset(from), s.offset(to), ok
}

func (s *String) splice(from, to int, text string) { s.setText(s.text[:from] + text + s.text[to:]) }

func defineStringIndexing() {
	d := definer[*String]{class: StringClass}
	d.def("[] slice", 1, 2, func(c stringCall) Value {
		if from, to, ok := c.locate(c.self, c.args); ok {
			return c.self.slice(from, to)
		}
		return Nil
	})
	d.edit("slice!", 1, 2, func(c stringCall) Value {
		from, to, ok := c.locate(c.self, c.args)
		if !ok {
			return Nil
		}
		cut := c.self.slice(from, to)
		c.self.splice(from, to, "")
		return cut
	})
	d.edit("[]=", 2, 3, func(c stringCall) Value {
		last := len(c.args) - 1
		from, to, ok := c.locate(c.self, c.args[:last])
		switch {
		case last == 1 && c.args[0] == Int(c.self.length()):
			from = len(c.self.text)
			to = len(c.self.text)
		case !ok && is[*Range](c.args[0]):
			c.raiseAbout(RangeError, "", c.args[0], " out of range")
		case !ok:
			c.Raise(IndexError, "string not matched")
		}
		c.spendBytes(len(c.self.text))
		c.self.splice(from, to, c.text(last))
		return c.args[last]
	})
	d.edit("insert", 2, 2, func(c stringCall) Value {
		at := c.int(0)
		if at < 0 {
			at += c.self.length() + 1
		}
		if at < 0 || at > c.self.length() {
			c.Raise(IndexError, "index %d out of string", c.int(0))
		}
		c.self.splice(c.self.offset(at), c.self.offset(at), c.text(1))
		return c.self
	})
	d.def("byteslice", 1, 2, func(c stringCall) Value {
		from, to, ok := c.interval(c.args, len(c.self.text))
		return when(ok, c.self.slice(from, to))
	})
	d.def("getbyte", 1, 1, func(c stringCall) Value {
		if at, _, ok := c.interval([]Value{Int(c.int(0))}, len(c.self.text)); ok {
			return Int(c.self.text[at])
		}
		return Nil
	})
	d.def("include?", 1, 1, func(c stringCall) Value { return Bool(strings.Contains(c.self.text, c.text(0))) })
	d.def("start_with?", 0, Variadic, func(c stringCall) Value {
		for i, arg := range c.args {
			if re, ok := arg.(*Regexp); !ok && strings.HasPrefix(c.self.text, c.text(i)) {
				return True
			} else if ok {
				if m := c.search(re, c.self, 0); m != nil && m.at[0] == 0 {
					c.setMatch(m)
					return True
				}
			}
		}
		return False
	})
	d.def("end_with?", 0, Variadic, func(c stringCall) Value {
		for i := range c.args {
			if strings.HasSuffix(c.self.text, c.text(i)) {
				return True
			}
		}
		return False
	})
	d.def("index", 1, 2, func(c stringCall) Value {
		start, _, ok := window(c.intOr(1, 0), 0, c.self.length())
		if !ok {
			return Nil
		}
		return c.remember(c.args[0], c.searchFor(c.args[0], c.self, c.self.offset(start))).position()
	})
	d.def("rindex", 1, 2, func(c stringCall) Value {
		size := c.self.length()
		start, _, ok := window(min(c.intOr(1, size), size), 0, size)
		if !ok {
			return Nil
		}
		return c.remember(c.args[0], c.searchBack(c.args[0], c.self, c.self.offset(start))).position()
	})
	around := func(c stringCall, m *MatchData, unmatched ...string) Value {
		if c.remember(c.args[0], m) == nil {
			return c.self.list(unmatched)
		}
		return NewArray(m.before(), m.group(0), m.after())
	}
	d.def("partition", 1, 1, func(c stringCall) Value {
		return around(c, c.searchFor(c.args[0], c.self, 0), c.self.text, "", "")
	})
	d.def("rpartition", 1, 1, func(c stringCall) Value {
		return around(c, c.searchBack(c.args[0], c.self, len(c.self.text)), "", "", c.self.text)
	})
}
