package rules

import (
	"slices"
	"testing"
)

func TestSuppressions(t *testing.T) {
	for text, want := range map[string][]int{
		"a\nb # lint:ignore:undef/quoted on purpose\nc":                                         {2},
		"a\r\n  # lint:ignore:140chars lint:ignore:undef\r\nb\r\n# lint:endignore\r\nc":         {2, 3, 4},
		"# lint:ignore:undef/quoted\n# lint:ignore:other\n# lint:endignore\n# lint:endignore\n": {1, 2, 3, 4},
		"a\n\n\n# lint:ignore:undef/quoted\nb":                                                  {4, 5},
		"<%# lint:ignore:undef/quoted -%>\na\n<%# lint:endignore%>\nb":                          {1, 2, 3},
		"a # see lint:ignore:undef/quoted\nb # lint:ignore:undef/indexed\nlint:ignore:undef":    nil,
	} {
		var got []int
		for line := 1; line <= 5; line++ {
			if ParseSuppressions(text).Covers("undef/quoted", line) {
				got = append(got, line)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q covers lines %v, want %v", text, got, want)
		}
	}
}
