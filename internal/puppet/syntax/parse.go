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

// maxSource bounds a file, whose tokens and tree can take a hundred times its room.
const (
	maxSource = 16 << 20
	tooLong   = "the file is larger than the limit of 16 MiB"
)

// Parse parses and validates a manifest. The path only labels it. An error is an *Error.
func Parse(path, text string) (*File, error) { return parse(path, text, false, 0) }

// ParseEPP parses and validates an EPP template. An error is an *Error.
func ParseEPP(path, text string) (*File, error) { return parse(path, text, true, 0) }

// ParseExpr parses one expression, such as the type in a Ruby function's dispatch.
func ParseExpr(text string) (Expr, error) {
	f, err := Parse("", text)
	if err != nil {
		return nil, err
	}
	if len(f.Body.Statements) != 1 {
		return nil, f.errorAt(0, "found %d expressions, expected one", len(f.Body.Statements))
	}
	return f.Body.Statements[0], nil
}

// parse takes the number of heredocs that the text is inside of.
func parse(path, text string, template bool, heredocs int) (*File, error) {
	f := &File{Path: path, Text: text}
	if len(text) > maxSource {
		return nil, f.errorAt(0, tooLong)
	}
	if err := checkEncoding(f); err != nil {
		return nil, err
	}
	p := parsers.Get().(*parser)
	err := p.run(f, template)
	parsers.Put(p)
	if err == nil {
		err = validate(f, template, heredocs)
	}
	if err != nil {
		return nil, err
	}
	return f, nil
}

func checkEncoding(f *File) *Error {
	switch {
	case strings.HasPrefix(f.Text, "\xef\xbb\xbf"):
		return f.errorAt(0, "the file starts with a byte order mark, which Puppet refuses: save it as UTF-8 without one")
	case strings.HasPrefix(f.Text, "\xff\xfe"), strings.HasPrefix(f.Text, "\xfe\xff"):
		return f.errorAt(0, "the file is in UTF-16, which Puppet refuses: save it as UTF-8 without a byte order mark")
	case utf8.ValidString(f.Text):
		return nil
	}
	at := 0
	for {
		r, size := utf8.DecodeRuneInString(f.Text[at:])
		if r == utf8.RuneError && size == 1 {
			return f.errorAt(at, "the file is not valid UTF-8, which Puppet refuses: save it as UTF-8")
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
}

var parsers = sync.Pool{New: func() any {
	p := new(parser)
	p.grammar = newGrammar(p)
	return p
}}

// run fills in f. Parsing stops at the first fault by panicking with an *Error, which ends here.
func (p *parser) run(f *File, template bool) (err *Error) {
	s := scanner{src: f.Text, tokens: p.tokens[:0]}
	if template {
		s.scanTemplate()
	} else {
		s.scanManifest()
	}
	s.tokens = append(s.tokens, token{Span: Span{len(f.Text), len(f.Text)}})
	*p = parser{grammar: p.grammar, file: f, tokens: s.tokens}
	defer func() {
		clear(p.tokens)
		p.file = nil
		switch fault := recover().(type) {
		case nil:
		case *Error:
			err = fault
		default:
			panic(fault)
		}
	}()
	if template && p.at(tPipe) {
		f.Params = p.blockParams()
		f.HasParams = true
	}
	f.Body = &Block{Span: Span{0, len(f.Text)}, Statements: p.statements(tEOF)}
	return nil
}

func (p *parser) peek() *token { return &p.tokens[p.index] }

// second returns the kind of the token after the next.
func (p *parser) second() kind { return p.tokens[min(p.index+1, len(p.tokens)-1)].kind }

func (p *parser) at(k kind) bool { return p.peek().kind == k }

func (p *parser) next() *token {
	t := p.peek()
	p.index = min(p.index+1, len(p.tokens)-1)
	return t
}

func (p *parser) accept(k kind) bool {
	found := p.at(k)
	if found {
		p.next()
	}
	return found
}

func (p *parser) expect(k kind, expected string) *token {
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

func (p *parser) fail(offset int, format string, args ...any) {
	panic(p.file.errorAt(offset, format, args...))
}

func (p *parser) unexpected(t *token, expected string) {
	if t.kind == tError {
		p.fail(t.Start, "%s", t.text)
	}
	p.fail(t.Start, "found %s, expected %s", t, expected)
}

// descend counts one level of recursion, which the caller undoes with ascend.
func (p *parser) descend() {
	p.depth++
	if p.depth > 2*maxDepth {
		p.fail(p.peek().Start, tooDeep)
	}
}

func (p *parser) ascend() { p.depth-- }
