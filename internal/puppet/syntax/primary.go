package syntax

import (
	"errors"
	"strconv"
	"strings"
)

func (p *parser) primary() Expr {
	switch t := p.peek(); t.kind {
	case TokenStringStart:
		return p.interpolation()
	case TokenHeredoc:
		return p.heredoc()
	case TokenBracket, TokenSpacedBracket:
		p.next()
		elements := p.arguments(TokenBracketEnd, true, p.element)
		return &Array{p.since(t.Start), elements}
	case TokenBrace:
		return p.hash()
	case TokenParen, TokenLineParen:
		return p.parenthesised()
	case TokenIf, TokenUnless:
		return p.conditional()
	case TokenCase:
		return p.caseExpression()
	case TokenRenderStart:
		return p.render()
	case TokenType:
		if p.second() == TokenParen {
			return &Name{p.next().Span, t.text}
		}
		return p.declaration()
	case TokenClass, TokenDefine, TokenFunction, TokenNode, TokenPlan:
		return p.declaration()
	case TokenApply:
		return p.applyBlock()
	}
	literal := p.literal(p.peek())
	p.next()
	return literal
}

func (p *parser) literal(t *token) Expr {
	switch t.kind {
	case TokenVariable:
		return &Variable{t.Span, t.text}
	case TokenString, TokenWord:
		return &String{t.Span, t.text}
	case TokenName:
		return &Name{t.Span, t.text}
	case TokenTypeName:
		return &TypeName{t.Span, t.text}
	case TokenNumber:
		return p.number(t)
	case TokenBool:
		return &Bool{t.Span, t.text == "true"}
	case TokenUndef:
		return &Undef{t.Span}
	case TokenDefault:
		return &Default{t.Span}
	case TokenRegex:
		return &Regex{t.Span, t.text}
	case TokenText:
		return &Text{t.Span, t.text}
	case TokenPrivate, TokenAttr:
		p.fail(t.Start, "%s is a reserved word: quote it", t)
	}
	p.unexpected(t, "an expression")
	return nil
}

func (p *parser) number(t *token) Expr {
	text := strings.ToLower(t.text)
	var err error
	switch {
	case strings.ContainsAny(text, "_op") || strings.HasPrefix(text, "0b"):
		// Go's notations, which Puppet lacks.
	case strings.HasPrefix(text, "0x") || !strings.ContainsAny(text, ".e"):
		var value int64
		if value, err = strconv.ParseInt(text, 0, 64); err == nil {
			return &Int{t.Span, value}
		}
	case text[0] != '0' || text[1] == '.':
		var value float64
		value, err = strconv.ParseFloat(text, 64)
		if mantissa, _, scaled := strings.Cut(text, "e"); err == nil && (!scaled || strings.Trim(mantissa, "0.") != "") {
			return &Float{t.Span, value}
		}
	}
	if errors.Is(err, strconv.ErrRange) {
		p.fail(t.Start, "this number does not fit in 64 bits: quote it")
	}
	p.fail(t.Start, "this is not a decimal, octal or hexadecimal number: quote it")
	return nil
}

func (p *parser) parenthesised() Expr {
	p.next()
	x := p.assignment()
	p.expect(TokenParenEnd, "')'")
	switch x.(type) {
	case *Collector, Definition:
		p.fail(x.Range().Start, "a collector or a definition has no value, so it cannot be in parentheses")
	}
	return x
}

// hash = "{" entries
func (p *parser) hash() *Hash {
	start := p.next().Start
	entries := p.entries(p.element)
	return &Hash{p.since(start), entries}
}

// element is a member of an array or a hash, where the keywords type and function are strings.
func (p *parser) element() Expr {
	if p.atKeywordString() {
		t := p.next()
		return &String{t.Span, t.text}
	}
	return p.assignment()
}

func (p *parser) atKeywordString() bool {
	if !p.at(TokenType) && !p.at(TokenFunction) {
		return false
	}
	switch p.second() {
	case TokenArrow, TokenComma, TokenBraceEnd, TokenBracketEnd, TokenParenEnd:
		return true
	}
	return false
}

func (p *parser) interpolation() Expr {
	start := p.peek().Start
	var parts []Expr
	for {
		text := p.next()
		if text.text != "" {
			parts = append(parts, &String{text.Span, text.text})
		}
		if text.kind == TokenStringEnd {
			return &Interpolation{p.since(start), parts}
		}
		parts = append(parts, p.assignment())
		if !p.at(TokenStringMiddle) && !p.at(TokenStringEnd) {
			p.unexpected(p.peek(), "'}' to end the interpolation")
		}
	}
}

func (p *parser) heredoc() Expr {
	tag := p.next()
	text := p.primary()
	p.heredocEnd = tag.End
	p.afterHeredoc = p.index
	if tag.text == "" {
		return text
	}
	return &Heredoc{tag.Span, tag.text, text}
}
