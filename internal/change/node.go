package change

import (
	"slices"

	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/diff"
	"puppet-impact/internal/change/edits"
	"puppet-impact/rules"
)

// nodeResult is all that is kept of a node or a probe once its catalogs are dropped.
type nodeResult struct {
	name string
	// identity is that of the node's facts and classification at the base. It is "" unless traces are kept.
	identity string
	// base summarizes the compile at the base, and fromCache says that an earlier run made that compile.
	base      summary
	fromCache bool
	// comparison is nil if the change does not reach the node, which is then not compiled at the head.
	comparison *comparison
	exports    nodeExports
	// probe is nil for a real node.
	probe *rules.Probe
}

// comparison is what the change does to a node.
type comparison struct {
	// affected are sorted.
	affected []edits.AffectedRead
	// head summarizes the compile at the head.
	head summary
	// byPuppet says that real Puppet made both catalogs, so nothing that our compiler lacks matters.
	byPuppet bool

	brokenBefore, brokenAfter bool
	// breakage is the place and the words for a node that breaks.
	breakage        rules.Step
	differences     []*difference
	moves           []move
	classes         []classChange
	restarts, fires []string
	hidden          int
	violations      []violation
	// stored names the resources that PuppetDB will hold in another form, classes included.
	stored []diff.Name
	// unmatched is what one side took on trust and the other did not, or not in the same way.
	unmatched []Uncertainty
	// unknownValues keep a changed value from being shown. They do not make the node uncertain.
	unknownValues []Uncertainty
}

// nodeExports is a node's part in exported resources.
type nodeExports struct {
	// stored are its exports in PuppetDB.
	stored []*catalog.Resource
	// before and after are its exports at the two revisions. They are not known while the node is fromCache.
	before, after []*catalog.Resource
	// formerUnknown says that it exports something and did not compile at the base, so that only PuppetDB
	// knows what the others collect from it today.
	formerUnknown bool
	// deferred says that it collects and that the change reaches it, so it is compared once all exports are known.
	deferred bool
	// supplyChanged says that others export something else to it.
	supplyChanged bool
	// unstable says that what it collects keeps changing what it exports.
	unstable bool
}

// notReached stands in for the comparison of a node that the change does not reach.
var notReached = new(comparison)

// effect returns the comparison, or an empty one. The caller must not change it.
func (n *nodeResult) effect() *comparison {
	if n.comparison == nil {
		return notReached
	}
	return n.comparison
}

// latest returns the summary that holds at the head.
func (n *nodeResult) latest() *summary {
	if n.comparison == nil {
		return &n.base
	}
	return &n.comparison.head
}

func (n *nodeResult) failed() bool    { return n.effect().brokenAfter && !n.effect().brokenBefore }
func (n *nodeResult) repaired() bool  { return n.effect().brokenBefore && !n.effect().brokenAfter }
func (n *nodeResult) changed() bool   { return len(n.effect().differences) > 0 }
func (n *nodeResult) reordered() bool { return len(n.effect().moves) > 0 }

func (n *nodeResult) alreadyBroken() bool {
	if n.comparison == nil {
		return n.base.problem != nil && !n.base.pastLimit
	}
	return n.comparison.brokenBefore && n.comparison.brokenAfter
}

// collects returns the types that the node collects at either revision.
func (n *nodeResult) collects() []string {
	return slices.Concat(n.base.Collects, n.effect().head.Collects)
}

func sortedReads(reads ...[]edits.AffectedRead) []edits.AffectedRead {
	all := slices.Concat(reads...)
	slices.SortFunc(all, edits.CompareReads)
	return slices.Clip(slices.Compact(all))
}

// readsOf returns the affected reads of each node.
func readsOf(nodes []*nodeResult) [][]edits.AffectedRead {
	reads := make([][]edits.AffectedRead, len(nodes))
	for i, n := range nodes {
		reads[i] = n.effect().affected
	}
	return reads
}

// namesOf divides results into the names of real nodes and those of probes.
func namesOf(results []*nodeResult) (nodes, probes []string) {
	for _, n := range results {
		if n.probe == nil {
			nodes = append(nodes, n.name)
		} else {
			probes = append(probes, n.name)
		}
	}
	return slices.Compact(nodes), slices.Compact(probes)
}

// loaded reports whether the node read an edited file at either revision.
func (n *nodeResult) loaded(e *edits.Edit) bool {
	return slices.ContainsFunc(n.effect().affected, func(read edits.AffectedRead) bool { return read.Edit == e && read.LoadsFile() })
}
