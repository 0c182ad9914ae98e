// Package diskcache keeps values between runs, in a folder of bounded size that parallel runs may share.
//
// What is on a shelf only ever saves work. So a file that is stale, cut short or foreign counts as
// absent, and a shelf that cannot be written to is as good as an empty one.
package diskcache

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2/maybe"
)

// Shelf is a folder of values of one type. Its oldest files go once it has more than either limit.
type Shelf[T any] struct {
	Dir      string
	MaxFiles int
	MaxBytes int64
}

func (s Shelf[T]) path(key string) string {
	sum := sha256.Sum256([]byte(key))
	return filepath.Join(s.Dir, hex.EncodeToString(sum[:16]))
}

// seal ties a file to its key as well as to its content.
func seal(key string, payload []byte) []byte {
	hash := sha256.New()
	hash.Write([]byte(key))
	hash.Write(payload)
	return hash.Sum(nil)
}

// Get returns the value under a key, or nil.
func (s Shelf[T]) Get(key string) *T {
	if info, err := os.Stat(s.path(key)); err != nil || !info.Mode().IsRegular() || info.Size() > s.MaxBytes {
		return nil
	}
	data, err := os.ReadFile(s.path(key))
	if err != nil || len(data) < sha256.Size || !bytes.Equal(data[:sha256.Size], seal(key, data[sha256.Size:])) {
		return nil
	}
	result := new(T)
	if gob.NewDecoder(bytes.NewReader(data[sha256.Size:])).Decode(result) != nil {
		return nil
	}
	return result
}

// Put replaces the value under a key in one step. Only the user can read it.
func (s Shelf[T]) Put(key string, v *T) error {
	var payload bytes.Buffer
	if err := errors.Join(gob.NewEncoder(&payload).Encode(v), os.MkdirAll(s.Dir, 0o700)); err != nil {
		return err
	}
	if err := maybe.WriteFile(s.path(key), append(seal(key, payload.Bytes()), payload.Bytes()...), 0o600); err != nil {
		return err
	}
	return s.prune()
}

func (s Shelf[T]) prune() error {
	entries, err := os.ReadDir(s.Dir)
	var kept []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			kept = append(kept, info)
		}
	}
	slices.SortFunc(kept, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var size int64
	for i, info := range kept {
		if size += info.Size(); i < s.MaxFiles && size <= s.MaxBytes {
			continue
		}
		// Another run may be pruning too.
		if failure := os.Remove(filepath.Join(s.Dir, info.Name())); !errors.Is(failure, fs.ErrNotExist) {
			err = errors.Join(err, failure)
		}
	}
	return err
}
