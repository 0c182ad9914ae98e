package edits

import (
	"regexp"
	"sort"
	"strings"
	"sync"

	"github.com/aymanbagabas/go-udiff/lcs"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/rules"
)

// Word is a word of code that an edit adds, changes or removes.
type Word struct {
	// Offset and Line are where it starts.
	Offset, Line int
}

// codeWord matches a name, a number, or a sign. Signs that only separate or close are left out, since they
// may lie outside the statement that they belong to.
var codeWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\pL\pN_]+|[^\s,;{}()\[\]]`) })

// newWords returns the words that the edit adds. Lines would be too coarse: an edit of 'a' in
// `$os ? { 'Debian' => 'a', default => 'b' }` is exercised by a Debian node, and so is a block that is only
// indented anew.
func (e *Edit) newWords() []Word {
	return e.wordsAddedBy(e.Hunks(), e.Versions().Before, e.Versions().After)
}

// oldWords returns the words that the edit removes, with their places at the base.
func (e *Edit) oldWords() []Word {
	v := e.Versions()
	return e.wordsAddedBy(hunksOf(textOf(v.After), textOf(v.Before)), v.After, v.Before)
}

func (e *Edit) wordsAddedBy(hunks []Hunk, from, to *files.Blob) (found []Word) {
	oldComments := e.commentsIn(from)
	newComments := e.commentsIn(to)
	for _, h := range hunks {
		oldTexts, _ := wordsIn(h.removed, Word{h.oldOffset, h.Before.Start}, oldComments)
		newTexts, words := wordsIn(h.added, Word{h.Offset, h.After.Start}, newComments)
		for _, differing := range lcs.DiffLines(oldTexts, newTexts) {
			found = append(found, words[differing.ReplStart:differing.ReplEnd]...)
			// To take a word out of a line, as the ! of a condition, changes the statement that is left.
			if differing.ReplStart == differing.ReplEnd && len(words) > 0 {
				found = append(found, words[min(differing.ReplStart, len(words)-1)])
			}
		}
	}
	return found
}

// wordsIn returns the words of some lines that begin at start, apart from those in comments.
func wordsIn(lines string, start Word, comments []syntax.Span) (texts []string, words []Word) {
	line := start.Line
	counted := 0
	for _, place := range codeWord().FindAllStringIndex(lines, -1) {
		line += strings.Count(lines[counted:place[0]], "\n")
		counted = place[0]
		if offset := start.Offset + place[0]; !within(comments, offset) {
			texts = append(texts, lines[place[0]:place[1]])
			words = append(words, Word{Offset: offset, Line: line})
		}
	}
	return texts, words
}

// commentsIn returns those of a manifest, in order. A template or a Ruby file needs none picked out: all
// of it lies in a unit that has run if the file has, while a manifest has room between its classes.
func (e *Edit) commentsIn(version *files.Blob) (spans []syntax.Span) {
	if e.Class.Purpose != rules.Manifest {
		return nil
	}
	for _, token := range syntax.Tokens(textOf(version), syntax.Manifest) {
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
