package change

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"puppet-impact/internal/catalog/diff"
	"puppet-impact/internal/source/fleet"

	"puppet-impact/analyzers"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/change/build"
	"puppet-impact/internal/change/cause"
	"puppet-impact/internal/change/policy"
	"puppet-impact/rules"
)

// violation is a policy that a node fails.
type violation struct {
	policy.Violation
	// clues lead to the edit that brings it about. They are nil outside a check.
	clues *cause.Clues
}

// introducedViolations returns the violations that the head's catalog has and the base's has not, and
// the changes that a policy forbids.
func introducedViolations(policies []*policy.Policy, changes []diff.Change, before, after *build.Build) (introduced []violation) {
	for i := range changes {
		for _, v := range policy.Forbidden(policies, &changes[i], before, after) {
			introduced = append(introduced, violation{v, cause.CluesOf(&changes[i])})
		}
	}
	current := policy.Judge(policies, after)
	if len(current) == 0 {
		return introduced
	}
	old := policy.Judge(policies, before)
	for _, v := range current {
		if !slices.ContainsFunc(old, v.Same) {
			introduced = append(introduced, violation{v, cluesFor(v, changes)})
		}
	}
	return introduced
}

// cluesFor returns those of the change to a violation's resource or, for one that is missing, to any that the
// policy is about.
func cluesFor(v policy.Violation, changes []diff.Change) *cause.Clues {
	i := slices.IndexFunc(changes, func(change diff.Change) bool { return change.Resource == v.Resource })
	if i < 0 {
		i = slices.IndexFunc(changes, func(change diff.Change) bool { return v.Policy.IsAbout(change.Resource) })
	}
	if i < 0 {
		return cause.InText(v.Resource)
	}
	return cause.CluesOf(&changes[i])
}

// violator is a node or probe with its violations.
type violator struct {
	result     *nodeResult
	violations []violation
}

// policyFindings returns one finding for each policy, problem and place, however many nodes have it. It takes
// the nodes sorted by name.
func policyFindings(repo *analyzers.Repo, violators []violator) (findings []rules.Finding) {
	type identity struct {
		rule, message string
		at            rules.Location
	}
	results := make([]*nodeResult, len(violators))
	for i, v := range violators {
		results[i] = v.result
	}
	finder := cause.NewFinder(readsOf(results), nil)
	index := map[identity]int{}
	for _, node := range violators {
		for _, v := range node.violations {
			finding := describeViolation(repo, v.Violation)
			if v.clues != nil {
				if causes := finder.Causes(v.clues, readsOf([]*nodeResult{node.result})); len(causes) > 0 {
					finding.Location = causes[0].Location
				}
			}
			id := identity{finding.Rule, finding.Message, finding.Location}
			if _, known := index[id]; !known {
				index[id] = len(findings)
				finding.Excerpt = repo.Excerpt(finding.File, finding.Line)
				findings = append(findings, finding)
			}
			named := &findings[index[id]].Nodes
			*named = slices.Compact(append(*named, node.result.name))
		}
	}
	return findings
}

// describeViolation puts the finding on the nearest of the repo's own lines that has a part in the resource, or
// else on the policy.
func describeViolation(repo *analyzers.Repo, v policy.Violation) rules.Finding {
	p := v.Policy
	finding := rules.Finding{
		Rule: p.RuleID(), Severity: p.Severity, Message: v.Resource + " " + v.Problem,
		Location: rules.Location{File: p.File, Line: p.Line, Column: 1}, Fingerprint: rules.Fingerprint(p.RuleID(), v.Resource, v.Problem),
	}
	if p.Message != "" {
		finding.Message += ": " + p.Message
	}
	if v.Undecided {
		finding.Remedy = "supply what is missing, or let the expression allow for it, as with has() for a key that may be absent"
	}
	isOwn := func(pos *catalog.Pos) bool { return pos != nil && repo.IsOwn(pos.File) }
	if v.Served != "" && repo.IsOwn(v.Served) {
		finding.Location = rules.Location{File: v.Served, Line: 1, Column: 1}
	} else if i := slices.IndexFunc(v.Places, isOwn); i >= 0 {
		finding.Location = LocationOf(v.Places[i])
	}
	return finding
}

// fleetViolations gathers all the violations of one revision, for lint. It is safe for concurrent use.
type fleetViolations struct {
	policies  []*policy.Policy
	mu        sync.Mutex
	violators []violator
}

func (f *fleetViolations) observe(b *build.Build) {
	var found []violation
	for _, v := range policy.Judge(f.policies, b) {
		// A stand-in lacks facts and classes, so only what its catalog really holds counts.
		if !b.Node.StandIn || !v.Undecided && !v.Missing {
			found = append(found, violation{Violation: v})
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if found != nil {
		f.violators = append(f.violators, violator{&nodeResult{name: b.Node.Name}, found})
	}
}

func (f *fleetViolations) findings(repo *analyzers.Repo) []rules.Finding {
	slices.SortFunc(f.violators, func(a, b violator) int { return strings.Compare(a.result.name, b.result.name) })
	return slices.DeleteFunc(policyFindings(repo, f.violators), func(finding rules.Finding) bool { return !repo.InScope(finding.File) })
}

func (f *fleetViolations) notes(nodes *fleet.Fleet) []string {
	if len(f.policies) == 0 || !nodes.StandIn {
		return nil
	}
	return []string{"the policies were tried only on stand-ins; give the facts of real nodes to decide them"}
}

// rulesWith returns the built-in rules and those of some policies.
func rulesWith(policies []*policy.Policy) []rules.Rule {
	all := Rules()
	for _, p := range policies {
		if !slices.ContainsFunc(all, func(rule rules.Rule) bool { return rule.ID == p.RuleID() }) {
			all = append(all, p.Rule())
		}
	}
	return all
}

func sortFindings(findings []rules.Finding) {
	slices.SortStableFunc(findings, func(a, b rules.Finding) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column)
	})
}
