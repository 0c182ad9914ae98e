package cli

import (
	"runtime"
	"runtime/debug"
	"syscall"
)

// adviseHugePages asks the kernel to back the first size bytes of the heap with huge pages. A short run otherwise spends
// a fifth of its time on page faults, and many distributions give huge pages only to a program that asks.
//
// Go has no call for this. So a block is allocated, marked and freed, and the heap then grows into its addresses. The
// block is never written to, and so takes no memory.
func adviseHugePages(size int) {
	// The block must not start a collection of its own.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	_ = syscall.Madvise(make([]byte, size), syscall.MADV_HUGEPAGE) // without them the program is only slower
	runtime.GC()
}
