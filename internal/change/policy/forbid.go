package policy

import (
	"cmp"
	"slices"

	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/diff"
	"puppet-impact/internal/change/build"
	"puppet-impact/internal/project/settings"
)

var effects = map[diff.Effect]settings.Effect{
	diff.Add: settings.Add, diff.Alter: settings.Change, diff.StopManaging: settings.Unmanage, diff.Destroy: settings.Destroy,
}

var problems = map[settings.Effect]string{
	settings.Add: "is added", settings.Change: "is changed", settings.Unmanage: "is no longer managed",
	settings.Destroy: "is destroyed", settings.Restart: "is restarted", settings.Run: "is run",
}

// Forbidden returns what one change to a node's catalog does that a policy forbids. A policy is for the node if it
// picks it at either revision, or else dropping a class would also drop the policy that guards its resources.
func Forbidden(policies []*Policy, change *diff.Change, before, after *build.Build) (found []Violation) {
	for _, p := range policies {
		violations := p.forbiddenIn(change)
		if len(violations) == 0 {
			continue
		}
		was, errBefore := p.picks(subjectOf(before))
		is, errAfter := p.picks(subjectOf(after))
		if err := cmp.Or(errAfter, errBefore); !was && !is && err != nil {
			found = append(found, p.undecided(violations[0].Resource, err))
		} else if was || is {
			found = append(found, violations...)
		}
	}
	return found
}

func (p *Policy) forbiddenIn(change *diff.Change) (found []Violation) {
	if len(p.Forbid) == 0 {
		return nil
	}
	add := func(effect settings.Effect, resource string) {
		if slices.Contains(p.Forbid, effect) {
			found = append(found, Violation{Policy: p, Resource: resource, Problem: problems[effect]})
		}
	}
	if r := cmp.Or(change.New, change.Old); p.pattern.Matches(r) {
		add(effects[change.Effect], change.Resource)
		if change.Purges && len(found) > 0 {
			found[0].Problem = "purges what Puppet does not manage"
		}
		// An exec that is new or changed runs at once, unless it waits for a refresh.
		if r.Type == "Exec" && (change.Effect == diff.Add || change.Effect == diff.Alter) && !catalog.IsTrue(r.Get("refreshonly")) {
			add(settings.Run, change.Resource)
		}
	}
	for _, refreshed := range change.Refreshes {
		typeName, title, _ := catalog.SplitRef(refreshed)
		switch {
		case !p.pattern.MatchesName(typeName, title):
		case typeName == "Exec":
			add(settings.Run, refreshed)
		default:
			add(settings.Restart, refreshed)
		}
	}
	return found
}
