package trace

import "sync"

// Memo computes a result once for each key, and replays what that read into every trace that asks.
// It is safe for concurrent use, and the zero value is ready to use.
type Memo[K comparable, V any] struct {
	// entries maps a K to a *memoEntry[V]. Nearly every use is a read, and a lock would make all the cores
	// write to one place for it. A generic concurrent map would be compiled again for each pair of types
	// in each package that imports one, which triples the time of a build.
	entries sync.Map
}

type memoEntry[V any] struct {
	once   sync.Once
	result V
	reads  Reads
}

// Get returns the result for key. compute must not ask the same memo for the same key.
func (m *Memo[K, V]) Get(reads *Set, key K, compute func(reads *Set) V) V {
	found, ok := m.entries.Load(key)
	if !ok {
		found, _ = m.entries.LoadOrStore(key, new(memoEntry[V]))
	}
	entry := found.(*memoEntry[V])
	entry.once.Do(func() {
		var own Set
		entry.result = compute(&own)
		entry.reads = own.Reads()
	})
	reads.Replay(&entry.reads)
	return entry.result
}
