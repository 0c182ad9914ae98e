package ruby

import (
	"cmp"

	"puppet-impact/internal/ruby/parser"
)

func (c *compiler) def(n *node) code {
	name := n.Text
	onObject := n.Kids[0] != nil
	object := c.expr(n.Kids[0])
	fn := c.function(n, n.Kids[1], n.Kids[2], false)
	return func(f *frame) Value {
		m := &Method{name: name, visibility: public, body: fn, lexical: f.lexical}
		if onObject {
			m.owner = f.vm.SingletonClass(object(f))
		} else {
			m.owner = f.definee()
			m.visibility = cmp.Or(f.visibility, public)
		}
		if name == "initialize" || name == "initialize_copy" || name == "respond_to_missing?" {
			m.visibility = private
		}
		f.vm.install(m.owner, name, m)
		return Symbol(name)
	}
}

func (vm *VM) install(c *Class, name string, m *Method) {
	vm.Spend(20)
	if m.visibility == moduleFunction {
		static := *m
		static.visibility = public
		m.visibility = private
		vm.addMethod(c.meta, name, &static)
	}
	vm.addMethod(c, name, m)
}

// copyMethod returns a copy of a method that c must have.
func (vm *VM) copyMethod(c *Class, name string) *Method {
	m := vm.findMethod(c, name)
	if m == nil && c.module {
		m = vm.findMethod(ObjectClass, name)
	}
	if m == nil {
		if vm.visibilityOf(c, name) != 0 {
			vm.unsupportedMethod(c, name)
		}
		vm.Raise(NameError, "undefined method `%s' for class `%s'", name, c.name)
	}
	copied := *m
	return &copied
}

func (c *compiler) aliasOrUndef(n *node) code {
	return func(f *frame) Value {
		class := f.definee()
		f.line = n.Line
		if n.Kind == parser.Alias {
			f.vm.install(class, n.Kids[0].Text, f.vm.copyMethod(class, n.Kids[1].Text))
			return Nil
		}
		for _, name := range n.Kids {
			f.vm.install(class, name.Text, &Method{})
		}
		return Nil
	}
}

func (c *compiler) classBody(n *node) code {
	open := c.opener(n)
	fn := c.function(n, nil, n.Kids[len(n.Kids)-1], false)
	return func(f *frame) Value {
		class := open(f)
		return f.vm.finish(f.vm.enter(fn, class, &lexical{class: class, outer: f.lexical}))
	}
}

// opener compiles the head of a class or module to code that finds or makes it.
func (c *compiler) opener(n *node) func(*frame) *Class {
	if n.Kind == parser.SingletonClass {
		object := c.expr(n.Kids[0])
		return func(f *frame) *Class { return f.vm.SingletonClass(object(f)) }
	}
	if c.method {
		c.refuse(n, "class or module definition in method body")
	}
	holder := c.constHolder(n.Kids[0])
	name := n.Kids[0].Text
	line := n.Line
	module := n.Kind == parser.Module
	var superclass code
	if !module && n.Kids[1] != nil {
		superclass = c.expr(n.Kids[1])
	}
	return func(f *frame) *Class {
		outer := holder(f)
		var super *Class
		if superclass != nil {
			super = f.vm.toSuperclass(superclass(f))
		}
		f.line = line
		return f.vm.openClass(outer, name, module, super)
	}
}

func (vm *VM) toSuperclass(v Value) *Class {
	super, ok := v.(*Class)
	if !ok || super.module || super.attached != nil || super == ClassClass {
		vm.Raise(TypeError, "superclass must be a Class (%s given)", ClassOf(v).name)
	}
	return super
}

func (vm *VM) openClass(outer *Class, name string, module bool, super *Class) *Class {
	found := vm.classValue(outer, name)
	if found == nil && outer.owner == nil && realLine(outer.name + "::")[name] != 0 {
		found = vm.findConst(outer, name, false)
	}
	class, ok := found.(*Class)
	switch {
	case found == nil && module:
		class = vm.newModule()
		vm.SetConst(outer, name, class)
	case found == nil:
		class = vm.NewClass(cmp.Or(super, ObjectClass))
		vm.SetConst(outer, name, class)
		vm.Call(class.super, "inherited", class)
	case module && (!ok || !class.module):
		vm.Raise(TypeError, "%s is not a module", name)
	case !ok || class.module != module:
		vm.Raise(TypeError, "%s is not a class", name)
	case super != nil && super != class.super:
		vm.Raise(TypeError, "superclass mismatch for class %s", name)
	}
	return class
}
