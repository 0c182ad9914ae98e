package parser

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
)

const (
	precRange = iota + 1
	precOr
	precAnd
	precDefined
	precEqual
	precCompare
	precBitOr
	precBitAnd
	precShift
	precAdd
	precMultiply
	precPower
)

var precedence = map[string]int{
	"..": precRange, "...": precRange, "||": precOr, "&&": precAnd,
	"<=>": precEqual, "==": precEqual, "===": precEqual, "!=": precEqual, "=~": precEqual, "!~": precEqual,
	"<": precCompare, "<=": precCompare, ">": precCompare, ">=": precCompare,
	"|": precBitOr, "^": precBitOr, "&": precBitAnd, "<<": precShift, ">>": precShift,
	"+": precAdd, "-": precAdd, "*": precMultiply, "/": precMultiply, "%": precMultiply, "**": precPower,
}

// expression = binary [ "?" expression ":" expression ]
func (p *parser) expression() *Node {
	p.descend()
	defer p.ascend()
	n := p.binary(precRange)
	if !p.is("?") {
		return n
	}
	outer := p.inTernary
	p.inTernary = true
	pos := p.advance().pos
	then := p.part(p.expression)
	p.skipNewlines()
	p.inTernary = outer
	// In `a ? b :c` the lexer cannot know that b takes no argument.
	if p.tok.kind == tLiteral && p.src[p.tok.pos] == ':' {
		p.pos = p.tok.pos + 1
		p.state = wantValue
		p.advance()
	} else {
		p.expect(":")
	}
	return p.node(If, pos, p.tested(n), then, p.part(p.expression))
}

// binary = unary { operator unary }, for the operators that bind at least as tightly as least.
func (p *parser) binary(least int) *Node {
	p.descend()
	defer p.ascend()
	n := p.unary()
	for p.tok.kind == tOperator && precedence[p.tok.text] >= least && (!p.noPipe || !p.is("|")) {
		op := p.advance()
		switch prec := precedence[op.text]; {
		case prec == precRange && !p.startsValue():
			n = p.named(Range, op.pos, op.text, n, nil)
		case prec == precRange:
			n = p.named(Range, op.pos, op.text, n, p.binary(prec+1))
		case prec == precOr:
			n = p.node(Or, op.pos, n, p.part(func() *Node { return p.binary(prec + 1) }))
		case prec == precAnd:
			n = p.node(And, op.pos, n, p.part(func() *Node { return p.binary(prec + 1) }))
		case prec == precPower:
			n = p.call(op.pos, n, op.text, p.binary(prec))
		case op.text == "=~" && n.Kind == Regexp && n.Kids[0].Kind == Str:
			n = p.matchAssignment(op.pos, n, p.binary(prec+1))
		default:
			n = p.call(op.pos, n, op.text, p.binary(prec+1))
		}
	}
	return n
}

var namedGroup = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\.|\(\?<([a-z_]\w*)>`) })

func (p *parser) matchAssignment(pos int, pattern, text *Node) *Node {
	kids := []*Node{p.call(pos, pattern, "=~", text)}
	for _, m := range namedGroup().FindAllStringSubmatch(pattern.Kids[0].Text, -1) {
		if m[1] != "" {
			p.declare(m[1])
			kids = append(kids, p.leaf(Local, pos, m[1]))
		}
	}
	if len(kids) == 1 {
		return kids[0]
	}
	return p.node(MatchAssign, pos, kids...)
}

// unary = ("!" | "~" | "+" | "-" | "defined?" | "..") unary | postfix [ assignment ]
func (p *parser) unary() *Node {
	p.descend()
	defer p.ascend()
	pos := p.tok.pos
	switch {
	case p.accept("!"):
		return p.call(pos, p.tested(p.unary()), "!")
	case p.accept("~"):
		return p.call(pos, p.unary(), "~")
	case p.accept("+"):
		return p.call(pos, p.unary(), "+@")
	case p.accept("-"):
		return p.negation(pos)
	case p.is("..") || p.is("..."):
		return p.named(Range, pos, p.advance().text, nil, p.binary(precOr))
	case p.accept("defined?"):
		if p.is("(") && !p.tok.spaced {
			return p.suffixes(p.node(Defined, pos, p.primary()))
		}
		p.skipNewlines()
		return p.node(Defined, pos, p.binary(precOr))
	}
	return p.assignment(p.postfix())
}

// negation binds to a number that follows at once, so -2.abs is 2; but -2**2 is -4.
func (p *parser) negation(pos int) *Node {
	if n := p.tok.node; p.tok.kind == tLiteral && !p.tok.spaced && (n.Kind == Int || n.Kind == Float) {
		p.advance()
		if p.accept("**") {
			return p.call(pos, p.call(pos, n, "**", p.binary(precPower)), "-@")
		}
		return p.suffixes(p.leaf(n.Kind, pos, "-"+n.Text))
	}
	return p.call(pos, p.binary(precPower), "-@")
}

// assignment = ("=" | operator "=") expression [ "rescue" expression ]
func (p *parser) assignment(n *Node) *Node {
	op, ok := strings.CutSuffix(p.tok.text, "=")
	if p.tok.kind != tOperator || !ok || precedence[p.tok.text] != 0 {
		return n
	}
	target := p.target(n)
	pos := p.advance().pos
	start := p.tok.pos
	value := p.splatOrExpression()
	if value.Kind == Splat {
		value = p.values(value)
	}
	if p.is("rescue") {
		value = p.rescueModifier(value, p.expression)
	}
	if op == "" {
		return p.node(Assign, pos, target, value)
	}
	if target.Kind == Targets {
		p.failAt(pos, "unexpected %s= after several targets", op)
	}
	return p.named(OpAssign, pos, op, target, p.withExtent(value, start, p.consumed))
}

// startsValue reports whether an expression can start here. Keywords that can be modifiers do not count.
func (p *parser) startsValue() bool {
	switch p.tok.kind {
	case tIdent, tConst, tLiteral, tLabel:
		return true
	case tKeyword:
		switch p.tok.text {
		case "nil", "true", "false", "self", "not", "defined?", "case", "begin", "def", "yield", "super", "class",
			"__FILE__", "__LINE__", "__ENCODING__":
			return true
		}
	case tOperator:
		switch p.tok.text {
		case "(", "->", "!", "~":
			return true
		case "[", "-", "+", "*", "**", "&", "::", "{":
			return p.tok.prefix
		}
	}
	return false
}

var keywordValues = map[string]Kind{"nil": Nil, "true": True, "false": False, "self": Self, "retry": Retry, "__FILE__": FileName}

func (p *parser) primary() *Node {
	t := p.tok
	switch {
	case t.kind == tLiteral:
		return p.literal()
	case t.kind == tIdent || t.kind == tConst:
		return p.name()
	case t.kind == tKeyword:
		return p.keywordExpression()
	case p.is("("):
		p.advance()
		n := p.statements()
		p.expect(")")
		return n
	case p.is("["):
		args, _ := p.bracketed("]")
		if last := len(args) - 1; last >= 0 && args[last].Kind == Keywords {
			args[last].Kind = Hash
		}
		return p.node(Array, t.pos, args...)
	case p.is("{"):
		return p.hash()
	case p.is("->"):
		return p.lambda()
	case p.accept("::") && p.tok.kind == tConst:
		return p.named(Const, t.pos, p.advance().text, p.node(Root, t.pos))
	}
	p.unexpected("a value")
	return nil
}

// literal joins strings that stand side by side.
func (p *parser) literal() *Node {
	isString := func(n *Node) bool { return n.Kind == Str || n.Kind == Interp }
	first := p.advance()
	parts := []*Node{first.node}
	plain := first.node.Kind == Str
	for isString(first.node) && p.tok.kind == tLiteral && isString(p.tok.node) {
		plain = plain && p.tok.node.Kind == Str
		parts = append(parts, p.advance().node)
	}
	if len(parts) == 1 {
		return first.node
	}
	if !plain {
		return p.node(Interp, first.pos, parts...)
	}
	var text strings.Builder
	for _, part := range parts {
		text.WriteString(part.Text)
	}
	return p.leaf(Str, first.pos, text.String())
}

func (p *parser) hash() *Node {
	pos := p.tok.pos
	args, block := p.bracketed("}")
	if len(args) == 0 && block == nil {
		return p.node(Hash, pos)
	}
	if block != nil || len(args) > 1 || args[0].Kind != Keywords {
		p.failAt(pos, "a hash must hold pairs such as key => value")
	}
	return p.node(Hash, pos, args[0].Kids...)
}

func (p *parser) keywordExpression() *Node {
	pos := p.tok.pos
	word := p.tok.text
	if kind, ok := keywordValues[word]; ok {
		p.advance()
		return p.node(kind, pos)
	}
	switch word {
	case "__LINE__":
		p.advance()
		line, _ := p.where.locate(pos)
		return p.leaf(Int, pos, strconv.Itoa(line))
	case "redo", "__ENCODING__":
		p.advance()
		return p.leaf(Unsupported, pos, word)
	case "BEGIN", "END":
		p.unsupported(word)
	case "return":
		return p.jump(Return)
	case "break":
		return p.jump(Break)
	case "next":
		return p.jump(Next)
	case "not":
		return p.not()
	case "super":
		p.advance()
		return p.callTail(Super, pos, nil, "")
	case "yield":
		p.advance()
		args, _, _ := p.callArguments()
		return p.node(Yield, pos, args...)
	case "def":
		return p.def()
	case "alias", "undef":
		return p.aliasOrUndef()
	}
	return p.compound()
}

// compound parses a construct that "end" closes.
func (p *parser) compound() *Node {
	leave := p.enclose()
	var n *Node
	switch p.tok.text {
	case "if":
		n = p.ifChain()
	case "unless":
		n = p.unless()
	case "while", "until":
		n = p.while()
	case "for":
		n = p.forLoop()
	case "case":
		n = p.caseOf()
	case "begin":
		n = p.begin()
	case "class", "module":
		n = p.classOrModule()
	default:
		p.unexpected("a value")
	}
	leave()
	p.expect("end")
	return n
}
