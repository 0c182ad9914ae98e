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
	// takesAnyKey is what acceptsAnyKey gives.
	takesAnyKey bool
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

// loadedCode is the part of a session that holds the functions and libraries which it has loaded.
type loadedCode struct {
	functions       map[*Function]*instance
	companions      map[string]*instance
	required        []*files.Blob
	brokenLibraries map[*files.Blob]error
	// defined is what the file being loaded has made.
	defined *definition
	// cache is what cache_param gives.
	cache          ruby.Value
	scopeVariables map[scopeVariable]ruby.Value
}

func (l *Loader) load(reads *trace.Set, function *Function) loadedFunction {
	return l.loaded.Get(reads, function, func(reads *trace.Set) (loaded loadedFunction) {
		s := l.NewSession(reads)
		err := s.vm.Protect(func() {
			s.vm.Load(function.File.Path, func() { loaded.definition = s.define(function) })
		})
		if err == nil {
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
	for _, companion := range d.companions {
		s.vm.NoteWrite("function_" + companion.name)
	}
	return d
}

func (s *Session) instance(function *Function) *instance {
	s.vm.NoteRead(function.File.Path)
	if s.recorder != nil && s.recorder.file != function.File {
		// Ruby calls this function directly, so a replay would not load it.
		s.vm.MarkUncacheable()
	}
	if in := s.functions[function]; in != nil {
		return in
	}
	loaded := s.loader.load(s.reads, function)
	in := &instance{definition: loaded.definition}
	if loaded.unit == nil || !s.vm.Import(loaded.unit) {
		s.vm.Load(function.File.Path, func() {
			s.vm.NoteWrite(function.File.Path)
			in.definition = s.define(function)
		})
	}
	in.self = ruby.NewLastingObject(in.class, in.definition)
	remember(&s.functions, function, in)
	for _, companion := range in.companions {
		remember(&s.companions, companion.name, &instance{definition: companion})
	}
	return in
}

// companion returns the legacy function of a name that the file of another has defined, or nil.
func (s *Session) companion(name string) *instance {
	if s.recorder != nil {
		s.vm.NoteRead("function_" + name)
	}
	return s.companions[name]
}

// Call calls a function. args may hold unknowns, block may be nil, and the result has its secrets marked.
// The error is an *Error, or one that scope or block returned.
func (s *Session) Call(scope Scope, function *Function, args []value.Value, block Block) (value.Value, error) {
	return s.call(function, &invocation{callee: callee{session: s, scope: scope}, args: args}, args, block)
}

// call completes an invocation of a function, and performs it.
func (s *Session) call(function *Function, call *invocation, args []value.Value, block Block) (value.Value, error) {
	call.file = function.File
	call.hasBlock = block != nil
	result := s.prepare(call.scope, function)
	if result.err == nil && result.abort == nil {
		result = s.perform(call, func(scope Scope) value.Value {
			in := s.instance(function)
			if in.legacy {
				return s.vm.ToValue(s.callLegacy(in, scope, s.legacyArguments(args)))
			}
			return s.callModern(in, scope, args, block)
		})
	}
	if result.err != nil {
		return nil, result.err
	}
	if result.abort == nil && result.value.Kind() != value.KindUnknown {
		return value.MarkResult(result.value, args...), nil
	}
	code := unfinished{
		what:     "function " + function.Name,
		remedy:   "stub the function " + function.Name + " in the settings",
		setting:  value.Setting{Section: "stubs.functions", Key: function.Name, Value: "VALUE"},
		args:     args,
		hasBlock: block != nil,
	}
	if result.abort == nil {
		return value.MarkResult(attributed(result.value, code), args...), nil
	}
	code.reach = s.loader.reachOf(s.reads, parsecache.Ruby, function.File, s.loader.load(s.reads, function).libraries...)
	return unknownFor(call.scope, result.abort, code), nil
}

// prepare loads a function before its first call, so that the call can be replayed without skipping the load.
func (s *Session) prepare(scope Scope, function *Function) outcome {
	if s.functions[function] != nil {
		return outcome{}
	}
	return s.run(scope, ruby.MaxSteps, nil, func(Scope) value.Value {
		s.instance(function)
		return value.Undef
	})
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
	if companion := s.companion(text); companion != nil && !scope.HasFunction(text) {
		return s.callLegacy(companion, scope, s.legacyArguments(s.toValues(args)))
	}
	s.writeBack()
	before := s.steps
	result := s.result(scope.Call(text, s.toValues(args), s.toBlock(block)))
	s.vm.Spend((s.steps - before) / nestedStepsPerStep)
	return result
}

// nestedStepsPerStep is the rate at which Ruby pays for the Ruby that it calls through the compiler. It must pay
// something, or a loop around a slow function would never be stopped. It cannot pay in full, since a function that
// includes a role runs all the Ruby of a compile.
const nestedStepsPerStep = 16
