package change

import (
	"maps"
	"slices"
	"strings"

	"puppet-impact/internal/catalog"
	"puppet-impact/internal/source/fleet"
	"puppet-impact/rules"
)

// FleetOf describes a fleet, without its members.
func FleetOf(f *fleet.Fleet) rules.Fleet {
	return rules.Fleet{Source: f.Origin, Whole: f.Whole, Taken: f.Taken}
}

func exportsByNode(stored fleet.Exports) map[string][]*catalog.Resource {
	byNode := map[string][]*catalog.Resource{}
	for _, typeName := range slices.Sorted(maps.Keys(stored)) {
		for _, e := range stored[typeName] {
			byNode[e.Node] = append(byNode[e.Node], e.Resource)
		}
	}
	return byNode
}

func noteStored(nodes []*outcome, stored fleet.Exports) {
	byNode := exportsByNode(stored)
	for _, o := range nodes {
		o.stored = byNode[o.name]
	}
}

// withOutsiders adds the exporters that are not in the fleet, as those of other environments are not.
// The change leaves what PuppetDB holds of them as it is.
func withOutsiders(nodes []*outcome, stored fleet.Exports) []*outcome {
	byNode := exportsByNode(stored)
	for _, o := range nodes {
		delete(byNode, o.name)
	}
	all := slices.Clone(nodes)
	for name, resources := range byNode {
		all = append(all, &outcome{name: name, exports: [2][]*catalog.Resource{resources, resources}})
	}
	slices.SortFunc(all, func(a, b *outcome) int { return strings.Compare(a.name, b.name) })
	return all
}
