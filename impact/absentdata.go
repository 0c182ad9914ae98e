package impact

import (
	"slices"

	"puppet-impact/internal/compiler"
	"puppet-impact/internal/trace"
	"puppet-impact/rules"
)

func absentDataOf(result *compiler.Result) (sources []doubt) {
	for _, cause := range result.AbsentData {
		sources = append(sources, doubt{
			cause.What, cause.Why + "; it may hold values under which this change does more",
			"map a private folder with --path-map, limit a backend with confine_to_keys, or let a Puppet Server compile",
		})
	}
	return sources
}

// doubtAbsentData keeps the guess that absent data overrides nothing from giving an all-clear. To doubt
// every node that makes the guess would blind whole fleets, so this covers the edits for which it decides
// the verdict: those that show no effect, and those of the hierarchy, which can move the source itself.
func (c *checker) doubtAbsentData(nodes []*outcome) {
	if !slices.ContainsFunc(nodes, func(o *outcome) bool { return len(o.AbsentData)+len(o.headAbsentData) > 0 }) {
		return
	}
	shown := map[*edit]bool{}
	for _, o := range nodes {
		for _, t := range o.touches {
			if o.changed() || o.failed() || o.repaired() {
				shown[t.edit.subject()] = true
			}
		}
	}
	var dataFiles []trace.ID
	for _, e := range c.changes.edits {
		if id, consulted := c.inputs().Find(trace.Input{Kind: trace.DataFile, Path: e.path}); consulted && !shown[e.subject()] && e.matters() {
			dataFiles = append(dataFiles, id)
		}
	}
	unproven := func(t touch) bool {
		return t.loadsFile() && (!shown[t.edit.subject()] || t.edit.class.Purpose == rules.HieraConfig)
	}
	for _, o := range nodes {
		if !o.failed() && (slices.ContainsFunc(o.touches, unproven) || slices.ContainsFunc(dataFiles, o.reads.Has)) {
			o.doubts = slices.Concat(o.doubts, o.AbsentData, o.headAbsentData)
		}
	}
}
