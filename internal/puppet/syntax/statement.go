package syntax

// block = "{" statements "}"
func (p *parser) block() *Block {
	start := p.expect(tBrace, "'{'").Start
	statements := p.statements(tBraceEnd)
	p.next()
	return &Block{p.since(start), statements}
}

// statements = {[";"] (assignment | name assignment {"," assignment})}
//
// It stops before the closer.
func (p *parser) statements(closer kind) []Expr {
	var list []Expr
	var callee *Name
	for !p.at(closer) {
		if len(list) > 0 {
			p.accept(tSemicolon)
		}
		if p.at(tEOF) && closer != tEOF {
			p.unexpected(p.peek(), "'}'")
		}
		start := p.peek().Start
		statement := p.assignment()
		if callee != nil {
			list[len(list)-1] = p.statementCall(callee, statement)
			callee = nil
			continue
		}
		if p.at(tComma) {
			p.fail(p.peek().Start, "found ',' between statements; only a few functions, such as include, take arguments without parentheses")
		}
		if name, ok := statement.(*Name); ok && name.Start == start && isStatementFunction(name.Value) {
			callee = name
		}
		list = append(list, statement)
	}
	return list
}

func (p *parser) statementCall(callee *Name, first Expr) *Call {
	args := []Expr{first}
	for p.accept(tComma) {
		args = append(args, p.assignment())
	}
	return &Call{Span: p.since(callee.Start), Style: StatementCall, Name: callee.Value, NameSpan: callee.Span, Args: args}
}

// isStatementFunction reports whether a function may be called without parentheses.
func isStatementFunction(name string) bool {
	switch name {
	case "include", "require", "contain", "realize", "tag", "import",
		"debug", "info", "notice", "warning", "err", "fail", "break", "next", "return":
		return true
	}
	return false
}

// assignment = relationship ["=" assignment]
func (p *parser) assignment() Expr {
	p.descend()
	defer p.ascend()
	start := p.peek().Start
	left := p.relationship()
	switch t := p.peek(); t.kind {
	case tAssign:
		if left.Range().Start != start {
			p.fail(start, notAssignable)
		}
		p.next()
		value := p.assignment()
		return &Assignment{p.since(start), left, value}
	case tPlusAssign, tMinusAssign:
		p.fail(t.Start, "the operator %s no longer exists: assign the result to a new variable", t)
	}
	return left
}

var arrows = [kindCount]Op{tBefore: OpBefore, tNotify: OpNotify, tRequire: OpRequire, tSubscribe: OpSubscribe}

// relationship = resource {arrow resource}
func (p *parser) relationship() Expr {
	start := p.peek().Start
	left := p.resource()
	for arrows[p.peek().kind] != 0 {
		op := arrows[p.next().kind]
		right := p.resource()
		left = &Relationship{p.since(start), op, left, right}
	}
	return left
}

// resource = ["@" | "@@"] ("class" | expression) {"{" (bodies | attributes) "}"}
func (p *parser) resource() Expr {
	var left Expr
	first := p.peek()
	switch {
	case first.kind == tAt || first.kind == tAtAt:
		return p.virtualResource()
	case first.kind == tClass && p.second() == tBrace:
		p.next()
		p.next()
		left = p.resourceBodies(&Name{first.Span, "class"}, first.Start)
	default:
		left = p.expression()
	}
	for p.accept(tBrace) {
		if p.atAttribute() || p.at(tBraceEnd) || p.at(tComma) {
			left = p.untitled(left, first.Start)
		} else {
			left = p.resourceBodies(left, first.Start)
		}
	}
	return left
}

func (p *parser) virtualResource() Expr {
	p.descend()
	defer p.ascend()
	mark := p.next()
	start := p.peek().Start
	resource, ok := p.resource().(*Resource)
	if !ok || resource.Start != start {
		p.fail(mark.Start, "%s applies only to a resource declaration", mark)
	}
	if name, ok := resource.Type.(*Name); ok && name.Value == "class" {
		p.fail(mark.Start, "a class cannot be virtual or exported")
	}
	resource.Start = mark.Start
	resource.Form = Virtual
	if mark.kind == tAtAt {
		resource.Form = Exported
	}
	return resource
}

// bodies = body {";" body} [";"] "}"; body = expression ":" attributes
func (p *parser) resourceBodies(resourceType Expr, start int) Expr {
	var bodies []*ResourceBody
	for {
		bodyStart := p.peek().Start
		title := p.expression()
		p.expect(tColon, "':' after the resource's title")
		attributes := p.attributes()
		bodies = append(bodies, &ResourceBody{p.since(bodyStart), title, attributes})
		if !p.accept(tSemicolon) || p.at(tBraceEnd) {
			break
		}
	}
	p.closeAttributes()
	return &Resource{p.since(start), Regular, resourceType, bodies}
}

// untitled parses attributes in braces with no title, whose meaning depends on what precedes them.
func (p *parser) untitled(left Expr, start int) Expr {
	brace := p.tokens[p.index-1].Start
	attributes := p.attributes()
	p.closeAttributes()
	span := p.since(start)
	if left.Range().Start == start {
		switch left := left.(type) {
		case *TypeName:
			return &ResourceDefaults{span, left, attributes}
		case *Access:
			return &ResourceOverride{span, left, attributes}
		case *Name:
			hash := p.attributeHash(left, attributes, Span{brace, span.End})
			return &Call{Span: span, Style: StatementCall, Name: left.Value, NameSpan: left.Span, Args: []Expr{hash}}
		}
	}
	p.fail(start, "found attributes in braces after an expression that is neither a resource type nor a reference")
	return nil
}

// attributeHash reads "notice { a => 1 }" as a call with a hash.
func (p *parser) attributeHash(callee *Name, attributes []*Attribute, span Span) *Hash {
	hash := &Hash{Span: span}
	for _, a := range attributes {
		if !a.Append && a.Name != "*" {
			key := &String{Span{a.Start, a.Start + len(a.Name)}, a.Name}
			hash.Entries = append(hash.Entries, &Entry{a.Span, key, a.Value})
		}
	}
	if !isStatementFunction(callee.Value) || len(hash.Entries) != len(attributes) {
		p.fail(callee.Start, "this %s resource has no title: give it one, or capitalise the type to set defaults", callee.Value)
	}
	return hash
}

func (p *parser) atAttributeName() bool {
	k := p.peek().kind
	return k == tName || k == tStar || k.isKeyword()
}

func (p *parser) atAttribute() bool {
	return p.atAttributeName() && (p.second() == tArrow || p.second() == tPlusArrow)
}

// attributes = [attribute] {"," attribute} [","]; attribute = (name | keyword | "*") ("=>" | "+>") expression
func (p *parser) attributes() []*Attribute {
	var list []*Attribute
	p.accept(tComma)
	for p.atAttributeName() {
		name := p.next()
		a := &Attribute{Name: name.text}
		if name.kind == tStar {
			a.Name = "*"
		} else {
			a.Append = p.accept(tPlusArrow)
		}
		if !a.Append {
			p.expect(tArrow, "'=>' after the attribute's name")
		}
		a.Value = p.expression()
		a.Span = p.since(name.Start)
		list = append(list, a)
		if !p.accept(tComma) {
			break
		}
	}
	return list
}

func (p *parser) closeAttributes() {
	if last := p.tokens[p.index-1].kind; last == tComma || last == tColon || last == tBrace {
		p.expect(tBraceEnd, "an attribute's name or '}'")
	} else {
		p.expect(tBraceEnd, "',' or '}' after the attribute's value")
	}
}

// if = ("if" | "elsif" | "unless") expression block [if | "else" block]
func (p *parser) conditional() Expr {
	p.descend()
	defer p.ascend()
	keyword := p.next()
	n := &If{Unless: keyword.kind == tUnless, Condition: p.expression(), Then: p.block()}
	if p.at(tElsif) && !n.Unless {
		next := p.conditional()
		n.Else = &Block{next.Range(), []Expr{next}}
	} else if p.accept(tElse) {
		n.Else = p.block()
	}
	n.Span = p.since(keyword.Start)
	return n
}

// case = "case" expression "{" option {option} "}"; option = expression {"," expression} ":" block
func (p *parser) caseExpression() Expr {
	start := p.next().Start
	n := &Case{Subject: p.expression()}
	p.expect(tBrace, "'{'")
	for len(n.Options) == 0 || !p.accept(tBraceEnd) {
		optionStart := p.peek().Start
		values := []Expr{p.expression()}
		for p.accept(tComma) {
			values = append(values, p.expression())
		}
		p.expect(tColon, "',' or ':' after the case's value")
		body := p.block()
		n.Options = append(n.Options, &CaseOption{p.since(optionStart), values, body})
	}
	n.Span = p.since(start)
	return n
}

// render = "<%=" (expression | block) "%>"
func (p *parser) render() Expr {
	start := p.next().Start
	var x Expr
	if p.at(tBrace) && !p.bracesHoldHash() {
		body := p.block()
		x = &If{Span: body.Span, Condition: &Bool{body.Span, true}, Then: body}
	} else {
		x = p.expression()
	}
	p.expect(tRenderEnd, "'%>' after the one expression that '<%=' takes")
	return &Render{p.since(start), x}
}

// bracesHoldHash reports whether the braces at the cursor are empty or directly hold a "=>".
func (p *parser) bracesHoldHash() bool {
	depth := 0
	for i, t := range p.tokens[p.index:] {
		if depth += t.kind.nesting(); depth == 0 {
			return i == 1
		}
		if depth == 1 && t.kind == tArrow {
			return true
		}
	}
	return false
}
