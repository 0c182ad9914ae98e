package mt19937

import (
	"math/big"
	"testing"
)

func TestDrawsAsRubyDoes(t *testing.T) {
	type draws struct {
		seed         string
		small, large uint64
		float        float64
		late         uint32
	}
	// From Ruby 3.1: rand(100), rand(2**40 + 3), rand, and the 701st rand(2**32) after those.
	for _, want := range []draws{
		{"0", 44, 204935177845, 0.8442657485810173, 2389846189},
		{"42", 51, 458615280711, 0.5986584841970366, 303090455},
		{"4294967296", 44, 204935177845, 0.8442657485810173, 2389846189},
		{"1267650600228229401496703205383", 12, 624173702838, 0.534976792012681, 1313192885},
	} {
		seed, _ := new(big.Int).SetString(want.seed, 10)
		r := New(seed)
		got := draws{seed: want.seed, small: r.Below(100), large: r.Below(1<<40 + 3), float: r.Float()}
		for range 701 {
			got.late = r.Uint32()
		}
		if got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
