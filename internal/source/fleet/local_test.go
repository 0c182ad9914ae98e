//go:build unix

package fleet

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"puppet-impact/internal/base/caching"
)

func TestKeptDigestEndsWithAnyWrite(t *testing.T) {
	dir := t.TempDir()
	cache := t.TempDir()
	name := filepath.Join(dir, "a.json")
	// Each write leaves the size and the time of modification as they were.
	write := func(text string) {
		if err := errors.Join(os.WriteFile(name, []byte(text), 0o600), os.Chtimes(name, time.Unix(1, 0), time.Unix(1, 0))); err != nil {
			t.Fatal(err)
		}
	}
	write("old")
	first := NewLocalFolder(dir, cache)
	first.Digest("a.json")
	if len(first.fresh) > 0 {
		t.Error("the digest of a file that was just written is kept")
	}
	before, _ := stampOf(name)
	first.fresh["a.json"] = stampedDigest{before, "kept"}
	first.Save()
	if got := DigestOf(NewLocalFolder(dir, cache), "a.json"); caching.On() && got != "kept" {
		t.Errorf("an unchanged file is read again: %s", got)
	}
	for now := before; now.Changed == before.Changed; now, _ = stampOf(name) {
		write("new")
	}
	if got := DigestOf(NewLocalFolder(dir, cache), "a.json"); got != digest([]byte("new")) {
		t.Errorf("got %s", got)
	}
}
