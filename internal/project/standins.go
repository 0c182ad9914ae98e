package project

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"puppet-impact/internal/project/standin"
	"puppet-impact/internal/puppet/inventory"
	"puppet-impact/internal/source/fleet"
)

// StandInRevisions returns what stand-ins are made from: the head and, if there is one, the base.
func (w *Workspace) StandInRevisions() (revisions []standin.Revision) {
	for _, side := range []*Side{w.Head, w.Base} {
		if side != nil {
			revisions = append(revisions, standin.Revision{Environment: side.Environment, DataPaths: side.DataPaths()})
		}
	}
	return revisions
}

func (l *fleetLoader) standIns(ctx context.Context) (*fleet.Fleet, error) {
	revisions := l.StandInRevisions()
	if len(l.builder.options.Targets) == 0 {
		for i := range revisions {
			revisions[i].Module = revisions[i].Environment.Lone
		}
	}
	source, err := standin.New(revisions, func(node *inventory.Node) bool { return l.Head.Compiler.Compile(ctx, node).Err == nil })
	note := "there are no facts, so the nodes are stand-ins; save `puppet facts show` from real ones as CERTNAME.json, and name their folder with --facts"
	return &fleet.Fleet{Source: source, StandIn: true, Origin: "stand-ins", Notes: []string{note}}, err
}

// maxLoneModules bounds how many modules without an environment are compiled. A larger folder is a
// library, which a user wants to have read quickly.
const maxLoneModules = 20

// NodesFor returns the nodes to try the targets on. Where there is no environment to say what a stand-in
// runs, each stand-in is repeated for each of some modules, and has just its main class.
func (w *Workspace) NodesFor(ctx context.Context, standIns *fleet.Fleet, modules []string) (*fleet.Fleet, error) {
	result := *standIns
	if !standIns.StandIn || w.Head.Layout.HasEnvironment() || len(modules) == 0 {
		return &result, nil
	}
	if len(modules) > maxLoneModules {
		note := fmt.Sprintf("ordering was not checked, since that compiles each module; name at most %d modules, or a control repo", maxLoneModules)
		result.Notes = append(slices.Clone(result.Notes), note)
		return &result, nil
	}
	var nodes []*inventory.Node
	for _, name := range standIns.Names() {
		node, err := standIns.Load(ctx, name)
		if err != nil {
			return nil, err
		}
		for _, module := range modules {
			withClass := *node
			withClass.Name = strings.ReplaceAll(module, "_", "-") + "." + name
			withClass.Classes = []inventory.Class{{Name: module}}
			nodes = append(nodes, &withClass)
		}
	}
	source, err := fleet.FromNodes(nodes, "")
	result.Source = source
	return &result, err
}
