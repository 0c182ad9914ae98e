package revisions_test

import (
	"errors"
	"io/fs"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"puppet-impact/internal/project/revisions"
	"puppet-impact/internal/source/gitfs"
	"puppet-impact/internal/testing/gittest"
)

const lines = "1\n2\n3\n4\n5\n6\n"

// branched returns a repo on the branch change, which has one commit more than production.
func branched(t *testing.T) (r *gittest.Repo, base, tip gitfs.Hash) {
	r = gittest.At(t, t.TempDir()).Write("ours", lines, "theirs", "old")
	base = r.Commit()
	r.Branch("change")
	return r, base, r.Write("ours", lines+"7\n").Commit()
}

// moveTarget gives production a commit that writes files.
func moveTarget(r *gittest.Repo, namesAndContents ...string) gitfs.Hash {
	r.Checkout("production")
	defer r.Checkout("change")
	return r.Write(namesAndContents...).Commit()
}

// tryCompare takes the environment as NAME=VALUE pairs with spaces between them.
func tryCompare(t *testing.T, r *gittest.Repo, c revisions.Choice, env string) (*revisions.Pair, error) {
	repo, err := gitfs.Open(r.Dir, func(name string) string {
		for assignment := range strings.FieldsSeq(env + " GIT_CONFIG_NOSYSTEM=1") {
			if value, ok := strings.CutPrefix(assignment, name+"="); ok {
				return value
			}
		}
		return ""
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { repo.Close() })
	return revisions.Compare(repo, c)
}

func compare(t *testing.T, r *gittest.Repo, c revisions.Choice, env string) *revisions.Pair {
	t.Helper()
	pair, err := tryCompare(t, r, c, env)
	if err != nil {
		t.Fatal(err)
	}
	return pair
}

func read(revision revisions.Revision, name string) string {
	data, _ := fs.ReadFile(revision.Files, name)
	return string(data)
}

func git(t *testing.T, dir, command string) {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	args := strings.Fields("-c user.name=Test -c user.email=test@example.com -c protocol.file.allow=always " + command)
	if output, err := gitfs.Command(t.Context(), dir, gitfs.NoEnv, args...).CombinedOutput(); err != nil {
		t.Fatalf("git %s: %v\n%s", command, err, output)
	}
}

func TestHeadIsTheMergeResult(t *testing.T) {
	r, _, _ := branched(t)
	moved := moveTarget(r, "theirs", "new")
	r.Write("ours", "staged").Stage()
	r.Write("ours", "edited")
	for want, choice := range map[string]revisions.Choice{
		lines + "7\n": {Head: "change"}, "staged": {Staged: true, Base: "production"}, "edited": {},
	} {
		pair := compare(t, r, choice, "")
		if pair.Base.Commit != moved.String() || read(pair.Head, "theirs") != "new" || read(pair.Head, "ours") != want || pair.Unproven("production") != nil {
			t.Errorf("%+v gives %+v", choice, pair)
		}
	}
	if pair := compare(t, r, revisions.Choice{Tips: true}, ""); read(pair.Head, "theirs") != "old" {
		t.Error("the tips must be compared as they stand")
	}
}

func TestLinesOfAMergedFile(t *testing.T) {
	r, _, _ := branched(t)
	git(t, r.Dir, "version")
	moveTarget(r, "ours", "a\nb\n1\n2\n4\n5\n6\n")
	pair := compare(t, r, revisions.Choice{}, "")
	if got := read(pair.Head, "ours"); got != "a\nb\n1\n2\n4\n5\n6\n7\n" {
		t.Fatalf("the merge gives %q", got)
	}
	_, lineOf := pair.UserLines("ours")
	for line, want := range []int{0, 1, 1, 1, 2, 4, 5, 6, 7} {
		if got := lineOf(line); got != want {
			t.Errorf("line %d is the user's %d, want %d", line, got, want)
		}
	}
}

func TestConflictProvesNothing(t *testing.T) {
	r, base, _ := branched(t)
	moveTarget(r, "ours", lines+"other\n")
	pair := compare(t, r, revisions.Choice{}, "")
	if reasons := pair.Unproven("production"); len(reasons) != 1 || !strings.Contains(reasons[0].Why, "ours") || pair.Base.Commit != base.String() {
		t.Errorf("got %+v against %s", reasons, pair.Base.Commit)
	}
}

func TestEveryCISystem(t *testing.T) {
	r, base, tip := branched(t)
	r.SetRef("refs/remotes/origin/staging", base)
	r.Write(".git/HEAD", tip.String(), "left-by-the-job", "")
	for _, env := range []string{
		"GITHUB_BASE_REF=staging GITHUB_HEAD_REF=topic GITHUB_REF=refs/pull/1/merge",
		"CI_MERGE_REQUEST_TARGET_BRANCH_NAME=staging CI_MERGE_REQUEST_SOURCE_BRANCH_NAME=topic",
		"CHANGE_TARGET=staging CHANGE_BRANCH=topic BRANCH_NAME=PR-1",
		"BITBUCKET_PR_DESTINATION_BRANCH=staging BITBUCKET_BRANCH=topic",
		"SYSTEM_PULLREQUEST_TARGETBRANCH=refs/heads/staging SYSTEM_PULLREQUEST_SOURCEBRANCH=refs/heads/topic SYSTEM_PULLREQUEST_ISFORK=False",
		"BUILDKITE_PULL_REQUEST_BASE_BRANCH=staging BUILDKITE_BRANCH=topic",
		"CI_COMMIT_TARGET_BRANCH=staging CI_COMMIT_SOURCE_BRANCH=topic CI_COMMIT_BRANCH=staging",
	} {
		pair := compare(t, r, revisions.Choice{}, env)
		got := []string{pair.Base.Name, pair.Base.ControlBranch, pair.Head.ControlBranch, pair.Head.Branch}
		if !slices.Equal(got, []string{"origin/staging", "staging", "topic", "topic"}) || len(pair.Messages) != 1 {
			t.Errorf("%s gives %q and the messages %q", env, got, pair.Messages)
		}
		if len(pair.Unproven("production")) != 1 || len(pair.Unproven("staging")) != 0 {
			t.Errorf("%s: only evidence from staging may count", env)
		}
	}
	if _, err := tryCompare(t, r, revisions.Choice{}, "CHANGE_TARGET=unfetched"); err == nil || !strings.Contains(err.Error(), "git fetch origin unfetched") {
		t.Errorf("got %v", err)
	}
}

func TestNewestOfTheTargetWins(t *testing.T) {
	r, base, _ := branched(t)
	moved := moveTarget(r, "theirs", "new")
	event := filepath.Join(r.Write(".git/event", `{"pull_request": {"base": {"sha": "`+moved.String()+`"}}}`).Dir, ".git/event")
	const gitLab = "CI_MERGE_REQUEST_TARGET_BRANCH_NAME=production CI_MERGE_REQUEST_DIFF_BASE_SHA="
	for _, c := range []struct {
		local, remote gitfs.Hash
		env           string
	}{
		{base, moved, ""}, {moved, base, ""}, {base, base, gitLab + moved.String()}, {base, moved, gitLab + base.String()},
		{base, base, "GITHUB_BASE_REF=production GITHUB_EVENT_PATH=" + event},
	} {
		r.SetRef("refs/heads/production", c.local)
		r.SetRef("refs/remotes/origin/production", c.remote)
		if pair := compare(t, r, revisions.Choice{}, c.env); pair.Base.Commit != moved.String() || pair.Base.Branch != "production" {
			t.Errorf("%+v gives %+v", c, pair.Base)
		}
	}
}

func TestCINeverComparesACommitWithItself(t *testing.T) {
	r, base, tip := branched(t)
	r.SetRef("refs/heads/production", tip)
	r.Checkout("production")
	r.Write("facts/web.json", "{}")
	const push = "CI=true CI_COMMIT_BRANCH=production CI_COMMIT_BEFORE_SHA="
	for _, env := range []string{"CI=true", "TF_BUILD=True", "GITHUB_BASE_REF=production GITHUB_HEAD_REF=change", push + gitfs.Hash{}.String()} {
		if _, err := tryCompare(t, r, revisions.Choice{}, env); !errors.Is(err, revisions.ErrSameCommit) {
			t.Errorf("%s gives %v", env, err)
		}
	}
	compare(t, r, revisions.Choice{}, "CI=false")
	compare(t, r, revisions.Choice{WhatIf: true}, "CI=true")
	if pair := compare(t, r, revisions.Choice{}, push+base.String()); pair.Base.Commit != base.String() || pair.Head.Branch != "production" {
		t.Errorf("a push gives %+v", pair)
	}
	compare(t, r.Write("ours", "edited by the job"), revisions.Choice{}, "CI=true")
}

func TestBranchHoldsTheChange(t *testing.T) {
	r, _, _ := branched(t)
	want := func(branch string, messages int, c revisions.Choice, env string) {
		t.Helper()
		if pair := compare(t, r, c, env); pair.Head.Branch != branch || len(pair.Messages) != messages {
			t.Errorf("the branch is %q, with the messages %q", pair.Head.Branch, pair.Messages)
		}
	}
	want("change", 1, revisions.Choice{}, "")
	want("", 1, revisions.Choice{}, "CHANGE_TARGET=production CHANGE_BRANCH=change CHANGE_FORK=someone")
	r.Write("facts/web.json", "{}")
	want("change", 1, revisions.Choice{Inputs: []string{"facts"}}, "")
	want("", 0, revisions.Choice{}, "")
	want("change", 1, revisions.Choice{Head: "change"}, "")
	r.Stage()
	want("", 0, revisions.Choice{Staged: true}, "")
}

func TestTrunkOfAnotherName(t *testing.T) {
	r, base, _ := branched(t)
	r.SetRef("refs/heads/main", base)
	if compare(t, r, revisions.Choice{Base: "main"}, "").Unproven("production") == nil {
		t.Error("beside a branch production, main deploys another environment")
	}
	r.Remove(".git/refs/heads/production")
	if reasons := compare(t, r, revisions.Choice{}, "").Unproven("production"); reasons != nil {
		t.Errorf("got %+v", reasons)
	}
	r.SetRef("refs/remotes/origin/stable", base)
	const request = "CI_MERGE_REQUEST_TARGET_BRANCH_NAME=stable CI_DEFAULT_BRANCH="
	if compare(t, r, revisions.Choice{}, request+"stable").Unproven("production") != nil || compare(t, r, revisions.Choice{}, request+"main").Unproven("production") == nil {
		t.Error("only the default branch may stand for production")
	}
}

func TestStaleSubmodule(t *testing.T) {
	module, _, _ := branched(t)
	r, _, _ := branched(t)
	checkout := filepath.Join(r.Dir, "m")
	git(t, r.Dir, "submodule add -q -b production "+module.Dir+" m")
	git(t, r.Dir, "commit -qm Add")
	git(t, r.Dir, "branch -f production")
	git(t, checkout, "checkout -q origin/change")
	git(t, r.Dir, "commit -qam Bump")
	git(t, checkout, "checkout -q origin/production")
	if pair := compare(t, r, revisions.Choice{}, ""); read(pair.Head, "m/ours") != lines+"7\n" || len(pair.Notes) != 1 {
		t.Errorf("the head has %q, with the notes %q", read(pair.Head, "m/ours"), pair.Notes)
	}
}
