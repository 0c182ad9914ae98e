package analyzers

import (
	"puppet-impact/internal/catalog/graph"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/puppet/inventory"
)

// Compiled is a node with the outcome of its compile. Graph may be nil, as for Observe.
type Compiled struct {
	Node   *inventory.Node
	Result *compiler.Result
	Graph  func() *graph.Graph
}

// Earlier is a node at the base of a change, with the revision that it was compiled from.
type Earlier struct {
	*Node
	Repo *Repo
}

// The keys under which a node keeps its part in a pair.
var baseKey, earlierKey = new(byte), new(byte)

// ObserveSince is Observe for one node at both revisions of a change. It lets a rule compare the two, where FinishSince
// can only compare their findings.
func (r *Run) ObserveSince(base *Run, before, after Compiled) {
	was := base.newNode(before.Node, before.Result, before.Graph)
	was.memo[baseKey] = true
	for _, observe := range base.observers {
		observe(was)
	}
	is := r.newNode(after.Node, after.Result, after.Graph)
	is.memo[earlierKey] = &Earlier{Node: was, Repo: base.repo}
	for _, observe := range r.observers {
		observe(is)
	}
}

// IsBase reports whether the node is at the base of a change. A rule that uses Earlier has nothing to do for it.
func (n *Node) IsBase() bool { return n.memo[baseKey] != nil }

// Earlier returns the node at the base of a change, or nil if this one is not at the head of a change.
func (n *Node) Earlier() *Earlier {
	earlier, _ := n.memo[earlierKey].(*Earlier)
	return earlier
}
