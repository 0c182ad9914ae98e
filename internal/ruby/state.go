package ruby

import (
	"cmp"

	"github.com/zeebo/xxh3"

	"puppet-impact/internal/base/value"
)

// This file notices state: whatever one run of Ruby can leave behind for a later one. The embedder needs that to
// decide whether the recorded result of a run holds in another VM.
//
// State lives under names: those of globals, constants, methods, features, the variables of classes, and the
// local variables of frames that a closure has kept. Each read and write of one passes through the VM, however the
// source spells it, so eval and send hide nothing. Names are not qualified. Two variables of one name count as
// one, which can cost a replay but never makes one wrong. An object that was reached by a name is marked as kept,
// and a change inside it counts as a write to one name that all such objects share.
//
// A name that a file wrote while it was loading has a version: the digest of all files loaded until then. A name
// that was written at any other time is volatile. For example, with this library:
//
//	module Ids
//	  PREFIX = 'id'
//	  def self.label(n) = "#{PREFIX}#{n}"
//	  def self.next = @last = (@last || 0) + 1
//	end
//
// Ids.label(1) reads the names Ids, label and PREFIX, and gives the same in each VM in which they have the same
// versions. Ids.next writes @last, so that run cannot be replayed, and from then on neither can one that reads @last.

// nameID is the hash of a name. Two names with one hash count as one, as two variables of one name do.
type nameID uint64

func idOf(name string) nameID { return nameID(xxh3.HashString(name)) }

// bit returns one of 64 bits for the name.
func (id nameID) bit() uint64 { return 1 << (id % 64) }

// Names is a set of the names under which state lives.
type Names map[nameID]struct{}

// Watch is what one run has done with state.
type Watch struct {
	// Read leaves out the names that the watch was given. It is nil if there are no others.
	Read Names
	// ReadVariables says that some of those names are of variables or kept objects, and not of code.
	ReadVariables bool
	// Uncacheable says that the run wrote state, or read some that has no name.
	Uncacheable bool

	known Names
}

// NewWatch returns a Watch that has seen nothing, and does not list the known names. Those may be nil.
func NewWatch(known Names) *Watch { return &Watch{known: known} }

// Keeper is a set of the places from which an object can be reached after its run has ended.
type Keeper uint8

const (
	// keptByCode is for the values of constants, globals, variables of classes and closures.
	keptByCode Keeper = 1 << iota
	// KeptInCache is for the values in a cache of the embedder, which accounts for the entries themselves.
	KeptInCache
	// keptUnnamed is for an object that starts empty and serves many runs. No run that uses its variables is cacheable.
	keptUnnamed
)

// The names that stand for the contents of kept objects. No Ruby code can spell them.
const (
	objectsOfCode  = "objects of code"
	objectsInCache = "objects in a cache"
)

// state is what a VM knows of the names that were written in it.
type state struct {
	versions map[nameID]version
	// writes counts the writes, and so orders them.
	writes int
	// history is the digest of the files that were loaded, in order.
	history value.Digest
	// unrepeatable is set once a file has loaded in a way that history does not determine.
	unrepeatable bool
	// loadEvents counts the starts and ends of loads.
	loadEvents uint32

	current epoch
	epochs  uint32
	// recentReads spares a loop the watch's maps. It is nil until an epoch has a watch.
	recentReads *[recentReadCount]notedRead
}

const recentReadCount = 128

// notedRead says that the watch of an epoch knows of a name.
type notedRead struct {
	name  nameID
	epoch uint32
}

type version struct {
	digest   value.Digest
	volatile bool
	// write is the number of the last write.
	write int
}

// epoch is one run, or the load of one file. Frames and classes from any other epoch are state.
type epoch struct {
	id      uint32
	loading bool
	// watch may be nil.
	watch *Watch
}

func (vm *VM) startEpoch(watch *Watch, loading bool) (outer epoch) {
	outer = vm.current
	vm.epochs++
	if watch != nil && vm.recentReads == nil {
		vm.recentReads = new([recentReadCount]notedRead)
	}
	vm.current = epoch{id: vm.epochs, loading: loading, watch: watch}
	return outer
}

// Attempt is Protect for one run, such as a call of a function, with its own budget of steps. watch may be nil.
func (vm *VM) Attempt(budget int, watch *Watch, body func()) (steps int, err error) {
	outerSteps := vm.steps
	outer := vm.startEpoch(watch, false)
	defer func() {
		vm.steps = outerSteps
		vm.current = outer
	}()
	err = vm.Protect(func() {
		vm.steps = budget
		body()
	})
	return budget - vm.steps, err
}

// Load runs body as the loading of a file, so that the names it writes get versions.
func (vm *VM) Load(path string, body func()) {
	if !vm.current.loading {
		vm.MarkUncacheable()
	}
	watch := NewWatch(nil)
	outer := vm.startEpoch(watch, true)
	vm.history = value.Fingerprint(vm.history, value.Str(path))
	vm.loadEvents++
	defer func() {
		_, repeatable := vm.StateOf(watch.Read)
		vm.unrepeatable = !repeatable || watch.Uncacheable
		vm.loadEvents++
		vm.current = outer
	}()
	body()
}

// IsLoading reports whether the running code belongs to a Load.
func (vm *VM) IsLoading() bool { return vm.current.loading }

// MarkUncacheable records that the running code depends on something that has no name here.
func (vm *VM) MarkUncacheable() {
	if watch := vm.current.watch; watch != nil {
		watch.Uncacheable = true
	}
}

// NoteRead records that the running code depends on a name.
func (vm *VM) NoteRead(name string) {
	if vm.current.watch != nil {
		vm.noteRead(idOf(name))
	}
}

func (vm *VM) noteRead(id nameID) {
	if vm.current.watch != nil && vm.recentReads[id%recentReadCount] != (notedRead{id, vm.current.id}) {
		vm.addRead(id)
	}
}

func (vm *VM) addRead(id nameID) {
	vm.recentReads[id%recentReadCount] = notedRead{id, vm.current.id}
	w := vm.current.watch
	if _, ok := w.known[id]; ok {
		return
	}
	if w.Read == nil {
		w.Read = Names{}
	}
	w.Read[id] = struct{}{}
}

// NoteWrite records that the running code has changed what a name stands for.
func (vm *VM) NoteWrite(name string) {
	if !vm.current.loading {
		vm.MarkUncacheable()
	}
	vm.setVersion(idOf(name), !vm.current.loading)
}

func (vm *VM) setVersion(name nameID, volatile bool) {
	vm.writes++
	before := vm.versions[name]
	after := version{volatile: volatile || before.volatile, write: vm.writes}
	if !after.volatile {
		after.digest = vm.history.Then(value.Digest{Lo: uint64(name)})
	}
	put(&vm.versions, name, after)
}

// importState gives the names that a Unit wrote their versions in this VM.
func (vm *VM) importState(from *VM) {
	if len(from.versions) == 0 {
		return
	}
	vm.MarkUncacheable()
	vm.history = vm.history.Then(from.history)
	for name, v := range from.versions {
		vm.setVersion(name, v.volatile)
	}
}

// Writes returns a number that grows with each write to state.
func (vm *VM) Writes() int { return vm.writes }

// WrittenSince reports whether any of the names was written after Writes returned a number.
func (vm *VM) WrittenSince(writes int, names Names) bool {
	for name, v := range vm.versions {
		if _, ok := names[name]; ok && v.write > writes {
			return true
		}
	}
	return false
}

// StateOf returns a digest that is equal in VMs in which the names stand for the same, or false if none can be given.
func (vm *VM) StateOf(names Names) (digest value.Digest, ok bool) {
	for name, v := range vm.versions {
		if _, ok := names[name]; !ok {
			continue
		}
		if v.volatile {
			return value.Digest{}, false
		}
		// A sum does not depend on the order of the map.
		digest.Hi += v.digest.Hi
		digest.Lo += v.digest.Lo
	}
	return digest, !vm.unrepeatable
}

// IsAtRest reports whether a run that starts now sees nothing of the runs around it: no catch, and no $!.
func (vm *VM) IsAtRest() bool { return len(vm.catchTags) == 0 && vm.handling == nil }

// outlivesEpoch reports whether a class was there before the running code started.
func (vm *VM) outlivesEpoch(c *Class) bool { return c.owner != vm || c.epoch != vm.current.id }

// readVariable notes the read of a variable that is state, and returns its value, which may be nil.
func (vm *VM) readVariable(name string, v Value) Value {
	if watch := vm.current.watch; watch != nil {
		vm.NoteRead(name)
		watch.ReadVariables = true
	}
	vm.Keep(v, keptByCode)
	return v
}

// Keep records that the running code got v, which may be nil, from a place that outlives the run, or has put it there.
func (vm *VM) Keep(v Value, keeper Keeper) {
	if _, canChange := v.(mutable); !canChange && !is[*Range](v) || is[*Class](v) || isConstantText(v) {
		return
	}
	vm.markKept(v, keeper)
	if watch := vm.current.watch; watch != nil && keeper == keptByCode {
		vm.NoteRead(objectsOfCode)
		watch.ReadVariables = true
	} else if watch != nil {
		vm.NoteRead(objectsInCache)
	}
}

// isConstantText reports whether v is a string that nothing can change. Programs share some of those among all VMs.
func isConstantText(v Value) bool {
	s, ok := v.(*String)
	return ok && s.frozen && s.vars == nil
}

// markKept marks v and all that it holds. An object that is marked already is skipped unless a load has come
// between, since only a load can put an unmarked object into it without making the objects' name volatile.
func (vm *VM) markKept(v Value, keeper Keeper) {
	if span, ok := v.(*Range); ok {
		vm.markKept(span.Begin, keeper)
		vm.markKept(span.End, keeper)
	}
	object, ok := v.(mutable)
	if !ok || is[*Class](v) || isConstantText(v) {
		return
	}
	h := object.head()
	if h.keepers&keeper == keeper && h.keptAt == vm.loadEvents {
		return
	}
	defer vm.nest()()
	h.keepers |= keeper
	h.keptAt = vm.loadEvents
	for _, item := range h.vars.all() {
		vm.markKept(item, keeper)
	}
	switch v := v.(type) {
	case *Array:
		for _, item := range v.Items {
			vm.markKept(item, keeper)
		}
	case *Hash:
		for _, e := range v.entries {
			vm.markKept(e.key, keeper)
			vm.markKept(e.value, keeper)
		}
		vm.markKept(v.defaultTo, keeper)
		if v.defaultProc != nil {
			vm.markKept(v.defaultProc, keeper)
		}
	case *Proc:
		if v.native != nil {
			vm.noteChangeInside(h) // it may hold any object, out of sight
		}
	case *Object:
		switch v.Data.(type) {
		case Value, Cloner, IVarSource:
			vm.noteChangeInside(h) // methods written in Go change such Data without a call of Modify
		}
	}
}

// noteChangeInside records that an object changes.
func (vm *VM) noteChangeInside(h *header) {
	if h.keepers&keptByCode != 0 {
		vm.NoteWrite(objectsOfCode)
	}
	if h.keepers&KeptInCache != 0 {
		vm.NoteWrite(objectsInCache)
	}
	vm.noteUseOfVariables(h)
}

func (vm *VM) noteUseOfVariables(h *header) {
	if h.keepers&keptByCode != 0 {
		vm.NoteRead(objectsOfCode)
	}
	if h.keepers&keptUnnamed != 0 {
		vm.MarkUncacheable()
	}
}

// NewLastingObject is NewObject for one that the embedder keeps, and passes to many runs.
func NewLastingObject(class *Class, data any) *Object {
	return &Object{header{class: class, keepers: keptUnnamed}, data}
}

// noteMixedIn records that a class which is state has gained the methods and constants of a module.
func (vm *VM) noteMixedIn(module *Class) {
	if module.owner == vm {
		module.epoch = 0 // so that what it gains from now on is noted too
	}
	// Code can tell the new ancestor only by a name of it, or by asking for the list.
	vm.NoteWrite(lastName(module.name))
	vm.NoteWrite("ancestors")
	for _, t := range []*tables{&module.tables, cmp.Or(vm.patches[module], &tables{})} {
		for name := range t.methods {
			vm.NoteWrite(name)
		}
		for name := range t.values.all() {
			vm.NoteWrite(name)
		}
	}
}

// Snapshot returns v as a Puppet value from which FromValue makes an equal one, or nil if there is none. That takes
// plain data, in which no object is frozen, occurs twice, or can be reached from elsewhere once the run has ended.
func (vm *VM) Snapshot(v Value) value.Value {
	if !vm.isPlainData(v, map[*header]bool{}) {
		return nil
	}
	return vm.ToValue(v)
}

func (vm *VM) isPlainData(v Value, seen map[*header]bool) bool {
	switch v := v.(type) {
	case NilType, Bool, Int, Float:
		return true
	case *Regexp:
		return !v.secret
	case *String, *Array, *Hash:
	default:
		return false
	}
	h := v.(mutable).head()
	if seen[h] || h.frozen || h.keepers != 0 || h.class != nil || h.vars != nil {
		return false
	}
	seen[h] = true
	defer vm.nest()()
	switch v := v.(type) {
	case *Array:
		for _, item := range v.Items {
			if !vm.isPlainData(item, seen) {
				return false
			}
		}
	case *Hash:
		for _, e := range v.entries {
			if e.key != nil && (!is[*String](e.key) && !is[Int](e.key) || !vm.isPlainData(e.value, seen)) {
				return false
			}
		}
		return orNil(v.defaultTo) == Nil && v.defaultProc == nil
	}
	return true
}
