package gitfs_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/google/go-cmp/cmp"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/source/gitfs"
)

func TestSnapshotsAreFileSystems(t *testing.T) {
	names := []string{"a.pp", "a/z.pp", "a-b/c d/é.yaml"}
	r := newRepo(t, names[0], "1", names[1], "2", names[2], "3")
	r.Commit()
	repo := open(t, filepath.Join(r.Dir, "a"))
	for _, snapshot := range []*gitfs.Snapshot{at(repo, "HEAD"), must(repo.Index()), must(repo.WorkingTree()), gitfs.Folder(r.Dir)} {
		if err := fstest.TestFS(snapshot, names...); err != nil {
			t.Error(err)
		}
		wantChanges(t, at(repo, "HEAD"), snapshot)
	}
}

func TestIndexAndWorkingTreeDiffer(t *testing.T) {
	r := newRepo(t, "site.pp", "committed", "gone", "old", ".gitignore", "/modules\n*.bak\n!keep.bak\n")
	r.Commit()
	r.Write("site.pp", "staged").Stage()
	r.Write("site.pp", "edited", "new/file", "new", "x.bak", "", "keep.bak", "", "modules/m/init.pp", "").Remove("gone")
	repo := open(t, r.Dir)
	if index, tree := read(must(repo.Index()), "site.pp"), read(must(repo.WorkingTree()), "site.pp"); index != "staged" || tree != "edited" {
		t.Errorf("the index has %q and the working tree %q", index, tree)
	}
	wantChanges(t, at(repo, "HEAD"), must(repo.Index()), "modified site.pp")
	wantChanges(t, at(repo, "HEAD"), must(repo.WorkingTree()), "deleted gone", "added keep.bak", "added new/file", "modified site.pp")
	want := []gitfs.Untracked{{Path: "modules/m", Kind: fs.ModeDir, Ignored: true}}
	if diff := cmp.Diff(want, must(repo.Untracked("modules"))); diff != "" {
		t.Error(diff)
	}
}

func TestHookIndex(t *testing.T) {
	r := newRepo(t, "a", "1")
	r.Commit()
	index := filepath.Join(r.Dir, ".git", "index")
	clean := must(os.ReadFile(index))
	r.Write("a", "2").Stage()
	r.Write(".git/index.lock", string(must(os.ReadFile(index))), ".git/index", string(clean))
	repo := open(t, r.Dir, "GIT_INDEX_FILE=.git/index.lock")
	wantChanges(t, at(repo, "HEAD"), must(repo.Index()), "modified a")

	other := newRepo(t, "b", "1")
	other.Commit()
	repo = open(t, other.Dir, "GIT_DIR="+filepath.Join(r.Dir, ".git"), "GIT_INDEX_FILE="+index+".lock")
	if !must(repo.Index()).Has("b") || !must(open(t, other.Dir, "GIT_INDEX_FILE="+index+".lock").Index()).Has("b") {
		t.Error("a hook's variables were applied to another repository")
	}
}

func TestIndexWithoutChecksum(t *testing.T) {
	r := newRepo(t, "a", "1")
	r.Stage()
	data := must(os.ReadFile(filepath.Join(r.Dir, ".git", "index")))
	r.Write(".git/index", string(data[:len(data)-20])+string(plumbing.ZeroHash[:]))
	wantChanges(t, gitfs.Empty(), must(open(t, r.Dir).Index()), "added a")

	r.Write(".git/index", string(data[:30]))
	_, err := open(t, r.Dir).Index()
	wantError(t, err, "git reset")
}

func TestLineEnds(t *testing.T) {
	for name, c := range map[string]struct {
		config, attributes, committed string
		changed                       bool
	}{
		"no conversion":       {committed: "a\nb\n", changed: true},
		"autocrlf":            {config: "[core]\nautocrlf = true\n", committed: "a\nb\n"},
		"text=auto":           {attributes: "* text=auto\n", committed: "a\nb\n"},
		"eol":                 {attributes: "*.pp eol=crlf\n", committed: "a\nb\n"},
		"not text":            {config: "[core]\nautocrlf = true\n", attributes: "* text=auto\n*.pp -text\n", committed: "a\nb\n", changed: true},
		"committed with CRLF": {config: "[core]\nautocrlf = input\n", committed: "a\r\nb\r\n"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepo(t, "x.pp", c.committed, ".gitattributes", c.attributes)
			r.Commit()
			repo := open(t, r.Write(".git/config", c.config, "x.pp", "a\r\nb\r\n").Dir)
			if changes := must(gitfs.Diff(at(repo, "HEAD"), must(repo.WorkingTree()))); len(changes) > 0 != c.changed {
				t.Errorf("got %v", changes)
			}
		})
	}
}

func TestRenamesAndKinds(t *testing.T) {
	long := strings.Repeat("a line\n", 10)
	r := newRepo(t, "old/same", "same", "old/edited", long, "unlike", "one", "file", "f", "link", "l")
	r.Commit()
	r.Remove("old").Remove("unlike").Remove("file").Remove("link")
	r.Write("new/same", "same", "new/edited", long+"more\n", "other", "two", "file/inside", "g")
	if err := os.Symlink("new", filepath.Join(r.Dir, "link")); err != nil {
		t.Skip(err)
	}
	repo := open(t, r.Dir)
	tree := must(repo.WorkingTree())
	wantChanges(t, at(repo, "HEAD"), tree, "deleted file", "added file/inside", "modified link (link)",
		"renamed new/edited old/edited", "renamed new/same old/same", "added other", "deleted unlike")
	if must(fs.ReadLink(tree, "link")) != "new" || tree.Has("link/same") {
		t.Error("a symlink must be readable, and never followed")
	}
}

func TestMissingObjectIsAnError(t *testing.T) {
	r := newRepo(t, "data/common.yaml", "a: 1")
	r.Commit()
	tree := must(must(r.Git.CommitObject(r.Write("data/common.yaml", "a: 2").Commit())).Tree())
	hash := tree.Entries[0].Hash.String()
	repo := open(t, r.Remove(".git/objects/"+hash[:2]+"/"+hash[2:]).Dir)
	_, err := gitfs.Diff(at(repo, "HEAD~"), at(repo, "HEAD"))
	wantError(t, err, "git fsck")
	if _, err := at(repo, "HEAD").Open("data/common.yaml"); errors.Is(err, fs.ErrNotExist) || repo.Err() == nil {
		t.Errorf("a missing object passed for a missing file: %v", err)
	}
}

func TestAdditions(t *testing.T) {
	old := newRepo(t, "init.pp", "1", "same", "s")
	bumped := newRepo(t, "init.pp", "2", "same", "s")
	base := gitfs.Empty().With("modules/m", old.Dir, fs.ModeDir)
	head := gitfs.Empty().With("modules/m", bumped.Dir, fs.ModeDir)
	wantChanges(t, base.WithUnknown("modules/u"), head.WithUnknown("modules/u"), "modified modules/m/init.pp")
	if _, err := base.WithUnknown("u").Open("u/x"); !errors.Is(err, files.ErrOutside) {
		t.Errorf("got %v", err)
	}
}

func TestConcurrentReads(t *testing.T) {
	r := newRepo(t)
	for i := range 40 {
		r.Write(fmt.Sprintf("d%d/f", i), fmt.Sprint(i))
	}
	r.Commit()
	snapshot := at(open(t, r.Dir), "HEAD")
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			for i := range 40 {
				if got := read(snapshot, fmt.Sprintf("d%d/f", i)); got != fmt.Sprint(i) {
					t.Errorf("file %d holds %q", i, got)
				}
			}
		})
	}
	readers.Wait()
}
