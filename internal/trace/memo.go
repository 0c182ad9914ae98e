package trace

import "sync"

// Memo computes a result once for each key, and replays what that read into every trace that asks.
// It is safe for concurrent use, and the zero value is ready to use.
type Memo[K comparable, V any] struct {
	mu      sync.RWMutex
	entries map[K]*memoEntry[V]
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
	m.mu.RLock()
	entry := m.entries[key]
	m.mu.RUnlock()
	if entry != nil {
		return entry
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if entry = m.entries[key]; entry == nil {
		if m.entries == nil {
			m.entries = map[K]*memoEntry[V]{}
		}
		entry = new(memoEntry[V])
		m.entries[key] = entry
	}
	return entry
}
