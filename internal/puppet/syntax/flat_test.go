package syntax

import (
	"slices"
	"testing"
)

func TestFlatVisitsAsAWalkDoes(t *testing.T) {
	file, err := Parse("a.pp", `class a (String $b = "x${c}") { if $d { [1, 2].each |$e| { notify { $e: } } } else { include f } } $g = 1`)
	if err != nil {
		t.Fatal(err)
	}
	for name, enters := range map[string]func(Node) bool{
		"all":              func(Node) bool { return true },
		"none":             func(Node) bool { return false },
		"all but branches": func(n Node) bool { _, isIf := n.(*If); return !isIf },
	} {
		var walked, listed []Node
		noteIn := func(visited *[]Node) func(Node) bool {
			return func(n Node) bool {
				*visited = append(*visited, n)
				return enters(n)
			}
		}
		Inspect(file.Body, noteIn(&walked))
		file.Inspect(noteIn(&listed))
		if !slices.Equal(walked, listed) {
			t.Errorf("entering %s, the walk visits %d nodes and the list %d", name, len(walked), len(listed))
		}
	}
}
