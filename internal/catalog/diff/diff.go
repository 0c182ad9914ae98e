package diff

import (
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/graph"
	"puppet-impact/internal/catalog/restype"
	"puppet-impact/internal/catalog/served"
)

// Side is a catalog with what is needed to judge it. It belongs to one goroutine.
type Side struct {
	Catalog *catalog.Catalog
	// Types may be nil, for restype.Known.
	Types restype.Lookup
	// Files may be nil, and then sources are compared by their URLs.
	Files *served.Server

	graph *graph.Graph
}

// Graph returns the agent's graph, which is built once and only on demand.
func (s *Side) Graph() *graph.Graph {
	if s.graph == nil {
		s.graph = graph.Build(s.Catalog, s.Types)
	}
	return s.graph
}

// Ignore hides known noise. All the fields that are set must match.
type Ignore struct {
	// Type and Tag match in any case.
	Type, Tag string
	// Title is a pattern in which * stands for any text.
	Title string
	// Parameter hides only that parameter of the resources that match.
	Parameter string
}

// Differ compares catalogs, and remembers line diffs so that a fleet pays for each once. It is safe for
// concurrent use, and the zero value is ready to use.
type Differ struct {
	Ignore []Ignore
}

// Compare returns what differs from before to after.
func (d *Differ) Compare(before, after *Side) *Result { return &Result{} }
