package cli

import (
	"os"
	"runtime/debug"
)

const (
	// memoryLimit is soft: near it the collector only runs more often.
	memoryLimit = 900 << 20
	// hugeHeap holds all that a short run allocates. A long run reuses its pages, and gains nothing from more.
	hugeHeap = 256 << 20
)

// tuneMemory trades memory for time, as suits a batch process whose live heap is small and whose garbage is plentiful.
func tuneMemory() {
	adviseHugePages(hugeHeap)
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(600)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(memoryLimit)
	}
}
