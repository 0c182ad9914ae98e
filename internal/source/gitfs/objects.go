package gitfs

import (
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/objfile"

	"puppet-impact/internal/base/files"
)

// objects is an object database and its alternates. It is safe for concurrent use.
type objects struct {
	dirs    []string
	partial bool
	// firstFailure is the first error in reading an object.
	firstFailure atomic.Pointer[error]

	// packsInUse is held for reading while a pack is used, so that none is closed meanwhile.
	packsInUse sync.RWMutex
	packs      []*pack
	// badPacks says why some packs did not open. It matters only once an object is missing.
	badPacks error
}

type rawObject struct {
	kind plumbing.ObjectType
	data []byte
}

func openObjects(dir string, partial bool) *objects {
	o := &objects{dirs: withAlternates(nil, dir), partial: partial}
	for _, dir := range o.dirs {
		items, _ := os.ReadDir(filepath.Join(dir, "pack")) // a repository need not have packs
		for _, item := range items {
			if filepath.Ext(item.Name()) == ".pack" {
				o.addPack(filepath.Join(dir, "pack", item.Name()))
			}
		}
	}
	return o
}

func (o *objects) addPack(name string) {
	opened, err := openPack(name)
	if err != nil {
		o.badPacks = errors.Join(o.badPacks, err)
		return
	}
	o.packs = append(o.packs, opened)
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

// namedObject is an object whose hash is known, which spares go-git's decoders from computing it.
type namedObject struct {
	plumbing.MemoryObject
	hash Hash
}

func (n *namedObject) Hash() Hash { return n.hash }

// decode passes an object to one of go-git's decoders.
func (o *objects) decode(hash Hash, use func(plumbing.EncodedObject) error) error {
	found, err := o.find(hash)
	if err != nil {
		return o.unreadable(hash, err)
	}
	encoded := &namedObject{hash: hash}
	encoded.SetType(found.kind)
	_, _ = encoded.Write(found.data) // writing to memory does not fail
	return o.unreadable(hash, use(encoded))
}

func (o *objects) blob(hash Hash) ([]byte, error) {
	found, err := o.find(hash)
	return found.data, o.unreadable(hash, err)
}

// unreadable adds the remedy to an error in reading an object, and keeps the first one. err may be nil.
func (o *objects) unreadable(hash Hash, err error) error {
	if err == nil || errors.Is(err, files.ErrTooLarge) {
		return err
	}
	remedy := "`git fsck` shows the damage, and a fresh clone fixes it"
	if o.partial {
		remedy = "this is a partial clone, which `git fetch --refetch --no-filter` completes"
	}
	// The cause is not wrapped: it must never pass for fs.ErrNotExist.
	err = fmt.Errorf("git object %s cannot be read (%s); %s", hash, err.Error(), remedy)
	o.firstFailure.CompareAndSwap(nil, &err)
	return err
}

func (o *objects) find(hash Hash) (rawObject, error) {
	o.packsInUse.RLock()
	defer o.packsInUse.RUnlock()
	for _, p := range o.packs {
		if offset, found := p.index.offsetOf(hash); found {
			return p.objectAt(offset, 0)
		}
	}
	digits := hash.String()
	for _, dir := range o.dirs {
		found, err := readLooseObject(filepath.Join(dir, digits[:2], digits[2:]))
		if !errors.Is(err, fs.ErrNotExist) {
			return found, err
		}
	}
	if o.badPacks != nil {
		return rawObject{}, o.badPacks
	}
	return rawObject{}, plumbing.ErrObjectNotFound
}

func readLooseObject(name string) (rawObject, error) {
	file, err := os.Open(name)
	if err != nil {
		return rawObject{}, err
	}
	defer file.Close()
	reader, err := objfile.NewReader(file)
	if err != nil {
		return rawObject{}, err
	}
	defer reader.Close()
	kind, size, err := reader.Header()
	if err != nil {
		return rawObject{}, err
	}
	if size < 0 || size > files.MaxSize {
		return rawObject{}, files.ErrTooLarge
	}
	data := make([]byte, size)
	_, err = io.ReadFull(reader, data)
	return rawObject{kind, data}, err
}

func (o *objects) has(hash Hash) bool {
	_, err := o.find(hash)
	return err == nil
}

// withPrefix returns the sorted hashes that start with one or more bytes.
func (o *objects) withPrefix(prefix []byte) (hashes []Hash) {
	o.packsInUse.RLock()
	defer o.packsInUse.RUnlock()
	for _, p := range o.packs {
		hashes = append(hashes, p.index.withPrefix(prefix)...)
	}
	digits := hex.EncodeToString(prefix)
	for _, dir := range o.dirs {
		items, _ := os.ReadDir(filepath.Join(dir, digits[:2])) // the folder exists only if it has objects
		for _, item := range items {
			if name := digits[:2] + item.Name(); strings.HasPrefix(name, digits) && plumbing.IsHash(name) {
				hashes = append(hashes, plumbing.NewHash(name))
			}
		}
	}
	plumbing.HashesSort(hashes)
	return slices.Compact(hashes)
}

func (o *objects) failure() error {
	if err := o.firstFailure.Load(); err != nil {
		return *err
	}
	return nil
}

func (o *objects) close() (err error) {
	o.packsInUse.Lock()
	defer o.packsInUse.Unlock()
	for _, p := range o.packs {
		err = errors.Join(err, p.close())
	}
	o.packs = nil
	return err
}
