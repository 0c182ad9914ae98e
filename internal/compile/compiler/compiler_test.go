package compiler_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/puppet/inventory"
)

// What equals real Puppet is tested in testdata/differential. These tests are for what Puppet does not have.

type fixture struct {
	*compiler.Compiler
	inputs *trace.Table
}

// open takes site.pp, followed by any other files in txtar form. The module "absent" is not installed.
func open(t *testing.T, source string, options compiler.Options) fixture {
	t.Helper()
	archive := txtar.Parse([]byte(source))
	archive.Files = append(archive.Files, txtar.File{Name: "manifests/site.pp", Data: archive.Comment})
	repo, err := txtar.FS(archive)
	if err != nil {
		t.Fatal(err)
	}
	config := environment.Config{}
	if strings.Contains(source, "absent::") {
		config.Absent = []string{"absent"}
	}
	tree := files.NewTree(new(files.Store), repo, files.Access{Mounts: []files.Mount{{From: environment.ServerCodeDir + "/environments/production", To: "."}}})
	return fixture{compiler.New(environment.New(tree, config), options), tree.Inputs()}
}

func node(name string) *inventory.Node {
	return &inventory.Node{Name: name, Facts: value.EmptyHash, Extensions: value.EmptyHash}
}

func compile(t *testing.T, source string) *compiler.Result {
	t.Helper()
	return open(t, source, compiler.Options{}).Compile(t.Context(), node("n1.example.com"))
}

func param(t *testing.T, result *compiler.Result, ref, name string) value.Value {
	t.Helper()
	if result.Err != nil {
		t.Fatal(result.Err)
	}
	for _, r := range result.Catalog.Resources {
		if r.Ref() == ref && r.Get(name) != nil {
			return r.Get(name)
		}
	}
	t.Fatalf("no %s with %s", ref, name)
	return nil
}

func message(t *testing.T, source string) value.Value {
	t.Helper()
	return param(t, compile(t, source), "Notify[n]", "message")
}

func TestErrorNamesPlaceAndChain(t *testing.T) {
	result := compile(t, `include role
-- modules/role/manifests/init.pp --
class role {
  role::thing { 'one': }
}
-- modules/role/manifests/thing.pp --
define role::thing {
  notice($typo)
}
`)
	want := `modules/role/manifests/thing.pp:2:10: unknown variable $typo
  in Role::Thing[one], from modules/role/manifests/init.pp:2:17
  in Class[Role], from manifests/site.pp:1:1`
	if result.Err == nil || result.Err.Code != compiler.UnknownVariable {
		t.Fatalf("got %v", result.Err)
	}
	if diff := cmp.Diff(want, result.Err.Error()); diff != "" {
		t.Error(diff)
	}
}

func TestTemplateCannotChangeAFact(t *testing.T) {
	result := compile(t, `notice(inline_template('<% @clientcert.upcase! %>'))`)
	if result.Err == nil || !strings.Contains(result.Err.Error(), "frozen") {
		t.Errorf("got %v", result.Err)
	}
}

// Puppet 7.23 and 8.10 say "Cannot reassign variable". A recorded case cannot choose its facts.
func TestFactNamedLikeAVariableOfPuppets(t *testing.T) {
	for name, refused := range map[string]bool{"name": true, "title": true, "module_name": true, "other": false} {
		n := node("n1.example.com")
		n.Facts = value.NewHash(value.Entry{Key: value.Str(name), Value: value.Str("a")})
		if err := open(t, "", compiler.Options{}).Compile(t.Context(), n).Err; (err != nil) != refused {
			t.Errorf("a fact called %s: got %v", name, err)
		}
	}
}

func TestSecretsAreMaskedBySpan(t *testing.T) {
	for source, want := range map[string]string{
		`$db_password = 'hunter2' notify { n: message => "pw=${db_password};" }`:                               "pw=(sensitive);",
		`$s = Sensitive('hunter2') notify { n: message => "a ${s.unwrap[0, 3]} b" }`:                           "a (sensitive) b",
		`$h = {'token' => 'hunter2'} notify { n: message => upcase($h['token']) }`:                             "(sensitive)",
		`define d($secret) { notify { n: message => "<${secret}>" } } d { x: secret => 'hunter2' }`:            "<(sensitive)>",
		`$password = 'hunter2' if "u:${password}" =~ /(u):(.*)/ { notify { n: message => "$1 $2" } }`:          "u (sensitive)",
		`notify { n: message => inline_epp('a=<%= $password %> b=<%= $b %>', {password => hunter2, b => 1}) }`: "a=(sensitive) b=1",
		`$use_password = 'yes' notify { n: message => $use_password }`:                                         "yes",
	} {
		if got := value.Display(message(t, source)); got != want {
			t.Errorf("%s\ngot %q, want %q", source, got, want)
		}
	}
}

func TestErrorsHoldNoSecret(t *testing.T) {
	for _, code := range []string{
		`fail("bad ${password}")`,
		`$x = $password ? { 'a' => 1 }`,
		`notify { $password: } notify { $password: }`,
		`notify { n: require => Exec["login ${password}"] }`,
		`Exec["login ${password}"] -> Exec['other']`,
		`Exec["login ${password}"] { user => x }`,
		`realize(Exec["login ${password}"])`,
		`include $password`,
		`call($password)`,
		`notify { n: * => {$password => 1} }`,
		`create_resources(notify, {n => {$password => 1}})`,
		`create_resources($password, {n => {}})`,
		`$x = inline_epp('<% |$a = 1| %>', {$password => 1})`,
		`$x = $password + 1`,
		`$x = 'a' =~ "(${password}"`,
		`$x = template("m/${password}")`,
		`$x = lookup($password)`,
		`define d(Integer $n) {} d { x: n => $password }`,
		`notify { n: tag => "${password}!" }`,
		`$x = inline_epp("<%= ${password} ${password} %>")`,
	} {
		result := compile(t, "$password = 'hunter2' "+code)
		if result.Err == nil {
			t.Errorf("%s: no error", code)
		} else if text := result.Err.Error() + result.Err.Name; strings.Contains(strings.ToLower(text), "hunter2") {
			t.Errorf("%s: %s", code, text)
		}
	}
}

func TestTraceIsReplayedAndPerNode(t *testing.T) {
	f := open(t, `node /^web/ { include m::web } node default { include m }
-- modules/m/manifests/init.pp --
class m {}
-- modules/m/manifests/web.pp --
class m::web (M::Port $port = 80) { notify { epp('m/t'): } }
-- modules/m/types/port.pp --
type M::Port = M::Number
-- modules/m/types/number.pp --
type M::Number = Integer
-- modules/m/templates/t.epp --
text
`, compiler.Options{})
	for _, name := range []string{"web1", "db1", "web2"} {
		result := f.Compile(t.Context(), node(name))
		if result.Err != nil {
			t.Fatal(result.Err)
		}
		for _, input := range []trace.Input{
			{Kind: trace.Manifest, Path: "modules/m/manifests/web.pp"},
			{Kind: trace.Manifest, Path: "modules/m/types/number.pp"},
			{Kind: trace.Manifest, Path: "modules/m/manifests/port.pp"},
			{Kind: trace.EPP, Path: "modules/m/templates/t.epp"},
			{Kind: trace.Key, Name: "m::web::port"},
			{Kind: trace.Class, Name: "m::web"},
		} {
			if got, want := result.Reads.Has(f.inputs.ID(input)), name != "db1"; got != want {
				t.Errorf("%s read %v: %v, want %v", name, input, got, want)
			}
		}
	}
}

func TestNodesDoNotSeeEachOther(t *testing.T) {
	f := open(t, `$list = ['b', 'a']
$sorted = inline_template('<%= (@list << @clientcert).sort!.join %>')
notify { n: message => $sorted, before => [] } -> notify { $clientcert: }`, compiler.Options{})
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			name := fmt.Sprint("n", i)
			result := f.Compile(t.Context(), node(name))
			got := value.Display(param(t, result, "Notify[n]", "message")) + value.Display(param(t, result, "Notify[n]", "before"))
			if want := "ab" + name + "[Notify['" + name + "']]"; got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
	group.Wait()
}

func TestExportedResources(t *testing.T) {
	f := open(t, `@@notify { $clientcert: tag => member } @@notify { "other ${clientcert}": }
if $clientcert == 'lb' { Notify <<| tag == member |>> { message => collected } }`, compiler.Options{})
	exports := f.Compile(t.Context(), node("web")).Catalog.Exports
	result := f.WithExports(func(context.Context, string, string) ([]*catalog.Resource, error) { return exports, nil }).
		Compile(t.Context(), node("lb"))
	var got []string
	for _, r := range result.Catalog.Resources {
		if r.Type == "Notify" {
			got = append(got, r.Title+" "+r.Text("message"))
		}
	}
	if diff := cmp.Diff([]string{"lb collected", "web collected"}, got); diff != "" || !slices.Equal(result.Collects, []string{"Notify"}) {
		t.Error(diff, result.Collects)
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	err := open(t, `100000.each |$n| { $x = $n }`, compiler.Options{}).Compile(ctx, node("n1")).Err
	if err == nil || err.Code != compiler.Canceled {
		t.Errorf("got %v", err)
	}
}

// A recorded run of Ruby serves other nodes, so each of these must come out as it does alone.
func TestRecordedRubyIsExactPerNode(t *testing.T) {
	const source = `if $clientcert =~ /[13]/ { notify { known: message => $clientcert } }
$password = $clientcert ? { /[01]/ => 'same', default => 'other' }
$word = $clientcert ? { /[02]/ => $password, default => 'same' }
notify { n: message => [m::declare(a), m::count(), m::count(), inline_template('<%= @word %>!')] }
-- modules/m/lib/puppet/functions/m/declare.rb --
Puppet::Functions.create_function(:'m::declare') do
  def declare(title)
    call_function('create_resources', 'notify', title => {})
    known = closure_scope.findresource('Notify', 'known')
    known ? known['message'] : 'none'
  end
end
-- modules/m/lib/puppet/functions/m/count.rb --
Puppet::Functions.create_function(:'m::count') do
  def count
    @calls = (@calls || 0) + 1
  end
end
`
	shared := open(t, source, compiler.Options{})
	for _, name := range []string{"n0", "n1", "n2", "n3", "n0", "n1"} {
		alone := open(t, source, compiler.Options{}).Compile(t.Context(), node(name))
		together := shared.Compile(t.Context(), node(name))
		want := value.Display(param(t, alone, "Notify[n]", "message"))
		got := value.Display(param(t, together, "Notify[n]", "message"))
		if got != want || !strings.Contains(got, ", 1, 2, ") {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
		if got, want := len(together.Catalog.Resources), len(alone.Catalog.Resources); got != want {
			t.Errorf("%s: %d resources, want %d", name, got, want)
		}
	}
}

func TestRubyBackendAnswersEachNode(t *testing.T) {
	f := open(t, `notify { n: message => lookup('who') }
-- hiera.yaml --
version: 5
hierarchy: [{name: own, lookup_key: 'm::backend'}]
-- modules/m/lib/puppet/functions/m/backend.rb --
Puppet::Functions.create_function(:'m::backend') do
  def backend(key, _options, context)
    key == 'who' ? context.interpolate('%{trusted.certname}') : context.not_found
  end
end
`, compiler.Options{})
	for _, name := range []string{"n1", "n2"} {
		if got := value.Display(param(t, f.Compile(t.Context(), node(name)), "Notify[n]", "message")); got != name {
			t.Errorf("%s got %s", name, got)
		}
	}
}

func TestContentThatIsNotUTF8(t *testing.T) {
	const latin1 = "\n-- modules/m/files/a --\ncaf\xe9\n-- modules/m/templates/a.erb --\ncaf\xe9\n"
	for content, fails := range map[string]bool{"file('m/a')": true, "template('m/a.erb')": true, "binary_file('m/a')": false, "md5(file('m/a'))": false} {
		result := open(t, "file { '/a': content => "+content+" }"+latin1, compiler.Options{}).Compile(t.Context(), node("n1"))
		if (result.Err != nil) != fails {
			t.Errorf("%s: %v", content, result.Err)
		}
	}
}
