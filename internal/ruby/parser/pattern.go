package parser

import "strconv"

// A pattern has no node of its own. It becomes a condition on a hidden variable that holds the subject, and that
// condition assigns the pattern's names as it goes.

// hidden returns a new variable that no source can name.
func (p *parser) hidden() *Node {
	p.hiddenCount++
	return p.leaf(Local, p.tok.pos, "%"+strconv.Itoa(p.hiddenCount))
}

// binds is a condition that assigns and always holds.
func (p *parser) binds(target, value *Node) *Node {
	return p.node(Seq, p.tok.pos, p.node(Assign, p.tok.pos, target, value), p.node(True, p.tok.pos))
}

func (p *parser) both(conditions ...*Node) *Node {
	n := conditions[0]
	for _, next := range conditions[1:] {
		n = p.node(And, p.tok.pos, n, next)
	}
	return n
}

func (p *parser) integer(n int) *Node { return p.leaf(Int, p.tok.pos, strconv.Itoa(n)) }

func (p *parser) noMatch(subject *Node) *Node {
	pos := p.tok.pos
	return p.call(pos, nil, "raise", p.named(Const, pos, "NoMatchingPatternError", p.node(Root, pos)), p.call(pos, subject, "inspect"))
}

// match = value ("in" | "=>") top
func (p *parser) match(value *Node) *Node {
	subject := p.hidden()
	op := p.advance()
	test := p.both(p.binds(subject, value), p.topPattern(subject))
	if op.text == "in" {
		return p.node(If, op.pos, test, p.node(True, op.pos), p.node(False, op.pos))
	}
	return p.node(If, op.pos, test, nil, p.noMatch(subject))
}

// patternCase = { "in" top [ ("if" | "unless") condition ] clause } [ "else" statements ]
func (p *parser) patternCase(pos int, value *Node) *Node {
	subject := p.hidden()
	kids := []*Node{nil, nil}
	for p.is("in") {
		pos := p.advance().pos
		test := p.topPattern(subject)
		if p.accept("if") {
			test = p.both(test, p.condition())
		} else if p.accept("unless") {
			test = p.both(test, p.call(pos, p.condition(), "!"))
		}
		p.withExtent(test, pos, p.consumed)
		kids = append(kids, p.node(When, pos, p.clause(), test))
	}
	kids[1] = p.optionalBody("else")
	if kids[1] == nil {
		kids[1] = p.noMatch(subject)
	}
	return p.node(Seq, pos, p.node(Assign, pos, subject, value), p.node(Case, pos, kids...))
}

// top = pairs | pattern | items, where neither has brackets
func (p *parser) topPattern(subject *Node) *Node {
	if p.tok.kind == tLabel || p.is("**") {
		return p.hashPattern(subject)
	}
	items := p.patternItems()
	if len(items) == 1 && !items[0].splat {
		return p.both(p.binds(items[0].subject, subject), items[0].test)
	}
	return p.arrayPattern(subject, items)
}

// pattern = simple { "|" simple } [ "=>" name ]
func (p *parser) pattern(subject *Node) *Node {
	p.descend()
	defer p.ascend()
	n := p.simplePattern(subject)
	for p.accept("|") {
		n = p.node(Or, p.tok.pos, n, p.simplePattern(subject))
	}
	if p.accept("=>") {
		n = p.both(n, p.capture(subject))
	}
	return n
}

func (p *parser) capture(subject *Node) *Node {
	return p.binds(p.leaf(Local, p.tok.pos, p.parameterName("")), subject)
}

// simple = name | "^" primary | "(" pattern ")" | [ constant ] "[" items "]" | "{" pairs "}" | value
func (p *parser) simplePattern(subject *Node) *Node {
	pos := p.tok.pos
	switch {
	case p.tok.kind == tIdent:
		return p.capture(subject)
	case p.accept("^"):
		return p.call(pos, p.primary(), "===", subject)
	case p.is("("):
		return p.enclosedPattern(")", func() *Node { return p.pattern(subject) })
	case p.is("["):
		return p.enclosedPattern("]", func() *Node { return p.arrayPattern(subject, p.patternItems()) })
	case p.is("{"):
		return p.enclosedPattern("}", func() *Node { return p.hashPattern(subject) })
	case p.tok.kind == tConst:
		return p.constantPattern(subject)
	}
	defer p.enclose()()
	p.noPipe = true
	return p.call(pos, p.binary(precRange), "===", subject)
}

func (p *parser) enclosedPattern(closer string, inside func() *Node) *Node {
	leave := p.enclose()
	p.advance()
	p.skipNewlines()
	n := inside()
	p.skipNewlines()
	leave()
	p.expect(closer)
	return n
}

func (p *parser) constantPattern(subject *Node) *Node {
	pos := p.tok.pos
	class := p.named(Const, pos, p.advance().text, nil)
	for p.accept("::") {
		class = p.named(Const, pos, p.advance().text, class)
	}
	test := p.call(pos, class, "===", subject)
	closer := map[string]string{"(": ")", "[": "]"}[p.tok.text]
	if closer == "" || p.tok.kind != tOperator {
		return test
	}
	return p.both(test, p.enclosedPattern(closer, func() *Node {
		if p.tok.kind == tLabel {
			return p.hashPattern(subject)
		}
		return p.arrayPattern(subject, p.patternItems())
	}))
}

// patternItem is an element of an array pattern, with the variable that its test looks at.
type patternItem struct {
	subject, test *Node
	splat         bool
}

// items = item { "," item }, where item = pattern | "*" [ name ]
func (p *parser) patternItems() (items []patternItem) {
	for more := !p.is("]") && !p.is(")"); more; more = p.accept(",") {
		item := patternItem{subject: p.hidden(), test: p.node(True, p.tok.pos), splat: p.is("*") || p.is("]") || p.is("then")}
		if !item.splat {
			item.test = p.pattern(item.subject)
		} else if p.accept("*") && p.tok.kind == tIdent {
			item.test = p.capture(item.subject)
		}
		items = append(items, item)
	}
	return items
}

// deconstructed returns a variable for the parts of the subject, and the condition that sets it.
func (p *parser) deconstructed(subject *Node, method string, args ...*Node) (parts, test *Node) {
	pos := p.tok.pos
	parts = p.hidden()
	return parts, p.both(p.call(pos, subject, "respond_to?", p.leaf(Sym, pos, method)), p.binds(parts, p.call(pos, subject, method, args...)))
}

func (p *parser) arrayPattern(subject *Node, items []patternItem) *Node {
	pos := p.tok.pos
	parts, test := p.deconstructed(subject, "deconstruct")
	targets := make([]*Node, len(items))
	tests := []*Node{p.node(True, pos)}
	compare := "=="
	fixed := len(items)
	for i, item := range items {
		targets[i] = item.subject
		tests = append(tests, item.test)
		if item.splat {
			targets[i] = p.node(Splat, pos, item.subject)
			compare = ">="
			fixed--
		}
	}
	if fixed < len(items)-1 {
		p.unsupported("a pattern that searches an array")
	}
	sized := p.call(pos, p.call(pos, parts, "length"), compare, p.integer(fixed))
	return p.both(test, sized, p.binds(p.node(Targets, pos, targets...), parts), p.both(tests...))
}

// pairs = { label [ pattern ] "," } [ "**" (name | "nil") ]
func (p *parser) hashPattern(subject *Node) *Node {
	pos := p.tok.pos
	parts, test := p.deconstructed(subject, "deconstruct_keys", p.node(Nil, pos))
	var keys []*Node
	for more := true; more && p.tok.kind == tLabel; more = p.accept(",") {
		p.state = maybeValue
		label := p.advance()
		item := p.hidden()
		keys = append(keys, label.node)
		test = p.both(test, p.call(pos, parts, "key?", label.node), p.binds(item, p.call(pos, parts, "[]", label.node)))
		if p.startsValue() || p.is("^") || p.is("{") || p.is("[") || p.is("..") {
			test = p.both(test, p.pattern(item))
		} else {
			p.declare(label.text)
			test = p.both(test, p.binds(p.leaf(Local, pos, label.text), item))
		}
	}
	rest := p.call(pos, parts, "except", keys...)
	hasRest := p.accept("**")
	switch {
	case hasRest && !p.accept("nil"):
		return p.both(test, p.capture(rest))
	case hasRest || keys == nil:
		return p.both(test, p.call(pos, rest, "empty?"))
	}
	return test
}
