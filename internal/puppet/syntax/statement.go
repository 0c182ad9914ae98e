package syntax

import "puppet-impact/internal/puppet/builtin"

// block = "{" statements "}"
func (p *parser) block() *Block {
	start := p.expect(TokenBrace, "'{'").Start
	statements := p.statements(TokenBraceEnd)
	if !p.accept(TokenBraceEnd) {
		p.report(p.mismatch(p.peek(), "'}'"))
	}
	return &Block{p.since(start), statements}
}

// statements = {[";"] statement}
//
// It stops before the closer, or at the end of the file.
func (p *parser) statements(closer Kind) []Expr {
	var list []Expr
	outer := p.statementStart
	for first := p.index; !p.at(closer) && !p.at(TokenEOF); {
		if p.index > first {
			p.accept(TokenSemicolon)
		}
		start := p.index
		p.statementStart = start
		var statement Expr
		if p.attempt(func() { statement = p.statement(closer) }) {
			list = append(list, statement)
		} else {
			p.skipStatement(start, closer)
		}
	}
	p.statementStart = outer
	return list
}

// statement = assignment | name assignment {"," assignment}
func (p *parser) statement(closer Kind) Expr {
	if p.at(TokenEOF) && closer != TokenEOF {
		p.unexpected(p.peek(), "'}'")
	}
	start := p.peek().Start
	statement := p.assignment()
	if p.at(TokenComma) {
		p.fail(p.peek().Start, "found ',' between statements; only a few functions, such as include, take arguments without parentheses")
	}
	name, isName := statement.(*Name)
	if !isName || name.Start != start || !isStatementFunction(name.Value) || p.at(closer) || p.at(TokenEOF) {
		return statement
	}
	// Puppet takes the next statement for the argument, even after a semicolon.
	p.accept(TokenSemicolon)
	return p.statementCall(name, p.assignment())
}

func (p *parser) statementCall(callee *Name, first Expr) *Call {
	args := []Expr{first}
	for p.accept(TokenComma) {
		args = append(args, p.assignment())
	}
	return &Call{Span: p.since(callee.Start), Style: StatementCall, Name: callee.Value, NameSpan: callee.Span, Args: args}
}

// isStatementFunction reports whether a function may be called without parentheses.
func isStatementFunction(name string) bool { return builtin.TraitsOf(name).Has(builtin.Statement) }

// assignment = relationship ["=" assignment]
func (p *parser) assignment() Expr {
	p.descend()
	defer p.ascend()
	start := p.peek().Start
	left := p.relationship()
	switch t := p.peek(); t.kind {
	case TokenAssign:
		if left.Range().Start != start {
			p.fail(start, notAssignable)
		}
		p.next()
		value := p.assignment()
		return &Assignment{p.since(start), left, value}
	case TokenPlusAssign, TokenMinusAssign:
		p.fail(t.Start, "the operator %s no longer exists: assign the result to a new variable", t)
	}
	return left
}

var arrows = [kindCount]Op{TokenBefore: OpBefore, TokenNotify: OpNotify, TokenRequire: OpRequire, TokenSubscribe: OpSubscribe}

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
	case first.kind == TokenAt || first.kind == TokenAtAt:
		return p.virtualResource()
	case first.kind == TokenClass && p.second() == TokenBrace:
		p.next()
		p.next()
		left = p.resourceBodies(&Name{first.Span, "class"}, first.Start)
	default:
		left = p.expression()
	}
	for p.accept(TokenBrace) {
		if p.atAttribute() || p.at(TokenBraceEnd) || p.at(TokenComma) {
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
	if mark.kind == TokenAtAt {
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
		p.expect(TokenColon, "':' after the resource's title")
		attributes := p.attributes()
		bodies = append(bodies, &ResourceBody{p.since(bodyStart), title, attributes})
		if !p.accept(TokenSemicolon) || p.at(TokenBraceEnd) {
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
	return k == TokenName || k == TokenStar || k.IsKeyword()
}

func (p *parser) atAttribute() bool {
	return p.atAttributeName() && (p.second() == TokenArrow || p.second() == TokenPlusArrow)
}

// attributes = [attribute] {"," attribute} [","]; attribute = (name | keyword | "*") ("=>" | "+>") expression
func (p *parser) attributes() []*Attribute {
	var list []*Attribute
	p.accept(TokenComma)
	for more := true; more && !p.at(TokenBraceEnd) && !p.at(TokenSemicolon); {
		var attribute *Attribute
		more = p.item(func() { attribute = p.attribute() }, TokenBraceEnd, afterAttribute)
		if attribute != nil {
			list = append(list, attribute)
		}
	}
	return list
}

const (
	beforeAttribute = "an attribute's name or '}'"
	afterAttribute  = "',' or '}' after the attribute's value"
)

func (p *parser) attribute() *Attribute {
	if !p.atAttributeName() {
		p.unexpected(p.peek(), beforeAttribute)
	}
	name := p.next()
	a := &Attribute{Name: name.text}
	if name.kind == TokenStar {
		a.Name = "*"
	} else {
		a.Append = p.accept(TokenPlusArrow)
	}
	if !a.Append {
		p.expect(TokenArrow, "'=>' after the attribute's name")
	}
	a.Value = p.expression()
	a.Span = p.since(name.Start)
	return a
}

func (p *parser) closeAttributes() {
	if last := p.tokens[p.index-1].kind; last == TokenComma || last == TokenColon || last == TokenBrace {
		p.close(TokenBraceEnd, beforeAttribute)
	} else {
		p.close(TokenBraceEnd, afterAttribute)
	}
}

// if = ("if" | "elsif" | "unless") expression block [if | "else" block]
func (p *parser) conditional() Expr {
	p.descend()
	defer p.ascend()
	keyword := p.next()
	n := &If{Unless: keyword.kind == TokenUnless, Condition: p.condition(), Then: p.block()}
	if p.at(TokenElsif) && !n.Unless {
		next := p.conditional()
		n.Else = &Block{next.Range(), []Expr{next}}
	} else if p.accept(TokenElse) {
		n.Else = p.block()
	}
	n.Span = p.since(keyword.Start)
	return n
}

// case = "case" expression "{" option {option} "}"; option = expression {"," expression} ":" block
func (p *parser) caseExpression() Expr {
	start := p.next().Start
	n := &Case{Subject: p.condition()}
	p.expect(TokenBrace, "'{'")
	for len(n.Options) == 0 || !p.accept(TokenBraceEnd) {
		optionStart := p.peek().Start
		values := []Expr{p.expression()}
		for p.accept(TokenComma) {
			values = append(values, p.expression())
		}
		p.expect(TokenColon, "',' or ':' after the case's value")
		body := p.block()
		n.Options = append(n.Options, &CaseOption{p.since(optionStart), values, body})
	}
	n.Span = p.since(start)
	return n
}

// apply = "apply" "(" arguments ")" block
//
// It becomes a call whose lambda has no parameters.
func (p *parser) applyBlock() Expr {
	keyword := p.next()
	p.expect(TokenParen, "'(' and the targets to apply the block to")
	if p.at(TokenParenEnd) {
		p.unexpected(p.peek(), "the targets to apply the block to")
	}
	args := p.arguments(TokenParenEnd, true, p.argument)
	body := p.block()
	return &Call{p.since(keyword.Start), ApplyBlock, keyword.text, keyword.Span, args, &Lambda{Span: body.Span, Body: body}}
}

// render = "<%=" (expression | block) "%>"
func (p *parser) render() Expr {
	start := p.next().Start
	var x Expr
	if p.at(TokenBrace) && !p.bracesHoldHash() {
		body := p.block()
		x = &If{Span: body.Span, Condition: &Bool{body.Span, true}, Then: body}
	} else {
		x = p.expression()
	}
	p.expect(TokenRenderEnd, "'%>' after the one expression that '<%=' takes")
	return &Render{p.since(start), x}
}

// bracesHoldHash reports whether the braces at the cursor are empty or directly hold a "=>".
func (p *parser) bracesHoldHash() bool {
	depth := 0
	for i, t := range p.tokens[p.index:] {
		depth += t.kind.Nesting()
		if depth == 0 {
			return i == 1
		}
		if depth == 1 && t.kind == TokenArrow {
			return true
		}
	}
	return false
}
