package hierasim

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
)

// filteringFS stores data/locked.yaml through a git filter.
type filteringFS struct {
	fstest.MapFS
	identity string
}

func (f filteringFS) Open(name string) (fs.File, error) {
	if name == "data/locked.yaml" {
		return nil, &files.FilteredError{Path: name, Filter: "git-crypt", Identity: f.identity}
	}
	return f.MapFS.Open(name)
}

// layered is a repo with a Hiera level under test between data/high.yaml and data/low.yaml.
type layered struct {
	level, low, identity string
	mounts               []files.Mount
	options              Options
}

func (l layered) session() *Session {
	archive := txtar.Parse([]byte(`
-- hiera.yaml --
version: 5
hierarchy:
  - {name: high, path: high.yaml}
  - {name: tested, ` + l.level + `}
  - {name: low, path: low.yaml}
-- .gitignore --
/data/ignored.yaml
/data/teams/ignored.yaml
-- data/locked.yaml --
-- data/teams/a.yaml --
-- data/high.yaml --
lookup_options: {merged: {merge: hash}}
above: 1
merged: {a: 1}
uses: "<%{lookup('hidden')}>"
-- data/low.yaml --
below: 2
` + l.low))
	repo := fstest.MapFS{"data/link.yaml": {Mode: fs.ModeSymlink, Data: []byte("/srv/linked/a.yaml")}}
	for _, file := range archive.Files {
		repo[file.Name] = &fstest.MapFile{Data: file.Data}
	}
	tree := files.NewTree(new(files.Store), filteringFS{repo, "1" + l.identity}, files.Access{Mounts: l.mounts})
	return dataIn(tree, Layout{}, l.options).Session(new(trace.Set), testHost(func([]value.Value) value.Value { return opaque }))
}

func ask(t *testing.T, s *Session, scope Scope, key string) Answer {
	t.Helper()
	answer, err := s.Lookup(scope, s.data.Key(key), Request{})
	if err != nil {
		t.Fatal(err)
	}
	return answer
}

func originOf(t *testing.T, s *Session, key string) value.Digest {
	t.Helper()
	return value.DigestOf("", ask(t, s, variables{"role": opaque}, key).Value)
}

const privateLevel = "datadir: /srv/hiera, path: a.yaml"

// absentLevels gives each kind of absent source, and how it is named.
var absentLevels = map[string]string{
	privateLevel:                          "Hiera data in /srv/hiera",
	"datadir: /srv/hiera, glob: '*.yaml'": "Hiera data in /srv/hiera",
	"datadir: private, path: a.yaml":      "Hiera data in private",
	"path: secrets/a.yaml":                "Hiera data in data/secrets",
	"path: ignored.yaml":                  "Hiera data in data/ignored.yaml",
	"glob: 'teams/*.yaml'":                "Hiera data in data/teams/ignored.yaml",
	"path: link.yaml":                     "Hiera data in /srv/linked",
	"path: locked.yaml":                   "Hiera data in data/locked.yaml",
	"lookup_key: vault":                   "Hiera backend vault",
}

func TestAbsentDataWithoutAList(t *testing.T) {
	for level, what := range absentLevels {
		t.Run(level, func(t *testing.T) {
			s := layered{level: level, options: Options{Stubs: map[string]value.Value{"stubbed": value.Int(3)}}}.session()
			expect(t, s, variables{}, "stubbed", "3")
			if causes := s.AbsentData(); causes != nil {
				t.Errorf("no data can change a stub, but got %v", causes)
			}
			expect(t, s, variables{}, "hidden", "not found")
			if causes := s.AbsentData(); len(causes) != 1 || causes[0].What != what {
				t.Errorf("got %v, want %s", causes, what)
			}
			expect(t, s, variables{}, "above", "1", "below", "2", "uses", "<(unknown: key hidden)>")
			if u, ok := s.Required(s.data.Key("hidden")).(*value.Unknown); !ok || u.Cause.Setting.Key != "hidden" {
				t.Errorf("got %v", u)
			}
		})
	}
}

func TestAbsentDataWithAList(t *testing.T) {
	for level := range absentLevels {
		t.Run(level, func(t *testing.T) {
			s := layered{level: level, options: Options{AbsentKeys: []string{"above", "below", "merged", "only"}}}.session()
			expect(t, s, variables{}, "hidden", "not found", "above", "1", "below", "unknown", "merged", "unknown", "only", "unknown", "uses", "'<>'")
			if ask(t, s, variables{}, "above").Unsure || !ask(t, s, variables{}, "below").Unsure {
				t.Error("the caller's default counts where absent data may have a null")
			}
			if s.AbsentData() != nil || s.Required(s.data.Key("hidden")) != nil {
				t.Error("a key that is not listed cannot come from absent data")
			}
		})
	}
}

func TestMissingDataIsNotAbsent(t *testing.T) {
	for _, level := range []string{"datadir: dtaa, path: a.yaml", "path: '%{x}/a.yaml'", "path: secrets.yaml"} {
		s := layered{level: level}.session()
		expect(t, s, variables{}, "hidden", "not found")
		if s.AbsentData() != nil || s.Required(s.data.Key("hidden")) != nil {
			t.Errorf("%s passes for private data", level)
		}
	}
}

func TestOriginOfAListedKey(t *testing.T) {
	options := Options{AbsentKeys: []string{"k"}}
	before := layered{level: privateLevel, low: "k: 1", options: options}
	for name, after := range map[string]layered{
		"the value below": {level: privateLevel, low: "k: 2", options: options},
		"the path":        {level: "datadir: /srv/hiera, path: b.yaml", low: "k: 1", options: options},
	} {
		if originOf(t, before.session(), "k") == originOf(t, after.session(), "k") {
			t.Errorf("the origin does not follow %s", name)
		}
	}
	first := originOf(t, before.session(), "k")
	if first != originOf(t, before.session(), "k") {
		t.Error("the same data must give the same origin")
	}
}

func TestAbsentLookupOptions(t *testing.T) {
	s := layered{level: privateLevel, options: Options{AbsentKeys: []string{OptionsKey}}}.session()
	expect(t, s, variables{}, "above", "1")
	if len(s.AbsentData()) != 1 {
		t.Error("options that are not named could alter any key")
	}
	named := func(low string) *Session {
		return layered{level: privateLevel, low: low, options: Options{AbsentKeys: []string{OptionsKey + ".^ab"}}}.session()
	}
	s = named("")
	expect(t, s, variables{}, "above", "unknown", "below", "2", "absent", "not found")
	if s.AbsentData() != nil {
		t.Error("named options leave no guess")
	}
	if originOf(t, named("above: 2"), "above") == originOf(t, named("above: 3"), "above") {
		t.Error("the options may merge, so a shadowed value counts")
	}
}

func TestEditOfAFilteredFileIsANewAssumption(t *testing.T) {
	assumed := func(identity string) value.Digest {
		s := layered{level: "path: locked.yaml", identity: identity, options: Options{AbsentKeys: []string{}}}.session()
		expect(t, s, variables{}, "above", "1")
		return s.Assumed()[0].Origin
	}
	if first := assumed("a"); first != assumed("a") || first == assumed("b") {
		t.Error("the assumption must follow the content")
	}
}

func TestPrivateData(t *testing.T) {
	dir := filepath.ToSlash(t.TempDir())
	if err := os.WriteFile(dir+"/a.yaml", []byte("licence: ['canary%{::site}']\nlookup_options: {licence: {merge: unique}}"), 0o600); err != nil {
		t.Fatal(err)
	}
	s := layered{level: privateLevel, mounts: []files.Mount{{From: "/srv/hiera", To: dir}}}.session()
	expect(t, s, variables{"site": value.Str("a")}, "licence", value.Mask, "below", "2")
	if !ask(t, s, variables{"site": value.Str("a")}, "licence").Private || ask(t, s, variables{}, "below").Private || s.AbsentData() != nil {
		t.Error("mapped data is private, and is not absent")
	}
	keys, unlisted, err := s.data.PrivateKeys()
	if !slices.Equal(keys, []string{"licence", "licence %{::site}", "lookup_options.licence"}) || unlisted != nil || err != nil {
		t.Errorf("got %q, %q, %v", keys, unlisted, err)
	}
	for level := range absentLevels {
		if keys, unlisted, err := (layered{level: level}).session().data.PrivateKeys(); keys != nil || len(unlisted) != 1 || err != nil {
			t.Errorf("%s: got %q, %q, %v", level, keys, unlisted, err)
		}
	}
}

func TestMergedStubs(t *testing.T) {
	extra := value.NewHash(value.Entry{Key: value.Str("b"), Value: value.Int(2)})
	s := layered{level: "path: none.yaml", options: Options{MergedStubs: map[string]value.Value{"merged": extra, "above": extra, "new": extra}}}.session()
	expect(t, s, variables{}, "merged", "{'a' => 1, 'b' => 2}", "above", "{'b' => 2}", "new.b", "2")
}

func TestUnknownVariable(t *testing.T) {
	d := newData(t, site+"-- data/roles/odd.yaml --\nplain: text\nbad: :symbol", Layout{}, Options{})
	var reads trace.Set
	s := d.Session(&reads, nil)
	expect(t, s, node(opaque), "plain", "'text'", "bad", "not found")
	if len(s.Assumed()) != 1 {
		t.Errorf("the node is taken not to read the file that fails, but got %v", s.Assumed())
	}
	if k := ask(t, s, node(opaque), "k"); k.Unsure || value.PossibleKinds(k.Value) != value.KindsOf(value.KindString) {
		t.Error("every file has a string for k")
	}
	if only := ask(t, s, node(opaque), "web_only"); !only.Unsure || value.Identical(only.Or(value.True), only.Or(value.False)) {
		t.Error("the caller's default counts where the node may read no file with the key")
	}
	for _, input := range []trace.Input{{Kind: trace.Listing, Path: "data/roles"}, {Kind: trace.DataFile, Path: "data/roles/db.yaml"}, {Kind: trace.DataFile, Path: "data/roles/web.yaml"}} {
		if !reads.Has(d.tree.Inputs().ID(input)) {
			t.Errorf("%v is not in the trace", input)
		}
	}
}

func TestVariableThatIsNotSet(t *testing.T) {
	d := newData(t, site, Layout{}, Options{})
	s := d.Session(trace.Untracked, nil)
	expect(t, s, node(nil), "k", "common")
	if diff := cmp.Diff([]Variable{{"clientcert", true}, {"role", false}}, s.Variables()); diff != "" {
		t.Error(diff)
	}
	expect(t, s, node(value.Str("db")), "k", "db")
	if !s.Variables()[1].Set {
		t.Error("a variable that is set later counts")
	}
	if got := d.FilesOfVariable("role"); !slices.Equal(got, []string{"data/roles/db.yaml", "data/roles/web.yaml"}) {
		t.Errorf("got %q", got)
	}
	flat := strings.NewReplacer("roles/", "").Replace(site) + "-- data/nodes/n1.yaml --\n"
	if got := newData(t, flat, Layout{}, Options{}).FilesOfVariable("role"); !slices.Equal(got, []string{"data/db.yaml", "data/web.yaml"}) {
		t.Errorf("got %q", got)
	}
	s = newData(t, site, Layout{}, Options{UnknownVariables: []string{"role"}}).Session(trace.Untracked, nil)
	expect(t, s, node(nil), "k", "unknown", "plain", "text")
	expect(t, s, node(value.Str("db")), "k", "db")
}

func TestUnder(t *testing.T) {
	s := layered{level: "path: none.yaml", low: "ntp::b: 1\nntp::a::x: 2\nntp::bad: :symbol\nntpd::c: 3"}.session()
	got, err := s.Under(variables{}, "ntp::")
	if shown := show(Answer{Value: got}, err); shown != "{'ntp::a::x' => 2, 'ntp::b' => 1, 'ntp::bad' => (unknown: key ntp::bad)}" {
		t.Error(shown)
	}
	wasRead := func(input trace.Input) bool { return s.reads.Has(s.data.tree.Inputs().ID(input)) }
	if !slices.ContainsFunc(InputsOfKey("ntp::new::key"), wasRead) || slices.ContainsFunc(InputsOfKey("ntpd::new"), wasRead) {
		t.Error("exactly the new keys with the prefix must meet the trace")
	}
}

func TestGlobOrderOfTheServer(t *testing.T) {
	s := newData(t, `
-- hiera.yaml --
version: 5
hierarchy: [{name: a, glob: "**/*.{yaml,yml}"}]
-- data/a.yml --
both: a
one: a
-- data/b.yaml --
both: b
`, Layout{}, Options{}).Session(trace.Untracked, nil)
	expect(t, s, variables{}, "one", "'a'")
	if s.Assumed() != nil {
		t.Error("the order does not matter to a key of one file")
	}
	expect(t, s, variables{}, "both", "'a'")
	if len(s.Assumed()) != 1 {
		t.Error("JRuby reads b.yaml first")
	}
}

func TestEyamlOptionsAreAssumed(t *testing.T) {
	assumed := func(name, key string) value.Digest {
		d := newData(t, "-- hiera.yaml --\nversion: 5\nhierarchy: [{name: "+name+", lookup_key: eyaml_lookup_key, path: a, options: {pkcs7_private_key: "+key+"}}]\n"+
			"-- data/a --\nplain: '%{x}'\nsecret: ENC[PKCS7,QQ==]", Layout{}, Options{})
		s := d.Session(trace.Untracked, nil)
		expect(t, s, variables{"x": value.Str("x")}, "plain", "x")
		if s.Assumed() != nil {
			t.Error("a plain value needs no key")
		}
		if kinds := value.PossibleKinds(ask(t, s, variables{}, "secret").Value); kinds != value.KindsOf(value.KindString) {
			t.Errorf("an eyaml value is a String, but got kinds %b", kinds)
		}
		if s.Assumed()[0].Origin != d.Assumptions()[0].Origin {
			t.Error("the lookup assumes what the configuration does")
		}
		return s.Assumed()[0].Origin
	}
	if assumed("a", "/k") != assumed("b", "/k") || assumed("a", "/k") == assumed("a", "/other") {
		t.Error("the assumption must follow the options alone")
	}
}
