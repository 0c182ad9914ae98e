package ruby

import (
	"slices"

	"github.com/zeebo/xxh3"
)

func itself(c anyCall) Value { return c.self }

func always(v Value) func(anyCall) Value { return func(anyCall) Value { return v } }

func defineObject() {
	basic := definer[Value]{BasicObjectClass, true}
	basic.def("initialize", 0, 0, always(Nil)).Private()
	basic.def("== equal?", 1, 1, identical)
	basic.def("!", 0, 0, func(c anyCall) Value { return Bool(!Truthy(c.self)) })
	basic.def("!=", 1, 1, func(c anyCall) Value {
		if is[*Object](c.self) {
			return Bool(!Truthy(c.Call(c.self, "==", c.args[0])))
		}
		return Bool(!c.Equal(c.self, c.args[0]))
	})
	basic.def("method_missing", 1, Variadic, func(c anyCall) Value {
		c.NoMethod(c.self, c.AsName(c.args[0]))
		return nil
	}).Private()
	basic.def("__send__", 1, Variadic, sender(implicit))
	basic.def("instance_exec", 0, Variadic, func(c anyCall) Value { return c.InstanceExec(c.self, c.block, c.args...) })
	basic.def("instance_eval", 0, 3, func(c anyCall) Value {
		c.refuseSource(c.args)
		return c.InstanceExec(c.self, c.block, c.self)
	})

	d := definer[Value]{KernelModule, true}
	d.def("send", 1, Variadic, sender(implicit))
	d.def("public_send", 1, Variadic, sender(explicit))
	d.def("eql?", 1, 1, identical)
	d.def("===", 1, 1, equals)
	d.def("=~", 1, 1, always(Nil))
	d.def("!~", 1, 1, func(c anyCall) Value { return c.Call(c.Call(c.self, "=~", c.args[0]), "!") })
	d.def("<=>", 1, 1, func(c anyCall) Value {
		if c.Equal(c.self, c.args[0]) {
			return Int(0)
		}
		return Nil
	})
	d.def("hash", 0, 0, func(c anyCall) Value { return Int(xxh3.HashString(c.identifyAll(c.self)) >> 2) })
	d.def("nil?", 0, 0, func(c anyCall) Value { return Bool(c.self == Nil) })
	d.def("itself", 0, 0, itself)
	d.def("tap", 0, 0, func(c anyCall) Value {
		c.yield(c.self)
		return c.self
	})
	d.each("then yield_self", 0, 0, func(c anyCall) Value { return c.yield(c.self) })
	d.def("to_enum enum_for", 0, Variadic, func(c anyCall) Value {
		if len(c.args) == 0 {
			return NewEnumerator(c.self, "each")
		}
		return NewEnumerator(c.self, c.AsName(c.args[0]), c.args[1:]...)
	})
	d.def("to_s inspect", 0, 0, func(c anyCall) Value {
		if object, ok := c.self.(*Object); ok && object.Data == (mainObject{}) {
			return NewString("main")
		}
		c.CannotRun("the text of this %s would hold its address in memory", ClassOf(c.self).name)
		return nil
	})
	d.def("freeze", 0, 0, func(c anyCall) Value {
		if object, ok := c.self.(mutable); ok && !is[*Class](object) {
			if !object.head().frozen {
				c.noteChangeInside(object.head())
			}
			object.head().Freeze()
		}
		return c.self
	})
	d.def("frozen?", 0, 0, func(c anyCall) Value {
		object, ok := c.self.(mutable)
		if ok {
			c.noteUseOfVariables(object.head())
		}
		return Bool(!ok || object.head().frozen)
	})
	d.def("initialize_copy", 1, 1, itself).Private()
	d.def("dup", 0, 0, dup)
	d.def("clone", 0, 1, clone)
}

func identical(c anyCall) Value {
	mustKnow(c.args[0])
	return Bool(c.self == c.args[0])
}

func (vm *VM) refuseSource(args []Value) {
	if len(args) > 0 {
		vm.CannotRun("evaluating a string as code is not supported")
	}
}

func sender(style callStyle) func(anyCall) Value {
	return func(c anyCall) Value {
		name := c.AsName(c.args[0])
		return c.send(c.findMethod(c.self.dispatchClass(), name), c.self, name, c.args[1:], c.block, style)
	}
}

func dup(c anyCall) Value {
	copied := c.Dup(c.self)
	if is[*Object](copied) {
		c.Call(copied, "initialize_copy", c.self)
	}
	return copied
}

func clone(c anyCall) Value {
	freeze := orNil(c.options().Get(c.VM, Symbol("freeze")))
	copied, ok := dup(c).(mutable)
	if !ok {
		return c.self
	}
	h := c.self.(mutable).head()
	copied.head().frozen = freeze == True || freeze == Nil && h.frozen
	if h.class != nil && h.class.attached != nil {
		c.SingletonClass(copied).super = h.class
	}
	return copied
}

func defineReflection() {
	definer[Value]{class: KernelModule}.def("methods public_methods", 0, 0, func(c anyCall) Value {
		if _, sure := c.realMethod(c.self.dispatchClass(), ""); !sure {
			c.unsupportedMethod(c.self.dispatchClass(), "methods")
		}
		return c.publicMethods(c.self.dispatchClass())
	})
	d := definer[Value]{KernelModule, true}
	d.def("class", 0, 0, func(c anyCall) Value { return ClassOf(c.self) })
	d.def("singleton_class", 0, 0, func(c anyCall) Value { return c.SingletonClass(c.self) })
	d.def("is_a? kind_of?", 1, 1, func(c anyCall) Value { return Bool(c.IsA(c.self, c.asModule(c.args[0]))) })
	d.def("instance_of?", 1, 1, func(c anyCall) Value { return Bool(ClassOf(c.self) == c.asModule(c.args[0])) })
	d.def("respond_to?", 1, 2, func(c anyCall) Value {
		return Bool(c.respondsTo(c.self, c.AsName(c.args[0]), Truthy(c.arg(1))))
	})
	d.def("method", 1, 1, func(c anyCall) Value { return c.boundMethod(c.self, c.AsName(c.args[0])) })
	d.def("extend", 1, Variadic, func(c anyCall) Value {
		c.Modify(c.self)
		for _, module := range slices.Backward(c.args) {
			c.mix(c.SingletonClass(c.self), c.asModule(module), false)
			c.Call(module, "extended", c.self)
		}
		return c.self
	})
	d.def("define_singleton_method", 1, 2, func(c anyCall) Value {
		return defineMethod(classCall{c.VM, c.SingletonClass(c.self), c.args, c.block})
	})
	d.def("instance_variable_get", 1, 1, func(c anyCall) Value { return orNil(c.IVar(c.self, c.ivarName(c.args[0]))) })
	d.def("instance_variable_defined?", 1, 1, func(c anyCall) Value { return Bool(c.IVar(c.self, c.ivarName(c.args[0])) != nil) })
	d.def("instance_variable_set", 2, 2, func(c anyCall) Value {
		c.SetIVar(c.self, c.ivarName(c.args[0]), c.args[1])
		return c.args[1]
	})
	d.def("instance_variables", 0, 0, func(c anyCall) Value {
		if object, ok := c.self.(*Object); is[*Class](c.self) || ok && object.Data != nil && !c.IsA(object, Exception) {
			c.CannotRun("listing the instance variables of this %s is not supported", ClassOf(c.self).name)
		}
		names := NewArray()
		if object, ok := c.self.(mutable); ok {
			for name := range object.head().vars.all() {
				names.Items = append(names.Items, Symbol(name))
			}
		}
		return names
	})
}

func (vm *VM) asModule(v Value) *Class {
	mustKnow(v)
	c, ok := v.(*Class)
	if !ok {
		vm.Raise(TypeError, "class or module required")
	}
	return c
}

func (vm *VM) ivarName(v Value) string {
	name := vm.AsName(v)
	if len(name) < 2 || name[0] != '@' || !isIdentifier(name[1:]) {
		vm.raiseAbout(NameError, "", v, " is not allowed as an instance variable name")
	}
	return name
}

func isIdentifier(name string) bool {
	for i := range len(name) {
		if !isWordByte(name[i]) {
			return false
		}
	}
	return name != "" && !isDigit(name[0])
}

func defineNilAndBool() {
	text := func(s string) func(anyCall) Value {
		return func(anyCall) Value { return &String{header: header{frozen: true}, text: s} }
	}
	d := definer[Value]{NilClass, true}
	d.def("to_s", 0, 0, text(""))
	d.def("inspect", 0, 0, func(anyCall) Value { return NewString("nil") })
	d.def("to_a", 0, 0, func(anyCall) Value { return NewArray() })
	d.def("to_h", 0, 0, func(anyCall) Value { return NewHash() })
	d.def("to_i", 0, 0, always(Int(0)))
	d.def("to_f", 0, 0, always(Float(0)))
	definer[Value]{TrueClass, true}.def("to_s inspect", 0, 0, text("true"))
	definer[Value]{FalseClass, true}.def("to_s inspect", 0, 0, text("false"))
	for _, class := range []*Class{NilClass, TrueClass, FalseClass} {
		d := definer[Value]{class, true}
		d.def("&", 1, 1, func(c anyCall) Value { return Bool(Truthy(c.self) && Truthy(c.args[0])) })
		d.def("|", 1, 1, func(c anyCall) Value { return Bool(Truthy(c.self) || Truthy(c.args[0])) })
		d.def("^", 1, 1, func(c anyCall) Value { return Bool(Truthy(c.self) != Truthy(c.args[0])) })
	}
}
