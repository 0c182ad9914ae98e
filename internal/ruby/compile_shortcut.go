package ruby

import "puppet-impact/internal/ruby/parser"

// shortcut compiles the calls that are most frequent in loops to code that can skip the dispatch, the slice of
// arguments, or the making of a string. Each falls back on the ordinary call. It returns nil for any other call.
func (c *compiler) shortcut(n *node, site *callSite, receiver code) code {
	if n.Block() != nil || n.Flags&parser.SafeNav != 0 || len(n.Args()) != 1 {
		return nil
	}
	switch arg := n.Args()[0]; {
	case arg.Kind == parser.Splat || arg.Kind == parser.Keywords:
		return nil
	case arg.Kind == parser.Interp:
		return c.callWithText(site, receiver, arg)
	case n.Text == "[]" && c.plainText(arg) && arg.Start == arg.End:
		return c.indexByLiteral(site, receiver, arg)
	case n.Text == "[]":
		return c.callWithInt(site, receiver, arg, elementAt)
	case onSmallIntegers(n.Text) != nil:
		apply := onSmallIntegers(n.Text)
		return c.callWithInt(site, receiver, arg, func(left Value, right Int) Value {
			// No sum or product of two numbers that fit in 32 bits overflows.
			if left, ok := left.(Int); ok && left == Int(int32(left)) && right == Int(int32(right)) { //nolint:gosec // that is the test
				return apply(left, right)
			}
			return nil
		})
	}
	return nil
}

func onSmallIntegers(operator string) func(a, b Int) Value {
	switch operator {
	case "+":
		return func(a, b Int) Value { return a + b }
	case "-":
		return func(a, b Int) Value { return a - b }
	case "*":
		return func(a, b Int) Value { return a * b }
	case "&":
		return func(a, b Int) Value { return a & b }
	case "|":
		return func(a, b Int) Value { return a | b }
	case "^":
		return func(a, b Int) Value { return a ^ b }
	case "==":
		return func(a, b Int) Value { return Bool(a == b) }
	case "<":
		return func(a, b Int) Value { return Bool(a < b) }
	case "<=":
		return func(a, b Int) Value { return Bool(a <= b) }
	case ">":
		return func(a, b Int) Value { return Bool(a > b) }
	case ">=":
		return func(a, b Int) Value { return Bool(a >= b) }
	}
	return nil
}

func elementAt(receiver Value, index Int) Value {
	if array, ok := receiver.(*Array); ok && array.class == nil {
		return array.at(int(index))
	}
	return nil
}

// callWithInt compiles a call whose result quick can give when the argument is an Int. quick returns nil if it cannot.
func (c *compiler) callWithInt(site *callSite, receiver code, arg *node, quick func(receiver Value, arg Int) Value) code {
	argument := c.expr(arg)
	return func(f *frame) Value {
		vm := f.vm
		left := receiver(f)
		right := argument(f)
		if n, ok := right.(Int); ok && !vm.remixed && (vm.patchedNames&site.id.bit() == 0 || vm.isBuiltIn(left, site)) {
			if result := quick(left, n); result != nil {
				vm.noteRead(site.id)
				vm.Spend(1)
				return result
			}
		}
		return site.call(f, left, append(vm.roomFor(1), right), nil)
	}
}

// isBuiltIn reports whether a site's method is not one that this VM has given the receiver's class.
func (vm *VM) isBuiltIn(receiver Value, site *callSite) bool {
	m := site.find(vm, receiver.dispatchClass())
	return m != nil && m.fn != nil && m.name == site.name
}

// callWithText compiles a call whose argument is an interpolated string, as in Puppet.debug("found #{key}").
func (c *compiler) callWithText(site *callSite, receiver code, text *node) code {
	parts := make([]code, len(text.Kids))
	literals := make([]*String, len(text.Kids))
	for i, part := range text.Kids {
		if c.plainText(part) {
			literals[i] = NewString(part.Text)
		} else {
			parts[i] = c.expr(part)
		}
	}
	build := c.watched(text, func(f *frame) Value {
		out := &String{}
		for i, part := range parts {
			if part == nil {
				f.vm.Append(out, literals[i])
			} else {
				f.vm.Append(out, f.vm.ToS(part(f)))
			}
		}
		return out
	})
	return func(f *frame) Value {
		v := receiver(f)
		if m := site.find(f.vm, v.dispatchClass()); m == nil || !m.ignoresText || text.Start < text.End {
			return site.call(f, v, append(f.vm.roomFor(1), build(f)), nil)
		}
		for _, part := range parts {
			if part == nil {
				continue
			}
			// Only an object's to_s can have an effect.
			if object, ok := part(f).(*Object); ok {
				f.vm.ToS(object)
			}
		}
		return Nil
	}
}

// indexByLiteral compiles a call such as options['path']. A plain hash is searched without making the string.
func (c *compiler) indexByLiteral(site *callSite, receiver code, key *node) code {
	shared := NewFrozenString(key.Text)
	own := c.expr(key)
	return func(f *frame) Value {
		v := receiver(f)
		if h, ok := v.(*Hash); ok && h.defaultProc == nil && site.find(f.vm, h.dispatchClass()) == hashIndex {
			f.line = site.line
			f.vm.Spend(1)
			return h.lookup(f.vm, shared)
		}
		return site.call(f, v, append(f.vm.roomFor(1), own(f)), nil)
	}
}
