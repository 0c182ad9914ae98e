package settings_test

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/project/settings"
	"puppet-impact/rules"
)

func parse(t *testing.T, text string) *settings.Settings {
	t.Helper()
	s, err := settings.Parse("s", text)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// The file is as the first release's init wrote it.
func TestFirstReleaseOpensWhole(t *testing.T) {
	text, err := os.ReadFile("testdata/version-1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	want := &settings.Settings{
		File: "s", PuppetVersion: settings.PuppetVersion{Major: 7}, Environment: "staging", EnvironmentDir: "puppet",
		GlobalHiera: "puppet/modules/server/files/hiera.yaml", BaseModulePath: []string{"puppet/site"}, Facts: "puppet/facts",
		PathMap: []files.Mount{{From: "/etc/puppetlabs/hieradata", To: "puppet/hieradata"}},
	}
	if diff := cmp.Diff(want, parse(t, string(text)), cmpopts.IgnoreUnexported(settings.Settings{})); diff != "" {
		t.Error(diff)
	}
}

func TestPuppetVersions(t *testing.T) {
	for written, want := range map[string]string{
		"8": "8", "8.10": "8.10", "8.0": "8.0", "'7.34.0'": "7.34", "8.x": "8", "Puppet 7": "7",
		"openvox": "openvox-8", "OpenVox 8.28": "openvox-8.28", "openvox7": "openvox-7",
	} {
		if got := parse(t, "puppet_version: "+written).PuppetVersion.String(); got != want {
			t.Errorf("%s is read as %s, want %s", written, got, want)
		}
	}
}

func TestStatementsAboutTheServer(t *testing.T) {
	s := parse(t, `strict: off
strict_variables: no
include_legacy_facts: true
server_facts: {servername: puppet.example.com, serverip6: null}
server_settings: {storeconfigs: true}
trusted: {extensions: {}}
unset_variables: ["%{::cluster}", facts.site]
absent_keys: []
basemodulepath: []
stubs:
  calls: [{function: dns_a, arguments: [db], returns: [192.0.2.1]}]
  merged_keys: {users: {ops: {}}}
`)
	if s.Strict != "off" || *s.StrictVariables || !*s.IncludeLegacyFacts || s.ServerFacts["serverip6"] != value.Undef || s.ServerSettings["storeconfigs"] != value.True {
		t.Errorf("the server is %+v", s)
	}
	if s.Extensions == nil || s.External != nil || s.AbsentKeys == nil || s.BaseModulePath == nil {
		t.Error("an empty statement must differ from none")
	}
	call := s.CallStubs[0]
	got := strings.Join(s.UnsetVariables, " ") + " " + call.Function + value.Inspect(call.Arguments[0]) + value.Inspect(call.Result) + value.Inspect(s.MergedKeyStubs["users"])
	if want := "cluster facts.site dns_a'db'['192.0.2.1']{'ops' => {}}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestPoliciesAndNodes(t *testing.T) {
	s := parse(t, `policies:
  - name: no-root-login
    message: Root may not log in.
    nodes: facts.os.family == 'Debian'
    resource: File['/etc/ssh/*']
    exists: true
    require: "!resource.content.contains('yes')"
  - {name: keep-users, resource: User, forbid: [destroy, unmanage], severity: warning}
nodes:
  - {name: web09, like: web01}
  - {classes: "Role::*", os: [debian-12, redhat-9]}
rules: {policy/keep-users: note}
`)
	policies := []settings.Policy{{
		Name: "no-root-login", File: "s", Line: 2, Message: "Root may not log in.", Severity: rules.Error, Type: "File", Title: "/etc/ssh/*", Exists: new(true),
		Nodes: settings.Expression{"facts.os.family == 'Debian'", 4}, Require: settings.Expression{"!resource.content.contains('yes')", 7},
	}, {
		Name: "keep-users", File: "s", Line: 8, Severity: rules.Warning, Type: "User", Title: "*", Forbid: []settings.Effect{settings.Destroy, settings.Unmanage},
	}}
	nodes := []settings.DeclaredNode{{Line: 10, Name: "web09", Like: "web01"}, {Line: 11, Classes: []string{"role::*"}, OS: []string{"debian-12", "redhat-9"}}}
	if diff := cmp.Diff(policies, s.Policies) + cmp.Diff(nodes, s.Nodes); diff != "" {
		t.Error(diff)
	}
	if err := s.CheckRules(nil); err != nil {
		t.Error(err)
	}
}

func TestBadStatements(t *testing.T) {
	for text, want := range map[string]string{
		"strict: true":                     "off, warning or error",
		"strict_variables: maybe":          "true or false",
		"puppet_version: 9":                "7 or 8",
		"trusted: {extensions: none}":      "name: value",
		"absent_keys: keys.yaml":           "list of Hiera keys",
		"stubs: {calls: [{function: f}]}":  "arguments",
		"nodes: [{name: a}]":               "name and like",
		"policies: [{resource: User}]":     "needs a name",
		"policies: [{name: p}]":            "policy p: give the resources",
		"policies: [{name: p, exits: no}]": `policy p: unknown setting "exits"; did you mean "exists"?`,

		"stubs: {keys: {a: 1}, merged_keys: {a: 1}}":                              "keep one",
		"policies: [{name: p, resource: User}]":                                   "checks nothing",
		"policies: [{name: p, resource: 'User[x', exists: true}]":                 "a type and a title",
		"policies: [{name: p, resource: User, forbid: destrooy}]":                 `did you mean "destroy"?`,
		"policies:\n- name: p\n  resource: File\n  exists: true\n  require: !x\n": "policy p",
		"policies: [&p {name: p, resource: User, exists: true}, *p]":              "two policies",
	} {
		if _, err := settings.Parse("s", text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func TestStricter(t *testing.T) {
	both := settings.Stricter(parse(t, `rules: {a/x: off, b/x: error, c/x: off}
ignore_paths: [old, new]
ignore_changes: [{type: User}, {type: file, title: /etc/*}]
policies: [{name: same, resource: User, exists: true, severity: note}, {name: edited, resource: File, require: "true"}]
`), parse(t, `rules: {c/x: off}
ignore_paths: [old]
ignore_changes: [{type: File, title: /etc/motd*, parameter: content}]
policies: [{name: same, resource: User, exists: true}, {name: edited, resource: File, require: "false"}]
`))
	for id, want := range map[string]rules.Severity{"a/x": rules.Warning, "b/x": rules.Error, "c/x": rules.Off} {
		if got := both.SeverityOf(id, rules.Warning); got != want {
			t.Errorf("%s is %s, want %s", id, got, want)
		}
	}
	if !both.Ignores("old/a.pp") || both.Ignores("new/a.pp") {
		t.Error("only what both sides ignore is ignored")
	}
	if diff := cmp.Diff([]settings.IgnoredChange{{Type: "file", Title: "/etc/motd*", Parameter: "content"}}, both.IgnoreChanges); diff != "" {
		t.Error(diff)
	}
	if p := both.Policies; len(p) != 3 || p[0].Severity != rules.Error || p[1].FromBase || !p[2].FromBase || p[2].Require.Source != "false" {
		t.Errorf("the policies are %+v", p)
	}
}

func TestFileOfAbsentKeys(t *testing.T) {
	system := fstest.MapFS{
		".puppet-impact.yaml": {Data: []byte("absent_keys: [a]\nabsent_keys_file: keys.yaml")},
		"keys.yaml":           {Data: []byte("\ufeff- \"b::c\"\r\n")},
		"below/file":          {},
	}
	s, _, err := settings.Read(files.NewTree(new(files.Store), system, files.Access{}), "below")
	if err != nil || !cmp.Equal(s.AbsentKeys, []string{"a", "b::c"}) {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestWrittenLinesReadBack(t *testing.T) {
	const odd = "/srv/a b: #c\n"
	lines := settings.Lines(
		value.Setting{Section: "path_map", Key: odd, Value: settings.SpellPath("puppet", "puppet/null")},
		value.Setting{Section: "stubs.keys", Key: "a::b", Value: "1"},
		value.Setting{Section: "stubs.functions", Key: "f", Value: "2"},
	)
	s := parse(t, strings.Join(lines, "\n"))
	if s.PathMap[0] != (files.Mount{From: odd, To: "null"}) || s.KeyStubs["a::b"] == nil || s.FunctionStubs["f"] == nil {
		t.Errorf("%q is read as %+v", lines, s)
	}
}
