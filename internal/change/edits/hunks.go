package edits

import (
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff"
)

// Hunk is a run of changed lines. It holds source text, so none of it may be shown.
type Hunk struct {
	Before, After LineRange
	// Line is the first at the head that is more than a comment, if there is one.
	Line int
	// Words are those on one side only, and Mentions all of them.
	Words, Mentions Words
	// Comment says that only comments and blank lines are in it.
	Comment bool

	// Offset is the byte at which it starts at the head.
	Offset int

	// removed and added are the text of the lines, and oldOffset is where removed starts at the base.
	oldOffset      int
	removed, added string
}

// LineRange runs from Start to before End. If it is empty, Start is the line that follows the gap.
type LineRange struct{ Start, End int }

// Distance is 0 for a line in the range.
func (r LineRange) Distance(line int) int { return max(r.Start-line, line-max(r.End-1, r.Start), 0) }

func hunksOf(before, after string) (hunks []Hunk) {
	oldLine := 1
	newLine := 1
	at := 0
	growth := 0
	lastLine := countLines(after)
	for _, replaced := range joinAdjacent(slideDown(before, udiff.Lines(before, after))) {
		same := strings.Count(before[at:replaced.Start], "\n")
		removed := before[replaced.Start:replaced.End]
		h := Hunk{
			Before:   LineRange{oldLine + same, oldLine + same + countLines(removed)},
			After:    LineRange{newLine + same, newLine + same + countLines(replaced.New)},
			Words:    DifferingWords(removed, replaced.New),
			Mentions: WordsOf(removed + "\n" + replaced.New),
			Comment:  firstCode(removed) < 0 && firstCode(replaced.New) < 0,
		}
		h.removed = removed
		h.oldOffset = replaced.Start
		h.added = replaced.New
		h.Offset = replaced.Start + growth
		growth += len(replaced.New) - len(removed)
		// A gap at the end of a file has no line after it.
		h.Line = max(min(h.After.Start+max(firstCode(replaced.New), 0), lastLine), 1)
		hunks = append(hunks, h)
		oldLine = h.Before.End
		newLine = h.After.End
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

// Words is a set of lower-case words.
type Words map[string]bool

// WordsOf returns the runs of letters and digits in a text.
func WordsOf(text string) Words {
	words := Words{}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		words[strings.ToLower(word)] = true
	}
	return words
}

// DifferingWords returns the words that only one of two texts has.
func DifferingWords(a, b string) Words {
	words := WordsOf(a)
	for word := range WordsOf(b) {
		if words[word] {
			delete(words, word)
		} else {
			words[word] = true
		}
	}
	return words
}

// Shared counts the words that both sets have.
func (w Words) Shared(other Words) (n int) {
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

// FirstLine returns the first changed line at the head that is more than a comment, if there is one.
func (e *Edit) FirstLine() int {
	hunks := e.Hunks()
	for _, h := range hunks {
		if !h.Comment {
			return h.Line
		}
	}
	if len(hunks) > 0 {
		return hunks[0].Line
	}
	return 1
}

// LineAfter returns where a line of the base lies at the head.
func (e *Edit) LineAfter(line int) int {
	hunks := e.Hunks()
	next := sort.Search(len(hunks), func(i int) bool { return hunks[i].Before.Start > line })
	if next == 0 {
		return max(line, 1)
	}
	h := hunks[next-1]
	if line < h.Before.End {
		return h.Line
	}
	return max(line+h.After.End-h.Before.End, 1)
}

// EditedLines returns the larger of the counts of added and of removed lines.
func (e *Edit) EditedLines() int {
	var added, removed int
	for _, h := range e.Hunks() {
		added += h.After.End - h.After.Start
		removed += h.Before.End - h.Before.Start
	}
	return max(added, removed)
}
