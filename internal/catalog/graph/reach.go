package graph

import (
	"iter"
	"math"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"puppet-impact/internal/catalog"
)

// Direction is the way in which a walk follows edges.
type Direction bool

// The directions.
const (
	Later   Direction = true
	Earlier Direction = false
)

// Next is what a walk does with an edge.
type Next uint8

const (
	// Ignore leaves the edge's far end to be reached by another edge.
	Ignore Next = iota
	// Halt counts the far end as visited, and goes no further from it.
	Halt
	// Follow goes on from the far end.
	Follow
	// Finish ends the walk.
	Finish
)

// visits marks vertices with the number of the walk, so that starting one clears nothing.
type visits struct {
	walk  uint32
	marks []uint32
	queue []Vertex
}

// Walk goes breadth first from a vertex, and calls visit for each edge whose far end has not been
// visited. The first vertex counts as visited only once an edge leads back to it. visit must not start
// another query on the same graph.
func (g *Graph) Walk(from Vertex, direction Direction, visit func(e Edge, far Vertex) Next) {
	g.WalkFrom([]Vertex{from}, direction, visit)
}

// WalkFrom is Walk from several vertices at once.
func (g *Graph) WalkFrom(from []Vertex, direction Direction, visit func(e Edge, far Vertex) Next) {
	s := &g.visits
	if s.marks == nil {
		s.marks = make([]uint32, g.Size())
	}
	s.walk++
	s.queue = append(s.queue[:0], from...)
	edges := g.in
	if direction == Later {
		edges = g.out
	}
	for i := 0; i < len(s.queue); i++ {
		for _, edge := range edges.of(s.queue[i]) {
			far := edge.From
			if direction == Later {
				far = edge.To
			}
			if s.marks[far] == s.walk {
				continue
			}
			switch visit(edge, far) {
			case Follow:
				s.queue = append(s.queue, far)
				s.marks[far] = s.walk
			case Halt:
				s.marks[far] = s.walk
			case Finish:
				return
			}
		}
	}
}

// Precedes reports whether edges lead from one vertex to the other.
func (g *Graph) Precedes(from, to Vertex) (found bool) {
	last := g.Turn(to)
	g.Walk(from, Later, func(_ Edge, far Vertex) Next {
		if found = far == to; found {
			return Finish
		}
		if g.Turn(far) > last {
			return Halt
		}
		return Follow
	})
	return found
}

// Contents returns the native resources that v holds at any depth, or v itself if it is one.
func (g *Graph) Contents(v Vertex) (natives []Vertex) {
	if g.IsNative(v) {
		return []Vertex{v}
	}
	g.Walk(g.Start(v), Later, func(e Edge, far Vertex) Next {
		switch {
		case e.Why != Containment || far != g.Start(far):
			return Ignore
		case g.IsNative(far):
			natives = append(natives, far)
		}
		return Follow
	})
	return natives
}

// Containers returns the starts of the containers that hold v at any depth, innermost first.
func (g *Graph) Containers(v Vertex) (containers []Vertex) {
	g.Walk(g.Start(v), Earlier, func(e Edge, far Vertex) Next {
		if e.Why != Containment {
			return Ignore
		}
		containers = append(containers, far)
		return Follow
	})
	return containers
}

// Path returns a shortest chain from one vertex to the other, or nil.
func (g *Graph) Path(from, to Vertex) Chain { return g.path(from, to, func(Edge) bool { return true }) }

// RefreshPath returns a shortest chain by which a change of one vertex refreshes the other, or nil.
func (g *Graph) RefreshPath(from, to Vertex) Chain {
	return g.path(from, to, func(e Edge) bool { return e.Refresh && (e.To == to || g.PassesRefresh(e.To)) })
}

func (g *Graph) path(from, to Vertex, usable func(Edge) bool) (chain Chain) {
	entered := map[Vertex]Edge{}
	g.Walk(from, Later, func(e Edge, far Vertex) Next {
		if !usable(e) {
			return Ignore
		}
		entered[far] = e
		if far != to {
			return Follow
		}
		for chain = (Chain{e}); e.From != from; chain = append(chain, e) {
			e = entered[e.From]
		}
		slices.Reverse(chain)
		return Finish
	})
	return chain
}

// PassesRefresh reports whether a refresh goes on from v: containers hand it on, and so does a
// resource that acts on it.
func (g *Graph) PassesRefresh(v Vertex) bool {
	t := g.Type(v)
	return !g.IsNative(v) || t != nil && t.Refreshes
}

// Refreshed yields the resources that act on a change of v, however indirectly, the nearest first. As with Walk, the
// caller must not start another query on the graph meanwhile.
func (g *Graph) Refreshed(v Vertex) iter.Seq[Vertex] {
	return func(yield func(Vertex) bool) {
		g.Walk(v, Later, func(e Edge, far Vertex) Next {
			switch {
			case !e.Refresh || !g.PassesRefresh(far):
				return Ignore
			case g.IsNative(far) && !yield(far):
				return Finish
			}
			return Follow
		})
	}
}

// IsRefreshed reports whether the change of any resource refreshes v.
func (g *Graph) IsRefreshed(v Vertex) (found bool) {
	g.Walk(v, Earlier, func(e Edge, far Vertex) Next {
		if !e.Refresh {
			return Ignore
		}
		if found = g.IsNative(far); found {
			return Finish
		}
		return Follow
	})
	return found
}

// Never is the turn of a vertex on a cycle, or after one.
const Never = math.MaxInt32

// Turn returns v's place in the order in which the agent applies the vertices: of those that wait for
// nothing more, it takes the one that is first in the manifest.
func (g *Graph) Turn(v Vertex) int {
	if g.turns == nil {
		g.schedule()
	}
	return int(g.turns[v])
}

func (g *Graph) schedule() {
	g.turns = slices.Repeat([]int32{Never}, g.Size())
	waiting := make([]int32, g.Size())
	// ready holds places in the manifest, none before lowest. A container's end follows its start, so they can share one.
	var lowest Vertex
	ready := bitset.New(uint(len(g.ends)))
	for v := range Vertex(g.Size()) {
		waiting[v] = int32(len(g.In(v)))
		if waiting[v] == 0 {
			ready.Set(uint(g.Start(v)))
		}
	}
	turn := int32(0)
	for place, ok := ready.NextSet(0); ok; place, ok = ready.NextSet(uint(lowest)) {
		ready.Clear(place)
		v := Vertex(place)
		lowest = v
		if g.turns[v] != Never {
			v = g.ends[v]
		}
		g.turns[v] = turn
		turn++
		for _, edge := range g.Out(v) {
			waiting[edge.To]--
			if waiting[edge.To] == 0 {
				ready.Set(uint(g.Start(edge.To)))
				lowest = min(lowest, g.Start(edge.To))
			}
		}
	}
	g.acyclic = int(turn) == g.Size()
}

// ActsOnRefresh reports whether a resource of a type that refreshes does anything but hand the refresh on.
func ActsOnRefresh(r *catalog.Resource) bool {
	switch r.Type {
	case "Anchor":
		return false
	case "Package":
		return catalog.IsTrue(r.Get("reinstall_on_refresh"))
	case "Service":
		if ensure := catalog.Word(r.Get("ensure")); ensure == "stopped" || ensure == "false" {
			return false
		}
	}
	return !catalog.IsTrue(r.Get("noop"))
}
