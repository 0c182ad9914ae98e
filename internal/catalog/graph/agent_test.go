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

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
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

// agree compares what we make of each manifest in a recording with the line below it.
func agree(t *testing.T, name string, judge func(*graph.Graph) string) {
	lines := strings.Split(recording(t, name), "\n")
	for i, line := range lines {
		if want, ok := strings.CutPrefix(line, "\t"); ok {
			t.Run(fmt.Sprint("line ", i), func(t *testing.T) {
				if got := judge(catalogtest.Graph(t, lines[i-1])); got != want {
					t.Errorf("%s\n got %s\nwant %s", lines[i-1], got, want)
				}
			})
		}
	}
}

func TestAgreesWithAgent(t *testing.T) { agree(t, "testdata/agent.txt", outcome) }

func TestAgreesOnEachSystem(t *testing.T) {
	agree(t, "testdata/systems.txt", func(g *graph.Graph) string {
		var verdicts []string
		for _, kernel := range []string{"Linux", "windows"} {
			onSystem := *g.Catalog
			onSystem.Kernel = kernel
			verdict := " accepted"
			if len(graph.Build(&onSystem, nil).Refusals()) > 0 {
				verdict = " refused"
			}
			verdicts = append(verdicts, kernel+verdict)
		}
		return strings.Join(verdicts, ", ")
	})
}

func TestUnsettledResourceIsNotRefused(t *testing.T) {
	bad := catalog.Param{Name: "mode", Value: value.Int(644)}
	for _, r := range []*catalog.Resource{
		{Type: "File", Title: "a", Boundary: true, Params: []catalog.Param{bad}},
		{Type: "File", Title: "a", UnknownTitle: true},
		{Type: "Exec", Title: "a", Params: []catalog.Param{{Name: "*", Value: value.NewUnknown(&value.Cause{}, "lookup")}}},
	} {
		if refusals := graph.Build(&catalog.Catalog{Resources: []*catalog.Resource{r}}, nil).Refusals(); len(refusals) > 0 {
			t.Errorf("%+v is refused: %s", r, refusals[0].Message)
		}
	}
}

func TestRecordingsHold(t *testing.T) {
	reference := os.Getenv("PUPPET_REFERENCE")
	if reference == "" || os.Getuid() != 0 {
		t.Skip("needs $PUPPET_REFERENCE, and root as the agent has")
	}
	for name, flags := range map[string][]string{"agent.txt": nil, "systems.txt": {"--systems"}} {
		want := recording(t, "testdata/"+name)
		fresh := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(fresh, []byte(want), 0o600); err != nil {
			t.Fatal(err)
		}
		arguments := slices.Concat([]string{"../../../scripts/record-agent"}, flags, []string{fresh})
		if out, err := exec.Command(filepath.Join(reference, "bin/ruby8"), arguments...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		if diff := cmp.Diff(want, recording(t, fresh)); diff != "" {
			t.Error(diff)
		}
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
