package ruby

import (
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"puppet-impact/internal/base/caching"
	"puppet-impact/internal/ruby/parser"
)

func (s *scope) declare(name string) int {
	s.slots[name] = s.fn.locals
	s.fn.locals++
	return s.slots[name]
}

// resolve returns how many frames out a variable lives, and its slot. A new one is declared here.
func (c *compiler) resolve(name string) (depth, slot int) {
	for s := c.scope; s != nil; s = s.outer {
		if slot, ok := s.slots[name]; ok {
			return depth, slot
		}
		if s.outer == nil && strings.HasPrefix(name, parser.FlipFlopPrefix) && !s.running {
			return depth, s.declare(name)
		}
		depth++
	}
	return 0, c.declare(name)
}

func (f *frame) out(depth int) *frame {
	for range depth {
		f = f.parent
	}
	return f
}

// storeLocal and loadLocal treat a variable as state if its frame was made by an earlier run or load.
func storeLocal(name string, depth, slot int) store {
	if depth == 0 {
		return func(f *frame, v Value) { f.locals[slot] = v }
	}
	return func(f *frame, v Value) {
		holder := f.out(depth)
		if holder.epoch != f.epoch {
			f.vm.NoteWrite(name)
		}
		holder.locals[slot] = v
	}
}

func loadLocal(name string, depth, slot int) code {
	if depth == 0 {
		return func(f *frame) Value { return orNil(Force(f.locals[slot])) }
	}
	return func(f *frame) Value {
		holder := f.out(depth)
		if holder.epoch != f.epoch {
			return orNil(f.vm.readVariable(name, Force(holder.locals[slot])))
		}
		return orNil(Force(holder.locals[slot]))
	}
}

// passLocal is loadLocal for an argument of a call, which may be a *LazyString.
func passLocal(name string, depth, slot int) code {
	load := loadLocal(name, depth, slot)
	return func(f *frame) Value {
		holder := f.out(depth)
		if v := holder.locals[slot]; v != nil && holder.epoch == f.epoch {
			return v
		}
		return load(f)
	}
}

func (c *compiler) variable(n *node) code {
	if n.Kind == parser.Local {
		depth, slot := c.resolve(n.Text)
		return loadLocal(n.Text, depth, slot)
	}
	name := n.Text
	line := n.Line
	if n.Kind == parser.Const && n.Kids[0] != nil {
		scope := c.expr(n.Kids[0])
		return func(f *frame) Value {
			class := scope(f)
			f.line = line
			if v := f.vm.findConst(f.vm.toModule(class), name, false); v != nil {
				return v
			}
			return f.vm.missingConst(class.(*Class), name)
		}
	}
	find := c.probe(n)
	switch n.Kind {
	case parser.Const:
		return func(f *frame) Value {
			if v := find(f); v != nil {
				return v
			}
			return f.vm.missingConst(f.lexical.written().class, name)
		}
	case parser.CVar:
		return func(f *frame) Value {
			v := find(f)
			if v == nil {
				f.vm.Raise(NameError, "uninitialized class variable %s in %s", name, f.lexical.written().class.name)
			}
			return v
		}
	}
	return func(f *frame) Value { return orNil(find(f)) }
}

// probe compiles a variable or a constant to a function that returns nil if it is not set.
func (c *compiler) probe(n *node) func(*frame) Value {
	name := n.Text
	line := n.Line
	switch {
	case n.Kind == parser.IVar:
		return func(f *frame) Value {
			f.line = line
			return f.vm.IVar(f.self, name)
		}
	case n.Kind == parser.CVar:
		return func(f *frame) Value { return f.vm.classValue(f.classVariableHolder(name), name) }
	case n.Kind == parser.GVar:
		return c.global(n)
	case n.Kind != parser.Const:
		return c.expr(n)
	case n.Kids[0] == nil:
		site := &constantSite{name: name, id: idOf(name)}
		return func(f *frame) Value {
			f.line = line
			return site.find(f)
		}
	}
	c.work++
	scope := c.probe(n.Kids[0])
	return func(f *frame) Value {
		if class, ok := scope(f).(*Class); ok {
			return f.vm.findConst(class, name, false)
		}
		return nil
	}
}

// constantSite is a place that names a constant without a scope. Most name a built-in class, such as Puppet or Hash,
// and the site remembers that for all goroutines.
type constantSite struct {
	name  string
	id    nameID
	found atomic.Pointer[builtInConstant]
}

// builtInConstant says that code which is written in some classes sees a built-in class.
type builtInConstant struct {
	within lexical
	class  *Class
}

func (s *constantSite) find(f *frame) Value {
	vm := f.vm
	if vm.remixed || vm.patchedNames&s.id.bit() != 0 || !caching.On() {
		return f.lexicalConst(s.name)
	}
	within := f.lexical.written()
	known := s.found.Load()
	if known != nil && known.within == *within {
		vm.noteRead(s.id)
		return known.class
	}
	v := f.lexicalConst(s.name)
	if class, ok := v.(*Class); ok && known == nil && v == ObjectClass.values.get(s.name) && !within.canChangeIn(vm) {
		s.found.Store(&builtInConstant{*within, class})
	}
	return v
}

// canChangeIn reports whether a VM could give one of the classes a constant without a patch.
func (l *lexical) canChangeIn(vm *VM) bool {
	for ; l != nil; l = l.outer {
		if !l.evaluated && l.class.owner == vm {
			return true
		}
	}
	return false
}

func (f *frame) lexicalConst(name string) Value {
	for l := f.lexical; l.outer != nil; l = l.outer {
		if !l.evaluated {
			if v := f.vm.classValue(l.class, name); v != nil {
				return v
			}
		}
	}
	class := f.lexical.written().class
	if attached, ok := class.attached.(*Class); ok {
		class = attached
	}
	return f.vm.findConst(class, name, true)
}

func (f *frame) classVariableHolder(name string) *Class {
	l := f.lexical.written()
	for l.class.attached != nil {
		l = l.outer.written()
	}
	if l.outer == nil {
		f.vm.Raise(RuntimeError, "class variable access from toplevel")
	}
	return f.vm.classVariableHolder(l.class, name)
}

func (vm *VM) classVariableHolder(c *Class, name string) *Class {
	for k := range vm.ancestors(c) {
		if vm.classValue(k, name) != nil {
			return k
		}
	}
	return c
}

// isSpecialGlobal reports whether a global is one of those that Ruby or its English library defines.
func isSpecialGlobal(name string) bool {
	return !isWordByte(name[1]) || name == "$_" || isDigit(name[1]) || strings.HasPrefix(name, "$std") || slices.Contains(
		[]string{"$PROGRAM_NAME", "$LOADED_FEATURES", "$FILENAME", "$CHILD_STATUS", "$ERROR_INFO", "$LAST_MATCH_INFO", "$MATCH", "$PID"}, name)
}

func (c *compiler) global(n *node) func(*frame) Value {
	name := n.Text
	fromMatch := func(get func(*MatchData) Value) func(*frame) Value {
		return func(f *frame) Value {
			if m := f.lastMatch(); m != nil {
				if v := get(m); v != Nil {
					return v
				}
			}
			return nil
		}
	}
	if group, err := strconv.Atoi(name[1:]); err == nil && group > 0 {
		return fromMatch(func(m *MatchData) Value { return m.group(group) })
	}
	switch name {
	case "$~":
		return fromMatch(func(m *MatchData) Value { return m })
	case "$&":
		return fromMatch(func(m *MatchData) Value { return m.group(0) })
	case "$`":
		return fromMatch((*MatchData).before)
	case "$'":
		return fromMatch((*MatchData).after)
	case "$!":
		return func(f *frame) Value { return objectOrNil(f.vm.handling) }
	case "$/":
		return func(*frame) Value { return NewString("\n") }
	case "$,", "$;", "$_":
		return constant(Nil)
	case "$:", "$LOAD_PATH":
		// Files add their own folder to the path before they require a neighbour. The Host finds it regardless.
		return func(*frame) Value { return NewArray() }
	}
	if isSpecialGlobal(name) {
		return unsupported(n, name)
	}
	return func(f *frame) Value { return f.vm.readVariable(name, f.vm.globals.get(name)) }
}

func objectOrNil(object *Object) Value {
	if object == nil {
		return Nil
	}
	return object
}

func (c *compiler) target(n *node) store {
	name := n.Text
	line := n.Line
	switch n.Kind {
	case parser.Local:
		depth, slot := c.resolve(name)
		return storeLocal(name, depth, slot)
	case parser.IVar:
		return func(f *frame, v Value) { f.vm.SetIVar(f.self, name, v) }
	case parser.CVar:
		return func(f *frame, v Value) { f.vm.setClassValue(f.classVariableHolder(name), name, v) }
	case parser.GVar:
		if isSpecialGlobal(name) {
			abort := unsupported(n, "setting "+name)
			return func(f *frame, _ Value) { abort(f) }
		}
		return func(f *frame, v Value) {
			f.vm.NoteWrite(name)
			f.vm.globals = f.vm.globals.with(name, v)
		}
	case parser.Const:
		if c.method {
			c.refuse(n, "dynamic constant assignment")
		}
		holder := c.constHolder(n)
		return func(f *frame, v Value) {
			f.line = line
			f.vm.SetConst(holder(f), name, v)
		}
	case parser.Targets:
		return c.destructure(n)
	}
	receiver := c.receiver(n)
	arguments := c.arguments(n.Args())
	setter := newCallSite(n, name+"=")
	return func(f *frame, v Value) { setter.call(f, receiver(f), append(arguments(f), v), nil) }
}

func (c *compiler) constHolder(n *node) func(*frame) *Class {
	if n.Kids[0] == nil {
		return func(f *frame) *Class { return f.lexical.written().class }
	}
	scope := c.expr(n.Kids[0])
	return func(f *frame) *Class { return f.vm.toModule(scope(f)) }
}

func (c *compiler) destructure(n *node) store {
	stores := make([]store, len(n.Kids))
	splatAt := -1
	for i, target := range n.Kids {
		if target.Kind == parser.Splat {
			splatAt = i
			target = target.Kids[0]
		}
		stores[i] = func(*frame, Value) {}
		if target != nil {
			stores[i] = c.target(target)
		}
	}
	return func(f *frame, v Value) {
		items := []Value{v}
		if array, ok := tryConvert[*Array](f.vm, v, "to_ary"); ok {
			items = array.Items
		}
		for i, assign := range stores {
			switch {
			case i == splatAt:
				taken := max(0, len(items)-(len(stores)-1-i))
				assign(f, f.vm.array(slices.Clone(items[:taken])))
				items = items[taken:]
			case len(items) == 0:
				assign(f, Nil)
			default:
				assign(f, items[0])
				items = items[1:]
			}
		}
	}
}

func (c *compiler) assign(n *node) code {
	if n.Kids[0].Kind == parser.Call {
		return c.assignAttribute(n)
	}
	assign := c.target(n.Kids[0])
	operand := c.stmt(n.Kids[1])
	return func(f *frame) Value {
		v := operand(f)
		if v != nil {
			assign(f, v)
		}
		return v
	}
}

// update compiles the right side of an assignment. Given the old value, the code returns the new one, or nil
// to keep the old.
func (c *compiler) update(n *node) func(f *frame, old Value) Value {
	operand := c.expr(n.Kids[1])
	if n.Text == "" {
		return func(f *frame, _ Value) Value { return operand(f) }
	}
	if keepIf := n.Text == "||"; keepIf || n.Text == "&&" {
		return func(f *frame, old Value) Value {
			if Truthy(old) == keepIf {
				return nil
			}
			return operand(f)
		}
	}
	operator := newCallSite(n, n.Text)
	return func(f *frame, old Value) Value { return operator.call(f, old, []Value{operand(f)}, nil) }
}

func (c *compiler) assignAttribute(n *node) code {
	target := n.Kids[0]
	receiver := c.receiver(target)
	arguments := c.arguments(target.Args())
	update := c.update(n)
	getter := newCallSite(target, target.Text)
	setter := newCallSite(target, target.Text+"=")
	reads := n.Kind == parser.OpAssign
	safe := target.Flags&parser.SafeNav != 0
	return func(f *frame) Value {
		object := receiver(f)
		if safe && object == Nil {
			return Nil
		}
		var old Value
		args := arguments(f)
		if reads {
			old = getter.call(f, object, args, nil)
		}
		v := update(f, old)
		if v == nil {
			return old
		}
		setter.call(f, object, append(slices.Clip(args), v), nil)
		return v
	}
}

func (c *compiler) opAssign(n *node) code {
	target := n.Kids[0]
	if target.Kind == parser.Call {
		return c.assignAttribute(n)
	}
	assign := c.target(target)
	read := c.expr(target)
	if n.Text == "||" {
		read = c.probe(target)
	}
	update := c.update(n)
	return func(f *frame) Value {
		old := orNil(read(f))
		v := update(f, old)
		if v == nil {
			return old
		}
		assign(f, v)
		return v
	}
}

func (c *compiler) matchAssign(n *node) code {
	match := c.expr(n.Kids[0])
	groups := n.Kids[1:]
	var stores []store
	for _, group := range groups {
		stores = append(stores, c.target(group))
	}
	return func(f *frame) Value {
		result := match(f)
		for i, assign := range stores {
			if Truthy(result) && f.lastMatch() != nil {
				assign(f, f.lastMatch().named(f.vm, groups[i].Text))
			} else {
				assign(f, Nil)
			}
		}
		return result
	}
}
