package ruby

import "slices"

type structCall = call[*Object]

// A class made by Struct.new keeps these among its values, under names that no Ruby code can spell.
const (
	structMembers  = "members"
	structKeywords = "keyword_init"
)

func (vm *VM) structSetting(c *Class, name string) Value {
	return orNil(vm.classValue(vm.classVariableHolder(c, name), name))
}

// fields returns the members and values of a struct, which are its Data.
func fields(c structCall) *Hash {
	h, ok := c.self.Data.(*Hash)
	if !ok {
		h = NewHash()
		for _, member := range c.splat(c.structSetting(c.self.class, structMembers)) {
			h.Set(c.VM, member, Nil)
		}
		c.self.Data = h
	}
	return h
}

// member resolves a name or an index.
func member(c structCall, key Value) Value {
	if is[Int](key) {
		name := NewArray(fields(c).keys(c.VM)...).at(c.AsInt(key))
		if name == Nil {
			c.Raise(IndexError, "offset %d is outside the struct", c.AsInt(key))
		}
		return name
	}
	name := Symbol(c.AsName(key))
	if fields(c).Get(c.VM, name) == nil {
		c.raiseAbout(NameError, "no member ", key, " in struct")
	}
	return name
}

func newStruct(c classCall) Value {
	if c.self != StructClass {
		return instantiate(c)
	}
	class := c.NewClass(StructClass)
	c.setClassValue(class, structKeywords, orNil(c.options().Get(c.VM, Symbol("keyword_init"))))
	c.setClassValue(class, structMembers, c.cloneOf(c.args))
	d := definer[*Object]{class, true}
	for _, arg := range c.args {
		name, ok := arg.(Symbol)
		if !ok || !isIdentifier(string(name)) {
			c.CannotRun("Struct.new is supported only with plain symbols")
		}
		c.Spend(40)
		d.def(string(name), 0, 0, func(c structCall) Value { return fields(c).Get(c.VM, name) })
		d.def(string(name)+"=", 1, 1, func(c structCall) Value { return c.Call(c.self, "[]=", name, c.args[0]) })
	}
	if c.block != nil {
		c.ClassExec(class, c.block, class)
	}
	return class
}

func initializeStruct(c structCall) Value {
	h := fields(c)
	if Truthy(c.structSetting(c.self.class, structKeywords)) {
		for key, v := range c.options().All(c.VM) {
			if h.Get(c.VM, key) == nil {
				c.raiseAbout(ArgumentError, "unknown keywords: ", key, "")
			}
			h.Set(c.VM, key, v)
		}
		c.checkArity(len(c.args), 0, 0)
	}
	if len(c.args) > h.Len() {
		c.Raise(ArgumentError, "struct size differs")
	}
	for i, name := range h.keys(c.VM)[:len(c.args)] {
		h.Set(c.VM, name, c.args[i])
	}
	return Nil
}

func defineStruct() {
	static := definer[*Class]{StructClass.meta, true}
	static.def("new", 0, Variadic, newStruct)
	static.def("members", 0, 0, func(c classCall) Value { return c.Dup(c.structSetting(c.self, structMembers)) })
	d := definer[*Object]{StructClass, true}
	d.def("initialize", 0, Variadic, initializeStruct).Private()
	d.def("[]", 1, 1, func(c structCall) Value { return fields(c).Get(c.VM, member(c, c.args[0])) })
	d.edit("[]=", 2, 2, func(c structCall) Value {
		fields(c).Set(c.VM, member(c, c.args[0]), c.args[1])
		return c.args[1]
	})
	for name, onHash := range map[string]string{"members": "keys", "values to_a": "values", "size length": "size", "hash": "hash", "to_h": "to_h"} {
		d.def(name, 0, 0, func(c structCall) Value { return c.CallWithBlock(c.Dup(fields(c)), onHash, nil, c.block) })
	}
	for name, onHash := range map[string]string{"each": "each_value", "each_pair": "each"} {
		d.each(name, 0, 0, func(c structCall) Value {
			c.CallWithBlock(fields(c), onHash, nil, c.block)
			return c.self
		})
	}
	d.def("== eql?", 1, 1, func(c structCall) Value {
		other, ok := c.args[0].(*Object)
		return Bool(ClassOf(c.args[0]) == ClassOf(c.self) && ok &&
			slices.EqualFunc(fields(c).values(c.VM), fields(structCall{VM: c.VM, self: other}).values(c.VM), c.Equal))
	})
	d.def("inspect to_s", 0, 0, func(c structCall) Value {
		name := ClassOf(c.self).name
		separator := " "
		if name == "" {
			separator = ""
		}
		return c.bracket(c.self, "#<struct "+name, ">", func(out *String) {
			for key, v := range fields(c).All(c.VM) {
				out.appendText(separator + string(key.(Symbol)) + "=")
				c.Append(out, c.Inspect(v))
				separator = ", "
			}
		})
	})
}
