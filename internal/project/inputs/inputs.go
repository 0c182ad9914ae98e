// Package inputs finds what describes the nodes, on each side of a change: their facts, the saved answers
// of an ENC, and the files in which an ENC command runs.
//
// What git tracks belongs to its revision, so an edit of it is compared like any other. What git does not
// track is read from the disk, and serves both sides.
package inputs

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/project/revisions"
	"puppet-impact/internal/source/fleet"
	"puppet-impact/internal/source/gitfs"
	"puppet-impact/internal/source/snapshot"
)

// Repo is one revision of a repo, or the two of a change.
type Repo struct {
	// Dir is the local top of the repo.
	Dir   string
	Store *files.Store
	Head  revisions.Revision
	// Base is nil unless there is a change. Changes are the files that it edits.
	Base    *revisions.Revision
	Changes []gitfs.Change
	// Tracked reports whether git tracks a path of the repo.
	Tracked func(name string) bool
	// CacheDir is where digests of files are kept between runs, or "".
	CacheDir string
}

// Place is a file or a folder that a flag or a setting names.
type Place struct {
	// Path is relative to the top of the repo if it lies there, and absolute otherwise.
	Path string
	// ByFlag says that the user chose the path, and not the repo. Only then may it lead out of the repo.
	ByFlag bool
}

// Found is a place on each side.
type Found struct {
	// Head is the folder at the head or, if File is set, the folder that holds that file.
	Head fs.FS
	File string
	// Base is Head at the base. It is nil unless the change may edit the place.
	Base fs.FS
	// path is the place in the repo, with links followed, or "" if it is outside.
	path string
	// local has the digests of the files that are read from the disk. It may be nil.
	local *fleet.LocalFolder
}

// Find returns a place on each side.
func (r *Repo) Find(place Place) (*Found, error) {
	if !files.InRepo(place.Path) {
		return r.onDisk(filepath.FromSlash(place.Path))
	}
	head, inHead := r.in(r.Head.Files, place.Path)
	// A folder that is read as it lies on disk follows the user's links, and has a cache.
	isAsOnDisk := r.Head.Dir != "" || r.Head.Commit == "" && !r.Tracked(place.Path)
	var found *Found
	var err error
	switch {
	case place.ByFlag && (!inHead || isAsOnDisk):
		found, err = r.onDisk(filepath.Join(r.Dir, place.Path))
	case inHead:
		found = head
	default:
		var exists bool
		if found, exists = r.in(gitfs.Folder(r.Dir), place.Path); !exists {
			err = &fs.PathError{Op: "open", Path: place.Path, Err: fs.ErrNotExist}
		}
	}
	if err != nil {
		return nil, err
	}
	found.path = place.Path
	if !inHead {
		return found, nil
	}
	found.path = head.path
	if r.Base != nil && r.mayEdit(place.Path, head) {
		// A base without the place is from before the repo described its nodes. The head's description serves it.
		if base, inBase := r.in(r.Base.Files, place.Path); inBase && base.File == head.File {
			found.Base = base.Head
		}
	}
	return found, nil
}

// onDisk returns a place that a flag names.
func (r *Repo) onDisk(local string) (*Found, error) {
	if err := checkLinks(local); err != nil {
		return nil, err
	}
	info, err := os.Stat(local)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return &Found{Head: os.DirFS(filepath.Dir(local)), File: filepath.Base(local)}, nil
	}
	if err := checkLinks(filepath.Join(local, snapshot.FactsDir)); err != nil {
		return nil, err
	}
	folder := fleet.NewLocalFolder(local, r.CacheDir)
	return &Found{Head: folder, local: folder}, nil
}

// checkLinks is gitfs.CheckLinks for a file, or for a folder and all that is directly in it.
func checkLinks(local string) error {
	entries, _ := os.ReadDir(local) // a file has none
	for _, entry := range entries {
		if entry.Type()&fs.ModeSymlink == 0 {
			continue
		}
		if err := gitfs.CheckLinks(filepath.Join(local, entry.Name())); err != nil {
			return err
		}
	}
	return gitfs.CheckLinks(local)
}

// in returns a path as one revision has it, and reports whether it has anything there that describes a node.
func (r *Repo) in(revision *gitfs.Snapshot, name string) (*Found, bool) {
	tree := files.NewTree(r.Store, revision, files.Access{})
	resolved, err := tree.Resolve(trace.Untracked, name)
	if err != nil || !revision.Has(resolved) {
		return nil, false
	}
	isDir := tree.IsDir(trace.Untracked, resolved)
	folder := &revisionFolder{snapshot: revision, tree: tree, dir: resolved, changed: map[string]bool{}}
	if !isDir {
		folder.dir = path.Dir(name)
	}
	folder.localDir = filepath.Join(r.Dir, folder.dir)
	folder.local = fleet.NewLocalFolder(folder.localDir, r.CacheDir)
	for _, change := range r.Changes {
		folder.changed[change.Path] = true
	}
	if !isDir {
		return &Found{Head: folder, File: path.Base(name), path: resolved}, true
	}
	entries, _ := revision.ReadDir(resolved) // whatever reads the folder reports a failure
	hasNodes := slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return fleet.IsNodeFile(entry.Name()) })
	folder.loose = r.looseFiles(resolved, folder.changed)
	return &Found{Head: folder, path: resolved, local: folder.local}, hasNodes || revision.LocalPath(resolved) != ""
}

// looseFiles returns the files on disk in a folder that are no part of any revision, by name.
func (r *Repo) looseFiles(dir string, isChanged map[string]bool) map[string]looseFile {
	loose := map[string]looseFile{}
	entries, _ := gitfs.Folder(r.Dir).ReadDir(dir) // the folder need not be on disk
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if entry.Type().IsRegular() && !isChanged[name] && !r.Tracked(name) {
			loose[entry.Name()] = looseFile{entry, filepath.Join(r.Dir, name)}
		}
	}
	return loose
}

// mayEdit reports whether the change may edit what is found at a path, also through a link.
func (r *Repo) mayEdit(name string, head *Found) bool {
	entries, _ := r.Head.Files.ReadDir(head.path) // a file has none
	hasLinks := name != head.path || slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Type()&fs.ModeSymlink != 0 })
	return slices.ContainsFunc(r.Changes, func(change gitfs.Change) bool {
		_, isInside := files.Below(change.Path, name)
		_, wasInside := files.Below(change.OldPath, name)
		return hasLinks || change.Link || isInside || change.OldPath != "" && wasInside
	})
}

// Holds reports whether a file of the repo is the place, or one of the files in it that describe a node.
func (f *Found) Holds(name string) bool {
	if f.path == "" || f.File != "" {
		return name == f.path
	}
	dir := path.Dir(name)
	return fleet.IsNodeFile(path.Base(name)) && (dir == f.path || dir == path.Join(f.path, snapshot.FactsDir))
}

// Save keeps what was learned about files on disk for the next run.
func (f *Found) Save() {
	if f.local != nil {
		f.local.Save()
	}
}
