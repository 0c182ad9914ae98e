package plugins

import (
	"errors"

	"puppet-impact/internal/base/limit"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/compile/functions"
	"puppet-impact/internal/ruby"
)

// Error is a failure of Ruby code, or a call that its signature refuses. It holds no secret.
type Error struct {
	Message string
	// File and Line are where in Ruby it was raised. File is "" when that is not known.
	File string
	Line int
}

func (e *Error) Error() string { return e.Message }

// failures are those that are crossing between the compiler and Ruby.
type failures struct {
	// hostErrors holds the compiler's error for each exception that was made from one.
	hostErrors map[*ruby.Object]error
	// blockAbort is the abort of a Ruby block that the compiler called, kept while the compiler unwinds.
	blockAbort *ruby.Abort
}

// outcome is how a run of Ruby ended. At most one of value, abort and err is set.
type outcome struct {
	value value.Value
	abort *ruby.Abort
	err   error
	steps int
}

// run evaluates body in a scope, with a budget of steps. watch may be nil.
func (s *Session) run(scope Scope, budget int, watch *ruby.Watch, body func(Scope) value.Value) (result outcome) {
	outer := s.enter(scope)
	defer s.leave(outer)
	steps, err := s.vm.Attempt(budget, watch, func() {
		result.value = body(scope)
		s.writeBack()
	})
	s.steps += steps
	result = s.conclude(result.value, err)
	result.steps = steps
	return result
}

// caller is what a session restores when a run ends.
type caller struct {
	scope          Scope
	firstWriteBack int
	secretsLost    bool
}

func (s *Session) enter(scope Scope) caller {
	outer := caller{s.scope, s.firstWriteBack, s.vm.SecretsLost}
	s.scope = scope
	s.firstWriteBack = len(s.held)
	s.listed = listedVariables{}
	s.vm.SecretsLost = false
	return outer
}

func (s *Session) leave(outer caller) {
	s.scope = outer.scope
	s.held = s.held[:s.firstWriteBack]
	s.firstWriteBack = outer.firstWriteBack
	s.vm.SecretsLost = outer.secretsLost
}

// conclude turns what the interpreter returned into what the compiler gets.
func (s *Session) conclude(result value.Value, err error) outcome {
	// Once a secret has been turned into numbers, any text may have been made from it.
	untracked := s.vm.SecretsLost
	if err == nil && untracked {
		return outcome{value: value.MarkSecret(result)}
	} else if err == nil {
		return outcome{value: result}
	}
	raised, ok := errors.AsType[*ruby.Error](err)
	if !ok {
		abort, _ := errors.AsType[*ruby.Abort](err)
		return outcome{abort: abort}
	}
	if original := s.hostErrors[raised.Exception]; original != nil {
		delete(s.hostErrors, raised.Exception)
		return outcome{err: original}
	}
	failure := &Error{Message: raised.Error()}
	if untracked {
		failure.Message = ruby.ClassOf(raised.Exception).Name() + ": " + value.Mask
	}
	if !ruby.IsEmbedded(raised.File) {
		failure.File = raised.File
		failure.Line = raised.Line
	}
	return outcome{err: failure}
}

// check raises an error of the compiler in Ruby.
func (s *Session) check(err error) {
	if err == nil {
		return
	}
	if abort := s.blockAbort; abort != nil {
		s.blockAbort = nil
		s.vm.Resume(abort)
	}
	if limit.Passed(err) {
		// Puppet would not have raised it, so no rescue may see it.
		s.vm.CannotRun("%s", err)
	}
	class := parseError
	if errors.Is(err, functions.ErrBreak) {
		class = ruby.StopIteration
	} else if failure, ok := errors.AsType[lookupFailure](err); ok && failure.IsLookup() {
		class = lookupError
	}
	s.raiseAs(class, err)
}

// raiseAs raises an exception that turns back into err if Ruby does not rescue it.
func (s *Session) raiseAs(class *ruby.Class, err error) {
	exception := ruby.NewException(class, ruby.NewString(err.Error()))
	remember(&s.hostErrors, exception, err)
	s.vm.RaiseException(exception)
}

// result converts what the compiler returned.
func (s *Session) result(v value.Value, err error) ruby.Value {
	s.check(err)
	if v == nil {
		return ruby.Nil
	}
	return s.vm.FromValue(v)
}
