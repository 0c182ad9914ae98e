package ruby

import (
	"fmt"
	"slices"
)

// callStyle is how a call was written, which decides what it may reach and how it fails.
type callStyle uint8

const (
	explicit callStyle = iota // with a receiver
	implicit                  // on self, or from Go
	bareName                  // on self, and could have been a variable
)

// Call calls a method, which may be private.
func (vm *VM) Call(receiver Value, name string, args ...Value) Value {
	return vm.CallWithBlock(receiver, name, args, nil)
}

// CallWithBlock is Call with a block, which may be nil.
func (vm *VM) CallWithBlock(receiver Value, name string, args []Value, block *Proc) Value {
	return vm.send(vm.findMethod(receiver.dispatchClass(), name), receiver, name, args, block, implicit)
}

// Apply calls an instance method of a module on a receiver that need not include it.
func (vm *VM) Apply(module *Class, name string, receiver Value, args []Value, block *Proc) Value {
	return vm.invoke(module.methods[name], receiver, args, block)
}

// send calls m, which is what looking for name on receiver found.
func (vm *VM) send(m *Method, receiver Value, name string, args []Value, block *Proc, style callStyle) Value {
	if m != nil && (m.visibility == public || style != explicit ||
		m.visibility == protected && vm.frame != nil && vm.IsA(vm.frame.self, m.owner)) {
		forceArguments(m, args)
		return vm.invoke(m, receiver, args, block)
	}
	forceArguments(nil, args)
	if unknown, ok := receiver.(*Unknown); ok {
		if known := vm.askUnknown(unknown, name, args); known != nil {
			return known
		}
		return vm.sendToUnknown(receiver, name, args, block)
	}
	class := receiver.dispatchClass()
	found, sure := vm.realMethod(class, name)
	if m != nil {
		found = private
	}
	missing := vm.findMethod(class, "method_missing")
	hooked := missing != nil && missing.owner != BasicObjectClass
	if found == public || found == private && style != explicit || !sure && !hooked {
		vm.unsupportedMethod(class, name)
	}
	if hooked {
		return vm.invoke(missing, receiver, slices.Concat([]Value{Symbol(name)}, args), block)
	}
	switch {
	case found != 0:
		vm.noMethod(NoMethodError, "private method `%s' called for ", receiver, name)
	case style == bareName:
		vm.noMethod(NameError, "undefined local variable or method `%s' for ", receiver, name)
	}
	vm.NoMethod(receiver, name)
	return nil
}

// NoMethod raises the NoMethodError for a method that receiver does not have.
func (vm *VM) NoMethod(receiver Value, name string) {
	vm.noMethod(NoMethodError, "undefined method `%s' for ", receiver, name)
}

func (vm *VM) noMethod(class *Class, format string, receiver Value, name string) {
	if vm.LacksCode && (is[*Object](receiver) || is[*Class](receiver)) {
		vm.CannotRun("the method %s may be in code that is not loaded", name)
	}
	after := ":" + ClassOf(receiver).name
	if is[*Object](receiver) {
		after = ""
	}
	missing := vm.exceptionAbout(class, fmt.Sprintf(format, name), receiver, after)
	exceptionState(missing).method = name
	vm.RaiseException(missing)
}

func (vm *VM) invoke(m *Method, self Value, args []Value, block *Proc) Value {
	if m.fn == nil {
		return vm.invokeRuby(m, self, args, block)
	}
	if surplus := m.most != Variadic && len(args) > m.most; surplus || len(args) < m.least {
		if _, whole := vm.realMethod(m.owner, ""); !whole && surplus {
			vm.CannotRun("%s with %d arguments is not supported", m.name, len(args))
		}
		vm.checkArity(len(args), m.least, m.most)
	}
	vm.descend(1)
	var result Value
	switch {
	case m.transparent:
		result = m.fn(vm, self, args, block)
	case vm.tainted:
		result = vm.invokeGuarded(m, self, args, block)
	default:
		result = m.fn(vm, self, args, block)
	}
	vm.depth--
	if !m.transparent {
		vm.chargeFor(self, result)
	}
	return result
}

// chargeFor accounts for reading self and making result.
func (vm *VM) chargeFor(self, result Value) {
	if s, ok := self.(*String); ok {
		vm.Spend(len(s.text) / (32 * bytesPerStep))
	}
	switch result := result.(type) {
	case *String:
		vm.spendBytes(len(result.text))
	case *Array:
		vm.Spend(4 * len(result.Items))
	}
}

// DefineMethod adds a method to class for this VM alone, as define_method does.
func (vm *VM) DefineMethod(class *Class, name string, body *Proc) {
	vm.addMethod(class, name, &Method{name: name, owner: class, visibility: public, proc: body})
}

// MethodParameters returns the parameters of an instance method that is written in Ruby, and whether there is one.
func (vm *VM) MethodParameters(class *Class, name string) ([]Parameter, bool) {
	switch m := vm.findMethod(class, name); {
	case m == nil || m.fn != nil:
		return nil, false
	case m.proc != nil:
		return m.proc.Parameters(), true
	default:
		return m.body.parameters, true
	}
}
