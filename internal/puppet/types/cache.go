package types

import (
	"hash/maphash"
	"sync/atomic"

	"puppet-impact/internal/base/caching"
	"puppet-impact/internal/base/value"
)

// verdict says whether a type accepts a string. Every node of a fleet checks the same paths and host
// names against the same patterns, so verdicts are kept in a table of fixed size, the newest winning.
type verdict struct {
	asked  value.Type
	text   string
	answer Answer
}

var (
	verdicts    [1 << 15]atomic.Pointer[verdict]
	verdictSeed = maphash.MakeSeed()
)

// recall returns the slot where the verdict belongs, and the verdict if it is there.
func recall[T interface {
	comparable
	value.Type
}](t T, text string) (slot *atomic.Pointer[verdict], result Answer, found bool) {
	slot = &verdicts[(maphash.String(verdictSeed, text)^maphash.Comparable(verdictSeed, t))%uint64(len(verdicts))]
	if known := slot.Load(); known != nil && known.asked == value.Type(t) && known.text == text && caching.On() {
		return slot, known.answer, true
	}
	return slot, No, false
}

// checkCollection runs a type's check, unless the value is a large one that has passed it before.
func checkCollection(t value.Type, v value.Value, check func(value.Value) Answer) Answer {
	if value.IsNotedInstance(v, t) {
		return Yes
	}
	result := check(v)
	if result == Yes {
		value.NoteInstance(v, t)
	}
	return result
}
