package ruby

import (
	"fmt"
	"strings"

	"puppet-impact/internal/base/coverage"
	"puppet-impact/internal/ruby/parser"
)

// Program is compiled code. It is immutable.
type Program struct {
	main *function
	// invalid is a syntax error that only compiling shows. Running the program raises it.
	invalid     string
	invalidLine int32
}

// EmbeddedPrefix starts the name of a program that stands in for a library, and has only some of its forms.
const EmbeddedPrefix = "<built-in "

// IsEmbedded reports whether a position's file is such a program rather than the user's code.
func IsEmbedded(file string) bool { return strings.HasPrefix(file, EmbeddedPrefix) }

// Compile compiles a parsed program or template. name is its __FILE__, and names it in errors.
func Compile(name string, file *parser.File) *Program { return CompileWatched(name, file, nil) }

// CompileWatched is Compile for code whose coverage is recorded. unitAt registers each node that has an extent.
func CompileWatched(name string, file *parser.File, unitAt func(coverage.Span) *coverage.Unit) *Program {
	c := &compiler{name: name, file: file, program: &Program{}, unitAt: unitAt}
	c.program.main = c.function(file.Body, nil, file.Body, false)
	return c.program
}

// compiler turns each node into a closure, once, with its variables resolved to slots.
type compiler struct {
	name    string
	file    *parser.File
	program *Program
	// unitAt is nil unless the file's coverage is recorded.
	unitAt func(coverage.Span) *coverage.Unit
	// work counts the nodes compiled. The scope in `A::B ||= 1` is compiled more than once, so nesting multiplies it.
	work int
	*scope
}

const maxWork = 2_000_000

// scope is the function being compiled.
type scope struct {
	fn     *function
	params *parser.Node
	method bool
	slots  map[string]int
	outer  *scope // set for a block
	// running is set for a function whose frame exists already, so that it can have no more variables.
	running bool
	// pending holds the jumps by which the code compiled so far may return nil.
	pending jumpKind
	// escapes counts the places that panic with an escape to this function's frame.
	escapes         int
	loops, handlers int
	depth           int
}

type node = parser.Node

func (c *compiler) function(at, params, body *node, block bool) *function {
	fn := &function{file: c.name, line: at.Line}
	enclosing := c.scope
	c.scope = &scope{fn: fn, params: params, method: at.Kind == parser.Def, slots: map[string]int{}}
	if block {
		c.outer = enclosing
		enclosing.fn.captured = true
	}
	if params != nil {
		c.signature(params)
	}
	fn.body = c.region(body)
	fn.weight = 1 + fn.weight/8
	fn.breaks = c.pending&jumpBreak != 0
	c.scope = enclosing
	return fn
}

func (c *compiler) refuse(n *node, message string) code {
	if c.program.invalid == "" {
		c.program.invalid = message
		c.program.invalidLine = n.Line
	}
	return constant(Nil)
}

func unsupported(n *node, what string) code {
	line := n.Line
	return func(f *frame) Value {
		f.line = line
		f.vm.CannotRun("%s is not supported", what)
		return nil
	}
}

func constant(v Value) code { return func(*frame) Value { return v } }

// expr compiles n to code that never returns nil.
func (c *compiler) expr(n *node) code {
	outer := c.pending
	c.pending = 0
	body := c.stmt(n)
	jumps := c.pending != 0
	c.pending |= outer
	if !jumps {
		return body
	}
	c.escapes++
	return func(f *frame) Value {
		v := body(f)
		if v == nil {
			f.vm.Spend(20)
			panic(escape{f})
		}
		return v
	}
}

func (c *compiler) exprs(nodes []*node) []code {
	codes := make([]code, len(nodes))
	for i, n := range nodes {
		codes[i] = c.expr(n)
	}
	return codes
}

// region compiles the body of something that handles jumps, so that all of them reach it as nil.
func (c *compiler) region(n *node) code {
	before := c.escapes
	body := c.stmt(n)
	if c.escapes == before {
		return body
	}
	return func(f *frame) (v Value) {
		thrown := f.vm.try(func() { v = body(f) })
		if e, ok := thrown.(escape); thrown != nil && (!ok || e.frame != f) {
			panic(thrown)
		}
		return v
	}
}

// stmt compiles n, which may be nil, to code that returns nil for a jump.
func (c *compiler) stmt(n *node) code {
	if n == nil {
		return constant(Nil)
	}
	return c.watched(n, c.construct(n))
}

// watched makes the code of a node mark the node's unit, if it has one.
func (c *compiler) watched(n *node, body code) code {
	if c.unitAt == nil || n.Start >= n.End {
		return body
	}
	unit := c.unitAt(coverage.Span{Start: int(n.Start), End: int(n.End)})
	return func(f *frame) Value {
		unit.MarkRun()
		return body(f)
	}
}

func (c *compiler) construct(n *node) code {
	c.work++
	if c.work > maxWork {
		return unsupported(n, "code this large")
	}
	c.depth++
	defer func() { c.depth-- }()
	c.fn.weight = max(c.fn.weight, c.depth)
	switch n.Kind {
	case parser.Seq:
		return c.sequence(n.Kids)
	case parser.And, parser.Or:
		return c.logic(n)
	case parser.If:
		return c.branch(n)
	case parser.While:
		return c.while(n)
	case parser.For:
		return c.forLoop(n)
	case parser.Case:
		return c.caseOf(n)
	case parser.Begin:
		return c.begin(n)
	case parser.Return, parser.Break, parser.Next, parser.Retry:
		return c.jump(n)
	case parser.Local, parser.IVar, parser.CVar, parser.GVar, parser.Const:
		return c.variable(n)
	case parser.Assign:
		return c.assign(n)
	case parser.OpAssign:
		return c.opAssign(n)
	case parser.MatchAssign:
		return c.matchAssign(n)
	case parser.Defined:
		return c.defined(n.Kids[0])
	case parser.Call:
		return c.call(n)
	case parser.Super:
		return c.super(n)
	case parser.Yield:
		return c.yield(n)
	case parser.Lambda:
		fn := c.function(n, n.Kids[0], n.Kids[1], true)
		return func(f *frame) Value { return &Proc{fn: fn, frame: f, lambda: true} }
	case parser.Def:
		return c.def(n)
	case parser.Class, parser.Module, parser.SingletonClass:
		return c.classBody(n)
	case parser.Alias, parser.Undef:
		return c.aliasOrUndef(n)
	case parser.Unsupported:
		return unsupported(n, n.Text)
	}
	return c.literal(n)
}

func (c *compiler) sequence(nodes []*node) code {
	switch len(nodes) {
	case 0:
		return constant(Nil)
	case 1:
		return c.stmt(nodes[0])
	}
	codes := make([]code, len(nodes))
	for i, n := range nodes {
		codes[i] = c.stmt(n)
	}
	return func(f *frame) (v Value) {
		f.vm.Spend(len(codes) / 4)
		for _, next := range codes {
			if v = next(f); v == nil {
				break
			}
		}
		return v
	}
}

func (c *compiler) unexpected(n *node) code {
	return c.refuse(n, fmt.Sprintf("unexpected syntax at column %d", n.Column))
}
