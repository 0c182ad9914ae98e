package value

import (
	"slices"

	"puppet-impact/internal/base/caching"
)

// notes is what took a walk of a large collection to find out. Such a collection mostly comes from Hiera, and every node
// passes that very value to the same parameters and functions. Notes are replaced, never changed.
type notes struct {
	// digest is zero until it has been taken.
	digest Digest
	// instanceOf are the last types that it was found to be an instance of.
	instanceOf [4]Type
}

// largeSize is the size, in bytes, from which a collection gets notes.
const largeSize = 256

// cacheIfLarge returns nil for a value that is no large collection.
func cacheIfLarge(v Value) *summaryCache {
	cache := cacheOf(v)
	if cache == nil || summarise(v).size < largeSize {
		return nil
	}
	return cache
}

var noNotes = new(notes)

// noted returns the notes so far, which the caller must not change.
func (c *summaryCache) noted() *notes {
	if known := c.notes.Load(); known != nil && caching.On() {
		return known
	}
	return noNotes
}

func (c *summaryCache) noteDigest(digest Digest) {
	updated := *c.noted()
	updated.digest = digest
	c.notes.Store(&updated)
}

// IsNotedInstance reports whether NoteInstance was called with a value and a type, which must be a pointer.
func IsNotedInstance(v Value, t Type) bool {
	cache := cacheOf(v)
	return cache != nil && slices.Contains(cache.noted().instanceOf[:], t)
}

// NoteInstance keeps, for a large collection, that it is certainly an instance of a type.
func NoteInstance(v Value, t Type) {
	cache := cacheIfLarge(v)
	if cache == nil {
		return
	}
	updated := *cache.noted()
	copy(updated.instanceOf[1:], updated.instanceOf[:])
	updated.instanceOf[0] = t
	cache.notes.Store(&updated)
}
