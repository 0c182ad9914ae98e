package realpuppet

import (
	"cmp"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/inventory"
)

// AgentTrusted returns $trusted for real Puppet, which takes no unknown values: the extensions and the
// external data are only those that the node is known to have.
func AgentTrusted(node *inventory.Node) *value.Hash {
	known := *node
	known.ExtensionsUnknown = false
	known.Extensions = cmp.Or(node.Extensions, value.EmptyHash)
	known.External = cmp.Or(node.External, value.EmptyHash)
	return known.Trusted()
}
