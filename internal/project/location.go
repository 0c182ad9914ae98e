package project

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"puppet-impact/internal/project/layout"
	"puppet-impact/internal/source/gitfs"
)

// location is where a repo is on this machine. It turns the paths that the user gives into paths of the repo.
type location struct {
	// Dir is the local folder to which the paths of the repo are relative.
	Dir string
	// workDir is Options.Dir as an absolute path.
	workDir string
	// start is the folder of the repo in which the search for settings and the environment starts.
	start string
	// repo is nil for a plain folder.
	repo *gitfs.Repo
	// index returns what is staged in repo.
	index func() (*gitfs.Snapshot, error)
}

// plainFolder returns Options.Dir as a location that knows nothing of git.
func plainFolder(options Options) (location, error) {
	dir, err := localDir(cmp.Or(options.Dir, "."))
	if err != nil {
		return location{}, fmt.Errorf("%w; give -C the folder of the control repo", err)
	}
	return location{Dir: dir, workDir: dir, start: "."}, nil
}

// locate finds the repo. Unless git is needed, a folder that git cannot read, or knows nothing of,
// counts as a plain one.
func locate(options Options, needsGit bool) (location, error) {
	l, err := plainFolder(options)
	if err != nil {
		return l, err
	}
	dir := l.workDir
	if len(options.Targets) > 0 {
		if dir, err = l.commonFolder(options.Targets); err != nil {
			return l, err
		}
		// Paths stay relative to where the user is, if that holds the environment or the module of the targets.
		if top := layout.Around(dir); !holds(l.Dir, top) {
			l.Dir = top
		}
		l.start, _ = relative(l.Dir, dir)
	}
	getenv := options.Getenv
	if getenv == nil {
		getenv = os.Getenv
	}
	repo, err := gitfs.Open(dir, getenv)
	switch {
	case errors.Is(err, gitfs.ErrNoRepo) && needsGit:
		return l, fmt.Errorf("%w; run this in a clone of the control repo, or name one with -C", err)
	case err != nil && needsGit:
		return l, err
	case err != nil:
		return l, nil
	}
	inGit := l
	inGit.repo = repo
	inGit.index = sync.OnceValues(repo.Index)
	start, inside := relative(repo.Dir, dir)
	if !needsGit && (!inside || start != "." && !inGit.Committed(start)) {
		return l, repo.Close()
	}
	if inside {
		inGit.Dir = repo.Dir
		inGit.start = start
	}
	return inGit, nil
}

// commonFolder returns the nearest local folder that holds all the targets.
func (l location) commonFolder(targets []string) (string, error) {
	common := ""
	for _, given := range targets {
		local := l.Local(given)
		info, err := os.Stat(local)
		if err != nil {
			return "", fmt.Errorf("there is nothing at %s; check the path", given)
		}
		if !info.IsDir() {
			local = filepath.Dir(local)
		}
		common = cmp.Or(common, local)
		for !holds(common, local) && common != filepath.Dir(common) {
			common = filepath.Dir(common)
		}
	}
	return localDir(common)
}

// Local returns the absolute form of a path that the user gave.
func (l location) Local(given string) string {
	if filepath.IsAbs(given) {
		return filepath.Clean(given)
	}
	return filepath.Join(l.workDir, given)
}

// Path returns a path that the user gave as package files spells it: relative to the top of the repo if
// it lies there, and absolute otherwise.
func (l location) Path(given string) string {
	local := l.Local(given)
	if name, inside := relative(l.Dir, local); inside {
		return name
	}
	if resolved, err := filepath.EvalSymlinks(local); err == nil {
		if name, inside := relative(l.Dir, resolved); inside {
			return name
		}
	}
	return filepath.ToSlash(local)
}

// Committed reports whether git tracks a path of the repo. Without git every file counts.
func (l location) Committed(name string) bool {
	if l.repo == nil {
		return true
	}
	index, err := l.index()
	return err != nil || index.Has(name)
}

func (l location) close() error {
	if l.repo == nil {
		return nil
	}
	return l.repo.Close()
}

func localDir(name string) (string, error) {
	dir, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	if !isLocalDir(dir) {
		return "", fmt.Errorf("there is no folder %s", dir)
	}
	return filepath.EvalSymlinks(dir)
}

func isLocalDir(local string) bool {
	info, err := os.Stat(local)
	return err == nil && info.IsDir()
}

// relative returns a local path as a path of the repo whose top is given.
func relative(top, local string) (string, bool) {
	name, err := filepath.Rel(top, local)
	return filepath.ToSlash(name), top != "" && err == nil && filepath.IsLocal(name)
}

func holds(outer, inner string) bool {
	_, inside := relative(outer, inner)
	return inside
}
