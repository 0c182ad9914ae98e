package ordering

import (
	"slices"

	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/graph"
	"puppet-impact/rules"
)

// maxNeighbours is how many other relationships of each resource a drawing shows.
const maxNeighbours = 2

func link(g *graph.Graph, edge graph.Edge) rules.Link {
	label := "before"
	switch owner, _ := g.Parties(edge); {
	case edge.Why == graph.Containment && owner == g.Resource(edge.From):
		label = "contains"
	case edge.Why == graph.Containment:
		label = "is part of"
	case edge.Refresh:
		label = "refreshes"
	case edge.Why == graph.Automatic:
		label = "automatic"
	}
	return rules.Link{From: g.Resource(edge.From).ShownRef(), To: g.Resource(edge.To).ShownRef(), Label: label}
}

func drawCycle(g *graph.Graph, chain graph.Chain) (links []rules.Link) {
	for _, edge := range chain {
		step := link(g, edge)
		step.Fault = edge.Why != graph.Containment
		links = append(links, step)
	}
	return links
}

// drawGap draws a relationship that is missing, among a few that the two resources have.
func drawGap(g *graph.Graph, first, then graph.Vertex, label string) []rules.Link {
	links := []rules.Link{{From: g.Resource(first).ShownRef(), To: g.Resource(then).ShownRef(), Label: label, Fault: true, Missing: true}}
	for _, v := range []graph.Vertex{first, then} {
		shown := 0
		for _, edge := range slices.Concat(g.In(g.Start(v)), g.Out(g.End(v))) {
			if shown == maxNeighbours {
				break
			}
			if edge.Why == graph.Containment {
				continue
			}
			if neighbour := link(g, edge); !slices.Contains(links, neighbour) {
				links = append(links, neighbour)
				shown++
			}
		}
	}
	return links
}

// drawEscape draws a relationship of a class, and the same one that a class it only includes goes without.
func drawEscape(g *graph.Graph, edge graph.Edge, inclusion catalog.Inclusion, isBefore bool) []rules.Link {
	written := link(g, edge)
	missing := rules.Link{From: written.From, To: inclusion.Class.ShownRef(), Label: "no ordering", Fault: true, Missing: true}
	if isBefore {
		missing.From = missing.To
		missing.To = written.To
	}
	return []rules.Link{written, missing}
}
