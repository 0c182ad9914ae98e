package compiler

import (
	"errors"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/syntax"
)

// statement is a translated statement with its syntax.
type statement struct {
	run    expr
	syntax syntax.Expr
}

func (t *translator) statements(e *syntax.Block) []statement {
	if e == nil || len(e.Statements) == 0 {
		return nil
	}
	for _, s := range e.Statements[:len(e.Statements)-1] {
		t.discard(s)
	}
	statements := make([]statement, len(e.Statements))
	for i, s := range e.Statements {
		statements[i] = statement{t.covered(s, t.expr(s)), s}
	}
	return statements
}

func (t *translator) block(e *syntax.Block) expr { return sequence(t.statements(e)) }

// sequence returns code that runs statements, and has the value of the last.
func sequence(statements []statement) expr {
	switch len(statements) {
	case 0:
		return constant(value.Undef)
	case 1:
		return statements[0].run
	}
	return func(f *frame) value.Value { return f.runEach(statements) }
}

func (f *frame) runEach(statements []statement) (last value.Value) {
	// A function or template that fails takes the statement that called it along.
	if f.c.keepsGoing && f == &f.scope.frame {
		for _, s := range statements {
			last = f.runOrPassOver(s)
		}
		return last
	}
	for i := range statements {
		last = statements[i].run(f)
	}
	return last
}

var passedOver = &value.Cause{Source: value.Skipped, What: "a value", Why: "the code that computes it fails on a probe"}

// runOrPassOver runs a statement. If that fails, its value and the variables that it assigns are unknown.
func (f *frame) runOrPassOver(s statement) (result value.Value) {
	if f.c.tolerate(func() { result = s.run(f) }) {
		return result
	}
	digest := syntax.Digest(s.syntax)
	assignedIn(s.syntax, func(name string) {
		if !f.isAssigned(name) && !isReserved(name) {
			f.define(nil, name, passedOverVariable(name, string(digest[:])))
		}
	})
	return value.NewUnknown(passedOver, string(digest[:]))
}

// passedOverVariable returns the value of a variable whose code failed. code stands for that code.
func passedOverVariable(name, code string) *value.Unknown {
	cause := *passedOver
	cause.What = "$" + name
	return value.NewUnknown(&cause, code, value.Str(name))
}

// tolerate runs code, and reports whether it succeeded. Only a probe that keeps going ever gets false.
func (c *compilation) tolerate(run func()) bool {
	if !c.keepsGoing {
		run()
		return true
	}
	err := c.guard(run)
	if err == nil {
		return true
	}
	failure, ok := errors.AsType[*Error](err)
	if !ok || failure.Code == Limit || failure.Code == Canceled {
		panic(err)
	}
	c.probe.passedOver = append(c.probe.passedOver, c.masked(failure))
	if c.partial == nil {
		c.partial = passedOver
	}
	return false
}

// discard notes that nothing uses the value of a statement.
func (t *translator) discard(e syntax.Node) {
	switch e := e.(type) {
	case *syntax.Resource:
		t.discarded[e] = true
	case *syntax.Call:
		t.discarded[e] = true
		if e.Lambda != nil && e.Lambda.Returns == nil && (e.Name == "each" || e.Name == "reverse_each" || e.Name == "with" || e.Name == "then") {
			t.discard(e.Lambda.Body)
		}
	case *syntax.Block:
		if e != nil && len(e.Statements) > 0 {
			t.discard(e.Statements[len(e.Statements)-1])
		}
	case *syntax.If:
		t.discard(e.Then)
		t.discard(e.Else)
	case *syntax.Case:
		for _, option := range e.Options {
			t.discard(option.Body)
		}
	}
}
