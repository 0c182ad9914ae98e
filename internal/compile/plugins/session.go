package plugins

import (
	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/ruby"
)

// Session runs Ruby for one compile, on one goroutine. Nothing that Ruby changes outlives it.
type Session struct {
	loader *Loader
	reads  *trace.Set
	vm     *ruby.VM
	// scope is that of the innermost call. It is nil while a file is loaded for all nodes.
	scope Scope
	// steps counts those of all runs, replayed ones included.
	steps int

	loadedCode
	writeBacks
	failures
	backendCaches
	agentSide

	// uses and recorder serve replays. The recorder is that of the innermost run, if it is being recorded.
	uses     map[*files.Blob]*fileUse
	recorder *recorder
}

// Steps returns how many steps of Ruby the compile has taken. A replayed run counts as it did when it ran.
func (s *Session) Steps() int { return s.steps }

// SeenTwice returns the arrays and hashes of which Ruby has shown, as an anchor in YAML does, that they are one object in two places.
func (s *Session) SeenTwice() map[value.Value]bool { return s.vm.SeenTwice() }

// NewSession returns a session that records what it reads in reads. It is cheap.
func (l *Loader) NewSession(reads *trace.Set) *Session {
	s := &Session{loader: l, reads: reads, vm: ruby.New(host)}
	s.vm.Data = s
	return s
}

var host = &ruby.Host{}

func init() {
	*host = ruby.Host{Require: require, FileName: fileName, Platform: platform, HasPsych3: hasPsych3, Wrap: wrap, Unwrap: unwrap}
	ruby.Library(definePuppet)
}

func sessionOf(vm *ruby.VM) *Session {
	s, ok := vm.Data.(*Session)
	if !ok {
		vm.CannotRun("Puppet is not available here")
	}
	return s
}

// currentScope aborts outside a compile.
func currentScope(vm *ruby.VM) Scope {
	if vm.IsLoading() {
		vm.MarkUncacheable() // what the file defines may then differ from node to node
	}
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
