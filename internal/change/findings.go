package change

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"puppet-impact/analyzers"
	"puppet-impact/analyzers/all"
	"puppet-impact/internal/source/gitfs"
	"puppet-impact/rules"
)

var brokenRule = rules.Rule{
	ID: "impact/broken-node", Severity: rules.Error,
	Summary: "This change breaks a node",
	Help: "The node no longer compiles, or its agent would apply nothing of the catalog. This is reported when no " +
		"other finding names the node, as when the fault shows in a third-party module or its rule is switched off.",
}

// Rules returns every rule that a report can name, sorted by ID.
func Rules() []rules.Rule {
	list := append(all.Rules(), brokenRule, shadowedRule, rules.ChangeRule, rules.LevelRule)
	slices.SortFunc(list, func(a, b rules.Rule) int { return strings.Compare(a.ID, b.ID) })
	return list
}

// startAnalysis runs the static rules on both sides, over the files that the change can bear on.
func (c *checker) startAnalysis() error {
	sides := []*side{c.base, c.head}
	for _, s := range sides {
		s.repo = analyzers.NewRepo(s.Environment, s.Compiler)
		s.repo.SomeNodes = true
	}
	var scope func(string) bool
	if !c.WhatIf() && !slices.ContainsFunc(c.Changes, func(change gitfs.Change) bool { return change.Link }) {
		var changed []string
		for _, change := range slices.Concat(c.Changes, c.ModuleChanges) {
			changed = append(changed, change.Path, cmp.Or(change.OldPath, change.Path))
		}
		scope = analyzers.Affected(c.base.repo, c.head.repo, changed)
	}
	var group errgroup.Group
	for _, s := range sides {
		s.repo.Scope = scope
		group.Go(func() (err error) {
			s.analysis, err = analyzers.Start(s.repo, all.Checks(), analyzers.OptionsOf(c.Settings))
			return err
		})
	}
	return group.Wait()
}

// findings returns what the change introduces. Every node that it breaks is named by an error.
func (c *checker) findings(nodes []*outcome) (findings []rules.Finding, notes []string) {
	head := c.head.analysis.FinishSince(c.base.analysis)
	findings = head.Findings
	unexplained := map[string]*outcome{}
	for _, o := range nodes {
		if o.failed() {
			unexplained[o.name] = o
		}
	}
	for i, finding := range findings {
		if finding.Rule == "ordering/cycle" {
			c.moveToChangedStep(&findings[i])
		}
		for _, name := range finding.Nodes {
			if finding.Severity == rules.Error {
				delete(unexplained, name)
			}
		}
	}
	findings = slices.Concat(findings, c.breakages(unexplained), c.shadowedEdits(nodes))
	slices.SortStableFunc(findings, func(a, b rules.Finding) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column)
	})
	return findings, head.Notes
}

// moveToChangedStep puts a cycle on the relationship that the change wrote. Any on it is as much at
// fault, but that is the one to look at, and a review shows annotations only on changed lines.
func (c *checker) moveToChangedStep(cycle *rules.Finding) {
	for _, step := range cycle.Flow {
		holds := func(h hunk) bool { return h.after.start <= step.Line && step.Line < h.after.end }
		if e := c.changes.byPath[step.File]; e != nil && !e.opaque() && slices.ContainsFunc(e.hunks(), holds) {
			cycle.Location = step.Location
			cycle.Excerpt = c.head.repo.Excerpt(step.File, step.Line)
			return
		}
	}
}

func (c *checker) breakages(broken map[string]*outcome) (findings []rules.Finding) {
	index := map[rules.Step]int{}
	for _, name := range slices.Sorted(maps.Keys(broken)) {
		o := broken[name]
		i, known := index[o.breakage]
		if !known {
			i = len(findings)
			index[o.breakage] = len(findings)
			findings = append(findings, c.breakage(o))
		}
		findings[i].Nodes = append(findings[i].Nodes, name)
	}
	return findings
}

// breakage puts a fault that lies outside the repo's own code on the edit that fits it best.
func (c *checker) breakage(o *outcome) rules.Finding {
	finding := rules.Finding{
		Rule: brokenRule.ID, Severity: brokenRule.Severity, Location: o.breakage.Location, Message: o.breakage.Message,
		Fingerprint: rules.Fingerprint(brokenRule.ID, o.breakage.File, o.name),
	}
	nodes := []*outcome{o}
	if o.breakage.File != "" && !c.Head.Environment.ThirdParty(o.breakage.File) {
		finding.Excerpt = c.head.repo.Excerpt(finding.File, finding.Line)
	} else if cause := newSuspects(nodes).cause(&clues{words: wordsOf(finding.Message)}, nodes); cause != nil {
		finding.Location = cause.Location
		if o.breakage.File != "" {
			finding.Related = []rules.Step{{Location: o.breakage.Location, Message: "where it shows"}}
		}
	}
	return finding
}

func (c *comparer) describeBreakage(b *build) rules.Step {
	at := c.locate
	if b.Err != nil {
		return rules.Step{Location: at(b.Err.Pos), Message: "the catalog no longer compiles: " + b.Err.Message}
	}
	g := b.agent.Graph()
	if refusals := g.Refusals(); len(refusals) > 0 {
		first := refusals[0]
		return rules.Step{Location: at(first.Pos()), Message: "the agent refuses " + first.Resource.ShownRef() + ": " + first.Message}
	}
	cycle := g.Cycles()[0]
	return rules.Step{Location: at(g.Pos(cycle[0])), Message: "the agent finds a dependency cycle: " + g.Spell(cycle)}
}
