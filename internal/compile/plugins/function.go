package plugins

import (
	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/compile/parsecache"
	"puppet-impact/internal/ruby"
)

// definition is what a function's file defines. It is not changed once that has run.
type definition struct {
	name  string
	class *ruby.Class
	// A legacy function has an arity, and returns undef unless it is an rvalue.
	legacy, rvalue bool
	arity          int
	// companions are the other legacy functions in its file, which Ruby can call once that is loaded.
	companions []*definition

	dispatches []*dispatch
	localTypes []string
	signatures signatures
	// ownCall is whether the class overrides call.
	ownCall bool
}

// loadedFunction is a function as all nodes share it. Without a unit, each has to load it for itself.
type loadedFunction struct {
	*definition
	unit      *ruby.Unit
	libraries []*files.Blob
}

// instance is a function in one session.
type instance struct {
	*definition
	self ruby.Value
}

func (l *Loader) load(reads *trace.Set, function *Function) loadedFunction {
	return l.loaded.Get(reads, function, func(reads *trace.Set) (loaded loadedFunction) {
		s := l.NewSession(reads)
		if s.vm.Protect(func() { loaded.definition = s.define(function) }) == nil {
			loaded.unit = s.vm.Share()
		}
		loaded.libraries = s.required
		return loaded
	})
}

// define runs a function's file.
func (s *Session) define(function *Function) *definition {
	code := s.program(parsecache.Ruby, function.File)
	if function.Legacy {
		refuseMethods(s.vm, function.File)
	}
	outer := s.defined
	defer func() { s.defined = outer }()
	s.defined = nil
	s.vm.Run(code)
	d := s.defined
	if d == nil || d.legacy != function.Legacy || d.name != function.Name {
		s.vm.Raise(ruby.ArgumentError, "%s does not define the function %s", function.File.Path, function.Name)
	}
	if !d.legacy {
		s.completeModern(d)
	}
	return d
}

func (s *Session) instance(function *Function) *instance {
	// A recording needs the reads of the load, even if the session has the function already.
	loaded := s.loader.load(s.reads, function)
	if s.recorder != nil && !s.loader.recordingsOf(parsecache.Ruby, function.File).stateless || loaded.libraries != nil {
		s.spoil()
	}
	in := s.functions[function]
	if in == nil {
		in = (&instance{definition: loaded.definition})
		if loaded.unit == nil || !s.vm.Import(loaded.unit) {
			in.definition = s.define(function)
		}
		in.self = ruby.NewObject(in.class, in.definition)
		remember(&s.functions, function, in)
		for _, companion := range in.companions {
			remember(&s.companions, companion.name, &instance{definition: companion})
		}
	}
	return in
}

// Call calls a function. args may hold unknowns, block may be nil, and the result has its secrets marked.
// The error is an *Error, or one that scope or block returned.
func (s *Session) Call(scope Scope, function *Function, args []value.Value, block Block) (value.Value, error) {
	if block != nil {
		result := s.call(scope, function, args, block)
		return result.value, result.err
	}
	return s.replayOrRun(s.loader.recordingsOf(parsecache.Ruby, function.File), scope, args, func(scope Scope) outcome {
		return s.call(scope, function, args, nil)
	})
}

func (s *Session) call(scope Scope, function *Function, args []value.Value, block Block) outcome {
	result, abort, err := s.run(scope, func() value.Value {
		in := s.instance(function)
		if in.legacy {
			return s.vm.ToValue(s.callLegacy(in, scope, s.legacyArguments(args)))
		}
		return s.callModern(in, scope, args, block)
	})
	if err != nil {
		return outcome{err: err}
	}
	if abort == nil && result.Kind() != value.KindUnknown {
		return outcome{value: value.MarkResult(result, args...), finished: true}
	}
	code := unfinished{
		what: "function " + function.Name, remedy: "stub the function " + function.Name + " in the settings",
		args: args, hasBlock: block != nil,
	}
	if abort == nil {
		return outcome{value: value.MarkResult(attributed(result, code), args...)}
	}
	code.reach = s.loader.reachOf(s.reads, parsecache.Ruby, function.File, s.loader.load(s.reads, function).libraries...)
	return outcome{value: unknownFor(scope, abort, code)}
}

func (s *Session) fromValues(values []value.Value) []ruby.Value {
	converted := make([]ruby.Value, len(values))
	for i, v := range values {
		converted[i] = s.vm.FromValue(v)
	}
	return converted
}

func (s *Session) toValues(values []ruby.Value) []value.Value {
	converted := make([]value.Value, len(values))
	for i, v := range values {
		converted[i] = s.vm.ToValue(v)
	}
	return converted
}

// callFunction calls any function from Ruby.
func (s *Session) callFunction(scope Scope, name ruby.Value, args []ruby.Value, block *ruby.Proc) ruby.Value {
	text := plainName(s.vm, name)
	if companion := s.companions[text]; companion != nil && !scope.HasFunction(text) {
		return s.callLegacy(companion, scope, s.legacyArguments(s.toValues(args)))
	}
	s.writeBack()
	return s.result(scope.Call(text, s.toValues(args), s.toBlock(block)))
}

// rubyBlock is a Ruby block as a lambda.
type rubyBlock struct {
	session *Session
	proc    *ruby.Proc
}

func (s *Session) toBlock(proc *ruby.Proc) Block {
	if proc == nil {
		return nil
	}
	return &rubyBlock{session: s, proc: proc}
}

// Arity implements Block.
func (b *rubyBlock) Arity() (least, most int) { return arityOf(b.proc.Parameters()) }

// Call implements Block.
func (b *rubyBlock) Call(args ...value.Value) (value.Value, error) {
	s := b.session
	result, abort, err := s.run(s.scope, func() value.Value { return s.vm.ToValue(s.vm.Yield(b.proc, s.fromValues(args)...)) })
	if abort != nil {
		s.blockAbort = abort
		return nil, abort
	}
	return result, err
}

func arityOf(parameters []ruby.Parameter) (least, most int) {
	repeated := false
	for _, parameter := range parameters {
		switch parameter.Kind {
		case "req":
			least = least + 1
			most = most + 1
		case "opt":
			most++
		case "rest":
			repeated = true
		}
	}
	if repeated {
		return least, ruby.Variadic
	}
	return least, most
}

// toProc returns a lambda as a Ruby block.
func (s *Session) toProc(block Block) *ruby.Proc {
	if block == nil {
		return nil
	}
	least, most := block.Arity()
	parameters := make([]ruby.Parameter, max(least, most))
	for i := range parameters {
		parameters[i].Kind = "req"
		if i >= least {
			parameters[i].Kind = "opt"
		}
	}
	if most < 0 {
		parameters = append(parameters, ruby.Parameter{Kind: "rest"})
	}
	return ruby.NewProc(func(_ *ruby.VM, args []ruby.Value) ruby.Value {
		return s.result(block.Call(s.toValues(args)...))
	}).WithParameters(parameters)
}
