package gitfs

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"puppet-impact/internal/base/files"
)

// unavailable is the error for reading a submodule, or a module, that is not on this machine. The server
// has its files, so it counts as files.ErrOutside and not as a missing file.
type unavailable struct{}

func (unavailable) Error() string { return "in a module or submodule that is not available" }
func (unavailable) Unwrap() error { return files.ErrOutside }

// Submodules yields the path of each submodule, and whether its files are missing here. Those are the ones that
// .gitmodules declares, and the gitlinks directly in dirs, which `git add` of a clone makes without declaring them.
func (s *Snapshot) Submodules(dirs ...string) iter.Seq2[string, bool] {
	names := slices.Concat(s.declaredSubmodules(), s.gitlinksIn(dirs))
	slices.Sort(names)
	return func(yield func(string, bool) bool) {
		for _, name := range slices.Compact(names) {
			found, _ := s.find("readdir", name)
			if !found.isDir() || found.mode != filemode.Submodule && found.disk == "" {
				continue
			}
			children, err := found.list()
			if !yield(name, errors.Is(err, unavailable{}) || found.disk != "" && len(children) == 0) {
				return
			}
		}
	}
}

func (s *Snapshot) declaredSubmodules() (names []string) {
	text, _ := fs.ReadFile(s, ".gitmodules")
	// Git itself goes on when this file is broken.
	declared, _ := decodeConfig(string(text))
	for _, entry := range declared {
		if _, isPath := entry.subsection("submodule", "path"); isPath {
			names = append(names, entry.value)
		}
	}
	return names
}

func (s *Snapshot) gitlinksIn(dirs []string) (names []string) {
	for _, dir := range dirs {
		// A folder that is missing, or cannot be listed, shows no gitlink.
		found, _ := s.find("readdir", dir)
		children, _ := found.list()
		for _, child := range children {
			if child.mode == filemode.Submodule {
				names = append(names, path.Join(dir, child.name))
			}
		}
	}
	return names
}

// WithStagedSubmodules returns a working tree in which each submodule that the index has moved since the
// ancestor is at the commit that the index records, if it is checked out at another. Such a checkout has
// missed a `git submodule update`, and would hide the bump. It also returns the paths of those submodules.
func (r *Repo) WithStagedSubmodules(tree, ancestor *Snapshot) (_ *Snapshot, stale []string, err error) {
	staged, err := r.index()
	if err != nil {
		return nil, nil, err
	}
	for name, record := range staged.files {
		if record.Mode != filemode.Submodule {
			continue
		}
		before, _ := ancestor.find("stat", name)
		submodule, err := r.submodule(name)
		if err != nil {
			return nil, nil, err
		}
		if submodule == nil || submodule.Dir == "" || before != nil && before.hash == record.Hash {
			continue
		}
		if checkedOut, _ := submodule.Resolve("HEAD"); checkedOut != record.Hash {
			tree = checkOut(replace(tree.stored, ".", name, r.stored(name, record.Mode, record.Hash)))
			stale = append(stale, name)
		}
	}
	slices.Sort(stale)
	return tree, stale, nil
}

func (r *Repo) readSubmodule(name string, hash plumbing.Hash) ([]*entry, error) {
	submodule, err := r.submodule(name)
	if err != nil {
		return nil, err
	}
	if submodule == nil || !submodule.objects.has(hash) {
		return nil, unavailable{}
	}
	snapshot, err := submodule.Commit(hash)
	if err != nil {
		return nil, err
	}
	return snapshot.root.list()
}

// submodule returns nil if git has not cloned the submodule at that path.
func (r *Repo) submodule(name string) (*Repo, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if known := r.submodules[name]; known != nil {
		return known, nil
	}
	workTree := filepath.Join(r.Dir, name)
	gitDir := ""
	if r.Dir != "" {
		gitDir = gitDirOf(workTree)
	}
	if gitDir == "" {
		// A submodule's clone outlives its checkout, under the path that it first had.
		workTree = ""
		gitDir = filepath.Join(r.commonDir, "modules", name)
		if !isGitDir(gitDir) {
			return nil, nil
		}
	}
	submodule, err := open(workTree, gitDir, r.Getenv)
	if err != nil {
		return nil, fmt.Errorf("submodule %s: %w", name, err)
	}
	if r.submodules == nil {
		r.submodules = map[string]*Repo{}
	}
	r.submodules[name] = submodule
	return submodule, nil
}

func (r *Repo) openSubmodules() []*Repo {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Values(r.submodules))
}
