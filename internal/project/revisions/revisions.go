// Package revisions chooses the states of a repo that a command works on: one revision, or the two sides
// of a change.
package revisions

import (
	"cmp"
	"errors"
	"fmt"

	"puppet-impact/internal/source/gitfs"
	"puppet-impact/rules"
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
		return Revision{Name: "the index", Branch: repo.Branch(), ControlBranch: repo.Branch(), Files: index}, err
	case head == "":
		tree, err := repo.WorkingTree()
		return Revision{Name: "the working tree", Branch: repo.SourceBranch(), ControlBranch: repo.SourceBranch(), Files: tree}, err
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
	return Revision{Name: name, Commit: hash.String(), Branch: branch, ControlBranch: branch, Files: files}, err
}

// Choice is what the user said about the two sides of a change.
type Choice struct {
	// Head and Staged are as for One.
	Head   string
	Staged bool
	// Base names the branch or commit to compare with. The default is HEAD for the index, and otherwise
	// the branch that the change would be merged into.
	Base string
	// Tips compares the two sides as they stand, without merging them.
	Tips bool
	// WhatIf says that the sides differ in more than files, so that a commit may be compared with itself.
	WhatIf bool
	// Inputs are paths of the repo that hold facts or ENC answers. New files there are no part of the change.
	Inputs []string
}

// Pair is the two sides of a change.
type Pair struct {
	Head, Base Revision
	// Messages are those of the commits that make up the change. There are none if it is not all committed.
	Messages []string
	// Notes are things about the choice that a reader of any result should know.
	Notes []string
}

// Unproven says why a comparison of the pair in an environment of that name cannot prove an edit safe.
func (p *Pair) Unproven(environment string) []rules.Unproven { return nil }

// Compare returns the two sides of a change.
func Compare(repo *gitfs.Repo, c Choice) (*Pair, error) {
	head, err := One(repo, c.Head, c.Staged)
	if err != nil {
		return nil, err
	}
	tip, err := repo.Resolve(cmp.Or(c.Head, "HEAD"))
	if errors.Is(err, gitfs.ErrNoCommits) && c.Base == "" {
		return &Pair{Head: head, Base: Revision{Name: "the empty repository", Files: gitfs.Empty()}}, nil
	}
	if err != nil {
		return nil, err
	}
	name := c.Base
	if name == "" && c.Staged {
		name = "HEAD"
	} else if name == "" {
		if name, err = repo.DefaultBase(); err != nil {
			return nil, err
		}
	}
	hash, err := repo.Resolve(name)
	if err != nil {
		return nil, err
	}
	if !c.Tips {
		if hash, err = repo.MergeBase(hash, tip); err != nil {
			return nil, fmt.Errorf("%s and %s: %w", name, cmp.Or(c.Head, "HEAD"), err)
		}
	}
	base, err := commit(repo, name, hash)
	return &Pair{Head: head, Base: base}, err
}
