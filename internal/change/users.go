package change

import (
	"context"
	"slices"
	"strings"
	"sync"

	"puppet-impact/internal/change/build"
	"puppet-impact/internal/change/edits"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/project"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/source/fleet"
)

// Question asks which nodes use something. It is true of an input that shows the use.
type Question func(trace.Input) bool

// Reads asks for the nodes that load a file, or any file below a folder. For a path where there is
// nothing, it asks for the nodes that look there.
func Reads(tree *files.Tree, name string) Question {
	name, _ = tree.Resolve(trace.Untracked, name)
	exists := edits.Exists(tree, name)
	return func(input trace.Input) bool {
		if _, inside := files.Below(input.Path, name); input.Path == "" || !inside {
			return false
		}
		return !exists || input.Kind != trace.Exists && edits.Exists(tree, input.Path)
	}
}

// LooksUp asks for the nodes that look up a top-level key, whether or not they find it.
func LooksUp(key string) Question {
	return func(input trace.Input) bool { return input.Kind == trace.Key && input.Name == key }
}

// Includes asks for the nodes that evaluate a class.
func Includes(class string) Question {
	class = names.Relative(class)
	return func(input trace.Input) bool { return input.Kind == trace.Class && strings.EqualFold(input.Name, class) }
}

// Users is the answer to a Question. Both lists are sorted.
type Users struct {
	Nodes []string `json:"nodes"`
	// Uncertain are further nodes that may use it, since their compile failed or skipped code.
	Uncertain []string `json:"uncertain"`
}

// UsersOf compiles every node, with what the others export, to answer a question.
func UsersOf(ctx context.Context, side *project.Side, nodes *fleet.Fleet, workers build.Workers, question Question) (*Users, error) {
	traces, err := TraceFleet(ctx, side, nodes, workers)
	if err != nil {
		return nil, err
	}
	return traces.Users(question), nil
}

// Traces is what each node of a fleet reads. It answers any number of questions, and holds no catalog.
type Traces struct {
	inputs    *trace.Table
	names     []string
	summaries map[string]summary
}

// TraceFleet compiles every node, with what the others export.
func TraceFleet(ctx context.Context, side *project.Side, nodes *fleet.Fleet, workers build.Workers) (*Traces, error) {
	inputs := side.Environment.Tree.Inputs()
	var mu sync.Mutex
	summaries := map[string]summary{}
	err := build.At(side).Deployed(ctx, nodes, workers, func(b *build.Build) {
		s := summarize(b, inputs, nil)
		mu.Lock()
		defer mu.Unlock()
		summaries[b.Node.Name] = s
	})
	if err != nil {
		return nil, err
	}
	return &Traces{inputs: inputs, names: nodes.Names(), summaries: summaries}, nil
}

// Users answers a question.
func (t *Traces) Users(question Question) *Users {
	var uses []trace.ID
	for id, input := range t.inputs.Inputs() {
		if question(input) {
			uses = append(uses, trace.ID(id))
		}
	}
	users := new(Users)
	for _, name := range t.names {
		s := t.summaries[name]
		if slices.ContainsFunc(uses, s.reads.Has) {
			users.Nodes = append(users.Nodes, name)
		} else if s.problem != nil || len(s.SkippedCode) > 0 {
			users.Uncertain = append(users.Uncertain, name)
		}
	}
	return users
}
