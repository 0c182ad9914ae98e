package change

import (
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff"
)

// hunk is a run of changed lines. It holds source text, so none of it may be shown.
type hunk struct {
	before, after lineRange
	// line is the first at the head that is more than a comment, if there is one.
	line int
	// words are those on one side only, and mentions all of them.
	words, mentions wordSet
	// comment says that only comments and blank lines are in it.
	comment bool
}

// lineRange runs from start to before end. If it is empty, start is the line that follows the gap.
type lineRange struct{ start, end int }

// distance is 0 for a line in the range.
func (r lineRange) distance(line int) int { return max(r.start-line, line-max(r.end-1, r.start), 0) }

func hunksOf(before, after string) (hunks []hunk) {
	oldLine := 1
	newLine := 1
	at := 0
	lastLine := countLines(after)
	for _, replaced := range joinAdjacent(slideDown(before, udiff.Lines(before, after))) {
		same := strings.Count(before[at:replaced.Start], "\n")
		removed := before[replaced.Start:replaced.End]
		h := hunk{
			before:   lineRange{oldLine + same, oldLine + same + countLines(removed)},
			after:    lineRange{newLine + same, newLine + same + countLines(replaced.New)},
			words:    differingWords(removed, replaced.New),
			mentions: wordsOf(removed + "\n" + replaced.New),
			comment:  firstCode(removed) < 0 && firstCode(replaced.New) < 0,
		}
		// A gap at the end of a file has no line after it.
		h.line = max(min(h.after.start+max(firstCode(replaced.New), 0), lastLine), 1)
		hunks = append(hunks, h)
		oldLine = h.before.end
		newLine = h.after.end
		at = replaced.End
	}
	return hunks
}

// slideDown moves each insertion as far down as it can go with the same result. That is where git
// puts it, and a review shows an annotation only on a line of git's diff.
func slideDown(before string, edits []udiff.Edit) []udiff.Edit {
	limit := len(before)
	for i := len(edits) - 1; i >= 0; i-- {
		e := &edits[i]
		moved := 0
		for e.Start == e.End && e.New != "" && e.Start+moved < limit && before[e.Start+moved] == e.New[moved%len(e.New)] {
			moved++
		}
		if moved = strings.LastIndexByte(before[e.Start:e.Start+moved], '\n') + 1; moved > 0 {
			turn := moved % len(e.New)
			*e = udiff.Edit{Start: e.Start + moved, End: e.End + moved, New: e.New[turn:] + e.New[:turn]}
		}
		limit = e.Start
	}
	return edits
}

func joinAdjacent(edits []udiff.Edit) (joined []udiff.Edit) {
	for i := 0; i < len(edits); {
		var text strings.Builder
		run := udiff.Edit{Start: edits[i].Start, End: edits[i].Start}
		for ; i < len(edits) && edits[i].Start == run.End; i++ {
			run.End = edits[i].End
			text.WriteString(edits[i].New)
		}
		run.New = text.String()
		joined = append(joined, run)
	}
	return joined
}

func countLines(text string) (n int) {
	for range strings.Lines(text) {
		n++
	}
	return n
}

// firstCode returns the index of the first line that is neither blank nor a comment, or -1.
func firstCode(text string) int {
	return slices.IndexFunc(strings.Split(text, "\n"), func(line string) bool {
		line = strings.TrimSpace(line)
		return line != "" && line[0] != '#'
	})
}

type wordSet map[string]bool

func wordsOf(text string) wordSet {
	words := wordSet{}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		words[strings.ToLower(word)] = true
	}
	return words
}

func differingWords(a, b string) wordSet {
	words := wordsOf(a)
	for word := range wordsOf(b) {
		if words[word] {
			delete(words, word)
		} else {
			words[word] = true
		}
	}
	return words
}

func (w wordSet) shared(other wordSet) (n int) {
	if len(other) < len(w) {
		w, other = other, w
	}
	for word := range w {
		if other[word] {
			n++
		}
	}
	return n
}

// firstLine returns the first changed line at the head that is more than a comment, if there is one.
func (e *edit) firstLine() int {
	hunks := e.hunks()
	for _, h := range hunks {
		if !h.comment {
			return h.line
		}
	}
	if len(hunks) > 0 {
		return hunks[0].line
	}
	return 1
}

// lineAfter returns where a line of the base lies at the head.
func (e *edit) lineAfter(line int) int {
	hunks := e.hunks()
	next := sort.Search(len(hunks), func(i int) bool { return hunks[i].before.start > line })
	if next == 0 {
		return max(line, 1)
	}
	h := hunks[next-1]
	if line < h.before.end {
		return h.line
	}
	return max(line+h.after.end-h.before.end, 1)
}
