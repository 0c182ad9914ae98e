package gitfs_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"puppet-impact/internal/source/gitfs"
	"puppet-impact/internal/testing/gittest"
)

// commitTree commits exactly the given files.
func commitTree(r *gittest.Repo, tree map[string]string, parents ...gitfs.Hash) gitfs.Hash {
	r.Remove("top").Remove("dir")
	for name, content := range tree {
		r.Write(name, content)
	}
	return r.Commit(parents...)
}

func numbered(name string) (text string) {
	for i := range 12 {
		text += fmt.Sprintf("%s line %d\n", name, i)
	}
	return text
}

// mutate edits, deletes, renames or adds two files.
func mutate(random *rand.Rand, tree map[string]string) map[string]string {
	tree = maps.Clone(tree)
	for range 2 {
		names := slices.Sorted(maps.Keys(tree))
		name := names[random.IntN(len(names))]
		fresh := fmt.Sprintf("top/new%d", random.IntN(6))
		switch kind := random.IntN(8); {
		case kind == 0:
			delete(tree, name)
		case kind == 1 && tree[fresh] == "":
			tree[fresh] = tree[name]
			delete(tree, name)
		case kind == 2 && tree[fresh] == "":
			tree[fresh] = numbered(fresh)
		default:
			lines := strings.SplitAfter(tree[name], "\n")
			lines[random.IntN(len(lines)-1)] = fmt.Sprintf("edit %d\n", random.IntN(2))
			tree[name] = strings.Join(lines, "")
		}
	}
	return tree
}

func TestMergeAgreesWithGit(t *testing.T) {
	r := newRepo(t)
	start := map[string]string{}
	for _, name := range []string{"top/a", "top/b", "dir/c", "dir/d", "dir/e"} {
		start[name] = numbered(name)
	}
	ancestor := commitTree(r, start)
	mergeTree := func(ours, theirs gitfs.Hash) (tree string, err error) {
		output, err := gitfs.Command(t.Context(), r.Dir, environ(), "merge-tree", "--write-tree", ours.String(), theirs.String()).Output()
		return strings.TrimSpace(string(output)), err
	}
	if _, err := mergeTree(ancestor, ancestor); err != nil {
		t.Skip("needs git 2.38")
	}
	random := rand.New(rand.NewPCG(1, 2))
	var tips []gitfs.Hash
	for range 20 {
		tips = append(tips, commitTree(r, mutate(random, start), ancestor))
	}
	repo := open(t, r.Dir)
	outcomes := map[bool]int{}
	for i, ours := range tips {
		for _, theirs := range tips[:i] {
			merged := must(gitfs.Merge(must(repo.Commit(ancestor)), must(repo.Commit(ours)), must(repo.Commit(theirs))))
			tree, conflict := mergeTree(ours, theirs)
			outcomes[conflict == nil]++
			if (conflict == nil) != (merged.Files != nil) || conflict == nil && merged.Files.ObjectID(".") != tree {
				t.Errorf("conflicts in %q, where git gives %s\nours:\n%s\ntheirs:\n%s", merged.Conflicts, tree,
					git(t, r.Dir, "show", "-U0", ours.String()), git(t, r.Dir, "show", "-U0", theirs.String()))
			}
		}
	}
	if outcomes[true] < 20 || outcomes[false] < 20 {
		t.Errorf("the clean merges and the conflicts are too few: %v", outcomes)
	}
}

func TestMergeWithoutGit(t *testing.T) {
	t.Setenv("PATH", os.DevNull)
	if _, err := exec.LookPath("git"); err == nil {
		t.Skip("git is found without a PATH")
	}
	r := newRepo(t)
	lines := numbered("a")
	ancestor := commitTree(r, map[string]string{"top/a": lines, "top/b": "b"})
	ours := commitTree(r, map[string]string{"top/a": "first\n" + lines, "top/b": "b"}, ancestor)
	otherFile := commitTree(r, map[string]string{"top/a": lines, "top/b": "edited"}, ancestor)
	sameFile := commitTree(r, map[string]string{"top/a": lines + "last\n", "top/b": "b"}, ancestor)
	repo := open(t, r.Dir)
	merge := func(theirs gitfs.Hash) *gitfs.Merged {
		return must(gitfs.Merge(must(repo.Commit(ancestor)), must(repo.Commit(ours)), must(repo.Commit(theirs))))
	}
	wantChanges(t, must(repo.Commit(otherFile)), merge(otherFile).Files, "modified top/a")
	if merged := merge(sameFile); merged.Files != nil || !merged.LacksGit {
		t.Errorf("got %+v", merged)
	}
}
