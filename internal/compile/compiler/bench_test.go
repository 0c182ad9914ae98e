package compiler_test

import (
	"cmp"
	"os"
	"testing"

	"puppet-impact/internal/project"
	"puppet-impact/internal/puppet/inventory"
)

// BenchmarkCatalog compiles a fleet's nodes in turn with a warm compiler, so an operation is one catalog.
// BENCH_REPO, BENCH_FACTS and BENCH_MODULEPATH name another fleet than the demo's.
func BenchmarkCatalog(b *testing.B) {
	w, err := project.Open(project.Options{
		Dir:        cmp.Or(os.Getenv("BENCH_REPO"), "../../../testdata/demo/after"),
		Facts:      cmp.Or(os.Getenv("BENCH_FACTS"), "../facts"),
		ModulePath: os.Getenv("BENCH_MODULEPATH"),
	}, project.Revision{})
	if err != nil {
		b.Fatal(err)
	}
	all, err := w.Fleet(b.Context())
	if err != nil {
		b.Fatal(err)
	}
	var nodes []*inventory.Node
	for _, name := range all.Names() {
		node, err := all.Load(b.Context(), name)
		if err != nil {
			b.Fatal(err)
		}
		w.Head.Compiler.Compile(b.Context(), node)
		nodes = append(nodes, node)
	}
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		if result := w.Head.Compiler.Compile(b.Context(), nodes[i%len(nodes)]); result.Err != nil {
			b.Fatal(result.Err)
		}
	}
}
