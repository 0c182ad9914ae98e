package syntax

import "puppet-impact/internal/puppet/names"

// How tightly each operator binds. All binary operators associate to the left.
const (
	bindsOr = iota + 1
	bindsAnd
	bindsSelector
	bindsComparison
	bindsEquality
	bindsShift
	bindsSum
	bindsProduct
	bindsMatch
	bindsIn
	bindsPostfix
)

var infix = [kindCount]struct {
	binds uint8
	op    Op
}{
	TokenOr: {bindsOr, OpOr}, TokenAnd: {bindsAnd, OpAnd}, TokenQuestion: {binds: bindsSelector},
	TokenLess: {bindsComparison, OpLess}, TokenLessEqual: {bindsComparison, OpLessEqual},
	TokenGreater: {bindsComparison, OpGreater}, TokenGreaterEqual: {bindsComparison, OpGreaterEqual},
	TokenEqual: {bindsEquality, OpEqual}, TokenNotEqual: {bindsEquality, OpNotEqual},
	TokenShiftLeft: {bindsShift, OpShiftLeft}, TokenShiftRight: {bindsShift, OpShiftRight},
	TokenPlus: {bindsSum, OpAdd}, TokenMinus: {bindsSum, OpSubtract},
	TokenStar: {bindsProduct, OpMultiply}, TokenSlash: {bindsProduct, OpDivide}, TokenPercent: {bindsProduct, OpModulo},
	TokenMatch: {bindsMatch, OpMatch}, TokenNotMatch: {bindsMatch, OpNotMatch}, TokenIn: {bindsIn, OpIn},
	TokenBracket: {binds: bindsPostfix}, TokenParen: {binds: bindsPostfix}, TokenDot: {binds: bindsPostfix},
	TokenCollect: {binds: bindsPostfix}, TokenExported: {binds: bindsPostfix},
}

var prefix = [kindCount]Op{TokenNot: OpNot, TokenMinus: OpNegate, TokenStar: OpSplat}

func (p *parser) expression() Expr { return p.operation(bindsOr) }

// operation parses an expression whose operators all bind at least as tightly as the given level.
func (p *parser) operation(level uint8) Expr {
	p.descend()
	defer p.ascend()
	start := p.peek().Start
	left := p.operand()
	for {
		k := p.peek().kind
		if infix[k].binds < level {
			return left
		}
		switch k {
		case TokenBracket:
			left = p.access(left, start, true)
		case TokenParen:
			left = p.call(left, start)
		case TokenDot:
			left = p.methodCall(left, start)
		case TokenCollect, TokenExported:
			left = p.collector(left, start)
		case TokenQuestion:
			left = p.selector(left, start)
		default:
			p.next()
			right := p.operation(infix[k].binds + 1)
			left = &Binary{p.since(start), infix[k].op, left, right}
		}
	}
}

func (p *parser) operand() Expr {
	op := prefix[p.peek().kind]
	if op == 0 {
		return p.primary()
	}
	start := p.next().Start
	x := p.operation(bindsPostfix)
	return &Unary{p.since(start), op, x}
}

// access = expression "[" arguments "]"
func (p *parser) access(x Expr, start int, trailingComma bool) Expr {
	p.next()
	if p.at(TokenBracketEnd) {
		p.unexpected(p.peek(), "an index")
	}
	keys := p.arguments(TokenBracketEnd, trailingComma, p.key)
	if len(keys) == 0 {
		// The error is reported. Those who walk a tree count on a first key.
		keys = []Expr{&Undef{p.since(start)}}
	}
	return &Access{p.since(start), x, keys}
}

// key is an argument of an access, where an assignment or a declaration needs parentheses.
func (p *parser) key() Expr {
	if p.atKeywordString() && p.second() == TokenArrow {
		return p.element()
	}
	return p.expression()
}

// call = expression "(" arguments ")" [lambda]
func (p *parser) call(callee Expr, start int) Expr {
	paren := p.next()
	n := &Call{Name: "new", NameSpan: callee.Range()}
	name, named := callee.(*Name)
	switch bare := callee.Range().Start == start; {
	case bare && named:
		n.Name = names.Relative(name.Value)
	case bare && IsType(callee):
		n.Args = []Expr{callee}
	default:
		p.fail(paren.Start, "found '(' after something that is not a function's name")
	}
	n.Args = append(n.Args, p.arguments(TokenParenEnd, true, p.argument)...)
	n.Lambda = p.optionalLambda()
	n.Span = p.since(start)
	return n
}

// IsType reports whether e is a capitalised name, with or without parameters: a type or a reference.
func IsType(e Expr) bool {
	if access, ok := e.(*Access); ok {
		e = access.X
	}
	_, ok := e.(*TypeName)
	return ok
}

// method = expression "." name ["(" arguments ")"] [lambda]
func (p *parser) methodCall(receiver Expr, start int) Expr {
	p.next()
	if !p.at(TokenName) && !p.at(TokenType) {
		p.unexpected(p.peek(), "a function's name after '.'")
	}
	name := p.next()
	n := &Call{Style: MethodCall, Name: names.Relative(name.text), NameSpan: name.Span, Args: []Expr{receiver}}
	if p.accept(TokenParen) {
		n.Args = append(n.Args, p.arguments(TokenParenEnd, false, p.argument)...)
	}
	n.Lambda = p.optionalLambda()
	n.Span = p.since(start)
	return n
}

func (p *parser) argument() Expr {
	if p.second() == TokenArrow {
		return p.element()
	}
	return p.assignment()
}

// arguments = [item ["=>" element] {"," item ["=>" element]}] closer
//
// Each run of pairs becomes one hash.
func (p *parser) arguments(closer Kind, trailingComma bool, item func() Expr) []Expr {
	var list []Expr
	var pairs *Hash
	argument := func() {
		start := p.peek().Start
		e := item()
		if !p.at(TokenArrow) {
			list = append(list, e)
			pairs = nil
			return
		}
		entry := p.entry(e, start, p.element)
		if pairs == nil {
			pairs = &Hash{Span: Span{Start: start}}
			list = append(list, pairs)
		}
		pairs.Entries = append(pairs.Entries, entry)
		pairs.Span = p.since(pairs.Start)
	}
	for !p.at(closer) && p.item(argument, closer, afterItem[closer]) {
		if p.at(closer) && !trailingComma {
			p.report(p.mismatch(p.peek(), "a value: Puppet takes no trailing comma here"))
		}
	}
	p.close(closer, afterItem[closer])
	return list
}

// afterItem says, for each closer of a list, what may follow an item.
var afterItem = [kindCount]string{TokenParenEnd: "',' or ')'", TokenBracketEnd: "',' or ']'", TokenBraceEnd: "',' or '}'"}

// entry parses the rest of a pair whose key is known.
func (p *parser) entry(key Expr, start int, parseValue func() Expr) *Entry {
	p.expect(TokenArrow, "'=>'")
	value := parseValue()
	return &Entry{p.since(start), key, value}
}

// entries = {item "=>" item ","} "}", where the last comma is optional.
func (p *parser) entries(item func() Expr) []*Entry {
	var list []*Entry
	entry := func() {
		start := p.peek().Start
		list = append(list, p.entry(item(), start, item))
	}
	for more := true; more && !p.at(TokenBraceEnd); {
		more = p.item(entry, TokenBraceEnd, afterItem[TokenBraceEnd])
	}
	p.close(TokenBraceEnd, afterItem[TokenBraceEnd])
	return list
}

// selector = expression "?" ("{" entries | expression "=>" expression)
func (p *parser) selector(subject Expr, start int) Expr {
	p.next()
	n := &Selector{Subject: subject}
	if !p.accept(TokenSelectorBrace) {
		optionStart := p.peek().Start
		n.Options = []*Entry{p.entry(p.expression(), optionStart, p.expression)}
	} else {
		n.Options = p.entries(p.expression)
		if len(n.Options) == 0 {
			p.fail(start, "this selector has no options")
		}
	}
	n.Span = p.since(start)
	return n
}

// collector = typename ("<|" [expression] "|>" | "<<|" [expression] "|>>") ["{" attributes "}"]
func (p *parser) collector(left Expr, start int) Expr {
	opener := p.next()
	name, ok := left.(*TypeName)
	if !ok || name.Start != start {
		p.fail(start, "a collector needs a capitalised resource type before %s", opener)
	}
	n := &Collector{Type: name, Exported: opener.kind == TokenExported}
	closer := TokenCollectEnd
	if n.Exported {
		closer = TokenExportedEnd
	}
	if !p.at(closer) {
		n.Query = p.expression()
	}
	p.expect(closer, "'"+spelling[closer]+"'")
	if p.accept(TokenBrace) {
		n.Attributes = p.attributes()
		p.closeAttributes()
	}
	n.Span = p.since(start)
	return n
}
