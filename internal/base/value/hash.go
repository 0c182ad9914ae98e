package value

import (
	"slices"
	"sync/atomic"
)

// Entry is one key of a hash, with its value.
type Entry struct{ Key, Value Value }

// Hash is a hash in insertion order. Keys are compared by Eql. Entries must not be changed.
type Hash struct {
	Entries []Entry
	index   atomic.Pointer[keyIndex]
	scans   atomic.Uint32
	summary summaryCache
}

// EmptyHash is the hash without entries.
var EmptyHash = NewHash()

const (
	// A scan of this many keys beats hashing one.
	scanLimit = 12
	// Most hashes are read a few times and dropped, so an index has to be earned.
	scansBeforeIndex = 16
)

// NewHash returns a hash that takes over entries, whose keys must be distinct. Where they may
// repeat, use a HashBuilder.
func NewHash(entries ...Entry) *Hash { return &Hash{Entries: entries} }

// Kind implements Value.
func (*Hash) Kind() Kind { return KindHash }

// Len returns the number of entries.
func (h *Hash) Len() int { return len(h.Entries) }

// Get returns the value under key, or nil.
func (h *Hash) Get(key Value) Value {
	if s, ok := key.(*String); ok {
		return h.Field(s.Text)
	}
	return h.at(h.keyIndex().find(h.Entries, key))
}

// Field returns the value under a string key, or nil.
func (h *Hash) Field(key string) Value { return h.at(h.keyIndex().findText(h.Entries, key)) }

func (h *Hash) at(i int) Value {
	if i < 0 {
		return nil
	}
	return h.Entries[i].Value
}

func (h *Hash) keyIndex() *keyIndex {
	if len(h.Entries) <= scanLimit {
		return nil
	}
	index := h.index.Load()
	if index == nil && h.scans.Add(1) > scansBeforeIndex {
		index = newKeyIndex(h.Entries)
		h.index.Store(index)
	}
	return index
}

// Merge returns h with the entries of other put over it, as the + operator does.
func (h *Hash) Merge(other *Hash) *Hash {
	if other.Len() == 0 {
		return h
	}
	if h.Len() == 0 {
		return other
	}
	b := HashBuilder{entries: append(make([]Entry, 0, h.Len()+other.Len()), h.Entries...)}
	for _, entry := range other.Entries {
		b.Set(entry.Key, entry.Value)
	}
	return b.Hash()
}

// HashBuilder builds a hash key by key. The zero value is ready to use.
type HashBuilder struct {
	entries []Entry
	index   *keyIndex
	scans   int
}

// NewHashBuilder returns a builder with room for size entries.
func NewHashBuilder(size int) HashBuilder { return HashBuilder{entries: make([]Entry, 0, size)} }

// Set puts v under key. A key that is there already keeps its place.
func (b *HashBuilder) Set(key, v Value) {
	if i := b.find(key); i >= 0 {
		b.entries[i].Value = v
		return
	}
	if b.index != nil {
		b.index.add(key, len(b.entries))
	}
	b.entries = append(b.entries, Entry{key, v})
}

// Get returns the value under key, or nil.
func (b *HashBuilder) Get(key Value) Value {
	if i := b.find(key); i >= 0 {
		return b.entries[i].Value
	}
	return nil
}

// Hash returns the result. The builder must not be used afterwards.
func (b *HashBuilder) Hash() *Hash {
	h := NewHash(b.entries...)
	if b.index != nil {
		h.index.Store(b.index)
	}
	return h
}

func (b *HashBuilder) find(key Value) int {
	if b.index == nil && len(b.entries) > scanLimit {
		b.scans++
		if b.scans > 2*scansBeforeIndex {
			b.index = newKeyIndex(b.entries)
		}
	}
	return b.index.find(b.entries, key)
}

// keyIndex maps keys to positions. A nil index scans.
type keyIndex struct {
	texts  map[string]int32
	others map[Digest][]int32
}

func newKeyIndex(entries []Entry) *keyIndex {
	index := &keyIndex{texts: make(map[string]int32, len(entries))}
	for i, entry := range entries {
		index.add(entry.Key, i)
	}
	return index
}

func (x *keyIndex) add(key Value, i int) {
	if s, ok := key.(*String); ok {
		x.texts[s.Text] = int32(i)
		return
	}
	if x.others == nil {
		x.others = map[Digest][]int32{}
	}
	bucket := bucketOf(key)
	x.others[bucket] = append(x.others[bucket], int32(i))
}

// bucketOf gives keys that are Eql the same digest, although hashes in them may differ in order.
func bucketOf(key Value) Digest {
	switch key := key.(type) {
	case *Hash:
		var sum Digest
		for _, entry := range key.Entries {
			sum.Lo += DigestOf("", entry.Key).Lo * bucketOf(entry.Value).Lo
		}
		return sum
	case *Array:
		var sum Digest
		for _, item := range key.Items {
			sum.Lo = sum.Lo*31 + bucketOf(item).Lo
		}
		return sum
	}
	return DigestOf("", key)
}

func (x *keyIndex) findText(entries []Entry, key string) int {
	if x != nil {
		if i, ok := x.texts[key]; ok {
			return int(i)
		}
		return -1
	}
	for i := range entries {
		if s, ok := entries[i].Key.(*String); ok && s.Text == key {
			return i
		}
	}
	return -1
}

func (x *keyIndex) find(entries []Entry, key Value) int {
	if s, ok := key.(*String); ok {
		return x.findText(entries, s.Text)
	}
	if x != nil {
		for _, i := range x.others[bucketOf(key)] {
			if Eql(entries[i].Key, key) {
				return int(i)
			}
		}
		return -1
	}
	for i := range entries {
		if Eql(entries[i].Key, key) {
			return i
		}
	}
	return -1
}

// WithoutFields returns the hash without the String keys for which drop is true.
func (h *Hash) WithoutFields(drop func(key string) bool) *Hash {
	dropped := func(entry Entry) bool {
		key, isString := entry.Key.(*String)
		return isString && drop(key.Text)
	}
	if !slices.ContainsFunc(h.Entries, dropped) {
		return h
	}
	return NewHash(slices.DeleteFunc(slices.Clone(h.Entries), dropped)...)
}
