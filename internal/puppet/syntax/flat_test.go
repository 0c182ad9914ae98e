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

func TestFlatOfADefinitionHoldsItAlone(t *testing.T) {
	file, err := Parse("a.pp", `$a = 1 class b { define c ($d = 2) { include e } include f } node g { $h = 3 }`)
	if err != nil {
		t.Fatal(err)
	}
	Inspect(file.Body, func(root Node) bool {
		if _, isDefinition := root.(Definition); !isDefinition && root != file.Body {
			return true
		}
		var walked, listed []Node
		Inspect(root, func(n Node) bool {
			walked = append(walked, n)
			return true
		})
		file.Flat(root).Inspect(func(n Node) bool {
			listed = append(listed, n)
			return true
		})
		if !slices.Equal(walked, listed) {
			t.Errorf("in a %T, the walk visits %d nodes and the list %d", root, len(walked), len(listed))
		}
		return true
	})
}
