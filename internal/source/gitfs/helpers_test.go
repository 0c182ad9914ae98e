package gitfs_test

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"puppet-impact/internal/source/gitfs"
	"puppet-impact/internal/testing/gittest"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newRepo(t *testing.T, namesAndContents ...string) *gittest.Repo {
	return gittest.At(t, t.TempDir()).Write(namesAndContents...)
}

func environ(assignments ...string) gitfs.Getenv {
	return func(name string) string {
		for _, assignment := range append(assignments, "GIT_CONFIG_NOSYSTEM=1") {
			if text, ok := strings.CutPrefix(assignment, name+"="); ok {
				return text
			}
		}
		return ""
	}
}

func open(t *testing.T, dir string, env ...string) *gitfs.Repo {
	t.Helper()
	repo, err := gitfs.Open(dir, environ(env...))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { repo.Close() })
	return repo
}

func at(repo *gitfs.Repo, revision string) *gitfs.Snapshot {
	return must(repo.Commit(must(repo.Resolve(revision))))
}

func read(snapshot fs.FS, name string) string { return string(must(fs.ReadFile(snapshot, name))) }

func wantChanges(t *testing.T, base, head *gitfs.Snapshot, want ...string) {
	t.Helper()
	var got []string
	for _, c := range must(gitfs.Diff(base, head)) {
		text := strings.TrimSpace(fmt.Sprintf("%s %s %s", c.Action, c.Path, c.OldPath))
		if c.Link {
			text += " (link)"
		}
		if c.Submodule {
			text += " (submodule)"
		}
		got = append(got, text)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("changes (-want +got):\n%s", diff)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got error %v, want one with %q", err, part)
	}
}

// git runs the real program, for states that go-git cannot make.
func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	// Maintenance would go on in the background while the test removes its folder.
	config := []string{"-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "protocol.file.allow=always", "-c", "maintenance.auto=false"}
	run := exec.Command("git", append(config, args...)...)
	run.Dir = dir
	run.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "GIT_CONFIG_NOSYSTEM=1"}
	output, err := run.CombinedOutput()
	if err != nil {
		t.Fatalf("git %s: %v\n%s", args, err, output)
	}
	return strings.TrimSpace(string(output))
}
