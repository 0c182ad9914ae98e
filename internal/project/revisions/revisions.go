// Package revisions chooses the states of a repo that a command works on: one revision, or the two sides
// of a change.
package revisions

import (
	"cmp"
	"errors"

	"puppet-impact/internal/source/gitfs"
)

// Revision is one state of the repo.
type Revision struct {
	// Name is what the user would call it: a revision as it was given, "the index" or "the working tree".
	Name string
	// Commit is the full hash, or "" for what is not a commit.
	Commit string
	// Branch is a branch that holds this revision, or "".
	Branch string
	// ControlBranch is the branch that a pin to :control_branch follows, or "" if that is not known.
	ControlBranch string
	Files         *gitfs.Snapshot
	// Dir is set if Files is that folder as it is on disk, ignored files included.
	Dir string
}

// Folder returns a plain folder as a revision.
func Folder(dir string) Revision {
	return Revision{Name: "the working tree", Files: gitfs.Folder(dir), Dir: dir}
}

// One returns the commit that head names, or the index if staged is set, or else the working tree.
func One(repo *gitfs.Repo, head string, staged bool) (Revision, error) {
	switch {
	case staged && head != "":
		return Revision{}, errors.New("--staged and --head both choose the head, so leave one out")
	case staged:
		index, err := repo.Index()
		return Revision{Name: "the index", ControlBranch: currentBranch(repo), Files: index}, err
	case head == "":
		tree, err := repo.WorkingTree()
		return Revision{Name: "the working tree", ControlBranch: currentBranch(repo), Files: tree}, err
	}
	hash, err := repo.Resolve(head)
	if err != nil {
		return Revision{}, err
	}
	return commit(repo, head, hash)
}

func commit(repo *gitfs.Repo, name string, hash gitfs.Hash) (Revision, error) {
	files, err := repo.Commit(hash)
	branch := repo.BranchOf(name)
	if name == "HEAD" {
		branch = currentBranch(repo)
	}
	return Revision{Name: name, Commit: hash.String(), Branch: branch, ControlBranch: branch, Files: files}, err
}

// currentBranch returns the branch that CI is checking, or else the one that is checked out. In CI the
// checkout is detached, or on a branch that the system made up.
func currentBranch(repo *gitfs.Repo) string {
	return cmp.Or(readJob(repo.Getenv).source, repo.Branch())
}
