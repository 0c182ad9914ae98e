package diff

import (
	"cmp"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/graph"
)

// Two graphs differ when some pair of resources that both have is ordered, or joined by a refresh, in
// only one. The path of such a pair runs through an edge that only that graph has. So it is enough to
// take each such edge, look left and right for the nearest shared resources, and ask the other graph
// about those pairs. A redundant edge yields none, and the others name the cause. For example:
//
//	old: Package[a] -> File[b] -> Service[c], and Package[a] -> Service[c]
//	new: Package[a] -> File[b]
//
// The old graph has two edges of its own. For File[b] -> Service[c] the pair is those two, and the new graph does
// not order them, so that is reported. Had only Package[a] -> Service[c] gone, the new graph would still lead from
// one to the other through File[b], and nothing would be reported.

// contrast finds what holds in one graph and not in the other.
type contrast struct {
	// have is the graph whose order is examined, and lack the one that may lack it.
	have, lack *graph.Graph
	// same maps the resources of have to those of lack.
	same []graph.Vertex
	// refresh is whether this is about refreshes or about order.
	refresh bool
	// throughOwn also follows order through the resources that are only in have. It is set when looking for lost
	// order, and not for gained order, since a new resource nearly always orders its neighbours.
	throughOwn bool
	// accounted maps a resource of have to the resources of lack that need no report with it: those that follow
	// it in lack too, and those that a breach has counted already.
	accounted map[graph.Vertex]*bitset.BitSet
	// near memoises nearest.
	near map[search][]graph.Vertex
}

type search struct {
	start     graph.Vertex
	direction graph.Direction
}

// breach counts the pairs that differ because of one edge. from and to are the pair that best explains it.
type breach struct {
	edge     graph.Edge
	from, to graph.Vertex
	pairs    int
}

func (k *contrast) breaches() (found []breach) {
	k.accounted = map[graph.Vertex]*bitset.BitSet{}
	k.near = map[search][]graph.Vertex{}
	for _, edge := range k.ownEdges() {
		if b := k.breachThrough(edge); b.pairs > 0 {
			found = append(found, b)
		}
	}
	return found
}

func (k *contrast) breachThrough(edge graph.Edge) breach {
	b := breach{edge: edge}
	for _, from := range k.nearest(edge.From, graph.Earlier) {
		later := k.nearest(edge.To, graph.Later)
		if later == nil {
			break
		}
		accounted := k.accountedFor(from)
		for _, to := range later {
			if !accounted.Test(uint(k.same[to])) {
				accounted.Set(uint(k.same[to]))
				b.pairs++
				if b.pairs == 1 {
					b.from = from
					b.to = to
				}
			}
		}
	}
	return b
}

// ownEdges returns the edges that lack does not have, with containment last since it explains least.
func (k *contrast) ownEdges() (own []graph.Edge) {
	// linkedTo holds, for a vertex of lack, the last vertex of have whose counterpart has an edge to it.
	linkedTo := slices.Repeat([]graph.Vertex{graph.None}, k.lack.Size())
	for v := range graph.Vertex(k.have.Size()) {
		if twin := k.counterpart(v); twin != graph.None {
			for _, edge := range k.lack.Out(twin) {
				if k.counts(edge) {
					linkedTo[edge.To] = v
				}
			}
		}
		for _, edge := range k.have.Out(v) {
			if to := k.counterpart(edge.To); k.counts(edge) && (to == graph.None || linkedTo[to] != v) {
				own = append(own, edge)
			}
		}
	}
	slices.SortFunc(own, k.have.CompareEdges)
	return own
}

func (k *contrast) counts(edge graph.Edge) bool { return edge.Refresh || !k.refresh }

func (k *contrast) counterpart(v graph.Vertex) graph.Vertex {
	start := k.have.Start(v)
	if twin := k.same[start]; twin == graph.None || v == start {
		return twin
	}
	return k.lack.End(k.same[start])
}

// isReal reports whether the agent does anything at a vertex. At a fragment it does not.
func isReal(g *graph.Graph, v graph.Vertex) bool {
	return g.IsNative(v) && g.Resource(v).Type != catalog.ConcatFragment
}

// nearest returns the first shared resources from a vertex on, the most telling first.
func (k *contrast) nearest(start graph.Vertex, direction graph.Direction) []graph.Vertex {
	found, ok := k.near[search{start, direction}]
	if ok {
		return found
	}
	// Many edges lead straight on to the end of one container, and share what is found from there.
	if out := k.have.Out(start); direction == graph.Later && k.throughOwn && k.counterpart(start) == graph.None &&
		len(out) == 1 && k.counterpart(out[0].To) != graph.None {
		return k.nearest(out[0].To, direction)
	}
	step := func(v graph.Vertex) graph.Next {
		switch {
		case !isReal(k.have, v):
			return graph.Follow
		case k.same[v] != graph.None:
			found = append(found, v)
		case k.throughOwn:
			return graph.Follow
		}
		return graph.Halt
	}
	if step(start) == graph.Follow {
		k.have.Walk(start, direction, func(edge graph.Edge, far graph.Vertex) graph.Next {
			if !k.counts(edge) {
				return graph.Ignore
			}
			return step(far)
		})
	}
	slices.SortFunc(found, func(a, b graph.Vertex) int {
		x := k.have.Resource(a)
		y := k.have.Resource(b)
		return cmp.Or(cmp.Compare(rankAsExample(x, direction), rankAsExample(y, direction)), cmp.Compare(x.Title, y.Title), cmp.Compare(x.Type, y.Type))
	})
	k.near[search{start, direction}] = found
	return found
}

// rankAsExample orders the resources of which one is named for a whole breach. The lowest rank goes to a
// configuration file on the earlier side, and to a service on the later side.
func rankAsExample(r *catalog.Resource, direction graph.Direction) int {
	telling := []string{"Service", "Exec", "Package"}
	if direction == graph.Earlier {
		telling = []string{catalog.ConcatFile, "File", "Package"}
	}
	switch rank := slices.Index(telling, r.Type); {
	case r.Type == "Anchor" || r.Text("ensure") == "directory":
		return len(telling) + 1
	case rank >= 0:
		return rank
	}
	return len(telling)
}

func (k *contrast) accountedFor(from graph.Vertex) *bitset.BitSet {
	if accounted := k.accounted[from]; accounted != nil {
		return accounted
	}
	accounted := bitset.New(uint(k.lack.Size()))
	k.lack.Walk(k.same[from], graph.Later, func(edge graph.Edge, far graph.Vertex) graph.Next {
		if !k.counts(edge) {
			return graph.Ignore
		}
		accounted.Set(uint(far))
		if k.refresh && isReal(k.lack, far) {
			return graph.Halt
		}
		return graph.Follow
	})
	k.accounted[from] = accounted
	return accounted
}
