package outline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/rules"
)

// Plan is the changes of a report, folded.
type Plan struct {
	// Classes are the gained and lost classes. Each holds the resources that come or go with it.
	Classes []Class
	// Causes hold all other changes, and the moves in manifest order, in order of file and line.
	Causes []Cause
	// Summary counts what the agents would do, and apart from that what only probes get.
	Summary string
}

// Class is a gained or lost class with its resources.
type Class struct {
	rules.ClassChange
	Changes []Change
}

// Cause is an edit with what it does. Its embedded cause is nil where there are no sources.
type Cause struct {
	*rules.Cause
	Changes []Change
	Moves   []rules.OrderChange
}

// Change is a rules.Change whose variants are folded.
type Change struct {
	rules.Change
	Variants []Variant
}

// NewPlan folds the changes of a report.
func NewPlan(r *rules.Impact) *Plan {
	plan := &Plan{Summary: planSummary(r)}
	type classKey struct {
		name   string
		action rules.Action
	}
	classes := map[classKey][]int{}
	for i, class := range r.ClassChanges {
		key := classKey{class.Class, class.Action}
		classes[key] = append(classes[key], i)
		plan.Classes = append(plan.Classes, Class{ClassChange: class})
	}
	causes := map[rules.Cause]int{}
	causeOf := func(cause *rules.Cause) *Cause {
		var key rules.Cause
		if cause != nil {
			key = rules.Cause{Location: rules.Location{File: cause.File, Line: cause.Line}, Key: cause.Key}
		}
		if _, known := causes[key]; !known {
			causes[key] = len(plan.Causes)
			plan.Causes = append(plan.Causes, Cause{Cause: cause})
		}
		return &plan.Causes[causes[key]]
	}
	for _, change := range foldOwnNames(r.Changes) {
		folded := Change{Change: change, Variants: foldVariants(change.Variants)}
		for i := range folded.Variants {
			folded.Variants[i].Slots = joinSlots(folded.Variants[i].Slots)
		}
		// Several roles can gain one class. What a class destroys is never folded away.
		owners := classes[classKey{change.Within, change.Action}]
		if len(owners) == 0 || change.Destroys {
			cause := causeOf(change.Cause)
			cause.Changes = append(cause.Changes, folded)
			continue
		}
		for _, i := range owners {
			class := &plan.Classes[i]
			if len(owners) == 1 || overlap(class.Nodes, change.Nodes) || overlap(class.Probes, change.Probes) {
				class.Changes = append(class.Changes, folded)
			}
		}
	}
	for _, move := range r.OrderChanges {
		cause := causeOf(move.Cause)
		cause.Moves = append(cause.Moves, move)
	}
	slices.SortStableFunc(plan.Causes, func(a, b Cause) int { return rules.CompareCauses(a.Cause, b.Cause) })
	return plan
}

// overlap reports whether two sorted lists share a name.
func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(name string) bool {
		_, found := slices.BinarySearch(b, name)
		return found
	})
}

// IsEmpty reports whether there is nothing to list.
func (p *Plan) IsEmpty() bool { return len(p.Classes)+len(p.Causes) == 0 }

// Destroyed returns the changes that delete something.
func (p *Plan) Destroyed() (changes []Change) {
	for _, cause := range p.Causes {
		for _, change := range cause.Changes {
			if change.Destroys {
				changes = append(changes, change)
			}
		}
	}
	return changes
}

func planSummary(r *rules.Impact) string {
	var probes rules.Plan
	counters := map[string]*int{
		"Add": &probes.Add, "Change": &probes.Change, "Stop managing": &probes.Unmanage, "Reorder": &probes.Reorder,
		"Destroy": &probes.Destroy, "Purge": &probes.Destroy,
	}
	onlyOnProbes := false
	for _, change := range r.Changes {
		if counter := counters[Verb(change)]; counter != nil && len(change.Nodes) == 0 {
			*counter++
			onlyOnProbes = true
		}
	}
	onNodes := r.Plan.Add+r.Plan.Change+r.Plan.Unmanage+r.Plan.Destroy+r.Plan.Reorder > 0
	switch {
	case onNodes && onlyOnProbes:
		return r.Plan.Summary() + "; only on probes, " + probes.Summary()
	case onlyOnProbes:
		return "only on probes, " + probes.Summary()
	case !onNodes && len(r.OrderChanges) > 0:
		return "the same resources, in another order"
	case !onNodes && r.Nodes.Total == 0:
		return "only on probes, no resource changes"
	}
	return r.Plan.Summary()
}

var actionVerbs = map[rules.Action]string{
	rules.Added: "Add", rules.Removed: "Stop managing", rules.Modified: "Change", rules.Reordered: "Reorder",
}

// Verb says what a change does, such as "Stop managing".
func Verb(change rules.Change) string {
	switch {
	case change.Purges:
		return "Purge"
	case change.Destroys:
		return "Destroy"
	case change.Retitled:
		return "Retitle"
	}
	return actionVerbs[change.Action]
}

// PurgeNote explains a change that purges.
const PurgeNote = "deletes what Puppet does not manage"

// ModuleNote says what a module that is not installed has to do with the change, or returns "".
func (c Change) ModuleNote() string {
	switch {
	case c.Boundary:
		return "passed to a module that is not installed"
	case c.MayStay:
		return "unless a module that is not installed now declares it"
	}
	return ""
}

// Title says who gains or loses the class: "role::web gains profile::tls".
func (c *Class) Title() string {
	verb := "gains"
	if c.Action == rules.Removed {
		verb = "loses"
	}
	return fmt.Sprintf("%s %s %s", cmp.Or(c.By, "the classification"), verb, c.Class)
}

// Contents counts what comes or goes with the class, and names at most limit resources. It can be "".
func (c *Class) Contents(limit int) string {
	var parts []string
	if len(c.With) > 0 {
		parts = append(parts, fmt.Sprintf("%d more %s", len(c.With), humanize.Pick(len(c.With), "class", "classes")))
	}
	if len(c.Changes) > 0 {
		parts = append(parts, humanize.Count(len(c.Changes), "resource")+": "+humanize.List(c.resources(), limit))
	}
	if parts == nil {
		return ""
	}
	return "with " + strings.Join(parts, " and ")
}

// resources returns the references of the class's resources, starting with those that say most about it.
func (c *Class) resources() (refs []string) {
	for _, change := range c.Changes {
		refs = append(refs, change.Resource)
	}
	telling := []string{"Exec", "User", "Service", "Package"}
	rank := func(ref string) int {
		typeName, _, _ := strings.Cut(ref, "[")
		return slices.Index(telling, typeName)
	}
	slices.SortStableFunc(refs, func(a, b string) int { return rank(b) - rank(a) })
	return refs
}

// nodeMark stands in a title for the name of the node.
const nodeMark = "«node»"

// foldOwnNames makes one change of those whose titles differ only in the name of their one node, such as
// File[/etc/ssl/web01.pem] on web01 and File[/etc/ssl/web02.pem] on web02.
func foldOwnNames(changes []rules.Change) (folded []rules.Change) {
	type identity struct {
		resource, verb, within string
		cause                  rules.Cause
	}
	indexes := map[identity]int{}
	for _, change := range changes {
		title := withoutOwnName(change)
		id := identity{title, Verb(change), change.Within, *cmp.Or(change.Cause, &rules.Cause{})}
		i, known := indexes[id]
		switch {
		case title == change.Resource:
			folded = append(folded, change)
		case !known:
			indexes[id] = len(folded)
			change.Nodes = slices.Clone(change.Nodes)
			change.Variants = slices.Clone(change.Variants)
			folded = append(folded, change)
		default:
			folded[i].Resource = title
			folded[i].Nodes = append(folded[i].Nodes, change.Nodes...)
			folded[i].Variants = append(folded[i].Variants, change.Variants...)
		}
	}
	for _, i := range indexes {
		folded[i].Nodes = sortedSet(folded[i].Nodes)
	}
	return folded
}

func withoutOwnName(change rules.Change) string {
	if len(change.Nodes) != 1 || len(change.Probes) > 0 {
		return change.Resource
	}
	name := change.Nodes[0]
	if strings.Contains(change.Resource, name) {
		return strings.ReplaceAll(change.Resource, name, nodeMark)
	}
	host, _, _ := strings.Cut(name, ".")
	return strings.ReplaceAll(change.Resource, cmp.Or(host, name), "«host»")
}

// IsDestructive reports whether the agent deletes something.
func (c Change) IsDestructive() bool { return c.Destroys }

// IsDestructive reports whether one of the changes deletes something.
func (c Cause) IsDestructive() bool { return slices.ContainsFunc(c.Changes, Change.IsDestructive) }
