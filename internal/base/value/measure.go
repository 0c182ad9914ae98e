package value

import (
	"sync/atomic"

	"puppet-impact/internal/base/caching"

	"puppet-impact/internal/base/limit"
)

// Limits on one value. Collections can share their parts, so a few steps can build one that no memory
// could hold once it is written out.
const (
	MaxSize  = 256 << 20
	MaxDepth = 1000
)

// ErrTooLong is the error of whatever would write out more than MaxSize bytes.
var ErrTooLong = limit.Errorf("refusing to build a string of more than %d MiB", MaxSize>>20)

// Overhead is the size of a value apart from what it holds.
const Overhead = 16

// Sized is a rich value that can be large.
type Sized interface {
	Value
	Size() int
}

// Measure returns roughly how many bytes v takes when it is written out, and how deep it nests.
// A collection works that out once.
func Measure(v Value) (size, depth int) {
	s := summarise(v)
	return int(s.size), int(s.depth)
}

// summary is what is worth knowing of a value without walking it again. Its numbers saturate.
type summary struct {
	size  uint32
	depth uint16
	taint Taint
	// hasLongNumber says that it holds a number which could be a secret.
	hasLongNumber bool
}

// summaryCache holds a packed summary. A collection has a depth, so zero means that there is none yet.
type summaryCache struct {
	bits atomic.Uint64
	// notes is nil until something has been noted of a large collection.
	notes atomic.Pointer[notes]
}

// cacheOf returns nil for a value that is no collection.
func cacheOf(v Value) *summaryCache {
	switch v := v.(type) {
	case *Array:
		return &v.summary
	case *Hash:
		return &v.summary
	}
	return nil
}

// copyFrom takes over what is known of an equal collection.
func (c *summaryCache) copyFrom(other *summaryCache) {
	c.bits.Store(other.bits.Load())
	c.notes.Store(other.notes.Load())
}

// The bits of a summaryCache above the numbers of its summary.
const (
	longNumberBit = 1 << (61 + iota)
	// knownUnshared is set by Unshared, and knownPlain by Guard if it has nothing to mark. So each searches a collection once.
	knownUnshared
	knownPlain
)

// knows reports whether one of the bits for the results of searches is set.
func (c *summaryCache) knows(bit uint64) bool { return c.bits.Load()&bit != 0 && caching.On() }

func (s *summary) add(part summary) {
	s.size = min(s.size+part.size, 2*MaxSize)
	s.depth = max(s.depth, part.depth)
	s.taint |= part.taint
	s.hasLongNumber = s.hasLongNumber || part.hasLongNumber
}

func summarise(v Value) summary {
	switch v := v.(type) {
	case Bool, keyword: // which would otherwise be tried against each interface
		return summary{size: Overhead}
	case Int:
		return summary{size: Overhead, hasLongNumber: isLongNumber(v)}
	case *String:
		s := summary{size: uint32(min(Overhead+len(v.Text), 2*MaxSize))}
		if v.IsSecret() {
			s.taint = HoldsSecret
		}
		return s
	case *Array:
		return v.summary.of(v.Items, nil)
	case *Hash:
		return v.summary.of(nil, v.Entries)
	case *Sensitive:
		s := summarise(v.Value)
		return summary{s.size, min(s.depth+1, 2*MaxDepth), s.taint | HoldsSecret, s.hasLongNumber}
	case *Deferred:
		return summarise(v.arguments())
	case *Unknown:
		// A part is a value of its own, which takes far more room than a short text.
		s := summary{size: Overhead, taint: HoldsUnknown}
		for _, part := range v.Parts {
			s.add(summarise(part))
			s.add(summary{size: 8 * Overhead})
		}
		return s
	case Sized:
		return summary{size: uint32(min(Overhead+v.Size(), 2*MaxSize)), taint: TaintOf(v)}
	}
	return summary{size: Overhead, taint: TaintOf(v)}
}

func (c *summaryCache) of(items []Value, entries []Entry) (s summary) {
	if bits := c.bits.Load(); bits != 0 {
		return summary{uint32(bits), uint16(bits >> 32), Taint(bits >> 48), bits&longNumberBit != 0}
	}
	s.size = Overhead
	for _, item := range items {
		s.add(summarise(item))
	}
	for _, entry := range entries {
		s.add(summarise(entry.Key))
		s.add(summarise(entry.Value))
	}
	s.depth = min(s.depth+1, 2*MaxDepth)
	bits := uint64(s.size) | uint64(s.depth)<<32 | uint64(s.taint)<<48
	if s.hasLongNumber {
		bits |= longNumberBit
	}
	c.bits.Store(bits)
	return s
}
