// Package change does the work of the commands: it turns a change to a control repo into a report, and
// also lints, compiles and compares.
//
// checkOnce shows the order of the phases. Each takes the values that the earlier ones returned.
package change

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"puppet-impact/internal/change/policy"
	"puppet-impact/internal/change/probe"
	"puppet-impact/internal/project/settings"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/catalog/diff"
	"puppet-impact/internal/change/build"
	"puppet-impact/internal/change/edits"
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
	Workspace *project.Workspace
	// Fleet may be nil, for the nodes of the workspace that Selection picks.
	Fleet     *fleet.Fleet
	Selection Selection
	// Infrastructure joins the report and the verdict.
	Infrastructure []rules.InfrastructureChange
	// EveryNode compiles all nodes at the head, whatever their traces say.
	EveryNode bool
	// GroupBy are dotted names of facts to add to the labels of each node.
	GroupBy []string
	// Ignore hides known noise, beside what the settings hide.
	Ignore []diff.Ignore
	Gates  Gates
	// Puppet, if set, has the last word on some nodes.
	Puppet *PuppetCheck
	// CacheDir is where traces are kept between runs, or "".
	CacheDir string
	Workers  build.Workers
	// OnBreak, if set, is called as soon as a node is known to break, from any goroutine. It gets no message, since
	// only the finished report is masked.
	OnBreak func(node string, at rules.Location)
}

// checker is what all phases of one check work on. Only its comparer and its linter gather anything.
type checker struct {
	*Request
	started    time.Time
	base, head *build.Revision
	edits      *edits.Set
	newFacts   []newFact
	// rules are the settings by which the change is judged: the stricter of those of the two revisions.
	rules *settings.Settings
	// untraced says that the revisions differ in a way that traces do not show, so the change reaches every node.
	untraced bool

	comparer  *comparer
	linter    *linter
	baseSkips *skipReader
}

// evidence is all that the phases of a check found out.
type evidence struct {
	// nodes are sorted by name, and so are probes.
	nodes, probes []*nodeResult
	uncertain     uncertainNodes
	unexercised   []unexercisedEdit
	notes         []string
}

// Check works out what a change does to a fleet. An error means that nothing is known.
func Check(ctx context.Context, request *Request) (*rules.Report, error) {
	report, err := checkOnce(ctx, *request)
	if err != nil {
		return nil, err
	}
	if request.Workspace.SettingsChanged() && request.hasGates() {
		addGatesOfBase(ctx, *request, report)
	}
	return report, ctx.Err()
}

func checkOnce(ctx context.Context, request Request) (*rules.Report, error) {
	c, err := newChecker(ctx, &request)
	if err != nil {
		return nil, err
	}
	found := new(evidence)
	found.nodes, found.notes, err = c.compareNodes(ctx)
	if err != nil {
		return nil, err
	}
	if c.Puppet != nil {
		notes, err := c.recheckWithPuppet(ctx, found.nodes, c.findUncertain(found.nodes, nil))
		if err != nil {
			return nil, err
		}
		found.notes = append(found.notes, notes...)
	}
	// Probes run code too, so what the real nodes exercised must be taken first.
	found.unexercised, err = c.findUnexercised(ctx, found.nodes)
	if err != nil {
		return nil, err
	}
	found.uncertain = c.findUncertain(found.nodes, found.unexercised)
	found.probes, err = c.runProbes(ctx, found)
	if err != nil {
		return nil, err
	}
	report, err := c.report(ctx, found)
	if err != nil {
		return nil, err
	}
	if err := c.Workspace.Err(); err != nil {
		return nil, err
	}
	c.Workspace.PointAtUserFiles(report)
	report.Gates = c.Gates.failed(report, c.Workspace.Messages)
	c.comparer.secrets.Apply(report)
	return report, nil
}

func newChecker(ctx context.Context, request *Request) (*checker, error) {
	w := request.Workspace
	if request.Fleet == nil {
		all, err := w.Fleet(ctx)
		if err != nil {
			return nil, err
		}
		request.Fleet, err = request.Selection.Narrow(ctx, w.Head, all, request.Workers)
		if err != nil {
			return nil, err
		}
	}
	if !request.Fleet.StandIn && len(request.Fleet.Names()) == 0 {
		return nil, ErrNoNodes
	}
	c := &checker{Request: request, started: time.Now(), base: build.At(w.Base), head: build.At(w.Head), edits: edits.Of(w)}
	c.rules = w.Rules()
	c.newFacts = newFacts(c.edits.All)
	c.untraced = w.WhatIf() || !sameLayout(w.Base.Environment, w.Head.Environment) ||
		slices.ContainsFunc(c.edits.All, (*edits.Edit).EscapesTraces)
	for _, e := range c.edits.All {
		if isCode(e) {
			w.Coverage.Watch(e.Path)
		}
	}

	var err error
	c.linter, err = startLinter(ctx, w, c.rules)
	if err != nil {
		return nil, err
	}
	c.baseSkips = &skipReader{index: c.linter.base.Index}
	c.comparer = &comparer{newFacts: c.newFacts, baseAssumes: sync.OnceValue(c.base.Compiler.Data().Assumptions)}
	c.comparer.policies, err = policy.Compile(c.rules)
	if err != nil {
		return nil, err
	}
	c.comparer.isOwnKey = func(key string) bool {
		return probe.LooksUp(c.linter.head.Index, key) || probe.LooksUp(c.linter.base.Index, key)
	}
	c.comparer.locate = c.linter.head.LocationOf
	c.comparer.differ.Edited = c.edits.Covers
	c.comparer.differ.Ignore = slices.Concat(Noise(c.rules), request.Ignore)
	return c, nil
}

// sameLayout compares what a compile depends on without reading it, and so without tracing it.
func sameLayout(a, b *environment.Environment) bool {
	return a.Root == b.Root && a.GlobalHiera == b.GlobalHiera && a.Incomplete == b.Incomplete &&
		slices.Equal(a.BaseModulePath, b.BaseModulePath) && slices.Equal(a.Absent, b.Absent)
}

func (c *checker) inputs() *trace.Table { return c.head.Environment.Tree.Inputs() }

// each works on some nodes at once, without showing progress.
func (c *checker) each(ctx context.Context, nodes []*nodeResult, work func(context.Context, *nodeResult) error) error {
	return eachNode(ctx, build.Workers{Jobs: c.Workers.Jobs}, nodes, work)
}

func eachNode(ctx context.Context, workers build.Workers, nodes []*nodeResult, work func(context.Context, *nodeResult) error) error {
	return workers.Each(ctx, len(nodes), func(ctx context.Context, i int) error { return work(ctx, nodes[i]) })
}

func sortedSet(items []string) []string {
	slices.Sort(items)
	return slices.Compact(items)
}
