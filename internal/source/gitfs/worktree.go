package gitfs

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/index"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/parallel"
)

// WorkingTree returns what `git add --all` would stage: tracked files as they are on disk, and
// untracked ones that are not ignored.
func (r *Repo) WorkingTree() (*Snapshot, error) {
	staged, err := r.index()
	if err != nil {
		return nil, err
	}
	root, err := r.scan(r.topFolder(), staged, staged.root)
	if err != nil {
		return nil, err
	}
	return checkOut(root), nil
}

// scan reads a folder of the working tree. tracked is the same folder in the index, or nil.
func (r *Repo) scan(dir folder, staged *staging, tracked *entry) (*entry, error) {
	items, err := os.ReadDir(dir.local)
	if err != nil {
		return nil, err
	}
	known, err := tracked.list()
	if err != nil {
		return nil, err
	}
	dir = dir.withRules(items)
	var children []*entry
	for _, item := range items {
		before, _ := tracked.child(item.Name())
		child, err := r.scanItem(dir, item, staged, before)
		if err != nil {
			return nil, err
		}
		if child != nil {
			children = append(children, child)
		}
	}
	for _, before := range known {
		_, present := slices.BinarySearchFunc(items, before.name, func(item fs.DirEntry, name string) int { return strings.Compare(item.Name(), name) })
		if !present {
			children = append(children, staged.leftOut(path.Join(dir.path, before.name), before)...)
		}
	}
	return newDir(path.Base(dir.path), children), nil
}

// leftOut returns what remains of a tracked entry that is not on disk: the part that a sparse checkout omits.
func (s *staging) leftOut(name string, tracked *entry) []*entry {
	if record := s.files[name]; record != nil {
		if record.SkipWorktree {
			return []*entry{tracked}
		}
		return nil
	}
	// The index's own directories are in memory, so there is no error.
	known, _ := tracked.list()
	var kept []*entry
	for _, child := range known {
		kept = append(kept, s.leftOut(name+"/"+child.name, child)...)
	}
	if kept == nil {
		return nil
	}
	return []*entry{newDir(tracked.name, kept)}
}

// scanItem returns nil for what git would not add.
func (r *Repo) scanItem(dir folder, item fs.DirEntry, staged *staging, tracked *entry) (*entry, error) {
	name := path.Join(dir.path, item.Name())
	record := staged.files[name]
	switch {
	case item.Name() == ".git", tracked == nil && record == nil && dir.ignores(item):
		return nil, nil
	case tracked != nil && record != nil && record.SkipWorktree:
		return tracked, nil
	case !item.IsDir():
		return r.scanFile(dir, item, staged, record)
	case tracked != nil && tracked.mode == filemode.Submodule:
		return r.scanSubmodule(name, tracked)
	case !tracked.isDir() && gitDirOf(filepath.Join(dir.local, item.Name())) != "":
		// Git would record another repo's checkout as one entry, and the server would get none of its files.
		return unknownFolder(item.Name()), nil
	}
	found, err := r.scan(dir.enter(item), staged, tracked)
	// Git passes over an untracked folder that it may not read.
	if children, _ := found.list(); err == nil && len(children) == 0 || tracked == nil && errors.Is(err, fs.ErrPermission) {
		return nil, nil
	}
	return found, err
}

func (r *Repo) scanSubmodule(name string, tracked *entry) (*entry, error) {
	submodule, err := r.submodule(name)
	if err != nil || submodule == nil || submodule.Dir == "" {
		return tracked, err
	}
	snapshot, err := submodule.WorkingTree()
	if err != nil {
		return nil, err
	}
	found := &entry{name: tracked.name, mode: filemode.Submodule, children: snapshot.root.children}
	// A submodule's hash is that of its commit, so it has one only if it has no edits.
	if head, err := submodule.Resolve("HEAD"); err == nil {
		if commit, err := submodule.readCommit(head); err == nil && commit.TreeHash == snapshot.root.hash {
			found.hash = head
		}
	}
	return found, nil
}

func (r *Repo) scanFile(dir folder, item fs.DirEntry, staged *staging, record *index.Entry) (*entry, error) {
	file := onDisk(filepath.Join(dir.local, item.Name()), item.Type())
	if file == nil {
		return nil, nil
	}
	info, err := item.Info()
	if err != nil {
		return nil, err
	}
	name := path.Join(dir.path, file.name)
	if file.mode == filemode.Regular {
		file.mode = r.modeOf(info, record)
	}
	isStaged := record != nil && record.Stage == 0 && !record.IntentToAdd && record.Mode == file.mode
	if isStaged && staged.vouchesFor(record, info) {
		return r.stored(name, record.Mode, record.Hash), nil
	}
	if item.Type().IsRegular() {
		r.convertToStored(dir, file, record)
	}
	if !isStaged {
		return file, nil
	}
	switch hash, err := file.blobHash(); {
	case err != nil && !isUnreadable(err):
		return nil, err
	case hash == record.Hash:
		return r.stored(name, record.Mode, record.Hash), nil
	}
	return file, nil
}

// convertToStored makes a regular file of the working tree read as git would store it. record may be nil.
func (r *Repo) convertToStored(dir folder, file *entry, record *index.Entry) {
	c := conversionOf(dir.attributesOf(file.name), r.config.autoCRLF)
	if c.encoding != "" || slices.Contains(r.config.cleanFilters, c.filter) {
		name := path.Join(dir.path, file.name)
		// Only git knows the stored form. If it fails, the hash of the file as it is counts as an edit.
		if output, err := Command(context.Background(), r.Dir, r.Getenv, "hash-object", "--", name).Output(); err == nil {
			file.hash = plumbing.NewHash(strings.TrimSpace(string(output)))
			filtered := &files.FilteredError{Path: name, Filter: c.opaque(), Identity: file.hash.String()}
			file.content = func() ([]byte, error) { return nil, filtered }
		}
		return
	}
	storedWithCRLF := func() bool {
		if record == nil || record.IntentToAdd || !record.Mode.IsFile() {
			return false
		}
		stored, _ := r.objects.blob(record.Hash)
		return bytes.Contains(stored, crlf)
	}
	read := file.content
	file.content = func() ([]byte, error) {
		data, err := read()
		return c.toStored(data, storedWithCRLF), err
	}
}

// modeOf returns the mode that git would record for a regular file.
func (r *Repo) modeOf(info fs.FileInfo, record *index.Entry) filemode.FileMode {
	switch {
	// File systems without modes lack symlinks too, and git checks one out as a file there.
	case r.config.ignoreModes && record != nil && record.Mode.IsFile():
		return record.Mode
	case !r.config.ignoreModes && info.Mode()&0o100 != 0:
		return filemode.Executable
	}
	return filemode.Regular
}

// vouchesFor reports whether a file is as it was when it was staged. `cp -p` can keep the size and the mtime,
// but not the ctime. A file that is as new as the index may have been written again within one tick of the clock.
func (s *staging) vouchesFor(record *index.Entry, info fs.FileInfo) bool {
	if changed, known := changeTime(info); known && (!record.CreatedAt.Equal(changed) || !changed.Before(s.written)) {
		return false
	}
	return int64(record.Size) == info.Size() && record.ModifiedAt.Equal(info.ModTime()) && info.ModTime().Before(s.written)
}

// Untracked is a file or a whole folder on disk that the index knows nothing of.
type Untracked struct {
	Path    string
	Kind    fs.FileMode
	Ignored bool
}

// Untracked returns the untracked entries of a folder of the working tree, and the ignored ones in its
// tracked subfolders at any depth.
func (r *Repo) Untracked(name string) ([]Untracked, error) {
	if r.Dir == "" {
		return nil, nil
	}
	staged, err := r.index()
	if err != nil {
		return nil, err
	}
	dir := r.topFolder()
	tracked := staged.root
	for element := range strings.SplitSeq(name, "/") {
		if element == "." {
			break
		}
		items, _ := os.ReadDir(dir.local)
		// A symlink is no folder here, since it could lead out of the repository.
		i := slices.IndexFunc(items, func(item fs.DirEntry) bool { return item.Name() == element && item.IsDir() })
		if i < 0 {
			return nil, nil
		}
		dir = dir.withRules(items).enter(items[i])
		tracked, _ = tracked.child(element)
		if tracked != nil && tracked.mode == filemode.Submodule {
			return nil, nil
		}
	}
	return untrackedIn(dir, tracked, true)
}

// untrackedIn lists the ignored items in and below a folder. At the top it also lists those that are merely not tracked.
func untrackedIn(dir folder, tracked *entry, isTop bool) ([]Untracked, error) {
	items, err := os.ReadDir(dir.local)
	if err != nil {
		return nil, err
	}
	dir = dir.withRules(items)
	found := make([][]Untracked, len(items))
	visit := func(_ context.Context, i int) (err error) {
		item := items[i]
		switch known, _ := tracked.child(item.Name()); {
		case item.Name() == ".git":
		case known == nil:
			if ignored := dir.ignores(item); ignored || isTop {
				found[i] = []Untracked{{path.Join(dir.path, item.Name()), item.Type(), ignored}}
			}
		case item.IsDir() && known.mode == filemode.Dir:
			found[i], err = untrackedIn(dir.enter(item), known, false)
		}
		return err
	}
	if isTop {
		// A large repo has thousands of folders in its modules, so each module gets a core.
		err = parallel.Each(context.Background(), 0, len(items), visit)
		return slices.Concat(found...), err
	}
	for i := range items {
		if err := visit(context.Background(), i); err != nil {
			return nil, err
		}
	}
	return slices.Concat(found...), nil
}
