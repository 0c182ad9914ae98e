package change

import (
	"cmp"
	"slices"
	"strings"

	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/diff"
	"puppet-impact/rules"
)

// classChange is a class that a node gains or loses, and that no other gained or lost class includes.
type classChange struct {
	class, by string
	action    rules.Action
	with      []string
}

// classComparison is how the classes of two catalogs differ.
type classComparison struct {
	changes []classChange
	// outermost maps each class that only one catalog has to the name of its classChange.
	outermost map[*catalog.Resource]string
}

// compareClasses groups the classes that come or go under the outermost. If role::web gains profile::cache,
// which includes redis, that is one change: profile::cache, by role::web, with redis.
func compareClasses(before, after *catalog.Catalog) classComparison {
	var c classComparison
	if !slices.Equal(before.Classes, after.Classes) {
		c.outermost = map[*catalog.Resource]string{}
		c.add(after, before, rules.Added)
		c.add(before, after, rules.Removed)
	}
	return c
}

func (c *classComparison) add(has, lacks *catalog.Catalog, action rules.Action) {
	shared := map[string]bool{}
	for _, r := range lacks.Resources {
		if r.Kind == catalog.Class {
			shared[r.Title] = true
		}
	}
	includer := map[*catalog.Resource]*catalog.Resource{}
	for _, inclusion := range has.Inclusions {
		if includer[inclusion.Class] == nil {
			includer[inclusion.Class] = enclosingClass(inclusion.By)
		}
	}
	differs := func(r *catalog.Resource) bool { return r != nil && r.Kind == catalog.Class && !shared[r.Title] }
	index := map[*catalog.Resource]int{}
	for _, r := range has.Resources {
		if !differs(r) {
			continue
		}
		// The count of steps ends the climb where a class includes the one that inherits from it.
		outer := r
		for steps := 0; differs(includer[outer]) && steps < len(includer); steps++ {
			outer = includer[outer]
		}
		if _, listed := index[outer]; !listed {
			index[outer] = len(c.changes)
			c.changes = append(c.changes, classChange{class: strings.ToLower(outer.Title), by: includerName(includer[outer]), action: action})
		}
		change := &c.changes[index[outer]]
		c.outermost[r] = change.class
		if r != outer {
			change.with = append(change.with, strings.ToLower(r.Title))
		}
	}
}

// enclosingClass returns the class or node block at or around a resource, or nil.
func enclosingClass(r *catalog.Resource) *catalog.Resource {
	for r != nil && r.Kind != catalog.Class && r.Kind != catalog.Node {
		r = r.Parent
	}
	return r
}

func includerName(r *catalog.Resource) string {
	switch {
	case r == nil || r.Title == "main":
		return ""
	case r.Kind == catalog.Node && strings.HasPrefix(r.Title, catalog.PatternNodePrefix):
		// The rest of such a title is the pattern without its punctuation, which nobody can read.
		return "the matching node block"
	case r.Kind == catalog.Node:
		return "node " + r.Title
	}
	return strings.ToLower(r.Title)
}

// within returns the gained or lost class that brings or takes a resource, or "".
func (c *classComparison) within(change *diff.Change) string {
	if change.Old != nil && change.New != nil {
		return ""
	}
	return c.outermost[enclosingClass(cmp.Or(change.New, change.Old))]
}

// groupClasses gathers the class changes of all nodes and probes.
func groupClasses(results []*nodeResult) (changes []rules.ClassChange) {
	type identity struct {
		class, by string
		action    rules.Action
	}
	reached := map[identity][]*nodeResult{}
	with := map[identity][]string{}
	for _, n := range results {
		for _, c := range n.effect().classes {
			id := identity{c.class, c.by, c.action}
			reached[id] = append(reached[id], n)
			with[id] = sortedSet(append(with[id], c.with...))
		}
	}
	for id, results := range reached {
		change := rules.ClassChange{Class: id.class, Action: id.action, By: id.by, With: with[id]}
		change.Nodes, change.Probes = namesOf(results)
		changes = append(changes, change)
	}
	slices.SortFunc(changes, func(a, b rules.ClassChange) int {
		return cmp.Or(strings.Compare(a.Class, b.Class), cmp.Compare(a.Action, b.Action), strings.Compare(a.By, b.By))
	})
	return changes
}
