package plugins

import (
	"iter"
	"slices"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
)

// question is one use of a Scope. It holds only immutable values, so any node can ask it again.
type question func(Scope) answer

type answer struct {
	value    value.Value
	resource *Resource
	err      error
}

type exchange struct {
	key value.Digest
	ask question
	answer
}

// nextKey returns the key of the move after this answer, and false for an answer that is not recorded.
func (e *exchange) nextKey() (value.Digest, bool) {
	r := e.resource
	switch {
	case e.err != nil || !isComparable(e.value) || r != nil && !isComparable(r.Params):
		return value.Digest{}, false
	case r != nil:
		return value.Fingerprint(e.key, value.Str(r.ref()), r.Params, value.Bool(r.Virtual), value.Bool(r.Exported)), true
	}
	return value.Fingerprint(e.key, e.value), true
}

// recorder notes what one run of Ruby asks. It starts with the answers that a failed replay got.
type recorder struct {
	session *Session
	scope   Scope
	// reads is the compile's trace. The session's holds only what the Ruby itself reads.
	reads   *trace.Set
	log     []exchange
	asked   int
	spoiled bool
}

// outside runs the compiler, whose reads and whose own calls of Ruby are no part of the recording.
func (r *recorder) outside(ask question) answer {
	s := r.session
	reads := s.reads
	current := s.recorder
	s.reads = r.reads
	s.recorder = nil
	defer func() {
		s.reads = reads
		s.recorder = current
	}()
	return ask(r.scope)
}

// recordedScope is a Scope as Ruby has it during a recording. What it cannot record spoils that.
type recordedScope struct {
	*recorder
	global bool
}

func (s *recordedScope) ask(ask question) answer {
	if s.global {
		local := ask
		ask = func(scope Scope) answer { return local(scope.Global()) }
	}
	if s.asked == len(s.log) {
		got := s.outside(ask)
		if s.spoiled {
			return got
		}
		s.log = append(s.log, exchange{ask: ask, answer: got})
	}
	s.asked++
	return s.log[s.asked-1].answer
}

func (s *recordedScope) unrecorded() Scope {
	s.spoiled = true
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
	s.spoiled = s.spoiled || block != nil || !isShareable(args...)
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
func (s *recordedScope) Container() *Resource    { return s.unrecorded().Container() }
func (s *recordedScope) Stack() []catalog.Pos    { return s.unrecorded().Stack() }
func (s *recordedScope) Resources() []*Resource  { return s.unrecorded().Resources() }
func (s *recordedScope) Classes() []string       { return s.unrecorded().Classes() }
func (s *recordedScope) Tags() []string          { return s.unrecorded().Tags() }
func (s *recordedScope) Skip(cause *value.Cause) { s.unrecorded().Skip(cause) }

func (s *recordedScope) Rebind(name string, before, after value.Value) {
	s.unrecorded().Rebind(name, before, after)
}

func (s *recordedScope) Replace(before, after value.Value) { s.unrecorded().Replace(before, after) }
