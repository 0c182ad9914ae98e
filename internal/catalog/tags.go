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

// Has reports whether the set holds a tag, which must be in lower case.
func (t *Tags) Has(name string) bool {
	var seen [32]*Tags
	_, done := t.walk(seen[:0], func(names []string) bool { return slices.Contains(names, name) })
	return done
}

// All returns the tags in the order in which they were added, each once.
func (t *Tags) All() []string {
	var all []string
	have := map[string]bool{}
	t.walk(nil, func(names []string) bool {
		for _, name := range names {
			if !have[name] {
				have[name] = true
				all = append(all, name)
			}
		}
		return false
	})
	return all
}

// walk visits the names until visit returns true. seen holds the unions passed, as two may share a past.
func (t *Tags) walk(seen []*Tags, visit func([]string) bool) (_ []*Tags, done bool) {
	if t == nil {
		return seen, false
	}
	if t.other != nil {
		if slices.Contains(seen, t) {
			return seen, false
		}
		seen = append(seen, t)
	}
	if seen, done = t.base.walk(seen, visit); done || visit(t.names) {
		return seen, true
	}
	return t.other.walk(seen, visit)
}
