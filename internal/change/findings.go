package change

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"puppet-impact/internal/project/settings"

	"puppet-impact/internal/base/parallel"
	"puppet-impact/internal/change/build"
	"puppet-impact/internal/change/cause"
	"puppet-impact/internal/change/edits"
	"puppet-impact/internal/project"

	"puppet-impact/analyzers"
	"puppet-impact/analyzers/all"
	"puppet-impact/internal/source/gitfs"
	"puppet-impact/rules"
)

var brokenRule = rules.Rule{
	ID: "impact/broken-node", Severity: rules.Error,
	Summary: "This change breaks a node",
	Help: "The node no longer compiles, or its agent would apply nothing of the catalog. This is reported when no " +
		"other finding names the node, as when the problem shows in a third-party module or its rule is switched off.",
}

// Rules returns every rule that a report can name, sorted by ID.
func Rules() []rules.Rule {
	list := slices.Concat(all.Rules(), []rules.Rule{brokenRule, shadowedRule}, rules.ImpactRules)
	slices.SortFunc(list, func(a, b rules.Rule) int { return strings.Compare(a.ID, b.ID) })
	return list
}

// linter runs the lint rules on both revisions, so that only what a change introduces is reported.
type linter struct {
	base, head       *analyzers.Repo
	baseRun, headRun *analyzers.Run
}

// startLinter runs the static rules, over the files that the change can bear on.
func startLinter(ctx context.Context, w *project.Workspace, chosen *settings.Settings) (*linter, error) {
	base := analyzers.NewRepo(w.Base.Environment, w.Base.Compiler)
	l := &linter{base: base, head: analyzers.NewRepo(w.Head.Environment, w.Head.Compiler)}
	base.SomeNodes = true
	l.head.SomeNodes = true
	if !w.WhatIf() && !slices.ContainsFunc(w.Changes, func(change gitfs.Change) bool { return change.Link }) {
		var changed []string
		for _, change := range slices.Concat(w.Changes, w.ModuleChanges) {
			changed = append(changed, change.Path, cmp.Or(change.OldPath, change.Path))
		}
		analyzers.Narrow(base, l.head, changed)
	}
	start := func(repo *analyzers.Repo, run **analyzers.Run) func(context.Context) error {
		return func(context.Context) (err error) {
			*run, err = analyzers.StartContext(ctx, repo, all.Checks(), analyzers.OptionsOf(chosen))
			return err
		}
	}
	return l, parallel.All(ctx, start(base, &l.baseRun), start(l.head, &l.headRun))
}

func (l *linter) observe(before, after *build.Build) {
	l.headRun.ObserveSince(l.baseRun,
		analyzers.Compiled{Node: before.Node, Result: before.Result, Graph: before.Graph},
		analyzers.Compiled{Node: after.Node, Result: after.Result, Graph: after.Graph})
}

// findings returns what the change introduces. Every node or probe that it breaks is named by an error.
func (c *checker) findings(found *evidence) (findings []rules.Finding, notes []string) {
	introduced := c.linter.headRun.FinishSince(c.linter.baseRun)
	findings = introduced.Findings
	explained := map[string]bool{}
	for i, finding := range findings {
		if finding.Rule == "ordering/cycle" {
			c.moveToChangedStep(&findings[i])
		}
		for _, name := range finding.Nodes {
			explained[name] = explained[name] || finding.Severity == rules.Error
		}
	}
	unexplained := slices.DeleteFunc(slices.Concat(found.nodes, found.probes), func(n *nodeResult) bool { return !n.failed() || explained[n.name] })
	var violators []violator
	for _, n := range slices.Concat(found.nodes, found.probes) {
		if len(n.effect().violations) > 0 {
			violators = append(violators, violator{n, n.comparison.violations})
		}
	}
	findings = slices.Concat(findings, breakages(unexplained, c.breakage), c.shadowedEdits(found.nodes), policyFindings(c.linter.head, violators))
	separateProbes(findings, found.probes)
	sortFindings(findings)
	return findings, introduced.Notes
}

// moveToChangedStep puts a cycle on the relationship that the change wrote. Any on it is as much to
// blame, but that is the one to look at, and a review shows annotations only on changed lines.
func (c *checker) moveToChangedStep(cycle *rules.Finding) {
	for _, step := range cycle.Flow {
		holds := func(h edits.Hunk) bool { return h.After.Start <= step.Line && step.Line < h.After.End }
		if e := c.edits.At(step.File); e != nil && !e.Opaque() && slices.ContainsFunc(e.Hunks(), holds) {
			cycle.Location = step.Location
			cycle.Excerpt = c.linter.head.Excerpt(step.File, step.Line)
			return
		}
	}
}

// breakages returns one finding for each way in which some nodes break.
func breakages(broken []*nodeResult, describe func(*nodeResult) rules.Finding) (findings []rules.Finding) {
	index := map[rules.Step]int{}
	for _, n := range broken {
		step := n.comparison.breakage
		if _, known := index[step]; !known {
			index[step] = len(findings)
			findings = append(findings, describe(n))
		}
		findings[index[step]].Nodes = append(findings[index[step]].Nodes, n.name)
	}
	return findings
}

func plainBreakage(n *nodeResult) rules.Finding {
	step := n.comparison.breakage
	return rules.Finding{
		Rule: brokenRule.ID, Severity: brokenRule.Severity, Location: step.Location, Message: step.Message,
		Fingerprint: rules.Fingerprint(brokenRule.ID, step.File, n.name),
	}
}

// breakage puts a problem that lies outside the repo's own code on the edit that fits it best.
func (c *checker) breakage(n *nodeResult) rules.Finding {
	finding := plainBreakage(n)
	shown := finding.Location
	if shown.File != "" && !c.head.Environment.ThirdParty(shown.File) {
		finding.Excerpt = c.linter.head.Excerpt(shown.File, shown.Line)
		return finding
	}
	reads := readsOf([]*nodeResult{n})
	if causes := cause.NewFinder(reads, nil).Causes(cause.InText(finding.Message), reads); len(causes) > 0 {
		finding.Location = causes[0].Location
		if shown.File != "" {
			finding.Related = []rules.Step{{Location: shown, Message: "where it shows"}}
		}
	}
	return finding
}
