package analyzers_test

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"puppet-impact/analyzers"
	"puppet-impact/analyzers/all"
	"puppet-impact/analyzers/linttest"
	"puppet-impact/internal/base/files"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/puppet/environment"
)

var site = linttest.Repo{
	"hiera.yaml":                      `{version: 5, hierarchy: [{name: All, paths: ["nodes/%{trusted.certname}.yaml", common.yaml]}]}`,
	"Puppetfile":                      "mod 'a-ntp', '1.0.0'",
	"manifests/site.pp":               "node a { include app::web }",
	"modules/app/manifests/web.pp":    "class app::web (Integer $port = 80, Optional[String] $host = undef, $proxy = undef) {\n  app::site { 'a': root => '/a' }\n  file { '/a': content => \"host=${host};${template('app/motd.erb')}\", source => 'puppet:///modules/app/a' }\n  if $proxy { notice(1) }\n}",
	"modules/app/manifests/site.pp":   "define app::site ($root) {}",
	"modules/app/manifests/reader.pp": "class app::reader { notice($app::web::port, lookup('banner'), app::label()) include ntp }",
	"modules/app/functions/label.pp":  "function app::label() { 1 }",
	"modules/app/templates/motd.erb":  "<%= @port %>",
	"modules/app/files/a":             "",
	"data/common.yaml":                "app::web::port: 1\napp::web::host: a\nbanner: \"%{lookup('motto')}\"",
	"data/nodes/a.yaml":               "app::web::port: 2\nmotto: a",
}

// TestNarrowLosesNoFinding holds a run on what a change reaches against one on the whole repo.
func TestNarrowLosesNoFinding(t *testing.T) {
	for _, edit := range []struct{ file, old, new string }{
		{"data/nodes/a.yaml", "port: 2", "port: two"},
		{"data/nodes/a.yaml", "port: 2", "port: 1"},
		{"data/nodes/a.yaml", "port: 2", "prot: 2"},
		{"data/nodes/a.yaml", "port: 2", "proxy: ''"},
		{"data/nodes/a.yaml", "motto", "slogan"},
		{"data/common.yaml", "host: a", "host: ~"},
		{"data/common.yaml", "app::web::host: a", ""},
		{"modules/app/manifests/web.pp", "$port", "$listen"},
		{"modules/app/manifests/web.pp", "Integer $port = 80", "String $port = '80'"},
		{"modules/app/manifests/web.pp", "notice(1)", "notice($typo)"},
		{"modules/app/manifests/site.pp", "$root", "$docroot"},
		{"modules/app/functions/label.pp", "", ""},
		{"modules/app/files/a", "", ""},
		{"modules/app/templates/motd.erb", "@port", "@prot"},
		{"manifests/site.pp", "app::web", "app::wbe"},
		{"Puppetfile", "a-ntp", "a-chrony"},
	} {
		after := maps.Clone(site)
		after[edit.file] = strings.Replace(site[edit.file], edit.old, edit.new, 1)
		if edit.old == "" {
			delete(after, edit.file)
		}
		introduced := func(narrow bool) (found []string) {
			base, _ := site.Open(t, environment.Config{})
			head, _ := after.Open(t, environment.Config{})
			if narrow {
				analyzers.Narrow(base, head, []string{edit.file})
			}
			for _, f := range run(t, head, all.Checks()...).FinishSince(run(t, base, all.Checks()...)).Findings {
				found = append(found, fmt.Sprint(f.File, ":", f.Line, " ", f.Rule))
			}
			return found
		}
		whole := introduced(false)
		if diff := cmp.Diff(whole, introduced(true)); diff != "" || len(whole) == 0 {
			t.Errorf("%v introduces %v\n%s", edit, whole, diff)
		}
	}
}

// watchedFS records the files that are opened.
type watchedFS struct {
	files  fstest.MapFS
	mu     *sync.Mutex
	opened map[string]bool
}

func (w watchedFS) Open(name string) (fs.File, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.opened[name] = true
	return w.files.Open(name)
}

func TestNewValueReadsOnlyItsClass(t *testing.T) {
	opened := map[string]bool{}
	mu := new(sync.Mutex)
	open := func(port string) *analyzers.Repo {
		system := fstest.MapFS{}
		for name, text := range site {
			system[name] = &fstest.MapFile{Data: []byte(strings.Replace(text, "port: 2", port, 1))}
		}
		env := environment.New(files.NewTree(new(files.Store), watchedFS{system, mu, opened}, files.Access{}), environment.Config{})
		return analyzers.NewRepo(env, compiler.New(env, compiler.Options{}))
	}
	base := open("port: 2")
	head := open("port: 3")
	analyzers.Narrow(base, head, []string{"data/nodes/a.yaml"})
	run(t, head, all.Checks()...).FinishSince(run(t, base, all.Checks()...))
	code := slices.DeleteFunc(slices.Sorted(maps.Keys(opened)), func(name string) bool { return !strings.HasPrefix(name, "modules/") || site[name] == "" })
	if want := []string{"modules/app/manifests/web.pp"}; !slices.Equal(code, want) {
		t.Errorf("read %v, want %v", code, want)
	}
}
