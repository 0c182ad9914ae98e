package change

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"runtime/debug"

	"golang.org/x/sync/errgroup"
)

type job func(context.Context, *outcome) error

// each works on so many nodes at once, or on one for each core, and stops at the first error.
func each(ctx context.Context, jobs int, nodes []*outcome, work job) error {
	group, running := errgroup.WithContext(ctx)
	queue := make(chan *outcome, len(nodes))
	for _, o := range nodes {
		queue <- o
	}
	close(queue)
	// A worker outlives its node, so the deep stack that a compile grows is used again.
	for range min(cmp.Or(jobs, runtime.GOMAXPROCS(0)), len(nodes)) {
		group.Go(func() error {
			for o := range queue {
				if err := guarded(running, o, work); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

// guarded turns a fault of ours into a failure to run, which is never taken for a result.
func guarded(ctx context.Context, o *outcome, work job) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("internal error while compiling %s: %v\n%s", o.name, fault, debug.Stack())
		}
	}()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return work(ctx, o)
}
