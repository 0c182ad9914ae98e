// Package mask is the one step that takes secrets out of a report, whatever its format and its source.
//
// Most secrets are masked before they get here, because values carry marks and are written with value.Show.
// This step finds the rest: a known secret that stands unmarked in a source line or under a harmless name, and
// a credential in any text.
package mask

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"hash"
	"maps"
	"slices"
	"sync"

	"puppet-impact/internal/catalog"
)

// Secrets holds the secrets that a run has met. It is safe for concurrent use, and the zero value is ready to use.
type Secrets struct {
	mu    sync.Mutex
	texts map[string]bool
}

// Collect notes the secrets in a catalog, which may be nil.
func (s *Secrets) Collect(c *catalog.Catalog) {
	if c == nil {
		return
	}
	found := c.SecretTexts()
	for _, number := range c.SecretNumbers() {
		found[number] = true
	}
	for _, r := range c.Resources {
		// A resource that hides its diff makes what it writes secret: a file's content, or a setting's value.
		if r.Kind == catalog.Native && r.HidesContent() {
			found[r.Text("content")] = true
			found[r.Text("value")] = true
		}
	}
	delete(found, "")
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.texts == nil {
		s.texts = map[string]bool{}
	}
	maps.Copy(s.texts, found)
}

// AddEncodings also seeks each secret as base64 and as the usual digests. It is for catalogs that Puppet
// compiled, where nothing tracked what the code did with a secret.
func (s *Secrets) AddEncodings() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, text := range slices.Collect(maps.Keys(s.texts)) {
		if !isDistinctive(text) {
			continue
		}
		s.texts[base64.StdEncoding.EncodeToString([]byte(text))] = true
		for _, digest := range []hash.Hash{md5.New(), sha1.New(), sha256.New()} {
			digest.Write([]byte(text))
			s.texts[hex.EncodeToString(digest.Sum(nil))] = true
		}
	}
}
