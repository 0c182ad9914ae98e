package fleet_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"golang.org/x/text/encoding/unicode"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/puppet/inventory"
	"puppet-impact/internal/source/fleet"
)

func TestMain(m *testing.M) {
	// The test binary doubles as an ENC.
	if len(os.Args) == 3 && os.Args[1] == "classify" {
		if os.Args[2] == "unknown" {
			fmt.Fprintln(os.Stderr, "token=canary")
			os.Exit(1)
		}
		fmt.Printf("classes: [%s]\n", os.Args[2])
		return
	}
	m.Run()
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func asJSON(v value.Value) string { return string(datafile.JSONWriter{}.Append(nil, v)) }

func folderOf(namesAndContents ...string) fstest.MapFS {
	system := fstest.MapFS{}
	for i := 0; i < len(namesAndContents); i += 2 {
		system[namesAndContents[i]] = &fstest.MapFile{Data: []byte(namesAndContents[i+1])}
	}
	return system
}

func export(name, content string) string {
	var out bytes.Buffer
	compressed := gzip.NewWriter(&out)
	archive := tar.NewWriter(compressed)
	if err := archive.AddFS(folderOf(name, content, "puppetdb-bak/export-metadata.json", "{}")); err != nil || archive.Close() != nil || compressed.Close() != nil {
		panic(err)
	}
	return out.String()
}

func TestForms(t *testing.T) {
	const (
		facts   = `"kernel": "Linux", "n": 2`
		trusted = `"trusted": {"certname": "a.test", "extensions": {"pp_role": "web"}}`
		rows    = `[{"certname": "a.test", "name": "kernel", "value": "Linux"}, {"certname": "a.test", "name": "n", "value": 2},
			{"certname": "a.test", "name": "trusted", "value": {"extensions": {"pp_role": "web"}}}]`
		plain   = "{" + facts + ", " + trusted + "}"
		wrapped = `{"certname": "a.test", "values": ` + plain + "}"
	)
	for form, file := range map[string][2]string{
		"facter":          {"a.test.json", plain},
		"named by a fact": {"facts.json", plain},
		"standard input":  {"standard input", plain},
		"byte order mark": {"a.test.json", "\ufeff" + plain + "\r\n"},
		"UTF-16":          {"a.test.json", must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain))},
		"puppet facts":    {"out.json", `{"name": "a.test", "timestamp": "x", "values": ` + plain + "}"},
		"fact cache":      {"a.test.yaml", "--- !ruby/object:Puppet::Node::Facts\nname: a.test\nvalues: " + plain + "\ntimestamp: 2024-01-01 00:00:00.0 +00:00\n"},
		"node cache":      {"a.test.yaml", "--- !ruby/object:Puppet::Node\nname: a.test\nfacts: !ruby/object:Puppet::Node::Facts\n  values: " + plain},
		"onceover":        {"a.test.json", `{"name": "localhost", "values": {` + facts + `}, "trusted": {"pp_role": "web"}}`},
		"inventory":       {"all.json", `[{"certname": "a.test", "facts": {` + facts + "}, " + trusted + "}]"},
		"factsets":        {"all.json", `[{"certname": "a.test", "facts": {"data": ` + rows + "}}]"},
		"rows":            {"all.json", rows},
		"export":          {"db.tgz", export("puppetdb-bak/facts/0a1b.json", wrapped)},
	} {
		t.Run(form, func(t *testing.T) {
			node := must(must(fleet.FromFile(file[0], []byte(file[1]))).Load(t.Context(), "a.test"))
			if got := asJSON(node.Facts) + asJSON(node.Extensions); got != `{"kernel":"Linux","n":2}{"pp_role":"web"}` {
				t.Error(got)
			}
		})
	}
}

func TestFolder(t *testing.T) {
	system := folderOf("b.test.yml", "name: b\nlist: [~]\ndb_password: canary", "a.test.json", `{"name": "a.test", "values": {"a": 1}}`, "README.md", "", "._a.json", "")
	source := must(fleet.FromFolder(system, "facts"))
	if got := strings.Join(source.Names(), " "); got != "a.test b.test" || must(source.Load(t.Context(), "a.test")).Name != "a.test" {
		t.Errorf("the nodes are %s, and each must be named after its file", got)
	}
	if got := asJSON(must(source.Load(t.Context(), "b.test")).Facts); got != `{"name":"b","list":[""],"db_password":"(sensitive)"}` {
		t.Error(got)
	}
	before := source.Identity(t.Context(), "b.test")
	system["b.test.yml"].Data = []byte("name: c")
	if source.Identity(t.Context(), "b.test") == before {
		t.Error("other facts have the same identity")
	}
}

func TestBadFacts(t *testing.T) {
	for content, want := range map[string]string{
		"":                            "holds no facts",
		"{}":                          "holds no facts",
		"[]":                          "holds no node",
		"kernel => Linux":             "holds no facts",
		`{"kernel": `:                 "fix the file",
		`{"kernel": "Linux"}`:         "does not say whose",
		`[{"fqdn":"a"},{"fqdn":"a"}]`: "there twice",
		"\x1f\x8b cut":                "puppet db export",
	} {
		if _, err := fleet.FromFile("input", []byte(content)); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "input") {
			t.Errorf("%q gives %v, want %q", content, err, want)
		}
	}
	if _, err := fleet.FromFolder(folderOf("a.json", "", "a.yaml", ""), "facts"); err == nil {
		t.Error("two files for one node were accepted")
	}
}

func TestOverrides(t *testing.T) {
	node := must(must(fleet.FromFile("a.yaml", []byte("os: {release: {major: '11'}, name: Debian}\nosfamily: Debian\nis_virtual: true"))).Load(t.Context(), "a"))
	var overrides []fleet.Override
	for _, assignment := range []string{"os.release.major=12", "is_virtual=false", "new.list=[a, 1]", "trusted.extensions.pp_role=db"} {
		overrides = append(overrides, must(fleet.ParseOverride(assignment)))
	}
	changed := fleet.ApplyOverrides(node.WithoutLegacyFacts(), overrides)
	if got := asJSON(changed.Facts) + asJSON(changed.Extensions); got != `{"os":{"release":{"major":"12"},"name":"Debian"},"is_virtual":false,"new":{"list":["a",1]}}{"pp_role":"db"}` {
		t.Error(got)
	}
	if node.Facts.Field("is_virtual") != value.True {
		t.Error("the original node changed")
	}
	for _, assignment := range []string{"os", "=1", "os..a=1", "trusted.certname=x"} {
		if _, err := fleet.ParseOverride(assignment); err == nil {
			t.Errorf("%q was accepted", assignment)
		}
	}
}

func nodesNamed(names ...string) fleet.Source {
	var nodes []*inventory.Node
	for _, name := range names {
		nodes = append(nodes, fleet.NewNode(name, value.EmptyHash))
	}
	return must(fleet.FromNodes(nodes, "facts"))
}

func TestENCAnswers(t *testing.T) {
	enc := must(fleet.FolderENC(folderOf(
		"a.yaml", "classes:\n  base:\n  ntp: {servers: [x]}\n  empty: {}\nparameters: {site: ams}\nenvironment: staging",
		"default.yaml", ":classes: [base]\n:parameters:",
		"bad.yaml", "classes: {ntp: 3}",
	), "enc"))
	source := fleet.Classified(nodesNamed("a", "b", "bad"), enc)
	a := must(source.Load(t.Context(), "a"))
	b := must(source.Load(t.Context(), "b"))
	if len(a.Classes) != 3 || a.Classes[0].Parameters != nil || asJSON(a.Classes[1].Parameters) != `{"servers":["x"]}` || a.Classes[2].Parameters != nil ||
		asJSON(a.Parameters) != `{"site":"ams"}` || a.Environment != "staging" {
		t.Errorf("a is %+v", a.Classification)
	}
	if len(b.Classes) != 1 || b.Classes[0].Name != "base" || source.Identity(t.Context(), "a") == source.Identity(t.Context(), "b") {
		t.Errorf("b is %+v, with identity %s", b.Classification, source.Identity(t.Context(), "b"))
	}
	if _, err := source.Load(t.Context(), "bad"); err == nil || !strings.Contains(err.Error(), "enc/bad.yaml") {
		t.Errorf("got %v", err)
	}
}

func TestENCCommand(t *testing.T) {
	source := fleet.Classified(nodesNamed("web", "unknown"), fleet.CommandENC(must(os.Executable())+" classify", t.TempDir()))
	if node := must(source.Load(t.Context(), "web")); node.Classes[0].Name != "web" {
		t.Errorf("got %+v", node.Classes)
	}
	if _, err := source.Load(t.Context(), "unknown"); err == nil || strings.Contains(err.Error(), "canary") || !strings.Contains(err.Error(), "exit status 1") {
		t.Errorf("got %v", err)
	}
}

func TestFileOfAnotherNodeOrOfNoFacts(t *testing.T) {
	const sound = `{"kernel": "Linux", "networking": {"fqdn": "a.test"}}`
	for _, c := range []struct{ file, content, want string }{
		{"web.json", `{"kernel": "Linux", "clientcert": "web.test"}`, "holds the facts of web.test; rename it"},
		{"db.test.json", `{"kernel": "Linux", "trusted": {"certname": "web.test"}}`, "holds the facts of web.test"},
		{"db.test.json", `{"name": "web.test", "values": {"kernel": "Linux"}}`, "holds the facts of web.test"},
		{"web.json", `{"networking": {"fqdn": "web.test"}}`, "add that as the fact clientcert"},
		{"WEB.test.json", `{"fqdn": "web.test"}`, "rename it to web.test.json"},
		{"db.test.json", `{"error": "No information is known", "path": "/pdb"}`, "an error reply"},
		{"db.test.json", `{"name": "db.test", "resources": []}`, "a catalog"},
		{"db.test.yaml", `classes: [base]`, "an ENC's answer"},
		{"db.test.json", `{"certname": "db.test", "facts": {}}`, "holds no facts"},
		{"db.test.json", `{"anything": "else"}`, "unlike the files beside it"},
		{"i-0a1b.json", `{"networking": {"fqdn": "ip-10-0-0-1.internal"}}`, ""},
		{"web.json", `{"clientcert": "web", "networking": {"fqdn": "web.test"}}`, ""},
	} {
		source := must(fleet.FromFolder(folderOf("a.test.json", sound, c.file, c.content), "facts"))
		_, err := source.Load(t.Context(), strings.TrimSuffix(c.file, path.Ext(c.file)))
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s with %s gives %v, want %q", c.file, c.content, err, c.want)
		}
	}
	factSets := must(fleet.FromFolder(folderOf("Debian-12.json", `{"clientcert": "box.test", "kernel": "Linux"}`), "spec/factsets"))
	if _, err := factSets.Load(t.Context(), "Debian-12"); err != nil {
		t.Error(err)
	}
}

func TestTrustedIsKnownOnlyIfTheFactsCarryIt(t *testing.T) {
	for trusted, want := range map[string]string{
		`"other": 1`:                                    "true false",
		`"trusted": {"certname": "a"}`:                  "true false",
		`"trusted": {"extensions": {}}`:                 "false false",
		`"trusted": {"extensions": {}, "external": {}}`: "false true",
	} {
		node := must(must(fleet.FromFile("a.json", []byte(`{"kernel": "Linux", `+trusted+"}"))).Load(t.Context(), "a"))
		if got := fmt.Sprint(node.ExtensionsUnknown, node.External != nil); got != want {
			t.Errorf("%s gives %s, want %s", trusted, got, want)
		}
	}
}

func TestEachNodeOfAReplyHasItsOwnIdentity(t *testing.T) {
	reply := func(kernel string) fleet.Source {
		return must(fleet.FromFile("all.json", []byte(`[{"certname": "a", "facts": {"kernel": "Linux"}}, {"certname": "b", "facts": {"kernel": "`+kernel+`"}}]`)))
	}
	if reply("x").Identity(t.Context(), "a") != reply("y").Identity(t.Context(), "a") || reply("x").Identity(t.Context(), "b") == reply("y").Identity(t.Context(), "b") {
		t.Error("an identity must change with its own node only")
	}
}

// BenchmarkFolder reports the cost of one node with some 30 kB of facts.
func BenchmarkFolder(b *testing.B) {
	var mounts []string
	for i := range 150 {
		mounts = append(mounts, fmt.Sprintf(`"/mnt/%d": {"available": "1.2 GiB", "available_bytes": %[1]d00000, "capacity": "12%%", "device": "/dev/sda%[1]d", "filesystem": "ext4", "options": ["rw", "relatime", "nosuid"], "size": "2 GiB"}`, i+1))
	}
	dir := b.TempDir()
	cache := b.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "a.json"), []byte(`{"kernel": "Linux", "mountpoints": {`+strings.Join(mounts, ",")+"}}"), 0o600); err != nil {
		b.Fatal(err)
	}
	// The digest of a file that has just been written is not kept.
	time.Sleep(4 * time.Second)
	first := fleet.NewLocalFolder(dir, cache)
	first.Digest("a.json")
	first.Save()
	cold := must(fleet.FromFolder(os.DirFS(dir), "facts"))
	warm := must(fleet.FromFolder(fleet.NewLocalFolder(dir, cache), "facts"))
	for name, work := range map[string]func(){
		"load":          func() { must(cold.Load(b.Context(), "a")) },
		"identity":      func() { cold.Identity(b.Context(), "a") },
		"kept identity": func() { warm.Identity(b.Context(), "a") },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				work()
			}
		})
	}
}

func TestENCOfTheBase(t *testing.T) {
	enc := must(fleet.FolderENC(folderOf("old.test.yaml", "classes: [base]", "short.yaml", "{}"), "enc"))
	classify := func(name string, others ...string) (*inventory.Node, error) {
		return fleet.Classified(nodesNamed(name), fleet.AllowingNewNodes(enc, others)).Load(t.Context(), name)
	}
	if node, err := classify("new.test", "old.test"); err != nil || node.Classes != nil {
		t.Errorf("a new node is %+v, %v", node, err)
	}
	if _, err := classify("new.test", "other.test"); err == nil {
		t.Error("an ENC that knows no node passes for one that gives no classes")
	}
	if _, err := classify("short.test", "old.test"); err == nil || !strings.Contains(err.Error(), "rename it to short.test.yaml") {
		t.Errorf("an answer under a short name gives %v", err)
	}
}
