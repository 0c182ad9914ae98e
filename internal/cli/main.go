// Package cli is the command line: flags, streams and exit codes.
package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// Main runs the command that the process was started with, and exits.
func Main() {
	tuneMemory()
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
