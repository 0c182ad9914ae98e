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

// WatchReads returns a function that reports whether any node read an input. It is for use after the nodes have gone by.
func (p *Pass) WatchReads() func(trace.Input) bool {
	var mu sync.Mutex
	var all trace.Set
	p.EachNode(func(node *Node) {
		mu.Lock()
		defer mu.Unlock()
		all.AddAll(node.Reads)
	})
	return func(input trace.Input) bool {
		id, ok := p.Env.Tree.Inputs().Find(input)
		return ok && all.Has(id)
	}
}

// UnlessRead holds items back until all nodes have gone by, and then calls judge for each whose input no node read.
// A rule that would have to search the repo for a user of a key is spared that when a node is seen to use it.
func UnlessRead[T any](p *Pass, items map[trace.Input][]T, judge func(T)) {
	if len(items) == 0 {
		return
	}
	wasRead := p.WatchReads()
	p.AfterNodes(func() {
		for input, list := range items {
			if wasRead(input) {
				continue
			}
			for _, item := range list {
				judge(item)
			}
		}
	})
}
