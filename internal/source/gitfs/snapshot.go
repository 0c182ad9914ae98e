package gitfs

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// Snapshot is the files of a commit, the index, the working tree or a plain folder. It implements
// fs.ReadDirFS and fs.ReadLinkFS, is immutable, and is safe for concurrent use.
//
// It never follows a symlink: to open one is to read its target's name.
type Snapshot struct {
	root *entry
	// stored is root before the conversions of a checkout. It is nil for a plain folder, and once something
	// has been laid over the files.
	stored *entry
}

// Empty returns the snapshot without files, which is what precedes a first commit.
func Empty() *Snapshot { return checkOut(newDir(".", nil)) }

// Stored returns a commit's files as git stores them, without the conversions of a checkout.
func (s *Snapshot) Stored() *Snapshot { return &Snapshot{root: s.stored} }

// Folder returns a local folder as it is, ignored files included.
func Folder(dir string) *Snapshot { return &Snapshot{root: onDisk(dir, fs.ModeDir)} }

// With returns s with the local file, symlink or folder of the given kind at name, in place of
// whatever was there. Other kinds of file are left out.
func (s *Snapshot) With(name, local string, kind fs.FileMode) *Snapshot {
	leaf := onDisk(local, kind)
	if leaf == nil {
		return s
	}
	return &Snapshot{root: replace(s.root, s.root.name, name, leaf)}
}

// WithUnknown returns s with a folder at name that the server has and this machine lacks. To look into it
// is files.ErrOutside, and Diff takes it for a submodule.
func (s *Snapshot) WithUnknown(name string) *Snapshot {
	return &Snapshot{root: replace(s.root, s.root.name, name, unknownFolder(name))}
}

func unknownFolder(name string) *entry {
	// Any hash will do to make two such folders equal.
	return &entry{name: name, mode: filemode.Submodule, hash: Hash{1}, children: func() ([]*entry, error) { return nil, unavailable{} }}
}

// replace returns a copy of dir, which may be nil, with leaf at the path below it. A nil leaf removes what
// is there, and the folders that this leaves empty.
func replace(dir *entry, dirName, below string, leaf *entry) *entry {
	return &entry{name: dirName, mode: filemode.Dir, children: sync.OnceValues(func() ([]*entry, error) {
		children, err := dir.list()
		if err != nil {
			return nil, err
		}
		children = slices.Clone(children)
		first, rest, deeper := strings.Cut(below, "/")
		i, exists := search(children, first)
		if !exists {
			children = slices.Insert(children, i, nil)
		}
		switch {
		case deeper:
			children[i] = replace(children[i], first, rest, leaf)
		case leaf != nil:
			named := *leaf
			named.name = first
			children[i] = &named
		}
		if leaf == nil && (!deeper || isEmpty(children[i])) {
			children = slices.Delete(children, i, i+1)
		}
		return children, nil
	})}
}

func isEmpty(dir *entry) bool {
	children, err := dir.list()
	return err == nil && len(children) == 0
}

// Has reports whether there is anything at name.
func (s *Snapshot) Has(name string) bool {
	_, err := s.find("stat", name)
	return err == nil
}

func (s *Snapshot) find(op, name string) (*entry, error) {
	if name == "." {
		return s.root, nil
	}
	// Unlike fs.ValidPath, this lets names through that are not UTF-8, which git allows.
	if !fs.ValidPath(strings.ToValidUTF8(name, "_")) {
		return nil, &fs.PathError{Op: op, Path: name, Err: fs.ErrInvalid}
	}
	at := s.root
	for element := range strings.SplitSeq(name, "/") {
		next, err := at.child(element)
		if err == nil && next == nil {
			err = fs.ErrNotExist
		}
		if err != nil {
			return nil, &fs.PathError{Op: op, Path: name, Err: err}
		}
		at = next
	}
	return at, nil
}

// Open implements fs.FS.
func (s *Snapshot) Open(name string) (fs.File, error) {
	found, err := s.find("open", name)
	if err != nil {
		return nil, err
	}
	if found.isDir() {
		entries, err := s.ReadDir(name)
		if err != nil {
			return nil, err
		}
		return &openDir{info{path.Base(name), found.mode, 0}, entries}, nil
	}
	data, err := found.content()
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return &openFile{info{found.name, found.mode, int64(len(data))}, bytes.NewReader(data)}, nil
}

// ReadFile implements fs.ReadFileFS.
func (s *Snapshot) ReadFile(name string) ([]byte, error) {
	found, err := s.find("open", name)
	if err != nil {
		return nil, err
	}
	if found.isDir() {
		return nil, &fs.PathError{Op: "read", Path: name, Err: errors.New("is a directory")}
	}
	data, err := found.content()
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return data, nil
}

// ObjectID returns git's hash of what is stored at name, or "" where that is not known without reading it.
func (s *Snapshot) ObjectID(name string) string {
	if found, err := s.find("stat", name); err == nil && !found.hash.IsZero() {
		return found.hash.String()
	}
	return ""
}

// ReadDir implements fs.ReadDirFS.
func (s *Snapshot) ReadDir(name string) ([]fs.DirEntry, error) {
	found, err := s.find("readdir", name)
	if err != nil {
		return nil, err
	}
	children, err := found.list()
	if !found.isDir() {
		err = errors.New("not a directory")
	}
	if err != nil {
		return nil, &fs.PathError{Op: "readdir", Path: name, Err: err}
	}
	entries := make([]fs.DirEntry, len(children))
	for i, child := range children {
		entries[i] = dirEntry{child}
	}
	return entries, nil
}

// ReadLink implements fs.ReadLinkFS.
func (s *Snapshot) ReadLink(name string) (string, error) {
	found, err := s.find("readlink", name)
	if err != nil {
		return "", err
	}
	if found.mode != filemode.Symlink {
		return "", &fs.PathError{Op: "readlink", Path: name, Err: fs.ErrInvalid}
	}
	target, err := found.content()
	return string(target), err
}

// Lstat implements fs.ReadLinkFS.
func (s *Snapshot) Lstat(name string) (fs.FileInfo, error) {
	found, err := s.find("lstat", name)
	if err != nil {
		return nil, err
	}
	return dirEntry{found}.Info()
}

type dirEntry struct{ *entry }

func (d dirEntry) Name() string      { return d.name }
func (d dirEntry) IsDir() bool       { return d.isDir() }
func (d dirEntry) Type() fs.FileMode { return info{mode: d.mode}.Mode().Type() }

func (d dirEntry) Info() (fs.FileInfo, error) {
	if d.isDir() {
		return info{d.name, d.mode, 0}, nil
	}
	data, err := d.content()
	if isUnreadable(err) {
		err = nil
	}
	return info{d.name, d.mode, int64(len(data))}, err
}

type info struct {
	name string
	mode filemode.FileMode
	size int64
}

func (i info) Name() string       { return i.name }
func (i info) Size() int64        { return i.size }
func (i info) IsDir() bool        { return i.Mode().IsDir() }
func (i info) ModTime() time.Time { return time.Time{} }
func (i info) Sys() any           { return nil }

func (i info) Mode() fs.FileMode {
	// go-git has made every mode canonical, so there is no error.
	mode, _ := i.mode.ToOSFileMode()
	return mode
}

type openFile struct {
	info info
	*bytes.Reader
}

func (f *openFile) Stat() (fs.FileInfo, error) { return f.info, nil }
func (f *openFile) Close() error               { return nil }

type openDir struct {
	info   info
	unread []fs.DirEntry
}

func (d *openDir) Stat() (fs.FileInfo, error) { return d.info, nil }
func (d *openDir) Close() error               { return nil }
func (d *openDir) Read([]byte) (int, error)   { return 0, errors.New("is a directory") }

func (d *openDir) ReadDir(n int) ([]fs.DirEntry, error) {
	if n > 0 && len(d.unread) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(d.unread) {
		n = len(d.unread)
	}
	entries := d.unread[:n:n]
	d.unread = d.unread[n:]
	return entries, nil
}

// LocalPath returns the path on disk from which a file or folder is read, or "" if git supplies it.
func (s *Snapshot) LocalPath(name string) string {
	if found, err := s.find("stat", name); err == nil {
		return found.disk
	}
	return ""
}
