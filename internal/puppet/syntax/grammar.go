package syntax

import (
	"errors"
	"io"
	"strings"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// The grammar of declarations. Once a token is consumed, participle never backtracks.
// The Offset of a captured token is its index in parser.tokens.
type (
	declarationRule struct {
		Class    *classRule    `parser:"  Class @@"`
		Define   *defineRule   `parser:"| Define @@"`
		Function *functionRule `parser:"| Function @@"`
		Plan     *defineRule   `parser:"| Plan @@"`
		Node     *nodeRule     `parser:"| Node @@"`
		Alias    *aliasRule    `parser:"| Type @@"`
	}
	classRule struct {
		Head   headRule    `parser:"@@"`
		Parent lexer.Token `parser:"( Inherits @(Name | Word | TypeName | Default) )?"`
		Body   bodyRule    `parser:"@@"`
	}
	defineRule struct {
		Head headRule `parser:"@@"`
		Body bodyRule `parser:"@@"`
	}
	functionRule struct {
		Head    headRule `parser:"@@"`
		Returns typeRule `parser:"( Returns @@ )?"`
		Body    bodyRule `parser:"@@"`
	}
	headRule struct {
		Name   lexer.Token `parser:"@(Name | Word | TypeName)"`
		Params []paramRule `parser:"( (Paren | LineParen) ( @@ ( (?! Comma ParenEnd) Comma @@ )* Comma? )? ParenEnd )?"`
	}
	nodeRule struct {
		Matches  []hostRule  `parser:"@@ ( (?! Comma (Brace | Inherits)) Comma @@ )* Comma?"`
		Inherits lexer.Token `parser:"( @Inherits"`
		Parent   hostRule    `parser:"  @@ )?"`
		Body     bodyRule    `parser:"@@"`
	}
	aliasRule struct {
		Name lexer.Token `parser:"@TypeName Assign"`
		Type aliasedRule `parser:"@@"`
	}
	lambdaRule struct {
		Params  blockParamsRule `parser:"@@"`
		Returns typeRule        `parser:"( Returns @@ )?"`
		Body    bodyRule        `parser:"@@"`
	}
	blockParamsRule struct {
		Params []paramRule `parser:"Pipe ( @@ ( (?! Comma Pipe) Comma @@ )* Comma? )? Pipe"`
	}
	paramRule struct {
		Pos     lexer.Position
		Type    typeRule    `parser:"@@?"`
		Rest    bool        `parser:"@Star?"`
		Name    lexer.Token `parser:"@Variable"`
		Default Expr        `parser:"( Assign @@ )?"`
		EndPos  lexer.Position
	}

	// The parser's own methods supply these.
	bodyRule    interface{ Node }
	typeRule    interface{ Expr }
	aliasedRule interface{ Expr }
	hostRule    interface{ Expr }
)

// symbols names the token kinds that the grammar mentions.
var symbols = map[string]Kind{
	"Class": TokenClass, "Define": TokenDefine, "Function": TokenFunction, "Plan": TokenPlan, "Node": TokenNode, "Type": TokenType,
	"Inherits": TokenInherits, "Default": TokenDefault, "Name": TokenName, "Word": TokenWord, "TypeName": TokenTypeName,
	"Variable": TokenVariable, "Paren": TokenParen, "LineParen": TokenLineParen, "ParenEnd": TokenParenEnd,
	"Brace": TokenBrace, "Pipe": TokenPipe, "Comma": TokenComma, "Star": TokenStar, "Assign": TokenAssign, "Returns": TokenShiftRight,
}

// expectations puts into words the start of what participle expected.
var expectations = []struct{ ebnf, words string }{
	{"<parenend>", "',' or ')' in the list of parameters"},
	{"<pipe>", "',' or '|' in the list of parameters"},
	{"NodeRule", "a node name"},
	{"AliasRule", "a capitalised name for the type"},
	{"<variable>", "a parameter's $name"},
	{"<assign>", "'='"},
	{"TypeRule", "a type"},
	{"HostRule", "a node name"},
}

type grammar struct {
	declaration *participle.Parser[declarationRule]
	lambda      *participle.Parser[lambdaRule]
	blockParams *participle.Parser[blockParamsRule]
	param       *participle.Parser[paramRule]
}

func newGrammar(p *parser) grammar {
	type root struct {
		Declaration *declarationRule `parser:"  @@"`
		Lambda      *lambdaRule      `parser:"| @@"`
	}
	all := participle.MustBuild[root](
		participle.Lexer(vocabulary{}),
		participle.UseLookahead(0),
		callback(p, func() Expr { return p.expression() }),
		callback(p, func() bodyRule { return p.block() }),
		callback(p, func() typeRule { return p.optionalType(false) }),
		callback(p, func() aliasedRule { return p.aliasedType() }),
		callback(p, func() hostRule { return p.optionalHost() }),
	)
	return grammar{production[declarationRule](all), production[lambdaRule](all), production[blockParamsRule](all), production[paramRule](all)}
}

func production[R, G any](all *participle.Parser[G]) *participle.Parser[R] {
	rule, err := participle.ParserForProduction[R](all)
	if err != nil {
		panic(err)
	}
	return rule
}

// callback lets a method of the parser supply the grammar's fields of type T. It declines by returning nil.
func callback[T Node](p *parser, parse func() T) participle.Option {
	return participle.ParseTypeWith(func(cursor *lexer.PeekingLexer) (T, error) {
		p.index = cursor.Peek().Pos.Offset
		node := parse()
		for !cursor.Peek().EOF() && cursor.Peek().Pos.Offset < p.index {
			cursor.Next()
		}
		if Node(node) == nil {
			return node, participle.NextMatch
		}
		return node, nil
	})
}

// parseRule parses one rule of the grammar at the cursor, from the tokens before the index end.
func parseRule[R any](p *parser, rule *participle.Parser[R], end int) *R {
	cursor := p.cursorUpTo(end)
	result, err := rule.ParseFromLexer(cursor, participle.AllowTrailing(true))
	var problem participle.Error
	if !errors.As(err, &problem) {
		p.index = max(p.index, cursor.Peek().Pos.Offset)
		return result
	}
	// Participle has no field for what it expected.
	expected := "a name without quotes"
	_, ebnf, _ := strings.Cut(problem.Message(), "(expected ")
	for _, e := range expectations {
		if strings.HasPrefix(ebnf, e.ebnf) {
			expected = e.words
			break
		}
	}
	p.index = problem.Position().Offset
	p.unexpected(p.peek(), expected)
	return nil
}

// vocabulary tells participle our token kinds. The tokens themselves come from cursorUpTo.
type vocabulary struct{}

func (vocabulary) Symbols() map[string]lexer.TokenType {
	types := map[string]lexer.TokenType{"EOF": lexer.EOF}
	for name, k := range symbols {
		types[name] = lexer.TokenType(k)
	}
	return types
}

func (vocabulary) Lex(string, io.Reader) (lexer.Lexer, error) { return nil, errors.ErrUnsupported }

// tokenStream presents scanned tokens to participle: their kinds and indexes, but no text,
// which its messages would quote.
type tokenStream struct {
	tokens    []token
	next, end int
}

func (s *tokenStream) Next() (lexer.Token, error) {
	t := lexer.Token{Type: lexer.TokenType(s.tokens[s.next].kind), Pos: lexer.Position{Offset: s.next}}
	if s.next == s.end {
		t.Type = lexer.EOF
	}
	s.next++
	return t, nil
}

// headEnd returns the index after the first token of the body of the declaration or lambda at the
// cursor. Participle is given no more than that, since a callback parses the body: its tokens are
// large, and most of a file is bodies.
func (p *parser) headEnd() int {
	depth := 0
	inPipes := false
	for i := p.index; i < len(p.tokens)-1; i++ {
		k := p.tokens[i].kind
		startsAliased := i > p.index && p.tokens[i-1].kind == TokenAssign
		if depth == 0 && !inPipes && (k == TokenBrace || startsAliased) {
			return i + 1
		}
		if k == TokenPipe && depth == 0 {
			inPipes = !inPipes
		}
		depth += k.Nesting()
	}
	return len(p.tokens) - 1
}

// cursorUpTo gives participle the tokens from the cursor to the index end.
func (p *parser) cursorUpTo(end int) *lexer.PeekingLexer {
	// In a valid file, only declarations within the defaults of parameters make tokens count twice.
	const maxRepeats = 8
	p.shown += end - p.index
	if p.shown > maxRepeats*len(p.tokens) {
		panic(p.file.errorAt(PastLimit, p.peek().Span, "lambdas are nested too deeply in the defaults of parameters"))
	}
	cursor, _ := lexer.Upgrade(&tokenStream{p.tokens, p.index, end}) // a tokenStream never fails
	return cursor
}
