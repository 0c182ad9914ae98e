package graph

import (
	"cmp"
	"slices"
)

// A knot can hold thousands of relationships, and each try is a search of the whole knot.
const mostCycleTries = 200

// HasCycle reports whether some resources wait for each other.
func (g *Graph) HasCycle() bool {
	if g.turns == nil {
		g.schedule()
	}
	return !g.acyclic
}

// Cycles returns one short chain for each knot of resources that wait for each other. A chain starts at
// the written relationship that is first by name, so it is the same on every node that has it.
func (g *Graph) Cycles() []Chain {
	if !g.HasCycle() {
		return nil
	}
	knotOf := g.knots()
	relationships := map[Vertex][]Edge{}
	for _, edge := range g.Edges {
		if knot := knotOf[edge.From]; knot == knotOf[edge.To] {
			relationships[knot] = append(relationships[knot], edge)
		}
	}
	var cycles []Chain
	for _, edges := range relationships {
		cycles = append(cycles, g.shortestCycle(edges, knotOf))
	}
	slices.SortFunc(cycles, func(a, b Chain) int { return g.CompareEdges(a[0], b[0]) })
	return cycles
}

func (g *Graph) shortestCycle(edges []Edge, knotOf []Vertex) (shortest Chain) {
	slices.SortFunc(edges, g.CompareEdges)
	inKnot := func(e Edge) bool { return knotOf[e.To] == knotOf[e.From] }
	for _, edge := range edges[:min(len(edges), mostCycleTries)] {
		if shortest != nil && edge.Why == Containment {
			break
		}
		cycle := Chain{edge}
		if edge.From != edge.To {
			cycle = append(cycle, g.path(edge.To, edge.From, inKnot)...)
		}
		if shortest == nil || len(cycle) < len(shortest) {
			shortest = cycle
		}
	}
	return shortest
}

// CompareEdges puts written edges first and containment last, each by name.
func (g *Graph) CompareEdges(a, b Edge) int {
	rank := [...]int{Written: 0, Automatic: 1, Containment: 2}
	if a.Why != b.Why {
		return rank[a.Why] - rank[b.Why]
	}
	byName := func(a, b Vertex) int {
		x := g.Resource(a)
		y := g.Resource(b)
		return cmp.Or(cmp.Compare(x.Type, y.Type), cmp.Compare(x.Title, y.Title), cmp.Compare(a, b))
	}
	return cmp.Or(byName(a.From, b.From), byName(a.To, b.To))
}

// knots names the strongly connected component of each vertex by one of its members, as Kosaraju does.
func (g *Graph) knots() []Vertex {
	knotOf := slices.Repeat([]Vertex{None}, g.Size())
	for _, root := range slices.Backward(g.finishingOrder()) {
		if knotOf[root] != None {
			continue
		}
		knotOf[root] = root
		g.Walk(root, Earlier, func(_ Edge, far Vertex) Next {
			if knotOf[far] != None {
				return Halt
			}
			knotOf[far] = root
			return Follow
		})
	}
	return knotOf
}

// finishingOrder lists the vertices as a depth-first search leaves them.
func (g *Graph) finishingOrder() []Vertex {
	order := make([]Vertex, 0, g.Size())
	entered := make([]bool, g.Size())
	followed := make([]int, g.Size())
	var stack []Vertex
	enter := func(v Vertex) {
		if !entered[v] {
			entered[v] = true
			stack = append(stack, v)
		}
	}
	for root := range Vertex(g.Size()) {
		for enter(root); len(stack) > 0; {
			if v := stack[len(stack)-1]; followed[v] < len(g.Out(v)) {
				followed[v]++
				enter(g.Out(v)[followed[v]-1].To)
			} else {
				order = append(order, v)
				stack = stack[:len(stack)-1]
			}
		}
	}
	return order
}
