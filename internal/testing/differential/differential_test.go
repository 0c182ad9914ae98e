package differential

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog/catjson"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/puppet/environment"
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
				result := c.compile(t)
				same := agrees(result, c.recorded)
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

func (c *testCase) report(t *testing.T, who string, result []string) {
	t.Helper()
	t.Errorf("%s:%d\n%s\nrecorded: %s\n%s gave: %s", filepath.Base(c.suite.path), c.line,
		strings.Join(c.code, "\n"), strings.Join(c.recorded, "\n"), who, strings.Join(result, "\n"))
}

func (c *testCase) compile(t *testing.T) (lines []string) {
	t.Helper()
	defer func() {
		// As a result, a panic names its case and lets the others run.
		if cause := recover(); cause != nil {
			lines = []string{fmt.Sprint("panic: ", cause)}
		}
	}()
	result := c.run(t.Context(), t)
	if result.Err != nil {
		return failed(result.Err.Error())
	}
	return c.result(t, catjson.Append(nil, result.Catalog, true))
}

func (c *testCase) run(ctx context.Context, t *testing.T) *compiler.Result {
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
	return compiler.New(env, c.suite.server()).Compile(ctx, node)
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
		if result.Err == nil && !json.Valid(catjson.Append(nil, result.Catalog, false)) {
			t.Error("the catalog is not valid JSON")
		}
	})
}
