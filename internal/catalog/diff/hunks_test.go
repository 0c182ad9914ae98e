package diff

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"puppet-impact/internal/base/value"
)

func TestHunksHaveTheirContextAtAnyDistance(t *testing.T) {
	var old []string
	for i := range 30 {
		old = append(old, fmt.Sprintf("line %d\n", i))
	}
	for distance := 2; distance < 12; distance++ {
		current := slices.Clone(old)
		current[8] = "first edit\n"
		current[8+distance] = "second edit\n"
		before := strings.Join(old, "")
		after := strings.Join(current, "")
		want := strings.TrimPrefix(udiff.Unified("old", "new", before, after), "--- old\n+++ new\n")
		if got, _ := new(Differ).hunks(value.Str(before), value.Str(after)); got != want {
			t.Errorf("edits %d lines apart:\n%s\nwant:\n%s", distance, got, want)
		}
	}
}
