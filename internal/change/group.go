package change

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/catalog/diff"
	"puppet-impact/rules"
)

// difference is one change to one resource, as all the nodes that get the same values share it.
type difference struct {
	resource   string
	action     rules.Action
	effect     diff.Effect
	parameters []rules.Parameter
	ordering   []string
	clues      *clues
	// sample is the first by name of the nodes seen, whose lines of context are shown.
	sample string
}

// differences keeps each distinct change once, so catalogs can be dropped as they are compared. It is
// safe for concurrent use.
type differences struct {
	mu    sync.Mutex
	byKey map[diff.Key]*difference
}

func (d *differences) intern(node string, change *diff.Change) *difference {
	d.mu.Lock()
	defer d.mu.Unlock()
	known := d.byKey[change.Key]
	if known == nil {
		if d.byKey == nil {
			d.byKey = map[diff.Key]*difference{}
		}
		known = new(difference)
		d.byKey[change.Key] = known
	} else if known.sample < node {
		return known
	}
	*known = difference{
		resource: change.Resource, action: rules.Action(change.Action), effect: change.Effect,
		parameters: parametersOf(change), ordering: orderingOf(change), clues: cluesOf(change), sample: node,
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
		if change.Action == diff.Added {
			p.Note = strings.TrimPrefix(p.Note, "changed ")
		}
		parameters = append(parameters, p)
	}
	return parameters
}

func orderingOf(change *diff.Change) (phrases []string) {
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

// group gathers the differences of all nodes into one change for each resource, action and cause.
func group(nodes []*outcome) []rules.Change {
	reached := map[*difference][]*outcome{}
	var order []*difference
	for _, node := range nodes {
		for _, d := range node.differences {
			if reached[d] == nil {
				order = append(order, d)
			}
			reached[d] = append(reached[d], node)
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
	suspects := newSuspects(nodes)
	for _, d := range order {
		cause := suspects.cause(d.clues, reached[d])
		names := namesOf(reached[d])
		retitled := d.effect == diff.NoEffect && (d.action == rules.Added || d.action == rules.Removed)
		id := identity{d.resource, d.action, d.effect == diff.Destroy, retitled, *cmp.Or(cause, &rules.Cause{})}
		i, ok := index[id]
		if !ok {
			i = len(changes)
			index[id] = len(changes)
			changes = append(changes, rules.Change{Resource: d.resource, Action: d.action, Destroys: id.destroys, Retitled: retitled, Cause: cause})
		}
		changes[i].Nodes = append(changes[i].Nodes, names...)
		changes[i].Variants = append(changes[i].Variants, rules.Variant{Nodes: names, Parameters: d.parameters, Ordering: d.ordering})
	}
	for i := range changes {
		changes[i].Nodes = sortedSet(changes[i].Nodes)
		slices.SortStableFunc(changes[i].Variants, func(a, b rules.Variant) int { return len(b.Nodes) - len(a.Nodes) })
	}
	slices.SortStableFunc(changes, func(a, b rules.Change) int {
		return cmp.Or(strings.Compare(a.Resource, b.Resource), cmp.Compare(a.Action, b.Action), rules.CompareCauses(a.Cause, b.Cause))
	})
	return changes
}

func namesOf(nodes []*outcome) (names []string) {
	for _, node := range nodes {
		names = append(names, node.name)
	}
	return slices.Compact(names)
}

func planOf(nodes []*outcome) rules.Plan {
	var plan rules.Plan
	counters := map[diff.Effect]*int{diff.Add: &plan.Add, diff.Alter: &plan.Change, diff.StopManaging: &plan.Unmanage, diff.Destroy: &plan.Destroy}
	restarts := map[string][]string{}
	execs := map[string][]string{}
	for _, node := range nodes {
		for _, d := range node.differences {
			if counter := counters[d.effect]; counter != nil {
				*counter++
			} else if d.action == rules.Reordered {
				plan.Reorder++
			}
		}
		for _, service := range node.restarts {
			restarts[service] = append(restarts[service], node.name)
		}
		for _, exec := range node.fires {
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
