package change

import (
	"cmp"
	"slices"
	"sync/atomic"

	"puppet-impact/internal/change/policy"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/align"
	"puppet-impact/internal/catalog/diff"
	"puppet-impact/internal/change/build"
	"puppet-impact/internal/change/cause"
	"puppet-impact/internal/change/edits"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/output/mask"
	"puppet-impact/rules"
)

// comparer fills in a node's comparison from its two builds. It is safe for concurrent use.
type comparer struct {
	differ      diff.Differ
	differences differences
	secrets     mask.Secrets
	newFacts    []newFact
	policies    []*policy.Policy
	// baseAssumes returns what holds at the base whether or not a node relies on it, such as the path of an eyaml key.
	baseAssumes func() []value.Assumption
	// isOwnKey, if set, reports whether the repo's own code looks a Hiera key up.
	isOwnKey func(key string) bool
	// locate places a problem of the new side.
	locate func(*catalog.Pos) rules.Location
	// notStored counts the values that could not be compared, because a source of catalogs drops them.
	notStored atomic.Int64
}

// compare is for two builds of our own compiler, in which equal unknowns cancel out.
func (c *comparer) compare(n *nodeResult, before, after *build.Build) {
	c.secrets.Collect(before.Catalog)
	c.secrets.Collect(after.Catalog)
	n.comparison.unmatched = slices.Concat(
		unmatchedSkips(before.Result, after.Result, n.comparison.affected), c.newAssumptions(before.Result, after.Result))
	c.noteBreakage(n, before, after)
	if before.Catalog != nil && after.Catalog != nil && !n.failed() {
		c.noteDifferences(n, before, after)
	} else if n.repaired() {
		n.comparison.violations = introducedViolations(c.policies, nil, before, after)
	}
}

// compareProbe is for two catalogs of a probe that the change does not break.
func (c *comparer) compareProbe(n *nodeResult, before, after *build.Build) {
	c.secrets.Collect(before.Catalog)
	c.secrets.Collect(after.Catalog)
	c.noteDifferences(n, before, after)
	// Where facts are made up, so is much of what cannot be judged, and a class by itself lacks most resources.
	if !n.probe.Declared {
		n.comparison.violations = slices.DeleteFunc(n.comparison.violations, func(v violation) bool { return v.Undecided || v.Missing })
	}
}

// compareForeign is for builds that are not both from our own compiler, so that no unknown or skipped code
// cancels out.
func (c *comparer) compareForeign(n *nodeResult, before, after *build.Build) {
	c.secrets.Collect(before.Catalog)
	c.secrets.Collect(after.Catalog)
	for _, skip := range slices.Concat(before.Skipped, after.Skipped) {
		n.comparison.unmatched = append(n.comparison.unmatched, uncertaintyOf(skip.Cause))
	}
	if before.Catalog == nil || after.Catalog == nil {
		c.noteBreakage(n, before, after)
		return
	}
	pair := align.Catalogs(before.Catalog, after.Catalog)
	before.Agent.Catalog = pair.Old
	after.Agent.Catalog = pair.New
	before.Agent.Foreign = true
	c.notStored.Add(int64(pair.Unkept))
	for _, unknown := range pair.Unknowns {
		n.comparison.unmatched = append(n.comparison.unmatched, uncertaintyOf(unknown))
	}
	c.noteDifferences(n, before, after)
	// Catalogs that are the same fare the same, and need no graph. What both agents would refuse may
	// be the doing of a custom type, which is not available.
	if n.changed() && (before.Problem() == nil) != (after.Problem() == nil) {
		c.noteBreakage(n, before, after)
	}
}

func (c *comparer) noteBreakage(n *nodeResult, before, after *build.Build) {
	head := &n.comparison.head
	n.base.problem = before.Problem()
	n.base.pastLimit = passedLimit(before)
	head.problem = after.Problem()
	head.pastLimit = passedLimit(after)
	if n.base.pastLimit || head.pastLimit {
		return
	}
	n.comparison.brokenBefore = n.base.problem != nil
	n.comparison.brokenAfter = head.problem != nil
	if n.failed() {
		c.noteProblem(n, head.problem)
	}
}

// noteProblem marks a node as broken by the change.
func (c *comparer) noteProblem(n *nodeResult, problem *build.Problem) {
	n.comparison.brokenAfter = true
	n.comparison.breakage = rules.Step{Location: c.locate(problem.Pos), Message: problem.Message}
	if !problem.OnAgent {
		n.comparison.breakage.Message = "the catalog no longer compiles: " + problem.Message
	}
}

func passedLimit(b *build.Build) bool { return b.Err != nil && b.Err.Code == compiler.Limit }

func (c *comparer) noteDifferences(n *nodeResult, before, after *build.Build) {
	result := c.differ.Compare(&before.Agent, &after.Agent)
	found := n.comparison
	found.restarts = result.Restarts
	found.fires = result.Fires
	found.hidden = result.Ignored
	found.stored = result.Stored

	// What only one side skips is not thereby removed, added or moved.
	headSkipsMore := skipsMore(after.Result, before.Result)
	baseSkipsMore := skipsMore(before.Result, after.Result)
	hiddenBySkip := func(action diff.Action) bool {
		return headSkipsMore && action != diff.Added && action != diff.Modified ||
			baseSkipsMore && action != diff.Removed && action != diff.Modified
	}
	classes := compareClasses(before.Agent.Catalog, after.Agent.Catalog)
	for _, class := range classes.changes {
		if !hiddenBySkip(diff.Action(class.action)) {
			found.classes = append(found.classes, class)
		}
	}
	changes := slices.DeleteFunc(result.Changes, func(change diff.Change) bool { return hiddenBySkip(change.Action) })
	changes = withoutHandedOver(changes)
	if c.isOwnKey != nil {
		changes = withoutOwnKeys(changes, c.isOwnKey)
	}
	mayBeHandedOver := gainsMissingCode(changes)
	for i := range changes {
		around := surroundings{within: classes.within(&changes[i]), mayStay: mayBeHandedOver && changes[i].Action == diff.Removed}
		found.differences = append(found.differences, c.differences.intern(n.name, &changes[i], around))
		c.noteUnknownValues(found, &changes[i])
	}
	found.violations = introducedViolations(c.policies, changes, before, after)
	if !hiddenBySkip(diff.Reordered) {
		for _, moved := range result.Moves {
			found.moves = append(found.moves, move{moved.Resource, moved.Other, moved.More, cause.CluesOfMove(moved)})
		}
	}
}

// noteUnknownValues records the causes of the values that a change cannot show.
func (c *comparer) noteUnknownValues(found *comparison, change *diff.Change) {
	for _, attribute := range change.Attributes {
		if attribute.Withheld != diff.Unknown {
			continue
		}
		unknown := value.FirstUnknown(cmp.Or(change.New, change.Old).Get(attribute.Name))
		switch {
		case unknown == nil:
		case slices.ContainsFunc(c.newFacts, func(fact newFact) bool { return fact.value.Cause == unknown.Cause }):
			found.unmatched = append(found.unmatched, uncertaintyOf(unknown.Cause))
		default:
			found.unknownValues = append(found.unknownValues, uncertaintyOf(unknown.Cause))
		}
	}
}

// unmatchedSkips covers the skipped code whose whole effect is known to lie in its source. Such code does the
// same on both sides if it is the same, sees the same values, and no changed manifest can alter what it declares.
func unmatchedSkips(before, after *compiler.Result, affected []edits.AffectedRead) (unmatched []Uncertainty) {
	manifestChanged := slices.ContainsFunc(affected, func(read edits.AffectedRead) bool { return read.Kind == trace.Manifest })
	balance := map[value.Digest]int{}
	for _, skip := range before.Skipped {
		balance[skip.Origin]--
	}
	for _, skip := range after.Skipped {
		balance[skip.Origin]++
	}
	for _, skip := range slices.Concat(before.Skipped, after.Skipped) {
		if skip.Closed && (balance[skip.Origin] != 0 || skip.Declares && manifestChanged) {
			unmatched = append(unmatched, uncertaintyOf(skip.Cause))
		}
	}
	return unmatched
}

// newAssumptions returns what only the head takes on trust. The server compiles the base today, so what
// the base assumes does hold.
func (c *comparer) newAssumptions(before, after *compiler.Result) (unmatched []Uncertainty) {
	held := map[value.Digest]bool{}
	for _, assumption := range slices.Concat(before.Assumed, c.baseAssumes()) {
		held[assumption.Origin] = true
	}
	for _, assumption := range after.Assumed {
		if !held[assumption.Origin] {
			unmatched = append(unmatched, uncertaintyOf(assumption.Cause))
		}
	}
	return unmatched
}

// skipsMore reports whether one compile skipped code for a cause that the other did not.
func skipsMore(one, other *compiler.Result) bool {
	if len(one.Skipped) == 0 {
		return false
	}
	shared := map[Uncertainty]bool{}
	for _, skip := range other.Skipped {
		shared[uncertaintyOf(skip.Cause)] = true
	}
	return slices.ContainsFunc(one.Skipped, func(skip compiler.Skip) bool {
		// What a missing module may declare in the other side's stead is for boundary.go to judge.
		return skip.Kind != compiler.MissingModule && !shared[uncertaintyOf(skip.Cause)]
	})
}

func (c *comparer) notStoredNotes() []string {
	count := int(c.notStored.Load())
	if count == 0 {
		return nil
	}
	return []string{humanize.Count(count, "value") + " could not be compared: PuppetDB keeps no Sensitive value, and the catalog API none inside another"}
}
