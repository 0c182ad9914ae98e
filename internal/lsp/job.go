package lsp

import (
	"context"
	"sync"
	"time"

	"puppet-impact/internal/base/parallel"
)

// background is the goroutines that a session waits for at its end.
type background struct {
	mu      sync.Mutex
	running sync.WaitGroup
	isOver  bool
}

// start may be called by a request that outlives the session. Nothing waits for its work then.
func (b *background) start(work func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.isOver {
		go work()
	} else {
		b.running.Go(work)
	}
}

func (b *background) wait() {
	b.mu.Lock()
	b.isOver = true
	b.mu.Unlock()
	b.running.Wait()
}

// job is work in the background of which only the latest run counts. The zero value has had no run.
type job struct {
	cancel context.CancelFunc
	done   chan struct{}
}

func (j *job) stop() {
	if j.cancel != nil {
		j.cancel()
	}
}

// restart cancels the run of a job, and starts another as soon as that one has ended, so that fast typing cannot
// pile runs up. It does not wait.
func (s *server) restart(j *job, work func(context.Context) error) {
	j.stop()
	previous := j.done
	ctx, cancel := context.WithCancel(s.ctx)
	done := make(chan struct{})
	*j = job{cancel: cancel, done: done}
	s.background.start(func() {
		defer close(done)
		defer cancel()
		if previous != nil {
			<-previous
		}
		if ctx.Err() != nil {
			return
		}
		err := parallel.Guard(func() error { return work(ctx) })
		if ctx.Err() == nil {
			s.reportProblem(err)
		}
	})
}

// pause waits for a while, or returns the error of the context.
func pause(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// shared is slow work that starts when someone first asks for it, and that goes on when that one stops waiting.
type shared[T any] struct {
	start  func()
	done   chan struct{}
	result T
	err    error
}

func newShared[T any](work func() (T, error)) *shared[T] {
	s := &shared[T]{done: make(chan struct{})}
	run := func() {
		defer close(s.done)
		s.err = parallel.Guard(func() (err error) {
			s.result, err = work()
			return err
		})
	}
	s.start = sync.OnceFunc(func() { go run() })
	return s
}

func (s *shared[T]) wait(ctx context.Context) (result T, err error) {
	s.start()
	select {
	case <-s.done:
		return s.result, s.err
	case <-ctx.Done():
		return result, ctx.Err()
	}
}
