package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/change"
	"puppet-impact/internal/change/build"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/project"
	"puppet-impact/internal/source/fleet"
	"puppet-impact/internal/source/realpuppet"
	"puppet-impact/rules"
)

// auditCmd is one run of verify or of drift: both hold another source's catalogs against those of a revision.
type auditCmd struct {
	*command
	verdictFlags
	revision project.Revision
	puppet   realPuppet
}

func (c *command) verifyCommand() *cobra.Command {
	run := &auditCmd{command: c}
	cmd := &cobra.Command{
		Use:   "verify [NODE...]",
		Short: "Check this program's compiler against real Puppet",
		Long: `Compiles the named nodes, or all, with both, and shows how the native catalogs differ from Puppet's.
A Puppet Server must have the same revision deployed. Nothing is stored on it or in PuppetDB.

The exit status is 1 if a catalog differs, or only one of the two compiles it.`,
		Example: `  puppet-impact verify --puppetdb auto --puppet-server puppet.example.com --head production
  puppet-impact verify --facts facts --puppet-ruby /opt/puppetlabs/puppet/bin/ruby web01.example.com`,
		RunE: func(cmd *cobra.Command, names []string) error {
			return c.inWorkspace(run.revision, func(w *project.Workspace) error { return run.verify(cmd.Context(), w, names) })
		},
	}
	addRevisionFlags(cmd.Flags(), &run.revision)
	c.addSelectionFlags(cmd.Flags())
	run.puppet.addFlags(cmd.Flags())
	run.addFlags(cmd.Flags())
	c.addReportFlag(cmd.Flags())
	return cmd
}

func (r *auditCmd) verify(ctx context.Context, w *project.Workspace, names []string) error {
	puppet, err := r.engineFor(r.puppet, w.Head, w.Head.Environment.Name)
	if err != nil {
		return err
	}
	if puppet == nil {
		return errors.New("name the Puppet to check against, with --puppet-server or --puppet-ruby")
	}
	defer puppet.Close()
	report, err := r.run(ctx, w, names, puppet)
	if err != nil {
		return err
	}
	if differing := len(report.Nodes.Changed) + len(report.Nodes.Repaired); differing > 0 {
		r.tell("the two compilers disagree on %s", humanize.Count(differing, "node"))
		return errFailed
	}
	return nil
}

func (c *command) driftCommand() *cobra.Command {
	run := &auditCmd{command: c}
	cmd := &cobra.Command{
		Use:   "drift [NODE...]",
		Short: "Compare the catalogs in PuppetDB with what a revision compiles",
		Long: `Shows what the named nodes, or all, would get that their last catalog did not have: code that is not
deployed, agents that have stopped, data that was edited on the server.

What PuppetDB itself does to a catalog is no difference.`,
		Example: `  puppet-impact drift --head production --fail-on LIMITED`,
		RunE: func(cmd *cobra.Command, names []string) error {
			if err := c.needPuppetDB(); err != nil {
				return err
			}
			return c.inWorkspace(run.revision, func(w *project.Workspace) error {
				_, err := run.run(cmd.Context(), w, names, realpuppet.Stored{DB: c.options.PuppetDB})
				return err
			})
		},
	}
	addRevisionFlags(cmd.Flags(), &run.revision)
	c.addSelectionFlags(cmd.Flags())
	run.addFlags(cmd.Flags())
	c.addReportFlag(cmd.Flags())
	return cmd
}

func (r *auditCmd) run(ctx context.Context, w *project.Workspace, names []string, other realpuppet.Engine) (*rules.Report, error) {
	nodes, err := r.fleet(ctx, w)
	if err != nil {
		return nil, err
	}
	nodes.Whole = nodes.Whole && len(names) == 0
	if names, err = nodes.Select(names); err != nil {
		return nil, err
	}
	revision := build.At(w.Head)
	// Both sides must collect the same: what PuppetDB holds, or nothing.
	var exports fleet.Exports
	if other.Collects() {
		exports = build.ExportsByType(build.ExportsByNode(nodes.Exports))
	}
	report, err := r.compare(ctx, &r.verdictFlags, w.Settings, &change.CatalogComparison{
		Old: rules.Revision{Name: other.String()}, New: rules.Revision{Name: w.Head.Name, Commit: w.Head.Commit},
		Nodes: names, Fleet: change.FleetOf(nodes), Code: w.Head,
		Fetch: func(ctx context.Context, name string) (theirs, ours *compiler.Result, _ error) {
			node, err := nodes.Load(ctx, name)
			if err != nil {
				return nil, nil, err
			}
			ours = revision.Compile(ctx, node, exports).Result
			theirs, err = realpuppet.Beside(ctx, other, node, ours)
			return theirs, ours, err
		},
	})
	if err = cmp.Or(err, w.Err()); err != nil {
		return nil, err
	}
	report.Notes = slices.Concat(w.Notes, nodes.Notes, report.Notes)
	return report, r.concludeCatalogs(ctx, report)
}
