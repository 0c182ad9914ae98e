package compiler

import (
	"sync"
	"sync/atomic"

	"puppet-impact/internal/base/trace"
)

// lazy is something that is worked out once for a revision. Translated code holds the lazies of the
// names in it, so that no name is looked up by its text while a node compiles.
type lazy[T any] struct {
	// serial numbers it within the revision, so that a compile can keep its state in a bit or a slice.
	serial  uint
	once    sync.Once
	compute func(*trace.Set) T
	result  T
	reads   trace.Reads
}

// load returns the result, and replays what it took to find it.
func (l *lazy[T]) load(reads *trace.Set) T {
	l.once.Do(func() {
		var own trace.Set
		l.result = l.compute(&own)
		l.reads = own.Reads()
		l.compute = nil
	})
	reads.Replay(&l.reads)
	return l.result
}

// get is load for a compile, which needs the replay only the first time.
func (l *lazy[T]) get(c *compilation) T {
	if !c.replayed.Test(l.serial) {
		l.load(c.reads)
		c.replayed.Set(l.serial)
	}
	return l.result
}

func newLazy[T any](serials *atomic.Uint32, compute func(*trace.Set) T) *lazy[T] {
	return &lazy[T]{serial: uint(serials.Add(1)), compute: compute}
}

// registry has one lazy for each name.
type registry[K comparable, T any] struct {
	serials *atomic.Uint32
	find    func(*trace.Set, K) T
	lazies  trace.Memo[K, *lazy[T]]
}

func (r *registry[K, T]) init(serials *atomic.Uint32, find func(*trace.Set, K) T) {
	r.serials = serials
	r.find = find
}

func (r *registry[K, T]) of(name K) *lazy[T] {
	return r.lazies.Get(trace.Untracked, name, func(*trace.Set) *lazy[T] {
		return newLazy(r.serials, func(reads *trace.Set) T { return r.find(reads, name) })
	})
}

// found is the outcome of looking for something by name. With nothing set, there is no such thing.
type found[T any] struct {
	value T
	// notInstalled says that it is not here, but that the server may have it.
	notInstalled bool
	err          error
}
