package cli

import (
	"context"
	"sync/atomic"

	"github.com/spf13/cobra"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/change/build"
	"puppet-impact/internal/project"
	"puppet-impact/internal/source/snapshot"
)

func (c *command) snapshotCommand() *cobra.Command {
	var revision project.Revision
	cmd := &cobra.Command{
		Use:   "snapshot DIR",
		Short: "Save the fleet from PuppetDB, for use without access to it",
		Long: `Saves the facts of an environment's active nodes and all exported resources. Run it in the control
repo: it compiles the nodes there, to save the answers to their calls of puppetdb_query too.

Give the folder to --facts. It can hold secrets, and only its owner can read it.`,
		Example: `  puppet-impact snapshot ../fleet --puppetdb https://puppetdb.example.com:8081
  puppet-impact check --facts ../fleet`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := snapshot.CheckTarget(c.local(args[0])); err != nil {
				return err
			}
			if err := c.needPuppetDB(); err != nil {
				return err
			}
			return c.inWorkspace(revision, func(w *project.Workspace) error { return c.snapshot(cmd.Context(), w, args[0]) })
		},
	}
	addRevisionFlags(cmd.Flags(), &revision)
	return cmd
}

func (c *command) snapshot(ctx context.Context, w *project.Workspace, dir string) error {
	nodes, err := w.Fleet(ctx)
	if err != nil {
		return err
	}
	// The nodes are compiled for the queries that they make.
	bar := c.newProgress()
	revision := build.At(w.Head)
	var failed atomic.Int64
	err = c.workers(bar, "compiling").Each(ctx, len(nodes.Names()), func(ctx context.Context, i int) error {
		compiled, err := revision.Named(ctx, nodes, nodes.Names()[i])
		if err == nil && compiled.Err != nil {
			failed.Add(1)
		}
		return err
	})
	bar.clear()
	if err != nil {
		return err
	}
	if err := w.Err(); err != nil {
		return err
	}
	taken, err := w.Snapshot(ctx)
	if err != nil {
		return err
	}
	if err := taken.Write(c.local(dir)); err != nil {
		return err
	}
	c.tellNotes(w)
	for _, note := range nodes.Notes {
		c.tell("%s", note)
	}
	if failed.Load() > 0 {
		c.tell("%s did not compile, so answers to puppetdb_query may be missing; `puppet-impact compile` says why", humanize.Count(int(failed.Load()), "node"))
	}
	c.tell("saved %s and %s to puppetdb_query in %s", humanize.Count(len(taken.Nodes), "node"), humanize.Count(len(taken.Answers), "answer"), dir)
	return nil
}
