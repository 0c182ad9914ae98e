package cause

import (
	"slices"

	"puppet-impact/internal/change/edits"
	"puppet-impact/rules"
)

const (
	// With no more reads than this, each is scored. Beyond it only those that a clue points
	// at are, or a change of thousands of files or keys to thousands of resources would take their product.
	fewEnough = 64
	// A word that more than this many share points at none of them.
	maxSharers = 16
)

// wordIndex finds reads by their rarer words.
type wordIndex map[string][]edits.AffectedRead

func (x wordIndex) add(item edits.AffectedRead, words edits.Words) {
	for word := range words {
		if sharers := x[word]; len(sharers) <= maxSharers && !slices.Contains(sharers, item) {
			x[word] = append(sharers, item)
		}
	}
}

func (x wordIndex) find(c *Clues) (found []edits.AffectedRead) {
	for _, words := range []edits.Words{c.words, c.title} {
		for word := range words {
			if sharers := x[word]; len(sharers) <= maxSharers {
				found = append(found, sharers...)
			}
		}
	}
	return found
}

// Finder finds causes among the reads that a change affects. It serves one goroutine.
type Finder struct {
	byFile, byKey map[string][]edits.AffectedRead
	byWord        wordIndex
	looksUp       LooksUp
}

// LooksUp reports whether the code of a class looks a Hiera key up.
type LooksUp func(class, key string) bool

// NewFinder returns a finder for some nodes, each given as its sorted reads. looksUp may be nil.
func NewFinder(nodes [][]edits.AffectedRead, looksUp LooksUp) *Finder {
	s := &Finder{map[string][]edits.AffectedRead{}, map[string][]edits.AffectedRead{}, wordIndex{}, looksUp}
	seen := map[edits.AffectedRead]bool{}
	for _, reads := range nodes {
		if len(reads) <= fewEnough {
			continue
		}
		for _, t := range reads {
			if !seen[t] {
				seen[t] = true
				s.add(t)
			}
		}
	}
	return s
}

func (s *Finder) add(t edits.AffectedRead) {
	if t.Key != nil {
		s.byKey[t.Key.Key] = append(s.byKey[t.Key.Key], t)
		s.byWord.add(t, t.Edit.KeyWords(t.Key.Key).Mentions)
		return
	}
	s.byFile[t.Edit.Path] = append(s.byFile[t.Edit.Path], t)
	for _, h := range t.Edit.Hunks() {
		s.byWord.add(t, h.Mentions)
	}
}

// Causes returns those of a change, the best first, given the reads of the nodes that get it.
func (s *Finder) Causes(c *Clues, nodes [][]edits.AffectedRead) []rules.Cause {
	reach := map[edits.AffectedRead]int{}
	var likely []edits.AffectedRead
	for _, reads := range nodes {
		if len(reads) <= fewEnough {
			for _, t := range reads {
				reach[t]++
			}
			continue
		}
		if likely == nil {
			likely = s.pointedAt(c, reads[0])
		}
		for _, t := range likely {
			if _, ok := slices.BinarySearchFunc(reads, t, edits.CompareReads); ok {
				reach[t]++
			}
		}
	}
	return c.rank(reach, len(nodes), s.looksUp)
}

func (s *Finder) pointedAt(c *Clues, fallback edits.AffectedRead) []edits.AffectedRead {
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
	slices.SortFunc(found, edits.CompareReads)
	return slices.Compact(found)
}
