package revisions

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"puppet-impact/internal/source/gitfs"
)

// job is what a CI system says about the run. It is the zero value outside CI.
type job struct {
	inCI bool
	// target is the branch that a pull request would be merged into, or "" if this is none.
	target string
	// targetCommit is a commit of that branch which is at least as new as the merge base, or "".
	targetCommit string
	// source is the branch of the pull request or of the push.
	source   string
	fromFork bool
	// before is the commit that the branch was at before a push, or "".
	before string
	// defaultBranch is the repo's, or "". A CI checkout has no origin/HEAD to tell it.
	defaultBranch string
}

// The variables of each system, in the order GitHub (with Gitea and Forgejo), GitLab, Jenkins, Bitbucket,
// Azure Pipelines, Buildkite and Woodpecker. docs/ci.md has them as a table.
var (
	targetVariables = []string{
		"GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "CHANGE_TARGET", "BITBUCKET_PR_DESTINATION_BRANCH",
		"SYSTEM_PULLREQUEST_TARGETBRANCH", "BUILDKITE_PULL_REQUEST_BASE_BRANCH", "CI_COMMIT_TARGET_BRANCH",
	}
	sourceVariables = []string{
		"GITHUB_HEAD_REF", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME", "CHANGE_BRANCH", "BITBUCKET_BRANCH",
		"SYSTEM_PULLREQUEST_SOURCEBRANCH", "BUILDKITE_BRANCH", "CI_COMMIT_SOURCE_BRANCH",
	}
	// In a pull request these name the target or a made-up ref, so they count for a push only.
	pushedVariables = []string{"CI_COMMIT_BRANCH", "BRANCH_NAME"}
	pushedRefs      = []string{"GITHUB_REF", "BUILD_SOURCEBRANCH"}
	// Jenkins and Azure Pipelines do not always set CI.
	presenceVariables = []string{"CI", "GITHUB_ACTIONS", "GITLAB_CI", "JENKINS_URL", "TF_BUILD"}
)

func readJob(getenv gitfs.Getenv) job {
	first := func(variables ...string) string {
		for _, name := range variables {
			if value := getenv(name); value != "" {
				return strings.TrimPrefix(value, "refs/heads/")
			}
		}
		return ""
	}
	isOn := func(name string) bool {
		return !slices.Contains([]string{"", "false", "0"}, strings.ToLower(getenv(name)))
	}
	event := readGitHubEvent(getenv("GITHUB_EVENT_PATH"))
	j := job{
		target: cmp.Or(first(targetVariables...), strings.TrimPrefix(event.MergeGroup.BaseRef, "refs/heads/")),
		targetCommit: cmp.Or(
			first("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", "CI_MERGE_REQUEST_DIFF_BASE_SHA", "BITBUCKET_PR_DESTINATION_COMMIT"),
			event.PullRequest.Base.SHA, event.MergeGroup.BaseSHA),
		source:        first(sourceVariables...),
		defaultBranch: cmp.Or(getenv("CI_DEFAULT_BRANCH"), event.Repository.DefaultBranch),
		fromFork: isOn("CHANGE_FORK") || isOn("SYSTEM_PULLREQUEST_ISFORK") || event.PullRequest.Head.Repo != event.PullRequest.Base.Repo ||
			getenv("CI_MERGE_REQUEST_SOURCE_PROJECT_ID") != getenv("CI_MERGE_REQUEST_PROJECT_ID"),
	}
	j.inCI = j.target != "" || slices.ContainsFunc(presenceVariables, isOn)
	if !j.inCI {
		return job{}
	}
	if j.target != "" {
		return j
	}
	j.source = cmp.Or(j.source, first(pushedVariables...))
	for _, name := range pushedRefs {
		if branch, isBranch := strings.CutPrefix(getenv(name), "refs/heads/"); isBranch {
			j.source = cmp.Or(j.source, branch)
		}
	}
	// The commit before a new branch is all zeros.
	if before := cmp.Or(getenv("CI_COMMIT_BEFORE_SHA"), event.Before); strings.Trim(before, "0") != "" {
		j.before = before
	}
	return j
}

// gitHubEvent is the part of a workflow's event that names commits and branches.
type gitHubEvent struct {
	Before      string `json:"before"`
	PullRequest struct {
		Base gitHubBranch `json:"base"`
		Head gitHubBranch `json:"head"`
	} `json:"pull_request"`
	Repository struct {
		DefaultBranch string `json:"default_branch"`
	} `json:"repository"`
	MergeGroup struct {
		BaseRef string `json:"base_ref"`
		BaseSHA string `json:"base_sha"`
	} `json:"merge_group"`
}

type gitHubBranch struct {
	SHA  string `json:"sha"`
	Repo struct {
		FullName string `json:"full_name"`
	} `json:"repo"`
}

// readGitHubEvent returns an empty event if the file cannot be read, as in a container that it is not
// mounted in. The variables then decide.
func readGitHubEvent(name string) gitHubEvent {
	var event gitHubEvent
	if data, err := os.ReadFile(name); err != nil || json.Unmarshal(data, &event) != nil {
		return gitHubEvent{}
	}
	return event
}
