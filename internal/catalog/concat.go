package catalog

import (
	"cmp"
	"slices"
	"strconv"

	"puppet-impact/internal/base/value"
)

// The native types of the concat module.
const (
	ConcatFile     = "Concat_file"
	ConcatFragment = "Concat_fragment"
)

// Concat is a file that the agent assembles.
type Concat struct {
	Target *Resource
	// Fragments are in the order in which they are joined.
	Fragments []*Resource
}

// ConcatPath returns the path of the file that a concat target builds.
func ConcatPath(target *Resource) *value.String {
	if path, ok := Unwrap(target.Get("path")).(*value.String); ok {
		return path
	}
	return target.TitleValue()
}

// Concats returns the concat targets in manifest order.
func (c *Catalog) Concats() []Concat {
	var concats []Concat
	byName := map[string][]int{}
	byTag := map[string][]int{}
	for _, r := range c.Resources {
		if r.Type != ConcatFile {
			continue
		}
		path := ConcatPath(r)
		byName[r.Title] = append(byName[r.Title], len(concats))
		byName[path.Text] = append(byName[path.Text], len(concats))
		if tag := r.Text("tag"); tag != "" {
			byTag[tag] = append(byTag[tag], len(concats))
		}
		concats = append(concats, Concat{Target: r})
	}
	for _, r := range c.Resources {
		if r.Type != ConcatFragment {
			continue
		}
		for _, owners := range [][]int{byName[r.Text("target")], byTag[r.Text("tag")]} {
			for _, i := range owners {
				if have := concats[i].Fragments; len(have) == 0 || have[len(have)-1] != r {
					concats[i].Fragments = append(concats[i].Fragments, r)
				}
			}
		}
	}
	for _, concat := range concats {
		concat.sort()
	}
	return concats
}

func (c Concat) sort() {
	compare := compareNumerically
	if c.Target.Text("order") == "alpha" {
		compare = cmp.Compare[string]
	}
	order := func(r *Resource) string { return cmp.Or(Word(r.Get("order")), "10") }
	name := func(r *Resource) string { return cmp.Or(r.Text("name"), r.Title) }
	slices.SortFunc(c.Fragments, func(a, b *Resource) int {
		if by := compare(order(a), order(b)); by != 0 {
			return by
		}
		return compare(name(a), name(b))
	})
}

// compareNumerically puts numbers before other text, where the agent would fail to compare the two.
func compareNumerically(a, b string) int {
	x, errX := strconv.ParseUint(a, 10, 64)
	y, errY := strconv.ParseUint(b, 10, 64)
	switch {
	case errX == nil && errY == nil:
		return cmp.Compare(x, y)
	case errX == nil:
		return -1
	case errY == nil:
		return 1
	}
	return cmp.Compare(a, b)
}
