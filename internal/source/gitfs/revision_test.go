package gitfs_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"puppet-impact/internal/source/gitfs"
)

func TestResolve(t *testing.T) {
	r := newRepo(t)
	first := r.Write("a", "1").Commit()
	second := r.Write("a", "2").Commit()
	merge := r.Write("a", "3").Commit(second, first)
	r.SetRef("refs/tags/v1", first)
	r.SetRef("refs/remotes/origin/only", second)
	r.SetRef("refs/heads/config", second)
	repo := open(t, r.Dir)
	for revision, want := range map[string]gitfs.Hash{
		"HEAD": merge, "@": merge, "production": merge, "refs/heads/production": merge, "HEAD~": second, "HEAD^^": first, "HEAD~2": first,
		"HEAD^2": first, "HEAD^0": merge, "v1^{commit}": first, "origin/only": second, "only": second, "config": second,
		first.String(): first, second.String()[:7]: second,
	} {
		if got, err := repo.Resolve(revision); got != want {
			t.Errorf("%s is %s (%v), want %s", revision, got, err, want)
		}
	}
	for revision, want := range map[string]string{
		"nothing": "git fetch", "HEAD~3": "no such parent", "HEAD^3": "no such parent", "v1..HEAD": "range", "HEAD@{1}": "rev-parse",
		"HEAD:a": "rev-parse", "": "rev-parse", "abcdef0": "unknown revision",
	} {
		_, err := repo.Resolve(revision)
		wantError(t, err, want)
	}
	if _, err := open(t, newRepo(t).Dir).Resolve("HEAD"); !errors.Is(err, gitfs.ErrNoCommits) {
		t.Errorf("before the first commit: %v", err)
	}
}

// All commits have one date here, which is the hardest case for a walk by date.
func TestMergeBaseOfRandomHistories(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	r := newRepo(t)
	commits := []gitfs.Hash{r.Commit()}
	ancestors := map[gitfs.Hash]map[gitfs.Hash]bool{commits[0]: {commits[0]: true}}
	for i := range 30 {
		recent := commits[max(0, len(commits)-6):]
		parents := []gitfs.Hash{recent[random.IntN(len(recent))], recent[random.IntN(len(recent))]}[:1+random.IntN(2)]
		commit := r.Write("a", strconv.Itoa(i)).Commit(parents...)
		commits = append(commits, commit)
		ancestors[commit] = map[gitfs.Hash]bool{commit: true}
		for _, parent := range parents {
			for ancestor := range ancestors[parent] {
				ancestors[commit][ancestor] = true
			}
		}
	}
	repo := open(t, r.Dir)
	for _, a := range commits {
		for _, b := range commits {
			base := must(repo.MergeBase(a, b))
			if !ancestors[a][base] || !ancestors[b][base] {
				t.Fatalf("%s is no ancestor of %s and %s", base, a, b)
			}
			for _, other := range commits {
				if other != base && ancestors[a][other] && ancestors[b][other] && ancestors[other][base] {
					t.Fatalf("%s is a better base of %s and %s than %s", other, a, b, base)
				}
			}
		}
	}
}

func TestMergeBaseInShallowClone(t *testing.T) {
	r := newRepo(t)
	root := r.Commit()
	fork := r.Write("a", "fork").Commit()
	left := r.Write("a", "left").Commit(fork)
	right := r.Write("a", "right").Commit(fork)
	r.Write(".git/shallow", fork.String()+"\n").Remove(".git/objects/" + root.String()[:2] + "/" + root.String()[2:])
	if base := must(open(t, r.Dir).MergeBase(left, right)); base != fork {
		t.Errorf("got %s, want %s", base, fork)
	}
	_, err := open(t, r.Write(".git/shallow", left.String()+"\n"+right.String()+"\n").Dir).MergeBase(left, right)
	wantError(t, err, "git fetch --unshallow")
}

func TestMessages(t *testing.T) {
	dir := origin(t)
	for _, command := range []string{
		"switch -qc change", "commit -q --allow-empty -m One", "switch -q production", "commit -q --allow-empty -m Theirs",
		"switch -q change", "merge -q --no-edit production", "commit -q --allow-empty -m Two",
	} {
		git(t, dir, strings.Fields(command)...)
	}
	repo := open(t, dir)
	got := must(repo.Messages(must(repo.Resolve("production")), must(repo.Resolve("change"))))
	if !slices.Equal(got, []string{"Two\n", "One\n"}) {
		t.Errorf("got %q", got)
	}
}

func TestConfigurations(t *testing.T) {
	for config, want := range map[string]string{
		"[extensions]\nworktreeConfig = true\n[remote \"origin\"]\nfetch = ^refs/heads/x\n[branch \"a\"]\nrebase = merges\n": "",
		"[extensions]\nobjectFormat = sha256\n": "fast-export",
		"[extensions]\nrefStorage = reftable\n": "git refs migrate",
		"[extensions]\nfuture = true\n":         "fresh `git clone`",
	} {
		_, err := gitfs.Open(newRepo(t, ".git/config", config).Dir, environ())
		if want != "" {
			wantError(t, err, want)
		} else if err != nil {
			t.Error(err)
		}
	}
}
