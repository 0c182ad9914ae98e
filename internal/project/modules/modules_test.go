package modules_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/project/modcache"
	"puppet-impact/internal/project/modules"
	"puppet-impact/internal/project/revisions"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/rules"
)

// folder writes files, given as a name followed by a content for each.
func folder(t *testing.T, namesAndContents ...string) string {
	tree := fstest.MapFS{}
	for i := 0; i < len(namesAndContents); i += 2 {
		tree[namesAndContents[i]] = &fstest.MapFile{Data: []byte(namesAndContents[i+1])}
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, tree); err != nil {
		t.Fatal(err)
	}
	return filepath.ToSlash(dir)
}

// install takes the folders of the head and the base.
func install(t *testing.T, modulePath []string, dirs ...string) *modules.Installation {
	t.Helper()
	var sides []modules.Side
	for _, dir := range dirs {
		sides = append(sides, modules.Side{
			Revision: revisions.Folder(dir), Config: environment.Config{BaseModulePath: modulePath}, Access: files.Access{Folders: modulePath},
		})
	}
	installation, err := modules.Install(modules.Site{Store: new(files.Store)}, sides...)
	if err != nil {
		t.Fatal(err)
	}
	return installation
}

func TestPinsNeedNoModules(t *testing.T) {
	base := folder(t, "Puppetfile", `mod 'a/bumped', '1.0.0'
mod 'a/gone', '1.0.0'
mod 'a/same', '1.0.0'
mod 'forked', git: 'https://user:secret@example.com/a', tag: 'v1'`)
	head := folder(t, "Puppetfile", `mod 'a-same', '1.0.0'
mod 'a/bumped', '2.0.0'
mod 'forked', git: 'https://example.com/b', tag: 'v1'
mod 'new', git: 'r', branch: 'main'`)
	want := []rules.ModuleChange{
		{Module: "bumped", File: "Puppetfile", Line: 2, Old: "1.0.0", New: "2.0.0"},
		{Module: "forked", File: "Puppetfile", Line: 3, Old: "v1 from https://example.com/a", New: "v1 from https://example.com/b"},
		{Module: "gone", File: "Puppetfile", Line: 1, Old: "1.0.0"},
		{Module: "new", File: "Puppetfile", Line: 4, New: "branch main"},
	}
	if diff := cmp.Diff(want, install(t, nil, head, base).Pins); diff != "" {
		t.Error(diff)
	}
}

func TestPinnedVersionFurtherAlongThePath(t *testing.T) {
	release := func(version string) string {
		return folder(t, "m/metadata.json", `{"name": "a-m", "version": "`+version+`", "author": "a", "license": "MIT", "source": "", "dependencies": []}`, "m/which", version)
	}
	pinning := func(version string) string { return folder(t, "Puppetfile", "mod 'a/m', '"+version+"'") }
	modulePath := []string{release("1.5.0"), release("2.0.0"), release("1.0.0")}
	for _, versions := range [][2]string{{"2.0.0", "1.0.0"}, {"1.0.0", "1.0.0"}} {
		installation := install(t, modulePath, pinning(versions[0]), pinning(versions[1]))
		for i, side := range installation.Sides {
			if got, err := fs.ReadFile(side.Files, "modules/m/which"); string(got) != versions[i] || installation.Unresolved != nil {
				t.Errorf("side %d has %s (%v), want %s; unresolved: %v", i, got, err, versions[i], installation.Unresolved)
			}
		}
	}
	if len(install(t, modulePath, pinning("2.0.0"), pinning("0.9.0")).Unresolved) != 1 {
		t.Error("a third version must not stand in for a missing one")
	}
}

func TestRepoThatInstallsItself(t *testing.T) {
	for name, isOwn := range map[string]bool{"home": true, "other": false} {
		dir := folder(t, "metadata.json", `{"name": "example-home"}`, "Puppetfile", "mod '"+name+"', git: 'r', branch: :control_branch")
		config := install(t, nil, dir).Sides[0].Config
		if (config.Lone != nil) != isOwn || (len(config.Absent) == 0) != isOwn {
			t.Errorf("%s gives %+v", name, config)
		}
	}
}

func TestEditThatOnlyAVariableBringsOut(t *testing.T) {
	const before = "mod 'a/m', '1.0.0' if ENV['EXTRA']\n"
	for after, want := range map[string]int{"mod 'a/m', '2.0.0' if ENV['EXTRA']\n": 1, "# Why.\n" + before: 0} {
		if got := install(t, nil, folder(t, "Puppetfile", after), folder(t, "Puppetfile", before)).Unresolved; len(got) != want {
			t.Errorf("%q leaves %v unresolved", after, got)
		}
	}
}

func TestOnlyANewPinFailsTheChange(t *testing.T) {
	base := folder(t, "Puppetfile", "mod 'a/bumped', '1.0.0'\nmod 'a/same', '1.0.0'")
	head := folder(t, "Puppetfile", "mod 'a/bumped', '2.0.0'\nmod 'a/same', '1.0.0'")
	// Without a cache folder every download fails, and none is tried.
	got := map[string]bool{}
	for _, download := range install(t, nil, head, base).Fetch(t.Context(), nil) {
		got[download.Name+" "+download.Version] = download.FailsChange()
	}
	if diff := cmp.Diff(map[string]bool{"bumped 2.0.0": true, "bumped 1.0.0": false, "same 1.0.0": false}, got); diff != "" {
		t.Error(diff)
	}
	tarball := modules.Download{NewPin: true, Outcome: modcache.Outcome{Err: modcache.ErrUnsupportedSource}}
	if tarball.FailsChange() {
		t.Error("a source that is never fetched must not fail the change")
	}
}
