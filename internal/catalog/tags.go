package catalog

import (
	"hash/maphash"
	"slices"
)

// Tags is an immutable set of tags. A resource has nearly the tags of its container, so a set is a
// few names on top of the sets that it extends. nil is the empty set.
type Tags struct {
	names       []string
	base, other *Tags
	// sketch has the bit of every tag in the set, so most searches for another end at once.
	sketch uint64
}

func bitOf(name string) uint64 { return 1 << (maphash.String(tagSeed, name) % 64) }

var tagSeed = maphash.MakeSeed()

// With returns the set with names added. It takes over the slice.
func (t *Tags) With(names ...string) *Tags {
	if len(names) == 0 {
		return t
	}
	with := &Tags{names: names, base: t}
	if t != nil {
		with.sketch = t.sketch
	}
	for _, name := range names {
		with.sketch |= bitOf(name)
	}
	return with
}

// Union returns the tags of both sets.
func (t *Tags) Union(other *Tags) *Tags {
	switch {
	case t == nil:
		return other
	case other == nil || other == t || other == t.other:
		return t
	}
	return &Tags{base: t, other: other, sketch: t.sketch | other.sketch}
}

// Has reports whether the set holds a tag, which must be in lower case.
func (t *Tags) Has(name string) bool { return Tagged(name)(t) }

// Tagged returns Has for one tag and many sets. It belongs to one goroutine.
func Tagged(name string) func(*Tags) bool {
	return (&tagSearch{name: name, bit: bitOf(name)}).isIn
}

type tagSearch struct {
	name string
	bit  uint64
	// inherited holds the answers for the sets that others are unions with: those of containers, which many share.
	inherited map[*Tags]bool
}

func (s *tagSearch) isIn(t *Tags) bool {
	for ; t != nil && t.sketch&s.bit != 0; t = t.base {
		if slices.Contains(t.names, s.name) || s.isInherited(t.other) {
			return true
		}
	}
	return false
}

func (s *tagSearch) isInherited(t *Tags) bool {
	if t == nil || t.sketch&s.bit == 0 {
		return false
	}
	found, known := s.inherited[t]
	if known {
		return found
	}
	found = s.isIn(t)
	if s.inherited == nil {
		s.inherited = map[*Tags]bool{}
	}
	s.inherited[t] = found
	return found
}

// TagMatcher tells the sets of two catalogs that were built alike, and so are equal. The zero value is ready to use.
type TagMatcher struct {
	// inherited holds the answers for the sets that others are unions with.
	inherited map[[2]*Tags]bool
}

// Alike reports whether two sets were built in the same steps. Sets that were not may still be equal.
func (m *TagMatcher) Alike(a, b *Tags) bool {
	for ; a != nil && b != nil; a, b = a.base, b.base {
		if a.sketch != b.sketch || !slices.Equal(a.names, b.names) || !m.inheritAlike(a.other, b.other) {
			return false
		}
	}
	return a == b
}

func (m *TagMatcher) inheritAlike(a, b *Tags) bool {
	if a == b {
		return true
	}
	pair := [2]*Tags{a, b}
	alike, known := m.inherited[pair]
	if known {
		return alike
	}
	alike = m.Alike(a, b)
	if m.inherited == nil {
		m.inherited = map[[2]*Tags]bool{}
	}
	m.inherited[pair] = alike
	return alike
}

// All returns the tags in the order in which they were added, each once.
func (t *Tags) All() (names []string) {
	var lister TagLister
	for _, number := range lister.List(t) {
		names = append(names, lister.Names[number])
	}
	return names
}

// TagLister lists many sets, and works out the tags that they take from their containers only once.
// The zero value is ready to use.
type TagLister struct {
	// Names are all the tags that it has met.
	Names   []string
	numbers map[string]int32
	// inherited holds the lists of the sets that others are unions with. They lie in kept.
	inherited map[*Tags][]int32
	kept      []int32
	// marks has, for each name, the count of lists at the last one that held it.
	marks []int
	lists int
	list  []int32
}

// List is All with the tags as indexes of Names. The result is valid until the next call.
func (l *TagLister) List(t *Tags) []int32 {
	if l.numbers == nil {
		l.numbers = map[string]int32{}
		l.inherited = map[*Tags][]int32{}
	}
	type layer struct {
		names     []string
		inherited []int32
	}
	layers := make([]layer, 0, 8)
	for ; t != nil; t = t.base {
		layers = append(layers, layer{t.names, l.listOnce(t.other)})
	}
	l.lists++
	l.list = l.list[:0]
	for _, layer := range slices.Backward(layers) {
		for _, name := range layer.names {
			l.add(l.number(name))
		}
		for _, number := range layer.inherited {
			l.add(number)
		}
	}
	return l.list
}

func (l *TagLister) listOnce(t *Tags) []int32 {
	if t == nil {
		return nil
	}
	list, ok := l.inherited[t]
	if !ok {
		list = l.List(t)
		l.kept = append(l.kept, list...)
		list = l.kept[len(l.kept)-len(list):]
		l.inherited[t] = list
	}
	return list
}

func (l *TagLister) number(name string) int32 {
	number, ok := l.numbers[name]
	if !ok {
		number = int32(len(l.Names))
		l.numbers[name] = number
		l.Names = append(l.Names, name)
		l.marks = append(l.marks, 0)
	}
	return number
}

func (l *TagLister) add(number int32) {
	if l.marks[number] != l.lists {
		l.marks[number] = l.lists
		l.list = append(l.list, number)
	}
}

// Reset forgets everything, and keeps the memory.
func (l *TagLister) Reset() {
	clear(l.numbers)
	clear(l.inherited)
	l.Names = l.Names[:0]
	l.marks = l.marks[:0]
	l.kept = l.kept[:0]
}
