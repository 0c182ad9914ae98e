package ruby

import (
	"fmt"
	"strconv"
)

// raised is the panic that carries an exception.
type raised struct{ exception *Object }

// exception is the Data of an exception.
type exception struct {
	message Value // nil for the name of the class
	cause   *Object
	// subject is the value that the message is about, if any.
	subject Value
	// method is the one that a NoMethodError is about.
	method string
	file   string
	line   int
}

func (e *exception) Clone() any {
	clone := *e
	if s, ok := e.message.(*String); ok {
		clone.message = s.copy()
	}
	return &clone
}

func exceptionState(object *Object) *exception {
	state, ok := object.Data.(*exception)
	if !ok {
		state = &exception{}
		object.Data = state
	}
	return state
}

// NewException returns an exception without calling its initialize. Its Data is taken; keep more in instance variables.
func NewException(class *Class, message Value) *Object {
	return NewObject(class, &exception{message: message})
}

// Raise raises an exception of the given class. Text that may be secret goes through RaiseException instead,
// unless the method is one that dispatch guards (see the package comment).
func (vm *VM) Raise(class *Class, format string, args ...any) {
	message := NewString(fmt.Sprintf(format, args...))
	if vm.inSecret || vm.secretNames {
		message.markWhole()
	}
	vm.RaiseException(NewException(class, message))
}

// RaiseException raises an exception.
func (vm *VM) RaiseException(object *Object) {
	vm.Spend(20)
	if state := exceptionState(object); state.line == 0 {
		state.file, state.line = vm.Position()
		if vm.handling != object {
			state.cause = vm.handling
		}
	}
	panic(raised{object})
}

// raiseAbout raises an exception whose message quotes v, secrets marked.
func (vm *VM) raiseAbout(class *Class, before string, v Value, after string) {
	vm.RaiseException(vm.exceptionAbout(class, before, v, after))
}

func (vm *VM) exceptionAbout(class *Class, before string, v Value, after string) *Object {
	mustKnow(v)
	message := NewString(before)
	if vm.secretNames {
		message.markWhole()
	}
	if _, ok := v.(*Object); ok {
		message.appendText("#<" + ClassOf(v).name + ">")
	} else {
		message.append(vm.Inspect(v))
	}
	message.appendText(after)
	return NewObject(class, &exception{message: message, subject: v})
}

// typeName names the class of v as conversion errors do.
func typeName(v Value) string {
	switch v := v.(type) {
	case NilType:
		return "nil"
	case Bool:
		return strconv.FormatBool(bool(v))
	}
	return ClassOf(v).name
}

func (vm *VM) checkArity(given, least, most int) {
	if given >= least && (given <= most || most == Variadic) {
		return
	}
	expected := strconv.Itoa(least)
	if most == Variadic {
		expected += "+"
	} else if most > least {
		expected += ".." + strconv.Itoa(most)
	}
	vm.Raise(ArgumentError, "wrong number of arguments (given %d, expected %s)", given, expected)
}
