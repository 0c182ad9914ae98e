// Package trace records what a compile read, including what it looked for and did not find.
//
// A node needs compiling again only when a change touches an input in its trace. Whoever memoises a
// result keeps the IDs that producing it read, and replays them into every trace that uses it.
package trace

import (
	"slices"
	"sync"

	"github.com/bits-and-blooms/bitset"
)

// Kind says in what way something was read, and so which edits can matter to the reader.
type Kind uint8

// The kinds from Bytes to DataFile also stand for whether the file exists at all.
const (
	// Exists is whether Path is a file, a directory or absent.
	Exists Kind = iota
	// Listing is the names and kinds of the entries of the directory Path.
	Listing
	// Bytes is the exact content of Path.
	Bytes
	// Manifest, EPP, Ruby and ERB are the syntax tree of Path in that language.
	Manifest
	EPP
	Ruby
	ERB
	// Document is all the data in the YAML or JSON file Path, such as a hiera.yaml, or the settings in environment.conf.
	Document
	// DataFile is that Hiera consulted Path, and so depends on whether it loads. A file that is
	// absent is as good as one without keys.
	DataFile
	// DataKey is the value of the top-level key Name, which was found in the data file Path.
	DataKey
	// Key is that the top-level key Name was looked up. A key that a data file gains matters to the
	// traces with both that Key and that DataFile.
	Key
	// Class is that the class Name was evaluated. No edit changes it; it answers who uses a class.
	Class
)

// Input is one thing that can be read. Path is as package files spells it.
type Input struct {
	Kind Kind
	Path string
	Name string
}

// ID is the number of an input in a Table.
type ID uint32

// Table numbers inputs, so that a trace is a set of bits. One table serves both revisions and all
// goroutines. The zero value is ready to use.
type Table struct {
	mu     sync.RWMutex
	ids    map[Input]ID
	inputs []Input
}

// ID returns the number of an input, giving it one if needed. Hot paths keep the result.
func (t *Table) ID(input Input) ID {
	if id, ok := t.Find(input); ok {
		return id
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	id, ok := t.ids[input]
	if !ok {
		if t.ids == nil {
			t.ids = map[Input]ID{}
		}
		id = ID(len(t.inputs))
		t.ids[input] = id
		t.inputs = append(t.inputs, input)
	}
	return id
}

// Find returns the number of an input that something has read.
func (t *Table) Find(input Input) (ID, bool) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	id, ok := t.ids[input]
	return id, ok
}

// Inputs returns the inputs numbered so far, indexed by ID. Later calls only add to the end.
func (t *Table) Inputs() []Input {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.inputs
}

// Set is what one compile read. It belongs to one goroutine.
type Set struct {
	// The first few inputs are listed, since a bit set is as long as its highest number is large,
	// and most sets are those of one memoised read.
	few  []ID
	bits bitset.BitSet
}

// Untracked records nothing. It is for reads on which no catalog depends, such as those of the linter and
// of the report. Passing it during a compile hides the read, and an edit of that input would then seem safe.
var Untracked *Set

const maxFew = 16

// SetOf returns the set of the IDs whose bits are set.
func SetOf(bits *bitset.BitSet) *Set { return &Set{bits: *bits.Clone()} }

// Reads is what it took to make a result that is kept. A search of all modules reads hundreds of
// inputs with neighbouring numbers, so a long list is replayed as the words of a bit set.
type Reads struct {
	few   []ID
	words []word
}

type word struct {
	index uint
	bits  uint64
}

const wordSize = 64

// Reads returns the set in the form that Replay takes.
func (s *Set) Reads() (reads Reads) {
	ids := s.IDs()
	if len(ids) <= maxFew {
		return Reads{few: ids}
	}
	for _, id := range ids {
		if index := uint(id / wordSize); reads.words == nil || reads.words[len(reads.words)-1].index != index {
			reads.words = append(reads.words, word{index: index})
		}
		reads.words[len(reads.words)-1].bits |= 1 << (id % wordSize)
	}
	return reads
}

// Replay records the reads of a kept result.
func (s *Set) Replay(reads *Reads) {
	if s == nil || reads.words == nil {
		s.Add(reads.few...)
		return
	}
	if last := (reads.words[len(reads.words)-1].index+1)*wordSize - 1; s.bits.Len() <= last {
		s.bits.Set(last).Clear(last) // which makes room
	}
	own := s.bits.Words()
	for _, w := range reads.words {
		own[w.index] |= w.bits
	}
}

// Add records inputs.
func (s *Set) Add(ids ...ID) {
	if s == nil {
		return
	}
	for _, id := range ids {
		if len(s.few) == maxFew {
			s.bits.Set(uint(id))
		} else if !slices.Contains(s.few, id) {
			s.few = append(s.few, id)
		}
	}
}

// AddAll records the inputs of another set, which may be nil.
func (s *Set) AddAll(other *Set) {
	if s != nil && other != nil {
		s.bits.InPlaceUnion(&other.bits)
		s.Add(other.few...)
	}
}

// Has reports whether an input was read.
func (s *Set) Has(id ID) bool {
	return s != nil && (s.bits.Test(uint(id)) || slices.Contains(s.few, id))
}

// Among returns the indexes, in order, of the ids that were read. They must ascend. It takes the time of
// the smaller of the two, so a large change costs a node no more than its own reads.
func (s *Set) Among(ids []ID) (indexes []int) {
	if s != nil && len(ids) > maxFew && uint(len(ids)) > 8*(s.bits.Count()+maxFew) {
		for _, id := range s.IDs() {
			if i, found := slices.BinarySearch(ids, id); found {
				indexes = append(indexes, i)
			}
		}
		return indexes
	}
	for i, id := range ids {
		if s.Has(id) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// IDs returns the inputs that were read, in order of their numbers.
func (s *Set) IDs() []ID {
	if s == nil {
		return nil
	}
	if s.bits.Len() == 0 {
		ids := slices.Clone(s.few)
		slices.Sort(ids)
		return ids
	}
	all := s.bits.Clone()
	for _, id := range s.few {
		all.Set(uint(id))
	}
	ids := make([]ID, 0, all.Count())
	for id := range all.EachSet() {
		ids = append(ids, ID(id))
	}
	return ids
}
