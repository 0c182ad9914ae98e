package diff

import (
	"slices"
	"sort"
	"strings"

	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/graph"
)

const (
	// mostMoves bounds the moves that are named for one catalog. One is enough to raise the level.
	mostMoves = 5
	// mostPartners bounds the search for a resource that a moved one is unrelated to, as each try walks the graph.
	mostPartners = 8
)

// applied is a resource that both catalogs have, with its turn in the order of each agent run.
type applied struct {
	was, is          graph.Vertex
	oldTurn, newTurn int
}

// findMoves names the unrelated resources that change places.
//
// It lists the resources in their new order, and keeps the longest subsequence that is also in the old
// order. The others have moved. If a b c d becomes c d a b, then one of the runs "a b" and "c d" has moved,
// and the result is "a is now applied after d", with one more.
func (c *comparison) findMoves() {
	if !c.exact {
		return
	}
	sequence := c.appliedInOrder()
	stays := longestRising(sequence)
	for start := 0; start < len(sequence) && len(c.result.Moves) < mostMoves; start++ {
		if stays[start] {
			continue
		}
		end := start + 1
		for end < len(sequence) && !stays[end] && sequence[end].oldTurn > sequence[end-1].oldTurn {
			end++
		}
		c.addMove(sequence, start, end)
		start = end - 1
	}
}

func (c *comparison) appliedInOrder() (sequence []applied) {
	old := c.before.Graph()
	current := c.after.Graph()
	for j, was := range c.formerly {
		is := graph.Vertex(j)
		r := current.Resource(is)
		if was == graph.None || !hasOwnTurn(r) {
			continue
		}
		if max(old.Turn(was), current.Turn(is)) != graph.Never && !c.hides(asManaged(r), "") {
			sequence = append(sequence, applied{was, is, old.Turn(was), current.Turn(is)})
		}
	}
	slices.SortFunc(sequence, func(a, b applied) int { return a.newTurn - b.newTurn })
	return sequence
}

// hasOwnTurn reports whether the agent does something for a resource at its place in the catalog. An anchor does
// nothing, and a fragment only through its target. The calls of a missing function are made at several places, and what
// a probe shows as virtual or exported is applied elsewhere.
func hasOwnTurn(r *catalog.Resource) bool {
	standsIn := r.IsFunctionCalls() || strings.HasPrefix(r.Type, "@")
	return r.Kind == catalog.Native && r.Type != "Anchor" && r.Type != catalog.ConcatFragment && !standsIn
}

// longestRising marks a longest subsequence in which the old turns rise, by patience sorting.
func longestRising(sequence []applied) (member []bool) {
	// ends[k] is the item that ends the best subsequence of length k+1 so far.
	var ends []int
	previous := make([]int, len(sequence))
	for i, item := range sequence {
		length := sort.Search(len(ends), func(k int) bool { return sequence[ends[k]].oldTurn > item.oldTurn })
		previous[i] = -1
		if length > 0 {
			previous[i] = ends[length-1]
		}
		if length == len(ends) {
			ends = append(ends, i)
		} else {
			ends[length] = i
		}
	}
	member = make([]bool, len(sequence))
	if len(ends) > 0 {
		for i := ends[len(ends)-1]; i >= 0; i = previous[i] {
			member[i] = true
		}
	}
	return member
}

// addMove names the run from start to before end, with the nearest resource that it has passed and that no
// relationship ties it to. A relationship that comes or goes is a change of its own.
func (c *comparison) addMove(sequence []applied, start, end int) {
	tries := 0
	for distance := 1; distance < len(sequence) && tries < mostPartners; distance++ {
		for _, pair := range [][2]int{{start - distance, start}, {end - 1, end - 1 + distance}} {
			if pair[0] < 0 || pair[1] >= len(sequence) || sequence[pair[0]].oldTurn < sequence[pair[1]].oldTurn {
				continue
			}
			tries++
			earlier := sequence[pair[0]]
			later := sequence[pair[1]]
			if !c.after.Graph().Precedes(earlier.is, later.is) && !c.before.Graph().Precedes(later.was, earlier.was) {
				c.result.Moves = append(c.result.Moves, c.describeMove(earlier, later, end-start-1))
				return
			}
		}
	}
}

func (c *comparison) describeMove(earlier, later applied, more int) Move {
	old := c.before.Graph()
	current := c.after.Graph()
	move := Move{
		Resource: managedRef(current.Resource(later.is), old.Resource(later.was)),
		Other:    managedRef(current.Resource(earlier.is), old.Resource(earlier.was)), More: more,
	}
	for _, v := range []graph.Vertex{later.is, earlier.is} {
		for r := current.Resource(v); r != nil; r = r.Parent {
			if r.Pos != nil {
				move.Places = append(move.Places, r.Pos)
			}
		}
	}
	return move
}
