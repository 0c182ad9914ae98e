package value

import (
	"slices"
)

// Fresh returns an equal value in which each array and hash is a new one. A value that is kept for many uses goes
// through it where Puppet would build it anew, since to_yaml writes an anchor for one object that occurs twice.
func Fresh(v Value) Value {
	switch v := v.(type) {
	case *Array:
		items := make([]Value, len(v.Items))
		for i, item := range v.Items {
			items[i] = Fresh(item)
		}
		array := NewArray(items...)
		array.summary.copyFrom(&v.summary)
		return array
	case *Hash:
		entries := make([]Entry, len(v.Entries))
		for i, entry := range v.Entries {
			entries[i] = Entry{Key: entry.Key, Value: Fresh(entry.Value)}
		}
		hash := NewHash(entries...)
		hash.summary.copyFrom(&v.summary)
		return hash
	}
	return v
}

// maxFreshSize bounds what FreshIfSmall copies, in bytes.
const maxFreshSize = 4 << 10

// FreshIfSmall is Fresh for a place that can run very often. It returns a large value, such as a table, as it is.
func FreshIfSmall(v Value) Value {
	if v == nil || v.Kind() != KindArray && v.Kind() != KindHash {
		return v
	}
	if size, _ := Measure(v); size > maxFreshSize {
		return v
	}
	return Fresh(v)
}

// MaxCopiedSize bounds, in bytes, a value whose repeated parts are replaced by copies.
const MaxCopiedSize = 256 << 10

// Unshared returns Fresh(v) if v holds one array or hash twice, and otherwise v. It stands for a copy that Puppet
// always makes, where making it always would be slow. A very large value is returned as it is.
func Unshared(v Value) Value {
	cache := cacheOf(v)
	if cache == nil {
		return v
	}
	if size, depth := Measure(v); depth < 2 || size > MaxCopiedSize {
		return v
	}
	if cache.knows(knownUnshared) {
		return v
	}
	if repeatsCollection(v, map[Value]bool{}) {
		return Fresh(v)
	}
	cache.bits.Or(knownUnshared)
	return v
}

// repeatsCollection reports whether v is or holds an array or a hash that is in seen, and adds those that it meets.
func repeatsCollection(v Value, seen map[Value]bool) bool {
	if v.Kind() != KindArray && v.Kind() != KindHash || v == EmptyArray || v == EmptyHash {
		return false
	}
	if seen[v] {
		return true
	}
	seen[v] = true
	if array, isArray := v.(*Array); isArray {
		return slices.ContainsFunc(array.Items, func(item Value) bool { return repeatsCollection(item, seen) })
	}
	return slices.ContainsFunc(v.(*Hash).Entries, func(entry Entry) bool { return repeatsCollection(entry.Value, seen) })
}

// HoldsAnyOf reports whether v is or holds one of some arrays and hashes: that very object, and not just an equal one.
func HoldsAnyOf(v Value, objects map[Value]bool) bool {
	switch collection := v.(type) {
	case *Array:
		return objects[v] || slices.ContainsFunc(collection.Items, func(item Value) bool { return HoldsAnyOf(item, objects) })
	case *Hash:
		return objects[v] || slices.ContainsFunc(collection.Entries, func(entry Entry) bool { return HoldsAnyOf(entry.Value, objects) })
	}
	return false
}
