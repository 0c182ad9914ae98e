package ruby

// code is a compiled piece of syntax. It returns nil when it leaves by a jump, which it has noted in the frame.
// Only code in the position of a statement may do so; compiler.expr turns the rest into panics.
type code func(*frame) Value

// function is a compiled program, class body, method or block.
type function struct {
	file   string
	line   int32
	body   code
	locals int
	// weight is how much of the depth budget a call takes, since deep syntax takes more of Go's stack.
	weight int
	// captured is set if a block may hold on to the frame.
	captured bool
	// breaks is set if a break leaves this block.
	breaks bool
	signature
}

// frame is one run of a function.
type frame struct {
	vm      *VM
	fn      *function
	self    Value
	locals  []Value
	parent  *frame // the frame that a block closes over
	lexical *lexical
	method  *Method
	block   *Proc
	match   *MatchData // $~, in a frame without a parent
	result  Value      // what the pending jump carries
	line    int32
	epoch   uint32 // that in which the frame was made
	jump    jumpKind
	lambda  bool
	// visibility is what def gives here; zero is public.
	visibility visibility
	room       [4]Value
}

// lexical is the chain of classes that code is written in.
type lexical struct {
	class *Class
	outer *lexical
	// evaluated is set for class_eval and instance_eval, which move def but not constants.
	evaluated bool
	// instance is the object of an instance_eval, whose singleton class is made only if def needs it.
	instance Value
}

var topLevel = &lexical{class: ObjectClass}

func (l *lexical) written() *lexical {
	for l.evaluated {
		l = l.outer
	}
	return l
}

func (f *frame) definee() *Class {
	if f.lexical.instance != nil {
		return f.vm.SingletonClass(f.lexical.instance)
	}
	return f.lexical.class
}

func (f *frame) home() *frame {
	for f.parent != nil {
		f = f.parent
	}
	return f
}

// givenBlock returns the block of the method that the code is written in, or nil.
func (f *frame) givenBlock() *Proc {
	home := f.home()
	if home.block != nil && home.epoch != f.vm.current.id {
		f.vm.Keep(home.block, keptByCode)
	}
	return home.block
}

type jumpKind uint8

const (
	jumpReturn jumpKind = 1 << iota
	jumpNext
	jumpBreak
	jumpRetry
)

// jump is a panic that is not an error.
type jump interface{ isJump() }

type (
	// escape carries the jump that is noted in a frame to the code that handles it.
	escape struct{ frame *frame }
	// blockBreak ends the call that was given the block fn, written in frame.
	blockBreak struct {
		frame *frame
		fn    *function
		value Value
	}
	// throw is Kernel#throw, and stops an iteration from Go.
	throw struct{ tag, value Value }
)

func (escape) isJump()     {}
func (blockBreak) isJump() {}
func (throw) isJump()      {}

// enter makes a frame for fn. leave must follow, unless a panic intervenes.
func (vm *VM) enter(fn *function, self Value, lexical *lexical) (f, caller *frame) {
	vm.descend(fn.weight)
	if last := len(vm.spare) - 1; last >= 0 {
		f = vm.spare[last]
		vm.spare = vm.spare[:last]
	} else {
		vm.Spend(8)
		f = &frame{}
	}
	f.vm = vm
	f.epoch = vm.current.id
	f.fn = fn
	f.self = self
	f.lexical = lexical
	f.line = fn.line
	if fn.locals <= len(f.room) {
		f.locals = f.room[:fn.locals]
	} else {
		vm.Spend(fn.locals / 4)
		f.locals = make([]Value, fn.locals)
	}
	caller = vm.frame
	vm.frame = f
	return f, caller
}

func (vm *VM) leave(f, caller *frame) {
	vm.frame = caller
	vm.depth -= f.fn.weight
	if !f.fn.captured {
		*f = frame{}
		vm.spare = append(vm.spare, f)
	}
}

// finish runs the body of a frame from which any jump is a return.
func (vm *VM) finish(f, caller *frame) Value {
	result := f.fn.body(f)
	if result == nil {
		result = f.result
	}
	vm.leave(f, caller)
	return result
}

func (vm *VM) invokeRuby(m *Method, self Value, args []Value, block *Proc) Value {
	if m.proc != nil {
		return vm.callProc(m.proc, binding{self: self, method: m}, args, block)
	}
	f, caller := vm.enter(m.body, self, m.lexical)
	f.method = m
	f.block = block
	f.bind(args, block, true)
	return vm.finish(f, caller)
}

// Run runs a program at the top level, as require does, and returns its last value.
func (vm *VM) Run(p *Program) Value {
	if vm.main == nil {
		vm.main = NewObject(ObjectClass, mainObject{})
	}
	vm.markKept(vm.main, keptByCode)
	return vm.run(p, vm.main, topLevel, private)
}

type mainObject struct{}

// RunAs runs a program as if by eval in a method of self. The value of a template is its text.
func (vm *VM) RunAs(p *Program, self Value) Value {
	class, ok := self.(*Class)
	if !ok {
		class = ClassOf(self)
	}
	return vm.run(p, self, &lexical{class: class, outer: topLevel}, public)
}

func (vm *VM) run(p *Program, self Value, lexical *lexical, v visibility) Value {
	f, caller := vm.enter(p.main, self, lexical)
	if p.invalid != "" {
		f.line = p.invalidLine
		vm.Raise(SyntaxError, "%s", p.invalid)
	}
	f.visibility = v
	return vm.finish(f, caller)
}

// Proc is a block or a lambda.
type Proc struct {
	header
	fn     *function
	frame  *frame
	native func(vm *VM, args []Value) Value
	lambda bool
}

// NewProc returns a block written in Go.
func NewProc(body func(vm *VM, args []Value) Value) *Proc { return &Proc{native: body} }

// WithParameters gives a block written in Go the parameters and the arity that Ruby code sees.
func (p *Proc) WithParameters(parameters []Parameter) *Proc {
	p.fn = &function{signature: signature{parameters: parameters}}
	return p
}

// Parameters returns the parameters, as they would be for a lambda.
func (p *Proc) Parameters() []Parameter {
	if p.fn == nil {
		return []Parameter{{Kind: "rest"}}
	}
	return p.fn.parameters
}

// binding is what a call of a block replaces in the block's surroundings.
type binding struct {
	self    Value
	lexical *lexical
	method  *Method
}

// Yield calls a block, and raises LocalJumpError if it is nil.
func (vm *VM) Yield(block *Proc, args ...Value) Value {
	return vm.callProc(block, binding{}, args, nil)
}

// InstanceExec calls a block with another self.
func (vm *VM) InstanceExec(self Value, block *Proc, args ...Value) Value {
	return vm.callProc(block, binding{self: self, lexical: &lexical{instance: self, evaluated: true}}, args, nil)
}

// ClassExec calls a block as the body of class: it is self, and def defines its instance methods.
func (vm *VM) ClassExec(class *Class, block *Proc, args ...Value) Value {
	return vm.callProc(block, binding{self: class, lexical: &lexical{class: class, evaluated: true}}, args, nil)
}

// callProc keeps no reference to args, so that a yield need not allocate them.
func (vm *VM) callProc(p *Proc, with binding, args []Value, block *Proc) Value {
	if p == nil {
		vm.Raise(LocalJumpError, "no block given (yield)")
	}
	if p.native != nil {
		vm.descend(1)
		result := p.native(vm, append([]Value(nil), args...))
		vm.depth--
		return result
	}
	parent := vm.ownFrame(p.frame)
	f, caller := vm.enter(p.fn, parent.self, parent.lexical)
	f.parent = parent
	f.method = with.method
	f.lambda = p.lambda || with.method != nil
	if with.self != nil {
		f.self = with.self
	} else if parent.epoch != f.epoch {
		vm.Keep(f.self, keptByCode)
	}
	if with.lexical != nil {
		with.lexical.outer, f.lexical = f.lexical, with.lexical
	}
	f.bind(args, block, f.lambda)
	result := p.fn.body(f)
	if result == nil {
		result = f.result
		if f.jump != jumpNext && !f.lambda {
			f.jumpOut()
		}
	}
	vm.leave(f, caller)
	return result
}

// jumpOut carries a break or a return out of the block that f runs.
func (f *frame) jumpOut() {
	f.vm.Spend(20)
	if f.jump == jumpBreak {
		panic(blockBreak{f.parent, f.fn, f.result})
	}
	target := f.parent
	for target.parent != nil && !target.lambda {
		target = target.parent
	}
	target.jump = jumpReturn
	target.result = f.result
	panic(escape{target})
}
