package revisions

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/source/gitfs"
)

// target is what a change would be merged into.
type target struct {
	// name is a revision as the user would write it.
	name string
	hash gitfs.Hash
	// branch is the branch that the merge goes to, or "" if the base is just some commit.
	branch string
	// pushed says that the change is on the branch already, and hash is the commit before the push.
	pushed bool
}

// findTarget returns the base that the user named, or else the one that CI names, or else the trunk.
func findTarget(repo *gitfs.Repo, c Choice, ci job) (target, error) {
	switch {
	case c.Base == "HEAD", c.Base == "" && c.Staged:
		return resolve(repo, "HEAD", "")
	case c.Base != "":
		return resolve(repo, c.Base, cmp.Or(repo.BranchOf(c.Base), ci.target))
	case ci.target != "":
		if found, ok := newest(repo, ci.target, "origin/"+ci.target, "refs/heads/"+ci.target, ci.targetCommit); ok {
			return found, nil
		}
		return target{}, fmt.Errorf("CI names the target branch %[1]s, which this clone lacks; run `git fetch origin %[1]s:refs/remotes/origin/%[1]s`, "+
			"or clone in full (fetch-depth: 0, GIT_DEPTH: 0)", ci.target)
	}
	trunk := trunkOf(repo, ci)
	switch {
	case ci.before != "" && ci.source != "" && (ci.source == trunk || ci.source == ci.defaultBranch || isTrunkName(ci.source)):
		found, err := resolve(repo, ci.before, ci.source)
		found.pushed = true
		return found, err
	case trunk == "" && (ci.inCI || repo.Branch() == ""):
		return target{}, errors.New("there is no origin/HEAD, production, main or master to compare with; name the base with --base, after `git fetch origin` if need be")
	case trunk == "", trunk == repo.Branch() && c.Head == "":
		return resolve(repo, "HEAD", "")
	case repo.BranchOf("origin/HEAD") == trunk:
		return resolve(repo, "origin/"+trunk, trunk)
	}
	found, _ := newest(repo, trunk, "refs/heads/"+trunk, "origin/"+trunk)
	return found, nil
}

func resolve(repo *gitfs.Repo, name, branch string) (target, error) {
	hash, err := repo.Resolve(name)
	return target{name: strings.TrimPrefix(name, "refs/heads/"), hash: hash, branch: branch}, err
}

// newest chooses among revisions that each stand for one branch, and of which any may be stale or missing.
// A later one wins unless the choice so far contains it.
func newest(repo *gitfs.Repo, branch string, revisions ...string) (best target, found bool) {
	for _, name := range revisions {
		candidate, err := resolve(repo, name, branch)
		if err != nil {
			continue
		}
		if found {
			common, _ := repo.MergeBase(best.hash, candidate.hash)
			isLocal := strings.HasPrefix(name, "refs/heads/")
			// A local branch that has diverged from origin's is not what the server will get.
			if common == candidate.hash || isLocal && common != best.hash {
				continue
			}
		}
		best = candidate
		found = true
	}
	return best, found
}

var trunkNames = []string{"production", "main", "master"}

func isTrunkName(branch string) bool { return slices.Contains(trunkNames, branch) }

// trunkOf returns the branch that changes go to unless something says otherwise, or "".
func trunkOf(repo *gitfs.Repo, ci job) string {
	for _, name := range append([]string{"HEAD", cmp.Or(ci.defaultBranch, "HEAD")}, trunkNames...) {
		if branch := cmp.Or(repo.BranchOf("refs/heads/"+name), repo.BranchOf("refs/remotes/origin/"+name)); branch != "" {
			return branch
		}
	}
	return ""
}

// deploys reports whether a branch becomes the environment of that name. r10k names an environment after its
// branch, perhaps behind a prefix. A site whose trunk is main, and which has no branch for the environment,
// deploys it in some other way.
func deploys(repo *gitfs.Repo, branch, environment string) bool {
	own := names.Environment(branch)
	if own == environment {
		return true
	}
	if slices.ContainsFunc(repo.Branches(), func(other string) bool { return names.Environment(other) == environment }) {
		return false
	}
	isTrunk := isTrunkName(branch) || branch == trunkOf(repo, readJob(repo.Getenv))
	return strings.HasSuffix(environment, "_"+own) || isTrunk && branch != "production"
}
