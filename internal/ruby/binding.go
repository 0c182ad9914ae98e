package ruby

import (
	"errors"
	"maps"
	"slices"

	"puppet-impact/internal/ruby/parser"
)

var bindingClass = NewClass("Binding", ObjectClass)

// bindingSite is the Data of a Binding: a running frame, and the names of the variables that it can see.
type bindingSite struct {
	frame *frame
	scope *scope
}

// needsBinding reports whether a call is one of those that see the caller's variables.
func needsBinding(n *node) bool {
	return n.Receiver() == nil && n.Block() == nil && ((n.Text == "binding" || n.Text == "local_variables") && len(n.Args()) == 0 || n.Text == "eval" && len(n.Args()) > 0)
}

// evaluation compiles binding, local_variables and eval, unless the object has a method of that name.
func (c *compiler) evaluation(n *node) code {
	c.fn.captured = true
	for s := c.scope; s != nil; s = s.outer {
		s.escapes++ // the text may hold a return
	}
	site := newCallSite(n, n.Text)
	arguments := c.arguments(n.Args())
	scope := c.scope
	return func(f *frame) Value {
		args := arguments(f)
		f.line = site.line
		if site.find(f.vm, f.self.dispatchClass()) != nil {
			return site.call(f, f.self, args, nil)
		}
		args = append(args, NewObject(bindingClass, bindingSite{f, scope}))
		switch site.name {
		case "binding":
			return args[0]
		case "local_variables":
			return scope.symbols()
		}
		return f.vm.Eval(args[0], args[1], parser.ParseWithin)
	}
}

// Eval runs source as a block at the place of a Binding. parse is given the names of the variables there.
func (vm *VM) Eval(source, binding Value, parse func(source string, variables []string) (*parser.File, error)) Value {
	var at bindingSite
	if object, ok := binding.(*Object); ok {
		at, _ = object.Data.(bindingSite)
	}
	if at.frame == nil || vm.TaintOf(source) != 0 {
		vm.CannotRun("running a secret or an unknown as code, or code without a binding, is not supported")
	}
	text := vm.AsText(source)
	vm.spendProduct(len(text), 50, 1)
	file, err := parse(text, at.scope.variables())
	if problem, ok := errors.AsType[*parser.Error](err); ok && problem.Unsupported {
		vm.CannotRun("%s", problem.Message)
	} else if err != nil {
		vm.Raise(SyntaxError, "%v", err)
	}
	c := &compiler{name: at.frame.fn.file, file: file, program: &Program{}, scope: at.scope.detached()}
	fn := c.function(file.Body, nil, file.Body, true)
	vm.Spend(c.work)
	if c.program.invalid != "" {
		vm.Raise(SyntaxError, "%s", c.program.invalid)
	}
	return vm.Yield(&Proc{fn: fn, frame: at.frame})
}

func (s *scope) variables() (names []string) {
	for ; s != nil; s = s.outer {
		names = slices.AppendSeq(names, maps.Keys(s.slots))
	}
	return names
}

// symbols lists the variables that the source names, in alphabetical order.
func (s *scope) symbols() Value {
	list := NewArray()
	for _, name := range slices.Compact(slices.Sorted(slices.Values(s.variables()))) {
		if name != "" && isWordByte(name[0]) {
			list.Items = append(list.Items, Symbol(name))
		}
	}
	return list
}

// detached copies what compiling a block within s would change, since all goroutines share s.
func (s *scope) detached() *scope {
	if s == nil {
		return nil
	}
	return &scope{fn: &function{}, params: s.params, method: s.method, slots: s.slots, outer: s.outer.detached(), running: true}
}

func defineBinding() {
	d := definer[Value]{ObjectClass.Nest(bindingClass), true}
	d.def("eval", 1, 3, func(c anyCall) Value { return c.Eval(c.args[0], c.self, parser.ParseWithin) })
	d.def("local_variable_defined?", 1, 1, func(c anyCall) Value {
		return c.Call(c.Eval(NewString("local_variables"), c.self, parser.ParseWithin), "include?", Symbol(c.AsName(c.args[0])))
	})
	d.def("local_variable_get", 1, 1, func(c anyCall) Value {
		if !Truthy(c.Call(c.self, "local_variable_defined?", c.args...)) {
			c.raiseAbout(NameError, "local variable ", c.args[0], " is not defined")
		}
		return c.Eval(c.ToS(c.args[0]), c.self, parser.ParseWithin)
	})
}
