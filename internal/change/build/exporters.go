package build

import (
	"slices"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/source/fleet"
)

// nameExporters adds to a duplicate declaration the other nodes that export the resource, and the line that does. The
// compiler sees only the collector, where nothing is wrong. failure may be nil.
func nameExporters(failure *compiler.Error, collector string, exports fleet.Exports) *compiler.Error {
	if failure == nil || failure.Code != compiler.DuplicateDeclaration {
		return failure
	}
	typeName, _, _ := catalog.SplitRef(failure.Name)
	others := slices.DeleteFunc(slices.Clone(exports[typeName]), func(e fleet.Export) bool { return e.Node == collector })
	first := slices.IndexFunc(others, func(e fleet.Export) bool { return e.Resource.ShownRef() == failure.Name })
	if first < 0 {
		return failure
	}
	duplicate := others[first].Resource
	var nodes []string
	for _, e := range others {
		if sameThing(e.Resource, duplicate) {
			nodes = append(nodes, e.Node)
		}
	}

	const mostNamed = 5
	named := *failure
	exporters := humanize.List(slices.Compact(nodes), mostNamed)
	isOneCollector := failure.Pos != nil && failure.Related != nil && *failure.Pos == *failure.Related
	if len(nodes) == 1 || !isOneCollector {
		named.Message += "; it is exported by " + exporters
		return &named
	}
	named.Message = failure.Name + " is exported by " + exporters + ", and a node can collect it only once"
	if duplicate.Pos != nil {
		named.Related = duplicate.Pos
	}
	return &named
}

// sameThing reports whether two resources of one type have the same title, or the same name under different titles.
func sameThing(a, b *catalog.Resource) bool {
	namevar := "name"
	if a.Type == "File" {
		namevar = "path"
	}
	return a.Title == b.Title || a.Text(namevar) != "" && a.Text(namevar) == b.Text(namevar)
}
