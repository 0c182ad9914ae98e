package project_test

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/project"
	"puppet-impact/internal/puppet/inventory"
	"puppet-impact/internal/source/fleet"
)

func fleetOf(t *testing.T, w *project.Workspace) *fleet.Fleet {
	t.Helper()
	nodes, err := w.Fleet(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return nodes
}

func load(t *testing.T, source fleet.Source, name string) *inventory.Node {
	t.Helper()
	node, err := source.Load(t.Context(), name)
	if err != nil {
		t.Fatal(err)
	}
	return node
}

func TestCommittedFactsBelongToTheirRevision(t *testing.T) {
	for _, flag := range []string{"", "facts"} {
		r := newRepo(t, "manifests/site.pp", "", ".puppet-impact.yaml", "facts: facts", ".gitignore", "loose.json",
			"facts/a.json", `{"site": "old"}`, "facts/b.json", `{"site": "same"}`, "facts/gone.json", `{"site": "x"}`)
		r.Commit()
		options := in(r.Dir)
		options.Facts = flag
		if fleetOf(t, compare(t, options, project.Comparison{})).Base != nil {
			t.Error("facts that the change leaves alone have a base of their own")
		}
		r.Write("facts/a.json", `{"site": "staged"}`, "facts/new.json", `{"site": "y"}`, "facts/loose.json", `{"site": "z"}`).Remove("facts/gone.json")
		r.Stage()
		r.Write("facts/a.json", `{"site": "unstaged"}`)

		nodes := fleetOf(t, compare(t, options, project.Comparison{Revision: project.Revision{Staged: true}}))
		got := value.Inspect(load(t, nodes.Base, "a").Facts) + value.Inspect(load(t, nodes, "a").Facts) + strings.Join(nodes.Names(), " ")
		if want := "{'site' => 'old'}{'site' => 'staged'}a b loose new"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		for name, differs := range map[string]bool{"a": true, "b": false, "loose": false} {
			if (nodes.Identity(t.Context(), name) != nodes.Base.Identity(t.Context(), name)) != differs {
				t.Errorf("the identities of %s must differ: %v", name, differs)
			}
		}
		if _, err := nodes.Base.Load(t.Context(), "new"); !errors.Is(err, fleet.ErrNoNode) {
			t.Errorf("a new node is at the base: %v", err)
		}
		if !nodes.DescribedBy("facts/a.json") || nodes.DescribedBy("facts/README.md") || !strings.Contains(strings.Join(nodes.Notes, ""), "removes the facts of gone") {
			t.Errorf("the notes are %q", nodes.Notes)
		}
	}
}

func TestENCCommandRunsAtEachRevision(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs sh")
	}
	const script = `echo "classes: [$(cat "$(dirname "$0")/role.txt")$(cat ignored)]"`
	r := newRepo(t, "manifests/site.pp", "", "facts/a.json", `{"a": 1}`, "enc.sh", script, "role.txt", "web", ".gitignore", "ignored", "ignored", "_x")
	r.Commit()
	r.Branch("change")
	r.Write("role.txt", "db")
	options := in(r.Dir)
	options.Facts = "facts"
	classes := func(c project.Comparison) (string, *project.Workspace) {
		w := compare(t, options, c)
		nodes := fleetOf(t, w)
		got := load(t, nodes, "a").Classes[0].Name
		if nodes.Base != nil {
			got += " was " + load(t, nodes.Base, "a").Classes[0].Name
		}
		return got, w
	}
	for _, command := range []string{"sh enc.sh", "sh " + filepath.Join(r.Dir, "enc.sh")} {
		options.ENC = command
		if got, _ := classes(project.Comparison{}); got != "db_x was web_x" {
			t.Errorf("%s gives %s", command, got)
		}
	}

	r.Commit()
	r.Checkout("production")
	r.Write("ignored", "_x")
	elsewhere := project.Comparison{Revision: project.Revision{Head: "change"}, Base: "production"}
	if got, w := classes(elsewhere); got != "db_x was web_x" || len(w.Unproven) > 0 {
		t.Errorf("with the data of a commit that is not checked out, got %s and %v", got, w.Unproven)
	}

	ran := filepath.Join(t.TempDir(), "ran")
	r.Checkout("change")
	r.Write("enc.sh", "touch "+ran+"\n"+script).Commit()
	r.Checkout("production")
	r.Write("ignored", "_x")
	_, w := classes(elsewhere)
	if _, err := os.Stat(ran); err == nil || len(w.Unproven) != 1 {
		t.Errorf("the code of a commit that is not checked out must not run, nor prove anything: %v", w.Unproven)
	}
}

func TestSettingsCompleteTheFacts(t *testing.T) {
	r := newRepo(t, "manifests/site.pp", "", "facts/own.json", `{"os": {"family": "Suse"}, "trusted": {"extensions": {"pp_role": "db"}}}`,
		"facts/seven.json", `{"os": {"family": "Debian"}, "puppetversion": "7.23.0"}`, ".puppet-impact.yaml", "facts: facts")
	r.Commit()
	plain := fleetOf(t, compare(t, in(r.Dir), project.Comparison{}))
	if seven := load(t, plain, "seven"); !seven.ExtensionsUnknown || seven.External != nil || seven.Facts.Field("osfamily") == nil || load(t, plain, "own").Facts.Field("osfamily") != nil {
		t.Errorf("without statements, got %+v", seven)
	}
	r.Write(".puppet-impact.yaml", "facts: facts\ninclude_legacy_facts: true\ntrusted: {extensions: {}, external: {}}")
	stated := fleetOf(t, compare(t, in(r.Dir), project.Comparison{}))
	own := load(t, stated, "own")
	if load(t, stated, "seven").ExtensionsUnknown || own.External == nil || own.Extensions.Len() != 1 || own.Facts.Field("osfamily") == nil {
		t.Errorf("with statements, got %+v", own)
	}
	if plain.Identity(t.Context(), "own") == stated.Identity(t.Context(), "own") {
		t.Error("the statements are no part of the identity")
	}
}

func TestSettingsOfEachSide(t *testing.T) {
	r := newRepo(t, "manifests/site.pp", "", ".gitignore", "")
	r.Commit()
	r.Write(".puppet-impact.yaml", "ignore_paths: [a]")
	staged := project.Comparison{Revision: project.Revision{Staged: true}}
	if w := compare(t, in(r.Dir), staged); w.SettingsChanged() || !w.Rules().Ignores("a") {
		t.Error("settings that are only on disk must hold for both sides")
	}
	r.Commit()
	r.Write(".puppet-impact.yaml", "ignore_paths: [a, b]\nstubs: {keys: {k: 1}}")
	wantNote(t, compare(t, in(r.Dir), staged), "those on disk differ")

	options := in(r.Dir)
	options.Facts = "-"
	options.Stdin = strings.NewReader(`{"clientcert": "a"}`)
	w := compare(t, options, project.Comparison{})
	before, err := w.UnderBaseSettings()
	if err != nil {
		t.Fatal(err)
	}
	defer before.Close()
	if !w.SettingsChanged() || w.Rules().Ignores("b") || w.Head.CompilerOptions.Hiera.Stubs == nil || before.Head.CompilerOptions.Hiera.Stubs != nil {
		t.Error("the change's own settings must not judge it")
	}
	load(t, fleetOf(t, w), "a")
	load(t, fleetOf(t, before), "a")

	r.Write(".puppet-impact.yaml", "no: such").Commit()
	wantNote(t, compare(t, in(r.Write(".puppet-impact.yaml", "").Dir), project.Comparison{}), "cannot be read")
}
