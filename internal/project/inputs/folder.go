package inputs

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/source/fleet"
	"puppet-impact/internal/source/gitfs"
)

// revisionFolder is a folder of a revision, with the files beside it on disk that git does not track. It
// follows links within the repo, and no others.
type revisionFolder struct {
	snapshot *gitfs.Snapshot
	tree     *files.Tree
	dir      string
	loose    map[string]looseFile
	// local is the same folder on disk, at localDir.
	local    *fleet.LocalFolder
	localDir string
	// changed holds the paths that the change edits.
	changed map[string]bool
}

type looseFile struct {
	fs.DirEntry
	local string
}

// Open implements fs.FS.
func (f *revisionFolder) Open(name string) (fs.File, error) {
	if loose, ok := f.loose[name]; ok && !f.snapshot.Has(path.Join(f.dir, name)) {
		return os.Open(loose.local)
	}
	resolved, err := f.tree.Resolve(trace.Untracked, path.Join(f.dir, name))
	if err != nil {
		return nil, err
	}
	file, err := f.snapshot.Open(resolved)
	_, isFiltered := errors.AsType[*files.FilteredError](err)
	if isFiltered && resolved == path.Join(f.dir, name) && !f.changed[resolved] {
		// Git holds ciphertext or a pointer, and the checkout has the content, which is the same on both sides.
		return gitfs.Folder(f.localDir).Open(name)
	}
	return file, err
}

// ReadDir implements fs.ReadDirFS.
func (f *revisionFolder) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := f.snapshot.ReadDir(path.Join(f.dir, name))
	if err != nil || name != "." {
		return entries, err
	}
	for file, loose := range f.loose {
		if !f.snapshot.Has(path.Join(f.dir, file)) {
			entries = append(entries, loose)
		}
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, nil
}

// Digest implements fleet.Digester with the name that git has for the content, or else with
// the digest of the file on disk that it is read from.
func (f *revisionFolder) Digest(name string) string {
	if _, ok := f.loose[name]; ok && !f.snapshot.Has(path.Join(f.dir, name)) {
		return f.local.Digest(name)
	}
	resolved, err := f.tree.Resolve(trace.Untracked, path.Join(f.dir, name))
	if err != nil {
		return ""
	}
	id := f.snapshot.ObjectID(resolved)
	if id == "" && f.snapshot.LocalPath(resolved) == filepath.Join(f.localDir, name) {
		return f.local.Digest(name)
	}
	return id
}
