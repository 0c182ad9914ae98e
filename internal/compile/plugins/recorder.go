package plugins

import (
	"iter"
	"slices"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/ruby"
)

// scopeCall is one call that Ruby makes out of the interpreter. It holds only immutable values, so any node can
// make it again.
type scopeCall func(callee) answer

// callee is what receives such a call on one node.
type callee struct {
	session *Session
	scope   Scope
	// context is nil unless the Ruby is a Hiera backend.
	context *lookupContext
	// key is what a backend is asked for, if its recordings do not count that among the arguments.
	key *value.String
}

type answer struct {
	value    value.Value
	resource *Resource
	entry    *cacheEntry
	// hash is one of which Ruby learns no more than the taint, until it makes further calls.
	hash *value.Hash
	err  error
}

// identity returns a value, which may be nil, that is == only for equal answers to one call.
func (a answer) identity() (v value.Value, ok bool) {
	if a.entry != nil {
		return a.entry.snapshot, a.entry.snapshot != nil
	}
	if a.hash != nil {
		return value.EmptyHash, value.TaintOf(a.hash) == 0
	}
	_, isFloat := a.value.(value.Float) // 0.0 == -0.0
	return a.value, a.err == nil && a.resource == nil && !isFloat
}

type exchange struct {
	call scopeCall
	answer
}

// keyAfter returns the key of the step that follows an answer, and false for an answer that no key can cover.
func keyAfter(key value.Digest, a answer) (value.Digest, bool) {
	r := a.resource
	switch {
	case a.err != nil || !isComparable(a.value) || r != nil && (r.Unsure != nil || !isComparable(r.Params)):
		return value.Digest{}, false
	case a.entry != nil:
		return key.Then(a.entry.digest), a.entry.snapshot != nil
	case a.hash != nil:
		return value.Fingerprint(key, nil, value.Int(value.TaintOf(a.hash))), true
	case r != nil:
		return value.Fingerprint(key, value.Str(r.ref()), r.Params, value.Bool(r.Virtual), value.Bool(r.Exported)), true
	}
	return value.Fingerprint(key, a.value), true
}

// maxRecordedCalls bounds the calls of a run that is recorded.
const maxRecordedCalls = 4096

// recorder notes the calls that one run of Ruby makes. Its log starts with those that a failed replay has made.
type recorder struct {
	callee
	file  *files.Blob
	watch *ruby.Watch
	// reads is the compile's trace. The session's holds only what the Ruby itself reads.
	reads *trace.Set
	log   []exchange
	// made counts the calls of the run so far.
	made           int
	calledFunction bool
}

// isCurrent is false when other Ruby than the run's own uses what the run was given. That takes a block or a write
// to state, so neither is recorded.
func (r *recorder) isCurrent() bool { return r.session.recorder == r }

// make returns the answer to the run's next call.
func (r *recorder) make(call scopeCall) answer {
	if r.made == len(r.log) {
		got := r.outside(call)
		if r.made == maxRecordedCalls {
			r.watch.Uncacheable = true
		}
		if r.watch.Uncacheable {
			return got
		}
		r.log = append(r.log, exchange{call, got})
	}
	r.made++
	return r.log[r.made-1].answer
}

// outside runs the compiler, whose reads and whose own calls of Ruby are no part of the recording.
func (r *recorder) outside(call scopeCall) answer {
	s := r.session
	reads := s.reads
	current := s.recorder
	s.reads = r.reads
	s.recorder = nil
	defer func() {
		s.reads = reads
		s.recorder = current
	}()
	return call(r.callee)
}

// recordedScope is a Scope as Ruby has it during a recording. A call that it cannot record makes the run uncacheable.
type recordedScope struct {
	*recorder
	global bool
}

func (s *recordedScope) ask(call func(Scope) answer) answer {
	if s.global {
		return s.make(func(to callee) answer { return call(to.scope.Global()) })
	}
	return s.make(func(to callee) answer { return call(to.scope) })
}

func (s *recordedScope) unrecorded() Scope {
	s.watch.Uncacheable = true
	return s.actual()
}

func (s *recordedScope) actual() Scope {
	if s.global {
		return s.scope.Global()
	}
	return s.scope
}

func (s *recordedScope) Var(name string) value.Value {
	return s.ask(func(scope Scope) answer { return answer{value: scope.Var(name)} }).value
}

func (s *recordedScope) LookupVar(name string) (value.Value, error) {
	got := s.ask(func(scope Scope) (a answer) {
		a.value, a.err = scope.LookupVar(name)
		return a
	})
	return got.value, got.err
}

func (s *recordedScope) Call(name string, args []value.Value, block Block) (value.Value, error) {
	s.calledFunction = true
	if block != nil || !isShareable(args...) {
		s.watch.Uncacheable = true
	}
	got := s.ask(func(scope Scope) (a answer) {
		a.value, a.err = scope.Call(name, slices.Clone(args), block)
		return a
	})
	return got.value, got.err
}

func (s *recordedScope) HasFunction(name string) bool {
	return s.ask(func(scope Scope) answer { return answer{value: value.Bool(scope.HasFunction(name))} }).value == value.True
}

func (s *recordedScope) HasResourceType(name string, orClass bool) bool {
	return s.ask(func(scope Scope) answer {
		return answer{value: value.Bool(scope.HasResourceType(name, orClass))}
	}).value == value.True
}

func (s *recordedScope) Module() string {
	return catalog.Word(s.ask(func(scope Scope) answer { return answer{value: value.Str(scope.Module())} }).value)
}

// Container records only which resource that is, since Ruby seldom reads its parameters.
func (s *recordedScope) Container() *Resource {
	s.ask(func(scope Scope) answer { return answer{value: value.Str(scope.Container().ref())} })
	container := s.actual().Container()
	container.onlyRefRecorded = true
	return container
}

func (s *recordedScope) Resource(typeName, title string) *Resource {
	return s.ask(func(scope Scope) answer { return answer{resource: scope.Resource(typeName, title)} }).resource
}

func (s *recordedScope) Warn(message string) {
	s.ask(func(scope Scope) answer {
		scope.Warn(message)
		return answer{}
	})
}

func (s *recordedScope) Global() Scope { return &recordedScope{s.recorder, true} }

func (s *recordedScope) Vars() iter.Seq2[string, value.Value] { return s.unrecorded().Vars() }
func (s *recordedScope) SetVar(name string, v value.Value) error {
	return s.unrecorded().SetVar(name, v)
}
func (s *recordedScope) Stack() []catalog.Pos    { return s.unrecorded().Stack() }
func (s *recordedScope) Resources() []*Resource  { return s.unrecorded().Resources() }
func (s *recordedScope) Classes() []string       { return s.unrecorded().Classes() }
func (s *recordedScope) Tags() []string          { return s.unrecorded().Tags() }
func (s *recordedScope) Skip(cause *value.Cause) { s.unrecorded().Skip(cause) }

func (s *recordedScope) Assume(assumption value.Assumption) { s.unrecorded().Assume(assumption) }

func (s *recordedScope) Rebind(name string, before, after value.Value) {
	s.unrecorded().Rebind(name, before, after)
}

func (s *recordedScope) Replace(before, after value.Value) { s.unrecorded().Replace(before, after) }
