package compiler

import (
	"errors"
	"slices"
	"strings"

	"puppet-impact/internal/base/coverage"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/compile/functions"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/internal/puppet/types"
)

// body is the translated code of a class, define, node block, function, lambda or template.
type body struct {
	layout *layout
	// size is the number of slots in a frame for it. A lambda has no frame of its own.
	size       int
	parameters []parameter
	// positions holds the index of each parameter.
	positions map[string]int
	// mixedCase says that a parameter's name has a capital, which a catalog does not keep.
	mixedCase bool
	// likelySet counts the parameters that do not default to undef.
	likelySet int
	// misplaced is a parameter without a default after one that has one, which fails a call by position.
	misplaced string
	returns   expr
	run       expr
	// prelude holds the statements of a main manifest that run before a probe's subject.
	prelude []statement
	// isPrecondition marks a manifest that a probe has added to the main ones.
	isPrecondition bool
	// unit is the whole definition, with its parameters, or nil if its file is not watched.
	unit *coverage.Unit
}

type parameter struct {
	reserved     bool
	name         string
	slot         int
	typ, initial expr
	// plainDefault is the default, if that is a scalar which needs no check against the type. Most parameters of
	// Forge modules take such a default.
	plainDefault value.Value
	rest, secret bool
	// hasConstantType says that typ can be evaluated in any frame.
	hasConstantType bool
	// defaultsToUndef says that the default is a plain undef.
	defaultsToUndef bool
	// ofResource says that the parameter is a class's or a define's, which gets a copy of its value.
	ofResource bool
	pos        *catalog.Pos
}

// containerVariables are set in every class, define and node block, in the first slots of its frame.
var containerVariables = []string{"title", "name", "module_name", "caller_module_name"}

const (
	titleSlot = iota
	nameSlot
	moduleSlot
	callerSlot
)

// body translates the definition whole, which has the variables given before its parameters.
func (t *translator) body(whole syntax.Node, given []string, params []*syntax.Param, returns syntax.Expr, code *syntax.Block) *body {
	b := &body{positions: make(map[string]int, len(params)), unit: t.unit(whole)}
	outerLayout := t.layout
	outerParameters := t.parameters
	t.parameters = make(map[string]bool, len(params))
	given = slices.Clip(given)
	for i, param := range params {
		given = append(given, param.Name)
		b.positions[param.Name] = i
		t.parameters[param.Name] = true
		b.mixedCase = b.mixedCase || strings.ToLower(param.Name) != param.Name
	}
	b.layout = t.openLayout(given, code)
	for _, param := range params {
		p := t.parameter(param, b.layout.slots[param.Name])
		if n := len(b.parameters); n > 0 && b.parameters[n-1].initial != nil && p.initial == nil && !p.rest {
			b.misplaced = p.name
		}
		if !p.defaultsToUndef {
			b.likelySet++
		}
		b.parameters = append(b.parameters, p)
	}
	t.parameters = outerParameters
	if returns != nil {
		b.returns = t.expr(returns)
	}
	b.run = t.block(code)
	b.size = t.size
	t.layout = outerLayout
	return b
}

func (t *translator) parameter(param *syntax.Param, slot int) parameter {
	p := parameter{
		name: param.Name, slot: slot, rest: param.Rest, pos: t.pos(param),
		secret: value.SecretName(param.Name), reserved: isReserved(param.Name),
	}
	if param.Type != nil {
		p.typ = t.expr(param.Type)
		_, isName := param.Type.(*syntax.TypeName)
		p.hasConstantType = isName || isConstant(param.Type)
	}
	var builtin value.Type
	if p.hasConstantType {
		builtin = t.builtinType(param.Type, p.typ)
	}
	if builtin != nil {
		p.typ = constant(builtin)
	}
	if param.Default != nil {
		p.initial = t.expr(param.Default)
		p.plainDefault = plainDefault(param, builtin)
	}
	if p.plainDefault != nil {
		// verify knows it by its identity.
		p.initial = constant(p.plainDefault)
	}
	_, p.defaultsToUndef = param.Default.(*syntax.Undef)
	return p
}

// topLevel translates the statements of a main manifest.
func (t *translator) topLevel() *body {
	t.layout = &layout{global: true}
	t.discard(t.file.Body)
	statements := t.statements(t.file.Body)
	prelude := slices.DeleteFunc(slices.Clone(statements), func(s statement) bool { return !setsUp(s.syntax) })
	return &body{layout: t.layout, size: t.size, run: sequence(statements), prelude: prelude}
}

func (p *parameter) bind(f *frame, v value.Value) value.Value {
	if p.reserved {
		f.c.refuse(p.pos, "$%s is reserved and cannot be a parameter", p.name)
	}
	if p.secret {
		v = value.MarkNamed(v)
	}
	f.c.limitValue(p.pos, v)
	if p.ofResource {
		v = f.c.copyForParameter(p.pos, v)
	}
	f.vars[p.slot] = v
	return v
}

// initialValue evaluates the default, whose matches must not reach the body.
func (p *parameter) initialValue(f *frame) value.Value {
	outer := f.match
	v := p.initial(f)
	f.match = outer
	return v
}

// mismatch says how v fails a declared type, or returns "".
func mismatch(f *frame, pos *catalog.Pos, declared expr, v value.Value) string {
	if declared == nil {
		return ""
	}
	switch t := declared(f).(type) {
	case *value.Unknown:
		f.c.Assume(value.Assume("have a type that accepts the value", value.Derive("instance of", t, v)))
	case value.Type:
		if !f.c.conforms(pos, t, v) {
			return types.Mismatch(t, v)
		}
	}
	return ""
}

// conforms reports whether v is of a type that it must have. Where that cannot be told, Puppet may
// refuse the whole catalog, so the compile ends as one past a limit.
func (c *compilation) conforms(pos *catalog.Pos, t value.Type, v value.Value) bool {
	answer := types.Check(t, v)
	if answer == types.Undecided {
		c.failf(pos, Limit, "", "a Pattern type could not be matched to its end against this value; simplify its regular expression")
	}
	if answer == types.Maybe {
		c.Assume(types.Assumption(t, v))
	}
	return answer != types.No
}

// bindInOrder gives the parameters of a function or lambda their values. Puppet ignores surplus
// arguments to a lambda, so only a function counts them.
func (b *body) bindInOrder(f *frame, pos *catalog.Pos, callee string, args []value.Value) {
	b.unit.MarkRun()
	if b.misplaced != "" {
		f.c.refuse(pos, "%s has the required parameter $%s after an optional one", callee, b.misplaced)
	}
	for i := range b.parameters {
		p := &b.parameters[i]
		var v value.Value
		switch {
		case p.rest:
			p.bindRest(f, pos, callee, args[min(i, len(args)):])
			continue
		case i < len(args):
			v = args[i]
		case p.initial != nil:
			v = p.initialValue(f)
		default:
			f.c.failf(pos, MissingParameter, p.name, "%s needs an argument for $%s", callee, p.name)
		}
		v = p.bind(f, v)
		if problem := mismatch(f, pos, p.typ, v); problem != "" {
			f.c.failf(pos, TypeMismatch, p.name, "%s: parameter '%s' %s", callee, p.name, problem)
		}
	}
}

// bindRest gives *$name the remaining arguments. Its type is that of each, unless it is an Array type.
func (p *parameter) bindRest(f *frame, pos *catalog.Pos, callee string, args []value.Value) {
	rest := value.NewArray(slices.Clone(args)...)
	if p.initial != nil && (len(args) == 0 || len(args) == 1 && args[0].Kind() == value.KindUndef) {
		initial := p.initialValue(f)
		var isArray bool
		if rest, isArray = initial.(*value.Array); !isArray {
			rest = value.NewArray(initial)
		}
	}
	checked := []value.Value{p.bind(f, rest)}
	if p.typ == nil {
		return
	}
	if t, ok := p.typ(f).(value.Type); ok && !types.IsArray(t) {
		checked = checked[0].(*value.Array).Items
	}
	for _, v := range checked {
		if problem := mismatch(f, pos, p.typ, v); problem != "" {
			f.c.failf(pos, TypeMismatch, p.name, "%s: parameter '%s' %s", callee, p.name, problem)
		}
	}
}

// fillRequired gives each parameter that has neither a value nor a default an unknown of its type.
func (b *body) fillRequired(f *frame, unknownFor func(*parameter) *value.Unknown) {
	for i := range b.parameters {
		if p := &b.parameters[i]; p.initial == nil && f.vars[p.slot] == nil {
			p.bindUnknown(f, unknownFor(p))
		}
	}
}

func (p *parameter) bindUnknown(f *frame, unknown *value.Unknown) {
	var v value.Value = unknown
	if p.typ != nil {
		if t, ok := p.typ(f).(value.Type); ok {
			v = types.UnknownInstance(t, unknown)
		}
	}
	p.bind(f, v)
}

// completeByName evaluates the defaults of the parameters that were given no value or undef, and checks
// them all. It tells took of each default, and returns the first parameter that is wrong.
func (b *body) completeByName(f *frame, took func(*parameter, value.Value)) (failure *parameter, code Code, problem string) {
	for i := range b.parameters {
		switch p := &b.parameters[i]; {
		case p.initial == nil || f.vars[p.slot] != nil && f.vars[p.slot] != value.Undef:
		case p.defaultsToUndef && !p.reserved:
			f.vars[p.slot] = value.Undef
		default:
			took(p, p.bind(f, p.initialValue(f)))
		}
	}
	for i := range b.parameters {
		p := &b.parameters[i]
		if code, problem := p.verify(f, f.vars[p.slot]); problem != "" {
			return p, code, problem
		}
	}
	return nil, "", ""
}

// verify checks a parameter that is passed by name. The agent supplies a Deferred's value, so any type takes one.
func (p *parameter) verify(f *frame, v value.Value) (Code, string) {
	if v == nil {
		return MissingParameter, "expects a value for parameter '" + p.name + "'"
	}
	if v == p.plainDefault {
		return "", ""
	}
	if problem := mismatch(f, p.pos, p.typ, v); problem != "" && v.Kind() != value.KindDeferred && !types.Tolerates(p.typ(f).(value.Type), v) {
		return TypeMismatch, "parameter '" + p.name + "' " + problem
	}
	return "", ""
}

// runCatching runs the code, and takes the value and the name of a jump that ends here.
func (b *body) runCatching(f *frame, jumps ...string) (result value.Value, ending string) {
	err := f.c.guard(func() { result = b.run(f) })
	if err == nil {
		return result, ""
	}
	if j, ok := errors.AsType[*jump](err); ok && slices.Contains(jumps, j.function) {
		return j.value, j.function
	}
	panic(err)
}

func (b *body) checkResult(f *frame, pos *catalog.Pos, callee string, result value.Value) {
	if problem := mismatch(f, pos, b.returns, result); problem != "" {
		f.c.failf(pos, TypeMismatch, "", "the value that %s returns %s", callee, problem)
	}
}

func (b *body) arity() (least, most int) {
	for i := range b.parameters {
		p := &b.parameters[i]
		if p.rest {
			return least, -1
		}
		most++
		if p.initial == nil {
			least++
		}
	}
	return least, most
}

func (c *compilation) newFrame(s *scope, b *body) *frame {
	return &frame{c: c, scope: s, vars: make([]value.Value, b.size), block: b.layout}
}

func (t *translator) functionBody(definition *syntax.Function) *body {
	return t.body(definition, nil, definition.Params, definition.Returns, definition.Body)
}

// puppetFunction returns a function that is written in Puppet. It runs in the top scope.
func puppetFunction(name string, b *body) function {
	_, most := b.arity()
	callee := "'" + name + "'"
	return func(k call) value.Value {
		c := k.f.c
		if most >= 0 && len(k.args) > most {
			c.refuse(k.pos, "%s takes at most %d arguments, not %d", callee, most, len(k.args))
		}
		if k.block != nil {
			c.refuse(k.pos, "%s takes no block", callee)
		}
		if c.forcesBranches() && c.recursesOnUnknown(name, k.args) {
			return value.Derive(name, k.args...)
		}
		c.enter(k.pos).function = name
		f := c.newFrame(c.top, b)
		b.bindInOrder(f, k.pos, callee, k.args)
		result, ending := b.runCatching(f, "return", "next")
		result = either(f.mayHaveReturned, either(f.mayHaveContinued, result))
		// Puppet does not check what return() gives.
		if ending != "return" {
			b.checkResult(f, k.pos, callee, result)
		}
		c.leave()
		return result
	}
}

// lambda is a block that is being passed to a function.
type lambda struct {
	*body
	f      *frame
	region *region
}

// Arity implements functions.Block.
func (l *lambda) Arity() (least, most int) { return l.arity() }

// Call implements functions.Block.
func (l *lambda) Call(args ...value.Value) (result value.Value, err error) {
	f := l.f
	pos := l.region.pos
	block := f.block
	match := f.match
	extras := len(f.extra)
	mayHaveContinued := f.mayHaveContinued
	f.mayHaveContinued = nil
	f.block = l.layout
	clear(f.vars[l.layout.first:][:len(l.layout.names)])
	err = f.c.guard(func() {
		f.c.tick(pos)
		l.bindInOrder(f, pos, "the lambda", args)
		result, _ = l.runCatching(f, "next")
		result = either(f.mayHaveContinued, result)
		l.checkResult(f, pos, "the lambda", result)
	})
	f.mayHaveContinued = mayHaveContinued
	f.block = block
	f.match = match
	f.extra = f.extra[:extras]
	if j, ok := err.(*jump); ok && j.function == "break" { //nolint:errorlint // guard never wraps
		return nil, functions.ErrBreak
	}
	return result, err
}
