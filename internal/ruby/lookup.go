package ruby

import (
	"iter"
	"slices"
	"strings"
)

// writable returns the tables in which this VM's changes to c go.
func (vm *VM) writable(c *Class) *tables {
	if c.owner == vm {
		return &c.tables
	}
	if vm.patches[c] == nil {
		put(&vm.patches, c, &tables{includes: c.includes, prepends: c.prepends})
	}
	return vm.patches[c]
}

func put[K comparable, V any](m *map[K]V, key K, v V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = v
}

// ancestors yields c and what it inherits from, in lookup order.
func (vm *VM) ancestors(c *Class) iter.Seq[*Class] {
	return func(yield func(*Class) bool) {
		for ; c != nil; c = c.super {
			t := &c.tables
			if vm.remixed && vm.patches[c] != nil {
				t = vm.patches[c]
			}
			for _, module := range t.prepends {
				if !yield(module) {
					return
				}
			}
			if !yield(c) {
				return
			}
			for _, module := range t.includes {
				if !yield(module) {
					return
				}
			}
		}
	}
}

func (vm *VM) inherits(c, ancestor *Class) bool {
	for k := range vm.ancestors(c) {
		if k == ancestor {
			return true
		}
	}
	return false
}

// IsA is Ruby's is_a?. It aborts on an unknown.
func (vm *VM) IsA(v Value, class *Class) bool {
	mustKnow(v)
	return vm.inherits(v.dispatchClass(), class)
}

// mix includes or prepends a module.
func (vm *VM) mix(c, module *Class, prepend bool) {
	if !module.module {
		vm.Raise(TypeError, "wrong argument type Class (expected module)")
	}
	if vm.inherits(module, c) {
		vm.Raise(ArgumentError, "cyclic include detected")
	}
	added := slices.DeleteFunc(slices.Collect(vm.ancestors(module)), func(k *Class) bool { return vm.inherits(c, k) })
	vm.Spend(100 * len(added))
	if vm.outlivesEpoch(c) {
		for _, k := range added {
			vm.noteMixedIn(k)
		}
	}
	vm.forgetMethods()
	t := vm.writable(c)
	if prepend {
		t.prepends = slices.Concat(added, t.prepends)
	} else {
		t.includes = slices.Concat(added, t.includes)
	}
	vm.remixed = vm.remixed || c.owner != vm
}

func (vm *VM) addMethod(c *Class, name string, m *Method) {
	if vm.outlivesEpoch(c) {
		vm.NoteWrite(name)
	}
	vm.setMethod(c, name, m)
}

func (vm *VM) setMethod(c *Class, name string, m *Method) {
	vm.writable(c).setMethod(name, m)
	vm.forgetMethods()
	if c.owner != vm {
		put(&vm.redefined, name, true)
		vm.patchedNames |= idOf(name).bit()
	}
}

func (vm *VM) ownMethod(c *Class, name string) *Method {
	if t := vm.patches[c]; t != nil {
		if m, ok := t.methods[name]; ok {
			return m
		}
	}
	return c.methods[name]
}

func (vm *VM) findMethod(c *Class, name string) *Method { return vm.findMethodAfter(c, nil, name) }

// findMethodAfter skips the ancestors up to and including after, unless that is nil.
func (vm *VM) findMethodAfter(c, after *Class, name string) *Method {
	vm.NoteRead(name)
	for k := range vm.ancestors(c) {
		if after != nil {
			if k == after {
				after = nil
			}
		} else if m := vm.ownMethod(k, name); m != nil {
			if m.fn == nil && m.proc == nil && m.body == nil {
				return nil
			}
			return m
		}
	}
	return nil
}

// classValue returns a constant or variable that c itself holds, or nil.
func (vm *VM) classValue(c *Class, name string) Value {
	v := vm.storedValue(c, name)
	switch {
	case !vm.outlivesEpoch(c):
	case name[0] == '@':
		vm.readVariable(name, v)
	default:
		vm.NoteRead(name)
		vm.Keep(v, keptByCode)
	}
	return v
}

func (vm *VM) storedValue(c *Class, name string) Value {
	if t := vm.patches[c]; t != nil {
		if i := t.values.find(name); i >= 0 {
			return t.values.values[i]
		}
	}
	v := c.values.get(name)
	if lazy, ok := v.(*lazyConstant); ok {
		v = lazy.get(vm)
	}
	if v == nil || c.owner == vm {
		return v
	}
	return vm.Own(v)
}

func (vm *VM) setClassValue(c *Class, name string, v Value) {
	if vm.outlivesEpoch(c) {
		vm.NoteWrite(name)
	}
	vm.storeValue(c, name, v)
}

func (vm *VM) storeValue(c *Class, name string, v Value) {
	t := vm.writable(c)
	t.values = t.values.with(name, v)
	if c.owner != vm {
		vm.patchedNames |= idOf(name).bit()
	}
}

// SetConst defines a constant for this VM alone.
func (vm *VM) SetConst(c *Class, name string, v Value) {
	if class, ok := v.(*Class); ok && class.name == "" && class.owner == vm {
		class.name = qualify(c, name)
	}
	vm.setClassValue(c, name, v)
}

func qualify(c *Class, name string) string {
	if c == ObjectClass || c.name == "" {
		return name
	}
	return c.name + "::" + name
}

// findConst looks through the ancestors of c, and through Object only if top is set. It returns nil for a constant
// that real Ruby would not have either, and aborts for one that it may.
func (vm *VM) findConst(c *Class, name string, top bool) Value {
	var unsure *Class
	for k := range vm.ancestors(c) {
		if k == ObjectClass && c != ObjectClass {
			break
		}
		if v := vm.classValue(k, name); v != nil {
			return v
		}
		if k.owner == nil && k.attached == nil && k.values.find(name) < 0 {
			if line := realLine(k.name + "::"); line[name] != 0 || line == nil && !top {
				unsure = k
			}
		}
	}
	if unsure != nil {
		vm.CannotRun("%s is not supported", qualify(unsure, name))
	}
	if top && c != ObjectClass {
		return vm.findConst(ObjectClass, name, true)
	}
	return nil
}

// Const returns the constant with a full name such as "Digest::MD5", or raises NameError.
func (vm *VM) Const(path string) Value { return vm.constUnder(ObjectClass, path) }

func (vm *VM) constUnder(c *Class, path string) Value {
	var v Value = c
	top := true
	for name := range strings.SplitSeq(strings.TrimPrefix(path, "::"), "::") {
		c = vm.toModule(v)
		if v = vm.findConst(c, name, top); v == nil {
			v = vm.missingConst(c, name)
		}
		top = false
	}
	return v
}

func (vm *VM) missingConst(c *Class, name string) Value {
	if m := vm.findMethod(c.meta, "const_missing"); m != nil {
		return vm.invoke(m, c, []Value{Symbol(name)}, nil)
	}
	if vm.LacksCode {
		vm.CannotRun("%s may be in code that is not loaded", qualify(c, name))
	}
	vm.Raise(NameError, "uninitialized constant %s", qualify(c, name))
	return nil
}

func (vm *VM) toModule(v Value) *Class {
	c, ok := v.(*Class)
	if !ok {
		vm.raiseAbout(TypeError, "", v, " is not a class/module")
	}
	return c
}

// NewClass returns an anonymous class that belongs to this VM, as Class.new does.
func (vm *VM) NewClass(super *Class) *Class {
	depth := 0
	for k := super; k != nil; k = k.super {
		depth++
	}
	vm.Spend(100 * depth)
	return vm.claim(NewClass("", super))
}

// claim makes a new class this VM's own.
func (vm *VM) claim(c *Class) *Class {
	for _, k := range []*Class{c, c.meta} {
		k.owner = vm
		k.epoch = vm.current.id
	}
	return c
}

func (vm *VM) newModule() *Class {
	vm.Spend(100)
	return vm.claim(NewModule(""))
}

// SingletonClass returns the class that holds the methods of v alone.
func (vm *VM) SingletonClass(v Value) *Class {
	mustKnow(v)
	if v == Nil || is[Bool](v) {
		return v.dispatchClass()
	}
	object, ok := v.(mutable)
	if !ok {
		vm.Raise(TypeError, "can't define singleton")
	}
	c := v.dispatchClass()
	if class, ok := v.(*Class); ok && class.attached != nil {
		vm.CannotRun("the singleton class of a singleton class is not supported")
	}
	if c.attached == nil {
		vm.Spend(100)
		vm.noteChangeInside(object.head())
		if object.head().keepers&keptUnnamed != 0 {
			vm.unrepeatable = true // later runs would call the new methods without reading any variable
		}
		c = &Class{super: c, meta: ClassClass, attached: v, owner: vm, epoch: vm.current.id}
		object.head().class = c
	}
	return c
}

// IVar returns an instance variable, whose name starts with "@", or nil if it is not set.
func (vm *VM) IVar(self Value, name string) Value {
	switch self := self.(type) {
	case *Object:
		vm.noteUseOfVariables(&self.header)
		v := self.vars.get(name)
		if source, ok := self.Data.(IVarSource); ok && v == nil {
			if v = source.IVar(vm, name); v != nil {
				self.vars = self.vars.with(name, v)
			}
		}
		return v
	case *Class:
		return vm.classValue(self, name)
	case mutable:
		return self.head().vars.get(name)
	}
	mustKnow(self)
	return nil
}

// SetIVar sets an instance variable.
func (vm *VM) SetIVar(self Value, name string, v Value) {
	if c, ok := self.(*Class); ok {
		vm.setClassValue(c, name, v)
		return
	}
	vm.Modify(self)
	h := self.(mutable).head()
	h.vars = h.vars.with(name, v)
}

// Modify raises FrozenError if v must not be changed.
func (vm *VM) Modify(v Value) {
	if object, ok := v.(mutable); !ok || object.head().frozen {
		vm.raiseAbout(FrozenError, "can't modify frozen "+ClassOf(v).name+": ", v, "")
	}
	h := v.(mutable).head()
	h.changed = true
	if h.keepers != 0 {
		vm.noteChangeInside(h)
	}
}

// Changed reports whether v, or anything in it, has been modified since it was made.
func (vm *VM) Changed(v Value) bool {
	object, ok := v.(mutable)
	if !ok || object.head().changed {
		return ok
	}
	vm.Spend(1)
	switch v := v.(type) {
	case *Array:
		return slices.ContainsFunc(v.Items, vm.Changed)
	case *Hash:
		return slices.ContainsFunc(v.entries, func(e entry) bool { return vm.Changed(e.value) })
	}
	return false
}
