package standin

import (
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/puppet/syntax"
)

// NodeBlocks tells which node block of one revision takes a name.
type NodeBlocks struct{ manifests manifests }

// ReadNodeBlocks reads the main manifests of a revision.
func ReadNodeBlocks(env *environment.Environment) *NodeBlocks {
	b := new(NodeBlocks)
	b.manifests.read(env)
	return b
}

// match returns the name or the pattern by which a node matches a block, "default", or "" if no block takes it.
func (b *NodeBlocks) match(certname string) string {
	own := b.manifests.blockOf(certname)
	if own == "" && b.manifests.hasDefault {
		return "default"
	}
	return own
}

// Lacks reports whether another revision has a block for a node, and this one leaves it to the default block or to none.
// It is false if a main manifest does not parse, since the block may be in there.
func (b *NodeBlocks) Lacks(certname string, other *NodeBlocks) bool {
	here := b.match(certname)
	there := other.match(certname)
	return !b.manifests.unparsed && here != there && (here == "" || here == "default" && there != "")
}

// Differs reports whether a node gets other code from its block in another revision.
func (b *NodeBlocks) Differs(certname string, other *NodeBlocks) bool {
	here := b.manifests.blocks[b.match(certname)]
	there := other.manifests.blocks[other.match(certname)]
	if here == nil || there == nil {
		return here != there
	}
	return syntax.Digest(&syntax.Lambda{Body: here.Body}) != syntax.Digest(&syntax.Lambda{Body: there.Body})
}
