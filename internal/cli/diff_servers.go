package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"puppet-impact/internal/change"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/project"
	"puppet-impact/internal/puppet/inventory"
	"puppet-impact/internal/source/fleet"
	"puppet-impact/internal/source/puppetdb"
	"puppet-impact/internal/source/puppetserver"
	"puppet-impact/internal/source/realpuppet"
	"puppet-impact/rules"
)

func (r *diffCmd) serverPairing(ctx context.Context, old, current string) (_ *change.CatalogComparison, notes []string, _ error) {
	before, errOld := r.engineAt(old, r.old)
	after, errNew := r.engineAt(current, r.current)
	if err := cmp.Or(errOld, errNew); err != nil {
		return nil, nil, err
	}
	_, environment := puppetserver.Split(old)
	nodes, notes, err := r.nodesOf(ctx, environment)
	if err != nil {
		return nil, nil, err
	}
	return &change.CatalogComparison{
		Old: rules.Revision{Name: before.String()}, New: rules.Revision{Name: after.String()},
		Nodes: nodes.Names(), Fleet: change.FleetOf(nodes),
		Fetch: func(ctx context.Context, name string) (was, is *compiler.Result, _ error) {
			node, err := nodes.Load(ctx, name)
			if err != nil {
				return nil, nil, err
			}
			return realpuppet.Both(ctx, before, after, node, node)
		},
	}, notes, nil
}

func (r *diffCmd) database(side endpoint) (*puppetdb.Client, error) {
	return r.puppetDB(cmp.Or(side.puppetDB, r.servers.puppetDB, configured), side.forDB)
}

func (r *diffCmd) engineAt(target string, side endpoint) (realpuppet.Engine, error) {
	if side.fromPuppetDB {
		db, err := r.database(side)
		return realpuppet.Stored{DB: db}, err
	}
	return r.puppetServer(target, "", side.forServer)
}

// nodesOf returns the nodes of --facts, or else of the old side's PuppetDB.
func (r *diffCmd) nodesOf(ctx context.Context, environment string) (nodes *fleet.Fleet, notes []string, err error) {
	if r.options.Facts != "" {
		r.options.Environment = environment
		err = r.inWorkspace(project.Revision{}, func(w *project.Workspace) (err error) {
			nodes, err = w.Fleet(ctx)
			return err
		})
		return nodes, nil, err
	}
	db, err := r.database(r.old)
	if listed := r.options.Narrowing.Nodes; errors.Is(err, errNoPuppetDB) && len(listed) > 0 && r.options.FactOverrides == nil {
		return bareNodes(listed)
	} else if err != nil {
		return nil, nil, err
	}
	if r.anyEnvironment {
		environment = ""
	}
	taken, notes, err := db.Take(ctx, environment, r.options.Narrowing)
	if err != nil {
		return nil, nil, err
	}
	if nodes, err = taken.Fleet(taken.Source); err != nil {
		return nil, nil, err
	}
	return nodes, notes, r.options.OverrideFacts(nodes)
}

// bareNodes leaves it to the servers to find the facts.
func bareNodes(names []string) (_ *fleet.Fleet, notes []string, _ error) {
	var nodes []*inventory.Node
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		nodes = append(nodes, &inventory.Node{Name: name})
	}
	source, err := fleet.FromNodes(nodes, "")
	return &fleet.Fleet{Source: source, Origin: "--node-list"},
		[]string{"no PuppetDB is configured here, so the servers looked up the facts; they compile a node that they do not know without any"}, err
}
