package catalog

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

const tagNames = 200

// randomSets returns sets that extend and join the earlier ones, as those of a catalog do.
func randomSets(seed uint64) []*Tags {
	random := rand.New(rand.NewPCG(seed, 0))
	sets := []*Tags{nil}
	for range 300 {
		own := sets[random.IntN(len(sets))].With(strconv.Itoa(random.IntN(tagNames)))
		sets = append(sets, own.Union(sets[random.IntN(len(sets))]))
	}
	return sets
}

func TestTaggedAgreesWithTheList(t *testing.T) {
	sets := randomSets(1)
	for n := range 20 {
		name := strconv.Itoa(n)
		isIn := Tagged(name)
		for i, set := range sets {
			if want := slices.Contains(set.All(), name); isIn(set) != want {
				t.Fatalf("set %d has the tag %s: %t", i, name, want)
			}
		}
	}
}

func TestSetsAreAlikeOnlyIfEqual(t *testing.T) {
	var matcher TagMatcher
	again := randomSets(1)
	others := randomSets(2)
	for i, set := range randomSets(1) {
		if !matcher.Alike(set, again[i]) {
			t.Fatalf("set %d is unlike one that was built the same way", i)
		}
		if matcher.Alike(set, others[i]) && !slices.Equal(set.All(), others[i].All()) {
			t.Fatalf("%v is taken for %v", set.All(), others[i].All())
		}
	}
	inner := (*Tags)(nil).With("class")
	if matcher.Alike(inner.Union(inner.With("a", "b")), inner.Union(inner.With("b", "a", "a"))) {
		t.Error("sets whose containers were built otherwise are alike")
	}
}
