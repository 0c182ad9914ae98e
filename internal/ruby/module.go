package ruby

import (
	"cmp"
	"slices"
	"strings"
)

func defineModule() {
	d := definer[*Class]{ModuleClass, true}
	d.def("name", 0, 0, func(c classCall) Value {
		if c.self.name == "" {
			return Nil
		}
		return NewString(c.self.name)
	})
	d.def("to_s inspect", 0, 0, func(c classCall) Value {
		if c.self.name == "" {
			c.CannotRun("the text of an anonymous class would hold its address in memory")
		}
		return NewString(c.self.name)
	})
	d.def("===", 1, 1, func(c classCall) Value { return Bool(c.IsA(c.args[0], c.self)) })
	for name, holds := range relations {
		d.def(name, 1, 1, func(c classCall) Value {
			switch other := c.asModule(c.args[0]); {
			case other == c.self:
				return Bool(holds(0))
			case c.inherits(c.self, other):
				return Bool(holds(-1))
			case c.inherits(other, c.self):
				return Bool(holds(1))
			}
			return Nil
		})
	}
	d.def("include?", 1, 1, func(c classCall) Value {
		return Bool(c.self != c.args[0] && c.inherits(c.self, c.asModule(c.args[0])))
	})
	d.def("ancestors", 0, 0, func(c classCall) Value {
		list := NewArray()
		for k := range c.ancestors(c.self) {
			list.Items = append(list.Items, k)
		}
		return list
	})
	d.def("include", 1, Variadic, mixer("included", false))
	d.def("prepend", 1, Variadic, mixer("prepended", true))
	definer[Value]{ModuleClass, true}.def("included extended prepended inherited", 1, 1, always(Nil)).Private()
	definer[Value]{ModuleClass, true}.def("private_constant public_constant", 0, Variadic, always(Nil))
	d.def("class_exec module_exec", 0, Variadic, func(c classCall) Value { return c.ClassExec(c.self, c.block, c.args...) })
	d.def("class_eval module_eval", 0, 3, func(c classCall) Value {
		c.refuseSource(c.args)
		return c.ClassExec(c.self, c.block, c.self)
	})
	defineConstantAccess(d)
	defineInstantiation()
}

func mixer(hook string, prepend bool) func(classCall) Value {
	return func(c classCall) Value {
		for _, module := range slices.Backward(c.args) {
			c.mix(c.self, c.asModule(module), prepend)
			c.Call(module, hook, c.self)
		}
		return c.self
	}
}

func defineConstantAccess(d definer[*Class]) {
	constName := func(c classCall) string {
		name := c.AsName(c.args[0])
		if first := strings.TrimPrefix(name, "::"); first == "" || first[0] < 'A' || first[0] > 'Z' {
			c.raiseAbout(NameError, "wrong constant name ", c.args[0], "")
		}
		return name
	}
	d.def("const_get", 1, 2, func(c classCall) Value { return c.constUnder(c.self, constName(c)) })
	d.def("const_set", 2, 2, func(c classCall) Value {
		c.SetConst(c.self, constName(c), c.args[1])
		return c.args[1]
	})
	d.def("const_defined?", 1, 2, func(c classCall) Value {
		var found Value = c.self
		for i, name := range strings.Split(strings.TrimPrefix(constName(c), "::"), "::") {
			class, ok := found.(*Class)
			if !ok || c.arg(1) == False && class.owner != nil && c.classValue(class, name) == nil {
				return False
			}
			found = c.findConst(class, name, i == 0 && c.arg(1) != False)
		}
		return Bool(found != nil)
	})
	d.def("constants", 0, 1, func(c classCall) Value {
		names := NewArray()
		for k := range c.ancestors(c.self) {
			if k != c.self && (k == ObjectClass || c.arg(0) == False) {
				break
			} else if k.owner == nil {
				c.CannotRun("listing the constants of %s is not supported", k.name)
			}
			names.Items = append(names.Items, c.constantNames(k)...)
		}
		return c.Call(names, "uniq")
	})
	classVariable := func(c classCall) (*Class, string) {
		name := c.AsName(c.args[0])
		if !strings.HasPrefix(name, "@@") {
			c.raiseAbout(NameError, "", c.args[0], " is not allowed as a class variable name")
		}
		return c.classVariableHolder(c.self, name), name
	}
	d.def("class_variable_defined?", 1, 1, func(c classCall) Value { return Bool(c.classValue(classVariable(c)) != nil) })
	d.def("class_variable_get", 1, 1, func(c classCall) Value {
		v := c.classValue(classVariable(c))
		if v == nil {
			c.raiseAbout(NameError, "uninitialized class variable ", c.args[0], "")
		}
		return v
	})
	d.def("class_variable_set", 2, 2, func(c classCall) Value {
		holder, name := classVariable(c)
		c.setClassValue(holder, name, c.args[1])
		return c.args[1]
	})
}

func (vm *VM) constantNames(c *Class) (names []Value) {
	vm.MarkUncacheable()
	for _, t := range []*tables{&c.tables, cmp.Or(vm.patches[c], &tables{})} {
		for name := range t.values.all() {
			if 'A' <= name[0] && name[0] <= 'Z' {
				names = append(names, Symbol(name))
			}
		}
	}
	return names
}

func defineInstantiation() {
	StringClass.allocate = func(c *Class) Value { return &String{header: header{class: c}} }
	ArrayClass.allocate = func(c *Class) Value { return &Array{header: header{class: c}} }
	HashClass.allocate = func(c *Class) Value { return &Hash{header: header{class: c}} }
	for _, c := range []*Class{NilClass, TrueClass, FalseClass, IntegerClass, FloatClass, SymbolClass, MatchDataClass, EncodingClass} {
		c.meta.setMethod("new", &Method{})
	}
	d := definer[*Class]{ClassClass, true}
	d.def("allocate", 0, 0, func(c classCall) Value { return c.allocate(c.self) })
	d.def("new", 0, Variadic, instantiate)
	d.def("superclass", 0, 0, func(c classCall) Value {
		if c.self.super == nil {
			return Nil
		}
		return c.self.super
	})
	withBody := func(c classCall, class *Class) Value {
		if c.block != nil {
			c.ClassExec(class, c.block, class)
		}
		return class
	}
	definer[*Class]{ModuleClass.meta, true}.def("new", 0, 0, func(c classCall) Value { return withBody(c, c.newModule()) })
	definer[*Class]{ClassClass.meta, true}.def("new", 0, 1, func(c classCall) Value {
		class := c.NewClass(c.toSuperclass(append(c.args, ObjectClass)[0]))
		c.Call(class.super, "inherited", class)
		return withBody(c, class)
	})
}

func instantiate(c classCall) Value {
	object := c.allocate(c.self)
	c.CallWithBlock(object, "initialize", c.args, c.block)
	return object
}

func (vm *VM) allocate(class *Class) Value {
	vm.Spend(4)
	for k := class; k != nil; k = k.super {
		if k.allocate != nil {
			return k.allocate(class)
		}
	}
	return NewObject(class, nil)
}

func defineMethodTables() {
	d := definer[*Class]{ModuleClass, true}
	d.def("define_method", 1, 2, defineMethod)
	d.def("attr_reader attr", 0, Variadic, attributes(true, false))
	d.def("attr_writer", 0, Variadic, attributes(false, true))
	d.def("attr_accessor", 0, Variadic, attributes(true, true))
	d.def("alias_method", 2, 2, func(c classCall) Value {
		c.install(c.self, c.AsName(c.args[0]), c.copyMethod(c.self, c.AsName(c.args[1])))
		return Symbol(c.AsName(c.args[0]))
	})
	d.def("undef_method", 0, Variadic, func(c classCall) Value {
		for _, name := range c.args {
			c.install(c.self, c.AsName(name), &Method{})
		}
		return c.self
	})
	for name, v := range map[string]visibility{"public": public, "protected": protected, "private": private, "module_function": moduleFunction} {
		d.def(name, 0, Variadic, func(c classCall) Value {
			if len(c.args) == 0 && c.frame != nil {
				c.frame.visibility = v
			}
			c.setVisibility(c.self, c.args, v)
			return pack(c.args)
		}).Private()
	}
	for name, v := range map[string]visibility{"public_class_method": public, "private_class_method": private} {
		d.def(name, 0, Variadic, func(c classCall) Value {
			c.setVisibility(c.self.meta, c.args, v)
			return c.self
		})
	}
	for name, wanted := range map[string][]visibility{
		"method_defined?": {public, protected}, "public_method_defined?": {public}, "private_method_defined?": {private},
	} {
		d.def(name, 1, 1, func(c classCall) Value {
			return Bool(slices.Contains(wanted, c.visibilityOf(c.self, c.AsName(c.args[0]))))
		})
	}
	// Only the top-level object has this.
	definer[*Object]{ObjectClass, true}.def("include", 1, Variadic, func(c call[*Object]) Value {
		if c.self.Data != (mainObject{}) {
			c.NoMethod(c.self, "include")
		}
		return c.Call(ObjectClass, "include", c.args...)
	}).Private()
}

func (vm *VM) setVisibility(c *Class, names []Value, v visibility) {
	for _, name := range vm.flatten(nil, names, 1) {
		m := vm.copyMethod(c, vm.AsName(name))
		m.visibility = v
		vm.install(c, vm.AsName(name), m)
	}
}

func defineMethod(c classCall) Value {
	name := c.AsName(c.args[0])
	body := cmp.Or(c.toBlock(c.arg(1)), c.block)
	if body == nil {
		c.Raise(ArgumentError, "tried to create Proc object without a block")
	}
	c.Spend(20)
	c.DefineMethod(c.self, name, body)
	return Symbol(name)
}

func attributes(read, write bool) func(classCall) Value {
	return func(c classCall) Value {
		defined := NewArray()
		add := func(name string, arity int, fn Func) {
			m := &Method{name: name, owner: c.self, visibility: public, transparent: true, least: arity, most: arity, fn: fn}
			if c.frame != nil && c.frame.self == c.self {
				m.visibility = cmp.Or(c.frame.visibility, public)
			}
			c.install(c.self, name, m)
			defined.Items = append(defined.Items, Symbol(name))
		}
		for _, arg := range c.args {
			name := c.AsName(arg)
			ivar := "@" + name
			if read {
				add(name, 0, func(vm *VM, self Value, _ []Value, _ *Proc) Value { return orNil(vm.IVar(self, ivar)) })
			}
			if write {
				add(name+"=", 1, func(vm *VM, self Value, args []Value, _ *Proc) Value {
					vm.SetIVar(self, ivar, args[0])
					return args[0]
				})
			}
		}
		return defined
	}
}
