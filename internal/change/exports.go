package change

import (
	"context"
	"maps"
	"slices"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/fileserver"
	"puppet-impact/internal/change/build"
	"puppet-impact/internal/change/edits"
	"puppet-impact/internal/source/fleet"
)

// A collected resource can export another, so exports may take more than one round to become stable. Real
// fleets need one run of every agent for each.
const maxExportRounds = 4

// note records what a node exports, and reports whether that differs from what was known. after is nil if
// the change does not reach the node. A node that does not compile leaves its old exports in PuppetDB.
func (x *nodeExports) note(before, after *build.Build) (differ bool) {
	was := x.stored
	if before.Catalog != nil {
		was = before.Catalog.Exports
	}
	is := was
	if after != nil && after.Catalog != nil {
		is = after.Catalog.Exports
	}
	x.formerUnknown = before.Catalog == nil && x.stored == nil && len(is) > 0
	if x.formerUnknown {
		was = is
	}
	differ = !sameExports(was, x.before) || !sameExports(is, x.after)
	x.before = was
	x.after = is
	return differ
}

func (x *nodeExports) changed() bool { return !sameExports(x.before, x.after) }

func sameExports(a, b []*catalog.Resource) bool {
	sameParam := func(x, y catalog.Param) bool { return x.Name == y.Name && value.Identical(x.Value, y.Value) }
	return slices.EqualFunc(a, b, func(x, y *catalog.Resource) bool {
		return x == y || x.Type == y.Type && x.Title == y.Title &&
			slices.EqualFunc(x.Params, y.Params, sameParam) && slices.Equal(x.Tags.All(), y.Tags.All())
	})
}

// compareCollectors is the second pass, over the nodes that collect what others export. Their traces can
// reach further than in the first pass, into the defined types and the served files of what they collect.
func (c *checker) compareCollectors(ctx context.Context, nodes []*nodeResult) error {
	if !slices.ContainsFunc(nodes, c.mayReachCollector(changedSupplies(nodes))) {
		return nil
	}
	if err := c.each(ctx, nodes, c.recoverExports); err != nil {
		return err
	}
	for round := 1; ; round++ {
		unstable, err := c.collectOnce(ctx, nodes)
		if err != nil || len(unstable) == 0 {
			return err
		}
		if round == maxExportRounds {
			for _, n := range unstable {
				n.exports.unstable = true
			}
			return nil
		}
	}
}

// mayReachCollector returns a test for whether the change can matter to a node through what it collects.
// An edit of another node's data cannot, unless that node exports something else for it.
func (c *checker) mayReachCollector(changed supplyChanges) func(*nodeResult) bool {
	reach := c.newReach()
	return func(n *nodeResult) bool {
		_, supplyChanged := changed.reaching(n.collects())
		return n.exports.deferred || supplyChanged || len(n.base.Collects) > 0 && reach.unseenCodeOf(n)
	}
}

// recoverExports compiles an exporter that came from the cache, which keeps no resources. A node that does not
// compile may have exported something before.
func (c *checker) recoverExports(ctx context.Context, n *nodeResult) error {
	if !n.fromCache || len(n.base.Exports) == 0 && n.base.problem == nil {
		return nil
	}
	node, err := c.loadNode(ctx, n.name)
	if err == nil {
		n.exports.note(c.compileBase(ctx, n, node, fleet.Exports{}), nil)
	}
	return err
}

// collectOnce returns the collectors whose own exports turned out to be others than were known.
func (c *checker) collectOnce(ctx context.Context, nodes []*nodeResult) (unstable []*nodeResult, _ error) {
	exportsBefore, exportsAfter := c.allExports(nodes)
	changed := changedSupplies(nodes)
	collectors := collectorsToCompile(nodes, changed, exportsBefore)
	differs := make([]bool, len(collectors))
	err := c.Workers.Each(ctx, len(collectors), func(ctx context.Context, i int) error {
		n := collectors[i]
		node, err := c.loadNode(ctx, n.name)
		if err != nil {
			return err
		}
		before := c.compileBase(ctx, n, node, exportsBefore)
		exporters, supplyChanged := changed.reaching(n.collects())
		n.exports.supplyChanged = supplyChanged
		affected := slices.Concat(node.affected, exporters, c.edits.Affected(before.Reads))
		if len(affected) == 0 && !supplyChanged && !c.compilesAll() {
			differs[i] = n.exports.note(before, nil)
			return nil
		}
		after := c.head.Compile(ctx, node.after, exportsAfter)
		c.compareBuilds(n, before, after, affected)
		differs[i] = n.exports.note(before, after)
		return nil
	})
	for i, n := range collectors {
		if differs[i] {
			unstable = append(unstable, n)
		}
	}
	return unstable, err
}

// collectorsToCompile leaves out the collectors whose first trace is already whole: the change reaches
// neither them nor their supply, and all that they collect are plain resources such as host keys.
func collectorsToCompile(nodes []*nodeResult, changed supplyChanges, exports fleet.Exports) (collectors []*nodeResult) {
	readsMore := map[string]bool{}
	for typeName, exported := range exports {
		readsMore[typeName] = slices.ContainsFunc(exported, func(e fleet.Export) bool { return readsWhenCollected(e.Resource) })
	}
	for _, n := range nodes {
		_, supplyChanged := changed.reaching(n.collects())
		if n.exports.deferred || supplyChanged || slices.ContainsFunc(n.collects(), func(name string) bool { return readsMore[name] }) {
			collectors = append(collectors, n)
		}
	}
	return collectors
}

// readsWhenCollected reports whether a resource makes its collector run code or fetch a file.
func readsWhenCollected(r *catalog.Resource) bool {
	return r.Kind != catalog.Native || slices.ContainsFunc(r.Params, func(param catalog.Param) bool {
		return param.Name == "source" || param.Name == "provider" || fileserver.Links(r, param)
	})
}

// allExports returns the exports at both revisions. Those of nodes outside the fleet, as in other
// environments, stay as PuppetDB holds them.
func (c *checker) allExports(nodes []*nodeResult) (before, after fleet.Exports) {
	was := build.ExportsByNode(c.Fleet.Exports)
	is := maps.Clone(was)
	for _, n := range nodes {
		was[n.name] = n.exports.before
		is[n.name] = n.exports.after
	}
	return build.ExportsByType(was), build.ExportsByType(is)
}

// supplyChanges holds, for each type whose exports differ, the affected reads of the nodes that export
// something else.
type supplyChanges map[string][]edits.AffectedRead

func changedSupplies(nodes []*nodeResult) supplyChanges {
	changed := supplyChanges{}
	for _, n := range nodes {
		if !n.exports.changed() {
			continue
		}
		was := groupByType(n.exports.before)
		is := groupByType(n.exports.after)
		for _, typeName := range sortedSet(slices.AppendSeq(slices.Collect(maps.Keys(was)), maps.Keys(is))) {
			if !sameExports(was[typeName], is[typeName]) {
				changed[typeName] = append(changed[typeName], n.effect().affected...)
			}
		}
	}
	for typeName, reads := range changed {
		changed[typeName] = sortedReads(reads)
	}
	return changed
}

// reaching returns the reads behind the changes to some types, and whether there is any such change.
func (s supplyChanges) reaching(types []string) (reads []edits.AffectedRead, changed bool) {
	for _, typeName := range types {
		behind, differs := s[typeName]
		reads = append(reads, behind...)
		changed = changed || differs
	}
	return reads, changed
}

func groupByType(resources []*catalog.Resource) map[string][]*catalog.Resource {
	byType := map[string][]*catalog.Resource{}
	for _, r := range resources {
		byType[r.Type] = append(byType[r.Type], r)
	}
	return byType
}
