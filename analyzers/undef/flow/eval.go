package flow

import (
	"strconv"
	"strings"

	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/syntax"
)

func (a *analysis) block(b *syntax.Block) value {
	if b == nil || len(b.Statements) == 0 {
		return a.constant(Undef, "")
	}
	var last value
	for _, statement := range b.Statements {
		last = a.eval(statement)
	}
	return last
}

func (a *analysis) evalAll(list []syntax.Expr) []value {
	values := make([]value, len(list))
	for i, e := range list {
		values[i] = a.eval(e)
	}
	return values
}

func (a *analysis) eval(e syntax.Expr) value {
	switch e := e.(type) {
	case *syntax.Variable:
		return a.read(e)
	case *syntax.Interpolation:
		return a.interpolation(e)
	case *syntax.Resource, *syntax.Relationship:
		// They give another class no variable, and seldom fail it.
		if !a.silent {
			outer := a.inMessage
			a.inMessage = outer || isNotify(e)
			a.children(e)
			a.inMessage = outer
		}
		return a.opaque(a.fresh(), Other|Array)
	case *syntax.Array:
		return a.derive("array", Array, a.evalAll(e.Elements)...)
	case *syntax.Access:
		return a.access(e)
	case *syntax.Assignment:
		v, undefStrings := a.evalHeld(e.Value)
		a.assign(e.Target, v, undefStrings)
		return v
	case *syntax.Unary:
		if e.Op == syntax.OpNot {
			return a.boolean(a.not(a.truth(a.eval(e.X))))
		}
		return a.derive(e.Op.String(), Any&^Undef, a.eval(e.X))
	case *syntax.Binary:
		return a.binary(e)
	case *syntax.Call:
		return a.call(e)
	case *syntax.If:
		return a.conditional(e)
	case *syntax.Case:
		return a.caseExpression(e)
	case *syntax.Selector:
		return a.selector(e)
	case *syntax.Render:
		a.render(e)
	case *syntax.NodeDefinition:
		a.nested(func() { a.block(e.Body) })
	case syntax.Definition:
	case *syntax.Hash:
		return a.hash(e)
	default:
		return a.literal(e)
	}
	return a.constant(Undef, "")
}

func isNotify(e syntax.Expr) bool {
	resource, ok := e.(*syntax.Resource)
	if !ok {
		return false
	}
	name, _ := index.Literal(resource.Type)
	return name == "notify"
}

func (a *analysis) literal(e syntax.Expr) value {
	switch e := e.(type) {
	case *syntax.Undef:
		return a.traced(Undef, a.origin(Assigned, e, ""))
	case *syntax.String:
		if e.Value == "" {
			return a.traced(String, a.origin(Assigned, e, ""))
		}
		return a.constant(String, e.Value)
	case *syntax.Name:
		return a.constant(String, e.Value)
	case *syntax.Bool:
		return a.constant(Boolean, boolText(e.Value))
	case *syntax.Int:
		return a.constant(Integer, strconv.FormatInt(e.Value, 10))
	case *syntax.TypeName, *syntax.Regex, *syntax.Float, *syntax.Default:
		return a.opaque(a.intern(a.source.Source(e)), Other|Float)
	}
	a.children(e)
	return a.opaque(a.fresh(), Other|Array|String)
}

// children follows the expressions below a node whose own meaning does not matter.
func (a *analysis) children(n syntax.Node) {
	syntax.Children(n, func(child syntax.Node) {
		switch child := child.(type) {
		case *syntax.String, *syntax.Name, *syntax.Bool, *syntax.Int, *syntax.Undef, *syntax.TypeName:
		case syntax.Expr:
			a.eval(child)
		case *syntax.ResourceBody:
			a.resourceBody(child)
		default:
			a.children(child)
		}
	})
}

// nested follows code that has a scope of its own and may not run, so that its failing proves nothing.
func (a *analysis) nested(follow func()) {
	outer := a.scope
	alive := a.alive
	a.scope = newScope(outer)
	follow()
	a.scope = outer
	a.alive = alive
}

func (a *analysis) interpolation(e *syntax.Interpolation) value {
	var text strings.Builder
	ids := make([]identity, len(e.Parts))
	constant := true
	empty := never
	for i, part := range e.Parts {
		v := a.eval(part)
		a.interpolate(v, Use{Kind: Interpolated, Node: part, Name: nameOf(part), Before: textAt(e.Parts, i-1), After: textAt(e.Parts, i+1)})
		if len(e.Parts) == 1 {
			empty = a.where(v, func(alt alternative) formula { return known(alt.isTracedUndef()) })
		}
		piece, ok := v.only()
		text.WriteString(piece)
		ids[i] = v.id
		constant = constant && ok && text.Len() < maxText
	}
	if constant {
		return a.constant(String, text.String())
	}
	whole := a.opaque(a.intern("string", ids...), String)
	if empty == never {
		return whole
	}
	v := value{id: whole.id}
	a.merge(&v, empty, a.traced(String, a.origin(Assigned, e, "")))
	a.merge(&v, a.not(empty), whole)
	return v
}

// maxText bounds the strings that are worked out. They serve as names of templates.
const maxText = 1024

// Adjacent stands for an expression next to an interpolated value, in Use.Before and Use.After.
const Adjacent = "\x00"

func textAt(parts []syntax.Expr, i int) string {
	if i < 0 || i >= len(parts) {
		return ""
	}
	switch part := parts[i].(type) {
	case *syntax.String:
		return part.Value
	case *syntax.Text:
		return part.Value
	}
	return Adjacent
}

func (a *analysis) render(e *syntax.Render) {
	use := Use{Kind: Interpolated, Node: e.X, Name: nameOf(e.X)}
	use.Before, use.After = around(a.source.Text, e.Start)
	a.interpolate(a.eval(e.X), use)
}

// around returns the text of a template's line on either side of the tag that holds an offset.
func around(template string, offset int) (before, after string) {
	const reach = 200
	before = template[max(0, offset-reach):offset]
	after = template[offset:min(len(template), offset+reach)]
	if !strings.HasPrefix(after, "<%") {
		before = before[:max(0, strings.LastIndex(before, "<%"))]
	}
	_, after, _ = strings.Cut(after, "%>")
	after, _, _ = strings.Cut(after, "\n")
	if strings.HasPrefix(after, "<%") {
		after = Adjacent
	}
	if strings.HasSuffix(before, "%>") {
		return Adjacent, after
	}
	return before[strings.LastIndexByte(before, '\n')+1:], after
}

// nameOf returns the name of a variable, and "" for any other expression.
func nameOf(e syntax.Expr) string {
	if v, ok := e.(*syntax.Variable); ok {
		return v.Name
	}
	return ""
}

// need reports a value that may be undef where that fails the compile.
func (a *analysis) need(v value, e syntax.Expr, operation string) {
	a.reportTraced(v, Undef, Use{Kind: Indexed, Node: e, Name: nameOf(e), Operation: operation})
}

func (a *analysis) binary(e *syntax.Binary) value {
	left := a.eval(e.Left)
	switch e.Op {
	case syntax.OpAnd, syntax.OpOr:
		goesOn := a.truth(left)
		if e.Op == syntax.OpOr {
			goesOn = a.not(goesOn)
		}
		right := a.under(goesOn, func() value { return a.eval(e.Right) })
		return a.boolean(a.ite(goesOn, a.truth(right), known(e.Op == syntax.OpOr)))
	case syntax.OpMatch:
		return a.boolean(a.matches(left, e.Right, true))
	case syntax.OpNotMatch:
		return a.boolean(a.not(a.matches(left, e.Right, true)))
	case syntax.OpIn:
		if list, ok := e.Right.(*syntax.Array); ok {
			return a.boolean(a.equalsAny(left, list))
		}
	}
	return a.operation(e, left, a.eval(e.Right))
}

func (a *analysis) equalsAny(v value, list *syntax.Array) formula {
	f := never
	for _, element := range a.evalAll(list.Elements) {
		f = a.or(f, a.equal(v, element))
	}
	return f
}

func (a *analysis) operation(e *syntax.Binary, left, right value) value {
	less := func(x, y value) formula { return a.truth(a.derive("<", Boolean, x, y)) }
	switch e.Op {
	case syntax.OpEqual:
		return a.boolean(a.equal(left, right))
	case syntax.OpNotEqual:
		return a.boolean(a.not(a.equal(left, right)))
	case syntax.OpIn:
		return a.derive("in", Boolean, left, right)
	}
	a.need(left, e.Left, e.Op.String())
	switch e.Op {
	case syntax.OpLess:
		return a.boolean(less(left, right))
	case syntax.OpGreaterEqual:
		return a.boolean(a.not(less(left, right)))
	case syntax.OpGreater:
		return a.boolean(less(right, left))
	case syntax.OpLessEqual:
		return a.boolean(a.not(less(right, left)))
	}
	return a.derive(e.Op.String(), Any&^Undef&^Boolean, left, right)
}
