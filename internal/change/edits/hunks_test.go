package edits

import (
	"slices"
	"testing"
)

func TestHunksPointAtTheCodeThatGitShows(t *testing.T) {
	for _, c := range []struct {
		before, after string
		lines         []int
	}{
		{"a {\n}\n\nc {\n}\n", "a {\n}\n\n# why\nb {\n}\n\nc {\n}\n", []int{5}},
		{"a {\n}\n", "a {\n}\n\nb {\n}\n", []int{4}},
		{"a\nb\nc\nd\n", "A\nb\nc\n", []int{1, 3}},
		{"a\n", "", []int{1}},
		{"", "---\na", []int{1}},
	} {
		var lines []int
		for _, h := range hunksOf(c.before, c.after) {
			lines = append(lines, h.Line)
		}
		if !slices.Equal(lines, c.lines) {
			t.Errorf("from %q to %q: lines %v, want %v", c.before, c.after, lines, c.lines)
		}
	}
}
