// Package catalogtest compiles small repos for tests.
package catalogtest

import (
	"testing"
	"testing/fstest"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/graph"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/puppet/inventory"
)

// Site is the path of the main manifest.
const Site = "manifests/site.pp"

// Compiled is the catalog of a node without facts, with where it came from.
type Compiled struct {
	Catalog  *catalog.Catalog
	Env      *environment.Environment
	Compiler *compiler.Compiler
}

// Compile compiles a repo, given as the text of each file, and fails the test if it does not compile.
func Compile(tb testing.TB, repo map[string]string) Compiled {
	tb.Helper()
	system := fstest.MapFS{}
	for name, text := range repo {
		system[name] = &fstest.MapFile{Data: []byte(text)}
	}
	env := environment.New(files.NewTree(new(files.Store), system, files.Access{}), environment.Config{})
	c := compiler.New(env, compiler.Options{})
	result := c.Compile(tb.Context(), &inventory.Node{Name: "node", Facts: value.EmptyHash, Extensions: value.EmptyHash})
	if result.Err != nil {
		tb.Fatalf("%v, in\n%s", result.Err, repo[Site])
	}
	return Compiled{result.Catalog, env, c}
}

// Graph returns the agent's graph for a main manifest.
func Graph(tb testing.TB, manifest string) *graph.Graph {
	tb.Helper()
	compiled := Compile(tb, map[string]string{Site: manifest})
	return graph.Build(compiled.Catalog, compiled.Compiler.NativeType)
}
