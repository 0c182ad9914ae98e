package ordering

import (
	"fmt"
	"slices"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/graph"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/rules"
)

var uncontainedClass = analyzers.New(analyzers.Doc{
	ID:       "ordering/uncontained-class",
	Severity: rules.Warning,
	Summary:  "A relationship with a class misses the classes that it includes",
	Why: `A class holds its own resources, but not those of a class that it includes or declares. Whatever is
ordered against it, or refreshes it, passes them by. Use contain.

The rule reports an included class that is a part of its includer: one below it by name, or one that nothing else
includes, if it is of the same module, if the includer is named for it or has no resources of its own, or if it is
given parameters and runs a service.`,
	Quiet: `A class that others include too is taken for a shared dependency. A class without resources, and one
that anchors or other relationships put in order anyway, are left alone.`,
	Bad: `
class database::server { package { 'mariadb-server': } }
class database { include database::server }
include database
exec { '/opt/app/migrate': require => Class['database'] }`,
	Good: `
class database::server { package { 'mariadb-server': } }
class database { contain database::server }
include database
exec { '/opt/app/migrate': require => Class['database'] }`,
}, func(pass *analyzers.Pass) {
	eachGraph(pass, func(node *analyzers.Node, g *graph.Graph) {
		for _, inclusion := range g.Catalog.Inclusions {
			if inclusion.How != "include" && inclusion.How != "class" || inclusion.By == nil || inclusion.By.Kind != catalog.Class {
				continue
			}
			by := g.VertexOf(inclusion.By)
			class := g.VertexOf(inclusion.Class)
			if by == graph.None || class == graph.None || !pass.IsOwnPos(inclusion.Pos) {
				continue
			}
			if edges := relationshipsAround(g, by); edges != nil && isPart(pass, g, inclusion) && isSettled(node, class) {
				reportEscape(pass, node, inclusion, edges)
			}
		}
	})
})

// relationshipsAround returns the written edges of a class, and of the classes that contain it.
func relationshipsAround(g *graph.Graph, class graph.Vertex) (edges []graph.Edge) {
	for _, v := range append([]graph.Vertex{class}, g.Containers(class)...) {
		if g.Resource(v).Kind != catalog.Class {
			continue
		}
		for _, around := range [][]graph.Edge{g.In(v), g.Out(g.End(v))} {
			for _, edge := range around {
				if edge.Why == graph.Written {
					edges = append(edges, edge)
				}
			}
		}
	}
	return edges
}

func isPart(pass *analyzers.Pass, g *graph.Graph, inclusion catalog.Inclusion) bool {
	by := inclusion.By
	class := inclusion.Class
	if slices.Contains(g.Containers(g.VertexOf(class)), g.VertexOf(by)) {
		return false
	}
	if strings.HasPrefix(class.Title, by.Title+"::") {
		return true
	}
	isShared := slices.ContainsFunc(g.Catalog.Inclusions, func(other catalog.Inclusion) bool { return other.Class == class && other.By != by })
	if isShared || strings.HasPrefix(by.Title, class.Title+"::") {
		return false
	}
	module, _, _ := strings.Cut(by.Title, "::")
	return strings.HasPrefix(class.Title, module+"::") || len(g.Contents(g.VertexOf(by))) == 0 ||
		!pass.IsPublished(inclusion.Pos.File) && isWrapped(g, inclusion)
}

// isWrapped reports whether a class is named for the one that it includes, as profile::redis is, or runs a service with the parameters that it gives.
func isWrapped(g *graph.Graph, inclusion catalog.Inclusion) bool {
	return strings.HasSuffix(inclusion.By.Title, "::"+strings.TrimSuffix(inclusion.Class.Title, "::Server")) || inclusion.How == "class" &&
		slices.ContainsFunc(g.Contents(g.VertexOf(inclusion.Class)), func(v graph.Vertex) bool { return g.Resource(v).Type == "Service" })
}

func reportEscape(pass *analyzers.Pass, node *analyzers.Node, inclusion catalog.Inclusion, edges []graph.Edge) {
	g := node.Graph()
	by := g.VertexOf(inclusion.By)
	class := g.VertexOf(inclusion.Class)
	escaping := resourcesOf(g, class)
	if len(escaping) == 0 {
		return
	}
	holders := append(g.Containers(by), by)
	isLater := reached(g, escaping, graph.Later)
	isEarlier := reached(g, escaping, graph.Earlier)
	// An included class that its includer waits for need not wait with it.
	isPrerequisite := slices.ContainsFunc(g.Contents(by), isLater) ||
		slices.ContainsFunc(g.Out(g.End(class)), func(e graph.Edge) bool { return e.To == by })
	for _, edge := range edges {
		other := g.Start(edge.From)
		isBefore := slices.Contains(holders, g.Start(edge.From))
		if isBefore {
			other = edge.To
		}
		others := resourcesOf(g, other)
		isOrdered := slices.ContainsFunc(others, isLater) || slices.ContainsFunc(others, isEarlier)
		isPassedBy := !isOrdered && (!isPrerequisite || isBefore) || edge.Refresh && !isBefore && losesRefresh(g, by, others, escaping)
		if len(others) == 0 || !isPassedBy {
			continue
		}
		first := others
		then := escaping
		if isBefore {
			first = escaping
			then = others
		}
		byTurn := func(a, b graph.Vertex) int { return g.Turn(a) - g.Turn(b) }
		name := names.Canonical(inclusion.Class.Title)
		effect := standing(g, slices.MaxFunc(first, byTurn), slices.MinFunc(then, byTurn))
		severity := severityOf(g, slices.MaxFunc(first, byTurn), slices.MinFunc(then, byTurn))
		if isOrdered {
			effect = "its service is not refreshed"
			severity = rules.Warning
		}
		pass.Report(analyzers.Finding{
			At: pass.At(inclusion.Pos), Key: name, Group: inclusion.By.Title, Node: node, Severity: severity,
			Message: fmt.Sprintf("%s, but that misses %s, which %s does not contain; %s", g.Explain(edge), inclusion.Class.ShownRef(),
				inclusion.By.ShownRef(), effect),
			Remedy:  "write contain " + name,
			Related: related(pass, g.Pos(edge), g.Explain(edge)), Ordering: drawEscape(g, edge, inclusion, isBefore),
		})
		return
	}
}

// losesRefresh reports whether a refresh of a class reaches no service, though a class that it includes has one.
func losesRefresh(g *graph.Graph, class graph.Vertex, senders, escaping []graph.Vertex) bool {
	isService := func(v graph.Vertex) bool { return g.Resource(v).Type == "Service" }
	isExec := func(v graph.Vertex) bool { return g.Resource(v).Type == "Exec" }
	return slices.ContainsFunc(escaping, isService) && !slices.ContainsFunc(g.Contents(class), isExec) &&
		!slices.ContainsFunc(senders, func(v graph.Vertex) bool { return slices.ContainsFunc(slices.Collect(g.Refreshed(v)), isService) })
}

// resourcesOf returns what a resource holds or, for a class that holds nothing, what the classes that it
// includes do. Anchors do nothing, and so do not count.
func resourcesOf(g *graph.Graph, v graph.Vertex) (found []graph.Vertex) {
	isAnchor := func(v graph.Vertex) bool { return g.Resource(v).Type == "Anchor" }
	for classes := []graph.Vertex{v}; classes != nil; {
		for _, class := range classes {
			found = append(found, slices.DeleteFunc(g.Contents(class), isAnchor)...)
		}
		if len(found) > 0 {
			break
		}
		var included []graph.Vertex
		for _, inclusion := range g.Catalog.Inclusions {
			// A class comes after its first includer in the catalog, so this ends.
			by := g.VertexOf(inclusion.By)
			class := g.VertexOf(inclusion.Class)
			if class > by && inclusion.How != "inherits" && slices.Contains(classes, by) && !slices.Contains(included, class) {
				included = append(included, class)
			}
		}
		classes = included
	}
	return found
}

// reached returns a test for some vertices, and for all that edges lead to from them.
func reached(g *graph.Graph, from []graph.Vertex, direction graph.Direction) func(graph.Vertex) bool {
	found := make([]bool, g.Size())
	for _, v := range from {
		found[v] = true
	}
	g.WalkFrom(from, direction, func(_ graph.Edge, far graph.Vertex) graph.Next {
		found[far] = true
		return graph.Follow
	})
	return func(v graph.Vertex) bool { return found[v] }
}
