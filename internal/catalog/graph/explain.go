package graph

import (
	"strings"

	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/restype"
)

// Chain is a run of edges, each starting where the last one ends.
type Chain []Edge

// Brief returns a chain without the edges that only cross a container, since any of its contents would do as well.
// Of A → start(C) → File[x] → end(C) → B it keeps A → start(C) and end(C) → B.
func (g *Graph) Brief(chain Chain) (brief []Edge) {
	for _, edge := range chain {
		brief = append(brief, edge)
		for i := len(brief) - 1; i >= 0 && brief[i].Why == Containment && edge.To != g.Start(edge.To); i-- {
			if brief[i].From == g.Start(edge.To) {
				brief = brief[:i]
				break
			}
		}
	}
	return brief
}

// Spell returns the resources along a chain, joined by arrows.
func (g *Graph) Spell(chain Chain) string {
	refs := []string{g.Resource(chain[0].From).ShownRef()}
	for _, edge := range g.Brief(chain) {
		refs = append(refs, g.Resource(edge.To).ShownRef())
	}
	return strings.Join(refs, " -> ")
}

// Parties returns the resource that states the relationship of an edge, and the one that it names.
// For containment those are the container and its content, or the container twice if it is empty.
func (g *Graph) Parties(e Edge) (owner, other *catalog.Resource) {
	if e.Why == Containment && e.From == g.Start(e.From) && !g.IsNative(e.From) || e.Why != Containment && e.How.Precedes() {
		return g.Resource(e.From), g.Resource(e.To)
	}
	return g.Resource(e.To), g.Resource(e.From)
}

var verbs = [...]string{
	restype.Require: "requires", restype.Subscribe: "subscribes to", restype.Before: "comes before", restype.Notify: "notifies",
}

// Explain says why an edge exists, as in "File[/etc/a] automatically requires File[/etc]".
func (g *Graph) Explain(e Edge) string {
	owner, other := g.Parties(e)
	verb := verbs[e.How]
	switch {
	case e.Why == Containment && owner == other:
		return owner.ShownRef() + " is empty"
	case e.Why == Containment:
		verb = "contains"
	case e.Why == Automatic:
		verb = "automatically " + verb
	}
	return owner.ShownRef() + " " + verb + " " + other.ShownRef()
}

// Pos returns where an edge is written: the arrow, the metaparameter, the contain or require call, or
// else the declaration of the resource that brings it along. It can be nil.
func (g *Graph) Pos(e Edge) *catalog.Pos {
	owner, other := g.Parties(e)
	switch e.Why {
	case Containment:
		if pos := g.inclusion(owner, other, "contain"); pos != nil {
			return pos
		}
		return other.Pos
	case Written:
		if pos := g.writtenAt(e, owner, other); pos != nil {
			return pos
		}
	}
	return owner.Pos
}

func (g *Graph) writtenAt(e Edge, owner, other *catalog.Resource) *catalog.Pos {
	if e.How.Precedes() {
		for _, arrow := range g.Catalog.Arrows {
			if arrow.Source == owner && arrow.Target == other && arrow.Refresh == e.Refresh {
				return arrow.Pos
			}
		}
	}
	if pos := g.inclusion(owner, other, "require"); pos != nil && e.How == restype.Require {
		return pos
	}
	return owner.Param(e.How.String()).Pos
}

func (g *Graph) inclusion(by, class *catalog.Resource, how string) *catalog.Pos {
	if class.Kind == catalog.Class {
		for _, inclusion := range g.Catalog.Inclusions {
			if inclusion.Class == class && inclusion.By == by && inclusion.How == how {
				return inclusion.Pos
			}
		}
	}
	return nil
}

// Order is how two resources stand to each other.
type Order struct {
	First, Then Vertex
	// Chain leads from the end of First to Then, and is nil if no edges do. If Refreshes, it carries the refresh.
	Chain     Chain
	Refreshes bool
}

// OrderOf says which of two resources is applied first, and why.
func (g *Graph) OrderOf(a, b Vertex) Order {
	for _, pair := range [][2]Vertex{{a, b}, {b, a}} {
		order := Order{First: pair[0], Then: pair[1], Chain: g.RefreshPath(g.End(pair[0]), pair[1])}
		order.Refreshes = order.Chain != nil
		if !order.Refreshes {
			order.Chain = g.Path(g.End(order.First), order.Then)
		}
		if order.Chain != nil {
			return order
		}
	}
	if g.Turn(b) < g.Turn(a) {
		a, b = b, a
	}
	return Order{First: a, Then: b}
}
