package diff_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"puppet-impact/internal/catalog/diff"
	"puppet-impact/internal/catalog/graph"
)

// closure lists every ordered pair of resources, and every pair that a refresh joins through containers.
func closure(g *graph.Graph) map[string]bool {
	pairs := map[string]bool{}
	for from := range graph.Vertex(g.Size()) {
		for _, refresh := range []bool{false, true} {
			g.Walk(from, graph.Later, func(e graph.Edge, far graph.Vertex) graph.Next {
				if !g.IsNative(from) || refresh && !e.Refresh {
					return graph.Ignore
				}
				if g.IsNative(far) {
					pairs[fmt.Sprint(g.Resource(from).Title, g.Resource(far).Title, refresh)] = true
					if refresh {
						return graph.Halt
					}
				}
				return graph.Follow
			})
		}
	}
	return pairs
}

func TestReorderedExactlyWhenSomePairDiffers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	refs := strings.Fields("Notify[a] Class[one] Notify[b] Notify[c] Class[empty] Class[two] Notify[d] Notify[e]")
	mark := func() string { return []string{"", "", "", "", "-", "+"}[random.IntN(6)] }
	same := 0
	for range 400 {
		change := fmt.Sprintf(`class inner { notify { b: } }
class one { notify { f: } include inner
%scontain inner
}
class two { notify { [d, g]: } }
class empty {}
include one, two, empty
notify { [a, c, e]: }
`, mark())
		for range 7 {
			from := random.IntN(len(refs) - 1)
			to := from + 1 + random.IntN(len(refs)-from-1)
			change += fmt.Sprintf("%s%s %s %s\n", mark(), refs[from], []string{"->", "~>"}[random.IntN(2)], refs[to])
		}
		before, after := sides(t, change)
		result := new(diff.Differ).Compare(before, after)
		equal := maps.Equal(closure(before.Graph()), closure(after.Graph()))
		if equal != (len(result.Changes) == 0) {
			t.Fatalf("the pairs are equal: %t, but\n%s\ngives\n%s", equal, change, describe(result))
		}
		if equal {
			same++
		}
	}
	if same < 20 {
		t.Errorf("only %d changes keep all pairs", same)
	}
}
