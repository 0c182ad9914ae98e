package build

import (
	"cmp"
	"context"
	"maps"
	"runtime"
	"slices"
	"sync/atomic"

	"puppet-impact/internal/base/parallel"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/source/fleet"
)

// Workers say how the nodes of a fleet are worked on. The zero value uses every core and shows no progress.
type Workers struct {
	// Jobs is how many nodes are worked on at once.
	Jobs int
	// Progress, if set, is called as nodes are done, from any goroutine.
	Progress func(done, total int)
}

// Count returns how many nodes are worked on at once.
func (w Workers) Count() int { return cmp.Or(w.Jobs, runtime.GOMAXPROCS(0)) }

// Each calls work for the indexes from 0 to count-1, and reports the progress.
func (w Workers) Each(ctx context.Context, count int, work func(ctx context.Context, index int) error) error {
	step := w.counter(count)
	return parallel.Each(ctx, w.Jobs, count, func(ctx context.Context, index int) error {
		defer step()
		return work(ctx, index)
	})
}

func (w Workers) counter(total int) (step func()) {
	var done atomic.Int64
	return func() {
		if w.Progress != nil {
			w.Progress(int(done.Add(1)), total)
		}
	}
}

// Named compiles one node of a fleet as the server would today: it collects what PuppetDB, or a snapshot of
// it, holds.
func (r *Revision) Named(ctx context.Context, nodes *fleet.Fleet, name string) (*Build, error) {
	return r.load(ctx, nodes, name, nodes.Exports)
}

func (r *Revision) load(ctx context.Context, nodes *fleet.Fleet, name string, exports fleet.Exports) (*Build, error) {
	node, err := nodes.Load(ctx, name)
	if err != nil {
		return nil, err
	}
	b := r.Compile(ctx, node, exports)
	// A compile that was interrupted looks like one that failed.
	return b, ctx.Err()
}

// InOrder compiles the named nodes as Named does. render is called from many goroutines, and consume from
// one at a time, in the order of the names.
func InOrder[T any](ctx context.Context, r *Revision, nodes *fleet.Fleet, names []string, w Workers,
	render func(context.Context, *Build) (T, error), consume func(T) error,
) error {
	step := w.counter(len(names))
	produce := func(ctx context.Context, index int) (rendered T, _ error) {
		defer step()
		b, err := r.Named(ctx, nodes, names[index])
		if err != nil {
			return rendered, err
		}
		return render(ctx, b)
	}
	return parallel.InOrder(ctx, w.Jobs, len(names), produce, consume)
}

// Deployed compiles every node as it would be once the revision is deployed and all agents have run: each
// collects what the others export. visit is called once for each node, from many goroutines.
func (r *Revision) Deployed(ctx context.Context, nodes *fleet.Fleet, w Workers, visit func(*Build)) error {
	names := nodes.Names()
	exported := make([]*catalog.Catalog, len(names))
	collects := make([]bool, len(names))
	err := w.Each(ctx, len(names), func(ctx context.Context, i int) error {
		b, err := r.load(ctx, nodes, names[i], fleet.Exports{})
		if err != nil {
			return err
		}
		if b.Catalog != nil {
			exported[i] = &catalog.Catalog{Exports: b.Catalog.Exports}
		}
		collects[i] = len(b.Collects) > 0
		if !collects[i] {
			visit(b)
		}
		return nil
	})
	if err != nil {
		return err
	}

	byNode := ExportsByNode(nodes.Exports)
	var collectors []string
	for i, name := range names {
		// A node that does not compile leaves its old exports in PuppetDB.
		if exported[i] != nil {
			byNode[name] = exported[i].Exports
		}
		if collects[i] {
			collectors = append(collectors, name)
		}
	}
	exports := ExportsByType(byNode)
	return w.Each(ctx, len(collectors), func(ctx context.Context, i int) error {
		b, err := r.load(ctx, nodes, collectors[i], exports)
		if err == nil {
			visit(b)
		}
		return err
	})
}

// ExportsByNode regroups exported resources by the nodes that export them.
func ExportsByNode(exports fleet.Exports) map[string][]*catalog.Resource {
	byNode := map[string][]*catalog.Resource{}
	for _, typeName := range slices.Sorted(maps.Keys(exports)) {
		for _, e := range exports[typeName] {
			byNode[e.Node] = append(byNode[e.Node], e.Resource)
		}
	}
	return byNode
}

// ExportsByType is the reverse of ExportsByNode. The result is never nil.
func ExportsByType(byNode map[string][]*catalog.Resource) fleet.Exports {
	exports := fleet.Exports{}
	for _, node := range slices.Sorted(maps.Keys(byNode)) {
		for _, r := range byNode[node] {
			exports[r.Type] = append(exports[r.Type], fleet.Export{Node: node, Resource: r})
		}
	}
	return exports
}
