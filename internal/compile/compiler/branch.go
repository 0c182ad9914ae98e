package compiler

import (
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/syntax"
)

func (t *translator) conditional(e *syntax.If) expr {
	condition := t.expr(e.Condition)
	then := t.covered(e.Then, t.block(e.Then))
	otherwise := constant(value.Undef)
	if e.Else != nil {
		otherwise = t.covered(e.Else, t.block(e.Else))
	}
	if e.Unless {
		then, otherwise = otherwise, then
	}
	branches := t.region(e, e.Then)
	if e.Else != nil {
		branches.code = append(branches.code, e.Else)
	}
	return func(f *frame) (result value.Value) {
		outer := f.match
		test := condition(f)
		switch isTrue, known := value.Truth(test); {
		case !known:
			result = f.skipRegion(branches, test)
		case isTrue:
			result = then(f)
		default:
			result = otherwise(f)
		}
		f.match = outer
		return result
	}
}

// option is one value of a case, or one key of a selector, with the code that it selects.
type option struct {
	pattern expr
	splat   bool
	then    expr
}

// choice is a case or a selector.
type choice struct {
	options  []option
	fallback expr
	branches *region
}

func (t *translator) addOption(c *choice, pattern syntax.Expr, then expr) {
	if _, isDefault := pattern.(*syntax.Default); isDefault {
		c.fallback = then
	} else {
		c.options = append(c.options, option{t.expr(pattern), isSplat(pattern), then})
	}
}

func (t *translator) caseOf(e *syntax.Case) expr {
	c := &choice{fallback: constant(value.Undef), branches: t.region(e)}
	for _, branch := range e.Options {
		then := t.covered(branch, t.block(branch.Body))
		for _, pattern := range branch.Values {
			t.addOption(c, pattern, then)
		}
		c.branches.code = append(c.branches.code, branch)
	}
	return c.on(t.expr(e.Subject))
}

func (t *translator) selector(e *syntax.Selector) expr {
	c := &choice{branches: t.region(e)}
	for _, branch := range e.Options {
		t.addOption(c, branch.Key, t.covered(branch, t.expr(branch.Value)))
		c.branches.code = append(c.branches.code, branch)
	}
	c.branches.mayMatchNothing = c.fallback == nil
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
		if matched == value.True {
			return o.then(f)
		} else if matched != value.False {
			return f.skipRegion(c.branches, value.NewArray(subject, matched))
		}
	}
	if c.fallback == nil {
		f.c.refuse(pos, "no option of the selector matches %s, and it has no default", value.Inspect(subject))
	}
	return c.fallback(f)
}
