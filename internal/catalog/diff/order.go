package diff

import (
	"maps"
	"slices"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/expectorder"
	"puppet-impact/internal/catalog/graph"
)

func (c *comparison) compareOrder() {
	old := c.before.Graph()
	current := c.after.Graph()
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
		change.Resource = managedRef(change.New, change.Old)
		if c.keep(&change, asManaged(change.New)) {
			c.record(change)
		}
	}
}

// addSwaps finds the resources that belong together, that nothing orders, and that change places.
func (c *comparison) addSwaps(links map[graph.Vertex][]Link) {
	old := c.before.Graph()
	current := c.after.Graph()
	moved := false
	for v, was := range c.formerly {
		moved = moved || was != graph.None && old.Turn(was) != current.Turn(graph.Vertex(v))
	}
	if !moved {
		return
	}
	unordered := func(g *graph.Graph, a, b graph.Vertex) bool {
		return max(g.Turn(a), g.Turn(b)) != graph.Never && !g.Precedes(a, b) && !g.Precedes(b, a)
	}
	for _, tie := range expectorder.Find(current) {
		earlier := tie.First
		later := tie.Then
		if current.Turn(earlier) > current.Turn(later) {
			earlier, later = later, earlier
		}
		wasEarlier := c.formerly[earlier]
		wasLater := c.formerly[later]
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
	file := *r
	path := catalog.ConcatPath(r)
	file.Type = "File"
	file.Title = path.Text
	file.TitleSecrets = path.Secrets()
	return &file
}

func managedRef(r, counterpart *catalog.Resource) string {
	if r, counterpart = asManaged(r), asManaged(counterpart); r.Title != counterpart.Title {
		return r.ShownRef()
	}
	return shownRef(r, counterpart)
}
