package cli

import (
	"io"
	"os"
	"path/filepath"
	"testing"
)

// BenchmarkLintModules lints all of the reference's modules for Puppet 8, without facts.
func BenchmarkLintModules(b *testing.B) {
	reference := os.Getenv("PUPPET_REFERENCE")
	if reference == "" {
		b.Skip("PUPPET_REFERENCE is not set")
	}
	for b.Loop() {
		c := &command{stdout: io.Discard, stderr: os.Stderr, getenv: os.Getenv}
		if code := c.run(b.Context(), []string{"lint", filepath.Join(reference, "modules8")}); code == exitUnable {
			b.Fatal("lint could not run")
		}
	}
}
