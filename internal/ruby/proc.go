package ruby

// methodClass is Method. Its instances are lambdas with this class.
var methodClass = coreClass("Method", ObjectClass)

func newProc(c anyCall) Value {
	if c.block == nil {
		c.Raise(ArgumentError, "tried to create Proc object without a block")
	}
	return c.block
}

func symbolProc(name Symbol) *Proc {
	return &Proc{lambda: true, native: func(vm *VM, args []Value) Value {
		if len(args) == 0 {
			vm.Raise(ArgumentError, "no receiver given")
		}
		return vm.send(vm.findMethod(args[0].dispatchClass(), string(name)), args[0], string(name), args[1:], nil, explicit)
	}}
}

// closure returns a lambda that runs body with values that stay each VM's own when the lambda is shared.
func (vm *VM) closure(body func(vm *VM, held, args []Value) Value, held ...Value) *Proc {
	vm.Spend(8)
	return &Proc{lambda: true, native: func(caller *VM, args []Value) Value {
		if caller != vm {
			return body(caller, caller.ownAll(held), args)
		}
		return body(caller, held, args)
	}}
}

func (vm *VM) boundMethod(receiver Value, name string) Value {
	if !vm.respondsTo(receiver, name, true) {
		vm.noMethod(NameError, "undefined method `%s' for ", receiver, name)
	}
	bound := vm.closure(func(vm *VM, held, args []Value) Value { return vm.Call(held[0], name, args...) }, receiver)
	bound.class = methodClass
	if parameters, ok := vm.MethodParameters(receiver.dispatchClass(), name); ok {
		bound.WithParameters(parameters)
	}
	return bound
}

func defineProc() {
	type procCall = call[*Proc]
	definer[Value]{ProcClass.meta, true}.def("new", 0, 0, newProc)
	compose := func(c procCall, first, second Value) Value {
		return c.closure(func(vm *VM, held, args []Value) Value {
			return vm.Call(held[1], "call", vm.Call(held[0], "call", args...))
		}, first, second)
	}
	parametersOf := func(c procCall) []Parameter {
		if c.self.fn == nil && c.self.lambda {
			c.CannotRun("the parameters of a built-in method are not known")
		}
		return c.self.Parameters()
	}
	for _, class := range []*Class{ProcClass, methodClass} {
		d := definer[*Proc]{class, true}
		d.def("call yield === []", 0, Variadic, func(c procCall) Value { return c.callProc(c.self, binding{}, c.args, c.block) })
		d.def("to_proc", 0, 0, func(c procCall) Value { return c.self })
		d.def("lambda?", 0, 0, func(c procCall) Value { return Bool(c.self.lambda) })
		d.def(">>", 1, 1, func(c procCall) Value { return compose(c, c.self, c.args[0]) })
		d.def("<<", 1, 1, func(c procCall) Value { return compose(c, c.args[0], c.self) })
		d.def("arity", 0, 0, func(c procCall) Value { return Int(arity(parametersOf(c), c.self.lambda || c.self.native != nil)) })
		d.def("parameters", 0, 0, func(c procCall) Value {
			list := NewArray()
			for _, p := range parametersOf(c) {
				if p.Kind == "req" && !c.self.lambda && c.self.native == nil {
					p.Kind = "opt"
				}
				pair := NewArray(Symbol(p.Kind))
				if isIdentifier(p.Name) {
					pair.Items = append(pair.Items, Symbol(p.Name))
				}
				list.Items = append(list.Items, pair)
			}
			return list
		})
	}
}
