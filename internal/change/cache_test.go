package change_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"puppet-impact/internal/change"
	"puppet-impact/internal/change/build"
	"puppet-impact/internal/puppet/inventory"
	"puppet-impact/internal/source/fleet"
	"puppet-impact/internal/testing/gittest"
	"puppet-impact/rules"
)

// watched notes which nodes are loaded. It serves one goroutine.
type watched struct {
	fleet.Source
	loaded []string
}

func (w *watched) Load(ctx context.Context, name string) (*inventory.Node, error) {
	w.loaded = append(w.loaded, name)
	return w.Source.Load(ctx, name)
}

func loadedBy(t *testing.T, repo *gittest.Repo, cache string) []string {
	t.Helper()
	w := new(watched)
	check(t, repo.Dir, change.Request{CacheDir: cache, Workers: build.Workers{Jobs: 1}}, func(source fleet.Source) fleet.Source {
		w.Source = source
		return w
	})
	slices.Sort(w.loaded)
	return slices.Compact(w.loaded)
}

// demoRepo leaves the collector out, since a collector and its exporters are always compiled.
func demoRepo(t *testing.T, more tree) *gittest.Repo {
	files := readDemo(t)
	repo := gittest.At(t, t.TempDir())
	files["site/profile/manifests/lb.pp"] = "class profile::lb { }\n"
	files.write(t, repo, nil)
	more.write(t, repo, nil)
	repo.Commit()
	return repo
}

func TestWarmCacheLoadsOnlyTheNodesReached(t *testing.T) {
	repo := demoRepo(t, nil)
	cache := t.TempDir()
	repo.Write("data/nodes/web01.example.com.yaml", "profile::web::port: 81\n")
	if loaded := loadedBy(t, repo, cache); len(loaded) != 10 {
		t.Errorf("a cold cache loads %v, want all", loaded)
	}
	if loaded := loadedBy(t, repo, cache); !slices.Equal(loaded, []string{"web01.example.com"}) {
		t.Errorf("a warm cache loads %v", loaded)
	}
	repo.Commit()
	repo.Write("data/nodes/web02.example.com.yaml", "profile::web::port: 82\n")
	if loaded := loadedBy(t, repo, cache); !slices.Equal(loaded, []string{"web01.example.com", "web02.example.com"}) {
		t.Errorf("after a commit it loads %v", loaded)
	}
}

func TestBrokenNodeIsLoadedOnlyIfTheEditCanReachIt(t *testing.T) {
	repo := demoRepo(t, tree{"manifests/broken.pp": "if $trusted['hostname'] == 'db01' { fail('out of order') }\n"})
	cache := t.TempDir()
	repo.Write("data/nodes/web01.example.com.yaml", "profile::web::port: 81\n")
	loadedBy(t, repo, cache)
	if loaded := loadedBy(t, repo, cache); !slices.Equal(loaded, []string{"web01.example.com"}) {
		t.Errorf("another node's data loads %v", loaded)
	}
	warm := change.Request{CacheDir: cache}
	ignoreSource := cmpopts.IgnoreFields(rules.Report{}, "Source")
	if diff := cmp.Diff(check(t, repo.Dir, change.Request{}), check(t, repo.Dir, warm), ignoreSource); diff != "" {
		t.Errorf("the cache changes the report on another node's data:\n%s", diff)
	}

	repo.Write("site/profile/manifests/lb.pp", "class profile::lb { notify { 'new': } }\n")
	doubts := check(t, repo.Dir, warm).Doubts
	if !slices.ContainsFunc(doubts, func(doubt rules.Doubt) bool { return strings.Contains(doubt.Why, "out of order") }) {
		t.Errorf("an edit of code gives the doubts %v, want the node's error", doubts)
	}
}

func TestEditedInstalledModuleEmptiesTheCache(t *testing.T) {
	const installed = "site/extra/manifests/init.pp"
	repo := demoRepo(t, tree{
		".gitignore": "/site/extra/\n", installed: "class extra { }\n", "manifests/extra.pp": "include extra\n",
	})
	cache := t.TempDir()
	age := func(by time.Duration) {
		err := filepath.Walk(filepath.Join(repo.Dir, "site/extra"), func(name string, _ os.FileInfo, _ error) error {
			return os.Chtimes(name, time.Time{}, time.Now().Add(-by))
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	age(time.Hour)
	repo.Write("data/nodes/db01.example.com.yaml", "unread: 1\n")
	loadedBy(t, repo, cache)
	if loaded := loadedBy(t, repo, cache); len(loaded) != 1 {
		t.Errorf("a warm cache loads %v", loaded)
	}
	repo.Write(installed, "class extra { notify { lookup('unread', undef, undef, 'x'): } }\n")
	age(time.Minute)
	if loaded := loadedBy(t, repo, cache); len(loaded) != 10 {
		t.Errorf("after the module changed it loads %v, want all", loaded)
	}
}

func TestCacheHoldsNoNameMadeFromASecret(t *testing.T) {
	repo := demoRepo(t, tree{"manifests/secret.pp": `
		$secret = lookup('profile::db::backup_password', undef, undef, 'placeholder')
		lookup("users::${secret}", undef, undef, 1)
		file("profile/${secret}", 'profile/issue.net')
		file { '/x': source => "puppet:///modules/profile/${secret}/x" }
	`})
	cache := t.TempDir()
	repo.Write("README.md", "new\n")
	loadedBy(t, repo, cache)
	names, _ := filepath.Glob(filepath.Join(cache, "traces", "*"))
	if len(names) != 1 {
		t.Fatalf("the cache holds %v", names)
	}
	data, err := os.ReadFile(names[0])
	if err != nil || !strings.Contains(string(data), "db01.example.com") || strings.Contains(string(data), "placeholder") {
		t.Errorf("the cache holds %q (%v)", data, err)
	}
}
