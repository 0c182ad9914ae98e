package differential

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/compile/compiler"

	"golang.org/x/tools/txtar"
)

var topic = flag.String("topic", "*", "the name of the one file of cases to use")

const (
	nodeName     = "n1.example.com"
	factsFile    = "facts/" + nodeName + ".json"
	defaultFacts = `{"kernel": "Linux", "os": {"family": "Debian", "name": "Debian", "release": {"major": "12", "full": "12.5"}},
		"networking": {"fqdn": "n1.example.com", "hostname": "n1", "domain": "example.com", "ip": "192.0.2.10"}}`
	resultMark = "=> "
	gapMark    = "!! "
	failure    = "error: "
)

// suite is one file of cases.
type suite struct {
	path    string
	archive *txtar.Archive
	cases   []*testCase
}

type testCase struct {
	suite *suite
	line  int
	// before holds the comments and blank lines above the case.
	before, code, recorded []string
	gap                    string
}

func loadSuites(t testing.TB) (suites []*suite) {
	t.Helper()
	paths, _ := filepath.Glob("../../../testdata/differential/" + *topic + ".txtar")
	if len(paths) == 0 {
		t.Fatalf("no file of cases is named %s", *topic)
	}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		s := &suite{path: path, archive: archive}
		s.parse()
		suites = append(suites, s)
	}
	return suites
}

// usesRealModules reports whether the cases call the modules of $PUPPET_REFERENCE, which are not in the project.
func (s *suite) usesRealModules() bool { return filepath.Base(s.path) == "real-modules.txtar" }

// version is the major version of the Puppet whose results the file holds.
func (s *suite) version() int {
	if filepath.Base(s.path) == "puppet7.txtar" {
		return 7
	}
	return 8
}

func (s *suite) minor() int {
	if s.version() == 7 {
		return 23
	}
	return 10
}

func (s *suite) release() value.Value {
	return value.Str(fmt.Sprintf("%d.%d.0", s.version(), s.minor()))
}

// agentFacts are those that scripts/puppet-catalogs adds, as an agent does.
func (s *suite) agentFacts() *value.Hash {
	return value.NewHash(
		value.Entry{Key: value.Str("clientversion"), Value: s.release()}, value.Entry{Key: value.Str("clientnoop"), Value: value.False})
}

// server states what scripts/puppet-catalogs tells Puppet of the server.
func (s *suite) server() compiler.Options {
	return compiler.Options{
		ServerFacts: map[string]value.Value{
			"servername": value.Str("puppet.example.com"), "serverip": value.Str("192.0.2.1"), "serverip6": value.Undef,
			"serverversion": s.release(),
		},
		ServerSettings: map[string]value.Value{"storeconfigs": value.False, "noop": value.False},
	}
}

func (s *suite) modulePath() []string {
	if !s.usesRealModules() {
		return nil
	}
	return []string{filepath.Join(os.Getenv("PUPPET_REFERENCE"), "modules"+strconv.Itoa(s.version()))}
}

func (s *suite) parse() {
	var before []string
	var last *testCase
	for i, line := range strings.Split(strings.TrimRight(string(s.archive.Comment), "\n"), "\n") {
		adjacent := last != nil && before == nil
		switch {
		case adjacent && strings.HasPrefix(line, resultMark):
			last.recorded = append(last.recorded, line[len(resultMark):])
		case adjacent && strings.HasPrefix(line, gapMark):
			last.gap = line
		case adjacent && line != "" && last.recorded == nil && !last.isExpression() && !strings.HasPrefix(line, "> "):
			last.code = append(last.code, line)
		case line == "" || line[0] == '#':
			before = append(before, line)
		default:
			last = &testCase{suite: s, line: i + 1, before: before, code: []string{line}}
			s.cases = append(s.cases, last)
			before = nil
		}
	}
}

func (s *suite) save() error {
	var lines []string
	for _, c := range s.cases {
		lines = slices.Concat(lines, c.before, c.code)
		for _, line := range c.recorded {
			lines = append(lines, resultMark+line)
		}
		if c.gap != "" {
			lines = append(lines, c.gap)
		}
	}
	s.archive.Comment = []byte(strings.Join(lines, "\n"))
	return os.WriteFile(s.path, txtar.Format(s.archive), 0o644)
}

func (c *testCase) isExpression() bool { return strings.HasPrefix(c.code[0], "> ") }

// checkout returns the environment in which the case compiles.
func (c *testCase) checkout(t *testing.T) fs.FS {
	t.Helper()
	manifest := strings.Join(c.code, "\n") + "\n"
	if c.isExpression() {
		manifest = "$case_result = if true { " + manifest[2:] + "}\nnotify { 'case result': message => $case_result }\n"
	}
	files := append(slices.Clone(c.suite.archive.Files), txtar.File{Name: "manifests/site.pp", Data: []byte(manifest)})
	if !slices.ContainsFunc(files, func(f txtar.File) bool { return f.Name == factsFile }) {
		files = append(files, txtar.File{Name: factsFile, Data: []byte(defaultFacts)})
	}
	checkout, err := txtar.FS(&txtar.Archive{Files: files})
	if err != nil {
		t.Fatal(err)
	}
	return checkout
}
