// Package drawing draws the agent's graph, or a part of it, as DOT or Mermaid.
package drawing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"puppet-impact/internal/catalog/graph"
)

// Drawing is some vertices of a graph, and the edges between them.
type Drawing struct {
	g        *graph.Graph
	vertices []graph.Vertex
	edges    []graph.Edge
	// marked are the vertices to emphasise.
	marked []graph.Vertex
}

// Whole returns every resource, and the containers that have relationships. The other containers order
// nothing, and would only be in the way.
func Whole(g *graph.Graph) *Drawing {
	var all []graph.Vertex
	for v := range graph.Vertex(g.Size()) {
		if matters(g, v) {
			all = append(all, v)
		}
	}
	return between(g, all, nil)
}

// Around returns what lies within so many resources before and after one. For a container that is
// counted from its contents.
func Around(g *graph.Graph, center graph.Vertex, depth int) *Drawing {
	marked := []graph.Vertex{center, g.End(center)}
	inside := append(g.Contents(center), marked...)
	all := slices.Clone(inside)
	for _, direction := range []graph.Direction{graph.Earlier, graph.Later} {
		frontier := inside
		for step := 0; step < depth && frontier != nil; step++ {
			var next []graph.Vertex
			g.WalkFrom(frontier, direction, func(_ graph.Edge, far graph.Vertex) graph.Next {
				if matters(g, far) {
					all = append(all, far)
				}
				if !g.IsNative(far) {
					return graph.Follow
				}
				next = append(next, far)
				return graph.Halt
			})
			frontier = next
		}
	}
	return between(g, all, marked)
}

// Along returns a chain, which must not be empty.
func Along(g *graph.Graph, chain graph.Chain) *Drawing {
	d := &Drawing{g: g, edges: chain, marked: []graph.Vertex{chain[0].From, chain[len(chain)-1].To}}
	for _, edge := range chain {
		d.vertices = append(d.vertices, edge.From, edge.To)
	}
	d.vertices = sortedSet(d.vertices)
	return d
}

func matters(g *graph.Graph, v graph.Vertex) bool {
	isRelationship := func(e graph.Edge) bool { return e.Why != graph.Containment }
	return g.IsNative(v) || slices.ContainsFunc(g.In(v), isRelationship) || slices.ContainsFunc(g.Out(v), isRelationship)
}

func sortedSet(vertices []graph.Vertex) []graph.Vertex {
	slices.Sort(vertices)
	return slices.Compact(vertices)
}

// between joins vertices, also where containment leads through the containers that are left out.
func between(g *graph.Graph, vertices, marked []graph.Vertex) *Drawing {
	d := &Drawing{g: g, vertices: sortedSet(vertices), marked: marked}
	isShown := func(v graph.Vertex) bool { _, ok := slices.BinarySearch(d.vertices, v); return ok }
	for _, v := range d.vertices {
		for _, edge := range g.Out(v) {
			if edge.Why != graph.Containment && isShown(edge.To) {
				d.edges = append(d.edges, edge)
			}
		}
		g.Walk(v, graph.Later, func(edge graph.Edge, far graph.Vertex) graph.Next {
			switch {
			case edge.Why != graph.Containment:
				return graph.Ignore
			case isShown(far):
				d.edges = append(d.edges, graph.Edge{From: v, To: far})
			case !g.IsNative(far):
				return graph.Follow
			}
			return graph.Halt
		})
	}
	// Of two edges between the same pair, the one that refreshes says more.
	slices.SortStableFunc(d.edges, func(a, b graph.Edge) int {
		return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To), cmp.Compare(label(b), label(a)))
	})
	d.edges = slices.CompactFunc(d.edges, func(a, b graph.Edge) bool { return a.From == b.From && a.To == b.To })
	return d
}

func (d *Drawing) name(v graph.Vertex) string {
	ref := strings.Join(strings.FieldsFunc(d.g.Resource(v).ShownRef(), unicode.IsControl), " ")
	switch {
	case d.g.IsNative(v):
		return ref
	case v == d.g.Start(v):
		return "start of " + ref
	}
	return "end of " + ref
}

func label(e graph.Edge) string {
	switch {
	case e.Why == graph.Automatic && e.Refresh:
		return "automatic refresh"
	case e.Why == graph.Automatic:
		return "automatic"
	case e.Why == graph.Written && e.Refresh:
		return "refresh"
	}
	return ""
}

// DOT returns the drawing in the language of Graphviz.
func (d *Drawing) DOT() string {
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")
	var out strings.Builder
	out.WriteString("digraph catalog {\n  rankdir=LR\n  node [shape=box]\n")
	for _, v := range d.vertices {
		fmt.Fprintf(&out, `  v%d [label="%s"`, v, quote.Replace(d.name(v)))
		if !d.g.IsNative(v) {
			out.WriteString(" style=rounded")
		}
		if slices.Contains(d.marked, v) {
			out.WriteString(" penwidth=3")
		}
		out.WriteString("]\n")
	}
	for _, edge := range d.edges {
		fmt.Fprintf(&out, "  v%d -> v%d", edge.From, edge.To)
		if edge.Why == graph.Containment {
			out.WriteString(" [style=dotted]")
		} else if text := label(edge); text != "" {
			fmt.Fprintf(&out, ` [label="%s"]`, text)
		}
		out.WriteString("\n")
	}
	return out.String() + "}\n"
}

// Mermaid returns the drawing as a flowchart.
func (d *Drawing) Mermaid() string {
	quote := strings.NewReplacer("#", "#35;", `"`, "#34;", "<", "#60;", ">", "#62;", "&", "#38;", "`", "#96;", "%", "#37;",
		"*", "#42;", "$", "#36;", `\`, "#92;")
	var out strings.Builder
	out.WriteString("flowchart LR\n")
	for _, v := range d.vertices {
		shape := `  v%d["%s"]`
		if !d.g.IsNative(v) {
			shape = `  v%d(["%s"])`
		}
		fmt.Fprintf(&out, shape+"\n", v, quote.Replace(d.name(v)))
		if slices.Contains(d.marked, v) {
			fmt.Fprintf(&out, "  style v%d stroke-width:3px\n", v)
		}
	}
	for _, edge := range d.edges {
		arrow := "-->"
		if edge.Why == graph.Containment {
			arrow = "-.->"
		} else if text := label(edge); text != "" {
			arrow += "|" + text + "|"
		}
		fmt.Fprintf(&out, "  v%d %s v%d\n", edge.From, arrow, edge.To)
	}
	return out.String()
}
