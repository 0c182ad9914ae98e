package snapshot_test

import (
	"os"
	"testing"
	"time"

	"puppet-impact/internal/source/snapshot"
)

// A snapshot from before the field was recorded has none, and must not pass for one of a lone environment.
func TestOtherEnvironmentsAreKept(t *testing.T) {
	for _, c := range []struct {
		recorded *bool
		want     bool
	}{{nil, true}, {new(true), true}, {new(false), false}} {
		taken := snapshot.Snapshot{
			Manifest: snapshot.Manifest{Taken: time.Unix(1, 0), Nodes: []string{"a"}, OtherEnvironments: c.recorded},
			Facts: func(string) ([]byte, error) {
				return []byte(`{"certname": "a", "facts": {"trusted": {"extensions": {}, "external": {"tier": "gold"}}}}`), nil
			},
			Exports: []byte("[]"),
		}
		dir := t.TempDir()
		if err := taken.Write(dir); err != nil {
			t.Fatal(err)
		}
		saved, err := snapshot.Open(os.DirFS(dir), "fleet")
		if err != nil {
			t.Fatal(err)
		}
		nodes, err := saved.Fleet("fleet")
		if err != nil {
			t.Fatal(err)
		}
		node, err := nodes.Load(t.Context(), "a")
		if err != nil {
			t.Fatal(err)
		}
		if nodes.OtherEnvironments != c.want || node.ExtensionsUnknown || node.External.Len() != 1 {
			t.Errorf("other environments: %v, want %v; the node is %+v", nodes.OtherEnvironments, c.want, node)
		}
	}
}
