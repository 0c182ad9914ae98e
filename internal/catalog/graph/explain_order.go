package graph

import (
	"fmt"
	"slices"
	"strings"
)

// ExplainOrder says in a few lines which of two resources is applied first, and why.
func (g *Graph) ExplainOrder(order Order) string {
	first := g.Resource(order.First).ShownRef()
	then := g.Resource(order.Then).ShownRef()
	switch {
	case order.Chain != nil:
	case slices.Contains(g.Containers(order.Then), order.First):
		return fmt.Sprintf("%s contains %s.\n", first, then)
	case g.Turn(order.Then) == Never:
		return fmt.Sprintf("Nothing orders %s and %s.\n", first, then)
	case g.Turn(g.End(order.First)) > g.Turn(order.Then):
		return fmt.Sprintf("Nothing orders %s and %s, and the agent interleaves them.\n", first, then)
	default:
		return fmt.Sprintf("Nothing orders %s and %s. The former is applied first, but only by position in the manifest.\n", first, then)
	}
	var out strings.Builder
	refreshes := "does not refresh"
	if order.Refreshes {
		refreshes = "refreshes"
	}
	fmt.Fprintf(&out, "%s is applied before %s, and %s it:\n", first, then, refreshes)
	for _, edge := range g.Brief(order.Chain) {
		out.WriteString("  " + g.Explain(edge))
		if pos := g.Pos(edge); pos != nil {
			fmt.Fprintf(&out, "  (%s:%d)", pos.File, pos.Line)
		}
		out.WriteString("\n")
	}
	return out.String()
}
