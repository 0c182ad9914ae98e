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

	"puppet-impact/internal/base/diskcache"
	"puppet-impact/internal/base/trace"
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
	Nodes  map[string]keptNode
	// Stamp covers the sizes and times of the inputs that git does not hold.
	Stamp [sha256.Size]byte
}

type keptNode struct {
	// Identity is that of the node's facts and classification.
	Identity string
	Summary  summary
	// Reads index Inputs.
	Reads []uint32
}

// traceCache spares a node that the change does not reach from being loaded or compiled at all.
type traceCache struct {
	*checker
	shelf diskcache.Shelf[keptTraces]
	key   string
	// current says that what was found is of the base itself.
	current bool
}

// newTraceCache returns nil if nothing can be kept.
func (c *checker) newTraceCache() *traceCache {
	program, err := os.Executable()
	if c.CacheDir == "" || c.Base.Commit == "" || c.everyNode || err != nil {
		return nil
	}
	setup, localFiles := c.Setup(c.Base)
	stamp, _ := stampOf(append(localFiles, program))
	return &traceCache{
		checker: c, key: fmt.Sprintf("%x %q %s", stamp, c.Fleet.Origin, setup),
		shelf: diskcache.Shelf[keptTraces]{Dir: filepath.Join(c.CacheDir, "traces"), MaxFiles: maxCacheFiles, MaxBytes: maxCacheBytes},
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
			local = append(local, t.Base.LocalPath(input.Path))
		}
	}
	return stampOf(sortedSet(local))
}

// restore gives the nodes the summaries that still hold at the base.
func (t *traceCache) restore(ctx context.Context, nodes []*outcome) error {
	found := make(chan *keptTraces, 1)
	go func() { found <- t.shelf.Get(t.key) }()
	// The identity is taken before the node is read, so facts that change meanwhile are not kept as new.
	err := t.each(ctx, nodes, func(_ context.Context, o *outcome) error {
		o.identity = t.Fleet.Identity(o.name)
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
	ids := make([]trace.ID, len(kept.Inputs))
	for i, input := range kept.Inputs {
		ids[i] = t.inputs().ID(input)
	}
	t.current = kept.Commit == t.Base.Commit
	return t.each(ctx, nodes, func(_ context.Context, o *outcome) error {
		node, ok := kept.Nodes[o.name]
		if !ok || node.Identity != o.identity {
			return nil
		}
		node.Summary.reads = new(trace.Set)
		for _, i := range node.Reads {
			node.Summary.reads.Add(ids[i])
		}
		if len(since.touches(node.Summary.reads)) == 0 {
			o.summary = node.Summary
			o.cached = true
			o.restored = true
		}
		return nil
	})
}

// changesSince returns nil if the commit is gone.
func (t *traceCache) changesSince(commit string) *changeSet {
	tree := t.base.Environment.Tree
	if commit == t.Base.Commit {
		return newChangeSet(tree, tree, nil)
	}
	then, err := t.At(commit)
	if err != nil {
		return nil
	}
	own, ofModules, err := t.ChangesBetween(then, t.Base)
	if err != nil {
		return nil
	}
	return newChangeSet(then.Environment.Tree, tree, slices.Concat(own, ofModules))
}

// keep stores the summaries of the nodes that compiled, unless that would add nothing. An error's
// message is not kept, since only the report is checked for secrets.
func (t *traceCache) keep(nodes []*outcome) error {
	nodes = slices.DeleteFunc(slices.Clone(nodes), func(o *outcome) bool { return o.identity == "" || o.err != nil })
	if len(nodes) == 0 || t.current && !slices.ContainsFunc(nodes, func(o *outcome) bool { return !o.restored }) {
		return nil
	}
	public := newPublicInputs(t.base.Environment)
	kept := &keptTraces{Commit: t.Base.Commit, Nodes: make(map[string]keptNode, len(nodes))}
	for _, o := range nodes {
		kept.Nodes[o.name] = keptNode{o.identity, o.summary, public.indexes(o.name, o.reads)}
	}
	var youngest time.Time
	kept.Inputs = public.inputs
	kept.Stamp, youngest = t.stamp(kept.Inputs)
	if t.started.Sub(youngest) < clockGranularity || t.Err() != nil || t.AskedPuppetDB() {
		return nil
	}
	return t.shelf.Put(t.key, kept)
}
