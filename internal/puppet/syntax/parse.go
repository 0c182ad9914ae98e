package syntax

import (
	"strings"
	"sync"
	"unicode/utf8"
)

// maxDepth bounds the depth of a tree, and so the stack of whoever walks it. A chain such as
// "a -> b -> c" is one level deeper for each operator.
const (
	maxDepth = 2000
	tooDeep  = "the code is nested or chained more than 2000 levels deep"
)

// maxSource bounds a file, whose tokens and tree can take a hundred times its size in memory.
const (
	maxSource = 16 << 20
	tooLong   = "the file is larger than the limit of 16 MiB"
)

// Dialect is one of the three forms of the language.
type Dialect uint8

// The dialects.
const (
	Manifest Dialect = iota
	Template         // EPP
	BoltPlan         // it has "plan" and "apply", and resources only inside an apply block
)

// DialectOf tells the dialect of a file. A plan is known by its text, so that one which comes from
// an editor or from standard input needs no path. No valid manifest has "plan NAME" at its top level.
func DialectOf(path, text string) Dialect {
	if strings.HasSuffix(path, ".epp") {
		return Template
	}
	s := scanner{src: text}
	for s.more() && len(s.tokens) < 2 {
		s.step()
	}
	if len(s.tokens) >= 2 && s.tokens[0].kind == TokenName && s.tokens[0].text == spelling[TokenPlan] && s.tokens[1].kind == TokenName {
		return BoltPlan
	}
	return Manifest
}

// Parse parses and validates a manifest. The path only labels it. An error is an *Error: the
// first in the file, which is the one that Puppet gives. Errors lists the others too.
func Parse(path, text string) (*File, error) { return strict(parse(path, text, Manifest, 0)) }

// ParseEPP is Parse for an EPP template.
func ParseEPP(path, text string) (*File, error) { return strict(parse(path, text, Template, 0)) }

// ParsePlan is Parse for a Bolt plan.
func ParsePlan(path, text string) (*File, error) { return strict(parse(path, text, BoltPlan, 0)) }

// Recover parses and validates a file that may have errors, and always returns a tree. The tree
// lacks the statements, attributes and elements that could not be read, and has an *Undef for such a
// condition. With errors it serves editors and style checks, and must not be evaluated.
//
// The first error is the one that Parse gives. The others follow by position, at most one on a line.
func Recover(path, text string, dialect Dialect) (*File, []*Error) {
	return parse(path, text, dialect, 0)
}

func strict(f *File, errs []*Error) (*File, error) {
	if len(errs) == 0 {
		return f, nil
	}
	errs[0].others = errs[1:]
	return nil, errs[0]
}

// ParseExpr parses one expression, such as the type in a Ruby function's dispatch.
func ParseExpr(text string) (Expr, error) {
	f, err := Parse("", text)
	if err != nil {
		return nil, err
	}
	if len(f.Body.Statements) != 1 {
		return nil, f.errorAt(Malformed, Span{}, "found %d expressions, expected one", len(f.Body.Statements))
	}
	return f.Body.Statements[0], nil
}

// parse takes the number of heredocs that the text is inside of.
func parse(path, text string, dialect Dialect, heredocs int) (*File, []*Error) {
	empty := &Block{Span: Span{0, len(text)}}
	f := &File{Path: path, Text: text, Body: empty}
	if len(text) > maxSource {
		return f, []*Error{f.errorAt(PastLimit, Span{}, tooLong)}
	}
	if err := checkEncoding(f); err != nil {
		return f, []*Error{err}
	}
	p := parsers.Get().(*parser)
	errs, misnested := p.run(f, dialect)
	parsers.Put(p)

	invalid, tooDeep := validate(f, dialect, heredocs, errs)
	if tooDeep {
		// Whoever walks a tree relies on maxDepth.
		f = &File{Path: path, Text: text, Body: empty}
	}
	if !misnested {
		errs = append(errs, invalid...)
	}
	return f, inOrder(errs)
}

func checkEncoding(f *File) *Error {
	switch {
	case strings.HasPrefix(f.Text, "\xef\xbb\xbf"):
		return f.errorAt(BadEncoding, Span{}, "the file starts with a byte order mark, which Puppet refuses: save it as UTF-8 without one")
	case strings.HasPrefix(f.Text, "\xff\xfe"), strings.HasPrefix(f.Text, "\xfe\xff"):
		return f.errorAt(BadEncoding, Span{}, "the file is in UTF-16, which Puppet refuses: save it as UTF-8 without a byte order mark")
	case utf8.ValidString(f.Text):
		return nil
	}
	at := 0
	for {
		r, size := utf8.DecodeRuneInString(f.Text[at:])
		if r == utf8.RuneError && size == 1 {
			return f.errorAt(BadEncoding, Span{at, at + 1}, "the file is not valid UTF-8, which Puppet refuses: save it as UTF-8")
		}
		at += size
	}
}

// parser holds the state of one parse. Participle's grammar parses the declarations and calls
// back into the parser for expressions and blocks, which in turn call it for nested declarations.
// The grammar is bound to its parser and costs more to build than a file does to parse, hence the pool.
type parser struct {
	grammar grammar
	file    *File
	tokens  []token
	index   int // of the next token
	// shown counts the tokens that participle has been given.
	shown int
	// heredocEnd is the end of the last heredoc's tag, and afterHeredoc the token that follows its text.
	heredocEnd, afterHeredoc int
	depth                    int

	recovery
}

var parsers = sync.Pool{New: func() any {
	p := new(parser)
	p.grammar = newGrammar(p)
	return p
}}

// run fills in f, and returns the errors of grammar. With misnested, a brace or a quote is missing or
// surplus, so the tree may have statements in the wrong block.
func (p *parser) run(f *File, dialect Dialect) (errs []*Error, misnested bool) {
	s := scanner{src: f.Text, tokens: p.tokens[:0], plan: dialect == BoltPlan}
	if dialect == Template {
		s.scanTemplate()
	} else {
		s.scanManifest()
	}
	s.tokens = append(s.tokens, token{Span: Span{len(f.Text), len(f.Text)}})
	*p = parser{grammar: p.grammar, file: f, tokens: s.tokens}
	if s.tooDeep {
		p.giveUp(f.errorAt(PastLimit, s.tokens[len(s.tokens)-2].Span, tooDeep))
	}
	if dialect == Template && p.at(TokenPipe) {
		f.HasParams = true
		if !p.attempt(func() { f.Params = p.blockParams() }) {
			p.skipStatement(0, TokenEOF)
		}
	}
	f.Body.Statements = p.statements(TokenEOF)

	errs = p.errors
	misnested = len(errs) > 0 && (p.silent || !bracesBalance(p.tokens))
	// The pool must not keep the file alive.
	clear(p.tokens)
	*p = parser{grammar: p.grammar, tokens: p.tokens}
	return errs, misnested
}

func (p *parser) peek() *token { return &p.tokens[p.index] }

// second returns the kind of the token after the next.
func (p *parser) second() Kind { return p.tokens[min(p.index+1, len(p.tokens)-1)].kind }

func (p *parser) at(k Kind) bool { return p.peek().kind == k }

func (p *parser) next() *token {
	t := p.peek()
	p.index = min(p.index+1, len(p.tokens)-1)
	return t
}

func (p *parser) accept(k Kind) bool {
	found := p.at(k)
	if found {
		p.next()
	}
	return found
}

func (p *parser) expect(k Kind, expected string) *token {
	if !p.at(k) {
		p.unexpected(p.peek(), expected)
	}
	return p.next()
}

// since returns the span from start to the end of the last token consumed.
func (p *parser) since(start int) Span {
	end := p.tokens[p.index-1].End
	if p.index == p.afterHeredoc {
		end = p.heredocEnd
	}
	return Span{start, max(start, end)}
}

// fail abandons what is being parsed, up to the nearest attempt.
func (p *parser) fail(offset int, format string, args ...any) {
	panic(p.file.errorAt(Malformed, Span{offset, offset}, format, args...))
}

func (p *parser) unexpected(t *token, expected string) { panic(p.mismatch(t, expected)) }

func (p *parser) mismatch(t *token, expected string) *Error {
	if t.kind == TokenError {
		return p.file.errorAt(Malformed, t.Span, "%s", t.text)
	}
	return p.file.errorAt(Malformed, t.Span, "found %s, expected %s", t, expected)
}

// descend counts one level of recursion, which the caller undoes with ascend.
func (p *parser) descend() {
	if p.depth >= 2*maxDepth {
		panic(p.file.errorAt(PastLimit, p.peek().Span, tooDeep))
	}
	p.depth++
}

func (p *parser) ascend() { p.depth-- }
