// Package graph builds the graph that the agent applies, and finds what makes it reject a catalog.
//
// A native resource is one vertex. A class, define, node or stage is two, its start and its end, with
// its contents between them, so a relationship with a container is one edge however much it holds.
// Resources that the agent generates while it runs, such as the files below a recursive directory, are
// not in the graph: they stand where the resource that generates them does.
package graph

import (
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/restype"
)

// Vertex numbers a vertex. That of a resource, or of a container's start, is its index in the catalog.
type Vertex int32

// None is no vertex.
const None Vertex = -1

// Reason says why an edge exists.
type Reason uint8

// The reasons.
const (
	// Containment leads from a container's start to its contents, and from those to its end.
	Containment Reason = iota
	// Written is a relationship metaparameter or a chaining arrow.
	Written
	// Automatic is a relationship that a resource's type adds.
	Automatic
)

// Edge says that From is applied before To.
type Edge struct {
	From, To Vertex
	// Refresh says that a change of From refreshes To.
	Refresh bool
	Why     Reason
	// How is the relationship, unless this is Containment.
	How restype.Relationship
}

// Graph is the agent's view of one catalog. Its queries share scratch space, so it belongs to one goroutine.
type Graph struct {
	Catalog *catalog.Catalog
	// Edges may hold the same pair twice, for different reasons.
	Edges []Edge

	index
	// ends has each resource's last vertex, and containers the resource of each vertex past those.
	ends, containers []Vertex
	out, in          adjacency
	// broken holds the refusals that building met: clashing names and references to nothing.
	broken []restype.Refusal
	// Dangling holds the resources with a relationship that is unknown, or names what a partial catalog lacks.
	Dangling map[*catalog.Resource]bool

	refusals  []restype.Refusal
	validated bool
	turns     []int32
	acyclic   bool
	visits    visits
}

// Build returns the graph of a catalog. types may be nil, for restype.Known.
func Build(c *catalog.Catalog, types restype.Lookup) *Graph {
	if types == nil {
		types = restype.Known
	}
	g := &Graph{Catalog: c, Dangling: map[*catalog.Resource]bool{}, Edges: make([]Edge, 0, 2*len(c.Edges)+len(c.Resources))}
	g.indexResources(types)
	g.ends = make([]Vertex, len(c.Resources))
	for i, r := range c.Resources {
		g.ends[i] = Vertex(i)
		if r.Kind != catalog.Native {
			g.ends[i] = Vertex(len(c.Resources) + len(g.containers))
			g.containers = append(g.containers, Vertex(i))
		}
	}
	related := make(map[[2]Vertex]bool, len(c.Resources))
	g.addWritten(related)
	g.addAutomatic(related)
	g.addContainment()
	g.out = newAdjacency(g.Size(), g.Edges, func(e Edge) Vertex { return e.From })
	g.in = newAdjacency(g.Size(), g.Edges, func(e Edge) Vertex { return e.To })
	return g
}

func (g *Graph) addWritten(related map[[2]Vertex]bool) {
	var items []value.Value
	for i, r := range g.Catalog.Resources {
		for _, param := range r.Params {
			how, ok := restype.RelationshipOf(param.Name)
			if !ok {
				continue
			}
			items = value.Flatten(items[:0], catalog.Unwrap(param.Value))
			for _, item := range items {
				if other := g.resolve(r, param.Name, item); other != None {
					g.relate(Vertex(i), other, how, Written)
					related[unordered(Vertex(i), other)] = true
				} else if item != value.Undef {
					g.Dangling[r] = true
				}
			}
		}
	}
}

// addAutomatic leaves out a relationship between resources that are directly related already, in
// either direction. A longer path the other way does not cancel it, and so makes a cycle.
func (g *Graph) addAutomatic(related map[[2]Vertex]bool) {
	var found []restype.Relation
	for i, r := range g.Catalog.Resources {
		t := g.Type(Vertex(i))
		if t == nil || t.Automatic == nil {
			continue
		}
		found = t.Automatic(found[:0], r, g)
		for _, relation := range found {
			other := g.Lookup(relation.Type, relation.Title)
			if pair := unordered(Vertex(i), other); other != None && !related[pair] && g.ends[other] == other {
				g.relate(Vertex(i), other, relation.How, Automatic)
				related[pair] = true
			}
		}
	}
}

func unordered(a, b Vertex) [2]Vertex { return [2]Vertex{min(a, b), max(a, b)} }

func (g *Graph) relate(owner, other Vertex, how restype.Relationship, why Reason) {
	earlier := other
	later := owner
	if how.Precedes() {
		earlier = owner
		later = other
	}
	g.Edges = append(g.Edges, Edge{From: g.ends[earlier], To: later, Refresh: how.Refreshes(), Why: why, How: how})
}

func (g *Graph) addContainment() {
	filled := make([]bool, len(g.ends))
	for _, edge := range g.Catalog.Edges {
		container := g.VertexOf(edge.Source)
		content := g.VertexOf(edge.Target)
		if container != None && content != None && g.ends[container] != container {
			filled[container] = true
			g.Edges = append(g.Edges,
				Edge{From: container, To: content, Refresh: true},
				Edge{From: g.ends[content], To: g.ends[container], Refresh: true})
		}
	}
	for _, container := range g.containers {
		if !filled[container] {
			g.Edges = append(g.Edges, Edge{From: container, To: g.ends[container]})
		}
	}
}

// Size returns the number of vertices.
func (g *Graph) Size() int { return len(g.ends) + len(g.containers) }

// Start returns the first vertex of the resource that v belongs to.
func (g *Graph) Start(v Vertex) Vertex {
	if int(v) < len(g.ends) {
		return v
	}
	return g.containers[int(v)-len(g.ends)]
}

// End returns the last vertex of the resource that v belongs to.
func (g *Graph) End(v Vertex) Vertex { return g.ends[g.Start(v)] }

// Resource returns the resource that v belongs to.
func (g *Graph) Resource(v Vertex) *catalog.Resource { return g.Catalog.Resources[g.Start(v)] }

// IsNative reports whether v is a resource that the agent manages, rather than the edge of a container.
func (g *Graph) IsNative(v Vertex) bool { return int(v) < len(g.ends) && g.ends[v] == v }

// Out returns the edges that leave v. The caller must not change them.
func (g *Graph) Out(v Vertex) []Edge { return g.out.of(v) }

// In returns the edges that enter v. The caller must not change them.
func (g *Graph) In(v Vertex) []Edge { return g.in.of(v) }

// adjacency holds the edges grouped by one of their ends.
type adjacency struct {
	edges  []Edge
	starts []int32
}

func newAdjacency(size int, edges []Edge, end func(Edge) Vertex) adjacency {
	a := adjacency{edges: make([]Edge, len(edges)), starts: make([]int32, size+2)}
	for _, edge := range edges {
		a.starts[end(edge)+2]++
	}
	for i := 2; i < len(a.starts); i++ {
		a.starts[i] += a.starts[i-1]
	}
	for _, edge := range edges {
		next := &a.starts[end(edge)+1]
		a.edges[*next] = edge
		*next++
	}
	return a
}

func (a adjacency) of(v Vertex) []Edge { return a.edges[a.starts[v]:a.starts[v+1]] }
