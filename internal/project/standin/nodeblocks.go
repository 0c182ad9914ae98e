package standin

import "puppet-impact/internal/puppet/environment"

// NodeBlocks tells which node block of one revision takes a name.
type NodeBlocks struct{ manifests manifests }

// ReadNodeBlocks reads the main manifests of a revision.
func ReadNodeBlocks(env *environment.Environment) *NodeBlocks {
	b := new(NodeBlocks)
	b.manifests.read(env)
	return b
}

// Match returns the name or the pattern by which a node matches a block, "default", or "" if no block takes it.
func (b *NodeBlocks) Match(certname string) string {
	own := b.manifests.blockOf(certname)
	if own == "" && b.manifests.hasDefault {
		return "default"
	}
	return own
}

// Lacks reports whether another revision has a block for a node, and this one leaves it to the default block or to none.
// It is false if a main manifest does not parse, since the block may be in there.
func (b *NodeBlocks) Lacks(certname string, other *NodeBlocks) bool {
	here := b.Match(certname)
	there := other.Match(certname)
	return !b.manifests.unparsed && here != there && (here == "" || here == "default" && there != "")
}
