package fleet

import (
	"context"

	"puppet-impact/internal/catalog"
)

// Exports holds exported resources by type, in order of their nodes.
type Exports map[string][]Export

// Export is one exported resource.
type Export struct {
	Node     string
	Resource *catalog.Resource
}

// From implements compiler.Exports.
func (t Exports) From(_ context.Context, node, typeName string) (found []*catalog.Resource, _ error) {
	for _, e := range t[typeName] {
		if e.Node != node {
			found = append(found, e.Resource)
		}
	}
	return found, nil
}
