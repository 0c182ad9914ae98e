// Package change turns a change to a control repo into a report: it classifies the changed files,
// selects the nodes that read them, compares those nodes' catalogs, groups what differs and judges it.
package change

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/diff"
	"puppet-impact/internal/project"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/source/fleet"
	"puppet-impact/rules"
)

// ErrNoNodes is the error for a fleet without nodes, on which every change would look harmless.
var ErrNoNodes = errors.New("there are no nodes to try the change on; give their facts with --facts")

// Request is a change to check.
type Request struct {
	// Workspace must come from project.Compare.
	*project.Workspace
	Fleet *fleet.Fleet
	// Infrastructure joins the report and the verdict.
	Infrastructure []rules.InfrastructureChange
	// EveryNode compiles all nodes at the head, whatever their traces say.
	EveryNode bool
	// GroupBy are dotted names of facts to add to the labels of each node.
	GroupBy []string
	// Ignore hides known noise, beside what the settings hide.
	Ignore []diff.Ignore
	// Puppet, if set, has the last word on some nodes.
	Puppet *SecondOpinion
	// CacheDir is where traces are kept between runs, or "".
	CacheDir string
	// Jobs is how many nodes are compiled at once. 0 means one for each core.
	Jobs int
	// Progress, if set, is called as nodes are done, from any goroutine.
	Progress func(done, total int)
}

// checker is the state of one check.
type checker struct {
	*Request
	started    time.Time
	base, head *side
	changes    *changeSet
	everyNode  bool
	exposure   exposure

	comparer
	notes []string
}

// Check works out what a change does to a fleet. An error means that nothing is known.
func Check(ctx context.Context, request *Request) (*rules.Report, error) {
	if len(request.Fleet.Names()) == 0 {
		return nil, ErrNoNodes
	}
	c, err := newChecker(request)
	if err != nil {
		return nil, err
	}
	nodes := newOutcomes(c.Fleet)
	if len(c.changes.edits) > 0 || c.everyNode {
		if err := c.run(ctx, nodes); err != nil {
			return nil, err
		}
	}
	if err := c.addLabels(ctx, nodes); err != nil {
		return nil, err
	}
	report := c.report(nodes)
	if err := c.Err(); err != nil {
		return nil, err
	}
	return report, nil
}

func newOutcomes(f *fleet.Fleet) []*outcome {
	nodes := make([]*outcome, len(f.Names()))
	for i, name := range f.Names() {
		nodes[i] = &outcome{name: name}
	}
	noteStored(nodes, f.Exports)
	return nodes
}

func newChecker(request *Request) (*checker, error) {
	c := &checker{Request: request, started: time.Now(), base: newSide(request.Base), head: newSide(request.Head)}
	before := c.Base.Environment
	after := c.Head.Environment
	c.changes = newChangeSet(before.Tree, after.Tree, changedFiles(c.Workspace))
	c.classify()
	c.tieToPuppetfile()
	c.everyNode = c.EveryNode || c.WhatIf() || !sameLayout(before, after) || slices.ContainsFunc(c.changes.edits, (*edit).escapesTraces)
	c.exposure = exposureOf(c.changes.edits)
	c.newFacts = newFacts(c.changes.edits)
	c.differ.Edited = c.changes.covers
	c.differ.Ignore = slices.Concat(Noise(c.Settings), c.Ignore)
	c.locate = func(pos *catalog.Pos) rules.Location { return c.head.repo.At(pos) }
	return c, c.startAnalysis()
}

// sameLayout compares what a compile depends on without reading it, and so without tracing it.
func sameLayout(a, b *environment.Environment) bool {
	return a.Root == b.Root && a.GlobalHiera == b.GlobalHiera && a.Incomplete == b.Incomplete &&
		slices.Equal(a.BaseModulePath, b.BaseModulePath) && slices.Equal(a.Absent, b.Absent)
}

func (c *checker) inputs() *trace.Table { return &c.Store.Inputs }

func (c *checker) each(ctx context.Context, nodes []*outcome, work job) error {
	return each(ctx, c.Jobs, nodes, work)
}

func (c *checker) run(ctx context.Context, nodes []*outcome) error {
	cache := c.newTraceCache()
	if cache != nil {
		if err := cache.restore(ctx, nodes); err != nil {
			return err
		}
	}
	var done atomic.Int64
	err := c.each(ctx, nodes, func(ctx context.Context, o *outcome) error {
		err := c.visit(ctx, o)
		if c.Progress != nil {
			c.Progress(int(done.Add(1)), len(nodes))
		}
		return err
	})
	if err != nil {
		return err
	}
	// What is kept is of the first pass, which no other node has a part in.
	if cache != nil {
		if err := cache.keep(nodes); err != nil {
			c.notes = append(c.notes, "the traces could not be kept, so the next run is no faster: "+err.Error())
		}
	}
	if err := c.collect(ctx, nodes); err != nil {
		return err
	}
	for _, o := range nodes {
		c.settle(o)
	}
	c.doubtAbsentData(nodes)
	c.doubtStubbedKeys(nodes)
	c.doubtUnknownSources(nodes)
	if c.exposure.any() || c.everyNode {
		c.notes = append(c.notes, assumptions(nodes)...)
	}
	return c.consult(ctx, nodes)
}

func (c *checker) report(nodes []*outcome) *rules.Report {
	result := &rules.Impact{
		Base: c.base.revision(), Head: c.head.revision(), Fleet: FleetOf(c.Fleet),
		Plan: planOf(nodes), Changes: group(nodes), Doubts: rankDoubts(nodes), Infrastructure: c.Infrastructure,
	}
	for _, o := range nodes {
		addNode(result, o)
	}
	result.Canaries = canaries(result.Changes, result.Fleet.Members)
	j := newJudge(nodes, c.Fleet.Whole)
	j.inputs = c.inputs()
	j.deferred = c.runOnAgents(nodes)
	j.verdict(result, c.changes.edits)
	report := &rules.Report{Schema: rules.Schema, Impact: result, Rules: Rules(), Source: c.head.repo.Text}
	report.Findings, report.Notes = c.findings(nodes)
	report.Notes = slices.Concat(c.Notes, report.Notes, c.notes)
	c.secrets.redact(report)
	return report
}

func addNode(i *rules.Impact, o *outcome) {
	member := rules.Member{Name: o.name, Outcome: rules.Unchanged, StandIn: o.StandIn, Labels: o.Labels}
	for _, list := range []struct {
		outcome rules.Outcome
		names   *[]string
		holds   bool
	}{
		{rules.Failed, &i.Nodes.Failed, o.failed()},
		{rules.AlreadyBroken, &i.Nodes.AlreadyBroken, o.alreadyBroken()},
		{rules.Repaired, &i.Nodes.Repaired, o.repaired()},
		{rules.Changed, &i.Nodes.Changed, o.changed()},
		{rules.Uncertain, &i.Nodes.Uncertain, len(o.doubts) > 0},
	} {
		if list.holds {
			*list.names = append(*list.names, o.name)
			if member.Outcome == rules.Unchanged {
				member.Outcome = list.outcome
			}
		}
	}
	i.Fleet.Members = append(i.Fleet.Members, member)
	i.Nodes.Total++
	i.Hidden += o.hidden
	if o.compiled {
		i.Nodes.Compiled++
	}
}

func sortedSet(items []string) []string {
	slices.Sort(items)
	return slices.Compact(items)
}
