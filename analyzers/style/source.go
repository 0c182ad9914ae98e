package style

import (
	"slices"
	"sort"
	"strings"

	"puppet-impact/internal/puppet/syntax"
)

// source is a manifest with its tokens, and with the nodes that the checks want sorted by type, so
// that the tree is walked once.
type source struct {
	*syntax.File
	errors []*syntax.Error
	// unreadable says that the parser refused the file as a whole, so there is nothing to check.
	unreadable bool
	tokens     []syntax.Token
	comments   []syntax.Token
	// slashComments holds the offset of each "//" that starts a comment. File.Text has "# " there.
	slashComments []int

	definitions []definition
	resources   []*syntax.Resource
	// checkedBodies holds the bodies of those resources that puppet-lint would see.
	checkedBodies []resourceBody
	variables     []*syntax.Variable
	params        []*syntax.Param
	accesses      []*syntax.Access
	calls         []*syntax.Call
	cases         []*syntax.Case
	selectors     []*syntax.Selector
	binaries      []*syntax.Binary
	nodes         []*syntax.NodeDefinition
	// quoted holds the strings in quotes that interpolate nothing, and interpolated those in double
	// quotes that do. Neither has heredocs.
	quoted       []*syntax.String
	interpolated []*syntax.Interpolation
	// unenclosed holds the variables that are interpolated without braces, as in "$a", in source order.
	unenclosed []*syntax.Variable
}

// resourceBody is a title with its attributes, and the type if that is a bare word.
type resourceBody struct {
	*syntax.ResourceBody
	typeName string
}

// definition is a class or a defined type.
type definition struct {
	syntax.Span
	*syntax.Signature
	// class is nil for a defined type.
	class *syntax.Class
	// name is the name as it is written, without those of enclosing classes, and nameSpan is where.
	name     string
	nameSpan syntax.Span
	nested   bool
}

func (d definition) kind() string {
	if d.class != nil {
		return "class"
	}
	return "defined type"
}

func read(file File) *source {
	s := new(source)
	dialect := syntax.DialectOf("", file.Text)
	s.File, s.errors = syntax.Recover(file.Path, file.Text, dialect)
	if len(s.errors) > 0 && (s.errors[0].Kind == syntax.BadEncoding || s.errors[0].Kind == syntax.PastLimit) {
		s.unreadable = true
		return s
	}
	s.tokens = syntax.Tokens(file.Text, dialect)
	s.readSlashComments(dialect)
	for _, token := range s.tokens {
		if token.Kind == syntax.TokenComment {
			s.comments = append(s.comments, token)
		}
	}
	s.collect(s.Body, false)
	return s
}

// readSlashComments parses the file again as its author meant it, if it has comments that start with
// "//". To Puppet that is an empty regular expression, and the comment's words are code.
func (s *source) readSlashComments(dialect syntax.Dialect) {
	// The tokens after such a comment cannot be trusted, so each one takes a new scan.
	const most = 200
	text := s.Text
	for len(s.slashComments) < most {
		i := slices.IndexFunc(s.tokens, func(t syntax.Token) bool { return s.startsSlashComment(text, t) })
		if i < 0 {
			break
		}
		start := s.tokens[i].Start
		s.slashComments = append(s.slashComments, start)
		text = text[:start] + "# " + text[start+len("//"):]
		s.tokens = syntax.Tokens(text, dialect)
	}
	if len(s.slashComments) > 0 {
		s.File, s.errors = syntax.Recover(s.Path, text, dialect)
	}
}

func (s *source) startsSlashComment(text string, t syntax.Token) bool {
	rest, slashes := strings.CutPrefix(text[t.Start:], "//")
	if !slashes || t.Kind != syntax.TokenRegex {
		return slashes && t.Kind == syntax.TokenSlash
	}
	// An empty regular expression may be meant as one, as in split($a, //).
	return len(s.errors) > 0 && strings.IndexAny(rest, ",):]") != 0
}

// collect files a node and its descendants. With inString, they are inside an interpolation.
func (s *source) collect(n syntax.Node, inString bool) {
	switch n := n.(type) {
	case *syntax.Class:
		s.addDefinition(n.Span, &n.Signature, n)
	case *syntax.Define:
		s.addDefinition(n.Span, &n.Signature, nil)
	case *syntax.Resource:
		s.resources = append(s.resources, n)
		typeName, _ := literalText(n.Type)
		for _, body := range n.Bodies {
			if !s.overlooksBody(body) {
				s.checkedBodies = append(s.checkedBodies, resourceBody{body, typeName})
			}
		}
	case *syntax.Variable:
		s.variables = append(s.variables, n)
	case *syntax.Param:
		s.params = append(s.params, n)
	case *syntax.Access:
		s.accesses = append(s.accesses, n)
		if s.hidesKeys(n) {
			s.collect(n.X, inString)
			return
		}
	case *syntax.Call:
		s.calls = append(s.calls, n)
	case *syntax.Case:
		s.cases = append(s.cases, n)
	case *syntax.Selector:
		s.selectors = append(s.selectors, n)
	case *syntax.Binary:
		s.binaries = append(s.binaries, n)
	case *syntax.NodeDefinition:
		s.nodes = append(s.nodes, n)
	case *syntax.String:
		if s.startsWithQuote(n) && (inString || !s.inHeredoc(n)) {
			s.quoted = append(s.quoted, n)
		}
	case *syntax.Interpolation:
		s.collectInterpolation(n, inString)
		return
	}
	syntax.Children(n, func(child syntax.Node) { s.collect(child, inString) })
}

func (s *source) collectInterpolation(n *syntax.Interpolation, inString bool) {
	if inString || !s.inHeredoc(n) {
		s.interpolated = append(s.interpolated, n)
	}
	for _, part := range n.Parts {
		start := part.Range().Start
		enclosed := start > n.Start && strings.HasSuffix(strings.TrimRight(s.Text[:start], " \t\r\n("), "${")
		if _, isText := part.(*syntax.String); isText && !enclosed {
			continue
		}
		if variable, ok := part.(*syntax.Variable); ok && !enclosed {
			s.unenclosed = append(s.unenclosed, variable)
		}
		s.collect(part, true)
	}
}

func (s *source) addDefinition(span syntax.Span, signature *syntax.Signature, class *syntax.Class) {
	// The lexer splits a name such as a::B, which is one of the mistakes to report.
	rest := s.Text[signature.NameSpan.Start:]
	length := len(rest) - len(strings.TrimLeft(rest, nameCharacters+":-"))
	nested := slices.ContainsFunc(s.definitions, func(outer definition) bool { return span.Start < outer.End })
	start := signature.NameSpan.Start
	s.definitions = append(s.definitions, definition{span, signature, class, rest[:length], spanOf(start, start+length), nested})
}

const nameCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

func (s *source) startsWithQuote(n syntax.Node) bool {
	text := s.Source(n)
	return text != "" && (text[0] == '\'' || text[0] == '"')
}

func (s *source) inHeredoc(n syntax.Node) bool {
	return s.kindAt(s.tokenAt(n.Range().Start)) == syntax.TokenHeredocText
}

func (s *source) isUnenclosed(v *syntax.Variable) bool { return slices.Contains(s.unenclosed, v) }

// isBareWord reports whether e is a string that is written without quotes.
func (s *source) isBareWord(e syntax.Expr) bool {
	switch e.(type) {
	case *syntax.Name:
		return true
	case *syntax.String:
		return !s.startsWithQuote(e) && !s.inHeredoc(e)
	}
	return false
}

// quote is the edit that puts a bare word or a number in quotes.
func (s *source) quote(e syntax.Expr) Edit { return replace(e, "'"+s.Source(e)+"'") }

// literalText returns the value of a bare word, or of a string that interpolates nothing.
func literalText(e syntax.Expr) (string, bool) {
	switch e := e.(type) {
	case *syntax.String:
		return e.Value, true
	case *syntax.Name:
		return e.Value, true
	}
	return "", false
}

// leadingText returns what a string has before its first interpolation.
func leadingText(e syntax.Expr) string {
	if interpolation, ok := e.(*syntax.Interpolation); ok {
		e = interpolation.Parts[0]
	}
	if text, ok := e.(*syntax.String); ok {
		return text.Value
	}
	return ""
}

// tokenAt returns the index of the token that holds an offset, or len(tokens) at the end of the text.
func (s *source) tokenAt(offset int) int {
	return sort.Search(len(s.tokens), func(i int) bool { return s.tokens[i].End > offset })
}

// kindAt returns TokenEOF for an index outside the tokens.
func (s *source) kindAt(i int) syntax.Kind {
	if i < 0 || i >= len(s.tokens) {
		return syntax.TokenEOF
	}
	return s.tokens[i].Kind
}

// skip returns the first index, from i on in steps of 1 or -1, whose token is of none of the kinds.
func (s *source) skip(i, step int, kinds ...syntax.Kind) int {
	for slices.Contains(kinds, s.kindAt(i)) {
		i += step
	}
	return i
}

// layout lists the kinds of tokens that lie between the tokens of the code.
var layout = []syntax.Kind{syntax.TokenSpace, syntax.TokenNewline, syntax.TokenComment, syntax.TokenHeredocText}

func (s *source) nextCode(i int) int     { return s.skip(i+1, 1, layout...) }
func (s *source) previousCode(i int) int { return s.skip(i-1, -1, layout...) }

func (s *source) startsLine(i int) bool {
	return isLineBreak(s.kindAt(s.skip(i-1, -1, syntax.TokenSpace)))
}
func (s *source) endsLine(i int) bool {
	return isLineBreak(s.kindAt(s.skip(i+1, 1, syntax.TokenSpace)))
}

func isLineBreak(k syntax.Kind) bool { return k == syntax.TokenNewline || k == syntax.TokenEOF }

// lineBreak returns the file's own way to end a line.
func (s *source) lineBreak() string {
	if first, _, _ := strings.Cut(s.Text, "\n"); strings.HasSuffix(first, "\r") {
		return "\r\n"
	}
	return "\n"
}

// newLineAt returns a line break, and the spaces that lead to the column of an offset.
func (s *source) newLineAt(offset int) string {
	return s.lineBreak() + strings.Repeat(" ", s.column(offset)-1)
}
