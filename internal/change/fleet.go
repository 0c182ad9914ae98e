package change

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode"

	"puppet-impact/internal/base/parallel"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/change/build"
	"puppet-impact/internal/change/edits"
	"puppet-impact/internal/puppet/inventory"
	"puppet-impact/internal/source/fleet"
)

// compareNodes compiles each real node at the base, or takes its trace from the cache, and compares those
// that the change reaches.
func (c *checker) compareNodes(ctx context.Context) (nodes []*nodeResult, notes []string, _ error) {
	if c.Fleet.StandIn {
		return nil, nil, nil
	}
	stored := build.ExportsByNode(c.Fleet.Exports)
	for _, name := range c.Fleet.Names() {
		nodes = append(nodes, &nodeResult{name: name, exports: nodeExports{stored: stored[name]}})
	}
	if len(c.edits.All) == 0 && !c.compilesAll() {
		return nodes, nil, nil
	}
	cache := c.newTraceCache()
	if err := cache.restore(ctx, nodes); err != nil {
		return nil, nil, err
	}
	reach := c.newReach()
	due := slices.DeleteFunc(slices.Clone(nodes), func(n *nodeResult) bool { return n.fromCache && !c.mayReach(ctx, n, reach) })
	hasIdleCores := len(due) < c.Workers.Count()
	if hasIdleCores {
		if err := c.preload(ctx, due); err != nil {
			return nil, nil, err
		}
	}
	err := eachNode(ctx, c.Workers, unlikeFirst(due), func(ctx context.Context, n *nodeResult) error {
		return c.compareAlone(ctx, n, hasIdleCores)
	})
	if err != nil {
		return nil, nil, err
	}
	// Save the traces before collecting exports, so that a saved trace depends only on its own node.
	if err := cache.save(nodes); err != nil {
		notes = append(notes, "the traces could not be saved, so the next run is no faster: "+err.Error())
	}
	return nodes, notes, c.compareCollectors(ctx, nodes)
}

// unlikeFirst puts one node of each kind before the second of any, so that a long run meets a broken role early.
// Names that differ only in their digits are of one kind: db1 db2 web1 web2 becomes db1 web1 db2 web2.
func unlikeFirst(nodes []*nodeResult) []*nodeResult {
	withoutDigits := func(r rune) rune {
		if unicode.IsDigit(r) {
			return -1
		}
		return r
	}
	seen := map[string]int{}
	var turns [][]*nodeResult
	for _, n := range nodes {
		kind := strings.Map(withoutDigits, n.name)
		if seen[kind] == len(turns) {
			turns = append(turns, nil)
		}
		turns[seen[kind]] = append(turns[seen[kind]], n)
		seen[kind]++
	}
	return slices.Concat(turns...)
}

func (c *checker) compilesAll() bool { return c.EveryNode || c.untraced }

// compareAlone is the first pass over a node, in which it collects nothing from others. With bothAtOnce the head is
// compiled beside the base, before it is known whether the change reaches the node.
func (c *checker) compareAlone(ctx context.Context, n *nodeResult, bothAtOnce bool) error {
	node, err := c.loadNode(ctx, n.name)
	if err != nil {
		return err
	}
	base := sync.OnceValue(func() *build.Build { return c.compileBase(ctx, n, node, fleet.Exports{}) })
	head := sync.OnceValue(func() *build.Build { return c.head.Compile(ctx, node.after, fleet.Exports{}) })
	if bothAtOnce {
		sides := []func() *build.Build{base, head}
		err := parallel.Each(ctx, len(sides), len(sides), func(_ context.Context, i int) error {
			sides[i]()
			return nil
		})
		if err != nil {
			return err
		}
	}
	before := base()
	affected := slices.Concat(node.affected, c.edits.Affected(before.Reads))
	if len(affected) == 0 && !c.compilesAll() {
		n.exports.note(before, nil)
		return nil
	}
	after := head()
	n.exports.note(before, after)
	if len(before.Collects)+len(after.Collects) > 0 {
		n.exports.deferred = true
		n.comparison = &comparison{affected: sortedReads(affected, c.edits.Affected(after.Reads)), head: summarize(after, c.inputs(), nil)}
		return nil
	}
	c.compareBuilds(n, before, after, affected)
	return nil
}

// mayReach reports whether the change can affect a node whose trace is from the cache. One that does not compile may
// be affected in the code after its error, and the report then needs the error's message.
func (c *checker) mayReach(ctx context.Context, n *nodeResult, reach *reach) bool {
	describedAnew := c.Fleet.Base != nil && c.Fleet.Identity(ctx, n.name) != n.identity
	return describedAnew || len(c.newFacts) > 0 || len(c.edits.Affected(n.base.reads)) > 0 ||
		n.base.problem != nil && reach.unseenCodeOf(n)
}

func (c *checker) compileBase(ctx context.Context, n *nodeResult, node nodeVersions, exports fleet.Exports) *build.Build {
	before := c.base.Compile(ctx, node.before, exports)
	n.base = summarize(before, c.inputs(), c.baseSkips)
	n.fromCache = false
	return before
}

// compareBuilds shows both builds of a node to the lint rules, and keeps their comparison.
func (c *checker) compareBuilds(n *nodeResult, before, after *build.Build, affected []edits.AffectedRead) {
	c.linter.observe(before, after)
	n.comparison = &comparison{affected: sortedReads(affected, c.edits.Affected(after.Reads)), head: summarize(after, c.inputs(), nil)}
	c.comparer.compare(n, before, after)
	if n.failed() && c.OnBreak != nil {
		c.OnBreak(n.name, n.comparison.breakage.Location)
	}
}

// nodeVersions is a node at both revisions.
type nodeVersions struct {
	before, after *inventory.Node
	// affected are the edits that make the two differ.
	affected []edits.AffectedRead
}

// baseNodes returns the source of the nodes as they are at the base.
func (c *checker) baseNodes() fleet.Source {
	if c.Fleet.Base != nil {
		return c.Fleet.Base
	}
	return c.Fleet.Source
}

func (c *checker) loadNode(ctx context.Context, name string) (nodeVersions, error) {
	node, err := c.Fleet.Load(ctx, name)
	if err != nil {
		return nodeVersions{}, err
	}
	versions := nodeVersions{before: node}
	versions.after, versions.affected = withNewFacts(node, c.newFacts)
	if c.Fleet.Base == nil {
		return versions, nil
	}
	_, existed := slices.BinarySearch(c.Fleet.Base.Names(), name)
	if existed {
		versions.before, err = c.Fleet.Base.Load(ctx, name)
		if err != nil {
			return nodeVersions{}, err
		}
	}
	if !existed || !sameNode(versions.before, node) {
		versions.affected = append(versions.affected, c.editsDescribing(name)...)
	}
	return versions, nil
}

// editsDescribing returns the edits to blame for a node's having other facts or another classification.
// Nothing traces what an ENC reads, so this takes the likeliest: the files that are named after the node,
// else the facts and answers, else all.
func (c *checker) editsDescribing(name string) []edits.AffectedRead {
	host, _, _ := strings.Cut(name, ".")
	for _, likely := range []func(*edits.Edit) bool{
		func(e *edits.Edit) bool { return strings.HasPrefix(path.Base(e.Path), host+".") },
		func(e *edits.Edit) bool { return c.Fleet.DescribedBy != nil && c.Fleet.DescribedBy(e.Path) },
		func(*edits.Edit) bool { return true },
	} {
		var found []edits.AffectedRead
		for _, e := range c.edits.All {
			if likely(e) {
				found = append(found, edits.AffectedRead{Edit: e, Kind: trace.Bytes})
			}
		}
		if found != nil {
			return found
		}
	}
	return nil
}

func sameNode(a, b *inventory.Node) bool {
	sameClass := func(x, y inventory.Class) bool { return x.Name == y.Name && sameHash(x.Parameters, y.Parameters) }
	return sameHash(a.Facts, b.Facts) && sameHash(a.Extensions, b.Extensions) && sameHash(a.External, b.External) &&
		sameHash(a.Parameters, b.Parameters) && a.ExtensionsUnknown == b.ExtensionsUnknown &&
		a.Environment == b.Environment && slices.EqualFunc(a.Classes, b.Classes, sameClass)
}

func sameHash(a, b *value.Hash) bool {
	if a == nil || b == nil {
		return a == b
	}
	return value.Identical(a, b)
}
