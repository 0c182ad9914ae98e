package change

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/bits-and-blooms/bitset"

	"puppet-impact/internal/base/caching"
	"puppet-impact/internal/base/diskcache"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/change/build"
	"puppet-impact/internal/change/edits"
)

const (
	maxCacheFiles = 32
	maxCacheBytes = 256 << 20
	// A file this young could change again without getting another time.
	clockGranularity = 2 * time.Second
)

// keptTraces are the traces of a fleet at one commit. They are valid for another commit wherever the
// change between the two does not meet them, so no digest of any file's content is kept.
type keptTraces struct {
	Commit string
	Inputs []trace.Input
	Nodes  []keptNode
	// Stamp covers the sizes and times of the inputs that git does not hold.
	Stamp [sha256.Size]byte
}

type keptNode struct {
	Name string
	// Identity is that of the node's facts and classification.
	Identity string
	Summary  summary
	// Fails says that the node does not compile. The message is not kept, since only the report is checked for secrets.
	Fails bool
	// Flips are the indexes of the Inputs that either this node or the one before it read, but not both. A trace has
	// thousands of inputs, and those of web01 and web02 differ in a few.
	Flips []uint
}

// traceCache spares a node that the change does not reach from being loaded or compiled at all.
type traceCache struct {
	*checker
	disk diskcache.Shelf[keptTraces]
	key  string
	// current says that what was found is of the base itself.
	current bool
	// keptInputs are those that were found. restored holds, as indexes of them, the traces that still held.
	keptInputs []trace.Input
	restored   map[*nodeResult]*bitset.BitSet
}

// newTraceCache returns nil, which restores and saves nothing, if no trace can be kept.
func (c *checker) newTraceCache() *traceCache {
	program, err := os.Executable()
	if c.CacheDir == "" || c.base.Commit == "" || c.compilesAll() || !caching.On() || err != nil {
		return nil
	}
	setup, localFiles := c.Workspace.Setup(c.base.Side)
	stamp, _ := stampOf(append(localFiles, program))
	return &traceCache{
		checker: c, key: fmt.Sprintf("%x %q %s", stamp, c.Fleet.Origin, setup),
		disk: diskcache.Shelf[keptTraces]{Dir: filepath.Join(c.CacheDir, "traces"), MaxFiles: maxCacheFiles, MaxBytes: maxCacheBytes},
	}
}

// stampOf also returns the time of the youngest file.
func stampOf(localPaths []string) (stamp [sha256.Size]byte, youngest time.Time) {
	var text []byte
	for _, name := range localPaths {
		text = strconv.AppendQuote(text, name)
		if info, err := os.Stat(name); err == nil {
			text = fmt.Appendf(text, "%d %d %d", info.Mode(), info.Size(), info.ModTime().UnixNano())
			if info.ModTime().After(youngest) {
				youngest = info.ModTime()
			}
		}
	}
	return sha256.Sum256(text), youngest
}

func (t *traceCache) stamp(inputs []trace.Input) ([sha256.Size]byte, time.Time) {
	var local []string
	for _, input := range inputs {
		if input.Path != "" && t.base.Environment.ThirdParty(input.Path) {
			local = append(local, t.base.LocalPath(input.Path))
		}
	}
	return stampOf(sortedSet(local))
}

// restore gives the nodes the summaries that still hold at the base.
func (t *traceCache) restore(ctx context.Context, nodes []*nodeResult) error {
	if t == nil {
		return nil
	}
	found := make(chan *keptTraces, 1)
	go func() { found <- t.disk.Get(t.key) }()
	// The identity is taken before the node is read, so facts that change meanwhile are not kept as new.
	err := t.each(ctx, nodes, func(ctx context.Context, n *nodeResult) error {
		n.identity = t.baseNodes().Identity(ctx, n.name)
		return nil
	})
	kept := <-found
	if err != nil || kept == nil {
		return err
	}
	since := t.changesSince(kept.Commit)
	if stamp, _ := t.stamp(kept.Inputs); since == nil || stamp != kept.Stamp {
		return nil
	}
	t.current = kept.Commit == t.base.Commit
	t.restoreUnaffected(kept, since, nodes)
	return nil
}

// restoreUnaffected restores the nodes whose facts are the same, and that no edit since the kept commit reaches.
func (t *traceCache) restoreUnaffected(kept *keptTraces, since *edits.Set, nodes []*nodeResult) {
	ids := make([]trace.ID, len(kept.Inputs))
	for i, input := range kept.Inputs {
		ids[i] = t.inputs().ID(input)
	}
	byName := make(map[string]*nodeResult, len(nodes))
	for _, n := range nodes {
		byName[n.name] = n
	}
	t.keptInputs = kept.Inputs
	t.restored = map[*nodeResult]*bitset.BitSet{}

	// indexes and reads are one trace, by the numbers of the file and by those of this run.
	var indexes, reads bitset.BitSet
	for _, node := range kept.Nodes {
		for _, i := range node.Flips {
			indexes.Flip(i)
			reads.Flip(uint(ids[i]))
		}
		n := byName[node.Name]
		if n == nil || n.identity != node.Identity {
			continue
		}
		node.Summary.reads = trace.SetOf(&reads)
		if node.Fails {
			node.Summary.problem = &build.Problem{Message: "it does not compile"}
		}
		if len(since.Affected(node.Summary.reads)) == 0 {
			n.base = node.Summary
			n.fromCache = true
			t.restored[n] = indexes.Clone()
		}
	}
}

// changesSince returns nil if the commit is gone.
func (t *traceCache) changesSince(commit string) *edits.Set {
	env := t.base.Environment
	if commit == t.base.Commit {
		return edits.NewSet(env, env, nil)
	}
	then, err := t.Workspace.At(commit)
	if err != nil {
		return nil
	}
	own, ofModules, err := t.Workspace.ChangesBetween(then, t.base.Side)
	if err != nil {
		return nil
	}
	return edits.NewSet(then.Environment, env, slices.Concat(own, ofModules))
}

// save stores the nodes' summaries, unless that would add nothing. Whether a node passes a limit can depend on the
// other nodes, so that is not kept.
func (t *traceCache) save(nodes []*nodeResult) error {
	if t == nil {
		return nil
	}
	nodes = slices.DeleteFunc(slices.Clone(nodes), func(n *nodeResult) bool { return n.identity == "" || n.base.pastLimit })
	if len(nodes) == 0 || t.current && len(t.restored) >= len(nodes) {
		return nil
	}
	kept := t.encode(nodes)
	var youngest time.Time
	kept.Stamp, youngest = t.stamp(kept.Inputs)
	if t.started.Sub(youngest) < clockGranularity || t.Workspace.Err() != nil || t.Workspace.AskedPuppetDB() {
		return nil
	}
	return t.disk.Put(t.key, kept)
}

func (t *traceCache) encode(nodes []*nodeResult) *keptTraces {
	// After a small commit nearly all traces are stored again as they were found. Otherwise the inputs are numbered
	// anew, which drops those that no node reads any more.
	var keptInputs []trace.Input
	var unchanged map[*nodeResult]*bitset.BitSet
	if len(t.restored) > len(nodes)/2 {
		keptInputs = t.keptInputs
		unchanged = t.restored
	}
	public := newPublicInputs(t.base.Environment, keptInputs)
	kept := &keptTraces{Commit: t.base.Commit}
	previous := new(bitset.BitSet)
	for _, n := range nodes {
		indexes := unchanged[n]
		if indexes == nil {
			indexes = public.indexes(n.name, n.base.reads)
		}
		flips := slices.Collect(indexes.SymmetricDifference(previous).EachSet())
		fails := n.base.problem != nil && !n.base.problem.OnAgent
		kept.Nodes = append(kept.Nodes, keptNode{Name: n.name, Identity: n.identity, Summary: n.base, Fails: fails, Flips: flips})
		previous = indexes
	}
	kept.Inputs = public.inputs
	return kept
}
