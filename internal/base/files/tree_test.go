package files_test

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
)

func text(content string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(content)} }

func link(target string) *fstest.MapFile {
	return &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
}

// sandbox returns a tree, and the local folder around it. Of that folder, the tree may read only "allowed".
func sandbox(t *testing.T) (*files.Tree, string) {
	around := filepath.ToSlash(t.TempDir())
	err := os.CopyFS(around, fstest.MapFS{
		"private/key": text("canary"), "allowed-too/key": text("canary"), "allowed/.git/config": text("canary"), "allowed/m/init.pp": text("module"),
	})
	if err := errors.Join(err, os.Symlink("../private", around+"/allowed/out"), os.Symlink("m", around+"/allowed/in")); err != nil {
		t.Skip(err)
	}
	repo := fstest.MapFS{
		"data/common.yaml": text("common"), ".git/config": text("canary"),
		"data/alias": link("common.yaml"), "data/top": link(".."), "up": link(".."), "loop": link("loop"),
		"absolute": link(around + "/private/key"), "module": link(around + "/allowed/m"), "server": link("/etc/code/data"),
	}
	access := files.Access{
		Folders: []string{around + "/allowed"},
		Mounts:  []files.Mount{{From: "/etc/code", To: "."}, {From: "/etc/code/modules", To: around + "/allowed"}},
	}
	return files.NewTree(new(files.Store), repo, access), around
}

func TestReadsInside(t *testing.T) {
	tree, around := sandbox(t)
	for name, want := range map[string]string{
		"data/common.yaml": "common", "./data//../data/alias": "common", "data/top/data/alias": "common", "server/common.yaml": "common",
		"/etc/code/data/common.yaml": "common", "/etc/code/modules/m/init.pp": "module", "module/init.pp": "module", around + "/allowed/in/init.pp": "module",
	} {
		if blob, err := tree.Read(trace.Untracked, trace.Bytes, name); err != nil || blob.Text != want {
			t.Errorf("%s gives %v, %v; want %q", name, blob, err, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	tree, around := sandbox(t)
	for name, want := range map[string]error{
		"../private/key": files.ErrOutside, "up/private/key": files.ErrOutside, "absolute": files.ErrOutside,
		around + "/private/key": files.ErrOutside, around + "/private/absent": files.ErrOutside, around + "/allowed-too/key": files.ErrOutside,
		around + "/allowed/out/key": files.ErrOutside, around + "/allowed/../private/key": files.ErrOutside, "/etc/codex": files.ErrOutside,
		".git/config": fs.ErrNotExist, around + "/allowed/.git/config": fs.ErrNotExist,
		"data/Common.yaml": fs.ErrNotExist, "data/common.yaml/below": fs.ErrNotExist,
	} {
		_, readErr := tree.Read(trace.Untracked, trace.Bytes, name)
		_, statErr := tree.Stat(trace.Untracked, name)
		_, listErr := tree.List(trace.Untracked, name)
		if !errors.Is(readErr, want) || !errors.Is(statErr, want) || !errors.Is(listErr, want) {
			t.Errorf("%s gives %v, %v and %v; want %v", name, readErr, statErr, listErr, want)
		}
	}
	for _, name := range []string{"loop", "data"} {
		if _, err := tree.Read(trace.Untracked, trace.Bytes, name); err == nil || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s gives %v", name, err)
		}
	}
}

func TestNoRandomPathLeadsOut(t *testing.T) {
	tree, around := sandbox(t)
	starts := []string{".", around, around + "/allowed", "/etc/code", "/etc/code/modules"}
	steps := strings.Fields(".. .. . data top up module server absolute out in m private allowed allowed-too key .git config alias init.pp")
	random := rand.New(rand.NewPCG(1, 2))
	found := 0
	for range 20_000 {
		name := starts[random.IntN(len(starts))]
		for range 1 + random.IntN(4) {
			name += "/" + steps[random.IntN(len(steps))]
		}
		if blob, err := tree.Read(trace.Untracked, trace.Bytes, name); err == nil {
			found++
			if blob.Text == "canary" {
				t.Fatalf("%s leads to %s", name, blob.Path)
			}
		}
	}
	if found == 0 {
		t.Error("no path led to a file, so the test shows nothing")
	}
}

func TestWalkEntersNoLink(t *testing.T) {
	tree, _ := sandbox(t)
	got, err := tree.Walk(trace.Untracked, "data")
	if err != nil || !slices.Equal(got, []string{"data/alias", "data/common.yaml"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestReadsAreRecordedEachTime(t *testing.T) {
	tree, _ := sandbox(t)
	for range 2 {
		reads := new(trace.Set)
		_, _ = tree.Read(reads, trace.Bytes, "data/alias")
		_, _ = tree.Read(reads, trace.Bytes, "absent")
		var got []string
		for _, id := range reads.IDs() {
			got = append(got, tree.Inputs().Inputs()[id].Path)
		}
		slices.Sort(got)
		if !slices.Equal(got, []string{"absent", "data/alias", "data/common.yaml"}) {
			t.Errorf("recorded %q", got)
		}
	}
}

func TestFileOverTheLimit(t *testing.T) {
	dir := t.TempDir()
	if err := errors.Join(os.WriteFile(filepath.Join(dir, "big"), nil, 0o600), os.Truncate(filepath.Join(dir, "big"), files.MaxSize+1)); err != nil {
		t.Fatal(err)
	}
	if _, err := files.NewTree(new(files.Store), os.DirFS(dir), files.Access{}).Read(trace.Untracked, trace.Bytes, "big"); !errors.Is(err, files.ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestStoredFormsAreUnknown(t *testing.T) {
	tree := files.NewTree(new(files.Store), fstest.MapFS{
		"git-crypt": text("\x00GITCRYPT\x00abc"), "lfs": text("version https://git-lfs.github.com/spec/v1\noid sha256:00\n"),
	}, files.Access{})
	for _, name := range []string{"git-crypt", "lfs"} {
		_, err := tree.Read(trace.Untracked, trace.Bytes, name)
		if filtered, ok := errors.AsType[*files.FilteredError](err); !ok || filtered.Filter != name || filtered.Identity == "" || !errors.Is(err, files.ErrOutside) {
			t.Errorf("%s gives %v", name, err)
		}
	}
}

func TestWithheld(t *testing.T) {
	tree := files.NewTree(new(files.Store), fstest.MapFS{
		".gitignore":      text("/data/secrets.yaml\n/private/\n/vendor/\ndata/team/**\n!data/team/open.yaml\n*.bak\n"),
		"data/.gitignore": text("local.yaml\nhere.yaml\n"), "data/here.yaml": text(""), "data/team/open.yaml": text(""), "vendor/m/f": text(""),
	}, files.Access{})
	for name, want := range map[string]bool{
		"data/secrets.yaml": true, "private/nodes/a.yaml": true, "data/team/shop.yaml": true, "data/local.yaml": true,
		"data/other.yaml": false, "data/here.yaml": false, "vendor/m/absent": false, "local.yaml": false,
	} {
		if got := tree.Withheld(trace.Untracked, name); got != want {
			t.Errorf("%s is withheld: %t", name, got)
		}
	}
	if got := tree.WithheldNames(trace.Untracked, "data"); !slices.Equal(got, []string{"local.yaml", "secrets.yaml"}) {
		t.Errorf("the withheld names are %q", got)
	}
	if !tree.Ignored(trace.Untracked, "data/here.yaml") || tree.Ignored(trace.Untracked, "data/team/open.yaml") {
		t.Error("Ignored must go by the rules")
	}
}
