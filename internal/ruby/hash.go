package ruby

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"puppet-impact/internal/base/value"
)

// Hash is a Hash, in insertion order.
type Hash struct {
	header
	entries []entry // a deleted entry has a nil key
	deleted int
	first   int // no live entry comes before this one
	index   map[identity]int
	// source is a Puppet hash that has not been converted. Until it is, entries holds only what was read from it.
	source *value.Hash
	// origin is the Puppet hash that this was converted from, if any.
	origin *value.Hash
	// observer is nil unless the embedder wants to know what is read of source, and has not yet heard that all is.
	observer Observer
	// frozenSource makes everything that is read from source frozen.
	frozenSource bool
	// keywords marks a hash that was written as keyword arguments, until a method binds it.
	keywords    bool
	iterating   int32
	defaultTo   Value
	defaultProc *Proc
}

// Observer hears what Ruby learns about a Puppet hash, apart from its taint.
type Observer interface {
	// ReadEntry is for the search of a key. It returns the observer of the entry's value, which may be nil.
	ReadEntry(key string) Observer
	ReadAll()
}

// readAll comes before any use of the source or the origin as a whole.
func (h *Hash) readAll() {
	if h.observer != nil {
		h.observer.ReadAll()
		h.observer = nil
	}
}

type entry struct {
	id         identity
	key, value Value
}

// identity is equal for keys that are eql?.
type identity struct {
	text string
	ref  Value // nil for a string
}

// scanLimit is the number of entries up to which a scan beats an index.
const scanLimit = 8

// NewHash returns an empty hash.
func NewHash() *Hash { return &Hash{} }

func (vm *VM) identify(key Value) identity {
	switch key := key.(type) {
	case *String:
		return identity{text: key.Text()}
	case *BigInt:
		return identity{key.String(), IntegerClass}
	case *Regexp:
		return identity{fmt.Sprint(key.Flags, " ", key.Source), RegexpClass}
	case *Range:
		return identity{vm.identifyAll(key.Begin, key.End, Bool(key.Exclusive)), RangeClass}
	case *Array:
		return identity{vm.identifyAll(key.Items...), ArrayClass}
	case *Hash:
		var pairs []string
		for k, v := range key.All(vm) {
			pairs = append(pairs, vm.identifyAll(k, v))
		}
		slices.Sort(pairs)
		return identity{strings.Join(pairs, ";"), HashClass}
	case *Object:
		if m := vm.findMethod(key.class, "hash"); m != nil && m.owner != KernelModule {
			return identity{vm.identifyAll(vm.Call(key, "hash")), ClassOf(key)}
		}
	}
	mustKnow(key)
	return identity{ref: key}
}

func (vm *VM) identifyAll(values ...Value) string {
	defer vm.nest()()
	var text []byte
	for _, v := range values {
		id := vm.identify(v)
		vm.spendBytes(len(id.text))
		text = fmt.Appendf(text, "%d:%s", len(id.text), id.text)
		if _, ok := id.ref.(mutable); ok {
			text = fmt.Appendf(text, "%p,", id.ref)
		} else {
			text = fmt.Appendf(text, "%T%#v,", id.ref, id.ref)
		}
	}
	return string(text)
}

func (h *Hash) find(id identity) int {
	if h.index != nil {
		if i, ok := h.index[id]; ok {
			return i
		}
		return -1
	}
	for i := range h.entries {
		if e := &h.entries[i]; e.id == id && e.key != nil {
			return i
		}
	}
	return -1
}

func (h *Hash) add(e entry) {
	if h.deleted > scanLimit+len(h.entries)/2 {
		h.entries = slices.DeleteFunc(h.entries, func(e entry) bool { return e.key == nil })
		h.deleted = 0
		h.first = 0
		h.index = nil
	}
	h.entries = append(h.entries, e)
	if h.index != nil {
		h.index[e.id] = len(h.entries) - 1
	} else if len(h.entries) > scanLimit {
		h.index = make(map[identity]int, cap(h.entries))
		for i, e := range h.entries {
			if e.key != nil {
				h.index[e.id] = i
			}
		}
	}
}

// load converts the top level of the source.
func (h *Hash) load(vm *VM) *Hash {
	if h.source == nil {
		return h
	}
	h.readAll()
	vm.Spend(h.source.Len())
	all := Hash{entries: make([]entry, 0, h.source.Len())}
	for _, e := range h.source.Entries {
		key := vm.fromValue(e.Key, true)
		id := vm.identify(key)
		if i := h.find(id); i >= 0 {
			all.add(entry{id, key, h.entries[i].value})
		} else {
			all.add(entry{id, key, h.convert(vm, e.Value)})
		}
	}
	h.source = nil
	h.entries = all.entries
	h.index = all.index
	return h
}

// convert returns the Ruby form of a value of the source.
func (h *Hash) convert(vm *VM, source value.Value) Value {
	v := vm.fromValue(source, h.frozenSource)
	if h.keepers != 0 {
		vm.markKept(v, h.keepers)
	}
	return v
}

// Len returns the number of entries.
func (h *Hash) Len() int {
	if h.source != nil {
		h.readAll()
		return h.source.Len()
	}
	return len(h.entries) - h.deleted
}

// Get returns the value under key, or nil. It ignores the hash's default.
func (h *Hash) Get(vm *VM, key Value) Value {
	id := vm.identify(key)
	if i := h.find(id); i >= 0 {
		return h.entries[i].value
	}
	if h.source == nil {
		return nil
	}
	if id.ref == nil {
		var inner Observer
		if h.observer != nil {
			inner = h.observer.ReadEntry(id.text)
		}
		if found := h.source.Field(id.text); found != nil {
			v := h.convert(vm, found)
			if hash, ok := v.(*Hash); ok {
				hash.observer = inner
			}
			h.add(entry{id, key, v})
			return v
		}
		if !HasUnknownKey(h.source) {
			return nil
		}
	}
	return h.load(vm).Get(vm, key)
}

// HasUnknownKey reports whether a key that h seems to lack may yet be one of its keys.
func HasUnknownKey(h *value.Hash) bool {
	return value.HasUnknown(h) && slices.ContainsFunc(h.Entries, func(e value.Entry) bool { return value.HasUnknown(e.Key) })
}

// Set puts v under key.
func (h *Hash) Set(vm *VM, key, v Value) {
	id := vm.identify(key)
	if i := h.load(vm).find(id); i >= 0 {
		h.entries[i].value = v
		return
	}
	if h.iterating > 0 {
		vm.Raise(RuntimeError, "can't add a new key into hash during iteration")
	}
	if s, ok := key.(*String); ok && !s.frozen {
		s = s.copy()
		s.frozen, key = true, s
	}
	vm.Spend(8)
	h.add(entry{id, key, v})
}

// Delete removes key, and returns its value or nil.
func (h *Hash) Delete(vm *VM, key Value) Value {
	id := vm.identify(key)
	i := h.load(vm).find(id)
	if i < 0 {
		return nil
	}
	v := h.entries[i].value
	h.entries[i] = entry{}
	h.deleted++
	delete(h.index, id)
	for h.first < len(h.entries) && h.entries[h.first].key == nil {
		h.first++
	}
	return v
}

// All yields the keys and values in order.
func (h *Hash) All(vm *VM) iter.Seq2[Value, Value] {
	return func(yield func(key, v Value) bool) {
		h.load(vm).iterating++
		defer func() { h.iterating-- }()
		for i := h.first; i < len(h.entries); i++ {
			if e := h.entries[i]; e.key != nil {
				vm.Spend(1)
				if !yield(e.key, e.value) {
					return
				}
			}
		}
	}
}

// AsKeywords marks h to be taken as keyword arguments when it is the last argument of a call.
func (h *Hash) AsKeywords() *Hash {
	h.keywords = true
	return h
}

// replace gives h the entries and the default of other.
func (h *Hash) replace(vm *VM, other *Hash) *Hash {
	vm.Spend(4 * len(other.entries))
	copied := Hash{entries: make([]entry, 0, len(other.entries))}
	for _, e := range other.load(vm).entries {
		if e.key != nil {
			copied.add(e)
		}
	}
	h.entries = copied.entries
	h.index = copied.index
	h.deleted = 0
	h.first = 0
	h.source = nil
	h.defaultTo = other.defaultTo
	h.defaultProc = other.defaultProc
	return h
}

// variables holds instance or class variables in the order they were first set.
type variables struct {
	names  []string
	values []Value
	index  map[string]int
}

func (vs *variables) find(name string) int {
	if vs == nil {
		return -1
	}
	if vs.index == nil {
		return slices.Index(vs.names, name)
	}
	return vs.index[name] - 1
}

func (vs *variables) get(name string) Value {
	if i := vs.find(name); i >= 0 {
		return vs.values[i]
	}
	return nil
}

// with sets a variable, and returns vs or, if that is nil, a new set.
func (vs *variables) with(name string, v Value) *variables {
	if i := vs.find(name); i >= 0 {
		vs.values[i] = v
		return vs
	}
	if vs == nil {
		vs = &variables{names: make([]string, 0, scanLimit), values: make([]Value, 0, scanLimit)}
	}
	vs.names = append(vs.names, name)
	vs.values = append(vs.values, v)
	if vs.index == nil && len(vs.names) > 8*scanLimit {
		vs.index = map[string]int{}
	}
	for vs.index != nil && len(vs.index) < len(vs.names) {
		next := len(vs.index)
		vs.index[vs.names[next]] = next + 1
	}
	return vs
}

func (vs *variables) all() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for i := 0; vs != nil && i < len(vs.names); i++ {
			if vs.values[i] != nil && !yield(vs.names[i], vs.values[i]) {
				return
			}
		}
	}
}
