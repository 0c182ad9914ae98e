package change

import (
	"context"
	"slices"

	"puppet-impact/internal/source/fleet"
	"puppet-impact/rules"
)

// runProbes tries the change on the stand-ins, where there are no real nodes.
func (c *checker) runProbes(ctx context.Context, _ *evidence) (probes []*nodeResult, _ error) {
	if !c.Fleet.StandIn || len(c.edits.All) == 0 && !c.compilesAll() {
		return nil, nil
	}
	for _, name := range c.Fleet.Names() {
		probes = append(probes, &nodeResult{name: name, probe: &rules.Probe{Name: name, Outcome: rules.Unchanged}})
	}
	err := c.each(ctx, probes, func(ctx context.Context, n *nodeResult) error {
		node, err := c.loadNode(ctx, n.name)
		if err != nil {
			return err
		}
		before := c.compileBase(ctx, n, node, fleet.Exports{})
		if affected := c.edits.Affected(before.Reads); len(affected) > 0 {
			c.compareBuilds(n, before, c.head.Compile(ctx, node.after, fleet.Exports{}), affected)
			if n.failed() {
				n.probe.Outcome = rules.Uncertain
				n.probe.Problem = n.comparison.breakage.Message
				n.comparison.brokenAfter = false
			} else if n.changed() {
				n.probe.Outcome = rules.Changed
			}
		}
		return nil
	})
	return slices.DeleteFunc(probes, func(n *nodeResult) bool { return n.comparison == nil }), err
}

// leftByProbes returns what neither a node nor a probe exercised.
func (c *checker) leftByProbes(ctx context.Context, found *evidence) ([]unexercisedEdit, error) {
	if len(found.probes) == 0 {
		return found.unexercised, nil
	}
	return c.findUnexercised(ctx, slices.Concat(found.nodes, found.probes))
}
