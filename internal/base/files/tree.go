// Package files is the only way by which the code under review reaches a file.
//
// A Tree is one revision of the repo together with the outside folders that the user allowed. Paths
// use forward slashes: a relative one is in the repo, and an absolute one is outside it or is a path
// of the server that a Mount maps. Symlinks are followed here, so none can lead anywhere else.
// Every read is recorded in the caller's trace, and is served from memory after the first.
package files

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"

	"puppet-impact/internal/base/limit"
	"puppet-impact/internal/base/trace"
)

// MaxSize is the size of the largest file that is read.
const MaxSize = 64 << 20

// ErrOutside is the error for a path that is neither in the repo nor in an allowed folder.
// Whether such a file exists on the server is unknown.
var ErrOutside = errors.New("outside the repo, the module path and the mapped paths")

// ErrTooLarge is the error for a file of more than MaxSize bytes.
var ErrTooLarge = limit.Errorf("larger than the limit of %d MiB", MaxSize>>20)

// Tree reads one revision. It is safe for concurrent use.
type Tree struct {
	*contents
	// edited holds the blobs that take the place of files, by their real paths.
	edited map[string]*Blob
}

// contents is what has been read of a revision.
type contents struct {
	store  *Store
	repo   fs.FS
	access Access

	parents  trace.Memo[string, *place]
	listings trace.Memo[string, listing]
	blobs    trace.Memo[string, loaded]
	inputs   trace.Memo[trace.Input, *place]
}

// Entry is one name in a directory. IsDir holds for a symlink to a directory too.
type Entry struct {
	Name   string
	IsDir  bool
	IsLink bool
}

type loaded struct {
	blob *Blob
	err  error
}

// NewTree returns the tree of a revision. repo must be safe for concurrent use, and must implement
// fs.ReadLinkFS if it holds symlinks.
func NewTree(store *Store, repo fs.FS, access Access) *Tree {
	return &Tree{contents: &contents{store: store, repo: repo, access: access}}
}

// Edited returns the tree with other content for some of its files, by their real paths. It shares all that
// t has read. The blobs do not enter the Store, so the texts that an editor goes through do not pile up.
func (t *Tree) Edited(blobs map[string]*Blob) *Tree {
	return &Tree{contents: t.contents, edited: blobs}
}

// Inputs returns the table that numbers this tree's reads.
func (t *Tree) Inputs() *trace.Table { return &t.store.Inputs }

// InRepo reports whether a path, as Resolve or a Blob spells it, is part of the revision.
func InRepo(name string) bool { return !isAbs(name) }

// Resolve returns where a path really is, after mounts and symlinks. It need not exist.
func (t *Tree) Resolve(reads *trace.Set, name string) (string, error) {
	p := t.visit(reads, trace.Exists, name)
	if errors.Is(p.err, fs.ErrNotExist) {
		return p.path, nil
	}
	return p.path, p.err
}

// Link returns where a symlink really is and its text, which is "" for anything else.
func (t *Tree) Link(reads *trace.Set, name string) (at, target string) {
	t.visit(reads, trace.Exists, name)
	p := t.lstat(path.Join(t.resolve(path.Dir(name)).path, path.Base(name)))
	return p.path, p.target
}

// Stat reports whether a path is a directory. The error is fs.ErrNotExist, ErrOutside or a failure to read.
func (t *Tree) Stat(reads *trace.Set, name string) (isDir bool, err error) {
	p := t.visit(reads, trace.Exists, name)
	return p.isDir, p.err
}

// IsFile reports whether there is a file at a path.
func (t *Tree) IsFile(reads *trace.Set, name string) bool {
	isDir, err := t.Stat(reads, name)
	return err == nil && !isDir
}

// IsFileOnce is IsFile for a search of many paths that keeps its own result. The tree then keeps nothing for each miss.
func (t *Tree) IsFileOnce(reads *trace.Set, name string) bool {
	p := t.visitOnce(reads, trace.Exists, name)
	return p.err == nil && !p.isDir
}

// IsDir reports whether there is a directory at a path.
func (t *Tree) IsDir(reads *trace.Set, name string) bool {
	isDir, err := t.Stat(reads, name)
	return err == nil && isDir
}

// Read returns a file, and records it as an input of the given kind, whether or not it exists.
// The error may wrap a *FilteredError.
func (t *Tree) Read(reads *trace.Set, kind trace.Kind, name string) (*Blob, error) {
	p := t.visit(reads, kind, name)
	if p.err != nil {
		return nil, p.err
	}
	if blob := t.edited[p.path]; blob != nil {
		return blob, nil
	}
	result := t.blobs.Get(trace.Untracked, p.path, func(*trace.Set) loaded {
		text, err := t.readText(p)
		if err == nil {
			err = recognizeFiltered(p.path, text)
		}
		if err != nil {
			return loaded{err: pathError(p.path, err)}
		}
		return loaded{blob: t.store.blob(p.path, text)}
	})
	return result.blob, result.err
}

// sized is a file in memory, which cannot grow past its size and can be copied in one step.
type sized interface {
	io.WriterTo
	Size() int64
}

func (t *Tree) readText(p *place) (string, error) {
	if !p.isRegular {
		return "", errors.New("not a regular file")
	}
	system, name := t.locate(p.path)
	file, err := system.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	if info.Size() > MaxSize {
		return "", ErrTooLarge
	}
	if inMemory, ok := file.(sized); ok {
		var text strings.Builder
		_, err = inMemory.WriteTo(&text)
		return text.String(), err
	}
	data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err = data.ReadFrom(io.LimitReader(file, MaxSize))
	return data.String(), err
}

// List returns the entries of a directory, sorted by name.
func (t *Tree) List(reads *trace.Set, dir string) ([]Entry, error) {
	p := t.visit(reads, trace.Listing, dir)
	if p.err != nil {
		return nil, p.err
	}
	found := t.list(p.path)
	entries := make([]Entry, len(found.entries))
	for i, entry := range found.entries {
		entries[i] = Entry{Name: entry.Name(), IsDir: entry.IsDir(), IsLink: entry.Type()&fs.ModeSymlink != 0}
		if entries[i].IsLink {
			entries[i].IsDir = t.IsDir(reads, path.Join(p.path, entry.Name()))
		}
	}
	return entries, found.err
}

// Walk returns the files below a directory, each directory in order of name. It does not enter
// symlinks to directories, so it always ends.
func (t *Tree) Walk(reads *trace.Set, dir string) ([]string, error) {
	entries, err := t.List(reads, dir)
	var found []string
	for _, entry := range entries {
		name := path.Join(dir, entry.Name)
		switch {
		case !entry.IsDir:
			found = append(found, name)
		case !entry.IsLink:
			below, failure := t.Walk(reads, name)
			found = append(found, below...)
			err = errors.Join(err, failure)
		}
	}
	return found, err
}

// visit resolves a path, and records the read under each spelling that it went through. A changed
// symlink therefore has to count as a change to every input at or below it.
func (t *Tree) visit(reads *trace.Set, kind trace.Kind, name string) *place {
	return t.inputs.Get(reads, trace.Input{Kind: kind, Path: name}, func(reads *trace.Set) *place { return t.visitOnce(reads, kind, name) })
}

// visitOnce is visit without keeping the result.
func (t *Tree) visitOnce(reads *trace.Set, kind trace.Kind, name string) *place {
	p := t.resolve(name)
	for _, spelling := range p.via {
		reads.Add(t.Inputs().ID(trace.Input{Kind: kind, Path: spelling}))
	}
	reads.Add(t.Inputs().ID(trace.Input{Kind: kind, Path: p.path}))
	return p
}

func pathError(name string, err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return &fs.PathError{Op: "read", Path: name, Err: err}
}

// isAbs also knows the C:/ of Windows.
func isAbs(name string) bool {
	return strings.HasPrefix(name, "/") || len(name) > 2 && name[1:3] == ":/"
}
