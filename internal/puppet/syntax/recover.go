package syntax

import "strings"

// The parser goes on after an error, so that one run finds all of a file's errors and an editor
// has a tree while its user types.
//
// A production fails by panicking with an *Error. The nearest attempt records the error, and its caller
// skips to where the next item of a list, or the next statement, starts. Brackets cannot be
// trusted in broken code, so indentation decides where a statement ends:
//
//	file { '/a':
//	  owner => root       1. "," is missing: the next line is taken for the next attribute
//	  mode  => => '1',    2. no expression: skip to the ",", and drop this attribute
//	  group => [adm,      3. "]" is missing: "}" ends the array, and then the resource
//	}
//	$b = = 2              4. skip to the next line that is not indented more than "$b"
//	include c

// maxFailures bounds the errors of a file, and with that the time spent on skipping.
const maxFailures = 200

// recovery is the part of the parser's state that deals with errors.
type recovery struct {
	errors []*Error
	// failures also counts the errors that were not recorded.
	failures int
	// silent is set once further errors would only be consequences of the last.
	silent bool
	// stopped is set once the parser has given up on the rest of the file.
	stopped bool
	// statementStart is the index of the first token of the innermost statement.
	statementStart int
}

// attempt runs parse, and reports whether it came to its end. If not, the cursor is near the error.
func (p *parser) attempt(parse func()) (ok bool) {
	defer func() {
		if ok {
			return
		}
		cause := recover()
		err, isSyntaxError := cause.(*Error)
		if !isSyntaxError {
			panic(cause)
		}
		p.report(err)
	}()
	parse()
	return true
}

// report records an error, unless it is likely to follow from the one before.
func (p *parser) report(err *Error) {
	p.failures++
	if err.Kind == PastLimit || p.failures >= maxFailures || p.stopped {
		p.giveUp(err)
		return
	}
	if last := len(p.errors) - 1; p.silent || last >= 0 && err.Line <= p.errors[last].Line {
		return
	}
	p.errors = append(p.errors, err)
	p.silent = p.afterRunawayString()
}

// giveUp records a last error, and moves to the end of the file.
func (p *parser) giveUp(err *Error) {
	if !p.silent {
		p.errors = append(p.errors, err)
	}
	p.silent = true
	p.stopped = true
	p.index = len(p.tokens) - 1
}

// afterRunawayString reports whether the cursor is on the line where a quoted string of several
// lines ends. An error there mostly means that the string lacks its closing quote, and has ended at
// the opening quote of the next. From then on code and strings have changed places.
func (p *parser) afterRunawayString() bool {
	lineStart := p.file.LineStart(p.file.Line(p.peek().Start))
	for i := p.index - 1; i >= 0 && p.tokens[i].End > lineStart; i-- {
		t := &p.tokens[i]
		if t.Start < lineStart && (t.kind == TokenString || t.kind == TokenStringEnd) {
			last := p.file.Text[t.End-1]
			return last == '\'' || last == '"'
		}
	}
	return false
}

// item parses one item of a list and the comma after it. It reports whether the list may go on.
func (p *parser) item(parse func(), closer Kind, expected string) bool {
	start := p.index
	if p.attempt(parse) {
		if p.accept(TokenComma) {
			return true
		}
		if p.at(closer) || p.at(TokenSemicolon) {
			return false
		}
		p.report(p.mismatch(p.peek(), expected))
		if p.startsLine(p.index) && !p.endsList(p.index) {
			return true // the comma is missing at the end of the line
		}
	} else if !p.stopped && p.endsStatement(start, p.statementStart) {
		p.index = start // the list lacks its closer, and this was no item
		return false
	}
	p.index = p.itemEnd(start, p.index)
	return p.accept(TokenComma)
}

// itemEnd returns the index of the comma or other token that ends the item at start, from the index
// earliest on.
func (p *parser) itemEnd(start, earliest int) int {
	depth := 0
	for i := start; ; i++ {
		k := p.tokens[i].kind
		if i >= earliest && (p.endsStatement(i, p.statementStart) || depth <= 0 && (k == TokenComma || p.endsList(i))) {
			return i
		}
		depth += nestingWithStrings(k)
	}
}

// endsList reports whether a token cannot be the start of a list's next item.
func (p *parser) endsList(i int) bool {
	k := p.tokens[i].kind
	return nestingWithStrings(k) < 0 || k == TokenSemicolon || k == TokenRenderEnd || p.endsStatement(i, p.statementStart)
}

// close consumes the closer of a list. If it is missing, the list ends all the same.
func (p *parser) close(closer Kind, expected string) {
	if !p.accept(closer) {
		p.report(p.mismatch(p.peek(), expected))
	}
}

// skipStatement moves past the statement that starts at the index start, and in which parsing failed.
func (p *parser) skipStatement(start int, closer Kind) {
	earliest := max(p.index, start+1)
	braces := 0
	for i := start; ; i++ {
		k := p.tokens[i].kind
		closesBlock := k == closer && (braces <= 0 || p.startsLine(i) && p.indentation(i) < p.indentation(start))
		startsText := braces <= 0 && (k == TokenText || k == TokenRenderStart)
		if k == TokenEOF || i >= p.index && closesBlock || i >= earliest && (startsText || p.endsStatement(i, start)) {
			p.index = i
			return
		}
		braces += braceNesting(k)
	}
}

// endsStatement reports whether the token i looks like the first after the statement at start: it can
// begin a statement, and does so on a line that is indented no more.
func (p *parser) endsStatement(i, start int) bool {
	switch k := p.tokens[i].kind; k {
	case TokenEOF:
		return true
	case TokenVariable, TokenName, TokenTypeName, TokenAt, TokenAtAt, TokenSpacedBracket, TokenIf, TokenUnless,
		TokenCase, TokenClass, TokenDefine, TokenFunction, TokenNode, TokenType, TokenPlan, TokenApply:
		isAttribute := p.tokens[i+1].kind == TokenArrow
		return i > start && !isAttribute && p.startsLine(i) && p.indentation(i) <= p.indentation(start)
	}
	return false
}

// startsLine reports whether only blanks precede a token on its line, outside any string.
func (p *parser) startsLine(i int) bool {
	t := &p.tokens[i]
	if i > 0 && (p.tokens[i-1].kind == TokenHeredoc || p.tokens[i-1].End == t.Start) {
		return false
	}
	before := strings.TrimRight(p.file.Text[:t.Start], " \t")
	return before == "" || before[len(before)-1] == '\n'
}

// indentation returns the number of blanks at the start of a token's line.
func (p *parser) indentation(i int) int {
	line := p.file.Text[p.file.LineStart(p.file.Line(p.tokens[i].Start)):]
	return len(line) - len(strings.TrimLeft(line, " \t"))
}

func nestingWithStrings(k Kind) int {
	switch k {
	case TokenStringStart:
		return 1
	case TokenStringEnd:
		return -1
	}
	return k.Nesting()
}

func braceNesting(k Kind) int {
	if k == TokenBrace || k == TokenSelectorBrace || k == TokenBraceEnd {
		return k.Nesting()
	}
	return 0
}

func bracesBalance(tokens []token) bool {
	depth := 0
	for _, t := range tokens {
		depth += braceNesting(t.kind)
	}
	return depth == 0
}

// condition parses the expression before the braces of an if or a case. One with an error
// becomes an *Undef, so that what is in the braces is still parsed.
func (p *parser) condition() (x Expr) {
	start := p.peek().Start
	if p.attempt(func() { x = p.expression() }) {
		return x
	}
	p.skipToBody()
	return &Undef{Span{start, start}}
}

// skipToBody moves to the next "{". It fails if the statement ends first.
func (p *parser) skipToBody() {
	for !p.at(TokenBrace) {
		if p.at(TokenBraceEnd) || p.endsStatement(p.index, p.statementStart) {
			p.abandon()
		}
		p.next()
	}
}

// abandon fails again with the last error, which report does not record twice.
func (p *parser) abandon() { panic(p.errors[len(p.errors)-1]) }

// salvageDeclaration reads what it can of the class, define, function or plan at the index first,
// whose head has an error: its name, the parameters that parse, and its body.
func (p *parser) salvageDeclaration(first int) Expr {
	keyword := p.tokens[first]
	name := p.tokens[first+1]
	if p.stopped || name.kind != TokenName || keyword.kind == TokenNode || keyword.kind == TokenType {
		p.abandon()
	}
	p.index = first + 2
	signature := Signature{Name: name.text, NameSpan: name.Span}
	if p.accept(TokenParen) || p.accept(TokenLineParen) {
		param := func() {
			rule := parseRule(p, p.grammar.param, p.itemEnd(p.index, p.index))
			signature.Params = append(signature.Params, p.params([]paramRule{*rule})...)
		}
		for more := true; more && !p.at(TokenParenEnd); {
			more = p.item(param, TokenParenEnd, "',' or ')' in the list of parameters")
		}
	}
	p.skipToBody()
	signature.Body = p.block()

	span := p.since(keyword.Start)
	switch keyword.kind {
	case TokenClass:
		return &Class{Span: span, Signature: signature}
	case TokenDefine:
		return &Define{span, signature}
	case TokenPlan:
		return &Plan{span, signature}
	}
	return &Function{Span: span, Signature: signature}
}
