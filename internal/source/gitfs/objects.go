package gitfs

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-billy/v5"
	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"

	"puppet-impact/internal/base/files"
)

// Objects above this size are streamed, so that one over the limit is refused without being inflated.
const largeObject = 8 << 20

// objects is an object database and its alternates. go-git's storage is not safe for concurrent use,
// not even for reading, so one lock is held until an object has been read to its end.
type objects struct {
	mu      sync.Mutex
	stores  []*filesystem.ObjectStorage
	partial bool
	err     error
}

func openObjects(dir string, partial bool) *objects {
	o := &objects{partial: partial}
	shared := cache.NewObjectLRU(32 * cache.MiByte)
	options := filesystem.Options{KeepDescriptors: true, LargeObjectThreshold: largeObject}
	for _, dir := range withAlternates(nil, dir) {
		layout := dotgit.New(&objectFolder{Filesystem: osfs.New(filepath.Dir(dir))})
		o.stores = append(o.stores, filesystem.NewObjectStorageWithOptions(layout, shared, options))
	}
	return o
}

// withAlternates adds dir and the folders that it borrows objects from. One that cannot be read shows
// later, as a missing object.
func withAlternates(dirs []string, dir string) []string {
	dir, err := realPath(dir)
	if err != nil || slices.Contains(dirs, dir) {
		return dirs
	}
	dirs = append(dirs, dir)
	list, _ := readOptional(filepath.Join(dir, "info", "alternates"))
	for line := range strings.Lines(list) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			dirs = withAlternates(dirs, under(dir, line))
		}
	}
	return dirs
}

// decode passes an object to use, which must not keep it.
func (o *objects) decode(hash plumbing.Hash, use func(plumbing.EncodedObject) error) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	found, err := o.find(hash)
	if err == nil {
		err = use(found)
	}
	if err == nil || errors.Is(err, files.ErrTooLarge) {
		return err
	}
	remedy := "`git fsck` shows the damage, and a fresh clone fixes it"
	if o.partial {
		remedy = "this is a partial clone, which `git fetch --refetch --no-filter` completes"
	}
	// The cause is not wrapped: it must never pass for fs.ErrNotExist.
	err = fmt.Errorf("git object %s cannot be read (%s); %s", hash, err.Error(), remedy)
	if o.err == nil {
		o.err = err
	}
	return err
}

func (o *objects) find(hash plumbing.Hash) (plumbing.EncodedObject, error) {
	for _, store := range o.stores {
		if found, err := store.EncodedObject(plumbing.AnyObject, hash); !errors.Is(err, plumbing.ErrObjectNotFound) {
			return found, err
		}
	}
	return nil, plumbing.ErrObjectNotFound
}

func (o *objects) has(hash plumbing.Hash) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	_, err := o.find(hash)
	return err == nil
}

func (o *objects) withPrefix(prefix []byte) (hashes []plumbing.Hash, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, store := range o.stores {
		// go-git searches only the pack indexes that an earlier lookup has loaded.
		_ = store.HasEncodedObject(plumbing.ZeroHash)
		found, err := store.HashesWithPrefix(prefix)
		if err != nil {
			return nil, err
		}
		hashes = append(hashes, found...)
	}
	plumbing.HashesSort(hashes)
	return slices.Compact(hashes), nil
}

func (o *objects) blob(hash plumbing.Hash) (data []byte, err error) {
	err = o.decode(hash, func(blob plumbing.EncodedObject) error {
		if blob.Size() > files.MaxSize {
			return files.ErrTooLarge
		}
		reader, err := blob.Reader()
		if err != nil {
			return err
		}
		defer reader.Close()
		data = make([]byte, blob.Size())
		_, err = io.ReadFull(reader, data)
		return err
	})
	return data, err
}

func (o *objects) failure() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.err
}

func (o *objects) close() (err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, store := range o.stores {
		err = errors.Join(err, store.Close())
	}
	return err
}

// objectFolder shows go-git the packs that `git maintenance` names loose-* under the only name that it
// looks for. It hides the list of alternates, which go-git would reopen for every object.
type objectFolder struct{ billy.Filesystem }

type renamed struct {
	fs.FileInfo
	name string
}

func (r renamed) Name() string { return r.name }

func (f *objectFolder) ReadDir(dir string) ([]fs.FileInfo, error) {
	infos, err := f.Filesystem.ReadDir(dir)
	for i, info := range infos {
		if rest, ok := strings.CutPrefix(info.Name(), "loose-"); ok {
			infos[i] = renamed{info, "pack-" + rest}
		}
	}
	return infos, err
}

func (f *objectFolder) Open(name string) (billy.File, error) {
	dir, base := filepath.Split(name)
	if base == "alternates" {
		return nil, os.ErrNotExist
	}
	file, err := f.Filesystem.Open(name)
	if rest, isPack := strings.CutPrefix(base, "pack-"); isPack && errors.Is(err, fs.ErrNotExist) {
		return f.Filesystem.Open(dir + "loose-" + rest)
	}
	return file, err
}
