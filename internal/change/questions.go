package change

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"puppet-impact/hierasim"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog/catjson"
	"puppet-impact/internal/catalog/diff"
	"puppet-impact/internal/change/build"
	"puppet-impact/internal/project"
	"puppet-impact/internal/source/fleet"
)

// Answer is one thing that a question to the fleet finds, with the nodes that have it.
type Answer struct {
	// Subject is a resource's reference, or the data file that gives a key's value.
	Subject string
	// Value is the resource's parameters or the key's value. Its secrets are marked.
	Value value.Value
	Nodes []string
}

// Answers is the result of a question to the fleet.
type Answers struct {
	// Groups are sorted by subject, and then the largest first.
	Groups []Answer
	// Unsure holds, for each reason, the nodes for which the answer may be incomplete.
	Unsure map[string][]string
}

// grouper gathers answers by equal values. It is safe for concurrent use.
type grouper struct {
	mu     sync.Mutex
	groups map[value.Digest]*Answer
	unsure map[string][]string
}

func newGrouper() *grouper {
	return &grouper{groups: map[value.Digest]*Answer{}, unsure: map[string][]string{}}
}

func (g *grouper) add(node, subject string, v value.Value) {
	key := value.DigestOf(subject, v)
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.groups[key] == nil {
		g.groups[key] = &Answer{Subject: subject, Value: v}
	}
	g.groups[key].Nodes = append(g.groups[key].Nodes, node)
}

func (g *grouper) doubt(node, why string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.unsure[why] = append(g.unsure[why], node)
}

func (g *grouper) answers() *Answers {
	answers := &Answers{Unsure: g.unsure}
	for group := range maps.Values(g.groups) {
		slices.Sort(group.Nodes)
		answers.Groups = append(answers.Groups, *group)
	}
	for _, nodes := range g.unsure {
		slices.Sort(nodes)
	}
	slices.SortFunc(answers.Groups, func(a, b Answer) int {
		return cmp.Or(strings.Compare(a.Subject, b.Subject), len(b.Nodes)-len(a.Nodes), slices.Compare(a.Nodes, b.Nodes))
	})
	return answers
}

// Query returns the resources across a fleet that a pattern picks.
func Query(ctx context.Context, side *project.Side, nodes *fleet.Fleet, pattern diff.Pattern, workers build.Workers) (*Answers, error) {
	found := newGrouper()
	err := build.At(side).Deployed(ctx, nodes, workers, func(b *build.Build) {
		if b.Catalog == nil {
			found.doubt(b.Node.Name, "it does not compile: "+b.Err.Message)
			return
		}
		if len(b.Skipped) > 0 {
			found.doubt(b.Node.Name, "some code did not run, because of "+b.Skipped[0].Cause.What)
		}
		guard := catjson.NewGuard(b.Catalog)
		for _, m := range b.Agent.Managed(pattern) {
			var entries []value.Entry
			for _, param := range m.Params {
				entries = append(entries, value.Entry{Key: value.Str(param.Name), Value: guard.Param(m.Resource, param)})
			}
			slices.SortFunc(entries, func(a, b value.Entry) int { return strings.Compare(value.Display(a.Key), value.Display(b.Key)) })
			found.add(b.Node.Name, m.ShownRef(), value.NewHash(entries...))
		}
	})
	return found.answers(), err
}

// LookUp returns the values that the nodes of a fleet get for a key, each with the first file that has a part in it.
func LookUp(ctx context.Context, side *project.Side, nodes *fleet.Fleet, key string, merge hierasim.Merge, workers build.Workers) (*Answers, error) {
	found := newGrouper()
	names := nodes.Names()
	err := workers.Each(ctx, len(names), func(ctx context.Context, i int) error {
		node, err := nodes.Load(ctx, names[i])
		if err != nil {
			return err
		}
		explanation, stopped, failure := side.Compiler.Explain(ctx, side.Node(node), key, merge)
		switch {
		case failure != nil:
			found.doubt(names[i], "the lookup fails: "+failure.Error())
		case stopped != nil:
			found.doubt(names[i], "the main manifests stop early: "+stopped.Message)
		}
		if failure == nil && explanation != nil && explanation.Value != nil {
			explanation.Guard()
			found.add(names[i], firstSource(explanation), explanation.Value)
		}
		return nil
	})
	return found.answers(), err
}

func firstSource(explanation *hierasim.Explanation) string {
	for _, step := range explanation.Steps {
		if step.Value != nil {
			return step.Location
		}
	}
	return ""
}
