package graph

import (
	"container/heap"
	"math"
	"slices"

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
		if entered[far] = e; far != to {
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

// Refreshed returns the resources that act on a change of v, however indirectly.
func (g *Graph) Refreshed(v Vertex) (found []Vertex) {
	g.Walk(v, Later, func(e Edge, far Vertex) Next {
		if !e.Refresh || !g.PassesRefresh(far) {
			return Ignore
		}
		if g.IsNative(far) {
			found = append(found, far)
		}
		return Follow
	})
	return found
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
	g.turns = make([]int32, g.Size())
	waiting := make([]int32, g.Size())
	ready := &readyVertices{graph: g}
	for v := range Vertex(g.Size()) {
		g.turns[v] = Never
		if waiting[v] = int32(len(g.In(v))); waiting[v] == 0 {
			ready.add(v)
		}
	}
	turn := int32(0)
	for ; ready.Len() > 0; turn++ {
		v := ready.vertices[0]
		heap.Pop(ready)
		g.turns[v] = turn
		for _, edge := range g.Out(v) {
			if waiting[edge.To]--; waiting[edge.To] == 0 {
				ready.add(edge.To)
			}
		}
	}
	g.acyclic = int(turn) == g.Size()
}

// readyVertices is a heap by manifest order. Vertices bypass Push and Pop, which would allocate.
type readyVertices struct {
	graph    *Graph
	vertices []Vertex
}

func (h *readyVertices) add(v Vertex) {
	h.vertices = append(h.vertices, v)
	heap.Push(h, nil)
}

func (h *readyVertices) Len() int { return len(h.vertices) }
func (h *readyVertices) Less(i, j int) bool {
	return h.graph.Start(h.vertices[i]) < h.graph.Start(h.vertices[j])
}
func (h *readyVertices) Swap(i, j int) { h.vertices[i], h.vertices[j] = h.vertices[j], h.vertices[i] }
func (h *readyVertices) Push(any)      {}
func (h *readyVertices) Pop() any {
	h.vertices = h.vertices[:len(h.vertices)-1]
	return nil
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
