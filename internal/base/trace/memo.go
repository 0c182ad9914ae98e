package trace

import (
	"sync"
	"sync/atomic"

	"github.com/puzpuzpuz/xsync/v4"
)

// Memo computes a result once for each key, and replays what that read into every trace that asks.
// It is safe for concurrent use, and the zero value is ready to use.
type Memo[K comparable, V any] struct {
	// Nearly every use is a read, and a lock would make all the cores write to one place for it.
	entries atomic.Pointer[xsync.Map[K, *memoEntry[V]]]
}

type memoEntry[V any] struct {
	once   sync.Once
	result V
	reads  Reads
}

// Get returns the result for key. compute must not ask the same memo for the same key.
func (m *Memo[K, V]) Get(reads *Set, key K, compute func(reads *Set) V) V {
	entry := m.entry(key)
	entry.once.Do(func() {
		var own Set
		entry.result = compute(&own)
		entry.reads = own.Reads()
	})
	reads.Replay(&entry.reads)
	return entry.result
}

func (m *Memo[K, V]) entry(key K) *memoEntry[V] {
	if m.entries.Load() == nil {
		m.entries.CompareAndSwap(nil, xsync.NewMap[K, *memoEntry[V]]())
	}
	entries := m.entries.Load()
	entry, ok := entries.Load(key)
	if !ok {
		entry, _ = entries.LoadOrStore(key, new(memoEntry[V]))
	}
	return entry
}
