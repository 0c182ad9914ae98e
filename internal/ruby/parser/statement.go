package parser

func (p *parser) atBodyEnd() bool {
	switch p.tok.text {
	case "end", "}", ")", "else", "elsif", "when", "in", "rescue", "ensure":
		return p.is(p.tok.text)
	}
	return p.tok.kind == tEOF
}

// statements = { statement newline }
func (p *parser) statements() *Node {
	defer p.enclose()()
	pos := p.tok.pos
	start := p.consumed
	var list []*Node
	for p.skipNewlines(); !p.atBodyEnd(); p.skipNewlines() {
		list = append(list, p.statement())
		if p.tok.kind != tNewline && !p.atBodyEnd() {
			p.unexpected("the end of the statement")
		}
	}
	return p.withExtent(p.node(Seq, pos, list...), start, p.tok.pos)
}

// statement = simple { ("if" | "unless" | "while" | "until") condition | "rescue" simple }
func (p *parser) statement() *Node {
	start := p.tok.pos
	n := p.simpleStatement()
	for {
		p.withExtent(n, start, p.consumed)
		pos := p.tok.pos
		switch {
		case p.accept("if"):
			n = p.node(If, pos, p.condition(), n, nil)
		case p.accept("unless"):
			n = p.node(If, pos, p.condition(), nil, n)
		case p.is("while") || p.is("until"):
			flags := p.loopKeyword()
			if n.Kind == Begin && n.Flags&Bare == 0 {
				flags |= BodyFirst
			}
			n = p.node(While, pos, p.condition(), n)
			n.Flags = flags
		case p.is("rescue"):
			n = p.rescueModifier(n, p.simpleStatement)
		default:
			return n
		}
	}
}

func (p *parser) loopKeyword() Flags {
	if p.advance().text == "until" {
		return Until
	}
	return 0
}

func (p *parser) rescueModifier(body *Node, fallback func() *Node) *Node {
	p.state = wantValue
	pos := p.advance().pos
	n := p.node(Begin, pos, body, nil, nil, p.node(Rescue, pos, nil, p.part(fallback)))
	n.Flags = Bare
	return n
}

// simple = targets "=" values | target "=" values | logic
func (p *parser) simpleStatement() *Node {
	pos := p.tok.pos
	if p.is("*") {
		return p.multipleAssignment(pos, p.targetItem())
	}
	n := p.logic()
	switch {
	case p.is(",") && n.Kind == Assign:
		return p.node(Assign, pos, n.Kids[0], p.values(n.Kids[1]))
	case p.is(","):
		return p.multipleAssignment(pos, p.target(n))
	case p.is("=>") || p.is("in"):
		return p.match(n)
	}
	return n
}

func (p *parser) multipleAssignment(pos int, first *Node) *Node {
	targets := p.targets(pos, first, p.targetItem)
	if p.is(")") {
		return targets
	}
	p.expect("=")
	value := p.values(p.splatOrExpression())
	if p.is("rescue") {
		value = p.rescueModifier(value, p.expression)
	}
	return p.node(Assign, pos, targets, value)
}

// targets = item { "," item } [ "," ]
func (p *parser) targets(pos int, first *Node, item func() *Node) *Node {
	list := []*Node{first}
	for p.accept(",") && !p.is("=") && !p.is(")") && !p.is("in") {
		list = append(list, item())
	}
	p.checkOrder(pos, list)
	return p.node(Targets, pos, list...)
}

func (p *parser) targetItem() *Node {
	pos := p.tok.pos
	if !p.accept("*") {
		return p.target(p.postfix())
	}
	if p.tok.kind == tOperator {
		return p.node(Splat, pos, nil)
	}
	return p.node(Splat, pos, p.target(p.postfix()))
}

// target checks that n can be assigned to, and declares it if it is a new variable.
func (p *parser) target(n *Node) *Node {
	switch n.Kind {
	case Local, IVar, CVar, GVar, Const, Targets:
		return n
	case Seq:
		if len(n.Kids) == 1 && n.Kids[0].Kind == Targets {
			return n.Kids[0]
		}
	case Call:
		plain := n.Flags&Bare != 0 && isNameByte(n.Text[len(n.Text)-1])
		if plain && n.Receiver() == nil {
			p.declare(n.Text)
			return &Node{Kind: Local, Line: n.Line, Column: n.Column, Text: n.Text}
		}
		if plain || n.Text == "[]" {
			return n
		}
	}
	p.failAt(p.tok.pos, "unexpected %q after something that cannot be assigned to", p.tok.text)
	return nil
}

// values = item { "," item }, which is an array unless it is one plain value.
func (p *parser) values(first *Node) *Node {
	if !p.is(",") && first.Kind != Splat {
		return first
	}
	pos := p.tok.pos
	list := []*Node{first}
	if first.Kind == Array && first.Flags&Bare != 0 {
		list = first.Kids
	}
	for p.accept(",") {
		list = append(list, p.splatOrExpression())
	}
	n := p.node(Array, pos, list...)
	n.Flags = Bare
	return n
}

func (p *parser) splatOrExpression() *Node {
	pos := p.tok.pos
	if p.accept("*") {
		return p.node(Splat, pos, p.expression())
	}
	return p.expression()
}

// logic = not { ("and" | "or") not }
func (p *parser) logic() *Node {
	n := p.not()
	for p.is("and") || p.is("or") {
		kind := And
		if p.is("or") {
			kind = Or
		}
		n = p.node(kind, p.advance().pos, n, p.part(p.not))
	}
	return n
}

// not = "not" not | expression
func (p *parser) not() *Node {
	p.descend()
	defer p.ascend()
	pos := p.tok.pos
	if p.accept("not") {
		p.skipNewlines()
		return p.call(pos, p.tested(p.not()), "!")
	}
	return p.expression()
}

func (p *parser) condition() *Node {
	n := p.logic()
	if p.is("in") {
		return p.match(n)
	}
	return p.tested(n)
}

// tested replaces the literals that mean something else as a condition.
func (p *parser) tested(n *Node) *Node {
	switch n.Kind {
	case Range:
		return p.flipFlop(n)
	case Regexp:
		return p.call(p.tok.pos, n, "=~", p.leaf(GVar, p.tok.pos, "$_"))
	case And, Or:
		n.Kids[0], n.Kids[1] = p.tested(n.Kids[0]), p.tested(n.Kids[1])
	case Seq:
		if len(n.Kids) == 1 {
			n.Kids[0] = p.tested(n.Kids[0])
		}
	}
	return n
}

// flipFlop keeps its state in a hidden variable of the enclosing method, which [FlipFlopPrefix] marks.
func (p *parser) flipFlop(n *Node) *Node {
	if n.Kids[0] == nil || n.Kids[1] == nil || n.Kids[0].Kind == Int || n.Kids[1].Kind == Int {
		return p.named(Unsupported, p.tok.pos, "a flip-flop on line numbers", n)
	}
	pos := p.tok.pos
	on := p.hidden()
	on.Text = FlipFlopPrefix + on.Text
	stays := p.binds(on, p.call(pos, p.tested(n.Kids[1]), "!"))
	starts := stays
	if n.Text == "..." {
		starts = p.binds(on, p.node(True, pos))
	}
	return p.node(If, pos, on, stays, p.both(p.tested(n.Kids[0]), starts))
}

// FlipFlopPrefix starts the name of a variable that belongs to the method even when a block sets it first.
const FlipFlopPrefix = "%.."

// clause = ("then" | newline [ "then" ]) statements
func (p *parser) clause() *Node {
	if p.tok.kind != tNewline && !p.is("then") {
		p.unexpected(`"then" or the end of the line`)
	}
	p.skipNewlines()
	p.accept("then")
	return p.statements()
}

func (p *parser) optionalBody(keyword string) *Node {
	if p.accept(keyword) {
		return p.statements()
	}
	return nil
}

// if = ("if" | "elsif") condition clause [ if | "else" statements ]
func (p *parser) ifChain() *Node {
	defer p.enclose()()
	pos := p.advance().pos
	condition := p.condition()
	then := p.clause()
	if p.is("elsif") {
		return p.node(If, pos, condition, then, p.part(p.ifChain))
	}
	return p.node(If, pos, condition, then, p.optionalBody("else"))
}

// unless = "unless" condition clause [ "else" statements ]
func (p *parser) unless() *Node {
	pos := p.advance().pos
	condition := p.condition()
	then := p.clause()
	return p.node(If, pos, condition, p.optionalBody("else"), then)
}

// loopHead = logic ("do" | newline)
func (p *parser) loopHead() *Node {
	p.noDo = true
	n := p.logic()
	if !p.accept("do") && p.tok.kind != tNewline {
		p.unexpected(`"do" or the end of the line`)
	}
	return n
}

// while = ("while" | "until") loopHead statements
func (p *parser) while() *Node {
	pos := p.tok.pos
	flags := p.loopKeyword()
	n := p.node(While, pos, p.tested(p.loopHead()), p.statements())
	n.Flags = flags
	return n
}

// for = "for" targets "in" loopHead statements
func (p *parser) forLoop() *Node {
	pos := p.advance().pos
	target := p.targetItem()
	if p.is(",") || target.Kind == Splat {
		target = p.targets(pos, target, p.targetItem)
	}
	p.expect("in")
	return p.node(For, pos, target, p.loopHead(), p.statements())
}

// case = "case" [ logic ] { "when" list clause } [ "else" statements ]
func (p *parser) caseOf() *Node {
	pos := p.advance().pos
	kids := []*Node{nil, nil}
	p.skipNewlines()
	if !p.is("when") {
		kids[0] = p.logic()
	}
	p.skipNewlines()
	if p.is("in") {
		return p.patternCase(pos, kids[0])
	}
	for len(kids) == 2 || p.is("when") {
		pos := p.tok.pos
		p.expect("when")
		tests := p.list()
		kids = append(kids, p.node(When, pos, append([]*Node{p.clause()}, tests...)...))
	}
	kids[1] = p.optionalBody("else")
	return p.node(Case, pos, kids...)
}

func (p *parser) list() []*Node {
	list := []*Node{p.part(p.splatOrExpression)}
	for p.accept(",") {
		list = append(list, p.part(p.splatOrExpression))
	}
	return list
}

// body = statements { "rescue" [ list ] [ "=>" target ] clause } [ "else" statements ] [ "ensure" statements ]
func (p *parser) body() *Node {
	pos := p.tok.pos
	kids := []*Node{p.statements(), nil, nil}
	for p.is("rescue") {
		pos := p.advance().pos
		clause := []*Node{nil, nil}
		if p.tok.kind != tNewline && !p.is("then") && !p.is("=>") {
			clause = append(clause, p.list()...)
		}
		if p.accept("=>") {
			clause[0] = p.target(p.postfix())
		}
		clause[1] = p.clause()
		kids = append(kids, p.node(Rescue, pos, clause...))
	}
	if len(kids) > 3 {
		kids[1] = p.optionalBody("else")
	}
	kids[2] = p.optionalBody("ensure")
	if len(kids) == 3 && kids[2] == nil {
		return kids[0]
	}
	return p.node(Begin, pos, kids...)
}

func (p *parser) begin() *Node {
	pos := p.advance().pos
	n := p.body()
	if n.Kind != Begin {
		n = p.node(Begin, pos, n, nil, nil)
	}
	return n
}

// jump = ("return" | "break" | "next") [ arguments ]
func (p *parser) jump(kind Kind) *Node {
	pos := p.advance().pos
	if !p.startsValue() {
		return p.node(kind, pos, nil)
	}
	args, _ := p.arguments("")
	if len(args) == 1 && args[0].Kind != Splat {
		if args[0].Kind == Keywords {
			args[0].Kind = Hash
		}
		return p.node(kind, pos, args[0])
	}
	return p.node(kind, pos, p.node(Array, pos, args...))
}
