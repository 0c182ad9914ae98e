package gitfs

import (
	"bytes"
	"cmp"
	"path"
	"slices"

	"github.com/zeebo/xxh3"
)

const (
	// As in git, a file is renamed if half of it stays.
	minSimilarity = 0.5
	// Past this many pairs of a deleted and an added file, only unedited renames are found.
	maxRenamePairs = 100_000
)

// candidate is a deleted or an added file.
type candidate struct {
	change *Change
	digest uint64
	size   int
	// lines gives the bytes that each distinct line makes up.
	lines  map[uint64]int
	paired bool
}

// findRenames joins deleted and added files that are alike. A rename that it misses is still a deletion
// and an addition, so it may skip what it cannot read.
func findRenames(changes []Change) []Change {
	has := func(action Action) bool {
		return slices.ContainsFunc(changes, func(c Change) bool { return c.Action == action })
	}
	if !has(Added) || !has(Deleted) {
		return changes
	}
	deleted := candidates(changes, Deleted)
	added := candidates(changes, Added)
	pairEqual(deleted, added)
	isPaired := func(c *candidate) bool { return c.paired }
	deleted = slices.DeleteFunc(deleted, isPaired)
	added = slices.DeleteFunc(added, isPaired)
	if len(deleted)*len(added) <= maxRenamePairs {
		pairSimilar(deleted, added)
	}
	return slices.DeleteFunc(changes, func(c Change) bool { return c.Action == "" })
}

func candidates(changes []Change, action Action) (found []*candidate) {
	for i := range changes {
		change := &changes[i]
		if change.Action != action || change.Link || change.Submodule {
			continue
		}
		if data, _ := cmp.Or(change.old, change.new).content(); len(data) > 0 {
			found = append(found, &candidate{change: change, digest: xxh3.Hash(data), size: len(data)})
		}
	}
	return found
}

func pair(deleted, added *candidate) {
	if deleted.paired || added.paired {
		return
	}
	deleted.paired = true
	added.paired = true
	added.change.Action = Renamed
	added.change.OldPath = deleted.change.Path
	deleted.change.Action = ""
}

// pairEqual pairs files of equal content, first those that keep their base name.
func pairEqual(deleted, added []*candidate) {
	type key struct {
		digest uint64
		base   string
	}
	for _, keyOf := range []func(*candidate) key{
		func(c *candidate) key { return key{c.digest, path.Base(c.change.Path)} },
		func(c *candidate) key { return key{digest: c.digest} },
	} {
		waiting := map[key][]*candidate{}
		for _, c := range deleted {
			if !c.paired {
				waiting[keyOf(c)] = append(waiting[keyOf(c)], c)
			}
		}
		for _, c := range added {
			if queue := waiting[keyOf(c)]; !c.paired && len(queue) > 0 {
				pair(queue[0], c)
				waiting[keyOf(c)] = queue[1:]
			}
		}
	}
}

func pairSimilar(deleted, added []*candidate) {
	type match struct {
		deleted, added *candidate
		score          float64
	}
	var matches []match
	for _, a := range deleted {
		for _, b := range added {
			if score := similarity(a, b); score >= minSimilarity {
				matches = append(matches, match{a, b, score})
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.score, a.score) })
	for _, m := range matches {
		pair(m.deleted, m.added)
	}
}

func similarity(a, b *candidate) float64 {
	larger := float64(max(a.size, b.size))
	if float64(min(a.size, b.size))/larger < minSimilarity {
		return 0
	}
	shared := 0
	others := b.lineSizes()
	for line, size := range a.lineSizes() {
		shared += min(size, others[line])
	}
	return float64(shared) / larger
}

func (c *candidate) lineSizes() map[uint64]int {
	if c.lines == nil {
		c.lines = map[uint64]int{}
		data, _ := cmp.Or(c.change.old, c.change.new).content()
		for line := range bytes.Lines(data) {
			c.lines[xxh3.Hash(line)] += len(line)
		}
	}
	return c.lines
}
