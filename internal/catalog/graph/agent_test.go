package graph_test

import (
	"fmt"
	"slices"
	"strings"

	"puppet-impact/internal/catalog/graph"
)

// outcome words a graph as scripts/record-agent does.
func outcome(g *graph.Graph) string {
	if len(g.Refusals()) > 0 {
		return "refused"
	}
	if len(g.Cycles()) > 0 {
		return "cycle"
	}
	var applied []graph.Vertex
	for v := range graph.Vertex(g.Size()) {
		if g.IsNative(v) {
			applied = append(applied, v)
		}
	}
	slices.SortFunc(applied, func(a, b graph.Vertex) int { return g.Turn(a) - g.Turn(b) })
	var refs, pairs []string
	for i, from := range applied {
		refs = append(refs, g.Resource(from).Ref())
		for j, to := range applied {
			if g.Precedes(from, to) {
				pairs = append(pairs, fmt.Sprintf("%d>%d", i, j))
			}
		}
		for j, to := range applied {
			chain := g.RefreshPath(from, to)
			if chain != nil && !slices.ContainsFunc(chain[1:], func(e graph.Edge) bool { return g.IsNative(e.From) }) {
				pairs = append(pairs, fmt.Sprintf("%d~%d", i, j))
			}
		}
	}
	return strings.Join(append(refs, pairs...), " ")
}
