package project_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/project"
	"puppet-impact/internal/project/settings"
	"puppet-impact/internal/source/gitfs"
	"puppet-impact/internal/testing/gittest"
)

func newRepo(t *testing.T, namesAndContents ...string) *gittest.Repo {
	return gittest.At(t, t.TempDir()).Write(namesAndContents...)
}

func in(dir string) project.Options { return project.Options{Dir: dir, Getenv: gitfs.NoEnv} }

func compare(t *testing.T, options project.Options, c project.Comparison) *project.Workspace {
	t.Helper()
	w, err := project.Compare(options, c)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { w.Close() })
	return w
}

func wantChanges(t *testing.T, changes []gitfs.Change, want ...string) {
	t.Helper()
	var got []string
	for _, change := range changes {
		got = append(got, fmt.Sprint(change.Action, " ", change.Path))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("changes (-want +got):\n%s", diff)
	}
}

func wantNote(t *testing.T, w *project.Workspace, part string) {
	t.Helper()
	if !slices.ContainsFunc(w.Notes, func(note string) bool { return strings.Contains(note, part) }) {
		t.Errorf("no note has %q: %q", part, w.Notes)
	}
}

// text returns a file of a side, or the error from reading it.
func text(side *project.Side, name string) string {
	blob, err := side.Environment.Tree.Read(trace.Untracked, trace.Bytes, name)
	if err != nil {
		return err.Error()
	}
	return blob.Text
}

func TestSides(t *testing.T) {
	r := newRepo(t, "manifests/site.pp", "", "fork", "")
	r.Commit()
	r.Branch("feature")
	r.Write("committed", "1").Commit()
	r.Checkout("production")
	r.Write("upstream", "2").Commit()
	r.Checkout("feature")
	r.Write("staged", "3").Stage()
	r.Write("unstaged", "4", "facts/a.json", "{}")

	options := in(r.Dir)
	options.Facts = "facts"
	w := compare(t, options, project.Comparison{})
	wantChanges(t, w.Changes, "added committed", "added staged", "added unstaged")
	if w.Base.Name != "production" || !w.Head.Environment.Tree.IsFile(trace.Untracked, "upstream") {
		t.Errorf("the base is %q, and the head must be the result of the merge", w.Base.Name)
	}
	wantChanges(t, compare(t, options, project.Comparison{Revision: project.Revision{Staged: true}}).Changes, "added staged")
	head := project.Revision{Head: "HEAD"}
	wantChanges(t, compare(t, options, project.Comparison{Revision: head}).Changes, "added committed")
	wantChanges(t, compare(t, options, project.Comparison{Revision: head, Tips: true}).Changes, "added committed", "deleted upstream")
}

func TestFirstCommitAndPlainFolders(t *testing.T) {
	r := newRepo(t, "manifests/site.pp", "new")
	r.Stage()
	wantChanges(t, compare(t, in(r.Dir), project.Comparison{Revision: project.Revision{Staged: true}}).Changes, "added manifests/site.pp")

	r.Write("before/manifests/site.pp", "old", "after/manifests/site.pp", "new")
	wantChanges(t, compare(t, in(filepath.Join(r.Dir, "after")), project.Comparison{BaseDir: "../before"}).Changes, "modified manifests/site.pp")
}

func TestEnvironmentIsFound(t *testing.T) {
	for _, c := range []struct{ files, start, want string }{
		{"manifests/site.pp modules/m/manifests/init.pp", "modules/m", "."},
		{"README puppet/environment.conf vagrant/hiera.yaml", ".", "puppet"},
		{"puppet/manifests/nodes.pp puppet/modules/m/f", ".", "puppet"},
		{"code/environments/dev/environment.conf code/environments/production/environment.conf", ".", "code/environments/production"},
		{"a/environment.conf b/environment.conf b/data/x", "b/data", "b"},
		{"README spec/fixtures/environment.conf", ".", "."},
	} {
		r := newRepo(t)
		for name := range strings.FieldsSeq(c.files) {
			r.Write(name, "")
		}
		r.Commit()
		if got := compare(t, in(filepath.Join(r.Dir, c.start)), project.Comparison{}).Head.Environment.Root; got != c.want {
			t.Errorf("among %s, found %q, want %q", c.files, got, c.want)
		}
	}
}

func TestPathMap(t *testing.T) {
	private := t.TempDir()
	if err := os.WriteFile(filepath.Join(private, "key"), []byte("private"), 0o600); err != nil {
		t.Fatal(err)
	}
	r := newRepo(t, ".puppet-impact.yaml", "path_map: {/srv/data: data, /srv/private: data}", "data/key", "old")
	r.Commit()
	options := in(r.Write("data/key", "new").Dir)
	options.PathMap = []string{"/srv/private=" + private}
	w := compare(t, options, project.Comparison{})
	got := []string{text(w.Base, "/srv/data/key"), text(w.Head, "/srv/data/key"), text(w.Head, "/srv/private/key"),
		text(w.Base, "/etc/puppetlabs/code/environments/production/data/key")}
	if diff := cmp.Diff([]string{"old", "new", "private", "old"}, got); diff != "" {
		t.Error(diff)
	}
	if got := text(compare(t, in(r.Dir), project.Comparison{}).Head, filepath.ToSlash(private)+"/key"); !strings.Contains(got, "outside the repo") {
		t.Errorf("without the flag, read %q", got)
	}
}

func TestIgnoredFilesServeBothSides(t *testing.T) {
	r := newRepo(t, ".gitignore", "/modules/vendor\n*.key\n/private\n", "modules/own/files/a", "a",
		"hiera.yaml", "version: 5\nhierarchy: [{name: a, datadir: private, path: a.yaml}]")
	r.Commit()
	r.Write("modules/vendor/manifests/init.pp", "vendor", "modules/own/files/x.key", "key", "elsewhere.key", "", "private/a.yaml", "data")
	w := compare(t, in(r.Dir), project.Comparison{})
	wantChanges(t, append(w.Changes, w.ModuleChanges...))
	for _, side := range []*project.Side{w.Base, w.Head} {
		if got := text(side, "modules/vendor/manifests/init.pp") + text(side, "modules/own/files/x.key") + text(side, "private/a.yaml"); got != "vendorkeydata" {
			t.Errorf("%s reads %q", side.Name, got)
		}
		if env := side.Environment; !env.ThirdParty("modules/vendor/manifests/init.pp") || env.ThirdParty("modules/own/files/a") {
			t.Errorf("in %s, only the ignored module is third-party", side.Name)
		}
	}
}

func TestWhatIf(t *testing.T) {
	r := newRepo(t, "facts/a.json", `{"osfamily": "Debian", "site": "ams"}`, ".puppet-impact.yaml", "facts: facts")
	r.Commit()
	w := compare(t, in(r.Dir), project.Comparison{BaseVersion: settings.PuppetVersion{Major: 7}, HeadFacts: []string{"site=iad"}})
	nodes, err := w.Fleet(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	node, err := nodes.Load(t.Context(), "a")
	if err != nil {
		t.Fatal(err)
	}
	got := value.Inspect(w.Base.Node(node).Facts) + value.Inspect(w.Head.Node(node).Facts)
	if !w.WhatIf() || w.Base.Environment.PuppetVersion != 7 || got != "{'osfamily' => 'Debian', 'site' => 'ams'}{'site' => 'iad'}" {
		t.Errorf("the facts are %s", got)
	}
}

func TestGuessedHierarchyLowersNothing(t *testing.T) {
	r := newRepo(t, "manifests/site.pp", "", "hieradata/common.yaml", "", "facts/a.json", `{"kernel": "Linux"}`,
		"server/hiera.yaml", "version: 5\ndefaults: {datadir: 'environments/%{environment}/hieradata', data_hash: yaml_data}\nhierarchy: [{name: a, path: common.yaml}]")
	r.Commit()
	for _, confirmed := range []string{"", "server/hiera.yaml"} {
		options := in(r.Dir)
		options.Facts = "facts"
		options.WholeFleet = true
		options.GlobalHiera = confirmed
		w := compare(t, options, project.Comparison{})
		if _, placed := w.Head.Compiler.Data().Place("hieradata/common.yaml"); !placed || (len(w.Unproven) == 0) != (confirmed != "") {
			t.Errorf("with --global-hiera %q, the data is placed: %v, and unproven is %v", confirmed, placed, w.Unproven)
		}
	}
}
