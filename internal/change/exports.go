package change

import (
	"context"
	"slices"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/source/fleet"
)

// A collected resource can export another, so exports may take more than one round to settle. Real
// fleets need one run of every agent for each.
const maxExportRounds = 4

var unsettledExports = doubt{
	"exported resources", "what the node exports keeps changing with what it collects",
	"break the loop between the exporting and the collecting code",
}

// noteExports reports whether the node exports something else than was known. A node that does not
// compile leaves its old exports in PuppetDB.
func (o *outcome) noteExports(before, after *build) (differ bool) {
	exports := [2][]*catalog.Resource{o.stored}
	if before.Catalog != nil {
		exports[0] = before.Catalog.Exports
	}
	exports[1] = exports[0]
	if after != nil && after.Catalog != nil {
		exports[1] = after.Catalog.Exports
	}
	differ = !slices.EqualFunc(exports[0], o.exports[0], sameExport) || !slices.EqualFunc(exports[1], o.exports[1], sameExport)
	o.exports = exports
	return differ
}

func sameExport(a, b *catalog.Resource) bool {
	sameParam := func(x, y catalog.Param) bool { return x.Name == y.Name && value.Identical(x.Value, y.Value) }
	return a == b || a.Type == b.Type && a.Title == b.Title &&
		slices.EqualFunc(a.Params, b.Params, sameParam) && slices.Equal(a.Tags.All(), b.Tags.All())
}

// collect is the second pass, over the nodes that collect what others export. Their traces can reach
// further than in the first pass, into the defined types that they collect.
func (c *checker) collect(ctx context.Context, nodes []*outcome) error {
	nodes = withOutsiders(nodes, c.Fleet.Exports)
	for round := 1; ; round++ {
		collectors := collectorsOf(nodes)
		if len(collectors) == 0 {
			return nil
		}
		if err := c.each(ctx, nodes, c.recoverExports); err != nil {
			return err
		}
		unsettled, err := c.collectOnce(ctx, collectors, nodes)
		if err != nil || len(unsettled) == 0 {
			return err
		}
		if round == maxExportRounds {
			for _, o := range unsettled {
				o.doubts = append(o.doubts, unsettledExports)
			}
			return nil
		}
	}
}

// recoverExports compiles an exporter that came from the cache, which keeps no resources.
func (c *checker) recoverExports(ctx context.Context, o *outcome) error {
	if !o.cached || len(o.Exports) == 0 {
		return nil
	}
	node, err := c.Fleet.Load(ctx, o.name)
	if err == nil {
		o.noteExports(c.base.build(ctx, node, nil), nil)
		o.cached = false
	}
	return err
}

// collectorsOf returns the nodes that the second pass must compile.
func collectorsOf(nodes []*outcome) (collectors []*outcome) {
	exported := map[string]bool{}
	for _, o := range nodes {
		for _, typeName := range o.exportedTypes() {
			exported[typeName] = true
		}
	}
	for _, o := range nodes {
		if o.waiting || slices.ContainsFunc(slices.Concat(o.Collects, o.headCollects), func(typeName string) bool { return exported[typeName] }) {
			collectors = append(collectors, o)
		}
	}
	return collectors
}

func (o *outcome) exportedTypes() []string {
	types := slices.Clone(o.Exports)
	for _, r := range slices.Concat(o.exports[0], o.exports[1]) {
		types = append(types, r.Type)
	}
	return types
}

// collectOnce returns the collectors whose own exports turned out to be others than were known.
func (c *checker) collectOnce(ctx context.Context, collectors, nodes []*outcome) (unsettled []*outcome, _ error) {
	tables, causes := tabulate(nodes)
	err := c.each(ctx, collectors, func(ctx context.Context, o *outcome) error {
		node, err := c.Fleet.Load(ctx, o.name)
		if err != nil {
			return err
		}
		before := c.base.build(ctx, node, tables[0])
		o.summary = summarize(before, c.inputs())
		var exporters []touch
		supplyChanged := false
		for _, typeName := range before.Collects {
			touches, changed := causes[typeName]
			exporters = append(exporters, touches...)
			supplyChanged = supplyChanged || changed
		}
		after := c.buildHead(ctx, o, before, tables[1], supplyChanged)
		o.addTouches(exporters)
		o.supplyChanged = supplyChanged
		if after != nil {
			c.compare(o, before, after)
		}
		o.unsettled = o.noteExports(before, after)
		return nil
	})
	return slices.DeleteFunc(slices.Clone(collectors), func(o *outcome) bool { return !o.unsettled }), err
}

// tabulate returns the exports at both sides and, for each type whose exports differ, the touches of
// the nodes that export something else.
func tabulate(nodes []*outcome) (tables [2]fleet.Exports, causes map[string][]touch) {
	tables = [2]fleet.Exports{{}, {}}
	causes = map[string][]touch{}
	for _, o := range nodes {
		byType := map[string][2][]*catalog.Resource{}
		for side, resources := range o.exports {
			for _, r := range resources {
				tables[side][r.Type] = append(tables[side][r.Type], fleet.Export{Node: o.name, Resource: r})
				both := byType[r.Type]
				both[side] = append(both[side], r)
				byType[r.Type] = both
			}
		}
		for typeName, both := range byType {
			if !slices.EqualFunc(both[0], both[1], sameExport) {
				causes[typeName] = append(causes[typeName], o.touches...)
			}
		}
	}
	for typeName, touches := range causes {
		slices.SortFunc(touches, compareTouches)
		causes[typeName] = slices.Compact(touches)
	}
	return tables, causes
}
