package inputs

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/source/gitfs"
)

// revisionFolder is a folder of a revision, with the files beside it on disk that git does not track. It
// follows links within the repo, and no others.
type revisionFolder struct {
	snapshot *gitfs.Snapshot
	tree     *files.Tree
	dir      string
	loose    map[string]looseFile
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
	return f.snapshot.Open(resolved)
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

// Digest implements fleet.Digester with the name that git has for the content.
func (f *revisionFolder) Digest(name string) string {
	resolved, err := f.tree.Resolve(trace.Untracked, path.Join(f.dir, name))
	if err != nil {
		return ""
	}
	return f.snapshot.ObjectID(resolved)
}
