package change

import (
	"slices"
	"sort"

	"puppet-impact/rules"
)

const (
	// With no more touches than this, each is scored. Beyond it only those that a clue points
	// at are, or a change of thousands of files or keys to thousands of resources would take their product.
	fewEnough = 64
	// A word that more than this many share points at none of them.
	maxSharers = 16
)

// wordIndex finds touches by their rarer words.
type wordIndex map[string][]touch

func (x wordIndex) add(item touch, words wordSet) {
	for word := range words {
		if sharers := x[word]; len(sharers) <= maxSharers && !slices.Contains(sharers, item) {
			x[word] = append(sharers, item)
		}
	}
}

func (x wordIndex) find(c *clues) (found []touch) {
	for _, words := range []wordSet{c.words, c.title} {
		for word := range words {
			if sharers := x[word]; len(sharers) <= maxSharers {
				found = append(found, sharers...)
			}
		}
	}
	return found
}

// suspects finds the touches that may have caused a change. It serves one goroutine.
type suspects struct {
	byFile, byKey map[string][]touch
	byWord        wordIndex
}

func newSuspects(nodes []*outcome) *suspects {
	s := &suspects{map[string][]touch{}, map[string][]touch{}, wordIndex{}}
	seen := map[touch]bool{}
	for _, node := range nodes {
		if len(node.touches) <= fewEnough {
			continue
		}
		for _, t := range node.touches {
			if !seen[t] {
				seen[t] = true
				s.add(t)
			}
		}
	}
	return s
}

func (s *suspects) add(t touch) {
	hunks := t.edit.hunks()
	if t.key == nil {
		s.byFile[t.edit.path] = append(s.byFile[t.edit.path], t)
	} else {
		s.byKey[t.key.Key] = append(s.byKey[t.key.Key], t)
		// A run of edited keys is one hunk, whose words tell none of them from the others.
		hunks = slices.DeleteFunc(hunksAt(hunks, t.line()), func(h hunk) bool { return len(h.mentions) > fewEnough*maxSharers })
	}
	for _, h := range hunks {
		s.byWord.add(t, h.mentions)
	}
}

// cause picks among the touches of a change's nodes.
func (s *suspects) cause(c *clues, nodes []*outcome) *rules.Cause {
	reach := map[touch]int{}
	var likely []touch
	for _, node := range nodes {
		if len(node.touches) <= fewEnough {
			for _, t := range node.touches {
				reach[t]++
			}
			continue
		}
		if likely == nil {
			likely = s.pointedAt(c, node.touches[0])
		}
		for _, t := range likely {
			if _, ok := slices.BinarySearchFunc(node.touches, t, compareTouches); ok {
				reach[t]++
			}
		}
	}
	return c.best(reach)
}

func (s *suspects) pointedAt(c *clues, fallback touch) []touch {
	found := append(s.byWord.find(c), fallback)
	for _, p := range c.places {
		found = append(found, s.byFile[p.file]...)
	}
	for _, name := range c.served {
		found = append(found, s.byFile[name]...)
	}
	for _, key := range c.keys {
		found = append(found, s.byKey[key]...)
	}
	slices.SortFunc(found, compareTouches)
	return slices.Compact(found)
}

// hunksAt returns the hunks that hold a line of the head.
func hunksAt(hunks []hunk, line int) (found []hunk) {
	next := sort.Search(len(hunks), func(i int) bool { return hunks[i].after.start > line })
	for i := next - 1; i >= 0 && hunks[i].after.distance(line) == 0; i-- {
		found = append(found, hunks[i])
	}
	return found
}
