package cli

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"puppet-impact/internal/testing/gittest"
)

// fixture is a control repo with two nodes, for the tests that a script cannot express.
type fixture struct {
	*gittest.Repo
	t *testing.T
	// beside is the folder that holds the repo, the facts and the cache.
	beside string
}

type outcome struct {
	code           exitCode
	stdout, stderr string
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	beside, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "LocalAppData"} {
		t.Setenv(name, filepath.Join(beside, "home"))
	}
	f := &fixture{gittest.At(t, filepath.Join(beside, "repo")), t, beside}
	f.Write(
		"../facts/n1.json", `{"slot": 1}`, "../facts/n2.json", `{"slot": 2}`,
		"environment.conf", "modulepath = site\n",
		"hiera.yaml", "version: 5\nhierarchy: [{name: all, paths: ['%{facts.slot}.yaml', common.yaml]}]\n",
		"data/common.yaml", "key: old\n",
		"manifests/site.pp", "include m\n",
		"site/m/manifests/init.pp", "class m { notify { 'key': message => lookup('key') } }\n",
	).Commit()
	return f
}

func (f *fixture) run(args ...string) outcome {
	var stdout strings.Builder
	result := f.runWith(f.t.Context(), &stdout, args...)
	result.stdout = stdout.String()
	return result
}

// runWith uses the fixture's facts unless args name others.
func (f *fixture) runWith(ctx context.Context, stdout io.Writer, args ...string) outcome {
	var stderr strings.Builder
	c := &command{stdout: stdout, stderr: &stderr, getenv: func(string) string { return "" }}
	code := c.run(ctx, append([]string{args[0], "-C", f.Dir, "--facts", "../facts"}, args[1:]...))
	return outcome{code: code, stderr: stderr.String()}
}

func (f *fixture) link(name, target string) {
	f.t.Helper()
	name = filepath.Join(f.Dir, name)
	f.check(os.RemoveAll(name))
	f.check(os.MkdirAll(filepath.Dir(name), 0o755))
	if err := os.Symlink(target, name); err != nil {
		f.t.Skipf("needs symlinks: %v", err)
	}
}

// contents returns the files below a folder, given relative to the repo.
func (f *fixture) contents(dir string) map[string]string {
	f.t.Helper()
	found := map[string]string{}
	f.check(filepath.WalkDir(filepath.Join(f.Dir, dir), func(name string, entry os.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			data, _ := os.ReadFile(name)
			found[name] = string(data)
		}
		return nil
	}))
	return found
}

func (f *fixture) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}
