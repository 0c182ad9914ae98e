package syntax

import (
	"strings"

	"puppet-impact/internal/puppet/names"

	"github.com/alecthomas/participle/v2/lexer"
)

// declaration parses a class, define, function, plan, node or type alias. Validation completes nested names.
func (p *parser) declaration() Expr {
	first := p.index
	var d *declarationRule
	if !p.attempt(func() { d = parseRule(p, p.grammar.declaration, p.headEnd()) }) {
		return p.salvageDeclaration(first)
	}
	span := p.since(p.tokens[first].Start)
	switch {
	case d.Class != nil:
		class := &Class{Span: span, Signature: p.signature(d.Class.Head, d.Class.Body)}
		if parent := p.captured(d.Class.Parent); parent != nil {
			class.Parent = names.Relative(parent.text)
			class.ParentSpan = parent.Span
		}
		return class
	case d.Define != nil:
		return &Define{span, p.signature(d.Define.Head, d.Define.Body)}
	case d.Function != nil:
		return &Function{span, p.signature(d.Function.Head, d.Function.Body), d.Function.Returns}
	case d.Plan != nil:
		return &Plan{span, p.signature(d.Plan.Head, d.Plan.Body)}
	case d.Node != nil:
		return p.nodeDefinition(span, d.Node)
	}
	name := p.captured(d.Alias.Name)
	return &TypeAlias{span, name.text, name.Span, d.Alias.Type}
}

// captured returns our token for one that the grammar captured, or nil if it captured none.
func (p *parser) captured(t lexer.Token) *token {
	if t.Type == 0 {
		return nil
	}
	return &p.tokens[t.Pos.Offset]
}

func (p *parser) signature(head headRule, body bodyRule) Signature {
	name := p.captured(head.Name)
	return Signature{name.text, name.Span, p.params(head.Params), body.(*Block)}
}

func (p *parser) params(rules []paramRule) []*Param {
	params := make([]*Param, len(rules))
	for i, r := range rules {
		name := p.captured(r.Name)
		span := Span{p.tokens[r.Pos.Offset].Start, p.tokens[r.EndPos.Offset-1].End}
		span.End = max(span.Start, span.End)
		params[i] = &Param{span, r.Type, name.text, name.Span, r.Rest, r.Default}
	}
	return params
}

func (p *parser) blockParams() []*Param {
	return p.params(parseRule(p, p.grammar.blockParams, p.headEnd()).Params)
}

func (p *parser) optionalLambda() *Lambda {
	if !p.at(TokenPipe) {
		return nil
	}
	start := p.peek().Start
	l := parseRule(p, p.grammar.lambda, p.headEnd())
	return &Lambda{p.since(start), p.params(l.Params.Params), l.Returns, l.Body.(*Block)}
}

func (p *parser) nodeDefinition(span Span, rule *nodeRule) Expr {
	if inherits := p.captured(rule.Inherits); inherits != nil {
		p.report(p.file.errorAt(Malformed, inherits.Span, "a node cannot inherit another: put what they share in a class"))
	}
	node := &NodeDefinition{Span: span, Body: rule.Body.(*Block)}
	for _, match := range rule.Matches {
		node.Matches = append(node.Matches, match)
	}
	return node
}

// host = (name | number) {"." (name | number)} | word | string | regex | "default"
func (p *parser) optionalHost() Expr {
	switch first := p.peek(); first.kind {
	case TokenName, TokenNumber:
		labels := []string{p.next().text}
		for p.accept(TokenDot) {
			if !p.at(TokenName) && !p.at(TokenNumber) {
				p.unexpected(p.peek(), "the rest of a node name; quote a name that has a hyphen or a keyword")
			}
			labels = append(labels, p.next().text)
		}
		return &String{p.since(first.Start), strings.Join(labels, ".")}
	case TokenWord, TokenString, TokenRegex, TokenDefault:
		return p.primary()
	case TokenStringStart, TokenHeredoc:
		p.fail(first.Start, "a node name must be a plain string, without interpolation")
	}
	return nil
}

// type = typename ["[" keys "]"]
func (p *parser) optionalType(trailingComma bool) Expr {
	if !p.at(TokenTypeName) {
		return nil
	}
	name := p.primary()
	if !p.at(TokenBracket) {
		return name
	}
	return p.access(name, name.Range().Start, trailingComma)
}

// aliased = type | [typename] hash
func (p *parser) aliasedType() Expr {
	start := p.peek().Start
	aliased := p.optionalType(true)
	if _, parameterised := aliased.(*Access); parameterised || aliased != nil && !p.at(TokenBrace) {
		return aliased
	}
	if !p.at(TokenBrace) {
		p.unexpected(p.peek(), "a type")
	}
	hash := p.hash()
	base := &TypeName{Span{start, start}, "Object"}
	if named, ok := aliased.(*TypeName); ok && (named.Value == "Object" || named.Value == "TypeSet") {
		base = named
	} else if ok {
		hash.Entries = append(hash.Entries, &Entry{named.Span, &Name{named.Span, "parent"}, named})
	}
	return &Access{p.since(start), base, []Expr{hash}}
}
