package change

import (
	"context"
	"slices"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/change/build"
	"puppet-impact/internal/change/cause"
	"puppet-impact/internal/source/fleet"
	"puppet-impact/rules"
)

// report judges the evidence and words it. The result is not masked yet.
func (c *checker) report(ctx context.Context, found *evidence) (*rules.Report, error) {
	lookups := &classLookups{index: c.linter.head.Index}
	impact := describe(found, lookups.has)
	impact.Base = revisionOf(c.base)
	impact.Head = revisionOf(c.head)
	impact.Fleet = FleetOf(c.Fleet)
	impact.Infrastructure = c.Infrastructure
	addNodes(impact, found)
	if err := c.addLabels(ctx, impact.Fleet.Members); err != nil {
		return nil, err
	}
	impact.Canaries = canaries(impact.Changes, impact.Fleet.Members)
	impact.ModuleChanges = c.Workspace.Pins
	impact.CodeChanges = c.codeChanges()
	impact.DataChanges = c.dataChanges(found.nodes)
	left, err := c.leftByProbes(ctx, found)
	if err != nil {
		return nil, err
	}
	impact.Unexercised = unexercisedLines(found.unexercised, left)
	newJudge(found.nodes, found.uncertain, c.Fleet.Whole).judgeEdits(impact, c.newProof(found))

	findings, lintNotes := c.findings(found)
	return &rules.Report{
		Schema: rules.Schema, Impact: impact, Findings: findings, Rules: rulesWith(c.comparer.policies), Source: c.linter.head.Text,
		Notes:     slices.Concat(c.Workspace.Notes, c.fleetNotes(), lintNotes, found.notes, unknownValueNotes(found.nodes)),
		SetupGaps: c.setupGaps(),
	}, nil
}

// describe groups what differs in the catalogs of the nodes and the probes. Only nodes count in the plan.
func describe(found *evidence, looksUp cause.LooksUp) *rules.Impact {
	results := slices.Concat(found.nodes, found.probes)
	limited := uncertainNodes{}
	for _, n := range results {
		limited[n] = found.uncertain[n]
		if n.probe != nil {
			for _, code := range n.latest().SkippedCode {
				limited[n] = append(limited[n], code.Uncertainty)
			}
		}
	}
	impact := &rules.Impact{Plan: planOf(found.nodes), ClassChanges: groupClasses(results), Doubts: rankDoubts(results, limited)}
	impact.Changes, impact.OrderChanges = group(results, looksUp)
	for _, n := range found.probes {
		impact.Probes = append(impact.Probes, *n.probe)
	}
	return impact
}

func revisionOf(r *build.Revision) rules.Revision {
	return rules.Revision{Name: r.Name, Commit: r.Commit, Branch: r.Branch}
}

// FleetOf describes a fleet, without its members.
func FleetOf(f *fleet.Fleet) rules.Fleet {
	return rules.Fleet{Source: f.Origin, Whole: f.Whole, Taken: f.Taken}
}

// addNodes lists the real nodes by what happens to them.
func addNodes(impact *rules.Impact, found *evidence) {
	for _, n := range found.nodes {
		member := rules.Member{Name: n.name, Outcome: rules.Unchanged, Labels: n.base.Labels}
		for _, list := range []struct {
			outcome rules.Outcome
			names   *[]string
			holds   bool
		}{
			{rules.Failed, &impact.Nodes.Failed, n.failed()},
			{rules.AlreadyBroken, &impact.Nodes.AlreadyBroken, n.alreadyBroken()},
			{rules.Repaired, &impact.Nodes.Repaired, n.repaired()},
			{rules.Changed, &impact.Nodes.Changed, n.changed()},
			{rules.Uncertain, &impact.Nodes.Uncertain, found.uncertain[n] != nil},
		} {
			if !list.holds {
				continue
			}
			*list.names = append(*list.names, n.name)
			if member.Outcome == rules.Unchanged {
				member.Outcome = list.outcome
			}
		}
		impact.Fleet.Members = append(impact.Fleet.Members, member)
		impact.Nodes.Total++
		impact.Hidden += n.effect().hidden
		if n.comparison != nil {
			impact.Nodes.Compiled++
		}
	}
}

// fleetNotes leaves out those about stand-ins, for which the set-up gaps speak.
func (c *checker) fleetNotes() []string {
	if c.Fleet.StandIn {
		return nil
	}
	return c.Fleet.Notes
}

// setupGaps names the largest things that stand between this run and an exact answer.
func (c *checker) setupGaps() (gaps []string) {
	if c.Fleet.StandIn {
		gaps = append(gaps, "facts")
	}
	if absent := len(c.head.Environment.Absent); absent > 0 {
		gaps = append(gaps, humanize.Count(absent, "module"))
	}
	return gaps
}
