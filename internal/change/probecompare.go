package change

import (
	"context"
	"slices"

	"puppet-impact/internal/base/coverage"
	"puppet-impact/internal/change/build"
	"puppet-impact/internal/change/edits"
	"puppet-impact/internal/change/probe"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/project/index"
	"puppet-impact/rules"
)

// probeRun is a probe at both revisions.
type probeRun struct {
	probe.Probe
	request       compiler.Probe
	before, after *build.Probed
}

// compareProbe compiles a probe at both revisions. It returns nil if the change does not reach it.
func (p *prober) compareProbe(ctx context.Context, next probe.Probe, wanted map[string][]coverage.Span) *nodeResult {
	request := requestFor(next)
	request.Reach = wanted
	request.InUnreadData = p.inUnreadData
	run := p.compileBoth(ctx, next, request)
	n := &nodeResult{name: next.Name, probe: &rules.Probe{Name: next.Name, Declared: next.Declared}}
	var problem *build.Problem
	if run.after.Err != nil {
		n.probe.Problem = run.after.Problem().String()
		problem = p.newCompileProblem(ctx, run)
	}
	repaired := run.isRepaired()
	if problem == nil && !run.hasCatalogs() {
		// A probe fails mostly for what it lacks, and the rest of its catalog still shows the edit.
		request.KeepGoing = true
		run = p.compileBoth(ctx, next, request)
	}
	affected := sortedReads(p.edits.Affected(run.before.Reads), p.edits.Affected(run.after.Reads))
	if len(affected) == 0 && !p.untraced {
		return nil
	}
	if run.hasCatalogs() {
		problem = p.newAgentProblem(ctx, run)
	}

	n.base = summarize(run.before.Build, p.inputs(), nil)
	n.comparison = &comparison{affected: affected, head: summarize(run.after.Build, p.inputs(), nil)}
	switch {
	case problem != nil:
		n.probe.Problem = problem.String()
		p.observeBroken(n, run)
		p.comparer.noteProblem(n, problem)
	case run.hasCatalogs():
		if next.Declared || run.isLikeANode() && run.after.Problem() == nil {
			p.linter.observe(run.before.Named(n.name), run.after.Named(n.name))
		}
		p.comparer.compareProbe(n, run.before.Build, run.after.Build)
	}
	n.comparison.brokenBefore = repaired && problem == nil
	n.probe.Outcome = outcomeOfProbe(n)
	return n
}

func (p *prober) compileBoth(ctx context.Context, next probe.Probe, request compiler.Probe) probeRun {
	base := p.base
	head := p.head
	if next.Mocked {
		base = p.mockedBase
		head = p.mockedHead
	}
	run := probeRun{Probe: next, request: request}
	if request.SkipBranches {
		// Declared nodes can be many, and the change reaches few of them.
		run.before = base.Probe(ctx, next.Node, request)
		run.after = run.before
		if p.untraced || len(p.edits.Affected(run.before.Reads)) > 0 {
			run.after = head.Probe(ctx, next.Node, request)
		}
	} else {
		run.after = head.Probe(ctx, next.Node, request)
		// The base takes the branches that the head took, so that the two differ only by the change.
		request.Reach = nil
		request.Choices = run.after.Choices
		run.before = base.Probe(ctx, next.Node, request)
	}
	if next.New && run.before.Catalog == nil {
		run.before = run.before.Emptied(run.after, request)
	}
	if next.Gone && run.after.Catalog == nil {
		run.after = run.after.Emptied(run.before, request)
	}
	return run
}

func (r probeRun) hasCatalogs() bool { return r.before.Catalog != nil && r.after.Catalog != nil }

// isRepaired reports whether the base fails for certain, and the head does not. Code that now parses is repaired
// even if the probe then fails for something that it lacks.
func (r probeRun) isRepaired() bool {
	if r.Gone || r.before.Err == nil || !r.before.Certain {
		return false
	}
	return r.after.Err == nil || r.before.Err.Code == compiler.Syntax && !r.after.Certain
}

// inUnreadData reports whether the repo sets a key, though no hierarchy here reads its data.
func (p *prober) inUnreadData(key string) bool {
	return !p.linter.head.KnowsHierarchy() && len(p.linter.head.Holders(key)) > 0
}

// isLikeANode reports whether the catalog is one that some node could get as it is.
func (r probeRun) isLikeANode() bool {
	return (r.Subject == nil || r.IsRole()) && !r.after.Forced && !r.request.KeepGoing && !r.WithoutDefaults && !r.WithoutFacts
}

func requestFor(next probe.Probe) compiler.Probe {
	request := compiler.Probe{
		Subject: compiler.WholeNode, UnknownParameters: next.WithoutDefaults, SkipBranches: next.Declared,
		Preconditions: next.Preconditions, GuessedSystem: next.GuessedSystem,
	}
	if next.WithoutFacts {
		request.Doubt = compiler.DoubtFacts
	}
	if next.Subject != nil {
		subjects := map[index.Kind]compiler.Subject{
			index.Class: compiler.Class, index.ResourceType: compiler.Define, index.Function: compiler.Function, index.Template: compiler.Template,
		}
		request.Subject = subjects[next.Subject.Kind]
		request.Name = next.Subject.Name
	}
	return request
}

// newCompileProblem returns the head's error if that is the change's doing for certain, and not that of a made-up
// fact, a forced branch or the missing rest of a node.
func (p *prober) newCompileProblem(ctx context.Context, run probeRun) *build.Problem {
	problem := run.after.Problem()
	declaredAndCompiled := run.Declared && run.before.Err == nil
	if passedLimit(run.after.Build) || !run.after.Certain && !declaredAndCompiled {
		return nil
	}
	// If the base fails earlier, the problem may have been there all along, unless the change wrote it.
	if old := run.before.Err; old != nil && (old.Message == problem.Message || !p.isEdited(problem)) {
		return nil
	}
	if p.isInherited(ctx, run, problem) {
		return nil
	}
	return problem
}

// newAgentProblem returns a cycle or a refusal that only the head has, and that any node with this code would have.
func (p *prober) newAgentProblem(ctx context.Context, run probeRun) *build.Problem {
	problem := run.after.AgentProblemSince(run.before, run.isLikeANode())
	if problem == nil || run.Declared {
		return problem
	}
	// Forced branches and made-up values may not go together on any node, so the problem must also show without them.
	strict := p.compileBoth(ctx, run.Probe, run.request.Strict())
	if !strict.hasCatalogs() || p.isInherited(ctx, run, problem) {
		return nil
	}
	return strict.after.AgentProblemSince(strict.before, run.isLikeANode())
}

// isInherited reports whether a new class or node fails for a fault that older code had before. The probe has no base
// of its own to show that. Only a duplicate, a cycle or a refusal can come of putting sound classes together, and then
// the class at fault must be sound by itself.
func (p *prober) isInherited(ctx context.Context, run probeRun, problem *build.Problem) bool {
	if !run.New || problem.Pos == nil || p.isEdited(problem) {
		return false
	}
	failure := run.after.Err
	if failure != nil && failure.Code != compiler.DuplicateDeclaration && p.edits.At(problem.Pos.File) == nil {
		return true
	}
	return slices.ContainsFunc(p.linter.base.Definitions(problem.Pos.File), func(d *index.Definition) bool {
		if d.Kind != index.Class && d.Kind != index.ResourceType {
			return false
		}
		old := p.base.Probe(ctx, run.Node, requestFor(probe.Probe{Subject: d})).Problem()
		return old != nil && old.Message == problem.Message
	})
}

func (p *prober) isEdited(problem *build.Problem) bool {
	if problem.Pos == nil || p.edits.At(problem.Pos.File) == nil {
		return false
	}
	return slices.ContainsFunc(p.edits.At(problem.Pos.File).Hunks(), func(h edits.Hunk) bool {
		return h.After.Start <= problem.Pos.Line && problem.Pos.Line < h.After.End
	})
}

// observeBroken shows the rules a probe that breaks for certain as if it were a node, so that they report an error.
func (p *prober) observeBroken(n *nodeResult, run probeRun) {
	was := run.before.Named(n.name)
	is := run.after.Named(n.name)
	was.Node.StandIn = false
	is.Node.StandIn = false
	p.linter.observe(was, is)
}

func outcomeOfProbe(n *nodeResult) rules.Outcome {
	switch {
	case n.failed():
		return rules.Failed
	case n.repaired():
		return rules.Repaired
	case n.changed():
		return rules.Changed
	case n.probe.Problem != "" || n.base.problem != nil:
		return rules.Uncertain
	}
	return rules.Unchanged
}
