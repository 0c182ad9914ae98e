package layout_test

import (
	"strings"
	"testing"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/project/layout"
	"puppet-impact/internal/project/settings"
	"puppet-impact/internal/source/gitfs"
	"puppet-impact/internal/testing/gittest"
)

// find takes names of empty files, and NAME=DATADIR for a hiera.yaml.
func find(t *testing.T, names string, base *layout.Layout) *layout.Layout {
	repo := gittest.At(t, t.TempDir())
	for word := range strings.FieldsSeq(names) {
		name, datadir, isHiera := strings.Cut(word, "=")
		switch {
		case datadir == "v3":
			repo.Write(name, ":backends: [yaml]\n:hierarchy: [common]\n:yaml:\n  :datadir: /etc/puppet/hieradata")
		case isHiera:
			repo.Write(name, "version: 5\ndefaults: {datadir: '"+datadir+"', data_hash: yaml_data}\nhierarchy: [{name: a, path: common.yaml}]")
		default:
			repo.Write(name, "")
		}
	}
	return layout.Find(new(files.Store), gitfs.Folder(repo.Dir), layout.Request{Start: ".", Dir: repo.Dir, Base: base})
}

func guessesOf(found *layout.Layout) string {
	var lines []string
	for _, guess := range found.Guesses {
		lines = append(lines, settings.Lines(guess.Setting)...)
	}
	return strings.Join(strings.Fields(strings.Join(lines, " ")), " ")
}

func TestGuesses(t *testing.T) {
	const site = "manifests/site.pp hieradata/common.yaml "
	for files, want := range map[string]string{
		site + "hiera.yaml=hieradata":             "",
		site + "hiera.yaml=/etc/puppet/hieradata": "path_map: /etc/puppet/hieradata: hieradata",
		site + "hiera.yaml=v3":                    "global_hiera: hiera.yaml path_map: /etc/puppet/hieradata: hieradata",

		site + "hiera.yaml=/etc/puppet/code/environments/%{environment}/hieradata":                                        "",
		site + "modules/p/manifests/a.pp modules/p/files/hiera.yaml=environments/%{environment}/hieradata":                "global_hiera: modules/p/files/hiera.yaml",
		site + "vagrant/hiera.yaml=../hieradata":                                                                          "global_hiera: vagrant/hiera.yaml",
		site + "vagrant/hiera.yaml=data vagrant/data/a.yaml":                                                              "",
		site + "vagrant/hiera.yaml=../hieradata z/z/hiera.yaml=../../hieradata":                                           "global_hiera: z/z/hiera.yaml",
		site + "rake/hiera.yaml=../hieradata modules/p/manifests/a.pp modules/p/files/hiera/production.yaml=/a/hieradata": "global_hiera: modules/p/files/hiera/production.yaml path_map: /a/hieradata: hieradata",

		"environments/production/manifests/a.pp hieradata/production/a.yaml hiera.yaml=/a/hieradata/%{environment}": "global_hiera: hiera.yaml path_map: /a/hieradata/production: hieradata/production",

		"manifests/site.pp site/role/manifests/a.pp attic/old/manifests/a.pp": "basemodulepath: [site]",
		"environment.conf site/role/manifests/a.pp":                           "",
		"a-vagrant/environment.conf b/environment.conf":                       "environment_dir: b",
	} {
		if got := guessesOf(find(t, files, nil)); got != want {
			t.Errorf("among %s\n got %q\nwant %q", files, got, want)
		}
	}
}

func TestWhatAChangeDeletesIsNotGuessed(t *testing.T) {
	const stays = "manifests/site.pp hieradata/a.yaml site/role/manifests/a.pp server/hiera.yaml=../hieradata "
	base := find(t, stays+"environment.conf hiera.yaml=hieradata", nil)
	if head := find(t, stays, base); head.Config.GlobalHiera != "" || head.Config.BaseModulePath != nil {
		t.Errorf("the head has %+v", head.Config)
	}
}

func TestEnvironmentIsNamedAfterItsFolder(t *testing.T) {
	if found := find(t, "environments/staging/manifests/a.pp", nil); found.Config.Name != "staging" {
		t.Errorf("got %+v", found.Config)
	}
}
