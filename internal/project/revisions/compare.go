package revisions

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/source/gitfs"
	"puppet-impact/rules"
)

// ErrSameCommit is the error for a CI run that has no change to judge. Its all-clear would mean nothing.
var ErrSameCommit = errors.New("this CI run would compare a commit with itself")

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

// Pair is the two sides of a change: the target as it is, and as it will be after the merge.
type Pair struct {
	Head, Base Revision
	// Messages are those of the commits that make up the change. There are none if it is not all committed.
	Messages []string
	// Notes are things about the choice that a reader of any result should know.
	Notes []string

	repo   *gitfs.Repo
	target target
	// merged is nil unless the target has moved on. unmerged is then the head as the user has it.
	merged   *gitfs.Merged
	unmerged *gitfs.Snapshot
}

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
	ci := readJob(repo.Getenv)
	p := &Pair{Head: head, repo: repo}
	p.target, err = findTarget(repo, c, ci)
	if err != nil {
		return nil, err
	}
	ancestor := p.target.hash
	if !c.Tips && !p.target.pushed {
		ancestor, err = repo.MergeBase(p.target.hash, tip)
		if err != nil {
			return nil, fmt.Errorf("%s and %s: %w", p.target.name, cmp.Or(c.Head, "HEAD"), err)
		}
	}
	p.Base, err = p.baseAt(ancestor)
	if err != nil {
		return nil, err
	}
	if c.Head == "" && !c.Staged {
		if err := p.updateSubmodules(); err != nil {
			return nil, err
		}
	}
	if err := p.describeCommits(c, ci, ancestor, tip); err != nil {
		return nil, err
	}
	if ancestor != p.target.hash {
		err = p.merge()
	}
	return p, err
}

func (p *Pair) baseAt(hash gitfs.Hash) (Revision, error) {
	base, err := commit(p.repo, p.target.name, hash)
	base.Branch = cmp.Or(p.target.branch, base.Branch)
	base.ControlBranch = base.Branch
	return base, err
}

// updateSubmodules gives the working tree the bumps of submodules that its checkout has missed.
func (p *Pair) updateSubmodules() error {
	tree, stale, err := p.repo.WithStagedSubmodules(p.Head.Files, p.Base.Files)
	p.Head.Files = tree
	if len(stale) > 0 {
		p.Notes = append(p.Notes, fmt.Sprintf("compiled at the commit that git records, not at the one that is checked out: %s; run `git submodule update`", humanize.List(stale, 8)))
	}
	return err
}

// describeCommits sets what holds only for a change that is all committed: its messages and its branch.
func (p *Pair) describeCommits(c Choice, ci job, ancestor, tip gitfs.Hash) error {
	refusesSameCommit := ci.inCI && !c.WhatIf
	if ancestor == tip && !refusesSameCommit {
		// The change has no commits, as in a hook. To look for edits would diff the whole tree a second time.
		p.Head.Branch = ""
		return nil
	}
	edited, err := p.hasUncommittedEdits(c, ci, tip)
	if err != nil || edited {
		return err
	}
	if ancestor == tip {
		return fmt.Errorf("%w: %s has all of %.8s already; check out the pull request's own commit, or name the commit before it with --base", ErrSameCommit, p.target.name, tip)
	}
	// A fork's branch is no environment of this server, and the target's environment lacks the change until it is pushed.
	p.Head.Branch = p.Head.ControlBranch
	if ci.fromFork || p.Head.Branch == p.target.branch && !p.target.pushed {
		p.Head.Branch = ""
	}
	p.Messages, err = p.repo.Messages(p.target.hash, tip)
	return err
}

// hasUncommittedEdits leaves out the new files that nobody means to commit: facts, other repos' checkouts,
// and in CI whatever the job has put there.
func (p *Pair) hasUncommittedEdits(c Choice, ci job, tip gitfs.Hash) (bool, error) {
	committed, err := p.repo.Commit(tip)
	if err != nil {
		return false, err
	}
	changes, err := gitfs.Diff(committed, p.Head.Files)
	isEdit := func(change gitfs.Change) bool {
		if change.Action != gitfs.Added || c.Staged {
			return true
		}
		isInput := slices.ContainsFunc(c.Inputs, func(input string) bool {
			_, inside := files.Below(change.Path, input)
			return inside && input != "."
		})
		return !ci.inCI && !change.Submodule && !isInput
	}
	return slices.ContainsFunc(changes, isEdit), err
}

// merge applies the change to the target's tip. After a conflict the sides stay the merge base and the
// user's files, which at least shows what the change itself does.
func (p *Pair) merge() error {
	tip, err := p.baseAt(p.target.hash)
	if err != nil {
		return err
	}
	p.merged, err = gitfs.Merge(p.Base.Files, p.Head.Files, tip.Files)
	if err != nil {
		return err
	}
	if p.merged.Files == nil {
		p.Notes = append(p.Notes, p.conflict().Why+", so it is compared with the merge base")
		return nil
	}
	p.unmerged = p.Head.Files
	p.Head.Files = p.merged.Files
	p.Base = tip
	return nil
}

func (p *Pair) conflict() rules.Unproven {
	paths := humanize.List(p.merged.Conflicts, 5)
	if p.merged.LacksGit {
		return rules.Unproven{
			Part: rules.RightRevisions, Why: fmt.Sprintf("the change and %s both edit %s", p.target.name, paths),
			Remedy: "install git, which merges the lines, or rebase the change",
		}
	}
	return rules.Unproven{
		Part: rules.RightRevisions, Why: fmt.Sprintf("the change conflicts with %s in %s", p.target.name, paths),
		Remedy: "rebase the change, or merge " + p.target.name + " into it",
	}
}

// Unproven says why a comparison of the pair in an environment of that name cannot prove an edit safe.
func (p *Pair) Unproven(environment string) (reasons []rules.Unproven) {
	if p.merged != nil && p.merged.Files == nil {
		reasons = append(reasons, p.conflict())
	}
	if branch := p.target.branch; branch != "" && !deploys(p.repo, branch, environment) {
		reasons = append(reasons, rules.Unproven{
			Part:   rules.RightRevisions,
			Why:    fmt.Sprintf("the branch %s deploys another environment than %s, which the nodes were compiled in", branch, environment),
			Remedy: fmt.Sprintf("pass --environment %s, with the facts of its nodes", names.Environment(branch)),
		})
	}
	return reasons
}
