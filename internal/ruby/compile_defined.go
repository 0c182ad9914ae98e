package ruby

import "puppet-impact/internal/ruby/parser"

var definedWords = map[parser.Kind]string{
	parser.Local: "local-variable", parser.IVar: "instance-variable", parser.CVar: "class variable",
	parser.GVar: "global-variable", parser.Const: "constant", parser.Call: "method", parser.Yield: "yield",
	parser.Super: "super", parser.Self: "self", parser.Nil: "nil", parser.True: "true", parser.False: "false",
	parser.Assign: "assignment", parser.OpAssign: "assignment",
}

func (c *compiler) defined(n *node) code {
	for n.Kind == parser.Seq && len(n.Kids) == 1 {
		n = n.Kids[0]
	}
	word := definedWords[n.Kind]
	test := c.isDefined(n)
	if word == "" {
		word = "expression"
	}
	return func(f *frame) Value {
		found := false
		thrown := f.vm.try(func() { found = test(f) })
		if _, ok := thrown.(raised); thrown != nil && !ok {
			panic(thrown)
		}
		if !found {
			return Nil
		}
		return NewString(word)
	}
}

func (c *compiler) isDefined(n *node) func(*frame) bool {
	switch n.Kind {
	case parser.IVar, parser.CVar, parser.GVar, parser.Const:
		find := c.probe(n)
		return func(f *frame) bool { return find(f) != nil }
	case parser.Yield:
		return func(f *frame) bool { return f.home().block != nil }
	case parser.Super:
		return func(f *frame) bool {
			_, next := f.superMethod()
			return next != nil
		}
	case parser.Call:
		if n.Block() == nil {
			return c.isCallDefined(n)
		}
	}
	return func(*frame) bool { return true }
}

func (c *compiler) isCallDefined(n *node) func(*frame) bool {
	var operands []func(*frame) bool
	for _, operand := range n.Kids {
		// Evaluating a receiver that is a call tests it as well, and compiling it twice would be quadratic.
		if operand != nil && (operand != n.Receiver() || operand.Kind != parser.Call) {
			operands = append(operands, c.isDefined(operand))
		}
	}
	receiver := c.receiver(n)
	name := n.Text
	onSelf := n.Receiver() == nil
	return func(f *frame) bool {
		for _, defined := range operands {
			if !defined(f) {
				return false
			}
		}
		return f.vm.respondsTo(receiver(f), name, onSelf)
	}
}
