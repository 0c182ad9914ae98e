package parser

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
)

const (
	maxSource = 16 << 20
	maxHeight = 2000
)

type parser struct {
	src           string
	pos           int
	state         lexState
	tok           token
	consumed      int // where the last token before tok ends, not counting line ends
	afterHeredocs int // where the code goes on after this line, if the line opened heredocs
	context
	scope *scope
	depth int
	where *locator
	// hiddenCount numbers the variables that the parser adds.
	hiddenCount int
}

// context holds what brackets and bodies reset.
type context struct {
	noDo      bool // a `do` belongs to an outer call or loop
	noPipe    bool // a | closes block parameters
	inTernary bool
}

// scope holds the variables assigned so far, which decide whether a name is a variable or a call.
type scope struct {
	names    map[string]bool
	outer    *scope
	block    bool
	numbered int // the highest of _1 to _9 in use
}

// Parse parses a Ruby program. Its error is an [*Error].
func Parse(src string) (*File, error) { return ParseWithin(src, nil) }

// ParseWithin is Parse for code that can see the given local variables.
func ParseWithin(src string, variables []string) (*File, error) {
	src = strings.TrimPrefix(src, "\uFEFF")
	where := newLocator(src)
	if strings.Contains(src, "\r\n") {
		var plain strings.Builder
		where.copyCode(&plain, src, 0, strings.NewReplacer("\r\n", "\n"))
		src = plain.String()
	}
	file := &File{}
	for line := range strings.Lines(src) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			break
		}
		file.readMagicComment(line)
	}
	return parse(file, src, where, variables)
}

var magicComment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:^#\s*|-\*-.*)frozen[-_]string[-_]literal\s*:\s*(\w+)|(?:^#\s*(?:en)?|(?:-\*-|vim?:).*)coding\s*[=:]\s*([\w-]+)`)
})

func (f *File) readMagicComment(comment string) {
	if lower := strings.ToLower(comment); !strings.Contains(lower, "literal") && !strings.Contains(lower, "coding") {
		return
	}
	for _, m := range magicComment().FindAllStringSubmatch(comment, -1) {
		if m[1] != "" {
			f.FrozenStrings = strings.EqualFold(m[1], "true")
		} else {
			f.Encoding = strings.ToLower(m[2])
		}
	}
}

func parse(file *File, src string, where *locator, variables []string) (_ *File, err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *Error:
			err = r
		default:
			panic(r)
		}
	}()
	p := &parser{src: src, where: where, scope: &scope{}}
	if len(src) > maxSource {
		p.unsupported("a source of more than 16 MiB")
	}
	for _, name := range variables {
		p.declare(name)
	}
	p.advance()
	file.Body = p.statements()
	if p.tok.kind != tEOF {
		p.unexpected("the end of the file")
	}
	return file, nil
}

func (p *parser) failAt(pos int, format string, args ...any) {
	line, column := p.where.locate(pos)
	panic(&Error{Line: line, Column: column, Message: fmt.Sprintf(format, args...)})
}

func (p *parser) unsupported(what string) {
	line, column := p.where.locate(p.tok.pos)
	panic(&Error{Line: line, Column: column, Message: what + " is not supported", Unsupported: true})
}

// unexpected never quotes a literal, which may hold a secret.
func (p *parser) unexpected(wanted string) {
	found := fmt.Sprintf("%q", p.tok.text)
	switch p.tok.kind {
	case tEOF:
		found = "end of file"
	case tNewline:
		found = "end of statement"
	case tLiteral, tLabel:
		found = "value"
	}
	p.failAt(p.tok.pos, "unexpected %s, expected %s", found, wanted)
}

func (p *parser) named(kind Kind, pos int, text string, kids ...*Node) *Node {
	line, column := p.where.locate(pos)
	n := &Node{Kind: kind, Line: int32(line), Column: int32(column), Text: text, Kids: kids}
	for _, kid := range kids {
		if kid != nil {
			n.height = max(n.height, kid.height+1)
		}
	}
	if n.height > maxHeight {
		p.unsupported("nesting this deep")
	}
	return n
}

func (p *parser) node(kind Kind, pos int, kids ...*Node) *Node {
	return p.named(kind, pos, "", kids...)
}
func (p *parser) leaf(kind Kind, pos int, text string) *Node { return p.named(kind, pos, text) }

func (p *parser) call(pos int, receiver *Node, name string, args ...*Node) *Node {
	return p.named(Call, pos, name, append([]*Node{receiver, nil}, args...)...)
}

// is reports whether the current token is the given operator or keyword.
func (p *parser) is(text string) bool {
	return p.tok.text == text && (p.tok.kind == tOperator || p.tok.kind == tKeyword)
}

func (p *parser) accept(text string) bool {
	if !p.is(text) {
		return false
	}
	p.advance()
	return true
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.unexpected(fmt.Sprintf("%q", text))
	}
}

func (p *parser) skipNewlines() {
	for p.tok.kind == tNewline {
		p.advance()
	}
}

// descend counts one level of recursion, which ascend gives back.
func (p *parser) descend() {
	p.depth++
	if p.depth > maxHeight {
		p.unsupported("nesting this deep")
	}
}

func (p *parser) ascend() { p.depth-- }

// enclose starts a fresh context, and returns the function that ends it.
func (p *parser) enclose() func() {
	p.descend()
	saved := p.context
	p.context = context{}
	return func() {
		p.context = saved
		p.ascend()
	}
}

// A scope must open before, and close before, the lexer reads past its bracket.
func (p *parser) openScope(block bool) { p.scope = &scope{outer: p.scope, block: block} }
func (p *parser) closeScope()          { p.scope = p.scope.outer }

func (p *parser) declare(name string) {
	if p.scope.names == nil {
		p.scope.names = map[string]bool{}
	}
	p.scope.names[name] = true
}

func (p *parser) isLocal(name string) bool {
	if p.scope.block && len(name) == 2 && name[0] == '_' && '1' <= name[1] && name[1] <= '9' {
		p.scope.numbered = max(p.scope.numbered, int(name[1]-'0'))
		return true
	}
	for s := p.scope; ; s = s.outer {
		if s.names[name] || !s.block {
			return s.names[name]
		}
	}
}
