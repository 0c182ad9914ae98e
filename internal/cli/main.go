// Package cli is the command line: flags, streams and exit codes.
package cli

import (
	"context"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"
)

// Main runs the command that the process was started with, and exits.
func Main() {
	tuneCollector()
	// The signals stay caught to the end: a second one would otherwise kill the process before it has
	// removed its unfinished files.
	ctx, _ := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, func() {
		// Work that watches the context has ended by then. Parsing, or a read of standard input, may not have.
		time.Sleep(300 * time.Millisecond)
		os.Exit(int(exitUnable))
	})
	c := &command{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, getenv: os.Getenv}
	os.Exit(int(c.run(ctx, os.Args[1:])))
}

// tuneCollector trades memory for time, as suits a batch process whose live heap is small and whose
// garbage is plentiful. The limit is soft: near it the collector only runs more often.
func tuneCollector() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(600)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(900 << 20)
	}
}
