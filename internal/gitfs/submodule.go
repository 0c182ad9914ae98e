package gitfs

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"

	"puppet-impact/internal/files"
)

// absentSubmodule is the error for reading a submodule whose commit is not at hand. The server has its
// files, so it counts as files.ErrOutside and not as a missing file.
type absentSubmodule struct{}

func (absentSubmodule) Error() string {
	return "a submodule that is not at hand; run `git submodule update --init --recursive`"
}

func (absentSubmodule) Unwrap() error { return files.ErrOutside }

func isAbsentSubmodule(err error) bool { return errors.Is(err, absentSubmodule{}) }

// AbsentSubmodules returns the paths of the submodules that cannot be read at the commit that s pins.
func (s *Snapshot) AbsentSubmodules() (paths []string) {
	text, _ := fs.ReadFile(s, ".gitmodules")
	// Git itself goes on when this file is broken.
	declared, _ := decodeConfig(string(text))
	for _, submodule := range declared.Section("submodule").Subsections {
		name := submodule.Option("path")
		found, err := s.find("readdir", name)
		children, absent := found.list()
		if err == nil && (isAbsentSubmodule(absent) || found.disk != "" && len(children) == 0) {
			paths = append(paths, name)
		}
	}
	slices.Sort(paths)
	return paths
}

func (r *Repo) readSubmodule(name string, hash plumbing.Hash) ([]*entry, error) {
	submodule, err := r.submodule(name)
	if err != nil {
		return nil, err
	}
	if submodule == nil || !submodule.objects.has(hash) {
		return nil, absentSubmodule{}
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
	workTree, gitDir := filepath.Join(r.Dir, name), ""
	if r.Dir != "" {
		gitDir = gitDirOf(workTree)
	}
	if gitDir == "" {
		// A submodule's clone outlives its checkout, under the path that it first had.
		if workTree, gitDir = "", filepath.Join(r.commonDir, "modules", name); !isGitDir(gitDir) {
			return nil, nil
		}
	}
	submodule, err := open(workTree, gitDir, r.getenv)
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
