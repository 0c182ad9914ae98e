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

// Parts returns the sets of which t is the union. For a resource, the second is mostly its container's.
// It is nil if t is no union.
func (t *Tags) Parts() (first, second *Tags) {
	if t == nil || t.other == nil {
		return t, nil
	}
	return t.base, t.other
}

// Has reports whether the set holds a tag, which must be in lower case.
func (t *Tags) Has(name string) bool { return Tagged(name)(t) }

// Tagged returns Has for one tag and many sets. It belongs to one goroutine.
func Tagged(name string) func(*Tags) bool {
	var seen []*Tags
	bit := bitOf(name)
	return func(t *Tags) (found bool) {
		seen, found = t.search(seen[:0], name, bit)
		return found
	}
}

// search passes each union once, as seen holds them: two sets may share much of their past.
func (t *Tags) search(seen []*Tags, name string, bit uint64) (_ []*Tags, found bool) {
	for ; t != nil && t.sketch&bit != 0 && !found; t = t.base {
		if found = slices.Contains(t.names, name); !found && t.other != nil {
			if slices.Contains(seen, t) {
				break
			}
			seen, found = t.other.search(append(seen, t), name, bit)
		}
	}
	return seen, found
}

// All returns the tags in the order in which they were added, each once.
func (t *Tags) All() []string { return TagLister{}.Append(nil, t) }

// TagLister lists many sets, and works out the tags that they take from their containers only once.
type TagLister map[*Tags][]string

// Append appends what All returns to out, which must be empty.
func (l TagLister) Append(out []string, t *Tags) []string {
	var few [8]*Tags
	layers := few[:0]
	for ; t != nil; t = t.base {
		layers = append(layers, t)
	}
	list := tagList{names: out}
	for _, layer := range slices.Backward(layers) {
		for i := range layer.names {
			list.add(layer.names[i : i+1])
		}
		if layer.other != nil {
			list.add(l.Of(layer.other))
		}
	}
	return list.names
}

// Of returns what All does, and keeps it. The caller must not change it.
func (l TagLister) Of(t *Tags) []string {
	names, ok := l[t]
	if !ok {
		names = l.Append(make([]string, 0, 16), t)
		l[t] = names
	}
	return names
}

// tagList is short for a resource, where a scan is quickest, and long for a catalog, which needs the index.
type tagList struct {
	names []string
	index map[string]bool
}

// add appends those of some distinct names that are new.
func (l *tagList) add(names []string) {
	earlier := l.names
	if len(earlier) <= 32 {
		for _, name := range names {
			if !slices.Contains(earlier, name) {
				l.names = append(l.names, name)
			}
		}
		return
	}
	if l.index == nil {
		l.index = map[string]bool{}
		for _, name := range earlier {
			l.index[name] = true
		}
	}
	for _, name := range names {
		if !l.index[name] {
			l.names, l.index[name] = append(l.names, name), true
		}
	}
}
