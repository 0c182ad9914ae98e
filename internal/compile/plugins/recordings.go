package plugins

import (
	"maps"
	"sync"
	"sync/atomic"

	"puppet-impact/internal/base/caching"
	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/ruby"
)

// recordings are the recorded runs of one function or template in one revision.
type recordings struct {
	mu sync.RWMutex
	// steps files each step under the digest of the arguments, of the state and of all the answers before it.
	steps map[value.Digest]*replayStep
	// read holds the names of the state that any recorded run has read. The set is replaced, never changed.
	read atomic.Pointer[ruby.Names]
	// bytes is the size of all the revision's recordings.
	bytes *atomic.Int64

	// balance is the work that replays have saved, less what looking for them and recording has cost.
	balance atomic.Int64
	// sessions counts the compiles that have used the file.
	sessions atomic.Int64
	// exhaustions counts the runs that used up their budget.
	exhaustions atomic.Int64
}

// replayStep is what the Ruby does next: it makes a call or, if that is nil, it ends.
type replayStep struct {
	key  value.Digest
	call scopeCall
	// likely is the step that came next when this one was recorded. Most replays go there, without a search.
	likely *replayStep
	// usual is the answer that led there, if it was worth keeping.
	usual    value.Value
	hasUsual bool
	// result is nil if the Ruby is a Hiera backend that finds nothing, and err then says so.
	result value.Value
	err    error
	// reads and steps are those of the whole run.
	reads trace.Reads
	steps int
}

func (l *Loader) recordingsOf(blob *files.Blob) *recordings {
	return l.recordings.Get(trace.Untracked, blob, func(*trace.Set) *recordings {
		r := &recordings{steps: map[value.Digest]*replayStep{}, bytes: &l.recordedBytes}
		r.read.Store(new(ruby.Names))
		return r
	})
}

func (r *recordings) find(key value.Digest) *replayStep {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.steps[key]
}

// addNames adds to the names that were read, and returns them all.
func (r *recordings) addNames(read ruby.Names) ruby.Names {
	if len(read) == 0 {
		return *r.read.Load()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	known := *r.read.Load()
	for name := range read {
		if _, ok := known[name]; !ok {
			all := maps.Clone(read)
			maps.Copy(all, known)
			r.read.Store(&all)
			return all
		}
	}
	return known
}

const (
	// maxRecordedBytes bounds the recordings of a revision. Past it, those that exist are still replayed.
	maxRecordedBytes = 96 << 20
	stepBytes        = 250
	// maxUsualSize bounds an answer that a step keeps alive.
	maxUsualSize = 128
)

// add files a run, given the key of its first step.
func (r *recordings) add(key value.Digest, log []exchange, last *replayStep) {
	if r.bytes.Load() > maxRecordedBytes {
		return
	}
	keys := make([]value.Digest, len(log))
	for i, made := range log {
		keys[i] = key
		var usable bool
		key, usable = keyAfter(key, made.answer)
		if !usable {
			return
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	known := 0
	for known < len(log) && r.steps[keys[known]] != nil {
		known++
	}
	// The new steps lie side by side in memory, since a replay reads them one after another.
	added := make([]replayStep, len(log)-known+1)
	for i, made := range log[known:] {
		added[i] = replayStep{key: keys[known+i], call: made.call, likely: &added[i+1]}
		added[i].usual, added[i].hasUsual = made.identity()
		if made.entry == nil && sizeOf(made.value) > maxUsualSize {
			added[i].usual, added[i].hasUsual = nil, false
		}
	}
	last.key = key
	added[len(added)-1] = *last
	for i := range added {
		r.steps[added[i].key] = &added[i]
	}
	r.bytes.Add(int64(stepBytes*len(added) + sizeOf(last.result)))
}

// expects reports, without taking a digest, that an answer leads to the likely step. Most answers are booleans,
// constants and Hiera's data, which are the very same values on all nodes.
func (step *replayStep) expects(got answer) bool {
	v, ok := got.identity()
	return ok && step.hasUsual && v == step.usual
}

// after returns the step that follows the answer to another, or nil.
func (r *recordings) after(step *replayStep, got answer) *replayStep {
	key, usable := keyAfter(step.key, got)
	if !usable {
		return nil
	}
	if step.likely.key == key {
		return step.likely
	}
	return r.find(key)
}

// Costs are in steps of the interpreter. They decide only how fast a compile is.
const (
	// callCost is what a run costs apart from its own steps: matching the signature, and converting the values.
	callCost = 60
	// slowRun is the length from which a run is worth recording even if few are ever replayed.
	slowRun = 100_000
)

// lookupCost is that of taking the digest of some values, and looking for the step under it.
func lookupCost(values ...value.Value) int {
	cost := 8
	for _, v := range values {
		cost += sizeOf(v) / 64
	}
	return cost
}

func recordingCost(steps int) int {
	if steps >= slowRun {
		return -steps
	}
	return 2*callCost + steps/4
}

// admitSession reports whether a new session should use the recordings. Code whose input differs from node to node
// loses by them. But any code loses on the first nodes, so those and a few later ones try it whatever the balance.
func (r *recordings) admitSession() bool {
	const firstSessions, retryEvery = 8, 32
	session := r.sessions.Add(1)
	if r.balance.Load() >= 0 {
		return true
	}
	if session > firstSessions && session%retryEvery != 0 {
		return false
	}
	r.balance.Store(0)
	return true
}

// budget returns the steps that the next run may take. Code that has used up its budget twice most likely loops
// without end, and is stopped much sooner from then on. A run that is stopped makes its node uncertain, so the
// smaller budget can hide nothing.
func (r *recordings) budget() int {
	if r.exhaustions.Load() >= 2 && caching.On() {
		return ruby.MaxSteps / 100
	}
	return ruby.MaxSteps
}
