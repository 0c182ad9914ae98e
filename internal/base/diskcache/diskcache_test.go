package diskcache

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestDamagedAndForeignFilesAreAbsent(t *testing.T) {
	s := Shelf[string]{Dir: t.TempDir(), MaxFiles: 9, MaxBytes: 1000}
	text := "kept"
	if err := s.Put("a", &text); err != nil {
		t.Fatal(err)
	}
	if got := s.Get("a"); got == nil || *got != text {
		t.Fatalf("got %v, want %q", got, text)
	}
	data, err := os.ReadFile(s.path("a"))
	if err != nil {
		t.Fatal(err)
	}
	for key, content := range map[string][]byte{"a": data[:len(data)-1], "b": data, "c": nil} {
		if err := os.WriteFile(s.path(key), content, 0o600); err != nil {
			t.Fatal(err)
		}
		if got := s.Get(key); got != nil {
			t.Errorf("Get(%q) = %q, want nothing", key, *got)
		}
	}
}

func TestLimitsHold(t *testing.T) {
	for size, want := range map[int]int{1: 3, 400: 2, 2000: 0} {
		s := Shelf[string]{Dir: t.TempDir(), MaxFiles: 3, MaxBytes: 1000}
		text := strings.Repeat("x", size)
		for i := range 6 {
			if err := s.Put(fmt.Sprint(i), &text); err != nil {
				t.Fatal(err)
			}
		}
		if entries, _ := os.ReadDir(s.Dir); len(entries) != want {
			t.Errorf("%d values of %d bytes are kept, want %d", len(entries), size, want)
		}
	}
}
