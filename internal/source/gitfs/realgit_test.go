package gitfs_test

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"puppet-impact/internal/source/gitfs"
	"puppet-impact/internal/testing/gittest"
)

func origin(t *testing.T) string {
	r := newRepo(t, "data/a.yaml", "one", "site/b.pp", "b")
	r.Commit()
	r.Write("data/a.yaml", "two").Commit()
	return r.Dir
}

func TestReposAsGitMakesThem(t *testing.T) {
	const clone = "clone -q ORIGIN ."
	for name, commands := range map[string][]string{
		"linked worktree": {"-C ORIGIN worktree add -q -b other DIR"},
		"alternates":      {"clone -q --shared ORIGIN ."},
		"shallow":         {"clone -q --depth 2 file://ORIGIN ."},
		"detached":        {clone, "checkout -q --detach"},
		"packed":          {clone, "gc -q"},
		"loose packs":     {clone, "maintenance run --task=loose-objects", "prune-packed"},
		"index version 4": {clone, "update-index --index-version 4"},
		"sparse checkout": {clone, "sparse-checkout set site"},
		"sparse index":    {clone, "sparse-checkout set --sparse-index site"},
		"autocrlf":        {"clone -q -c core.autocrlf=true ORIGIN ."},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			places := strings.NewReplacer("ORIGIN", origin(t), "DIR", dir)
			for _, command := range commands {
				git(t, dir, strings.Fields(places.Replace(command))...)
			}
			repo := open(t, dir)
			for _, head := range []*gitfs.Snapshot{at(repo, git(t, dir, "rev-parse", "--short", "HEAD")), must(repo.Index()), must(repo.WorkingTree())} {
				wantChanges(t, at(repo, "HEAD~"), head, "modified data/a.yaml")
				if got := read(head, "data/a.yaml"); got != "two" {
					t.Errorf("read %q", got)
				}
			}
		})
	}
}

func TestReposThatNeedFixing(t *testing.T) {
	from := origin(t)
	dir := t.TempDir()
	git(t, from, "config", "uploadpack.allowFilter", "true")
	git(t, dir, "clone", "-q", "--filter=blob:none", "file://"+from, ".")
	_, err := at(open(t, dir), "HEAD~").Open("data/a.yaml")
	wantError(t, err, "git fetch --refetch --no-filter")
	git(t, dir, "fetch", "-q", "--refetch", "--no-filter")
	if got := read(at(open(t, dir), "HEAD~"), "data/a.yaml"); got != "one" {
		t.Errorf("after the remedy, read %q", got)
	}

	git(t, dir, "update-index", "--split-index")
	_, err = open(t, dir).Index()
	wantError(t, err, "git update-index --no-split-index")
	git(t, dir, "update-index", "--no-split-index")
	must(open(t, dir).Index())
}

func TestAnnotatedTagAndIntentToAdd(t *testing.T) {
	dir := origin(t)
	git(t, dir, "tag", "-a", "-m", "Release", "v1", "HEAD")
	gittest.At(t, dir).Write("tab\tname", "x")
	git(t, dir, "add", "-N", ".")
	repo := open(t, dir)
	wantChanges(t, at(repo, "v1"), must(repo.Index()))
	wantChanges(t, at(repo, "v1"), must(repo.WorkingTree()), "added tab\tname")
}

func TestSubmodules(t *testing.T) {
	dir := origin(t)
	module := filepath.Join(dir, "modules", "m")
	git(t, dir, "submodule", "add", "-q", origin(t), "modules/m")
	git(t, dir, "commit", "-qm", "Add")
	git(t, module, "checkout", "-q", "HEAD~")
	git(t, dir, "commit", "-qam", "Bump")
	repo := open(t, dir)
	wantChanges(t, at(repo, "HEAD~"), at(repo, "HEAD"), "modified modules/m/data/a.yaml")
	wantChanges(t, at(repo, "HEAD"), must(repo.WorkingTree()))
	if err := os.WriteFile(filepath.Join(module, "site", "b.pp"), []byte("edited"), 0o644); err != nil {
		t.Fatal(err)
	}
	wantChanges(t, at(repo, "HEAD"), must(repo.WorkingTree()), "modified modules/m/site/b.pp")

	uninitialised := t.TempDir()
	git(t, uninitialised, "clone", "-q", dir, ".")
	repo = open(t, uninitialised)
	wantChanges(t, at(repo, "HEAD~"), must(repo.WorkingTree()), "modified modules/m (submodule)")
	for _, snapshot := range []*gitfs.Snapshot{at(repo, "HEAD"), gitfs.Folder(uninitialised)} {
		if diff := cmp.Diff(map[string]bool{"modules/m": true}, maps.Collect(snapshot.Submodules())); diff != "" {
			t.Error(diff)
		}
	}
}
