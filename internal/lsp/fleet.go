package lsp

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/change"
	"puppet-impact/internal/change/build"
	"puppet-impact/internal/project"
	"puppet-impact/internal/source/fleet"
)

// savedFleet is the nodes, and what each reads of the files on disk. Neither is worked out until it is asked for.
type savedFleet struct {
	created time.Time
	nodes   *shared[*loadedFleet]
	traces  *shared[*change.Traces]
	cancel  context.CancelFunc
}

// loadedFleet is the nodes with the workspace that they are read through.
type loadedFleet struct {
	*fleet.Fleet
	workspace *project.Workspace
}

func (s *server) newSavedFleet(store *files.Store) *savedFleet {
	ctx, cancel := context.WithCancel(s.ctx)
	f := &savedFleet{created: time.Now(), cancel: cancel}
	f.nodes = newShared(func() (*loadedFleet, error) {
		w, err := s.openWorkspace(ctx, store, nil)
		if err != nil {
			return nil, err
		}
		nodes, err := w.Fleet(ctx)
		if err == nil {
			nodes, err = s.config.Selection.Narrow(ctx, w.Head, nodes, s.workers())
		}
		return &loadedFleet{Fleet: nodes, workspace: w}, cmp.Or(ctx.Err(), err)
	})
	f.traces = newShared(func() (*change.Traces, error) {
		nodes, err := f.nodes.wait(ctx)
		if err != nil {
			return nil, err
		}
		// The compiler of an edited side is its own, so what it has translated is freed afterwards.
		traces, err := change.TraceFleet(ctx, nodes.workspace.Head.Edited(nil), nodes.Fleet, s.workers())
		return traces, cmp.Or(ctx.Err(), err, nodes.workspace.Err())
	})
	return f
}

// release stops the work for a fleet, which may be nil.
func (f *savedFleet) release() {
	if f != nil {
		f.cancel()
	}
}

// workers leave a core for the keystrokes.
func (s *server) workers() build.Workers { return build.Workers{Jobs: max(1, s.config.Jobs-1)} }

// reach is the nodes that use something.
type reach struct {
	*change.Users
	of *loadedFleet
}

// reachOf waits until every node has been compiled.
func (f *savedFleet) reachOf(ctx context.Context, question change.Question) (reach, error) {
	traces, err := f.traces.wait(ctx)
	if err != nil {
		return reach{}, err
	}
	nodes, err := f.nodes.wait(ctx)
	return reach{Users: traces.Users(question), of: nodes}, err
}

// summary is such as "reaches 3 of 12 nodes, and perhaps 1 more".
func (r reach) summary() string {
	summary := fmt.Sprintf("reaches %d of %s", len(r.Nodes), r.of.count())
	if len(r.Uncertain) > 0 {
		summary += fmt.Sprintf(", and perhaps %d more", len(r.Uncertain))
	}
	return summary
}

// details adds the names of the nodes to the summary.
func (r reach) details() string {
	const limit = 20
	details := r.summary()
	if len(r.Nodes) > 0 {
		details += ": " + humanize.List(r.Nodes, limit)
	}
	if len(r.Uncertain) > 0 {
		details += "; not compiled in full: " + humanize.List(r.Uncertain, limit)
	}
	return details
}

// count is such as "12 nodes". It never lets made-up nodes pass for real ones.
func (f *loadedFleet) count() string {
	if f.StandIn {
		return humanize.Count(len(f.Names()), "stand-in node")
	}
	return humanize.Count(len(f.Names()), "node")
}
