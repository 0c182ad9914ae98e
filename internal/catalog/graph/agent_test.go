package graph_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"puppet-impact/internal/catalog/graph"
	"puppet-impact/internal/testing/catalogtest"
)

func recording(t *testing.T, name string) string {
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestAgreesWithAgent(t *testing.T) {
	lines := strings.Split(recording(t, "testdata/agent.txt"), "\n")
	for i, line := range lines {
		if want, ok := strings.CutPrefix(line, "\t"); ok {
			t.Run(fmt.Sprint("line ", i), func(t *testing.T) {
				if got := outcome(catalogtest.Graph(t, lines[i-1])); got != want {
					t.Errorf("%s\n got %s\nwant %s", lines[i-1], got, want)
				}
			})
		}
	}
}

func TestRecordingHolds(t *testing.T) {
	reference := os.Getenv("PUPPET_REFERENCE")
	if reference == "" || os.Getuid() != 0 {
		t.Skip("needs $PUPPET_REFERENCE, and root as the agent has")
	}
	want := recording(t, "testdata/agent.txt")
	fresh := filepath.Join(t.TempDir(), "agent.txt")
	if err := os.WriteFile(fresh, []byte(want), 0o600); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.Command(filepath.Join(reference, "bin/ruby8"), "../../../scripts/record-agent", fresh).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	if diff := cmp.Diff(want, recording(t, fresh)); diff != "" {
		t.Error(diff)
	}
}

// outcome words a graph as scripts/record-agent does.
func outcome(g *graph.Graph) string {
	if len(g.Refusals()) > 0 {
		return "refused"
	}
	if len(g.Cycles()) > 0 {
		return "cycle"
	}
	var applied []graph.Vertex
	for v := range graph.Vertex(g.Size()) {
		if g.IsNative(v) {
			applied = append(applied, v)
		}
	}
	slices.SortFunc(applied, func(a, b graph.Vertex) int { return g.Turn(a) - g.Turn(b) })
	var refs, pairs []string
	for i, from := range applied {
		refs = append(refs, g.Resource(from).Ref())
		for j, to := range applied {
			if g.Precedes(from, to) {
				pairs = append(pairs, fmt.Sprintf("%d>%d", i, j))
			}
		}
		for j, to := range applied {
			chain := g.RefreshPath(from, to)
			if chain != nil && !slices.ContainsFunc(chain[1:], func(e graph.Edge) bool { return g.IsNative(e.From) }) {
				pairs = append(pairs, fmt.Sprintf("%d~%d", i, j))
			}
		}
	}
	return strings.Join(append(refs, pairs...), " ")
}
