package ruby

import "slices"

func (h *Hash) keys(vm *VM) []Value {
	keys := make([]Value, 0, h.Len())
	for key := range h.All(vm) {
		keys = append(keys, key)
	}
	return keys
}

func (h *Hash) values(vm *VM) []Value {
	values := make([]Value, 0, h.Len())
	for _, v := range h.All(vm) {
		values = append(values, v)
	}
	return values
}

// lookup is Hash#[].
func (h *Hash) lookup(vm *VM, key Value) Value {
	if s, ok := key.(*String); is[*Unknown](key) || ok && s.hasHoles() {
		if h.defaultProc == nil {
			return vm.sendToUnknown(h, "[]", []Value{key, orNil(h.defaultTo)}, nil)
		}
	}
	if v := h.Get(vm, key); v != nil {
		return v
	} else if h.defaultProc != nil {
		return vm.Yield(h.defaultProc, h, key)
	}
	return orNil(h.defaultTo)
}

func fetch(c hashCall) Value {
	switch v := c.self.Get(c.VM, c.args[0]); {
	case v != nil:
		return v
	case c.block != nil:
		return c.yield(c.args[0])
	case len(c.args) == 1:
		c.raiseAbout(KeyError, "key not found: ", c.args[0], "")
	}
	return c.args[1]
}

func hashOf(c classCall) Value {
	h := c.allocate(c.self).(*Hash)
	pairs := c.args
	if len(c.args) == 1 && (is[*Hash](c.args[0]) || is[*Array](c.args[0])) {
		pairs = nil
		for _, item := range c.toSlice(c.args[0]) {
			pair, ok := tryConvert[*Array](c.VM, item, "to_ary")
			if !ok || len(pair.Items) == 0 || len(pair.Items) > 2 {
				c.Raise(ArgumentError, "wrong element (expected an array of 1 or 2 items)")
			}
			pairs = append(pairs, pair.at(0), pair.at(1))
		}
	} else if len(pairs)%2 != 0 {
		mustKnow(pairs[0])
		c.Raise(ArgumentError, "odd number of arguments for Hash")
	}
	for pair := range slices.Chunk(pairs, 2) {
		h.Set(c.VM, pair[0], pair[1])
	}
	return h
}

// hashIndex is Hash#[].
var hashIndex *Method

func defineHash() {
	definer[*Class]{HashClass.meta, true}.def("[]", 0, Variadic, hashOf)
	d := definer[*Hash]{HashClass, true}
	d.def("initialize", 0, 1, func(c hashCall) Value {
		c.self.defaultTo = c.arg(0)
		c.self.defaultProc = c.block
		return Nil
	}).Private()
	hashIndex = d.def("[]", 1, 1, func(c hashCall) Value { return c.self.lookup(c.VM, c.args[0]) })
	d.def("dig", 1, Variadic, func(c hashCall) Value { return c.dig(c.self.lookup(c.VM, c.args[0]), c.args[1:]) })
	d.def("fetch", 1, 2, fetch)
	d.def("values_at", 0, Variadic, func(c hashCall) Value {
		return c.mapAll(c.args, func(key Value) Value { return c.self.lookup(c.VM, key) })
	})
	d.def("fetch_values", 0, Variadic, func(c hashCall) Value {
		return c.mapAll(c.args, func(key Value) Value { return fetch(hashCall{c.VM, c.self, []Value{key}, c.block}) })
	})
	d.def("key? has_key? include? member?", 1, 1, func(c hashCall) Value { return Bool(c.self.hasKey(c.VM, c.args[0])) }).TakesLazy()
	d.def("value? has_value?", 1, 1, func(c hashCall) Value { return Bool(slices.ContainsFunc(c.self.values(c.VM), selection(c))) })
	d.def("key", 1, 1, func(c hashCall) Value {
		if i := slices.IndexFunc(c.self.values(c.VM), selection(c)); i >= 0 {
			return c.self.keys(c.VM)[i]
		}
		return Nil
	})
	d.def("keys", 0, 0, func(c hashCall) Value { return NewArray(c.self.keys(c.VM)...) })
	d.def("values", 0, 0, func(c hashCall) Value { return NewArray(c.self.values(c.VM)...) })
	d.def("size length", 0, 0, func(c hashCall) Value { return Int(c.self.Len()) })
	d.def("empty?", 0, 0, func(c hashCall) Value { return Bool(c.self.Len() == 0) })
	d.def("to_hash", 0, 0, func(c hashCall) Value { return c.self })
	d.def("to_proc", 0, 0, func(c hashCall) Value { return c.boundMethod(c.self, "[]") })
	d.def("default", 0, 1, func(c hashCall) Value {
		if len(c.args) > 0 && c.self.defaultProc != nil {
			return c.Yield(c.self.defaultProc, c.self, c.args[0])
		}
		return orNil(c.self.defaultTo)
	})
	d.def("default_proc", 0, 0, func(c hashCall) Value { return when(c.self.defaultProc != nil, c.self.defaultProc) })
	for name, holds := range relations {
		d.def(name, 1, 1, func(c hashCall) Value {
			small := c.self
			large := c.AsHash(c.args[0])
			if name[0] == '>' {
				small, large = large, small
			}
			return Bool((small.Len() < large.Len() || holds(0)) && c.subHash(small, large))
		})
	}
	d.def("inspect to_s", 0, 0, func(c hashCall) Value {
		return c.bracket(c.self, "{", "}", func(out *String) {
			separator := ""
			for key, v := range c.self.All(c.VM) {
				out.appendText(separator)
				c.Append(out, c.Inspect(key))
				out.appendText("=>")
				c.Append(out, c.Inspect(v))
				separator = ", "
			}
		})
	})
	for names, visit := range map[string]func(c hashCall, key, v Value){
		"each each_pair": yieldPair,
		"each_key":       func(c hashCall, key, _ Value) { c.yield(key) },
		"each_value":     func(c hashCall, _, v Value) { c.yield(v) },
	} {
		d.each(names, 0, 0, func(c hashCall) Value {
			for key, v := range c.self.All(c.VM) {
				visit(c, key, v)
			}
			return c.self
		})
	}
	defineHashEdits(d)
}

func yieldPair(c hashCall, key, v Value) {
	if fn := c.block.fn; !c.block.lambda && fn != nil && (fn.plain && fn.required > 1 || arity(fn.parameters, false) > 1) {
		c.yield(key, v)
	} else {
		c.yield(NewArray(key, v))
	}
}

func defineHashEdits(d definer[*Hash]) {
	d.edit("[]= store", 2, 2, func(c hashCall) Value {
		c.self.Set(c.VM, c.args[0], c.args[1])
		return c.args[1]
	})
	d.edit("default=", 1, 1, func(c hashCall) Value {
		c.self.defaultTo = c.args[0]
		c.self.defaultProc = nil
		return c.args[0]
	})
	d.edit("default_proc=", 1, 1, func(c hashCall) Value {
		c.self.defaultTo, c.self.defaultProc = nil, c.toBlock(c.args[0])
		return c.args[0]
	})
	d.edit("delete", 1, 1, func(c hashCall) Value {
		v := c.self.Delete(c.VM, c.args[0])
		if v == nil && c.block != nil {
			return c.yield(c.args[0])
		}
		return orNil(v)
	})
	d.edit("shift", 0, 0, func(c hashCall) Value {
		for key := range c.self.All(c.VM) {
			return NewArray(key, c.self.Delete(c.VM, key))
		}
		return orNil(c.self.defaultTo)
	})
	d.edit("replace", 1, 1, func(c hashCall) Value { return c.self.replace(c.VM, c.AsHash(c.args[0])) })
	d.edit("merge! update", 0, Variadic, merge)
	adopt := func(c hashCall, result Value) bool {
		other := c.AsHash(result)
		before := c.self.Len()
		other.defaultTo = c.self.defaultTo
		other.defaultProc = c.self.defaultProc
		return c.self.replace(c.VM, other).Len() != before
	}
	d.edit("clear", 0, 0, func(c hashCall) Value {
		adopt(c, NewHash())
		return c.self
	})
	defineInPlace(d, adopt, "transform_values! transform_keys! keep_if=select delete_if=reject", "select! filter! reject! compact!")
}

func merge(c hashCall) Value {
	for _, other := range c.args {
		for key, v := range c.AsHash(other).All(c.VM) {
			if c.block != nil {
				if old := c.self.Get(c.VM, key); old != nil {
					v = c.yield(key, old, v)
				}
			}
			c.self.Set(c.VM, key, v)
		}
	}
	return c.self
}

// rebuild returns a hash of what change makes of each entry, leaving out those for which it returns a nil key.
func rebuild(c hashCall, change func(key, v Value) (Value, Value)) *Hash {
	h := NewHash()
	for key, v := range c.self.All(c.VM) {
		if key, v = change(key, v); key != nil {
			h.Set(c.VM, key, v)
		}
	}
	return h
}

func defineHashTransforms() {
	d := definer[*Hash]{HashClass, true}
	d.def("merge", 0, Variadic, func(c hashCall) Value {
		if c.block == nil && slices.ContainsFunc(c.args, is[*Unknown]) {
			return c.sendToUnknown(c.self, "merge", c.args, nil)
		}
		c.self = c.Dup(c.self).(*Hash)
		return merge(c)
	})
	for names, wanted := range map[string]bool{"select filter": true, "reject": false} {
		d.each(names, 0, 0, func(c hashCall) Value {
			return rebuild(c, func(key, v Value) (Value, Value) { return keepIf(c.test(key, v) == wanted, key), v })
		})
	}
	d.def("compact", 0, 0, func(c hashCall) Value {
		return rebuild(c, func(key, v Value) (Value, Value) { return keepIf(!isNil(v), key), v })
	})
	d.def("invert", 0, 0, func(c hashCall) Value { return rebuild(c, func(key, v Value) (Value, Value) { return v, key }) })
	d.each("transform_values", 0, 0, func(c hashCall) Value {
		return rebuild(c, func(key, v Value) (Value, Value) { return key, c.yield(v) })
	})
	d.def("transform_keys", 0, 1, func(c hashCall) Value {
		if len(c.args) == 0 && c.block == nil {
			return NewEnumerator(c.self, "transform_keys")
		}
		renamed := c.AsHash(append(c.args, NewHash())[0])
		return rebuild(c, func(key, v Value) (Value, Value) {
			if other := renamed.Get(c.VM, key); other != nil {
				return other, v
			}
			return c.mapped(key), v
		})
	})
	d.def("to_h", 0, 0, func(c hashCall) Value {
		if c.block == nil {
			return c.self
		}
		var pairs []Value
		for key, v := range c.self.All(c.VM) {
			pairs = append(pairs, c.yield(key, v))
		}
		return c.pairsToHash(pairs)
	})
	d.def("slice", 0, Variadic, func(c hashCall) Value {
		h := NewHash()
		for _, key := range c.args {
			if v := c.self.Get(c.VM, key); v != nil {
				h.Set(c.VM, key, v)
			}
		}
		return h
	})
	d.def("except", 0, Variadic, func(c hashCall) Value {
		unwanted := c.setOf(NewArray(c.args...))
		return rebuild(c, func(key, v Value) (Value, Value) { return keepIf(unwanted.Get(c.VM, key) == nil, key), v })
	})
	d.def("flatten", 0, 1, func(c hashCall) Value { return NewArray(c.flatten(nil, c.toSlice(c.self), c.intOr(0, 1))...) })
}
