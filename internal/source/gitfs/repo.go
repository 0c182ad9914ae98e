// Package gitfs reads a commit, the index or the working tree of a git repository as an fs.FS, without
// a checkout and without writing anything, and lists the files that differ between two of them.
//
// The files are those that a checkout gives a Puppet server: attributes such as eol=crlf apply, and what
// goes through a filter reads as a *files.FilteredError.
//
// The git program is run for three things only: to merge the lines of a file, to list a configuration that
// go-git cannot, and to apply a clean filter that the user has configured.
//
// The package stands on go-git's file formats and not on its Repository, which refuses ordinary configurations
// and whose tree walkers stop silently at a missing object.
package gitfs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"
)

// ErrNoRepo is the error for a folder that no repository holds.
var ErrNoRepo = errors.New("not in a git repository")

// Getenv returns an environment variable, as os.Getenv does.
type Getenv func(name string) string

// Repo is an open repository. It is safe for concurrent use.
type Repo struct {
	// Dir is the top of the working tree. It is "" for a bare repository.
	Dir string
	// Getenv is the environment that the repository was opened in.
	Getenv Getenv

	gitDir    string
	commonDir string
	indexFile string
	config    config
	refs      *dotgit.DotGit
	objects   *objects
	index     func() (*staging, error)

	mu         sync.Mutex
	submodules map[string]*Repo
}

// Open returns the repository that holds dir. It honours GIT_DIR, GIT_WORK_TREE and GIT_INDEX_FILE,
// by which git tells a hook what is being committed.
func Open(dir string, getenv Getenv) (*Repo, error) {
	dir, err := realPath(dir)
	if err != nil {
		return nil, err
	}
	workTree, gitDir, err := discover(dir)
	indexFile := getenv("GIT_INDEX_FILE")
	if named := getenv("GIT_DIR"); named != "" {
		// A hook's variables describe the repository that runs it, which -C may have left.
		named, _ = realPath(named)
		if err != nil || named == gitDir || getenv("GIT_WORK_TREE") != "" {
			workTree = namedWorkTree(workTree, dir, getenv)
			gitDir = named
			err = nil
		} else {
			indexFile = ""
		}
	}
	if err != nil {
		return nil, err
	}
	repo, err := open(workTree, gitDir, getenv)
	if err == nil && indexFile != "" && !isOfAnother(under(workTree, indexFile), gitDir) {
		repo.indexFile = under(workTree, indexFile)
	}
	return repo, err
}

func isOfAnother(indexFile, gitDir string) bool {
	dir, err := realPath(filepath.Dir(indexFile))
	return err == nil && dir != gitDir && isGitDir(dir)
}

func namedWorkTree(discovered, dir string, getenv Getenv) string {
	if named := getenv("GIT_WORK_TREE"); named != "" {
		return under(dir, named)
	}
	if discovered == "" && !isGitDir(dir) {
		return dir
	}
	return discovered
}

func open(workTree, gitDir string, getenv Getenv) (*Repo, error) {
	if !isGitDir(gitDir) {
		return nil, fmt.Errorf("%s is not a git directory; if the repository has moved, run `git worktree repair`", gitDir)
	}
	repo := &Repo{Dir: workTree, gitDir: gitDir, commonDir: gitDir, indexFile: filepath.Join(gitDir, "index"), Getenv: getenv}
	if common, err := os.ReadFile(filepath.Join(gitDir, "commondir")); err == nil {
		repo.commonDir = under(gitDir, strings.TrimSpace(string(common)))
	}
	var err error
	repo.config, err = readConfig(gitDir, repo.commonDir, getenv)
	if err != nil {
		return nil, err
	}
	repo.refs = dotgit.New(dotgit.NewRepositoryFilesystem(osfs.New(gitDir), osfs.New(repo.commonDir)))
	repo.objects = openObjects(filepath.Join(repo.commonDir, "objects"), repo.config.partial)
	repo.index = sync.OnceValues(repo.readIndex)
	return repo, nil
}

func discover(dir string) (workTree, gitDir string, err error) {
	for at := dir; ; at = filepath.Dir(at) {
		if gitDir := gitDirOf(at); gitDir != "" {
			return at, gitDir, nil
		}
		if isGitDir(at) {
			return "", at, nil
		}
		if at == filepath.Dir(at) {
			return "", "", fmt.Errorf("%s is %w", dir, ErrNoRepo)
		}
	}
}

// gitDirOf returns the git directory of the working tree whose top is dir, or "".
func gitDirOf(dir string) string {
	dotGit := filepath.Join(dir, ".git")
	if pointer, err := os.ReadFile(dotGit); err == nil {
		dotGit = under(dir, strings.TrimSpace(strings.TrimPrefix(string(pointer), "gitdir:")))
	} else if !isGitDir(dotGit) {
		return ""
	}
	if resolved, err := realPath(dotGit); err == nil {
		return resolved
	}
	return dotGit
}

func isGitDir(dir string) bool {
	has := func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	}
	return has("HEAD") && (has("objects") || has("commondir"))
}

func realPath(name string) (string, error) {
	name, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(name)
}

// under returns a path that may be relative to dir.
func under(dir, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}

// Err returns the first failure to read an object. Snapshots read lazily, and a reader may have taken
// such a failure for an absent file, so no result stands while Err is not nil.
func (r *Repo) Err() error {
	err := r.objects.failure()
	for _, submodule := range r.openSubmodules() {
		err = errors.Join(err, submodule.Err())
	}
	return err
}

// Close releases the pack files.
func (r *Repo) Close() error {
	err := r.objects.close()
	for _, submodule := range r.openSubmodules() {
		err = errors.Join(err, submodule.Close())
	}
	return err
}

// readOptional returns "" for a file that does not exist.
func readOptional(name string) (string, error) {
	data, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return strings.TrimPrefix(string(data), "\ufeff"), err
}

// NoEnv is the Getenv for a repository other than the one that a hook or a CI job is about.
func NoEnv(string) string { return "" }
