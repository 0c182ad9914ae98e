package compiler

import (
	"slices"

	"puppet-impact/internal/base/coverage"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/builtin"
	"puppet-impact/internal/puppet/syntax"
)

// arm is one way through an if, a case or a selector.
type arm struct {
	run expr
	// span is empty for an else or a default that is not written.
	span coverage.Span
	// givesUp says that the arm fails or leaves the body.
	givesUp bool
	// code is set for the arms that an if has written out.
	code *region
}

var noArm = arm{run: constant(value.Undef)}

// arm returns the arm that is written as whole and evaluates statements.
func (t *translator) arm(whole syntax.Node, run expr, statements ...syntax.Expr) arm {
	givesUp := slices.ContainsFunc(statements, func(statement syntax.Expr) bool {
		call, ok := statement.(*syntax.Call)
		return ok && (call.Name == "fail" || builtin.TraitsOf(call.Name).Has(builtin.Jumps))
	})
	return arm{run: t.covered(whole, run), span: coverage.Span(whole.Range()), givesUp: givesUp}
}

// preferredArm returns the arm that a probe would like to take, and why: it holds code to reach, or else it is the
// longest of those that do not give up.
func (c *compilation) preferredArm(file string, arms []arm) (best int, why priority) {
	if !c.forcesBranches() {
		return 0, noChoice
	}
	why = runsMoreCode
	for i, a := range arms {
		if slices.ContainsFunc(c.probe.Reach[file], a.span.Overlaps) {
			return i, reachesTarget
		}
		isLonger := a.span.End-a.span.Start > arms[best].span.End-arms[best].span.Start
		if a.givesUp {
			why = avoidsFailure
		} else if isLonger || arms[best].givesUp {
			best = i
		}
	}
	return best, why
}

// test is a translated condition. Where a probe has a wish, it decides the unknowns, and the result is known.
type test func(f *frame, want wish) value.Value

// test translates a condition, and hands a wish down through !, and, or, == and != to the unknowns themselves.
// So `if $a` and `unless !$a` are decided alike.
func (t *translator) test(e syntax.Expr) test {
	switch e := e.(type) {
	case *syntax.Unary:
		if e.Op == syntax.OpNot {
			operand := t.test(e.X)
			return func(f *frame, want wish) value.Value { return boolean(operand(f, want.negated()), true) }
		}
	case *syntax.Binary:
		switch e.Op {
		case syntax.OpAnd, syntax.OpOr:
			return t.logical(e)
		case syntax.OpEqual, syntax.OpNotEqual:
			return t.equality(e)
		}
	}
	plain := t.expr(e)
	return func(f *frame, want wish) value.Value {
		v := plain(f)
		if _, known := value.Truth(v); !known && want.priority != noChoice {
			return value.Bool(f.c.probe.decideTruth(v.(*value.Unknown), want))
		}
		return v
	}
}

func (t *translator) logical(e *syntax.Binary) test {
	left := t.test(e.Left)
	right := t.test(e.Right)
	unevaluated := t.region(e.Right, e.Right)
	decisive := e.Op == syntax.OpOr
	return func(f *frame, want wish) value.Value {
		first := left(f, want)
		switch isTrue, known := value.Truth(first); {
		case !known:
			return unknownBoolean(e.Op.String(), f.skipRegion(unevaluated, first))
		case isTrue == decisive:
			return value.Bool(decisive)
		}
		return boolean(right(f, want), false)
	}
}

func (t *translator) equality(e *syntax.Binary) test {
	left := t.expr(e.Left)
	right := t.expr(e.Right)
	negated := e.Op == syntax.OpNotEqual
	pos := t.pos(e)
	return func(f *frame, want wish) value.Value {
		a := left(f)
		b := right(f)
		f.c.scan(pos, min(sizeOf(a), sizeOf(b)))
		result := equal(a, b)
		if unknown, ok := result.(*value.Unknown); ok && want.priority != noChoice {
			if negated {
				want = want.negated()
			}
			result = value.Bool(f.c.probe.decideEqual(a, b, unknown, want))
		}
		return boolean(result, negated)
	}
}

func (t *translator) conditional(e *syntax.If) expr {
	condition := t.test(e.Condition)
	arms := []arm{t.arm(e.Then, t.block(e.Then), e.Then.Statements...), noArm}
	branches := t.region(e, e.Then)
	arms[0].code = t.region(e.Then, e.Then)
	if e.Else != nil {
		arms[1] = t.arm(e.Else, t.block(e.Else), e.Else.Statements...)
		arms[1].code = t.region(e.Else, e.Else)
		branches.code = append(branches.code, e.Else)
	}
	if e.Unless {
		slices.Reverse(arms)
	}
	file := t.file.Path
	return func(f *frame) (result value.Value) {
		outer := f.match
		preferred, why := f.c.preferredArm(file, arms)
		unsureAnswers := f.c.unsureAnswers
		inCondition := f.c.inCondition
		f.c.inCondition = true
		decider := condition(f, wish{preferred == 0, why})
		f.c.inCondition = inCondition
		isTrue, known := value.Truth(decider)
		taken := 1
		if isTrue {
			taken = 0
		}
		if !known {
			result = f.skipRegion(branches, decider)
		} else {
			if other := arms[1-taken].code; other != nil && f.c.unsureAnswers != unsureAnswers && f.c.probe == nil {
				f.recordOtherArm(other)
			}
			result = arms[taken].run(f)
		}
		f.match = outer
		return result
	}
}

// option is one value of a case, or one key of a selector.
type option struct {
	pattern expr
	// literal is the pattern if that is a scalar literal, and otherwise nil.
	literal value.Value
	splat   bool
	// arm is the index of the arm that it selects.
	arm int
}

// choice is a case or a selector.
type choice struct {
	options []option
	arms    []arm
	// fallback is the index of the arm for when no option matches, or -1.
	fallback int
	branches *region
}

func (t *translator) addArm(c *choice, whole syntax.Node, a arm, patterns ...syntax.Expr) {
	for _, pattern := range patterns {
		if _, isDefault := pattern.(*syntax.Default); isDefault {
			c.fallback = len(c.arms)
		} else {
			c.options = append(c.options, option{t.expr(pattern), literal(pattern), isSplat(pattern), len(c.arms)})
		}
	}
	c.arms = append(c.arms, a)
	c.branches.code = append(c.branches.code, whole)
}

func (t *translator) caseOf(e *syntax.Case) expr {
	c := &choice{fallback: -1, branches: t.region(e)}
	for _, branch := range e.Options {
		t.addArm(c, branch, t.arm(branch, t.block(branch.Body), branch.Body.Statements...), branch.Values...)
	}
	if c.fallback < 0 {
		c.fallback = len(c.arms)
		c.arms = append(c.arms, noArm)
	}
	return c.on(t.expr(e.Subject))
}

func (t *translator) selector(e *syntax.Selector) expr {
	c := &choice{fallback: -1, branches: t.region(e)}
	for _, branch := range e.Options {
		t.addArm(c, branch, t.arm(branch, t.expr(branch.Value), branch.Value), branch.Key)
	}
	c.branches.mayMatchNothing = c.fallback < 0
	return c.on(t.expr(e.Subject))
}

func (c *choice) on(subject expr) expr {
	return func(f *frame) value.Value {
		outer := f.match
		result := c.choose(f, subject(f))
		f.match = outer
		return result
	}
}

func (c *choice) choose(f *frame, subject value.Value) value.Value {
	pos := c.branches.pos
	preferred, why := f.c.preferredArm(c.branches.t.file.Path, c.arms)
	if why != noChoice {
		c.settleSubject(f, subject, preferred, why)
	}
	for i := range c.options {
		o := &c.options[i]
		var matched value.Value
		pattern := o.pattern(f)
		if o.splat {
			patterns := pattern.(*value.Array).Items
			matched = some(len(patterns), func(i int) value.Value { return f.matches(pos, subject, patterns[i]) })
		} else {
			matched = f.matches(pos, subject, pattern)
		}
		if unknown, ok := matched.(*value.Unknown); ok {
			want := wish{o.arm == preferred, why}
			switch {
			case why == noChoice:
				return f.skipRegion(c.branches, value.NewArray(subject, matched))
			case pattern.Kind() <= value.KindString:
				matched = value.Bool(f.c.probe.decideEqual(subject, pattern, unknown, want))
			default:
				matched = value.Bool(f.c.probe.decideTruth(unknown, want))
			}
		}
		if matched == value.True {
			return c.arms[o.arm].run(f)
		}
	}
	if c.fallback < 0 {
		f.c.refuse(pos, "no option of the selector matches %s, and it has no default", value.Inspect(subject))
	}
	return c.arms[c.fallback].run(f)
}

// settleSubject tries to give an unknown subject the value that selects the preferred arm, before any other
// option has had its turn.
func (c *choice) settleSubject(f *frame, subject value.Value, preferred int, why priority) {
	for _, o := range c.options {
		if o.arm != preferred || o.literal == nil {
			continue
		}
		if matched, ok := equal(subject, o.literal).(*value.Unknown); ok {
			f.c.probe.decideEqual(subject, o.literal, matched, wish{true, why})
			return
		}
	}
}
