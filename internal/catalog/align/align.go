// Package align makes catalogs from different sources comparable.
//
// The same code gives different catalogs from a compiler, from the catalog API and from PuppetDB. The
// last two turn rich values into strings and keep the exported resources that nothing collected.
// PuppetDB also loses the order of resources, drops Sensitive parameters, sorts tags and adds aliases.
package align

import (
	"cmp"
	"slices"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
)

// Pair is two catalogs that differ only where their sources really disagree.
type Pair struct {
	Old, New *catalog.Catalog
	// Unknowns are the causes of the values that one side could not work out, which now count as equal.
	Unknowns []*value.Cause
	// Unkept counts the values that one side's source does not keep, which now count as equal too.
	Unkept int
}

type name struct{ typeName, title string }

func nameOf(r *catalog.Resource) name { return name{r.Type, r.Title} }

// Catalogs aligns copies of two catalogs of one node.
func Catalogs(old, current *catalog.Catalog) *Pair {
	p := &Pair{Old: withExportsApart(old), New: withExportsApart(current)}
	// They are nearly always in the same order.
	was := p.Old.Resources
	is := p.New.Resources
	for ; len(was) > 0 && len(is) > 0 && nameOf(was[0]) == nameOf(is[0]); was, is = was[1:], is[1:] {
		p.resources(was[0], is[0])
	}
	byName := make(map[name]*catalog.Resource, len(was))
	for _, r := range was {
		byName[nameOf(r)] = r
	}
	for _, r := range is {
		if counterpart := byName[nameOf(r)]; counterpart != nil {
			p.resources(counterpart, r)
		}
	}
	if p.Old.Stored {
		orderLike(p.Old, p.New)
	} else if p.New.Stored {
		orderLike(p.New, p.Old)
	}
	return p
}

func (p *Pair) resources(old, current *catalog.Resource) {
	// Without "kind", a define that declares nothing looks like a native type.
	old.Kind = max(old.Kind, current.Kind)
	current.Kind = old.Kind
	if old.Kind == catalog.Native {
		p.parameters(old, current, p.Old.Stored)
		p.parameters(current, old, p.New.Stored)
	}
}

// orderLike gives the resources and edges of a catalog that lost their order that of the other.
func orderLike(c, other *catalog.Catalog) {
	places := make(map[name]int, len(other.Resources))
	for i, r := range other.Resources {
		places[nameOf(r)] = i - len(other.Resources)
	}
	compare := func(a, b *catalog.Resource) int {
		return cmp.Or(places[nameOf(a)]-places[nameOf(b)], cmp.Compare(a.Type, b.Type), cmp.Compare(a.Title, b.Title))
	}
	slices.SortFunc(c.Resources, compare)
	slices.SortFunc(c.Edges, func(a, b catalog.Edge) int { return cmp.Or(compare(a.Target, b.Target), compare(a.Source, b.Source)) })
}
