package revisions

import (
	"cmp"
	"io/fs"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// UserLines returns the path that the user's own revision has for a file of the head, and a function that
// gives the line there for each line of the head. The two differ only where the head is a merge result.
//
// If the target has added two lines at the top, line 7 of the head is the user's line 5. Lines 1 and 2, which
// the user does not have, give line 1, before which they would stand.
func (p *Pair) UserLines(file string) (name string, lineOf func(int) int) {
	unchanged := func(line int) int { return line }
	if p.unmerged == nil {
		return file, unchanged
	}
	name = cmp.Or(p.merged.Moved[file], file)
	merged, mergedErr := fs.ReadFile(p.merged.Files, file)
	own, ownErr := fs.ReadFile(p.unmerged, name)
	if mergedErr != nil || ownErr != nil {
		return file, unchanged
	}
	text := string(merged)
	edits := udiff.Lines(text, string(own))
	last := max(1, countLines(string(own)))
	return name, func(line int) int {
		if line < 1 {
			return line
		}
		shift := 0
		for _, edit := range edits {
			first := 1 + countLines(text[:edit.Start])
			removed := countLines(text[edit.Start:edit.End])
			if line < first+removed {
				line = min(line, first)
				break
			}
			shift += countLines(edit.New) - removed
		}
		return min(line+shift, last)
	}
}

func countLines(text string) (count int) {
	for range strings.Lines(text) {
		count++
	}
	return count
}
