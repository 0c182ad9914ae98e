package gitfs_test

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/source/gitfs"
	"puppet-impact/internal/testing/gittest"
)

func TestIgnorePatternsAgreeWithGit(t *testing.T) {
	r := newRepo(t)
	for _, name := range []string{"a.key", "a.swp", "b1", "{a,b}", "sp ", "#c", "]", "a/a.key", "a/b1", "a/b/a.swp", "a/b/a/b1", "b/a", "b/b/a.key"} {
		r.Write(name, "x")
	}
	parts := []string{
		"a", "b", "a", "b", "*", "*", "**", "**", "***", "*.key", "*.[!k]??", "a*", "?", "b[[:digit:]]", "[a-b]", "[^a]", "[]]",
		"{a,b}", `sp\ `, `\#c`, "[", "a[!x]b1",
	}
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	rules := func(count int) (text string) {
		for range count {
			text += pick("", "", "!") + pick("", "", "/") + pick(parts...) + pick("", "/"+pick(parts...)) + pick("", "", "", "/"+pick(parts...))
			text += pick("", "", "/", " ") + pick("\n", "\r\n")
		}
		return text
	}
	for range 200 {
		top := rules(4)
		inner := rules(2)
		r.Write(".gitignore", top, "a/.gitignore", inner)
		want := strings.FieldsFunc(git(t, r.Dir, "ls-files", "-z", "--others", "--exclude-standard"), func(c rune) bool { return c == 0 })
		var got []string
		for _, change := range must(gitfs.Diff(gitfs.Empty(), must(open(t, r.Dir).WorkingTree()))) {
			got = append(got, change.Path)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("with %q and in a/ %q:\n got %q\nwant %q", top, inner, got, want)
		}
	}
}

func TestCheckoutAgreesWithGit(t *testing.T) {
	contents := map[string]string{"lf.sh": "a\n$Id$\n", "mixed.sh": "a\r\nb\n", "zero.sh": "a\x00\n", "d/lf.sh": "a\n", "d/two words.txt": "a\n", "d/e/lf.txt": "a\n"}
	for _, attributes := range [][2]string{
		{"*.sh text eol=crlf"}, {"* text=auto eol=crlf"}, {"* eol=crlf\n*.sh binary"}, {"* eol=crlf", "*.sh eol=lf\n/e/** -text"},
		{"[attr]dos text eol=crlf\n*.txt dos"}, {"\"d/two words.txt\" eol=crlf\r\n"}, {"d eol=crlf\nd/ eol=crlf"}, {"d/** eol=crlf", "*.txt !eol"},
		{"*.sh ident"}, {"* text=auto"}, {"* eol=crlf -crlf"},
	} {
		r := newRepo(t, ".gitattributes", attributes[0], "d/.gitattributes", attributes[1])
		for name, content := range contents {
			r.Write(name, content)
		}
		r.Commit()
		server := t.TempDir()
		git(t, server, "clone", "-q", r.Dir, ".")
		for name := range contents {
			if got, want := read(at(open(t, r.Dir), "HEAD"), name), read(os.DirFS(server), name); got != want {
				t.Errorf("with %q, %s is %q, want %q", attributes, name, got, want)
			}
		}
	}
}

func TestAttributesChangeOnlyTheFilesThatTheyConvert(t *testing.T) {
	r := newRepo(t, "files/a.sh", "a\n", "files/empty.sh", "", "files/b.txt", "b\n")
	r.Commit()
	repo := open(t, r.Write(".gitattributes", "*.sh eol=crlf\n*.txt text eol=lf").Dir)
	wantChanges(t, at(repo, "HEAD"), must(repo.WorkingTree()), "added .gitattributes", "modified files/a.sh")
}

func TestFilters(t *testing.T) {
	r := newRepo(t, ".gitattributes", "*.yaml filter=shout", "a.yaml", "plain")
	git(t, r.Dir, "config", "filter.shout.clean", "tr a-z A-Z")
	git(t, r.Dir, "add", ".")
	git(t, r.Dir, "commit", "-qm", "Add")
	identity := func(snapshot *gitfs.Snapshot) string {
		t.Helper()
		_, err := fs.ReadFile(snapshot, "a.yaml")
		filtered, ok := errors.AsType[*files.FilteredError](err)
		if !ok || filtered.Filter != "shout" {
			t.Fatalf("got %v", err)
		}
		return filtered.Identity
	}
	repo := open(t, r.Write("a.yaml", "plain").Dir)
	wantChanges(t, at(repo, "HEAD"), must(repo.WorkingTree()))
	edited := must(open(t, r.Write("a.yaml", "other").Dir).WorkingTree())
	wantChanges(t, at(repo, "HEAD"), edited, "modified a.yaml")
	git(t, r.Dir, "commit", "-qam", "Edit")
	repo = open(t, r.Dir)
	if identity(edited) != identity(at(repo, "HEAD")) || identity(edited) == identity(at(repo, "HEAD~")) {
		t.Error("an identity must follow the content")
	}
}

func TestEditThatKeepsSizeAndTime(t *testing.T) {
	r := newRepo(t, "a", "80")
	name := filepath.Join(r.Dir, "a")
	old := time.Unix(1_600_000_000, 0)
	if err := os.Chtimes(name, old, old); err != nil {
		t.Fatal(err)
	}
	r.Commit()
	r.Write("a", "81")
	if err := os.Chtimes(name, old, old); err != nil {
		t.Fatal(err)
	}
	repo := open(t, r.Dir)
	wantChanges(t, at(repo, "HEAD"), must(repo.WorkingTree()), "modified a")
}

func TestNestedCheckoutIsOneEntry(t *testing.T) {
	r := newRepo(t, "a", "1")
	r.Commit()
	gittest.At(t, filepath.Join(r.Dir, "tool")).Write("main.go", "").Commit()
	repo := open(t, r.Dir)
	wantChanges(t, at(repo, "HEAD"), must(repo.WorkingTree()), "added tool (submodule)")
}

func TestConfigurationThatOnlyGitReads(t *testing.T) {
	for _, config := range []string{
		"[color.diff]\n\tmeta = blue\n[core]\nexcludesFile = .git/more", "[core] excludesFile = .git/more",
		"[user]\nname = Ren\xe9\n[core]\nexcludesFile = .git/more", "[include]\npath = included",
	} {
		r := newRepo(t, ".git/config", config, ".git/included", "[core]\nexcludesFile = .git/more", ".git/more", "*.bak", "a", "", "a.bak", "")
		git(t, r.Dir, "status")
		wantChanges(t, gitfs.Empty(), must(open(t, r.Dir).WorkingTree()), "added a")
	}
}
