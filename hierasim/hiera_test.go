package hierasim

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/limit"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/names"
)

// What Puppet can be asked directly is tested against it in testdata/differential. These tests cover
// the rest: traces, secrets, unknowns, limits and the global layer.

type variables map[string]value.Value

func (v variables) Variable(name string) value.Value { return v[names.Relative(name)] }
func (variables) CallingClass() string               { return "app::web" }

// testHost converts everything to Sensitive, and answers for backends from a function.
type testHost func(key []value.Value) value.Value

func (testHost) Convert(_ Scope, _, v value.Value, _ []value.Value) (value.Value, error) {
	return value.NewSensitive(v), nil
}

func (h testHost) CallBackend(_ Scope, _ *Backend, key []value.Value) (value.Value, error) {
	return h(key), nil
}

var opaque = value.NewUnknown(&value.Cause{What: "a call", Why: "it needs the network"}, "call")

func newData(tb testing.TB, archive string, layout Layout, options Options) *Data {
	tb.Helper()
	repo, err := txtar.FS(txtar.Parse([]byte(archive)))
	if err != nil {
		tb.Fatal(err)
	}
	return dataIn(files.NewTree(new(files.Store), repo, files.Access{}), layout, options)
}

func dataIn(tree *files.Tree, layout Layout, options Options) *Data {
	layout.Root = "."
	layout.Module = func(reads *trace.Set, name string) (string, bool) {
		return "modules/" + name, tree.IsDir(reads, "modules/"+name)
	}
	return New(tree, layout, options)
}

func show(answer Answer, err error) string {
	v := answer.Value
	switch {
	case err != nil:
		return "error: " + err.Error()
	case v == nil:
		return "not found"
	}
	return value.Inspect(v)
}

// expect looks up keys in one session. Each is followed by a part of its result.
func expect(t *testing.T, s *Session, scope Scope, pairs ...string) {
	t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		if got := show(s.Lookup(scope, s.data.Key(pair[0]), Request{})); !strings.Contains(got, pair[1]) || strings.Contains(got, "canary") {
			t.Errorf("%s: got %s, want %s", pair[0], got, pair[1])
		}
	}
}

const site = `
-- hiera.yaml --
version: 5
hierarchy:
  - {name: Node, path: "nodes/%{clientcert}.yaml"}
  - {name: Role, path: "roles/%{::role}.yaml"}
  - {name: Teams, glob: "teams/*.yaml"}
  - {name: Common, path: common.yaml}
-- data/roles/db.yaml --
k: db
-- data/roles/web.yaml --
k: web
web_only: 1
-- data/teams/a.yaml --
-- data/common.yaml --
lookup_options:
  dsn: {convert_to: Sensitive}
k: common
other: "%{lookup('k')}!"
plain: text
dsn: "db://%{lookup('part')}"
part: canary
url: "db://u:%{lookup('db_password')}@host"
db_password: canary
api_token: "%{alias('raw')}"
raw: canary
my_password: "canary%{roothash}"
-- modules/m/README.md --
`

func node(role value.Value) variables { return variables{"clientcert": value.Str("n1"), "role": role} }

func TestTrace(t *testing.T) {
	d := newData(t, site, Layout{}, Options{})
	want := []string{
		"Bytes .gitignore", "Bytes data/.gitignore", "Bytes data/teams/.gitignore", "DataFile data/common.yaml", "DataFile data/nodes/n1.yaml", "DataFile data/roles/db.yaml", "DataFile data/teams/a.yaml",
		"DataKey data/common.yaml lookup_options", "DataKey data/common.yaml other", "DataKey data/roles/db.yaml k",
		"Document hiera.yaml", "Document modules/m/hiera.yaml", "Document modules/m/metadata.json", "Exists data/teams", "Exists modules/m",
		"Key  k", "Key  lookup_options", "Key  m::first", "Key  m::second", "Key  other", "Listing data/teams",
	}
	kinds := map[trace.Kind]string{
		trace.Bytes: "Bytes", trace.DataFile: "DataFile", trace.DataKey: "DataKey", trace.Document: "Document", trace.Exists: "Exists", trace.Key: "Key", trace.Listing: "Listing",
	}
	// The second compile gets everything from memos, and must leave the same trace.
	for range 2 {
		var reads trace.Set
		expect(t, d.Session(&reads, nil), node(value.Str("db")), "other", "db!", "m::first", "not found", "m::second", "not found")
		var got []string
		for _, id := range reads.IDs() {
			input := d.tree.Inputs().Inputs()[id]
			got = append(got, strings.TrimSpace(kinds[input.Kind]+" "+input.Path+" "+input.Name))
		}
		slices.Sort(got)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestKeyInAFileThatIsNotYetLoaded(t *testing.T) {
	s := newData(t, site, Layout{}, Options{}).Session(trace.Untracked, nil)
	expect(t, s, node(nil), "k", "common", "web_only", "not found")
	expect(t, s, node(value.Str("web")), "web_only", "1")
}

func TestSecrets(t *testing.T) {
	s := newData(t, site, Layout{}, Options{}).Session(trace.Untracked, testHost(nil))
	expect(t, s, node(nil),
		"dsn", value.Redacted, "part", value.Mask, "url", "db://u:"+value.Mask+"@host", "api_token", value.Mask, "raw", value.Mask,
		"plain", "text", "my_password", "data/common.yaml:12: undefined variable \"roothash\"")
	explanation, _ := s.Explain(node(nil), s.data.Key("dsn"), Request{})
	if text := explanation.Text(value.Inspect); strings.Contains(text, "canary") || strings.Contains(text, "db://") || !strings.Contains(text, "Looking up part") {
		t.Error(text)
	}
}

func TestUnknownVariableDoubtsOnlyWhatItCouldDecide(t *testing.T) {
	origin := func(archive string) value.Digest {
		s := newData(t, archive, Layout{}, Options{}).Session(trace.Untracked, nil)
		expect(t, s, node(opaque), "k", "unknown", "web_only", "unknown", "plain", "text", "nowhere", "not found")
		answer, _ := s.Lookup(node(opaque), s.data.Key("k"), Request{})
		return value.DigestOf("", answer.Value)
	}
	before := origin(site)
	if before != origin(site+"\n") || before == origin(strings.Replace(site, "k: web", "k: new", 1)) || before == origin(strings.Replace(site, "k: common", "k: new", 1)) {
		t.Error("the origin must follow exactly the values that could win")
	}
}

func TestBackendsThatCannotRun(t *testing.T) {
	d := newData(t, `
-- hiera.yaml --
version: 5
hierarchy:
  - {name: a, lookup_key: vault, options: {confine_to_keys: ['^vault_']}}
  - {name: b, data_hash: hocon_data, path: b.conf}
  - {name: c, path: c.yaml}
-- data/b.conf --
in_hocon = 1
-- data/c.yaml --
k: 1
vault_k: placeholder
`, Layout{}, Options{})
	s := d.Session(trace.Untracked, testHost(func([]value.Value) value.Value { return opaque }))
	expect(t, s, variables{}, "vault_k", "unknown", "in_hocon", "unknown", "k", "1", "other", "not found")
	if s.Required(d.Key("other")) != nil {
		t.Error("neither backend can have this key")
	}
}

func TestHiera3(t *testing.T) {
	d := newData(t, `
-- config/hiera.yaml --
:backends: [yaml, json]
:yaml:
  :datadir: /etc/puppetlabs/code/environments/%{::environment}/hieradata
:hierarchy: ["%{calling_class_path}", common]
:merge_behavior: deeper
-- hieradata/app/web.yaml --
h: {a: [1]}
-- hieradata/extra.yaml --
h: {extra: 1}
-- hieradata/common.yaml --
h: {a: [2], b: 2}
-- hieradata/common.json --
{"h": {"c": 3}}
-- modules/m/hiera.yaml --
version: 5
-- modules/m/data/common.yaml --
m::k: module
`, Layout{Global: "config/hiera.yaml"}, Options{})
	for _, test := range []struct {
		key     string
		request Request
		want    string
	}{
		{"h", Request{Merge: Hash}, "{'c' => 3, 'a' => [1], 'b' => 2}"},
		{"h", Request{Merge: Hash, Legacy: true}, "{'c' => 3, 'a' => [2, 1], 'b' => 2}"},
		{"h", Request{Merge: First, Legacy: true, Order: []string{"extra"}}, "{'extra' => 1}"},
		{"m::k", Request{}, "'module'"},
		{"m::k", Request{Merge: First, Legacy: true}, "not found"},
	} {
		if got := show(d.Session(trace.Untracked, nil).Lookup(variables{"environment": value.Str("production")}, d.Key(test.key), test.request)); got != test.want {
			t.Errorf("%s with %+v: got %s, want %s", test.key, test.request, got, test.want)
		}
	}
}

func TestLenient(t *testing.T) {
	archive := "-- hiera.yaml --\nversion: 5\nhierarchy: [{name: a, paths: [a.yaml, b.yaml]}]\n-- data/a.yaml --\ntext\n-- data/b.yaml --\nk: <%{nope}>"
	expect(t, newData(t, archive, Layout{Lenient: true}, Options{}).Session(trace.Untracked, nil), variables{}, "k", "'<>'")
	expect(t, newData(t, archive, Layout{}, Options{}).Session(trace.Untracked, nil), variables{}, "k", "data/a.yaml:1:1: the file holds a string")
}

func TestLimits(t *testing.T) {
	var data strings.Builder
	for i := range 300 {
		fmt.Fprintf(&data, "text%d: \"%%{lookup('text%d')}%%{lookup('text%[2]d')}\"\n", i+1, i)
		fmt.Fprintf(&data, "list%d: [\"%%{alias('list%d')}\", \"%%{alias('list%[2]d')}\"]\n", i+1, i)
	}
	archive := "-- hiera.yaml --\nversion: 5\nhierarchy: [{name: a, glob: '%{g}'}]\n-- data/a --\ntext0: " + strings.Repeat("x", 1<<16) + "\n" + data.String()
	for key, glob := range map[string]string{"text40": "a", "list40": "a", "list300": "a", "text0": strings.Repeat("{a,b}", 40)} {
		d := newData(t, archive, Layout{}, Options{})
		if _, err := d.Session(trace.Untracked, nil).Lookup(variables{"g": value.Str(glob)}, d.Key(key), Request{}); !limit.Passed(err) {
			t.Errorf("%s: got %v", key, err)
		}
	}
}

func TestPlace(t *testing.T) {
	d := newData(t, `
-- hiera.yaml --
version: 5
hierarchy:
  - {name: Node, paths: ["nodes/%{trusted.certname}.yaml", "%{facts.domain}/host/%{::hostname}.yaml"]}
  - {name: Role, path: "%{role}.yaml"}
  - {name: Environment, path: "env/%{environment}.yaml"}
  - {name: Teams, datadir: teams, glob: "**/*.{yaml,yml}"}
  - {name: Common, path: common.yaml}
`, Layout{}, Options{})
	for name, want := range map[string]string{
		"data/nodes/a.example.com.yaml": "Node 1", "data/example.com/host/a.yaml": "Node 1", "data/web.yaml": "Role 2", "data/a/b.yaml": "Role 2",
		"data/common.yaml": "Common 3", "data/env/test.yaml": "Environment 3", "teams/a/b.yml": "Teams 3", "data/common.yml": "", "common.yaml": "",
	} {
		got := ""
		if p, ok := d.Place(name); ok {
			got = fmt.Sprint(p.Level.Name, " ", p.Reach)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func FuzzInterpolation(f *testing.F) {
	for _, seed := range []string{"a%{role}b", "%{alias('k')}", `%{lookup("other.0")}%{literal('%')}{`, "%{scope('text')}", `%{'a'."b".1}`, "ENC[PKCS7,QQ==]%{"} {
		f.Add(seed)
	}
	d := newData(f, site, Layout{}, Options{})
	f.Fuzz(func(t *testing.T, text string) {
		in := interpolator{query: &query{Session: d.Session(trace.Untracked, testHost(nil)), scope: variables{"text": value.Str(text)}}, functions: true, decrypts: true}
		v, err := in.value(value.Str(text))
		if !strings.Contains(text, "%{") && !IsEncrypted(text) && (err != nil || !value.Identical(v, value.Str(text))) {
			t.Errorf("text without interpolation became %s", show(Answer{Value: v}, err))
		}
		if len(in.active) > 0 {
			t.Errorf("%v are still active", in.active)
		}
	})
}

// BenchmarkCompile makes the lookups of a typical catalog: 1,000 that miss and 260 that hit, in 20 modules.
func BenchmarkCompile(b *testing.B) {
	archive := site
	names := []string{}
	for m := range 20 {
		archive += fmt.Sprintf("-- modules/m%d/hiera.yaml --\nversion: 5\nhierarchy:\n  - {name: a, paths: ['%%{facts.os}.yaml', common.yaml]}\n-- modules/m%[1]d/data/common.yaml --\n", m)
		for k := range 63 {
			names = append(names, fmt.Sprintf("m%d::p%d", m, k))
			if k < 13 {
				archive += names[len(names)-1] + ": 1\n"
			}
		}
	}
	d := newData(b, archive, Layout{}, Options{})
	scope := node(value.Str("db"))
	scope["facts"] = value.NewHash(value.Entry{Key: value.Str("os"), Value: value.Str("Debian")})
	var keys []*Key
	for _, name := range names {
		keys = append(keys, d.Key(name))
	}
	for b.Loop() {
		s := d.Session(new(trace.Set), nil)
		for _, key := range keys {
			if _, err := s.Lookup(scope, key, Request{}); err != nil {
				b.Fatal(err)
			}
		}
	}
}

// BenchmarkManyKeys loads one file and looks up each of its keys. The time for a key must not grow with their number.
func BenchmarkManyKeys(b *testing.B) {
	for _, count := range []int{1_000, 10_000, 100_000} {
		var data, options strings.Builder
		names := make([]string, count)
		for i := range names {
			names[i] = fmt.Sprintf("m%d::p%d", i%100, i)
			switch i % 10 {
			case 0:
				fmt.Fprintf(&options, "  %s: {merge: deep}\n", names[i])
				fmt.Fprintf(&data, "%s: {a: [1]}\n", names[i])
			case 1:
				fmt.Fprintf(&data, "%s: \"%%{alias('%s')}\"\n", names[i], names[i-1])
			default:
				fmt.Fprintf(&data, "%s: text\n", names[i])
			}
		}
		archive := "-- hiera.yaml --\nversion: 5\n-- data/common.yaml --\nlookup_options:\n" + options.String() + data.String()
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				d := newData(b, archive, Layout{}, Options{})
				s := d.Session(new(trace.Set), nil)
				for _, name := range names {
					if answer, err := s.Lookup(variables{}, d.Key(name), Request{}); answer.Value == nil {
						b.Fatal(name, err)
					}
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*count), "ns/key")
		})
	}
}
