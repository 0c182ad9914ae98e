package parser

import (
	"slices"
	"strconv"
)

// The names that `...`, and a lone `*` or `&`, give to what they take. No source can spell them.
const (
	anonymousRest  = "*"
	anonymousBlock = "&"
)

func (p *parser) postfix() *Node { return p.suffixes(p.primary()) }

// suffixes = { ("." | "&." | "::") name call | "::" Constant | "[" arguments "]" }
func (p *parser) suffixes(n *Node) *Node {
	for {
		pos := p.tok.pos
		switch {
		case p.is(".") || p.is("&.") || p.is("::") && !p.tok.prefix:
			n = p.member(n, p.advance().text)
		case p.is("[") && !p.tok.prefix:
			args, block := p.bracketed("]")
			n = p.named(Call, pos, "[]", append([]*Node{n, block}, args...)...)
		default:
			return n
		}
	}
}

func (p *parser) member(receiver *Node, dot string) *Node {
	name := token{text: "call", pos: p.tok.pos}
	if !p.is("(") {
		if p.tok.kind != tIdent && p.tok.kind != tConst {
			p.unexpected("a method's name")
		}
		name = p.advance()
	}
	if dot == "::" && name.kind == tConst && !p.startsConstantCall() {
		return p.named(Const, name.pos, name.text, receiver)
	}
	n := p.callTail(Call, name.pos, receiver, name.text)
	if dot == "&." {
		n.Flags |= SafeNav
	}
	return n
}

func (p *parser) atParenthesis() bool { return p.is("(") && !p.tok.spaced }

func (p *parser) startsCommandArgument() bool {
	if p.inTernary && p.tok.kind == tLiteral && p.src[p.tok.pos] == ':' {
		return false
	}
	return p.startsValue() && (p.tok.spaced || p.tok.kind != tOperator)
}

func (p *parser) startsConstantCall() bool { return p.atParenthesis() || p.startsCommandArgument() }

// name parses a variable, a constant, or a call without a receiver.
func (p *parser) name() *Node {
	t := p.advance()
	switch {
	case t.kind == tConst && !p.startsConstantCall():
		return p.named(Const, t.pos, t.text, nil)
	case t.kind == tIdent && p.isLocal(t.text) && !p.atParenthesis() && (p.tok.kind == tOperator || !p.startsCommandArgument() || p.tok.kind == tKeyword):
		return p.leaf(Local, t.pos, t.text)
	}
	return p.callTail(Call, t.pos, nil, t.text)
}

// call = [ "(" arguments ")" | arguments ] [ block ]
func (p *parser) callTail(kind Kind, pos int, receiver *Node, name string) *Node {
	args, block, written := p.callArguments()
	if p.is("{") || p.is("do") && !p.noDo {
		if block != nil {
			p.failAt(p.tok.pos, "both a block argument and a block are given")
		}
		block = p.block()
	}
	n := p.named(kind, pos, name, append([]*Node{receiver, block}, args...)...)
	if !written && (block == nil || kind == Super) {
		n.Flags = Bare
	}
	return n
}

func (p *parser) callArguments() (args []*Node, block *Node, written bool) {
	switch {
	case p.atParenthesis():
		args, block = p.bracketed(")")
	case p.startsCommandArgument():
		outer := p.noDo
		p.noDo = true
		args, block = p.arguments("")
		p.noDo = outer
	default:
		return nil, nil, false
	}
	return args, block, true
}

func (p *parser) bracketed(closer string) (args []*Node, block *Node) {
	leave := p.enclose()
	p.advance()
	args, block = p.arguments(closer)
	leave()
	p.expect(closer)
	return args, block
}

// arguments = argument { "," argument }. It stops before closer, which is empty when there are no brackets.
func (p *parser) arguments(closer string) (args []*Node, block *Node) {
	var pairs []*Node
	start := p.tok.pos
	for closer == "" || !p.is(closer) {
		switch arg := p.argument(); {
		case arg.Kind == BlockPass:
			block = arg
		case arg.Kind == Pair || arg.Kind == DoubleSplat:
			pairs = append(pairs, arg)
		case len(pairs) > 0:
			p.unexpected(`"=>"`)
		case arg.Kind == Rest:
			args = append(args, p.node(Splat, start, p.leaf(Local, start, anonymousRest)))
			block = p.node(BlockPass, start, p.leaf(Local, start, anonymousBlock))
		default:
			args = append(args, arg)
		}
		if closer != "" {
			p.skipNewlines()
		}
		if !p.accept(",") {
			break
		}
	}
	if len(pairs) > 0 {
		args = append(args, p.node(Keywords, start, pairs...))
	}
	return args, block
}

// argument = ("*" | "**" | "&") expression | label [ expression ] | expression [ "=>" expression ] | "..."
func (p *parser) argument() *Node {
	pos := p.tok.pos
	switch {
	case p.is("...") && p.peek(0) == ')':
		p.advance()
		return p.node(Rest, pos)
	case p.accept("**"):
		return p.node(DoubleSplat, pos, p.expression())
	case p.accept("&"):
		if p.is(")") {
			return p.node(BlockPass, pos, p.leaf(Local, pos, anonymousBlock))
		}
		return p.node(BlockPass, pos, p.expression())
	case p.tok.kind == tLabel:
		label := p.advance()
		if label.text == "" || !p.atOmittedValue() {
			return p.node(Pair, pos, label.node, p.expression())
		}
		if p.isLocal(label.text) {
			return p.node(Pair, pos, label.node, p.leaf(Local, pos, label.text))
		}
		return p.node(Pair, pos, label.node, p.call(pos, nil, label.text))
	}
	n := p.splatOrExpression()
	if n.Kind != Splat && p.accept("=>") {
		return p.node(Pair, pos, n, p.expression())
	}
	return n
}

// block = ("{" | "do") [ "|" parameters "|" ] body ("}" | "end")
func (p *parser) block() *Node {
	leave := p.enclose()
	p.openScope(true)
	open := p.advance()
	params := p.node(Params, open.pos)
	if !p.accept("||") && p.accept("|") {
		p.noPipe = true
		params = p.parameters("|")
		p.expect("|")
	}
	return p.blockBody(Block, open, params, leave)
}

// lambda = "->" [ "(" parameters ")" | parameters ] ("{" | "do") body ("}" | "end")
func (p *parser) lambda() *Node {
	leave := p.enclose()
	p.openScope(true)
	p.advance()
	p.noDo = true
	params := p.parameterList()
	if !p.is("{") && !p.is("do") {
		p.unexpected(`"{" or "do"`)
	}
	return p.blockBody(Lambda, p.advance(), params, leave)
}

func (p *parser) blockBody(kind Kind, open token, params *Node, leave func()) *Node {
	parse := p.statements
	closer := "}"
	if open.text == "do" {
		parse = p.body
		closer = "end"
	}
	body := parse()
	p.withExtent(body, open.end, p.tok.pos) // the parameters count as part of the body
	if len(params.Kids) == 0 {
		for i := range p.scope.numbered {
			params.Kids = append(params.Kids, p.leaf(Required, open.pos, "_"+strconv.Itoa(i+1)))
		}
	}
	p.closeScope()
	leave()
	p.expect(closer)
	return p.node(kind, open.pos, params, body)
}

// afterOmittedValue are the words that no value starts with, and that may follow a label.
var afterOmittedValue = []string{",", ")", "}", "]", "end", "else", "elsif", "when", "in", "rescue", "ensure", "do", "then", "and", "or"}

// atOmittedValue reports whether the label just read stands alone, as in "f text:", which passes the variable text.
// The lexer drops a line break after a label, as Ruby's does, so a value on the next line still belongs to the label.
func (p *parser) atOmittedValue() bool {
	return p.tok.kind == tEOF || p.tok.kind == tNewline || slices.ContainsFunc(afterOmittedValue, p.is)
}
