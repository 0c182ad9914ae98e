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
