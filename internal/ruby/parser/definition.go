package parser

// def = "def" [ singleton "." ] name parameterList (body "end" | "=" expression)
func (p *parser) def() *Node {
	pos := p.advance().pos
	leave := p.enclose()
	var singleton *Node
	if p.peek(0) == '.' || p.peek(0) == ':' && p.peek(1) == ':' {
		singleton = p.singleton()
		p.advance()
		p.state = wantName
		p.advance()
	}
	if p.tok.kind != tIdent && p.tok.kind != tConst {
		p.unexpected("a method's name")
	}
	p.openScope(false)
	name := p.advance().text
	start := p.consumed // the parameters count as part of the body
	params := p.parameterList()
	if p.accept("=") {
		body := p.expression()
		if p.is("rescue") {
			body = p.rescueModifier(body, p.expression)
		}
		p.closeScope()
		leave()
		return p.named(Def, pos, name, singleton, params, p.withExtent(body, start, p.consumed))
	}
	body := p.body()
	p.withExtent(body, start, p.tok.pos)
	p.closeScope()
	leave()
	p.expect("end")
	return p.named(Def, pos, name, singleton, params, body)
}

func (p *parser) singleton() *Node {
	switch t := p.tok; {
	case t.kind == tLiteral:
		return t.node
	case t.kind == tConst:
		return p.named(Const, t.pos, t.text, nil)
	case t.kind != tIdent:
		p.unexpected("a method's name")
	case t.text == "self":
		return p.node(Self, t.pos)
	case p.isLocal(t.text):
		return p.leaf(Local, t.pos, t.text)
	}
	return p.call(p.tok.pos, nil, p.tok.text)
}

// parameterList = "(" parameters ")" | parameters
func (p *parser) parameterList() *Node {
	if !p.accept("(") {
		return p.parameters("")
	}
	params := p.parameters(")")
	p.state = wantValue
	p.expect(")")
	return params
}

// parameters = [ parameter { "," parameter } ] [ ";" name { "," name } ]. It stops before closer.
func (p *parser) parameters(closer string) *Node {
	pos := p.tok.pos
	var list []*Node
	for p.tok.kind != tNewline && !p.is(closer) && !p.is("{") && !p.is("do") && !p.is("=") {
		if p.accept("...") {
			list = append(list, p.leaf(Rest, pos, anonymousRest), p.leaf(BlockParam, pos, anonymousBlock))
			break
		}
		list = append(list, p.parameter(closer))
		if !p.accept(",") {
			break
		}
		if p.is("|") {
			list = append(list, p.node(TrailingComma, pos))
		}
	}
	if closer != "" && p.tok.kind == tNewline && p.advance().text == ";" {
		for more := true; more; more = p.accept(",") {
			list = append(list, p.leaf(BlockLocal, pos, p.parameterName("")))
		}
	}
	p.checkOrder(pos, list)
	return p.node(Params, pos, list...)
}

// checkOrder refuses a list in which something optional follows the part that takes what is left over, as in (*a, b = 1).
func (p *parser) checkOrder(pos int, list []*Node) {
	hasRest := false
	for _, n := range list {
		isRest := n.Kind == Rest || n.Kind == Splat
		if hasRest && (isRest || n.Kind == Optional) {
			p.failAt(pos, "only required names may follow one with *")
		}
		hasRest = hasRest || isRest
	}
}

func (p *parser) parameter(closer string) *Node {
	pos := p.tok.pos
	switch {
	case p.accept("*"):
		return p.leaf(Rest, pos, p.parameterName(anonymousRest))
	case p.accept("**"):
		return p.leaf(KeywordRest, pos, p.parameterName("**"))
	case p.accept("&"):
		return p.leaf(BlockParam, pos, p.parameterName(anonymousBlock))
	case p.is("("):
		return p.node(Destructure, pos, p.destructured())
	case p.tok.kind == tLabel && p.tok.text != "":
		p.declare(p.tok.text)
		if closer == "" {
			p.state = maybeValue
		}
		name := p.advance().text
		if !p.startsValue() {
			return p.named(Keyword, pos, name, nil)
		}
		return p.named(Keyword, pos, name, p.part(p.expression))
	}
	name := p.parameterName("")
	if p.accept("=") {
		return p.named(Optional, pos, name, p.part(p.expression))
	}
	return p.leaf(Required, pos, name)
}

// parameterName declares the name that comes next. It may be left out if anonymous is not empty.
func (p *parser) parameterName(anonymous string) string {
	if p.tok.kind != tIdent {
		if anonymous == "" {
			p.unexpected("a parameter's name")
		}
		return anonymous
	}
	p.declare(p.tok.text)
	p.state = afterValue
	return p.advance().text
}

// destructured = name | "*" [ name ] | "(" destructured { "," destructured } ")"
func (p *parser) destructured() *Node {
	p.descend()
	defer p.ascend()
	pos := p.tok.pos
	switch {
	case p.accept("*"):
		return p.node(Splat, pos, p.leaf(Local, pos, p.parameterName(anonymousRest)))
	case p.accept("("):
		n := p.targets(pos, p.destructured(), p.destructured)
		p.expect(")")
		return n
	}
	return p.leaf(Local, pos, p.parameterName(""))
}

// classOrModule = "class" "<<" expression body | "class" path [ "<" expression ] body | "module" path body
func (p *parser) classOrModule() *Node {
	keyword := p.advance()
	if keyword.text == "class" && p.tok.text == "<<" {
		p.state = wantValue
		p.advance()
		return p.node(SingletonClass, keyword.pos, p.expression(), p.scopedBody())
	}
	var path *Node
	if p.accept("::") {
		path = p.node(Root, keyword.pos)
	}
	for more := true; more; more = p.accept("::") {
		if p.tok.kind != tConst {
			p.unexpected("a name that starts with a capital")
		}
		p.state = afterValue
		path = p.named(Const, keyword.pos, p.advance().text, path)
	}
	if keyword.text == "module" {
		return p.node(Module, keyword.pos, path, p.scopedBody())
	}
	var superclass *Node
	if p.accept("<") {
		superclass = p.expression()
	}
	return p.node(Class, keyword.pos, path, superclass, p.scopedBody())
}

func (p *parser) scopedBody() *Node {
	p.openScope(false)
	defer p.closeScope()
	return p.body()
}

// aliasOrUndef = "alias" name name | "undef" name { "," name }
func (p *parser) aliasOrUndef() *Node {
	keyword := p.advance()
	if keyword.text == "alias" {
		return p.node(Alias, keyword.pos, p.methodName(wantName), p.methodName(afterValue))
	}
	names := []*Node{p.methodName(afterValue)}
	for p.is(",") {
		p.state = wantName
		p.advance()
		names = append(names, p.methodName(afterValue))
	}
	return p.node(Undef, keyword.pos, names...)
}

func (p *parser) methodName(then lexState) *Node {
	t := p.tok
	switch {
	case t.kind == tIdent || t.kind == tConst:
		t.node = p.leaf(Sym, t.pos, t.text)
	case t.kind != tLiteral:
		p.unexpected("a method's name")
	case t.node.Kind != Sym:
		p.unsupported("an alias of anything but a plain name")
	}
	p.state = then
	p.advance()
	return t.node
}
