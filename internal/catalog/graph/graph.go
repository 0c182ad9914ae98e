// Package graph builds the graph that the agent applies.
package graph

import (
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/restype"
)

// Graph is the agent's view of one catalog.
type Graph struct{ Catalog *catalog.Catalog }

// Build returns the graph of a catalog. types may be nil, for restype.Known.
func Build(c *catalog.Catalog, types restype.Lookup) *Graph { return &Graph{Catalog: c} }

// Refusals returns the reasons for which the agent would reject the catalog, in manifest order.
func (g *Graph) Refusals() []restype.Refusal { return nil }

// Cycles returns one shortest chain for each knot of resources that wait for each other.
func (g *Graph) Cycles() []Chain { return nil }

// Chain is a run of edges, each starting where the last one ends.
type Chain []Edge

// Edge says that From is applied before To.
type Edge struct{ From, To int32 }
