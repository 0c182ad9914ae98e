// Package mt19937 is Ruby's seeded Random: the MT19937 generator, with Ruby's ways of seeding it and
// of turning its output into numbers. The same seed gives the same sequence as in Ruby, to the bit.
package mt19937

import (
	"encoding/binary"
	"math/big"
	"math/bits"
	"slices"
)

const (
	stateSize = 624
	shift     = 397
)

// Random is a generator. It is not safe for concurrent use.
type Random struct {
	state [stateSize]uint32
	next  int
}

// New is Random.new(seed). The sign of the seed is ignored.
func New(seed *big.Int) *Random {
	r := &Random{}
	key := words(seed)
	// Ruby takes a top word of 1 for a guard against leading zeros, and drops it.
	if last := len(key) - 1; last > 0 && key[last] == 1 {
		key = key[:last]
	}
	if len(key) == 1 {
		r.fill(key[0])
	} else {
		r.fill(19650218)
		r.mix(key)
	}
	return r
}

// words splits n into 32-bit words, least significant first. There is at least one.
func words(n *big.Int) []uint32 {
	raw := n.FillBytes(make([]byte, max(1, (n.BitLen()+31)/32)*4))
	out := make([]uint32, 0, len(raw)/4)
	for word := range slices.Chunk(raw, 4) {
		out = append(out, binary.BigEndian.Uint32(word))
	}
	slices.Reverse(out)
	return out
}

func (r *Random) fill(seed uint32) {
	for i := range r.state {
		r.state[i] = seed
		seed = 1812433253*(seed^seed>>30) + uint32(i+1)
	}
}

func (r *Random) mix(key []uint32) {
	s := &r.state
	i := 1
	stir := func(factor, add uint32) {
		s[i] = (s[i] ^ (s[i-1]^s[i-1]>>30)*factor) + add
		i++
		if i == stateSize {
			s[0] = s[stateSize-1]
			i = 1
		}
	}
	for n := range max(stateSize, len(key)) {
		j := n % len(key)
		stir(1664525, key[j]+uint32(j))
	}
	for range stateSize - 1 {
		stir(1566083941, -uint32(i))
	}
	s[0] = 1 << 31
}

// Uint32 returns the next raw output. The state is twisted a word at a time, as most users draw once.
func (r *Random) Uint32() uint32 {
	s := &r.state
	i := r.next
	r.next = (i + 1) % stateSize
	y := s[i]&(1<<31) | s[r.next]&(1<<31-1)
	y = s[(i+shift)%stateSize] ^ y>>1 ^ (y&1)*0x9908b0df
	s[i] = y
	y ^= y >> 11
	y ^= y << 7 & 0x9d2c5680
	y ^= y << 15 & 0xefc60000
	return y ^ y>>18
}

// Below is rand(n): an integer from 0 to n-1. n must be positive.
func (r *Random) Below(n uint64) uint64 {
	limit := n - 1
	mask := uint64(1)<<bits.Len64(limit) - 1
	for limit > 0 {
		var drawn uint64
		if mask>>32 != 0 {
			// Ruby gives up on a draw as soon as its upper half is too large.
			if drawn = uint64(r.Uint32()) << 32 & mask; drawn > limit {
				continue
			}
		}
		if drawn = (drawn | uint64(r.Uint32())) & mask; drawn <= limit {
			return drawn
		}
	}
	return 0
}

// Float is rand without an argument: a number from 0 up to, but not including, 1.
func (r *Random) Float() float64 {
	high := r.Uint32() >> 5
	low := r.Uint32() >> 6
	return (float64(high)*(1<<26) + float64(low)) / (1 << 53)
}
