package change

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"puppet-impact/internal/change/cause"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/catalog/diff"
	"puppet-impact/rules"
)

// difference is one change to one resource, as all the nodes that get the same values share it.
type difference struct {
	resource   string
	action     rules.Action
	effect     diff.Effect
	purges     bool
	parameters []rules.Parameter
	ordering   []string
	boundary   bool
	// surroundings and clues are those of the node that sample names.
	surroundings
	clues  *cause.Clues
	sample string
}

// surroundings is what the rest of a node's changes say about one of them.
type surroundings struct {
	// within is the gained or lost class that brings or takes the resource.
	within string
	// mayStay says that a module which is not installed may now declare the removed resource.
	mayStay bool
}

// differences keeps each distinct change once, so catalogs can be dropped as they are compared. It is
// safe for concurrent use.
type differences struct {
	mu    sync.Mutex
	byKey map[diff.Key]*difference
}

func (d *differences) intern(node string, change *diff.Change, around surroundings) *difference {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.byKey == nil {
		d.byKey = map[diff.Key]*difference{}
	}
	known := d.byKey[change.Key]
	if known == nil {
		known = &difference{
			resource: change.Resource, action: rules.Action(change.Action), effect: change.Effect, purges: change.Purges,
			parameters: parametersOf(change), ordering: orderingOf(change), boundary: cmp.Or(change.New, change.Old).Boundary,
		}
		d.byKey[change.Key] = known
	} else {
		for i, attribute := range change.Attributes {
			known.parameters[i].Diff = diff.ShareContext(known.parameters[i].Diff, attribute.Diff)
		}
	}
	// The first node by name gives the clues, so that the result does not depend on the order of the workers.
	if known.clues == nil || node < known.sample {
		known.sample = node
		known.surroundings = around
		known.clues = cause.CluesOf(change)
	}
	return known
}

var withheldNotes = map[diff.Withheld]string{
	diff.Secret:  "changed (sensitive)",
	diff.Unknown: "changed (to a value that is known only on the server)",
	diff.Binary:  "changed (binary)",
	diff.TooLong: "changed (too long to show)",
}

func parametersOf(change *diff.Change) (parameters []rules.Parameter) {
	for _, attribute := range change.Attributes {
		p := rules.Parameter{Name: attribute.Name, Old: attribute.Old, New: attribute.New, Diff: attribute.Diff, Note: withheldNotes[attribute.Withheld]}
		if attribute.Path != "" {
			p.Name += " of " + attribute.Path
		}
		if attribute.Unmanaged {
			p.Note = "(no longer managed, so it stays as it is)"
		}
		if change.Action == diff.Added {
			p.Note = strings.TrimPrefix(p.Note, "changed ")
		}
		parameters = append(parameters, p)
	}
	return parameters
}

func orderingOf(change *diff.Change) (phrases []string) {
	for _, attribute := range change.Attributes {
		if attribute.Undeclared {
			phrases = append(phrases, "its "+attribute.Name+" names a resource that is not declared here; the compile fails unless other code declares it")
		}
	}
	for _, link := range change.Links {
		text := string(link.Kind) + " " + link.Other
		if link.More > 0 {
			text += ", and " + humanize.Count(link.More, "more pair") + " likewise"
		}
		if link.More > 0 && link.Edge != "" {
			text += " (" + link.Edge + ")"
		}
		phrases = append(phrases, text)
	}
	return phrases
}

// move is a resource that the agent applies after an unrelated one that it used to precede.
type move struct {
	resource, other string
	more            int
	clues           *cause.Clues
}

// group gathers the differences of all nodes and probes into one change for each resource, action and cause.
func group(results []*nodeResult, looksUp cause.LooksUp) ([]rules.Change, []rules.OrderChange) {
	reached := map[*difference][]*nodeResult{}
	var order []*difference
	for _, n := range results {
		for _, d := range n.effect().differences {
			if reached[d] == nil {
				order = append(order, d)
			}
			reached[d] = append(reached[d], n)
		}
	}
	type identity struct {
		resource           string
		action             rules.Action
		destroys, retitled bool
		cause              rules.Cause
	}
	var changes []rules.Change
	index := map[identity]int{}
	finder := cause.NewFinder(readsOf(results), looksUp)
	for _, d := range order {
		causes := finder.Causes(d.clues, readsOf(reached[d]))
		id := identity{resource: d.resource, action: d.action, destroys: d.effect == diff.Destroy}
		id.retitled = d.effect == diff.NoEffect && (d.action == rules.Added || d.action == rules.Removed)
		if len(causes) > 0 {
			id.cause = causes[0]
		}
		if _, known := index[id]; !known {
			index[id] = len(changes)
			changes = append(changes, rules.Change{
				Resource: d.resource, Action: d.action, Destroys: id.destroys, Purges: d.purges, Retitled: id.retitled,
				Within: d.within, Boundary: d.boundary, MayStay: d.mayStay && !d.boundary,
			})
		}
		addVariant(&changes[index[id]], d, reached[d], causes)
	}
	for i := range changes {
		changes[i].Nodes = sortedSet(changes[i].Nodes)
		changes[i].Probes = sortedSet(changes[i].Probes)
		slices.SortStableFunc(changes[i].Variants, func(a, b rules.Variant) int {
			return cmp.Or(len(b.Nodes)-len(a.Nodes), len(b.Probes)-len(a.Probes))
		})
	}
	slices.SortStableFunc(changes, func(a, b rules.Change) int {
		return cmp.Or(strings.Compare(a.Resource, b.Resource), cmp.Compare(a.Action, b.Action), rules.CompareCauses(a.Cause, b.Cause))
	})
	return changes, groupMoves(results, finder)
}

func addVariant(change *rules.Change, d *difference, reached []*nodeResult, causes []rules.Cause) {
	variant := rules.Variant{Parameters: d.parameters, Ordering: d.ordering}
	variant.Nodes, variant.Probes = namesOf(reached)
	change.Variants = append(change.Variants, variant)
	change.Nodes = append(change.Nodes, variant.Nodes...)
	change.Probes = append(change.Probes, variant.Probes...)
	for i, found := range causes {
		if i == 0 {
			change.Cause = &found
		} else if !slices.Contains(change.OtherCauses, found) {
			change.OtherCauses = append(change.OtherCauses, found)
		}
	}
}

func groupMoves(results []*nodeResult, finder *cause.Finder) (changes []rules.OrderChange) {
	type identity struct{ resource, other string }
	reached := map[identity][]*nodeResult{}
	first := map[identity]move{}
	for _, n := range results {
		for _, m := range n.effect().moves {
			id := identity{m.resource, m.other}
			if reached[id] == nil {
				first[id] = m
			}
			reached[id] = append(reached[id], n)
		}
	}
	for id, m := range first {
		change := rules.OrderChange{Resource: m.resource, Other: m.other, More: m.more}
		change.Nodes, change.Probes = namesOf(reached[id])
		if causes := finder.Causes(m.clues, readsOf(reached[id])); len(causes) > 0 {
			change.Cause = &causes[0]
		}
		changes = append(changes, change)
	}
	slices.SortFunc(changes, func(a, b rules.OrderChange) int {
		return cmp.Or(strings.Compare(a.Resource, b.Resource), strings.Compare(a.Other, b.Other))
	})
	return changes
}

func planOf(nodes []*nodeResult) rules.Plan {
	var plan rules.Plan
	counters := map[diff.Effect]*int{diff.Add: &plan.Add, diff.Alter: &plan.Change, diff.StopManaging: &plan.Unmanage, diff.Destroy: &plan.Destroy}
	restarts := map[string][]string{}
	execs := map[string][]string{}
	for _, node := range nodes {
		for _, d := range node.effect().differences {
			if counter := counters[d.effect]; counter != nil {
				*counter++
			} else if d.action == rules.Reordered {
				plan.Reorder++
			}
		}
		for _, service := range node.effect().restarts {
			restarts[service] = append(restarts[service], node.name)
		}
		for _, exec := range node.effect().fires {
			execs[exec] = append(execs[exec], node.name)
		}
	}
	plan.Restarts = reachesOf(restarts)
	plan.Execs = reachesOf(execs)
	return plan
}

func reachesOf(nodes map[string][]string) (reaches []rules.Reach) {
	for _, resource := range slices.Sorted(maps.Keys(nodes)) {
		reaches = append(reaches, rules.Reach{Resource: resource, Nodes: nodes[resource]})
	}
	return reaches
}
