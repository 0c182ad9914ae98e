package catalog

import "slices"

// Tags is an immutable set of tags. A resource has nearly the tags of its container, so a set is a
// few names on top of the sets that it extends. nil is the empty set.
type Tags struct {
	names       []string
	base, other *Tags
}

// With returns the set with names added. It takes over the slice.
func (t *Tags) With(names ...string) *Tags {
	if len(names) == 0 {
		return t
	}
	return &Tags{names: names, base: t}
}

// Union returns the tags of both sets.
func (t *Tags) Union(other *Tags) *Tags {
	switch {
	case t == nil:
		return other
	case other == nil || other == t || other == t.other:
		return t
	}
	return &Tags{base: t, other: other}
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
func (t *Tags) Has(name string) bool {
	var seen [32]*Tags
	_, found := t.search(seen[:0], name)
	return found
}

// search passes each union once, as seen holds them: two sets may share much of their past.
func (t *Tags) search(seen []*Tags, name string) (_ []*Tags, found bool) {
	for ; t != nil && !found; t = t.base {
		if found = slices.Contains(t.names, name); !found && t.other != nil {
			if slices.Contains(seen, t) {
				break
			}
			seen, found = t.other.search(append(seen, t), name)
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
