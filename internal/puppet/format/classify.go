package format

import (
	"slices"

	"puppet-impact/internal/puppet/syntax"
)

// bracket says what a pair of brackets encloses.
type bracket uint8

const (
	noBracket    bracket = iota
	grouping             // (a + b)
	arguments            // f(a), a[b]
	parameters           // class a (b)
	lambdaParams         // |a|
	query                // <| a |>
	array                // [a]
	pairs                // { a => b }: a hash, a selector, or attributes without a title
	bodies               // file { a: b => c }
	options              // case a { b: {} }
	block                // the body of an if, an option or a definition
	lambdaBlock          // the body of a lambda
)

// classify pairs the brackets, and marks the tokens whose layout depends on their place in the tree.
func (d *document) classify() {
	d.pairBrackets()
	d.markStatements(d.file.Body)
	syntax.Children(d.file.Body, func(statement syntax.Node) { syntax.Inspect(statement, d.classifyNode) })
	for i := range d.tokens {
		if d.tokens[i].opens {
			d.markItems(i)
		}
	}
}

// pairBrackets gives each pair the kind that its tokens suggest. classifyNode corrects some.
func (d *document) pairBrackets() {
	var open []int
	for i := range d.tokens {
		t := &d.tokens[i]
		closesPipe := t.Kind == syntax.TokenPipe && len(open) > 0 && d.tokens[open[len(open)-1]].Kind == syntax.TokenPipe
		if closesPipe || t.Kind.Nesting() < 0 || t.Kind == syntax.TokenCollectEnd || t.Kind == syntax.TokenExportedEnd {
			t.partner = open[len(open)-1]
			open = open[:len(open)-1]
			t.bracket = d.tokens[t.partner].bracket
			d.tokens[t.partner].partner = i
			continue
		}
		t.bracket = d.opening(i)
		if t.bracket != noBracket {
			t.opens = true
			open = append(open, i)
		}
	}
}

func (d *document) opening(i int) bracket {
	switch d.tokens[i].Kind {
	case syntax.TokenParen, syntax.TokenBracket:
		if d.followsOperand(i) {
			return arguments
		}
		if d.tokens[i].Kind == syntax.TokenBracket {
			return array
		}
		return grouping
	case syntax.TokenLineParen:
		return grouping
	case syntax.TokenSpacedBracket:
		return array
	case syntax.TokenBrace, syntax.TokenSelectorBrace:
		return pairs
	case syntax.TokenPipe:
		return lambdaParams
	case syntax.TokenCollect, syntax.TokenExported:
		return query
	}
	return noBracket
}

func (d *document) followsOperand(i int) bool {
	switch d.kindBefore(i) {
	case syntax.TokenName, syntax.TokenWord, syntax.TokenTypeName, syntax.TokenVariable, syntax.TokenNumber, syntax.TokenBool,
		syntax.TokenRegex, syntax.TokenString, syntax.TokenInterpolation, syntax.TokenHeredoc, syntax.TokenUndef, syntax.TokenDefault,
		syntax.TokenType, syntax.TokenApply, syntax.TokenParenEnd, syntax.TokenBracketEnd, syntax.TokenBraceEnd:
		return !d.tokens[d.previous(i)].comma
	}
	return false
}

func (d *document) classifyNode(n syntax.Node) bool {
	first := d.at(n.Range().Start)
	last := d.at(n.Range().End - 1)
	switch n := n.(type) {
	case *syntax.Interpolation:
		return false
	case *syntax.Unary:
		d.tokens[first].prefix = true
	case *syntax.Param:
		if n.Rest {
			d.tokens[d.previous(d.at(n.NameSpan.Start))].prefix = true
		}
	case *syntax.Resource:
		d.tokens[first].prefix = n.Form != syntax.Regular
		d.setBracket(last, bodies)
	case *syntax.If:
		if d.tokens[first].Kind != syntax.TokenElsif {
			d.branches = append(d.branches, d.branchesOf(n))
		}
	case *syntax.Case:
		d.setBracket(last, options)
	case *syntax.Lambda:
		d.setBracket(last, lambdaBlock)
	case *syntax.Block:
		// An elsif is a block without braces.
		if d.tokens[first].Kind == syntax.TokenBrace {
			d.markStatements(n)
			if d.tokens[first].bracket != lambdaBlock {
				d.setBracket(first, block)
			}
		}
	}
	if signature := syntax.SignatureOf(n); signature != nil {
		if after := d.next(d.at(signature.NameSpan.Start)); d.tokens[after].text == "(" {
			d.setBracket(after, parameters)
		}
	}
	return true
}

func (d *document) branchesOf(n *syntax.If) []int {
	openers := []int{d.at(n.Then.Start)}
	switch {
	case n.Else == nil:
		return openers
	case d.tokens[d.at(n.Else.Start)].Kind == syntax.TokenElsif:
		return append(openers, d.branchesOf(n.Else.Statements[0].(*syntax.If))...)
	}
	return append(openers, d.at(n.Else.Start))
}

func (d *document) setBracket(i int, kind bracket) {
	d.tokens[i].bracket = kind
	d.tokens[d.tokens[i].partner].bracket = kind
}

func (d *document) markStatements(b *syntax.Block) {
	for _, statement := range b.Statements {
		start := statement.Range().Start
		first := d.at(start)
		// A heredoc's node is its text, which is no token here.
		if d.tokens[first].Start != start {
			for first > 0 && d.tokens[first].Kind != syntax.TokenHeredoc {
				first--
			}
		}
		// Parentheses around the whole statement are not part of its node.
		for before := d.previous(first); before >= 0 && d.tokens[before].text == "("; before = d.previous(first) {
			first = before
		}
		d.tokens[first].startsItem = true
	}
}

// markItems marks the first token of each item of a list.
func (d *document) markItems(opener int) {
	kind := d.tokens[opener].bracket
	if slices.Contains([]bracket{block, lambdaBlock, grouping, query}, kind) {
		return
	}
	for _, i := range d.children(opener) {
		before := &d.tokens[d.previous(i)]
		switch {
		case d.tokens[i].closes():
		case d.previous(i) == opener, before.comma, before.Kind == syntax.TokenSemicolon:
			d.tokens[i].startsItem = true
		case kind == bodies && before.Kind == syntax.TokenColon:
			d.tokens[i].startsItem = true
		case kind == options && before.bracket == block && d.kindBefore(before.partner) == syntax.TokenColon:
			d.tokens[i].startsItem = true
		}
	}
}
