package analyzers

import (
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/restype"
	"puppet-impact/internal/project/index"
)

// Resources returns the node's resources of one type that the agent gets as they stand here. A node that does not
// compile has none.
func (n *Node) Resources(typeName string) []*catalog.Resource {
	if n.Catalog == nil {
		return nil
	}
	return index.Filter(n.Graph().OfType(typeName), restype.IsSettled)
}

// EachOwn observes each resource of a type that the repo's own code declares, directly or through other people's defines.
func (p *Pass) EachOwn(typeName string, observe func(node *Node, resource, declaration *catalog.Resource)) {
	p.EachNode(func(node *Node) {
		for _, resource := range node.Resources(typeName) {
			if declaration := p.OwnDeclaration(resource); declaration != nil {
				observe(node, resource, declaration)
			}
		}
	})
}
