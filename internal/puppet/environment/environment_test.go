package environment_test

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/puppet/environment"
)

// newEnv returns an environment with the given environment.conf, if any, and empty files.
func newEnv(config environment.Config, conf string, names ...string) *environment.Environment {
	system := fstest.MapFS{}
	for _, name := range names {
		system[name] = &fstest.MapFile{}
	}
	env := environment.New(files.NewTree(new(files.Store), system, files.Access{}), config)
	if conf != "" {
		system[env.ConfPath()] = &fstest.MapFile{Data: []byte(conf)}
	}
	return env
}

func TestModulePath(t *testing.T) {
	for conf, want := range map[string]string{
		"": "env/modules base",
		"modulepath = ./site:modules:$basemodulepath\r\n": "env/site env/modules base",
		"# c\n  modulepath='a:../shared' ":                "env/a shared",
		"modulepath = first\nmodulepath = second":         "env/first",
		"[other]\nmodulepath = a":                         "env/modules base",
		"modulepath = $environment:$codedir/x":            "env/production /etc/puppetlabs/code/x",
		"modulepath = teams/*/modules:last":               "env/teams/a/modules env/teams/b/modules env/last",
		"modulepath = teams/**/modules":                   "env/teams/a/modules env/teams/b/modules env/teams/c/d/modules",
	} {
		env := newEnv(environment.Config{Root: "env", BaseModulePath: []string{"base"}}, conf,
			"env/teams/a/modules/m/f", "env/teams/b/modules/m/f", "env/teams/c/d/modules/m/f", "env/teams/.hidden/modules/m/f")
		if got := strings.Join(env.ModulePath(trace.Untracked), " "); got != want {
			t.Errorf("%q gives %q, want %q", conf, got, want)
		}
	}
}

func TestFaultyConf(t *testing.T) {
	for conf, line := range map[string]int{"# c\nmodulepath: a": 2, "\ufeffmodulepath = a": 1, "\n\nmodulepath = $nothing": 3} {
		_, err := newEnv(environment.Config{}, conf).Manifests(trace.Untracked)
		if problem, ok := errors.AsType[*environment.ConfError](err); !ok || problem.Line != line {
			t.Errorf("%q gives %v, want a problem on line %d", conf, err, line)
		}
	}
}

func TestManifests(t *testing.T) {
	names := []string{"manifests/a/z.pp", "manifests/a.pp", "manifests/B.pp", "manifests/.hidden.pp", "manifests/.d/x.pp", "manifests/README.md", "one.pp"}
	for conf, want := range map[string][]string{
		"":                   {"manifests/B.pp", "manifests/a.pp", "manifests/a/z.pp"},
		"manifest = one.pp":  {"one.pp"},
		"manifest = nothing": nil,
	} {
		got, err := newEnv(environment.Config{}, conf, names...).Manifests(trace.Untracked)
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("%q: %v\n%s", conf, err, diff)
		}
	}
}

func TestModulesInOrder(t *testing.T) {
	env := newEnv(environment.Config{Installed: []string{"modules/a"}}, "modulepath = site:modules",
		"site/z/lib/x.rb", "site/m/f", "site/not-a-module/f", "site/file", "modules/a/lib/x.rb", "modules/m/lib/hidden.rb")
	var paths []string
	for _, module := range env.Modules(trace.Untracked) {
		paths = append(paths, module.Path)
	}
	if diff := cmp.Diff([]string{"site/m", "site/z", "modules/a"}, paths); diff != "" {
		t.Error(diff)
	}
	if first, hidden := env.FindPlugin(trace.Untracked, "lib/x.rb"), env.FindPlugin(trace.Untracked, "lib/hidden.rb"); first != "site/z/lib/x.rb" || hidden != "modules/m/lib/hidden.rb" {
		t.Errorf("found the plugins %q and %q", first, hidden)
	}
	if !env.ThirdParty("modules/a/lib/x.rb") || !env.ThirdParty("/opt/m") || env.ThirdParty("modules/ab/f") {
		t.Error("only what is installed or outside is third-party")
	}
}

func TestMissesAreTraced(t *testing.T) {
	env := newEnv(environment.Config{}, "modulepath = site:modules", "modules/m/f")
	env.Module(trace.Untracked, "m")
	var reads trace.Set
	env.Module(&reads, "m")
	var got []trace.Input
	for _, id := range reads.IDs() {
		got = append(got, env.Tree.Inputs().Inputs()[id])
	}
	for _, want := range []trace.Input{{Kind: trace.Document, Path: "environment.conf"}, {Kind: trace.Exists, Path: "site/m"}} {
		if !slices.Contains(got, want) {
			t.Errorf("%v is not in %v", want, got)
		}
	}
}

func TestFind(t *testing.T) {
	config := environment.Config{Absent: []string{"apache"}, FileMounts: map[string]string{"private": "secrets/%h"}}
	env := newEnv(config, "", "modules/m/files/a b", "modules/m/templates/t.erb", "secrets/web01/key")
	source := func(_ *trace.Set, url string) (string, error) {
		return env.FindSource(trace.Untracked, url, "web01.example.com")
	}
	for _, c := range []struct {
		find            func(*trace.Set, string) (string, error)
		reference, want string
		err             error
	}{
		{env.FindFile, "m/a b", "modules/m/files/a b", nil},
		{env.FindFile, "m", "", fs.ErrNotExist},
		{env.FindFile, "other/a", "", fs.ErrNotExist},
		{env.FindFile, "apache/a", "", environment.ErrLacking},
		{env.FindFile, "/etc/passwd", "", files.ErrOutside},
		{env.FindFile, "m/../../../../outside", "", files.ErrOutside},
		{env.FindTemplate, "m/t.erb", "modules/m/templates/t.erb", nil},
		{source, "puppet:///modules/m/a%20b", "modules/m/files/a b", nil},
		{source, "puppet://server:8140/modules/m", "modules/m/files", nil},
		{source, "puppet:///private/key", "secrets/web01/key", nil},
		{source, "puppet:///modules/m/../templates/t.erb", "", fs.ErrNotExist},
		{source, "puppet:///unmapped/a", "", environment.ErrNotServed},
		{source, "https://example.com/a", "", environment.ErrNotServed},
	} {
		if got, err := c.find(trace.Untracked, c.reference); got != c.want || !errors.Is(err, c.err) {
			t.Errorf("%s gives %q, %v; want %q, %v", c.reference, got, err, c.want, c.err)
		}
	}
}

func TestUnreachableModulePathMayHoldAnything(t *testing.T) {
	if newEnv(environment.Config{}, "").LacksAny(trace.Untracked) || !newEnv(environment.Config{}, "modulepath = /opt/modules").Lacks(trace.Untracked, "any") {
		t.Error("only a folder that cannot be read hides modules")
	}
}
