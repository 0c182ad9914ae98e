package hierasim

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"puppet-impact/internal/base/caching"
	"puppet-impact/internal/base/limit"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/datafile"
)

// Scope is the code that a lookup is made from.
type Scope interface {
	// Variable returns a variable as that code would spell it without the dollar, such as "role",
	// "::role" or "apache::port". It returns nil for one that is not defined.
	Variable(name string) value.Value
	// CallingClass is the name of the nearest class, for hierarchies of version 3, or "".
	CallingClass() string
}

// Host does what a lookup needs of the compiler.
type Host interface {
	// Convert applies a convert_to: it calls new() with the type to, v and args. to may be a type
	// or a string to parse as one.
	Convert(scope Scope, to, v value.Value, args []value.Value) (value.Value, error)
	// CallBackend calls a level's function. key is nil for DataHash and Hiera4Function, the top-level
	// key alone for LookupKey, and all the segments for DataDig. It returns nil for "not found", and
	// an *value.Unknown if the function is not here or cannot be run to its end.
	CallBackend(scope Scope, backend *Backend, key []value.Value) (value.Value, error)
}

// Request is a lookup with all that the lookup and hiera functions can add to it.
type Request struct {
	// Merge, unless it is the zero value, overrides lookup_options.
	Merge Merge
	// Overrides and Defaults are lookup()'s override and default_values_hash, or nil. They serve
	// interpolation; for the key itself the caller consults them.
	Overrides, Defaults *value.Hash
	// Legacy marks a call of hiera, hiera_array, hiera_hash or hiera_include. Their merges are
	// First, Unique, Hash and Unique.
	Legacy bool
	// Order is their override argument: levels to put above a hierarchy of version 3.
	Order []string
	// SameVariables says that the session's previous lookup was made from this scope, and that no variable has been
	// set since. That is so for most parameters of a class.
	SameVariables bool
}

// Error is a failed lookup. It holds no secret.
type Error struct {
	Key string
	// File and Line are the place of the problem in a data file or a hiera.yaml, if it has one.
	File string
	Line int
	Err  error
}

func (e *Error) Error() string {
	if _, hasPlace := errors.AsType[*datafile.Error](e.Err); hasPlace || e.File == "" {
		return fmt.Sprintf("lookup of %q failed: %v", e.Key, e.Err)
	}
	return fmt.Sprintf("lookup of %q failed: %s:%d: %v", e.Key, e.File, e.Line, e.Err)
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// located gives an error the innermost place that is known.
func located(err error, file string, line int) *Error {
	if failure, ok := errors.AsType[*Error](err); ok {
		if failure.File != "" {
			return &Error{File: failure.File, Line: failure.Line, Err: failure.Err}
		}
		err = failure.Err
	}
	if refusal, ok := errors.AsType[*datafile.Error](err); ok {
		file = refusal.File
		line = refusal.Line
	}
	return &Error{File: file, Line: line, Err: err}
}

// Session is one compile's use of Hiera. It belongs to one goroutine.
type Session struct {
	data  *Data
	reads *trace.Set
	host  Host
	// states is indexed by owner.index.
	states []*state
	// active holds the keys and variables being worked out, outermost first.
	active []string
	// work is what the outermost lookup has cost so far.
	work int
	// passed holds the absent sources that were taken to make no difference to some lookup.
	passed    []*absence
	assumed   []value.Assumption
	variables []Variable
	// settled is the lowest layer of the previous lookup, if isMiss found that the scope gives it and those above it their
	// current views. It is nil once a variable may have changed, and until then spares isMiss that test.
	settled *state
}

// state is what a session has learnt of one layer.
type state struct {
	*layer
	view *view
	// passedOver says that the absent sources of the view are in Session.passed.
	passedOver bool
	// options are those for the owner's keys. As in Puppet, the first lookup fixes them.
	options, defaultOptions *optionSet
	// backends remember their answers until the view changes.
	backends map[backendKey]*Backend
}

// Session starts a compile, whose reads go to reads.
func (d *Data) Session(reads *trace.Set, host Host) *Session {
	return &Session{data: d, reads: reads, host: host, states: make([]*state, d.owners.Load())}
}

func (s *Session) state(o *owner) *state {
	if o.index >= len(s.states) {
		s.states = append(s.states, make([]*state, o.index+1-len(s.states))...)
	}
	if s.states[o.index] == nil {
		s.states[o.index] = &state{layer: s.data.layerOf(s.reads, o)}
	}
	return s.states[o.index]
}

// Answer is the result of a lookup.
type Answer struct {
	// Value is nil if the key was not found. A caller that would then fail asks Required first.
	Value value.Value
	// Unsure says that Value is unknown, and that the server may instead find nothing or a null. What the
	// caller uses in that case is then part of the result: see Or.
	Unsure bool
	// Private says that some of Value comes from data outside the repo. Its strings are marked as secret, but
	// numbers cannot be.
	Private bool
}

// Or returns the value of an unsure answer whose alternative is otherwise.
func (a Answer) Or(otherwise value.Value) value.Value { return oneOf(a.Value, otherwise) }

// Lookup looks up a key. The error is an *Error.
func (s *Session) Lookup(scope Scope, key *Key, request Request) (Answer, error) {
	if !request.SameVariables {
		s.settled = nil
	}
	if request.Order == nil && !request.Legacy && s.isMiss(scope, key) {
		s.recordKey(key.root)
		return Answer{}, nil
	}
	return s.run(&query{Session: s, Request: request, scope: scope, key: key})
}

func (s *Session) run(q *query) (Answer, error) {
	if len(s.active) == 0 {
		s.work = 0
	}
	if q.Legacy {
		q.globalOnly = !s.hasEnvironmentLayer()
	}
	answer, err := q.lookup()
	s.settled = nil // a backend may have set a variable
	if err != nil {
		failure := located(err, "", 0)
		failure.Key = q.key.name
		return Answer{}, failure
	}
	return answer, nil
}

// Assumed lists what the lookups so far took to go well on the server.
func (s *Session) Assumed() []value.Assumption { return s.assumed }

func (s *Session) assume(origin value.Digest, cause func() *value.Cause) {
	if !slices.ContainsFunc(s.assumed, func(a value.Assumption) bool { return a.Origin == origin }) {
		s.assumed = append(s.assumed, value.Assumption{Cause: cause(), Origin: origin})
	}
}

func (s *Session) hasEnvironmentLayer() bool {
	environment := s.state(s.data.environment)
	return environment.err != nil || environment.config != nil && environment.config.Version == 5
}

func (s *Session) recordKey(root *Key) { s.reads.Add(root.id.of(s.data, trace.Key, "", root.name)) }

// isMiss proves, without visiting a file, that a key is in none.
func (s *Session) isMiss(scope Scope, key *Key) bool {
	if key.root.held.Load() || key.err != nil || key.root == s.data.optionsKey || !caching.On() {
		return false
	}
	environment := s.state(s.data.environment)
	last := environment
	if key.root.module != nil {
		last = s.state(key.root.module)
	}
	if last.options == nil || !last.options.harmless {
		return false
	}
	if s.settled != last {
		global := s.state(s.data.global)
		if !global.isSettled(scope) || !environment.isSettled(scope) || last != environment && !last.isSettled(scope) {
			return false
		}
		s.passOverView(global)
		s.passOverView(environment)
		s.passOverView(last)
		s.settled = last
	}
	return s.passed == nil || !last.options.environmentNames(key.root)
}

// isSettled reports whether all that the layer can answer is in files that are loaded.
func (st *state) isSettled(scope Scope) bool {
	if st.config == nil {
		return st.err == nil
	}
	return st.view != nil && st.view.filesOnly && st.view.holdsIn(scope)
}

// enter notes that name is being worked out, and refuses one that needs itself. leave undoes it.
func (s *Session) enter(name string) error {
	if i := slices.Index(s.active, name); i >= 0 {
		return fmt.Errorf("recursive lookup: %s needs %s", strings.Join(s.active[i:], " needs "), name)
	}
	if len(s.active) >= maxNesting {
		return fmt.Errorf("%w: interpolations nest more than %d deep", limit.ErrPassed, maxNesting)
	}
	s.active = append(s.active, name)
	return nil
}

func (s *Session) leave() { s.active = s.active[:len(s.active)-1] }

const (
	maxNesting = 200
	// maxWork bounds one lookup, in the units of datafile.Node.Size.
	maxWork = 2 * datafile.MaxSize
	// tokenWork is the cost of one %{}, which allows some hundred thousand in a lookup.
	tokenWork = 100
)

func (s *Session) charge(work int) error {
	s.work += work
	if s.work > maxWork {
		return fmt.Errorf("%w: interpolation expands to more than %d values", limit.ErrPassed, maxWork)
	}
	return nil
}
