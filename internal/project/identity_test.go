package project_test

import (
	"testing"

	"puppet-impact/internal/project"
	"puppet-impact/internal/source/gitfs"
	"puppet-impact/internal/testing/gittest"
)

// A bumped module is compared where r10k would put it, which is not where earlier traces read it.
func TestBumpOfModuleInstalledElsewhereAltersTheSetup(t *testing.T) {
	modules := gittest.At(t, t.TempDir())
	repo := gittest.At(t, t.TempDir())
	modules.Write("extra/manifests/init.pp", "class extra { }\n")
	repo.Write("manifests/site.pp", "include extra\n")
	repo.Write("Puppetfile", "mod 'a-extra', '1.0.0'\n")
	repo.Commit()
	setup := func() string {
		w, err := project.Compare(project.Options{Dir: repo.Dir, ModulePath: modules.Dir, Getenv: gitfs.NoEnv}, project.Comparison{Base: "HEAD"})
		if err != nil {
			t.Fatal(err)
		}
		text, _ := w.Setup(w.Base)
		return text
	}
	first := setup()
	repo.Write("manifests/site.pp", "include extra # edited\n")
	if setup() != first {
		t.Error("an edit of a manifest alters the setup of the base")
	}
	repo.Write("Puppetfile", "mod 'a-extra', '2.0.0'\n")
	if setup() == first {
		t.Error("the bump leaves the setup of the base as it was")
	}
}

// This fails when an option is added that the setup cannot spell.
func TestSetupIsRepeatableAndHoldsTheFlags(t *testing.T) {
	repo := newRepo(t, "manifests/site.pp", "", ".puppet-impact.yaml", "server_facts: {a: [1]}\nstubs: {calls: [{function: f, arguments: [1], returns: {}}]}")
	repo.Commit()
	setup := func(version string) string {
		options := in(repo.Dir)
		if err := options.PuppetVersion.Set(version); err != nil {
			t.Fatal(err)
		}
		w := compare(t, options, project.Comparison{})
		text, _ := w.Setup(w.Head)
		return text
	}
	if first := setup("8.10"); first != setup("8.10") || first == setup("8.11") {
		t.Errorf("the setup is %s", first)
	}
}
