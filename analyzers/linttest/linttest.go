// Package linttest runs checks on small repos, each kept as a txtar archive.
//
// A line that should have findings says so in a comment: "# want RULE", with one "want RULE" for each,
// and optionally a regular expression in backquotes that the message must match. In a template the
// comment is "<%# want RULE %>". Missing and surplus findings both fail, so every unmarked line is a
// test for false alarms. Marks are removed before the run. A file NAME.fixed is what NAME must be
// after all its fixes, safe or not.
//
// The nodes are the files facts/NAME.json, or else one Debian node called node.example.com. A repo
// with data/ and no hiera.yaml gets the levels nodes/CERTNAME.yaml, os/FAMILY.yaml and common.yaml.
// A line "puppet 7" in the archive's comment selects that version. A line "a node for each case" gives
// each file modules/cases/manifests/NAME.pp a Debian node NAME.example.com that includes cases::NAME. A line
// "the whole fleet" says that there are no other nodes. With a line "real modules" the modules of $PUPPET_REFERENCE are on
// the module path, and the archive is skipped without them.
package linttest

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/tools/txtar"

	"puppet-impact/analyzers"
	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/puppet/inventory"
	"puppet-impact/rules"
)

const (
	defaultHiera = `version: 5
hierarchy:
  - {name: Node, path: "nodes/%{trusted.certname}.yaml"}
  - {name: OS, path: "os/%{facts.os.family}.yaml"}
  - {name: Common, path: common.yaml}
`
	defaultFacts = `{"kernel": "Linux",
  "os": {"family": "Debian", "name": "Debian", "release": {"full": "12.5", "major": "12"}},
  "networking": {"fqdn": "node.example.com", "hostname": "node", "domain": "example.com"}}`
)

// WholeFleet is the name of a file that, if a Repo has it, says that the nodes are the whole fleet.
const WholeFleet = ".whole-fleet"

// Repo is a repo in memory: the text of each file. A name that ends with a slash is an empty folder.
type Repo map[string]string

// Files returns the repo that holds the files. Of two with one name the later counts.
func Files(list ...txtar.File) Repo {
	repo := Repo{}
	for _, file := range list {
		repo[file.Name] = string(file.Data)
	}
	return repo
}

// Open returns the repo as the rules see it, and its nodes.
func (r Repo) Open(tb testing.TB, config environment.Config) (*analyzers.Repo, []*inventory.Node) {
	tb.Helper()
	system := fstest.MapFS{}
	facts := map[string]string{}
	for name, text := range r {
		if certname, ok := strings.CutPrefix(name, "facts/"); ok {
			facts[strings.TrimSuffix(certname, ".json")] = text
			continue
		}
		if dir, ok := strings.CutSuffix(name, "/"); ok {
			system[dir] = &fstest.MapFile{Mode: fs.ModeDir}
			continue
		}
		system[name] = &fstest.MapFile{Data: []byte(text)}
		if _, ok := r["hiera.yaml"]; !ok && strings.HasPrefix(name, "data/") {
			system["hiera.yaml"] = &fstest.MapFile{Data: []byte(defaultHiera)}
		}
	}
	if len(facts) == 0 {
		facts["node.example.com"] = defaultFacts
	}
	var nodes []*inventory.Node
	for _, name := range slices.Sorted(maps.Keys(facts)) {
		hash, err := datafile.DecodeJSON(name, facts[name], datafile.Options{})
		if err != nil {
			tb.Fatal(err)
		}
		nodes = append(nodes, &inventory.Node{Name: name, Facts: hash.(*value.Hash), Extensions: value.NewHash()})
	}
	env := environment.New(files.NewTree(new(files.Store), system, files.Access{Folders: config.BaseModulePath}), config)
	return analyzers.NewRepo(env, compiler.New(env, compiler.Options{})), nodes
}

// Lint runs checks on the repo and all its nodes, even those checks that are off by default.
func (r Repo) Lint(tb testing.TB, config environment.Config, checks ...*analyzers.Check) *analyzers.Result {
	tb.Helper()
	return r.Observe(tb, config, checks...).Finish()
}

// Observe is Lint without the end of the run.
func (r Repo) Observe(tb testing.TB, config environment.Config, checks ...*analyzers.Check) *analyzers.Run {
	tb.Helper()
	options := analyzers.Options{EveryPlace: true, Severity: func(id string, standard rules.Severity) rules.Severity {
		if slices.ContainsFunc(checks, func(c *analyzers.Check) bool { return c.ID == id && c.Severity == rules.Off }) {
			return rules.Warning
		}
		return standard
	}}
	repo, nodes := r.Open(tb, config)
	_, repo.WholeFleet = r[WholeFleet]
	run, err := analyzers.StartContext(tb.Context(), repo, checks, options)
	if err != nil {
		tb.Fatal(err)
	}
	for _, node := range nodes {
		run.Observe(node, repo.Compiler.Compile(tb.Context(), node), nil)
	}
	return run
}

// Run tests checks on each archive in the calling package's testdata folder.
func Run(t *testing.T, checks ...*analyzers.Check) {
	archives, _ := filepath.Glob("testdata/*.txtar") // the pattern is well formed
	if len(archives) == 0 {
		t.Fatal("there is no testdata/*.txtar")
	}
	for _, name := range archives {
		t.Run(strings.TrimSuffix(filepath.Base(name), ".txtar"), func(t *testing.T) {
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			var config environment.Config
			repo := Files(archive.Files...)
			comment := strings.Split(string(archive.Comment), "\n")
			if slices.Contains(comment, "puppet 7") {
				config.PuppetVersion = 7
			}
			if slices.Contains(comment, "a node for each case") {
				repo.addCaseNodes()
			}
			if slices.Contains(comment, "real modules") {
				if os.Getenv("PUPPET_REFERENCE") == "" {
					t.Skip("$PUPPET_REFERENCE is not set")
				}
				config.BaseModulePath = []string{filepath.ToSlash(filepath.Join(os.Getenv("PUPPET_REFERENCE"), "modules8"))}
			}
			if slices.Contains(comment, "the whole fleet") {
				repo[WholeFleet] = ""
			}
			fixed := repo.takeFixed()
			wanted := repo.takeMarks()
			findings := repo.Lint(t, config, checks...).Findings
			compare(t, findings, wanted)
			repo.compareFixed(t, findings, fixed)
		})
	}
}

func (r Repo) addCaseNodes() {
	for _, file := range slices.Collect(maps.Keys(r)) {
		if path.Dir(file) == "modules/cases/manifests" {
			name := strings.TrimSuffix(path.Base(file), ".pp")
			r["facts/"+name+".example.com.json"] = strings.ReplaceAll(defaultFacts, `"node`, `"`+name)
		}
	}
	r["manifests/site.pp"] += `node default { include "cases::${trusted['hostname']}" }`
}

type want struct {
	place   string
	message *regexp.Regexp
}

var (
	markComment = regexp.MustCompile(`<%# want .*?%>| *# want [^\r]*`)
	mark        = regexp.MustCompile("want (\\S+)(?: `([^`]*)`)?")
)

func place(file string, line int, rule string) string {
	return fmt.Sprintf("%s:%d: %s", file, line, rule)
}

func (r Repo) takeMarks() (wanted []want) {
	for _, name := range slices.Sorted(maps.Keys(r)) {
		lines := strings.Split(r[name], "\n")
		for i, line := range lines {
			for _, m := range mark.FindAllStringSubmatch(markComment.FindString(line), -1) {
				wanted = append(wanted, want{place(name, i+1, m[1]), regexp.MustCompile(m[2])})
			}
			lines[i] = markComment.ReplaceAllString(line, "")
		}
		r[name] = strings.Join(lines, "\n")
	}
	return wanted
}

func (r Repo) takeFixed() Repo {
	fixed := Repo{}
	for name, text := range r {
		if path.Ext(name) == ".fixed" {
			fixed[strings.TrimSuffix(name, ".fixed")] = text
			delete(r, name)
		}
	}
	return fixed
}

func compare(t *testing.T, findings []rules.Finding, wanted []want) {
	for _, f := range findings {
		here := place(f.File, max(f.Line, 1), f.Rule)
		i := slices.IndexFunc(wanted, func(w want) bool { return w.place == here && w.message.MatchString(f.Message+"; "+f.Remedy) })
		if i < 0 {
			t.Errorf("surplus %s: %s; %s\n%s", here, f.Message, f.Remedy, f.Excerpt)
			continue
		}
		wanted = slices.Delete(wanted, i, i+1)
	}
	for _, w := range wanted {
		t.Errorf("missing %s %s", w.place, w.message)
	}
}

func (r Repo) compareFixed(t *testing.T, findings []rules.Finding, fixed Repo) {
	var fixes []rules.Fix
	for _, f := range findings {
		fixes = append(fixes, f.Fixes[:min(1, len(f.Fixes))]...)
	}
	texts, _ := analyzers.Apply(fixes, func(name string) string { return r[name] })
	for name, want := range fixed {
		if texts[name] != want {
			t.Errorf("%s is fixed to\n%s\nwant\n%s", name, texts[name], want)
		}
	}
}
