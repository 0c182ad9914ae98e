package change

import (
	"context"
	"slices"
	"strings"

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
	exists := stateOf(tree, name) != isAbsent
	return func(input trace.Input) bool {
		if _, inside := files.Below(input.Path, name); input.Path == "" || !inside {
			return false
		}
		return !exists || input.Kind != trace.Exists && stateOf(tree, input.Path) != isAbsent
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
func UsersOf(ctx context.Context, revision *project.Side, nodes *fleet.Fleet, jobs int, question Question) (*Users, error) {
	s := newSide(revision)
	outcomes := newOutcomes(nodes)
	inputs := s.Environment.Tree.Inputs()
	var exports fleet.Exports
	compile := func(ctx context.Context, o *outcome) error {
		node, err := nodes.Load(ctx, o.name)
		if err == nil {
			b := s.build(ctx, s.Node(node), exports)
			o.summary = summarize(b, inputs)
			o.noteExports(b, nil)
		}
		return err
	}
	if err := each(ctx, jobs, outcomes, compile); err != nil {
		return nil, err
	}
	tables, _ := tabulate(withOutsiders(outcomes, nodes.Exports))
	exports = tables[0]
	if err := each(ctx, jobs, collectorsOf(withOutsiders(outcomes, nodes.Exports)), compile); err != nil {
		return nil, err
	}
	var uses []trace.ID
	for id, input := range inputs.Inputs() {
		if question(input) {
			uses = append(uses, trace.ID(id))
		}
	}
	users := new(Users)
	for _, o := range outcomes {
		if slices.ContainsFunc(uses, o.reads.Has) {
			users.Nodes = append(users.Nodes, o.name)
		} else if o.err != nil || len(o.Gaps) > 0 {
			users.Uncertain = append(users.Uncertain, o.name)
		}
	}
	return users, nil
}
