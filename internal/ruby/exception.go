package ruby

func raise(c anyCall) Value {
	if h, ok := c.arg(max(0, len(c.args)-1)).(*Hash); ok && len(c.args) > 1 && h.Len() == 1 && h.Get(c.VM, Symbol("cause")) != nil {
		c.args = c.args[:len(c.args)-1]
	}
	var made Value
	switch first := c.arg(0); {
	case len(c.args) == 0 && c.handling != nil:
		made = c.handling
	case len(c.args) == 0:
		made = NewException(RuntimeError, NewString("unhandled exception"))
	case len(c.args) == 1 && is[*String](first):
		made = NewException(RuntimeError, first)
	case c.RespondsTo(first, "exception"):
		made = c.Call(first, "exception", c.args[1:min(2, len(c.args))]...)
	}
	object, ok := made.(*Object)
	if !ok || !c.IsA(object, Exception) {
		c.Raise(TypeError, "exception class/object expected")
	}
	c.RaiseException(object)
	return nil
}

func defineExceptions() {
	type exceptionCall = call[*Object]
	definer[*Class]{Exception.meta, true}.def("exception", 0, Variadic, func(c classCall) Value {
		return c.Call(c.self, "new", c.args...)
	})
	d := definer[*Object]{Exception, true}
	d.def("initialize", 0, Variadic, func(c exceptionCall) Value {
		if c.arg(0) != Nil {
			exceptionState(c.self).message = c.args[0]
		}
		return Nil
	}).Private()
	d.def("exception", 0, 1, func(c exceptionCall) Value {
		if len(c.args) == 0 {
			return c.self
		}
		copied := c.Dup(c.self).(*Object)
		exceptionState(copied).message = c.args[0]
		return copied
	})
	d.def("to_s", 0, 0, func(c exceptionCall) Value {
		if message := exceptionState(c.self).message; message != nil {
			return c.ToS(message)
		}
		return NewString(ClassOf(c.self).name)
	})
	d.def("message", 0, 0, func(c exceptionCall) Value { return c.ToS(c.self) })
	d.def("inspect", 0, 0, func(c exceptionCall) Value {
		name := ClassOf(c.self).name
		message := c.ToS(c.self)
		if message.Text() == "" {
			return NewString(name)
		}
		return c.concat(c.concat(NewString("#<"+name+": "), message), NewString(">"))
	})
	d.def("cause", 0, 0, func(c exceptionCall) Value { return objectOrNil(exceptionState(c.self).cause) })
	for class, name := range map[*Class]string{KeyError: "key", NoMethodError: "receiver"} {
		definer[*Object]{class, true}.def(name, 0, 0, func(c exceptionCall) Value {
			subject := exceptionState(c.self).subject
			if subject == nil {
				c.CannotRun("the %s of this exception is not known", name)
			}
			return subject
		})
	}
	d.def("set_backtrace", 1, 1, func(c exceptionCall) Value { return c.args[0] })
	// Code reads a backtrace to pass it on or to log it, and the real one names the server's files.
	d.def("backtrace", 0, 0, func(exceptionCall) Value { return NewArray() })
}
