package trace

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestASetHoldsWhatWasAddedOrReplayed(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var set Set
		want := map[ID]bool{}
		for range random.IntN(6) {
			var part Set
			into := []*Set{&set, &part}[random.IntN(2)]
			span := 1 + random.IntN(600)
			for range random.IntN(3 * maxFew) {
				id := ID(random.IntN(span))
				into.Add(id)
				want[id] = true
			}
			reads := part.Reads()
			set.Replay(&reads)
		}
		if got := set.IDs(); !slices.Equal(got, slices.Sorted(maps.Keys(want))) {
			t.Fatalf("got %v, want %v", got, want)
		}
		for id := range ID(640) {
			if set.Has(id) != want[id] {
				t.Fatalf("Has(%d) is %t in %v", id, set.Has(id), want)
			}
		}
	}
}
