package ruby

import (
	"maps"
	"slices"
)

// Unit is what some code left behind when it was loaded. It is immutable, so that one load serves every node.
//
// Its classes keep their identity, and a VM's changes to them stay in that VM. Everything else that is mutable is
// copied into a VM when that VM first reaches it, so no code has to be loaded again because it keeps state.
type Unit struct{ vm *VM }

// Share retires a VM that was made only to load code, and returns what it holds. The VM must not be used again.
// The embedder may keep its classes and procs and use them in any VM that has imported the Unit; other values
// that it keeps go through Own.
func (vm *VM) Share() *Unit {
	vm.Data = nil
	vm.spare = nil
	return &Unit{vm}
}

// Import gives this VM the effects of loading unit: its constants, globals, features and changes to built-in classes.
// It returns false, having done nothing, if they overlap what this VM has, as when two files open the same new
// module. The caller then loads the code in this VM instead.
func (vm *VM) Import(unit *Unit) bool {
	if vm.imported[unit] {
		return true
	}
	from := unit.vm
	if vm.overlaps(from) {
		return false
	}
	put(&vm.imported, unit, true)
	vm.importState(from)
	vm.tainted = vm.tainted || from.tainted
	vm.remixed = vm.remixed || from.remixed
	for feature := range from.features {
		put(&vm.features, feature, true)
	}
	for name, v := range from.globals.all() {
		vm.globals = vm.globals.with(name, vm.Own(v))
	}
	for class, patch := range from.patches {
		t := vm.writable(class)
		if from.remixed {
			t.includes = patch.includes
			t.prepends = patch.prepends
			vm.forgetMethods()
		}
		for name, m := range patch.methods {
			vm.setMethod(class, name, m)
		}
		for name, v := range patch.values.all() {
			vm.storeValue(class, name, vm.Own(v))
		}
	}
	return true
}

func (vm *VM) overlaps(from *VM) bool {
	if vm.remixed && from.remixed || vm.globals != nil && from.globals != nil {
		return true
	}
	for feature := range from.features {
		if vm.features[feature] {
			return true
		}
	}
	for name := range from.redefined {
		if vm.redefined[name] {
			return true
		}
	}
	for class, patch := range from.patches {
		for name := range patch.values.all() {
			if mine := vm.patches[class]; mine != nil && mine.values.find(name) >= 0 {
				return true
			}
		}
	}
	return false
}

// Own returns this VM's copy of a value that belongs to a Unit or to a built-in class. It is the same copy each time.
func (vm *VM) Own(v Value) Value {
	switch v.(type) {
	case *String, *Array, *Hash, *Object, *Proc, *Range, *MatchData:
	default:
		return v
	}
	if known, ok := vm.copies[v]; ok {
		return known.(Value)
	}
	defer vm.nest()()
	switch v := v.(type) {
	case *Range:
		return &Range{vm.Own(v.Begin), vm.Own(v.End), v.Exclusive}
	case *MatchData:
		return v
	case *String:
		return adopt(vm, v, v.copy())
	case *Array:
		a := adopt(vm, v, &Array{})
		a.Items = vm.ownAll(v.Items)
		return a
	case *Hash:
		return vm.ownHash(v)
	case *Object:
		object := adopt(vm, v, &Object{})
		object.Data = copyData(v.Data, vm.Own)
		return object
	}
	shared := v.(*Proc)
	proc := *shared
	adopt(vm, shared, &proc).frame = vm.ownFrame(shared.frame)
	return &proc
}

// adopt records the copy before anything inside it is copied, since values can hold themselves.
func adopt[T mutable](vm *VM, shared, copied T) T {
	put[any, any](&vm.copies, shared, copied)
	h := copied.head()
	*h = *shared.head()
	if h.keepers&keptUnnamed != 0 {
		vm.MarkUncacheable()
	}
	h.keepers = 0
	h.vars = nil
	for name, v := range shared.head().vars.all() {
		h.vars = h.vars.with(name, vm.Own(v))
	}
	return copied
}

func (vm *VM) ownAll(values []Value) []Value {
	values = slices.Clone(values)
	for i, v := range values {
		values[i] = vm.Own(v)
	}
	return values
}

func (vm *VM) ownHash(shared *Hash) *Hash {
	h := adopt(vm, shared, &Hash{
		deleted: shared.deleted, first: shared.first, source: shared.source, frozenSource: shared.frozenSource,
		entries: slices.Clone(shared.entries), index: maps.Clone(shared.index),
	})
	for i, e := range h.entries {
		owned := entry{e.id, vm.Own(e.key), vm.Own(e.value)}
		if e.id.ref == e.key && owned.key != e.key {
			owned.id.ref = owned.key
			if h.index != nil {
				delete(h.index, e.id)
				h.index[owned.id] = i
			}
		}
		h.entries[i] = owned
	}
	h.defaultTo = vm.Own(shared.defaultTo)
	h.defaultProc = vm.ownProc(shared.defaultProc)
	return h
}

func (vm *VM) ownProc(p *Proc) *Proc {
	if p == nil {
		return nil
	}
	return vm.Own(p).(*Proc)
}

func (vm *VM) ownFrame(shared *frame) *frame {
	if shared == nil || shared.vm == vm {
		return shared
	}
	if known, ok := vm.copies[shared]; ok {
		return known.(*frame)
	}
	f := *shared
	put[any, any](&vm.copies, shared, &f)
	f.vm = vm
	f.epoch = 0
	f.self = vm.Own(shared.self)
	f.locals = vm.ownAll(shared.locals)
	f.parent = vm.ownFrame(shared.parent)
	f.block = vm.ownProc(shared.block)
	return &f
}
