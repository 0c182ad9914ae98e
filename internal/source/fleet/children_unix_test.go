//go:build unix

package fleet_test

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"puppet-impact/internal/source/fleet"
)

// The ENC's child holds a named pipe open, so the pipe ends when the child does. A child that lives on writes to it.
func TestCancelingAnENCEndsItsChildren(t *testing.T) {
	dir := t.TempDir()
	if err := syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	enc := fleet.ProgramENC("enc", []string{"sh", "-c", "(sleep 20; echo alive) > pipe & wait"}, dir)
	identity := make(chan string)
	go func() { identity <- fleet.Classified(nodesNamed("web"), enc).Identity(ctx, "web") }()

	pipe := must(os.Open(filepath.Join(dir, "pipe")))
	defer pipe.Close()
	cancel()
	if got := <-identity; got != "" {
		t.Errorf("a node without an answer has the identity %q", got)
	}
	if written := must(io.ReadAll(pipe)); len(written) > 0 {
		t.Error("the child outlived the ENC")
	}
}
