package index_test

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/builtin"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/puppet/syntax"
)

func open(t *testing.T, archive string) *index.Index {
	t.Helper()
	system, err := txtar.FS(txtar.Parse([]byte(archive)))
	if err != nil {
		t.Fatal(err)
	}
	config := environment.Config{Absent: []string{"apache"}, Installed: []string{"modules/vendor"}}
	env := environment.New(files.NewTree(new(files.Store), system, files.Access{}), config)
	return index.New(env, compiler.New(env, compiler.Options{}))
}

func TestReferences(t *testing.T) {
	for code, want := range map[string]string{
		`include '::A', ['b']`:                                    "class a, class b",
		`class { ['a', 'b']: }`:                                   "class a, class b",
		`@@m::job { 'x': }`:                                       "resource type m::job",
		`create_resources('class', {'a' => {}})`:                  "class a",
		`create_resources('@m::job', $x)`:                         "resource type m::job",
		`Class['a'] -> M::Job['x'] notice($b::c::d)`:              "class a, data type m::job, class b::c",
		`include "role::${x}"`:                                    "class role::*",
		`include "${module_name}::a", "${name}::b"`:               "class m::a, class m::b",
		`$x = $y ? {1 => a, 2 => b} include "m::${x}"`:            "class m::a, class m::b",
		`['a', 'b'].each |$c| { contain $c }`:                     "class a, class b",
		`hiera_include('classes')`:                                "key classes, class * via classes",
		`lookup('roles', Array, 'unique', [a]).include`:           "class * via roles, class a, key roles",
		`lookup({name => 'a.b'}) lookup("x::${y}.z")`:             "key a, key x::*",
		`template("m/${os}.erb") epp('m/a', {}) file($x)`:         "template m/*.erb, template m/a, file *",
		`$u = "puppet:///modules/m/dir/" # include a`:             "file m/dir",
		`file { 'x': source => "puppet://${s}/modules/m/${f}" }`:  "resource type file, file m/*",
		`file { 'x': source => $from }`:                           "resource type file, file *",
		`inline_template('<%= scope.function_hiera(["k"]) %>')`:   "key k",
		`inline_epp('<%= m::f($a::b) %>')`:                        "function m::f, class a",
		`call('lookup', 'k') Deferred('m::f', [])`:                "key k, function m::f",
		`class inner inherits a { include b } include m::outside`: "class m::outside",
	} {
		ix := open(t, "-- modules/m/manifests/init.pp --\nclass m { "+code+"\n}")
		var got []string
		for _, r := range ix.References(ix.ClassOrDefine("m")) {
			if r.Kind != index.Function || !builtin.Exists(r.Name.String()) {
				got = append(got, strings.TrimSuffix(fmt.Sprintf("%s %s via %s", r.Kind, r.Name, r.ViaKey), " via "))
			}
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s\n got %s\nwant %s", code, strings.Join(got, ", "), want)
		}
	}
}

const repo = `
-- hiera.yaml --
{version: 5, defaults: {datadir: config, data_hash: yaml_data}, hierarchy: [{name: all, paths: ["nodes/%{fqdn}.yaml", common.yaml]}]}
-- config/common.yaml --
classes: [extra, "%{alias('more')}"]
more: [profile::mail]
profile::web::port: "%{lookup('base_port')}"
base_port: 80
package: extra
idle: 1
-- data/decoy.yaml --
base_port: 81
-- manifests/site.pp --
node web { include "role::${role}" }
node default { hiera_include('classes') }
-- modules/role/manifests/web.pp --
class role::web { include profile::web }
-- modules/profile/manifests/web.pp --
class profile::web (Profile::Port $port) {
  include apache, vendor
  file { '/a': content => template("${module_name}/web.erb"), source => 'puppet:///modules/profile/site' }
}
-- modules/profile/manifests/mail.pp --
class profile::mail { notice($profile::web::port) }
-- modules/profile/manifests/open.pp --
class profile::open ($class) { include $class }
-- modules/profile/types/port.pp --
type Profile::Port = Integer
-- modules/profile/templates/web.erb --
<%= scope.call_function('profile::label', []) %>
-- modules/profile/files/site/index.html --
-- modules/profile/files/other --
-- modules/profile/lib/puppet/functions/profile/label.rb --
require 'puppet_x/helper'
Puppet::Functions.create_function(:'profile::label') { def label = call_function('lookup', 'label') }
-- modules/profile/lib/puppet_x/helper.rb --
-- modules/profile/lib/facter/several.rb --
# Facter.add(:commented)
Facter.add('Rack') { setcode { 1 } }
%w[row cage].each { |name| Facter.add(name) { setcode { 1 } } }
-- modules/profile/facts.d/site.sh --
echo "zone=a"
-- modules/extra/manifests/init.pp --
class extra {}
-- modules/vendor/manifests/init.pp --
class vendor ($flag = true) {}
`

func spell(list []*index.Definition) (names []string) {
	for _, d := range list {
		names = append(names, fmt.Sprint(d.Kind, " ", d.Name))
	}
	return names
}

func TestClosure(t *testing.T) {
	ix := open(t, repo)
	web := ix.ClosureOf(ix.Entrypoints()[1])
	want := []string{
		"node block web", "class role::web", "class profile::web", "data type profile::port", "class vendor", "template profile/web.erb",
		"file profile/site/index.html", "function profile::label", "library puppet_x/helper",
	}
	if diff := cmp.Diff(want, spell(web.Definitions)); diff != "" {
		t.Error(diff)
	}
	if got := web.MissingModules(); !slices.Equal(got, []string{"apache"}) {
		t.Errorf("the missing modules are %v", got)
	}
	for key, read := range map[string]bool{"label": true, "base_port": true, "vendor::flag": true, "apache::mpm": true, "idle": false} {
		if web.ReadsKey(key) != read {
			t.Errorf("ReadsKey(%s) is not %t", key, read)
		}
	}
	if path := web.Path(ix.ClassOrDefine("vendor")); len(path) != 3 {
		t.Errorf("the way to vendor is %v", path)
	}
	extra := ix.ClassOrDefine("extra")
	if web.MayReach(extra) || web.MayReach(ix.Definitions("modules/profile/files/other")[0]) || !ix.ClosureOf(ix.ClassOrDefine("profile::open")).MayReach(extra) {
		t.Error("only an open reference reaches what nothing names")
	}
	want = []string{"node block default", "class extra", "class profile::mail"}
	if diff := cmp.Diff(want, spell(ix.ClosureOf(ix.Entrypoints()[2]).Definitions)); diff != "" {
		t.Error(diff)
	}
}

func TestReachers(t *testing.T) {
	ix := open(t, repo)
	const web = "class profile::web, class role::web, node block web"
	for _, c := range []struct {
		kind       index.Kind
		name, want string
	}{
		{index.Key, "label", "function profile::label, template profile/web.erb, " + web},
		{index.Key, "base_port", "key profile::web::port, " + web},
		{index.Key, "vendor::flag", "class vendor, " + web},
		{index.File, "profile/site/new.html", web},
		{index.DataType, "profile::port", web},
		{index.Class, "extra", "key classes, node block default"},
		{index.Class, "profile::mail", "key more, key classes, node block default"},
		{index.File, "profile/other", ""},
	} {
		if got := strings.Join(spell(ix.Reachers(c.kind, c.name)), ", "); got != c.want {
			t.Errorf("%s %s is reached by %s, want %s", c.kind, c.name, got, c.want)
		}
	}
}

func TestReferencesInOneStatement(t *testing.T) {
	ix := open(t, repo)
	d := ix.DefinitionAt("modules/profile/manifests/web.pp", 50)
	found := ix.ReferencesIn(d, d.Node.(*syntax.Class).Body.Statements[0])
	if last := found[len(found)-1]; d.Source.Source(last.Span) != "vendor" || last.In != d {
		t.Errorf("the last reference is %v", last)
	}
}

func TestDataFilesGoByHieraYAML(t *testing.T) {
	holders := open(t, repo).Holders("base_port")
	if len(holders) != 1 || holders[0].File.Path != "config/common.yaml" {
		t.Errorf("the key is in %v", holders)
	}
}

func TestFacts(t *testing.T) {
	ix := open(t, repo)
	for name, defined := range map[string]bool{"rack": true, "row": true, "cage": true, "zone": true, "commented": false} {
		if ix.DefinesFact(name) != defined {
			t.Errorf("DefinesFact(%s) is not %t", name, defined)
		}
	}
}

func TestModuleBehindSymlink(t *testing.T) {
	system := fstest.MapFS{
		"modules/profile":          {Mode: fs.ModeSymlink, Data: []byte("../profile")},
		"profile/manifests/web.pp": {Data: []byte("class profile::web { include \"${module_name}::tls\" }")},
		"profile/manifests/tls.pp": {Data: []byte("class profile::tls {}")},
	}
	env := environment.New(files.NewTree(new(files.Store), system, files.Access{}), environment.Config{})
	ix := index.New(env, compiler.New(env, compiler.Options{}))
	users := ix.Users(index.Class, "profile::tls")
	if len(users) != 1 || users[0].In != ix.ClassOrDefine("profile::web") || users[0].In.File != "profile/manifests/web.pp" {
		t.Errorf("the users are %v", users)
	}
}

func TestTableAgreesWithSearch(t *testing.T) {
	searching := open(t, repo)
	tabulating := open(t, repo)
	tabulating.ExpectManyQuestions()
	places := func(ix *index.Index, d *index.Definition) (list []string) {
		for _, r := range ix.Users(d.Kind, d.Name) {
			list = append(list, fmt.Sprint(r.In.File, r.Span))
		}
		return list
	}
	for _, file := range searching.AllFiles() {
		for _, d := range searching.Definitions(file) {
			if diff := cmp.Diff(places(open(t, repo), d), places(tabulating, d)); diff != "" {
				t.Errorf("%s %s: %s", d.Kind, d.Name, diff)
			}
		}
	}
}
