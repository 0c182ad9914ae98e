package ruby

import "puppet-impact/internal/ruby/parser"

// Program is compiled code. It is immutable.
type Program struct{ main *function }

// Compile compiles a parsed program or template. name is its __FILE__, and names it in errors.
func Compile(name string, file *parser.File) *Program { return &Program{} }

// Run runs a program at the top level, as require does, and returns its last value.
func (vm *VM) Run(p *Program) Value { return nil }

// RunAs runs a program as if by eval in a method of self. The value of a template is its text.
func (vm *VM) RunAs(p *Program, self Value) Value { return nil }

// Proc is a block or a lambda.
type Proc struct {
	header
	fn     *function
	frame  *frame
	native func(vm *VM, args []Value) Value
	lambda bool
}

// Parameter is a parameter, as Method#parameters describes it.
type Parameter struct {
	// Kind is "req", "opt", "rest", "keyreq", "key", "keyrest" or "block".
	Kind string
	Name string
}

// NewProc returns a block written in Go.
func NewProc(body func(vm *VM, args []Value) Value) *Proc { return &Proc{native: body} }

// WithParameters gives a block written in Go the parameters and the arity that Ruby code sees.
func (p *Proc) WithParameters(parameters []Parameter) *Proc { return p }

// Parameters returns the parameters, as they would be for a lambda.
func (p *Proc) Parameters() []Parameter { return nil }

// Yield calls a block, and raises LocalJumpError if it is nil.
func (vm *VM) Yield(block *Proc, args ...Value) Value { return nil }

// InstanceExec calls a block with another self.
func (vm *VM) InstanceExec(self Value, block *Proc, args ...Value) Value { return nil }

// ClassExec calls a block as the body of class: it is self, and def defines its instance methods.
func (vm *VM) ClassExec(class *Class, block *Proc, args ...Value) Value { return nil }

// Equal is Ruby's ==.
func (vm *VM) Equal(a, b Value) bool { return false }

// Compare is Ruby's <=>, and raises ArgumentError if a and b have no order.
func (vm *VM) Compare(a, b Value) int { return 0 }

// Each visits the items of anything that has each, until visit returns false.
func (vm *VM) Each(collection Value, visit func(Value) bool) {}

// NewEnumerator returns what a method that needs a block returns without one.
func NewEnumerator(receiver Value, method string, args ...Value) Value { return nil }

// MatchData is a MatchData.
type MatchData struct{ subject *String }

type function struct {
	file       string
	parameters []Parameter
}
type lexical struct{}
type jump interface{ isJump() }
type frame struct {
	vm     *VM
	fn     *function
	self   Value
	locals []Value
	parent *frame
	block  *Proc
	line   int32
}

func defineCore() {}

func (vm *VM) invokeRuby(m *Method, self Value, args []Value, block *Proc) Value { return nil }
