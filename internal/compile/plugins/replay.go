package plugins

import (
	"maps"
	"sync"
	"sync/atomic"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
)

// Ruby that keeps no state does the same whenever its arguments and the compiler's answers are the same,
// and across a fleet they mostly are. So a run is recorded as the questions that it put to its Scope.
// Another node replays it by asking those questions, effects and all, and takes the recorded result if
// it gets the recorded answers. If it does not, the Ruby runs after all, and is given the answers that
// are in hand so that no effect happens twice.

const (
	// A larger answer, such as $facts, is rarely the same twice and costs more to compare than it saves.
	maxAnswerSize = 8 << 10
	maxMoves      = 8192
	// Code that has missed this many times more than it has hit depends on the node, and is not tried again.
	patience = 200
)

// recordings are the runs of one function or template. A move is filed under the digest of the arguments
// and of all the answers before it.
type recordings struct {
	stateless bool
	deficit   atomic.Int32
	mu        sync.RWMutex
	moves     map[value.Digest]*move
}

// move is what the Ruby does next: it asks a question, or else it returns.
type move struct {
	ask    question
	result value.Value
	reads  trace.Reads
}

func (l *Loader) recordingsOf(sources *treeParser, blob *files.Blob) *recordings {
	return l.recordings.Get(trace.Untracked, blob, func(*trace.Set) *recordings {
		return &recordings{stateless: l.isStateless(sources, blob), moves: map[value.Digest]*move{}}
	})
}

func (r *recordings) find(key value.Digest) *move {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.moves[key]
}

// outcome is what a call or a template gives, and whether Ruby got there without an abort.
type outcome struct {
	value    value.Value
	err      error
	finished bool
}

// replayOrRun gives the outcome of run, by a recording if there is one.
func (s *Session) replayOrRun(r *recordings, scope Scope, args []value.Value, run func(Scope) outcome) (value.Value, error) {
	outer := s.recorder
	defer func() { s.recorder = outer }()
	s.recorder = nil
	if !r.stateless || r.deficit.Load() > patience || !s.isPristine() || !isComparable(args...) {
		result := run(scope)
		return result.value, result.err
	}
	var few [4]exchange
	log := few[:0]
	key := value.Fingerprint(value.Digest{}, args...)
	for next := r.find(key); next != nil; next = r.find(key) {
		if next.ask == nil {
			r.deficit.Add(-1)
			s.reads.Replay(&next.reads)
			return next.result, nil
		}
		asked := exchange{key, next.ask, next.ask(scope)}
		log = append(log, asked)
		var usable bool
		if key, usable = asked.nextKey(); !usable {
			break
		}
	}
	r.deficit.Add(1)
	s.recorder = &recorder{session: s, scope: scope, reads: s.reads, log: append([]exchange(nil), log...)}
	return s.record(r, value.Fingerprint(value.Digest{}, args...), run)
}

func (s *Session) record(r *recordings, key value.Digest, run func(Scope) outcome) (value.Value, error) {
	rec := s.recorder
	own := new(trace.Set)
	s.reads = own
	defer func() { s.reads = rec.reads }()
	result := run(&recordedScope{recorder: rec})
	reads := own.Reads()
	rec.reads.Replay(&reads)
	if !result.finished || rec.spoiled || !s.isPristine() || !isShareable(result.value) {
		return result.value, result.err
	}
	moves := make(map[value.Digest]*move, len(rec.log)+1)
	for _, asked := range rec.log {
		moves[key] = &move{ask: asked.ask}
		asked.key = key
		var usable bool
		if key, usable = asked.nextKey(); !usable {
			return result.value, nil
		}
	}
	moves[key] = &move{result: result.value, reads: reads}
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.moves) < maxMoves {
		maps.Copy(r.moves, moves)
	}
	return result.value, nil
}

// isPristine reports whether no earlier Ruby of this compile has changed what other Ruby means.
func (s *Session) isPristine() bool { return !s.vm.IsPatched() && s.companions == nil }

// spoil keeps the run in progress from being recorded.
func (s *Session) spoil() {
	if s.recorder != nil {
		s.recorder.spoiled = true
	}
}

func isShareable(values ...value.Value) bool {
	return value.TaintOfAll(values)&(value.HoldsUnknown|value.HoldsHandle) == 0
}

func isComparable(values ...value.Value) bool {
	for _, v := range values {
		if v != nil {
			if size, _ := value.Measure(v); size > maxAnswerSize || !isShareable(v) {
				return false
			}
		}
	}
	return true
}
