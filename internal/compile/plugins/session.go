package plugins

import (
	"errors"
	"fmt"
	"strings"

	"puppet-impact/hierasim"
	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/limit"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/compile/functions"
	"puppet-impact/internal/ruby"
	"puppet-impact/internal/ruby/native"
)

// Session runs Ruby for one compile, on one goroutine. Nothing that Ruby changes outlives it.
type Session struct {
	loader *Loader
	reads  *trace.Set
	vm     *ruby.VM
	// scope is that of the innermost call. It is nil while a file is loaded for all nodes.
	scope Scope
	// forAgent is set for the code of a resource type, whose files are those of the node.
	forAgent bool
	listed   listedVariables
	// recorder is that of the innermost run, if it is being recorded.
	recorder *recorder

	functions       map[*Function]*instance
	companions      map[string]*instance
	hostErrors      map[*ruby.Object]error
	brokenLibraries map[*files.Blob]error
	required        []*files.Blob
	// blockAbort is the abort of a Ruby block that the compiler called, kept while the compiler unwinds.
	blockAbort *ruby.Abort
	// loans are the variables that the calls in progress hold. Those of the innermost start at firstLoan.
	loans     []loan
	firstLoan int
	contexts  map[*hierasim.Backend]*opaque
	fileData  map[string]ruby.Value
	// cache is what cache_param gives.
	cache ruby.Value
	// defined and declaredTypes are what the file being loaded has made.
	defined       *definition
	declaredTypes map[string]*ruby.Class
	// agent is what the blocks of a resource type see of the catalog.
	agent *agentCatalog
}

// NewSession returns a session that records what it reads in reads. It is cheap.
func (l *Loader) NewSession(reads *trace.Set) *Session {
	s := &Session{loader: l, reads: reads, vm: ruby.New(host)}
	s.vm.Data = s
	return s
}

var host = &ruby.Host{}

func init() {
	*host = ruby.Host{Require: require, Wrap: wrap, Unwrap: unwrap}
	ruby.Library(definePuppet)
}

func sessionOf(vm *ruby.VM) *Session {
	s, ok := vm.Data.(*Session)
	if !ok {
		vm.CannotRun("Puppet is not available here")
	}
	return s
}

// currentScope aborts when no compile is at hand.
func currentScope(vm *ruby.VM) Scope {
	scope := sessionOf(vm).scope
	if scope == nil {
		vm.CannotRun("it needs the compiler while it is being loaded")
	}
	return scope
}

// plainName takes the name of a function, variable or method, which messages show.
func plainName(vm *ruby.VM, name ruby.Value) string {
	if vm.TaintOf(name)&value.HoldsSecret != 0 {
		vm.CannotRun("it uses a secret as a name")
	}
	return vm.AsName(name)
}

// Files implements stdlib.Filer.
func (s *Session) Files() (*files.Tree, *trace.Set) {
	if s.forAgent {
		return nil, nil
	}
	return s.loader.env.Tree, s.reads
}

// Error is a failure of Ruby code, or a call that its signature refuses. It holds no secret.
type Error struct {
	Message string
	// File and Line are where in Ruby it was raised. File is "" when that is not known.
	File string
	Line int
}

func (e *Error) Error() string { return e.Message }

// run evaluates body in a scope. At most one of its results is set.
func (s *Session) run(scope Scope, body func() value.Value) (result value.Value, abort *ruby.Abort, err error) {
	outer := s.scope
	outerLoans := s.firstLoan
	lost := s.vm.SecretsLost()
	s.scope = scope
	s.firstLoan = len(s.loans)
	s.listed = listedVariables{}
	defer func() {
		s.scope = outer
		s.loans = s.loans[:s.firstLoan]
		s.firstLoan = outerLoans
	}()
	err = s.vm.Protect(func() {
		result = body()
		s.writeBack()
	})
	// Once a secret has been turned into numbers, any text may have been made from it.
	untracked := s.vm.SecretsLost() > lost
	if err == nil && untracked {
		return value.MarkSecret(result), nil, nil
	} else if err == nil {
		return result, nil, nil
	}
	raised, ok := errors.AsType[*ruby.Error](err)
	if !ok {
		abort, _ = errors.AsType[*ruby.Abort](err)
		return nil, abort, nil
	}
	if original := s.hostErrors[raised.Exception]; original != nil {
		return nil, nil, original
	}
	failure := &Error{Message: raised.Error()}
	if untracked {
		failure.Message = ruby.ClassOf(raised.Exception).Name() + ": " + value.Mask
	}
	if !ruby.IsEmbedded(raised.File) {
		failure.File = raised.File
		failure.Line = raised.Line
	}
	return nil, nil, failure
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

// unfinished describes Ruby that was aborted.
type unfinished struct {
	what, remedy string
	reach        *reach
	args         []value.Value
	// hasBlock is whether it was given a lambda, which may do anything.
	hasBlock bool
}

// unknownFor returns what stands for the result of Ruby that could not be run to its end.
func unknownFor(scope Scope, abort *ruby.Abort, code unfinished) *value.Unknown {
	cause := &value.Cause{Source: value.UnrunRuby, What: code.what, Why: abort.Reason, Remedy: code.remedy}
	if abort.File != "" && !ruby.IsEmbedded(abort.File) {
		cause.Why = fmt.Sprintf("%s (%s:%d)", abort.Reason, abort.File, abort.Line)
	}
	if abort.Unknown != nil {
		cause = attribute(abort.Unknown.Cause, code)
	}
	inputs := append(code.reach.variablesIn(scope), code.args...)
	if code.hasBlock || code.reach.open {
		skipped := *cause
		skipped.Source = value.Skipped
		cause = &skipped
		scope.Skip(cause)
	} else if inherited := value.Derive("", inputs...).Cause; inherited != nil && inherited.Source == value.Skipped {
		cause = inherited
	}
	return value.NewUnknown(cause, code.reach.identity, inputs...)
}

// attribute renames a cause that is one of Ruby's own calls, such as a DNS lookup, for the code that made it.
func attribute(cause *value.Cause, code unfinished) *value.Cause {
	call, ok := strings.CutPrefix(cause.What, native.CausePrefix)
	if !ok {
		return cause
	}
	return &value.Cause{Source: cause.Source, What: code.what, Why: cause.Why + " (" + call + ")", Remedy: code.remedy}
}

// attributed is attribute for the unknown, if any, that a finished call returned.
func attributed(result value.Value, code unfinished) value.Value {
	unknown, ok := result.(*value.Unknown)
	if !ok {
		return result
	}
	renamed := &value.Unknown{Origin: unknown.Origin, Cause: attribute(unknown.Cause, code)}
	for _, part := range unknown.Parts {
		renamed.Parts = append(renamed.Parts, attributed(part, code))
	}
	return renamed
}
