package edits

import (
	"regexp"
	"sort"
	"strings"
	"sync"

	"puppet-impact/internal/puppet/syntax"

	"github.com/aymanbagabas/go-udiff/lcs"

	"puppet-impact/rules"
)

// NewWord is a word of code that an edit adds or changes.
type NewWord struct {
	// Offset and Line are where it starts at the head.
	Offset, Line int
}

// codeWord matches a name, a number, or a sign. Signs that only separate or close are left out, since they
// may lie outside the statement that they belong to.
var codeWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\pL\pN_]+|[^\s,;{}()\[\]]`) })

// NewWords returns the words that the edit adds. Lines would be too coarse: an edit of 'a' in
// `$os ? { 'Debian' => 'a', default => 'b' }` is exercised by a Debian node, and so is a block that is only
// indented anew.
func (e *Edit) NewWords() []NewWord {
	var found []NewWord
	comments := e.comments()
	for _, h := range e.Hunks() {
		places := codeWord().FindAllStringIndex(h.added, -1)
		line := h.After.Start
		counted := 0
		for _, differing := range lcs.DiffLines(codeWord().FindAllString(h.removed, -1), codeWord().FindAllString(h.added, -1)) {
			for _, place := range places[differing.ReplStart:differing.ReplEnd] {
				line += strings.Count(h.added[counted:place[0]], "\n")
				counted = place[0]
				word := NewWord{Offset: h.offset + place[0], Line: line}
				if !within(comments, word.Offset) {
					found = append(found, word)
				}
			}
		}
	}
	return found
}

// comments returns those of a manifest at the head, in order. A template or a Ruby file needs none picked
// out: all of it lies in a unit that has run if the file has, and in a manifest there is room between the classes.
func (e *Edit) comments() (spans []syntax.Span) {
	if e.Class.Purpose != rules.Manifest {
		return nil
	}
	for _, token := range syntax.Tokens(textOf(e.Versions().After), syntax.Manifest) {
		if token.Kind == syntax.TokenComment {
			spans = append(spans, token.Span)
		}
	}
	return spans
}

func within(spans []syntax.Span, offset int) bool {
	next := sort.Search(len(spans), func(i int) bool { return spans[i].End > offset })
	return next < len(spans) && spans[next].Start <= offset
}
