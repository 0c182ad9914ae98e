package analyzers

import (
	"sync"

	"puppet-impact/internal/base/trace"
)

// DidRead reports whether a node's compile read an input.
func (r *Repo) DidRead(node *Node, input trace.Input) bool {
	id, ok := r.Env.Tree.Inputs().Find(input)
	return ok && node.Reads.Has(id)
}

// ReadAmong returns those of some inputs that a node read. Their number may grow with the fleet, while
// a trace stays at a few thousand, so it goes through whichever is smaller.
func ReadAmong[T any](repo *Repo, node *Node, inputs map[trace.Input]T) (read []trace.Input) {
	const typicalTrace = 1000
	if len(inputs) < typicalTrace {
		for input := range inputs {
			if repo.DidRead(node, input) {
				read = append(read, input)
			}
		}
		return read
	}
	all := repo.Env.Tree.Inputs().Inputs()
	for _, id := range node.Reads.IDs() {
		if _, ok := inputs[all[id]]; ok {
			read = append(read, all[id])
		}
	}
	return read
}

// UnlessRead holds items back until all nodes have gone by, and then calls judge for each whose input no node read.
// A rule that would have to search the repo for a user of a key is spared that when a node is seen to use it.
func UnlessRead[T any](p *Pass, items map[trace.Input][]T, judge func(T)) {
	if len(items) == 0 {
		return
	}
	var read sync.Map
	p.EachNode(func(node *Node) {
		for _, input := range ReadAmong(p.Repo, node, items) {
			read.Store(input, true)
		}
	})
	p.AfterNodes(func() {
		for input, list := range items {
			if _, ok := read.Load(input); ok {
				continue
			}
			for _, item := range list {
				judge(item)
			}
		}
	})
}
