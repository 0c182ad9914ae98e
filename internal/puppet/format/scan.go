package format

import (
	"slices"
	"sort"
	"strings"

	"puppet-impact/internal/puppet/syntax"
)

// document is a file as a list of tokens of code and comments.
type document struct {
	file   *syntax.File
	tokens []token
	// newline is "\n" or "\r\n", as the file's first line has it.
	newline string
	// branches holds, for each if, the indexes of the braces that open its blocks, those of elsif and else included.
	branches [][]int
	// columns holds the indexes of each set of arrows that are aligned with each other.
	columns [][]int
}

// token is a comment, or a token of the code other than a comma.
type token struct {
	syntax.Token
	text string
	// breaks counts the line breaks before the token: 1 starts a line, and 2 leaves an empty one above it.
	breaks int
	// comma says that a comma follows. As a mark on the token before it, a comma is easy to add or to
	// drop, and cannot stray onto the next line.
	comma bool
	// heredoc is the text, with the end tag, that follows the line on which this token ends up.
	heredoc string
	// pinned says that the token lies between two heredoc tags of one line, which share that text.
	pinned bool

	// bracket is the kind of the pair, on both its opener and its closer. partner is the other's index.
	bracket bracket
	partner int
	opens   bool
	// prefix marks an operator that is written close to its operand: !, -, *, @ and @@.
	prefix bool
	// startsItem marks the first token of a statement, an element, an attribute or the like.
	startsItem bool
	// belowTitle marks an attribute whose resource has the title on a line of its own.
	belowTitle bool
	// omitted marks a semicolon that is not printed.
	omitted bool
}

func (t *token) isComment() bool { return t.Kind == syntax.TokenComment }
func (t *token) closes() bool    { return t.bracket != noBracket && !t.opens }

// scan reads the tokens of a file that has parsed. The last is an empty one for the end of the file.
func scan(file *syntax.File, dialect syntax.Dialect) *document {
	stream := syntax.Tokens(file.Text, dialect)
	d := &document{file: file, newline: "\n", tokens: make([]token, 0, len(stream)/2)}
	if i := slices.IndexFunc(stream, func(t syntax.Token) bool { return t.Kind == syntax.TokenNewline }); i >= 0 {
		d.newline = file.Source(stream[i])
	}
	breaks := 0
	// commaBreaks holds the breaks before a comma, which pass to the next token if that shares its line.
	commaBreaks := 0
	lineStart := 0
	for _, t := range stream {
		switch t.Kind {
		case syntax.TokenSpace:
		case syntax.TokenNewline:
			breaks++
		case syntax.TokenHeredocText:
			d.attachHeredoc(lineStart, file.Source(t))
			breaks = 0
		case syntax.TokenComma:
			d.tokens[d.previous(len(d.tokens))].comma = true
			commaBreaks = breaks
			breaks = 0
		default:
			if breaks == 0 {
				breaks = commaBreaks
			}
			if breaks > 0 {
				lineStart = len(d.tokens)
			}
			text := file.Source(t)
			if t.Kind == syntax.TokenComment {
				text = strings.TrimRight(text, " \t\r")
			}
			d.tokens = append(d.tokens, token{Token: t, text: text, breaks: min(breaks, 2)})
			breaks = 0
			commaBreaks = 0
		}
	}
	end := syntax.Span{Start: len(file.Text), End: len(file.Text) + 1}
	d.tokens = append(d.tokens, token{Token: syntax.Token{Span: end, Kind: syntax.TokenEOF}, breaks: 1})
	return d
}

// attachHeredoc gives the text of a line's heredocs to the first tag on that line, which starts at the token lineStart.
func (d *document) attachHeredoc(lineStart int, text string) {
	line := d.tokens[lineStart:]
	// A tag may also be inside an interpolation.
	holdsTag := func(t token) bool {
		return t.Kind == syntax.TokenHeredoc || t.Kind == syntax.TokenInterpolation && strings.Contains(t.text, "@(")
	}
	first := max(0, slices.IndexFunc(line, holdsTag))
	line[first].heredoc = text
	for i := first + 1; slices.ContainsFunc(line[i:], holdsTag); i++ {
		line[i].pinned = true
	}
}

// at returns the index of the token that holds an offset, or else of the next one.
func (d *document) at(offset int) int {
	return sort.Search(len(d.tokens), func(i int) bool { return d.tokens[i].End > offset })
}

// next returns the index of the first token of the code after i. There always is one: the end of the file.
func (d *document) next(i int) int {
	i++
	for d.tokens[i].isComment() {
		i++
	}
	return i
}

// previous returns the index of the last token of the code before i, or -1.
func (d *document) previous(i int) int {
	i--
	for i >= 0 && d.tokens[i].isComment() {
		i--
	}
	return i
}

// kindBefore returns the kind of the last token of the code before i, or TokenEOF.
func (d *document) kindBefore(i int) syntax.Kind {
	if before := d.previous(i); before >= 0 {
		return d.tokens[before].Kind
	}
	return syntax.TokenEOF
}

// children returns the tokens of the code directly inside the bracket that opens at i. Of a pair of
// brackets in there, it has the opener and the closer.
func (d *document) children(opener int) []int {
	var inside []int
	for i := d.next(opener); i < d.tokens[opener].partner; {
		inside = append(inside, i)
		if d.tokens[i].opens {
			i = d.tokens[i].partner
		} else {
			i = d.next(i)
		}
	}
	return inside
}
