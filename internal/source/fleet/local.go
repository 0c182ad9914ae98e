package fleet

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"sync"
	"time"

	"puppet-impact/internal/base/caching"
	"puppet-impact/internal/base/diskcache"
)

// A file that changed less than this long ago may change again without a new time stamp, where a file
// system's clock is coarse. Its digest is not kept.
const settlingTime = 3 * time.Second

// stamp is what the file system says of a file. No write leaves all of it the same.
type stamp struct {
	Size, Modified, Changed int64
	Inode                   uint64
}

type stampedDigest struct {
	Stamp  stamp
	Digest string
}

// LocalFolder is a folder on disk that remembers the digests of its files between runs, as git's index
// does. A run that compiles few nodes then costs one stat for each of the others, and no read.
type LocalFolder struct {
	fs.FS
	dir   string
	store diskcache.Shelf[map[string]stampedDigest]
	// kept returns the digests of earlier runs.
	kept func() map[string]stampedDigest

	mu    sync.Mutex
	fresh map[string]stampedDigest
}

// NewLocalFolder keeps the digests of dir in cacheDir, unless that is "". Call Save when done.
func NewLocalFolder(dir, cacheDir string) *LocalFolder {
	f := &LocalFolder{FS: os.DirFS(dir), dir: dir, fresh: map[string]stampedDigest{}}
	if cacheDir == "" || !caching.On() {
		return f
	}
	f.store = diskcache.Shelf[map[string]stampedDigest]{Dir: filepath.Join(cacheDir, "digests"), MaxFiles: 16, MaxBytes: 64 << 20}
	f.kept = sync.OnceValue(func() map[string]stampedDigest {
		if found := f.store.Get(dir); found != nil {
			return *found
		}
		return nil
	})
	return f
}

// ReadFile implements fs.ReadFileFS.
func (f *LocalFolder) ReadFile(name string) ([]byte, error) { return fs.ReadFile(f.FS, name) }

// Digest implements Digester.
func (f *LocalFolder) Digest(name string) string {
	if f.kept == nil {
		return ""
	}
	// The stamp is taken before the file is read, so a write between the two makes the entry stale, not wrong.
	current, ok := stampOf(filepath.Join(f.dir, name))
	if !ok {
		return ""
	}
	if old := f.kept()[name]; old.Stamp == current {
		return old.Digest
	}
	isSettled := time.Since(time.Unix(0, current.Changed)) > settlingTime
	sum := DigestOf(f.FS, name)
	if isSettled && sum != "" {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.fresh[name] = stampedDigest{current, sum}
	}
	return sum
}

// Save keeps the digests that were worked out for later runs.
func (f *LocalFolder) Save() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.fresh) == 0 {
		return
	}
	all := map[string]stampedDigest{}
	maps.Copy(all, f.kept())
	maps.Copy(all, f.fresh)
	_ = f.store.Put(f.dir, &all) // a cache that cannot be written only costs time
}
