package differential

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"puppet-impact/internal/base/caching"
	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog/catjson"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/puppet/inventory"
	"puppet-impact/internal/source/fleet"
)

func TestAgreesWithPuppet(t *testing.T) {
	suites := loadSuites(t)
	if *record != "" {
		alike := map[string][]*suite{}
		for _, s := range suites {
			key := fmt.Sprint(s.version(), s.modulePath())
			alike[key] = append(alike[key], s)
		}
		for _, group := range alike {
			consultPuppet(t, group)
		}
	}
	for _, s := range suites {
		t.Run(filepath.Base(s.path), func(t *testing.T) {
			t.Parallel()
			if s.usesRealModules() && os.Getenv("PUPPET_REFERENCE") == "" {
				t.Skip("needs $PUPPET_REFERENCE")
			}
			agreed := 0
			for _, c := range s.cases {
				result, err := c.compile(t)
				same := slices.Equal(result, c.recorded)
				if err != nil {
					same = sameError(err, c.recorded)
				}
				if same {
					agreed++
				}
				if same && c.gap != "" {
					t.Errorf("%s:%d: this case agrees now: remove its %q line", s.path, c.line, gapMark)
				} else if !same && c.gap == "" {
					c.report(t, "we", result)
				}
			}
			t.Logf("%d of %d cases agree", agreed, len(s.cases))
		})
	}
}

func TestCachesChangeNoResult(t *testing.T) {
	for _, s := range loadSuites(t) {
		if s.usesRealModules() && os.Getenv("PUPPET_REFERENCE") == "" {
			continue
		}
		for _, c := range s.cases {
			restore := caching.TurnOff()
			without := c.spell(t, c.run(t.Context(), t))
			restore()
			// The first compile fills the caches, and the second is served from them.
			warm, node := c.open(t)
			for range 2 {
				if with := c.spell(t, warm.Compile(t.Context(), node)); !slices.Equal(with, without) {
					t.Errorf("%s:%d: %q with caches, and %q without", s.path, c.line, with, without)
				}
			}
		}
	}
}

func (c *testCase) report(t *testing.T, who string, result []string) {
	t.Helper()
	t.Errorf("%s:%d\n%s\nrecorded: %s\n%s gave: %s", filepath.Base(c.suite.path), c.line,
		strings.Join(c.code, "\n"), strings.Join(c.recorded, "\n"), who, strings.Join(result, "\n"))
}

// compile returns our result, and the error that it spells if it is one.
func (c *testCase) compile(t *testing.T) (lines []string, err *compiler.Error) {
	t.Helper()
	defer func() {
		// As a result, a panic names its case and lets the others run.
		if cause := recover(); cause != nil {
			lines = []string{fmt.Sprint("panic: ", cause)}
		}
	}()
	result := c.run(t.Context(), t)
	return c.spell(t, result), result.Err
}

func (c *testCase) spell(t *testing.T, result *compiler.Result) []string {
	t.Helper()
	if result.Err != nil {
		return []string{fmt.Sprintf("%s%s: %s", failure, result.Err.Code, result.Err)}
	}
	return c.result(t, catjson.Append(nil, result.Catalog, true))
}

func (c *testCase) run(ctx context.Context, t *testing.T) *compiler.Result {
	t.Helper()
	cold, node := c.open(t)
	return cold.Compile(ctx, node)
}

func (c *testCase) open(t *testing.T) (*compiler.Compiler, *inventory.Node) {
	t.Helper()
	checkout := c.checkout(t)
	text, err := fs.ReadFile(checkout, factsFile)
	if err != nil {
		t.Fatal(err)
	}
	facts, err := datafile.DecodeJSON(factsFile, string(text), datafile.Options{})
	if err != nil {
		t.Fatal(err)
	}
	modules := c.suite.modulePath()
	env := environment.New(files.NewTree(new(files.Store), checkout, files.Access{Folders: modules, Mounts: []files.Mount{
		{From: environment.ServerCodeDir + "/environments/production", To: "."},
	}}), environment.Config{BaseModulePath: modules, PuppetVersion: c.suite.version(), PuppetMinor: new(c.suite.minor())})
	node := fleet.NewNode(nodeName, facts.(*value.Hash))
	node.Facts = c.suite.agentFacts().Merge(node.Facts)
	node.ExtensionsUnknown = false
	node.External = value.EmptyHash
	return compiler.New(env, c.suite.server()), node
}

// FuzzCompile compiles any manifest in the environment of one of the files of cases.
func FuzzCompile(f *testing.F) {
	// The other test runs every case, so a sample of them is enough to start from.
	const stride = 7
	suites := slices.DeleteFunc(loadSuites(f), (*suite).usesRealModules)
	for i, s := range suites {
		for some := range slices.Chunk(s.cases, stride) {
			f.Add(uint8(i), strings.Join(some[0].code, "\n"))
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, code string) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		result := (&testCase{suite: suites[int(which)%len(suites)], code: []string{code}}).run(ctx, t)
		if (result.Err == nil) == (result.Catalog == nil) {
			t.Fatalf("got the catalog %v and the error %v", result.Catalog, result.Err)
		}
		if result.Err == nil && !jsontext.Value(catjson.Append(nil, result.Catalog, false)).IsValid(jsontext.AllowDuplicateNames(true)) {
			t.Error("the catalog is not valid JSON")
		}
	})
}
