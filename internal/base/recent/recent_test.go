package recent

import (
	"testing"

	"puppet-impact/internal/base/caching"
)

func TestKeysThatShareASlotKeepTheirOwnResults(t *testing.T) {
	squares := new(Results[int, int])
	for range 2 {
		for n := range 3 * slots {
			if got := squares.Get(n, func() int { return n * n }); got != n*n {
				t.Fatalf("the square of %d is %d", n, got)
			}
		}
	}
}

func TestComputesOnceUnlessCachesAreOff(t *testing.T) {
	calls := 0
	results := new(Results[string, int])
	get := func() {
		results.Get("a", func() int {
			calls++
			return 1
		})
	}
	get()
	get()
	if calls != 1 {
		t.Errorf("%d calls with the caches on, want 1", calls)
	}
	defer caching.TurnOff()()
	get()
	if calls != 2 {
		t.Errorf("%d calls with the caches off, want 2", calls)
	}
}
