package diff

import (
	"cmp"
	"maps"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/graph"
	"puppet-impact/internal/catalog/ties"
	"puppet-impact/internal/value"
)

// Two graphs differ when some pair of resources that both have is ordered, or joined by a refresh, in
// only one. The path of such a pair runs through an edge that only that graph has. So it is enough to
// take each such edge, look left and right for the nearest shared resources, and ask the other graph
// about those pairs. A redundant edge yields none, and the others name the cause.

// contrast finds what holds in one graph and not in the other.
type contrast struct {
	have, lack *graph.Graph
	// same maps the resources of have to those of lack.
	same []graph.Vertex
	// refresh is whether this is about refreshes or about order.
	refresh bool
	// throughOwn also follows order through the resources that only have holds. It is set for losses:
	// that a new resource orders its neighbours is no news.
	throughOwn bool
	// settled holds, for a resource of have, those of lack that it reaches there or was reported for.
	settled map[graph.Vertex]*bitset.BitSet
}

// breach is the pairs that differ through one edge, with the most telling of them.
type breach struct {
	edge     graph.Edge
	from, to graph.Vertex
	pairs    int
}

func (c *comparison) compareOrder() {
	old, current := c.before.Graph(), c.after.Graph()
	links := map[graph.Vertex][]Link{}
	for _, look := range []struct {
		kind LinkKind
		contrast
	}{
		{LostRefresh, contrast{have: old, lack: current, same: c.now, refresh: true}},
		{GainedRefresh, contrast{have: current, lack: old, same: c.formerly, refresh: true}},
		{LostOrder, contrast{have: old, lack: current, same: c.now, throughOwn: true}},
		{GainedOrder, contrast{have: current, lack: old, same: c.formerly}},
	} {
		for _, found := range look.breaches() {
			subject := found.from
			if look.have == old {
				subject = c.now[subject]
			}
			if link, ok := c.link(look.kind, &look.contrast, found); ok {
				links[subject] = append(links[subject], link)
			}
		}
	}
	c.addSwaps(links)
	for _, v := range slices.Sorted(maps.Keys(links)) {
		change := Change{Action: Reordered, Links: links[v], Old: old.Resource(c.formerly[v]), New: current.Resource(v)}
		if change.Resource = managedRef(change.New, change.Old); c.keep(&change, asManaged(change.New)) {
			c.record(change)
		}
	}
}

// addSwaps finds the resources that belong together, that nothing orders, and that change places.
func (c *comparison) addSwaps(links map[graph.Vertex][]Link) {
	old, current := c.before.Graph(), c.after.Graph()
	unordered := func(g *graph.Graph, a, b graph.Vertex) bool {
		return max(g.Turn(a), g.Turn(b)) != graph.Never && !g.Precedes(a, b) && !g.Precedes(b, a)
	}
	for _, tie := range ties.Find(current) {
		earlier, later := tie.First, tie.Then
		if current.Turn(earlier) > current.Turn(later) {
			earlier, later = later, earlier
		}
		wasEarlier, wasLater := c.formerly[earlier], c.formerly[later]
		if wasEarlier == graph.None || wasLater == graph.None || old.Turn(wasEarlier) < old.Turn(wasLater) {
			continue
		}
		other := current.Resource(earlier)
		if unordered(current, earlier, later) && unordered(old, wasEarlier, wasLater) && !c.hides(asManaged(other), "") {
			links[later] = append(links[later], Link{Kind: Swapped, Other: managedRef(other, old.Resource(wasEarlier)), Pos: current.Resource(later).Pos})
		}
	}
}

func (c *comparison) link(kind LinkKind, k *contrast, found breach) (Link, bool) {
	other := k.have.Resource(found.to)
	if c.hides(asManaged(other), "") {
		c.result.Ignored++
		return Link{}, false
	}
	link := Link{Kind: kind, Other: managedRef(other, k.lack.Resource(k.same[found.to])), More: found.pairs - 1, Pos: k.have.Pos(found.edge)}
	link.Edge = value.Display(c.maskOneSided(value.Str(k.have.Explain(found.edge))))
	return link, true
}

// asManaged returns a concat target as the File that it builds, and any other resource as it is.
func asManaged(r *catalog.Resource) *catalog.Resource {
	if r.Type != catalog.ConcatFile {
		return r
	}
	file, path := *r, catalog.ConcatPath(r)
	file.Type, file.Title, file.TitleSecrets = "File", path.Text, path.Secrets()
	return &file
}

func managedRef(r, counterpart *catalog.Resource) string {
	if r, counterpart = asManaged(r), asManaged(counterpart); r.Title != counterpart.Title {
		return r.ShownRef()
	}
	return shownRef(r, counterpart)
}

func (k *contrast) breaches() (found []breach) {
	k.settled = map[graph.Vertex]*bitset.BitSet{}
	for _, edge := range k.ownEdges() {
		later := k.nearest(edge.To, graph.Later)
		if later == nil {
			continue
		}
		b := breach{edge: edge}
		for _, from := range k.nearest(edge.From, graph.Earlier) {
			settled := k.settledFor(from)
			for _, to := range later {
				if !settled.Test(uint(k.same[to])) {
					settled.Set(uint(k.same[to]))
					if b.pairs++; b.pairs == 1 {
						b.from, b.to = from, to
					}
				}
			}
		}
		if b.pairs > 0 {
			found = append(found, b)
		}
	}
	return found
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
func (k *contrast) nearest(start graph.Vertex, direction graph.Direction) (found []graph.Vertex) {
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
		x, y := k.have.Resource(a), k.have.Resource(b)
		return cmp.Or(cmp.Compare(dullness(x, direction), dullness(y, direction)), cmp.Compare(x.Title, y.Title), cmp.Compare(x.Type, y.Type))
	})
	return found
}

// dullness ranks the resources that could stand for many: what configures, then what acts on it.
func dullness(r *catalog.Resource, direction graph.Direction) int {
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

func (k *contrast) settledFor(from graph.Vertex) *bitset.BitSet {
	if settled := k.settled[from]; settled != nil {
		return settled
	}
	settled := bitset.New(uint(k.lack.Size()))
	k.lack.Walk(k.same[from], graph.Later, func(edge graph.Edge, far graph.Vertex) graph.Next {
		if !k.counts(edge) {
			return graph.Ignore
		}
		if settled.Set(uint(far)); k.refresh && isReal(k.lack, far) {
			return graph.Halt
		}
		return graph.Follow
	})
	k.settled[from] = settled
	return settled
}
