package value

import "iter"

// Taint says what a value holds at any depth.
type Taint uint8

// The things that a value can hold.
const (
	HoldsSecret Taint = 1 << iota
	HoldsUnknown
	// HoldsHandle is for a Handle.
	HoldsHandle
)

// TaintOf returns what v holds. A collection works it out once.
func TaintOf(v Value) Taint {
	switch v := v.(type) {
	case Bool, Int, keyword: // which would otherwise be tried against each interface
	case *String:
		if v.IsSecret() {
			return HoldsSecret
		}
	case *Array, *Hash:
		return summarise(v).taint
	case *Sensitive:
		return HoldsSecret | TaintOf(v.Value)
	case *Deferred:
		return TaintOf(v.arguments())
	case *Unknown:
		return HoldsUnknown | TaintOfAll(v.Parts)
	case secretHolder:
		if v.IsSecret() {
			return HoldsSecret
		}
	case Handle:
		return HoldsHandle
	}
	return 0
}

// TaintOfAll returns what any of values holds.
func TaintOfAll(values []Value) (taint Taint) {
	for _, v := range values {
		taint |= TaintOf(v)
	}
	return taint
}

// HasUnknown reports whether v is or holds an unknown.
func HasUnknown(v Value) bool { return TaintOf(v)&HoldsUnknown != 0 }

// HasSecret reports whether v is or holds a secret.
func HasSecret(v Value) bool { return TaintOf(v)&HoldsSecret != 0 }

// children yields the values directly inside v.
func children(v Value) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		var items []Value
		switch v := v.(type) {
		case *Hash:
			for _, entry := range v.Entries {
				if !yield(entry.Key) || !yield(entry.Value) {
					return
				}
			}
		case *Array:
			items = v.Items
		case *Sensitive:
			items = []Value{v.Value}
		case *Deferred:
			items = v.arguments().Items
		case *Unknown:
			items = v.Parts
		}
		for _, item := range items {
			if !yield(item) {
				return
			}
		}
	}
}

// Leaves calls visit on every value in v that holds no other, keys and the parts of unknown text included.
func Leaves(v Value, visit func(Value)) {
	switch v.(type) {
	case *Array, *Hash, *Sensitive, *Deferred:
	default:
		if unknown, ok := v.(*Unknown); !ok || unknown.Parts == nil {
			visit(v)
		}
	}
	for child := range children(v) {
		Leaves(child, visit)
	}
}
