package gitfs_test

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// packedHistory returns a repo with one pack, and the versions of its file, the latest first. They are alike, so git
// stores most as deltas.
func packedHistory(t *testing.T, config string) (dir string, versions []string) {
	random := rand.New(rand.NewPCG(1, 2))
	lines := strings.Split(strings.Repeat("a line that is long enough for a delta\n", 200), "\n")
	r := newRepo(t)
	for range 30 {
		lines[random.IntN(len(lines))] = fmt.Sprint(random.Uint64())
		text := strings.Join(lines, "\n")
		r.Write("file", text).Commit()
		versions = append([]string{text}, versions...)
	}
	git(t, r.Dir, "-c", config, "repack", "-adfq")
	return r.Dir, versions
}

func packFile(dir, extension string) string {
	return must(filepath.Glob(filepath.Join(dir, ".git/objects/pack/*"+extension)))[0]
}

func TestPacks(t *testing.T) {
	for _, config := range []string{"repack.useDeltaBaseOffset=true", "repack.useDeltaBaseOffset=false"} {
		dir, versions := packedHistory(t, config)
		if stats := git(t, dir, "verify-pack", "-s", packFile(dir, ".idx")); !strings.Contains(stats, "chain length = 2") {
			t.Fatalf("the pack has no chain of deltas:\n%s", stats)
		}
		// This gives every offset above 256 the form of those above 2 GiB.
		if err := os.Remove(packFile(dir, ".idx")); err != nil {
			t.Fatal(err)
		}
		git(t, dir, "index-pack", "--index-version=2,256", packFile(dir, ".pack"))

		repo := open(t, dir)
		for age, want := range versions {
			if read(at(repo, fmt.Sprint("HEAD~", age)), "file") != want {
				t.Errorf("%s: the file of HEAD~%d is wrong", config, age)
			}
		}
	}
}

func TestTruncatedPackIsAnError(t *testing.T) {
	for _, extension := range []string{".idx", ".pack"} {
		dir, _ := packedHistory(t, "pack.threads=1")
		name := packFile(dir, extension)
		whole := must(os.ReadFile(name))
		for _, size := range []int{0, 5, 1100, len(whole) / 2} {
			if err := os.Remove(name); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(name, whole[:size], 0o600); err != nil {
				t.Fatal(err)
			}
			repo := open(t, dir)
			hash, err := repo.Resolve("HEAD")
			if err == nil {
				_, err = fs.ReadFile(must(repo.Commit(hash)), "file")
			}
			wantError(t, err, "git fsck")
		}
	}
}
