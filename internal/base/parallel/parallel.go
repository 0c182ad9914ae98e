// Package parallel is the program's worker pool, and the one place that turns a panic into an error.
package parallel

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// InternalError is a bug in this program. It is an error, so that it can never pass for a result.
type InternalError struct {
	// Panic is the text of the value that the program panicked with.
	Panic string
	Stack string
}

func (e *InternalError) Error() string {
	return fmt.Sprintf("internal error: %s; this is a bug in puppet-impact, so please report it with what follows\n%s", e.Panic, e.Stack)
}

// Guard runs work, and returns an *InternalError if it panics.
func Guard(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = &InternalError{Panic: fmt.Sprint(cause), Stack: string(debug.Stack())}
		}
	}()
	return work()
}

// Each calls work for the indexes from 0 to count-1, on so many goroutines, or on one for each core if jobs
// is 0. It starts the indexes in order, and stops at the first error.
func Each(ctx context.Context, jobs, count int, work func(ctx context.Context, index int) error) error {
	group, running := errgroup.WithContext(ctx)
	var taken atomic.Int64
	// A worker takes one index after another, so that the deep stack which a compile grows is used again.
	worker := func() error {
		for running.Err() == nil {
			index := int(taken.Add(1)) - 1
			if index >= count {
				break
			}
			if err := work(running, index); err != nil {
				return err
			}
		}
		return nil
	}
	for range min(cmp.Or(jobs, runtime.GOMAXPROCS(0)), count) {
		group.Go(func() error { return Guard(worker) })
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

// All runs the tasks at once, and returns the first error.
func All(ctx context.Context, tasks ...func(context.Context) error) error {
	return Each(ctx, len(tasks), len(tasks), func(ctx context.Context, index int) error { return tasks[index](ctx) })
}

// InOrder is Each for results that must be consumed in order of their indexes, one at a time. A worker that
// is far ahead waits, so only a few results are in memory at once.
func InOrder[T any](ctx context.Context, jobs, count int, produce func(ctx context.Context, index int) (T, error), consume func(T) error) error {
	const slotsPerJob = 4
	jobs = cmp.Or(jobs, runtime.GOMAXPROCS(0))
	window := slotsPerJob * jobs

	var mu sync.Mutex
	advanced := sync.NewCond(&mu)
	wake := func() {
		mu.Lock()
		defer mu.Unlock()
		advanced.Broadcast()
	}
	ready := map[int]T{}
	next := 0
	return Each(ctx, jobs, count, func(ctx context.Context, index int) error {
		result, err := produce(ctx, index)
		if err != nil {
			return err
		}
		defer context.AfterFunc(ctx, wake)()
		mu.Lock()
		defer mu.Unlock()
		ready[index] = result
		for first, ok := ready[next]; ok; first, ok = ready[next] {
			delete(ready, next)
			if err := consume(first); err != nil {
				return err
			}
			next++
			advanced.Broadcast()
		}
		for index >= next+window && ctx.Err() == nil {
			advanced.Wait()
		}
		return nil
	})
}
