package plugins

import (
	"errors"

	"puppet-impact/internal/base/caching"
	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/ruby"
)

// Ruby does the same whenever its arguments, the state that it reads and the answers that it gets are the same,
// and across a fleet they mostly are. So a run is recorded as the calls that it made to the compiler and to Hiera.
// Another node replays it by making those calls, effects and all, and takes the recorded result if it gets the
// recorded answers. If it does not, the Ruby runs after all, and is given the answers that the replay already has, so
// that no effect happens twice.
//
// For example, after runs of `<%= @ssl ? @cert : 'none' %>` on two nodes, the steps form this tree:
//
//	Var("ssl") ─ false ─► result "none"
//	           └ true ──► Var("cert") ─ "a.pem" ─► result "a.pem"
//
// A third node with ssl and "b.pem" replays two steps, finds no third, and runs the template with both answers.
//
// The interpreter says which state a run read, and whether it wrote any. A run that wrote state is never recorded,
// so a replay never skips a write. The versions of the state that was read are part of the first step's key.

// invocation is a call of a function, or the rendering of a template.
type invocation struct {
	callee
	file *files.Blob
	// args are all that the run is given, apart from what is in the callee and the options of its context.
	args []value.Value
	// hasBlock is whether it is given a lambda, which may do anything.
	hasBlock bool
}

// body runs the Ruby of an invocation, which must use the scope that it is given.
type body func(Scope) value.Value

// fileUse is what a session knows of the recordings of one file.
type fileUse struct {
	*recordings
	// replays says whether this session uses the recordings.
	replays bool
	// state is the VM's state of names, as it was when the VM had made so many writes.
	names      *ruby.Names
	writes     int
	state      value.Digest
	repeatable bool
}

func (s *Session) useOf(file *files.Blob) *fileUse {
	use := s.uses[file]
	if use == nil {
		use = &fileUse{recordings: s.loader.recordingsOf(file)}
		use.replays = caching.On() && use.admitSession()
		remember(&s.uses, file, use)
	}
	return use
}

// refresh brings state up to date.
func (u *fileUse) refresh(vm *ruby.VM) {
	if names := u.read.Load(); names != u.names || vm.Writes() != u.writes {
		u.names = names
		u.writes = vm.Writes()
		u.state, u.repeatable = vm.StateOf(*names)
	}
}

// perform gives the outcome of an invocation, by a recording if there is one.
func (s *Session) perform(call *invocation, run body) outcome {
	outer := s.recorder
	defer func() { s.recorder = outer }()
	s.recorder = nil

	use := s.useOf(call.file)
	if use.replays && call.isRepeatable() && s.vm.IsAtRest() {
		use.refresh(s.vm)
		if use.repeatable {
			return s.replayOrRecord(use, call, run)
		}
	}
	return s.runLimited(use.recordings, call.scope, nil, run)
}

// isRepeatable reports whether a key can cover all that the run is given.
func (call *invocation) isRepeatable() bool {
	return !call.hasBlock && isComparable(call.args...) && (call.context == nil || isComparable(call.context.Options))
}

// runLimited runs Ruby, with a smaller budget if its file has used up the whole one before.
func (s *Session) runLimited(r *recordings, scope Scope, watch *ruby.Watch, run body) outcome {
	result := s.run(scope, r.budget(), watch, run)
	if result.abort != nil && result.abort.Exhausted {
		r.exhaustions.Add(1)
	}
	return result
}

func (s *Session) replayOrRecord(use *fileUse, call *invocation, run body) outcome {
	var few [8]exchange
	log := few[:0]
	names := use.names
	writes := use.writes
	var arguments value.Digest
	if call.context != nil {
		arguments = call.context.options
	}
	if len(call.args) > 0 {
		arguments = value.Fingerprint(arguments, call.args...)
	}
	cost := lookupCost(call.args...)
	// A step that was added after the names were taken may depend on others.
	for step := use.first(arguments); step != nil && use.read.Load() == names; {
		if step.call == nil {
			use.balance.Add(int64(callCost + step.steps - cost))
			s.reads.Replay(&step.reads)
			s.steps += step.steps
			return outcome{value: value.FreshIfSmall(step.result), err: step.err}
		}
		got := step.call(call.callee)
		if s.vm.Writes() != writes && s.vm.WrittenSince(writes, *names) {
			// The calls so far cannot be taken back, and Ruby that ran now would start from the wrong state.
			return outcome{abort: &ruby.Abort{Reason: "a function that it calls redefines code that it uses"}}
		}
		log = append(log, exchange{step.call, got})
		if step.expects(got) {
			cost++
			step = step.likely
		} else {
			cost += lookupCost(got.value)
			step = use.after(step, got)
		}
	}
	use.balance.Add(int64(-cost))
	s.recorder = &recorder{callee: call.callee, file: call.file, reads: s.reads, log: append([]exchange(nil), log...)}
	return s.record(use.recordings, run, arguments, writes)
}

// first returns the first step of the runs with some arguments, or nil.
func (u *fileUse) first(arguments value.Digest) *replayStep { return u.find(arguments.Then(u.state)) }

// record runs Ruby under the session's recorder. writes is the VM's count from before the calls in the recorder's log.
func (s *Session) record(r *recordings, run body, arguments value.Digest, writes int) outcome {
	rec := s.recorder
	rec.watch = ruby.NewWatch(*r.read.Load())
	own := new(trace.Set)
	s.reads = own
	defer func() { s.reads = rec.reads }()
	result := s.runLimited(r, &recordedScope{recorder: rec}, rec.watch, run)
	last := &replayStep{result: result.value, err: result.err, reads: own.Reads(), steps: result.steps}
	rec.reads.Replay(&last.reads)
	r.balance.Add(int64(-recordingCost(result.steps)))

	finished := errors.Is(result.err, errNotFound) || result.value != nil && isShareable(result.value)
	// A called function could change a variable on some other node only, which a replay would learn too late.
	exposed := rec.watch.ReadVariables && rec.calledFunction
	if !finished || exposed || rec.watch.Uncacheable {
		return result
	}
	names := r.addNames(rec.watch.Read)
	if state, repeatable := s.vm.StateOf(names); repeatable && !s.vm.WrittenSince(writes, names) {
		r.add(arguments.Then(state), rec.log, last)
	}
	return result
}

func isShareable(values ...value.Value) bool {
	return value.TaintOfAll(values)&(value.HoldsUnknown|value.HoldsHandle) == 0
}

// maxComparedSize bounds, in bytes, an argument or answer that a key covers.
const maxComparedSize = 1 << 20

func isComparable(values ...value.Value) bool {
	for _, v := range values {
		if v != nil && (sizeOf(v) > maxComparedSize || !isShareable(v)) {
			return false
		}
	}
	return true
}

func sizeOf(v value.Value) int {
	if v == nil {
		return 0
	}
	size, _ := value.Measure(v)
	return size
}
