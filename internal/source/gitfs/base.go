package gitfs

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
)

// The variables in which CI systems name the branch that a pull request would be merged into.
var targetVariables = []string{
	"GITHUB_BASE_REF",
	"CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
	"CHANGE_TARGET",
	"BITBUCKET_PR_DESTINATION_BRANCH",
	"SYSTEM_PULLREQUEST_TARGETBRANCH",
	"BUILDKITE_PULL_REQUEST_BASE_BRANCH",
	"CI_COMMIT_TARGET_BRANCH",
}

// SourceBranch returns the current branch or, where CI has detached HEAD, the one that it is checking.
func (r *Repo) SourceBranch() string {
	return cmp.Or(r.Branch(), r.Getenv("GITHUB_HEAD_REF"), r.Getenv("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME"), r.Getenv("CI_COMMIT_BRANCH"))
}

// DefaultBase returns the revision that a change is compared with when the user names none: the CI's
// target branch, origin/HEAD, production, main or master, or HEAD when that is the current branch.
func (r *Repo) DefaultBase() (string, error) {
	for _, variable := range targetVariables {
		if branch := strings.TrimPrefix(r.Getenv(variable), "refs/heads/"); branch != "" {
			return r.targetOfCI(variable, branch)
		}
	}
	current := r.Branch()
	for _, name := range []string{"HEAD", "production", "main", "master"} {
		for _, prefix := range []string{"refs/heads/", "refs/remotes/origin/"} {
			ref, hash := r.follow(prefix + name)
			switch {
			case hash.IsZero():
			case ref == prefix+current:
				return "HEAD", nil
			default:
				return strings.TrimPrefix(strings.TrimPrefix(ref, "refs/heads/"), "refs/remotes/"), nil
			}
		}
	}
	// In a CI checkout of one commit or one branch, comparing HEAD with itself would read as an all-clear.
	if current == "" || r.Getenv("CI") != "" {
		return "", errors.New("there is no origin/HEAD, production, main or master to compare with; name the base with --base, after `git fetch origin` if need be")
	}
	return "HEAD", nil
}

func (r *Repo) targetOfCI(variable, branch string) (string, error) {
	// GitLab fetches no branch for a merge request, but names the merge base, which is in HEAD's history.
	for _, revision := range []string{"origin/" + branch, branch, r.Getenv("CI_MERGE_REQUEST_DIFF_BASE_SHA")} {
		if _, err := r.Resolve(revision); err == nil {
			return revision, nil
		}
	}
	return "", fmt.Errorf("%s names the target branch %[2]s, which this clone lacks; run `git fetch origin %[2]s:refs/remotes/origin/%[2]s`, "+
		"or clone in full (fetch-depth: 0, GIT_DEPTH: 0)", variable, branch)
}
