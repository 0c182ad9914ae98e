package lsp

import (
	"path"
	"slices"
	"strings"

	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
)

// slot is what the code or the data needs at the cursor. It is found from the tokens before the cursor, since the
// statement that is being written seldom parses.
type slot struct {
	// wants is "" where nothing is offered. parameterKind stands for an attribute, and index.ResourceType for
	// anything that can start a statement.
	wants index.Kind
	// word is what has been typed of it, without a "$" or a leading "::". suffix is what follows a whole one.
	word, suffix string

	// owner is the class or the type that an attribute is for, and given are the attributes before it.
	owner        string
	ownerIsClass bool
	given        []string
	// lambdaParams are those of the lambdas around a variable.
	lambdaParams []string
}

func (c cursor) slot() slot {
	in := c.textOf(c.file)
	before := strings.TrimRight(in.content[:c.offset], nameBytes)
	word := names.Relative(in.content[len(before):c.offset])
	line := in.line(in.lineAt(c.offset))
	switch {
	case c.DataFile(c.file) != nil:
		return dataSlot(before[min(line.Start, len(before)):], word, in.content[c.offset:max(c.offset, line.End)])
	case !isPuppet(c.file):
		return slot{}
	case path.Ext(c.file) == ".epp":
		// Only the code of the tag around the cursor is taken.
		tag := strings.LastIndex(before, "<%")
		if tag < 0 || strings.Contains(before[tag:], "%>") {
			return slot{}
		}
		before = strings.TrimLeft(before[tag+len("<%"):], "=-")
	}
	return codeSlot(before, word)
}

// dataSlot takes the parts of a line before and after the word.
func dataSlot(before, word, after string) slot {
	unquoted := strings.TrimRight(before, `'"`)
	switch {
	case before == "" && after == "":
		return slot{wants: index.Key, word: word, suffix: ": "}
	case unquoted == "":
		return slot{wants: index.Key, word: word}
	case slices.ContainsFunc([]string{"lookup(", "alias(", "hiera("}, func(call string) bool { return strings.HasSuffix(unquoted, "%{"+call) }):
		return slot{wants: index.Key, word: word}
	case strings.TrimSpace(unquoted) == "-" && word != "":
		return slot{wants: index.Class, word: word}
	}
	return slot{}
}

// token is a token with its text.
type token struct {
	kind syntax.Kind
	text string
}

// significantTokens returns the tokens without white space and comments. isInert says that the text ends inside a
// comment or a string.
func significantTokens(content string) (tokens []token, isInert bool) {
	for _, t := range syntax.Tokens(content, syntax.Manifest) {
		found := token{t.Kind, content[t.Start:t.End]}
		isInert = t.Kind == syntax.TokenComment || t.Kind == syntax.TokenError || t.Kind == syntax.TokenHeredocText
		if t.Kind != syntax.TokenSpace && t.Kind != syntax.TokenNewline && t.Kind != syntax.TokenComment && t.Kind != syntax.TokenEOF {
			tokens = append(tokens, found)
		}
	}
	return tokens, isInert
}

// codeSlot takes the code before the word.
func codeSlot(before, word string) slot {
	if strings.HasSuffix(before, "$") || strings.HasSuffix(before, "${") {
		tokens, _ := significantTokens(before)
		return slot{wants: variableKind, word: word, lambdaParams: lambdaParams(tokens)}
	}
	// The name of a template has more kinds of bytes than a word.
	outside := strings.TrimRight(before, nameBytes+"/.-")
	isQuoted := outside != "" && isQuote(outside[len(outside)-1])
	if isQuoted {
		word = before[len(outside):] + word
		before = outside[:len(outside)-1]
	}
	tokens, isInert := significantTokens(before)
	if isInert {
		return slot{}
	}
	if kind := namedKind(tokens); kind != "" {
		return slot{wants: kind, word: word}
	}
	if found := attributeSlot(tokens); found.owner != "" && !isQuoted {
		found.word = word
		return found
	}
	switch {
	case isQuoted || strings.HasPrefix(word, ":"):
		return slot{}
	case word != "" && 'A' <= word[0] && word[0] <= 'Z':
		return slot{wants: index.DataType, word: word}
	}
	return slot{wants: index.ResourceType, word: word}
}

// kindsAfter says what the first argument of a function, or what follows a keyword, is the name of.
var kindsAfter = map[string]index.Kind{
	"include": index.Class, "contain": index.Class, "require": index.Class, "inherits": index.Class, "Class": index.Class,
	"lookup": index.Key, "hiera": index.Key, "hiera_array": index.Key, "hiera_hash": index.Key, "hiera_include": index.Key,
	"template": index.Template, "epp": index.Template,
}

// namedKind returns the kind of name that follows some tokens, as after `include a,` or `lookup(`, or "".
func namedKind(tokens []token) index.Kind {
	last := len(tokens) - 1
	if last >= 1 && tokens[last].kind == syntax.TokenBrace && tokens[last-1].kind == syntax.TokenClass {
		return index.Class
	}
	isList := false
	for last >= 2 && tokens[last].kind == syntax.TokenComma && (tokens[last-1].kind == syntax.TokenName || tokens[last-1].kind == syntax.TokenString) {
		last -= 2
		isList = true
	}
	for last >= 0 && (tokens[last].text == "(" || tokens[last].text == "[") {
		last--
	}
	if last < 0 || isList && kindsAfter[tokens[last].text] != index.Class {
		return ""
	}
	return kindsAfter[tokens[last].text]
}

// unclosed returns the places of the brackets that are still open after some tokens, outermost first.
func unclosed(tokens []token) (open []int) {
	for i, t := range tokens {
		switch nesting := t.kind.Nesting(); {
		case nesting > 0:
			open = append(open, i)
		case nesting < 0 && len(open) > 0:
			open = open[:len(open)-1]
		}
	}
	return open
}

// attributeSlot returns a slot with an owner if an attribute can follow some tokens, as it can after
// `file { 'a': mode => '0644',` and after `File {`.
func attributeSlot(tokens []token) slot {
	open := unclosed(tokens)
	if len(open) == 0 {
		return slot{}
	}
	brace := open[len(open)-1]
	if brace == 0 || tokens[brace].kind != syntax.TokenBrace {
		return slot{}
	}
	found := slot{wants: parameterKind, suffix: " => "}
	title := ""
	depth := 0
	for i := brace + 1; i < len(tokens); i++ {
		depth += tokens[i].kind.Nesting()
		switch {
		case depth > 0:
		case tokens[i].kind == syntax.TokenColon:
			title = strings.Trim(tokens[i-1].text, `'"`)
			found.given = nil
		case tokens[i].kind == syntax.TokenSemicolon:
			title = ""
		case tokens[i].kind == syntax.TokenArrow:
			found.given = append(found.given, tokens[i-1].text)
		}
	}
	last := tokens[len(tokens)-1].kind
	followsTitle := title != "" && (last == syntax.TokenColon || last == syntax.TokenComma)
	switch head := tokens[brace-1]; {
	case head.kind == syntax.TokenClass && followsTitle:
		found.owner = names.Canonical(title)
		found.ownerIsClass = true
	case head.kind == syntax.TokenName && followsTitle:
		found.owner = names.Canonical(head.text)
	case head.kind == syntax.TokenTypeName && (last == syntax.TokenBrace || last == syntax.TokenComma) && !isTested(tokens[:brace-1]):
		found.owner = names.Canonical(head.text)
	}
	return found
}

// isTested reports whether a type after some tokens is in a condition or a return type, so that a block follows it.
func isTested(tokens []token) bool {
	return len(tokens) > 0 && slices.Contains([]string{"=~", "!~", "==", "!=", ">>"}, tokens[len(tokens)-1].text)
}

// lambdaParams returns the variables between the pipes before each brace that is still open.
func lambdaParams(tokens []token) (params []string) {
	for _, brace := range unclosed(tokens) {
		if brace == 0 || tokens[brace-1].kind != syntax.TokenPipe {
			continue
		}
		for i := brace - 2; i >= 0 && tokens[i].kind != syntax.TokenPipe; i-- {
			if tokens[i].kind == syntax.TokenVariable {
				params = append(params, strings.TrimPrefix(tokens[i].text, "$"))
			}
		}
	}
	return params
}
