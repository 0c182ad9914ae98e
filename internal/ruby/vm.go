package ruby

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"puppet-impact/internal/base/regex"
	"puppet-impact/internal/base/value"
)

// Host connects a VM to its surroundings. Any field may be nil.
type Host struct {
	// Require handles require, and require_relative when from is the name of the calling Program. It returns what
	// require returns, raises LoadError, or aborts.
	Require func(vm *VM, name, from string) bool
	// FileName returns __FILE__ for the name of a Program, which serves as it is without this hook.
	FileName func(vm *VM, name string) string
	// Platform returns RUBY_ENGINE or RUBY_PLATFORM. Without it they are those of C Ruby on Linux.
	Platform func(vm *VM, constant string) Value
	// HasPsych3 reports whether the YAML library is that of a Ruby before 3.1. Without it the answer is no.
	HasPsych3 func(vm *VM) bool
	// Wrap converts a Puppet value that has no plain Ruby form: a type, Sensitive, Deferred or a rich value.
	Wrap func(vm *VM, v value.Value) Value
	// Unwrap converts a Ruby value that has no plain Puppet form, such as an *Object or a Symbol, or returns nil.
	Unwrap func(vm *VM, v Value) value.Value
}

// HasPsych3 reports whether the YAML library is that of a Ruby before 3.1.
func (vm *VM) HasPsych3() bool { return vm.host.HasPsych3 != nil && vm.host.HasPsych3(vm) }

// The budgets of one outermost call of Protect.
const (
	// A step is a call or a turn of a loop. Making 16 bytes of text or one element costs a step too, which bounds memory.
	MaxSteps     = 20_000_000
	bytesPerStep = 16
	maxDepth     = 10_000
)

// VM runs Ruby for one node, on one goroutine.
type VM struct {
	// Data is for the embedder: it is how a method written in Go finds the node's state.
	Data any
	host *Host
	// LacksCode says that the real Ruby has loaded code which this one has not. A missing constant, or a missing
	// method of an object, then aborts. Raising an error would let a rescue turn it into a refusal.
	LacksCode bool

	frame     *frame
	spare     []*frame
	room      []Value
	steps     int
	depth     int
	protected bool

	state

	// patches holds this VM's changes to classes that it does not own. redefined names the methods among them, and
	// remixed says that they include modules.
	patches   map[*Class]*tables
	redefined map[string]bool
	remixed   bool
	// patchedNames has the bit of each method and value in patches. The caches that all VMs share do not serve
	// those names, nor any once remixed is set.
	patchedNames uint64
	// recentMethods takes the place of those caches. It is nil until a call needs it.
	recentMethods *[64]foundMethod
	copies        map[any]any
	imported      map[*Unit]bool
	features      map[string]bool
	globals       *variables
	main          *Object

	// tainted is set once a secret or an unknown has come in; until then no call needs to look for one.
	tainted bool
	// inSecret is set while a method written in Go works on a secret.
	inSecret      bool
	secretSymbols map[Symbol]bool
	// secretNames is set once a secret has named a method or a constant, which any later message may repeat.
	secretNames bool
	// SecretsLost is set when a secret becomes a number, which carries no mark. Any text that the running code makes
	// may then be secret. The embedder clears it.
	SecretsLost bool
	// seenTwice holds the embedder's collections that a result has shown to be one object in two places.
	seenTwice map[value.Value]bool

	// lastMisses holds, for a pattern, the last text that it did not match.
	lastMisses map[*regex.Regexp]string

	handling   *Object // $!
	catchTags  []Value
	inspecting []Value
}

// New returns a VM in which no code has run. host may be nil.
func New(host *Host) *VM {
	booted.Do(boot)
	if host == nil {
		host = &Host{}
	}
	return &VM{host: host, steps: MaxSteps, state: state{current: epoch{id: 1}, epochs: 1}}
}

// Error is a Ruby exception that nothing rescued.
type Error struct {
	Exception *Object
	// Message keeps its secrets; Error masks them.
	Message *value.String
	// File and Line say where it was raised. File is the name of a Program.
	File string
	Line int
	// Method and Receiver are those of a call of a method that does not exist, and are otherwise empty.
	Method   string
	Receiver Value
}

func (e *Error) Error() string { return e.Message.Masked() }

// Abort says that the code cannot be run here, although real Ruby might run it.
type Abort struct {
	// Reason holds no secret.
	Reason string
	// Unknown is set if the reason is that the code needed to know this value.
	Unknown *value.Unknown
	// Exhausted is set if the reason is that the code has used up its steps.
	Exhausted bool
	File      string
	Line      int
}

func (a *Abort) Error() string { return a.Reason }

func dependsOn(u *value.Unknown) *Abort {
	return &Abort{Reason: "it depends on a value that is not known", Unknown: u}
}

// CannotRun aborts. The reason must hold no secret.
func (vm *VM) CannotRun(format string, args ...any) {
	if vm.secretNames {
		format = strings.ReplaceAll(format, "%s", "%.0s"+value.Mask)
	}
	panic(&Abort{Reason: fmt.Sprintf(format, args...)})
}

// Spend charges steps to the budget. A method that works or allocates in proportion to a number calls it first.
func (vm *VM) Spend(steps int) {
	vm.steps -= steps
	if vm.steps < 0 || steps < 0 {
		vm.exhausted()
	}
}

func (vm *VM) exhausted() {
	vm.steps = -1
	panic(&Abort{Reason: fmt.Sprintf("it takes more than %d million steps, or too much memory", MaxSteps/1_000_000), Exhausted: true})
}

func (vm *VM) spendBytes(n int) { vm.Spend(1 + n/bytesPerStep) }

func (vm *VM) descend(levels int) {
	vm.Spend(1)
	vm.depth += levels
	if vm.depth > maxDepth {
		vm.CannotRun("its calls or its data nest too deeply")
	}
}

// nest bounds a recursion over data, which may hold itself. Use it as `defer vm.nest()()`.
func (vm *VM) nest() func() {
	vm.descend(4)
	return func() { vm.depth -= 4 }
}

// Nested runs one level of a recursion over Ruby data, and aborts if it goes too deep.
func (vm *VM) Nested(level func()) {
	defer vm.nest()()
	level()
}

// Position returns the Program and the line that are running.
func (vm *VM) Position() (file string, line int) {
	if vm.frame == nil {
		return "", 0
	}
	return vm.frame.fn.file, int(vm.frame.line)
}

// try runs body and returns what it panicked with, or nil. Panicking again outside the deferred function lets the
// stack unwind, which keeps a panic through many levels linear.
func (vm *VM) try(body func()) (thrown any) {
	frame := vm.frame
	depth := vm.depth
	inSecret := vm.inSecret
	defer func() {
		thrown = recover()
		if thrown == nil {
			return
		}
		if bug, ok := thrown.(runtime.Error); ok {
			// The stack is unwound before anyone reports the bug, so it goes along.
			thrown = internalError(fmt.Sprintf("%v, in the Ruby interpreter:\n%s", bug, debug.Stack()))
		}
		if abort, ok := thrown.(*Abort); ok && abort.File == "" {
			abort.File, abort.Line = vm.Position()
		}
		vm.frame = frame
		vm.depth = depth
		vm.inSecret = inSecret
	}()
	body()
	return nil
}

// internalError is the panic for a Go runtime error. Nothing in this package stops it.
type internalError string

// Protect runs body, and returns an *Error if an exception ends it, or an *Abort. Calls may nest; the outermost
// starts fresh budgets. A panic that is not the interpreter's own passes through.
func (vm *VM) Protect(body func()) error {
	outermost := !vm.protected
	if outermost {
		vm.protected = true
		vm.steps = MaxSteps
		defer func() {
			vm.protected = false
			vm.handling = nil
		}()
	}
	thrown := vm.try(body)
	switch thrown := thrown.(type) {
	case nil:
		return nil
	case *Abort:
		return thrown
	case raised:
		return vm.describe(thrown.exception)
	case jump:
		if outermost {
			return &Abort{Reason: "a block leaves a method that has already returned"}
		}
	}
	panic(thrown)
}

func (vm *VM) describe(exception *Object) error {
	state := exceptionState(exception)
	e := &Error{Exception: exception, File: state.file, Line: state.line, Message: value.Str(ClassOf(exception).name)}
	if state.method != "" {
		e.Method = state.method
		e.Receiver = state.subject
	}
	thrown := vm.try(func() {
		switch message := vm.ToS(vm.Call(exception, "message")).export().(type) {
		case *value.String:
			e.Message = message
		default:
			e.Message = value.Str(value.Display(message))
		}
	})
	if bug, ok := thrown.(internalError); ok {
		panic(bug)
	}
	return e
}

// Resume carries on with an error that Protect returned, as if it had not been caught.
func (vm *VM) Resume(err error) {
	if e, ok := err.(*Error); ok { //nolint:errorlint // a wrapped error is no longer the same exception
		panic(raised{e.Exception})
	}
	panic(err)
}

// Provide records that a feature is loaded, and reports whether that is news. A Require hook calls it, and then
// runs the file in a Load that writes the feature's name.
func (vm *VM) Provide(feature string) bool {
	vm.NoteRead(feature)
	if vm.features[feature] {
		return false
	}
	put(&vm.features, feature, true)
	return true
}
