// Package recent keeps the latest results of a pure function that takes about a microsecond, and that the nodes of a
// fleet call with the same arguments.
//
// An LRU cache is too slow for that, since each hit takes a lock and moves an item. Here a key has one slot, which a
// hit only reads, and a newer key simply takes over.
package recent

import (
	"hash/maphash"
	"sync/atomic"

	"puppet-impact/internal/base/caching"
)

// slots is enough for the texts of some dozen unlike nodes of a large repo.
const slots = 1 << 15

var seed = maphash.MakeSeed()

// Results is a table of fixed size. It is safe for concurrent use, and the zero value is ready to use.
type Results[K comparable, V any] struct {
	slots [slots]atomic.Pointer[result[K, V]]
}

type result[K comparable, V any] struct {
	key   K
	value V
}

// Get returns the result for a key, which the caller must not change. compute must depend on nothing but the key.
func (r *Results[K, V]) Get(key K, compute func() V) V {
	if !caching.On() {
		return compute()
	}
	slot := &r.slots[maphash.Comparable(seed, key)%slots]
	if known := slot.Load(); known != nil && known.key == key {
		return known.value
	}
	value := compute()
	slot.Store(&result[K, V]{key, value})
	return value
}
