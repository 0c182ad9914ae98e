package change

import (
	"context"
	"slices"

	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/diff"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/source/fleet"
	"puppet-impact/rules"
)

// outcome is all that is kept of a node once its catalogs are dropped.
type outcome struct {
	name string
	// identity is that of the facts and the classification, if traces are kept.
	identity string
	// summary is of the base.
	summary
	// cached says that the summary comes from an earlier run, and restored that it did at first.
	cached, restored bool
	// exports are the node's own at the base and at the head. They are known unless it is cached.
	exports [2][]*catalog.Resource
	// waiting says that the node collects resources, and so is not compared until all exports are known.
	waiting bool
	// unsettled says that what it collected changed what it exports.
	unsettled bool
	// stored are its exports in PuppetDB, and supplyChanged says that others export something else to it.
	stored        []*catalog.Resource
	supplyChanged bool
	comparison
}

// comparison is what the change does to a node.
type comparison struct {
	// touches are sorted. The node is compiled at the head only if there is one.
	touches  []touch
	compiled bool
	// headCollects, headDeferred and headAbsentData are as in the summary, at the head.
	headCollects, headDeferred []string
	headAbsentData             []doubt

	brokenBefore, brokenAfter bool
	// breakage is the place and the words for a node that breaks.
	breakage        rules.Step
	differences     []*difference
	restarts, fires []string
	hidden          int
	// doubts make the node uncertain. blanks only keep a changed value from being shown.
	doubts, blanks []doubt
}

func (o *outcome) failed() bool        { return o.brokenAfter && !o.brokenBefore }
func (o *outcome) repaired() bool      { return o.brokenBefore && !o.brokenAfter }
func (o *outcome) alreadyBroken() bool { return o.brokenBefore && o.brokenAfter }
func (o *outcome) changed() bool       { return len(o.differences) > 0 }

// visit is the first pass over a node, in which it collects nothing from others.
func (c *checker) visit(ctx context.Context, o *outcome) error {
	if o.cached && len(c.newFacts) == 0 && len(c.changes.touches(o.reads)) == 0 {
		return nil
	}
	node, err := c.Fleet.Load(ctx, o.name)
	if err != nil {
		return err
	}
	before := c.base.build(ctx, node, nil)
	o.summary = summarize(before, c.inputs())
	o.cached = false
	after := c.buildHead(ctx, o, before, nil, false)
	o.noteExports(before, after)
	if after != nil {
		o.waiting = len(before.Collects)+len(after.Collects) > 0
		if !o.waiting {
			c.compare(o, before, after)
		}
	}
	return nil
}

// buildHead compiles the node at the head if it must or the change reaches it, and else returns nil.
func (c *checker) buildHead(ctx context.Context, o *outcome, before *build, exports fleet.Exports, must bool) *build {
	node, touches := withNewFacts(c.head.Node(before.node), c.newFacts)
	touches = append(touches, c.changes.touches(before.Reads)...)
	o.comparison = comparison{}
	if len(touches) == 0 && !must && !c.everyNode {
		return nil
	}
	after := c.head.build(ctx, node, exports)
	o.compiled = true
	o.headCollects = after.Collects
	o.headAbsentData = absentDataOf(after.Result)
	o.addTouches(append(touches, c.changes.touches(after.Reads)...))
	return after
}

func (o *outcome) addTouches(touches []touch) {
	touches = append(touches, o.touches...)
	slices.SortFunc(touches, compareTouches)
	o.touches = slices.Clone(slices.Compact(touches))
}

func (c *checker) compare(o *outcome, before, after *build) {
	c.base.analysis.Observe(before.node, before.Result, before.agent.Graph)
	c.head.analysis.Observe(after.node, after.Result, after.agent.Graph)
	c.secrets.collect(before.Catalog)
	c.secrets.collect(after.Catalog)

	o.doubts = slices.Concat(gapsOf(before.Result), gapsOf(after.Result), closedSkipDoubts(before.Result, after.Result, o.touches),
		c.unsettledDoubts(before.Reads), c.unsettledDoubts(after.Reads), submoduleDoubts(o.touches),
		stubCallDoubts(before.Result, after.Result))
	if after.Catalog != nil {
		o.headDeferred = deferredCalls(after.Catalog)
		if !hasClasses(after.Catalog) && len(after.Skipped) == 0 && o.Classless {
			o.doubts = append(o.doubts, noClasses)
		}
	}
	c.noteBreakage(o, before, after)
	if before.Catalog != nil && after.Catalog != nil && !o.failed() {
		o.doubts = append(o.doubts, c.typeDoubts(o.touches)...)
		c.noteDifferences(o, before, after)
	}
}

func (c *comparer) noteBreakage(o *outcome, before, after *build) {
	for _, err := range []*compiler.Error{after.Err, before.Err} {
		if err != nil && err.Code == compiler.Limit {
			o.doubts = append(o.doubts, pastLimit(err))
			return
		}
	}
	o.brokenBefore = before.Err != nil || before.rejected()
	o.brokenAfter = after.Err != nil || after.rejected()
	switch {
	case o.failed() && o.StandIn:
		o.brokenAfter = false
		o.doubts = append(o.doubts, standInBroken)
	case o.failed():
		o.breakage = c.describeBreakage(after)
	case o.alreadyBroken() && after.Err != nil:
		o.doubts = append(o.doubts, failedBefore(after.Err))
	case o.alreadyBroken():
		o.doubts = append(o.doubts, rejectedBefore)
	}
}

func (c *comparer) noteDifferences(o *outcome, before, after *build) {
	result := c.differ.Compare(&before.agent, &after.agent)
	o.restarts = result.Restarts
	o.fires = result.Fires
	o.hidden = result.Ignored
	lostSight := skipsMore(after.Result, before.Result)
	gainedSight := skipsMore(before.Result, after.Result)
	for i := range result.Changes {
		change := &result.Changes[i]
		// What only one side skips is not thereby removed or added.
		if lostSight && change.Action == diff.Removed || gainedSight && change.Action == diff.Added ||
			(lostSight || gainedSight) && change.Action == diff.Reordered {
			continue
		}
		o.differences = append(o.differences, c.differences.intern(o.name, change))
		for _, cause := range unknownsOf(change) {
			if slices.ContainsFunc(c.newFacts, func(fact newFact) bool { return fact.value.Cause == cause }) {
				o.doubts = append(o.doubts, doubtOf(cause))
			} else {
				o.blanks = append(o.blanks, doubtOf(cause))
			}
		}
	}
}

// settle gives a node that was not compiled at the head its doubts: its trace proves only as much as
// its compile got through.
func (c *checker) settle(o *outcome) {
	if o.compiled {
		return
	}
	pastOurLimit := o.err != nil && o.err.Code == compiler.Limit
	o.brokenBefore = o.err != nil && !pastOurLimit
	o.brokenAfter = o.brokenBefore
	switch {
	case !c.exposure.any():
	case pastOurLimit:
		o.doubts = []doubt{pastLimit(o.err)}
	case o.err != nil:
		o.doubts = []doubt{failedBefore(o.err)}
	case o.Classless:
		o.doubts = []doubt{noClasses}
	case c.exposure.reaches(&o.summary, c.inputs()):
		o.doubts = o.Gaps
	}
	o.doubts = slices.Concat(o.doubts, c.unsettledDoubts(o.reads))
}
