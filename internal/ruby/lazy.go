package ruby

import "puppet-impact/internal/base/value"

// A Hiera backend is asked for thousands of keys, and for most it only finds that some hash does not have them. Such
// a run would go the same way for any other key that the hash lacks. To learn that, the embedder passes the key as a
// LazyString, and hears how the code uses it:
//
//	def lookup(key) = find(DATA, key)   # hands it on, which is no use
//	def find(data, key)
//	  return unless data.key?(key)      # Text.IsKeyOf(data)
//	  data[key]                         # Text.Read()
//	end
//
// A LazyString lives only in local variables and in the arguments of a call. Reading the variable gives a String,
// unless the variable is itself an argument and the method can take it as it is. So no other code ever meets one.

// Text supplies the content of a LazyString.
type Text interface {
	Read() string
	// IsKeyOf reports whether the text is a key of a hash.
	IsKeyOf(keys *value.Hash) bool
}

// LazyString is an argument that becomes a String when the code needs its content.
type LazyString struct {
	// Text is not used once the string has been read.
	Text Text
	read *String
}

func (*LazyString) dispatchClass() *Class { return StringClass }

// Force returns v, or the String that it stands for. That is the same object each time.
func Force(v Value) Value {
	lazy, ok := v.(*LazyString)
	if !ok {
		return v
	}
	if lazy.read == nil {
		lazy.read = NewString(lazy.Text.Read())
	}
	return lazy.read
}

// TakesLazy lets the method be given a *LazyString that has not been read. It must not keep that.
func (m *Method) TakesLazy() *Method {
	m.takesLazy = true
	return m
}

// forceArguments replaces each LazyString that m cannot take. m may be nil.
func forceArguments(m *Method, args []Value) {
	for i, arg := range args {
		lazy, ok := arg.(*LazyString)
		if !ok {
			continue
		}
		staysLazy := lazy.read == nil && m != nil && (m.takesLazy || m.body != nil && m.body.plain)
		if !staysLazy {
			args[i] = Force(lazy)
		}
	}
}

// hasKey is Hash#key?.
func (h *Hash) hasKey(vm *VM, key Value) bool {
	lazy, ok := key.(*LazyString)
	if ok && (h.source == nil || !HasUnknownKey(h.source)) {
		return lazy.Text.IsKeyOf(h.stringKeys(vm))
	}
	return h.Get(vm, Force(key)) != nil
}

// stringKeys returns a Puppet hash that has the same strings for keys as h.
func (h *Hash) stringKeys(vm *VM) *value.Hash {
	if h.origin != nil && !h.changed {
		h.readAll()
		return h.origin
	}
	keys := value.NewHashBuilder(h.Len())
	for _, e := range h.load(vm).entries {
		if e.key != nil && e.id.ref == nil {
			keys.Set(value.Str(e.id.text), value.Undef)
		}
	}
	return keys.Hash()
}
