package gitfs

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"puppet-impact/internal/base/files"
)

// entry is a file or a directory of a snapshot. It is immutable, and loads what it holds on demand.
type entry struct {
	name string
	mode filemode.FileMode
	// hash is git's name for the content as it is stored, or zero where it has not been worked out.
	hash plumbing.Hash
	// rules is a digest of the attribute rules that the entry was checked out with, or 0 for none. For a
	// file, conversion then gives their effect.
	rules      uint64
	conversion func() conversion
	// disk is the local path, for what is read from there rather than from git.
	disk string
	// content is set for a file or a symlink, and children, which sorts by name, for a directory.
	content  func() ([]byte, error)
	children func() ([]*entry, error)
}

func (e *entry) isDir() bool { return e != nil && e.children != nil }

// isRegular reports whether e is a file and no symlink.
func (e *entry) isRegular() bool { return e != nil && e.content != nil && e.mode != filemode.Symlink }

// blobHash is e.hash, worked out for a file that lacks it.
func (e *entry) blobHash() (Hash, error) {
	if !e.hash.IsZero() || e.isDir() {
		return e.hash, nil
	}
	data, err := e.content()
	if err != nil {
		return Hash{}, err
	}
	return plumbing.ComputeHash(plumbing.BlobObject, data), nil
}

// isUnreadable reports whether an error is that of a file which exists, but whose content is not available.
func isUnreadable(err error) bool {
	_, filtered := errors.AsType[*files.FilteredError](err)
	return filtered || errors.Is(err, files.ErrTooLarge)
}

// child returns nil if there is none of that name. The receiver may be nil or a file.
func (e *entry) child(name string) (*entry, error) {
	children, err := e.list()
	if i, ok := search(children, name); ok {
		return children[i], nil
	}
	return nil, err
}

// list returns nothing for nil or a file.
func (e *entry) list() ([]*entry, error) {
	if !e.isDir() {
		return nil, nil
	}
	return e.children()
}

func search(entries []*entry, name string) (int, bool) {
	return slices.BinarySearchFunc(entries, name, func(e *entry, name string) int { return strings.Compare(e.name, name) })
}

func sortByName(entries []*entry) []*entry {
	slices.SortFunc(entries, func(a, b *entry) int { return strings.Compare(a.name, b.name) })
	return entries
}

// newDir returns a directory that takes over children. If all of them have a hash, so has the
// directory, which lets a comparison with a commit skip it.
func newDir(name string, children []*entry) *entry {
	sortByName(children)
	dir := &entry{name: name, mode: filemode.Dir, children: func() ([]*entry, error) { return children, nil }}
	tree := object.Tree{Entries: make([]object.TreeEntry, len(children))}
	for i, child := range children {
		if child.hash.IsZero() {
			return dir
		}
		tree.Entries[i] = object.TreeEntry{Name: child.name, Mode: child.mode, Hash: child.hash}
	}
	slices.SortFunc(tree.Entries, func(a, b object.TreeEntry) int { return cmp.Compare(treeOrder(a), treeOrder(b)) })
	if encoded := new(plumbing.MemoryObject); tree.Encode(encoded) == nil {
		dir.hash = encoded.Hash()
	}
	return dir
}

func treeOrder(e object.TreeEntry) string {
	if e.Mode == filemode.Dir {
		return e.Name + "/"
	}
	return e.Name
}

// stored returns the entry for an object that lies at a path of the repository.
func (r *Repo) stored(name string, mode filemode.FileMode, hash plumbing.Hash) *entry {
	e := &entry{name: path.Base(name), mode: mode, hash: hash}
	switch mode {
	case filemode.Dir:
		e.children = sync.OnceValues(func() ([]*entry, error) { return r.readTree(name, hash) })
	case filemode.Submodule:
		e.children = sync.OnceValues(func() ([]*entry, error) { return r.readSubmodule(name, hash) })
	default:
		e.content = func() ([]byte, error) { return r.readBlob(name, hash) }
	}
	return e
}

// readBlob returns the content of a file. A clone that leaves out large blobs lacks mostly what modules serve from
// files/, and there the hash is enough to tell a change. Any other missing blob is an error.
func (r *Repo) readBlob(name string, hash plumbing.Hash) ([]byte, error) {
	found, err := r.objects.find(hash)
	isServed := strings.Contains("/"+name, "/files/")
	if isServed && errors.Is(err, plumbing.ErrObjectNotFound) {
		return nil, &files.FilteredError{Path: name, Identity: hash.String()}
	}
	return found.data, r.objects.unreadable(hash, err)
}

func (r *Repo) readTree(dir string, hash plumbing.Hash) ([]*entry, error) {
	var tree object.Tree
	if err := r.objects.decode(hash, tree.Decode); err != nil {
		return nil, err
	}
	children := make([]*entry, len(tree.Entries))
	for i, child := range tree.Entries {
		if child.Name == "." || child.Name == ".." || strings.Contains(child.Name, "/") {
			return nil, fmt.Errorf("git tree %s holds the name %q, which git would not check out; `git fsck` shows the commit", hash, child.Name)
		}
		children[i] = r.stored(path.Join(dir, child.Name), child.Mode, child.Hash)
	}
	return sortByName(children), nil
}

// onDisk returns the entry for a local path, or nil for a device, a pipe or the like.
func onDisk(local string, kind fs.FileMode) *entry {
	e := &entry{name: filepath.Base(local), disk: local}
	switch {
	case kind.IsDir():
		e.mode = filemode.Dir
		e.children = sync.OnceValues(func() ([]*entry, error) { return readLocalDir(local) })
	case kind&fs.ModeSymlink != 0:
		e.mode = filemode.Symlink
		e.content = func() ([]byte, error) {
			target, err := os.Readlink(local)
			return []byte(filepath.ToSlash(target)), err
		}
	case kind.IsRegular():
		e.mode = filemode.Regular
		e.content = func() ([]byte, error) { return readLocalFile(local) }
	default:
		return nil
	}
	return e
}

func readLocalDir(dir string) ([]*entry, error) {
	found, err := os.ReadDir(dir)
	children := make([]*entry, 0, len(found))
	for _, item := range found {
		if child := onDisk(filepath.Join(dir, item.Name()), item.Type()); child != nil && child.name != ".git" {
			children = append(children, child)
		}
	}
	return children, err
}

func readLocalFile(name string) ([]byte, error) {
	// Without O_NONBLOCK, Go makes four more system calls to set that flag and to clear it.
	file, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > files.MaxSize {
		return nil, files.ErrTooLarge
	}
	data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err = data.ReadFrom(file)
	return data.Bytes(), err
}
