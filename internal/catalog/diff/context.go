package diff

import (
	"slices"
	"strings"
)

// DiffersByNode stands in a diff for a line of context that is not the same on all the nodes that share the diff.
const DiffersByNode = " (differs by node)"

// unnumberedHunk starts a hunk that is at different lines on different nodes.
const unnumberedHunk = "@@ @@"

// ShareContext merges the diffs of two nodes that have the same added and removed lines, so that neither node's
// context is shown as the other's. The order in which many diffs are merged does not matter.
//
//	@@ -1,2 +1,2 @@         @@ -1,2 +1,2 @@         @@ -1,2 +1,2 @@
//	 listen 192.0.2.1        listen 192.0.2.2        (differs by node)
//	-workers 2         +    -workers 2         =    -workers 2
//	+workers 4              +workers 4              +workers 4
//
// If the diffs are not laid out alike, only the added and removed lines are kept.
func ShareContext(a, b string) string {
	if a == b {
		return a
	}
	merged := slices.Collect(strings.Lines(a))
	other := slices.Collect(strings.Lines(b))
	if !slices.EqualFunc(merged, other, func(x, y string) bool { return x[0] == y[0] }) {
		edits := slices.DeleteFunc(merged, func(line string) bool { return line[0] != '+' && line[0] != '-' })
		return unnumberedHunk + "\n" + strings.Join(edits, "")
	}
	for i, line := range merged {
		switch {
		case line == other[i]:
		case line[0] == '@':
			merged[i] = unnumberedHunk + "\n"
		default:
			merged[i] = DiffersByNode + "\n"
		}
	}
	return strings.Join(merged, "")
}
