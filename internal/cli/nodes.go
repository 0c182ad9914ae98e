package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/change"
	"puppet-impact/internal/change/build"
	"puppet-impact/internal/project"
)

// nodesCmd is one run of the nodes command.
type nodesCmd struct {
	*command
	revision         project.Revision
	path, key, class string
}

func (c *command) nodesCommand() *cobra.Command {
	run := &nodesCmd{command: c}
	cmd := &cobra.Command{
		Use:   "nodes",
		Short: "List the nodes, or those that read a file, look up a key or have a class",
		Long:  `Lists the nodes, one a line. With a question it compiles them all, to show how far an edit would reach.`,
		Example: `  puppet-impact nodes --facts facts --reads data/role/web.yaml
  puppet-impact nodes --facts facts --lookup ntp::servers
  puppet-impact nodes --facts facts --class profile::web --format json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if c.format != "text" && c.format != "json" {
				return fmt.Errorf("nodes has no format %q; use text or json", c.format)
			}
			return c.inWorkspace(run.revision, func(w *project.Workspace) error { return run.run(cmd.Context(), w) })
		},
	}
	addRevisionFlags(cmd.Flags(), &run.revision)
	c.addSelectionFlags(cmd.Flags())
	cmd.Flags().StringVar(&run.path, "reads", "", "only nodes that read the file `PATH`, or one below that folder")
	cmd.Flags().StringVar(&run.key, "lookup", "", "only nodes that look up the Hiera `KEY`")
	cmd.Flags().StringVar(&run.class, "class", "", "only nodes that have the class `NAME`")
	cmd.MarkFlagsMutuallyExclusive("reads", "lookup", "class")
	return cmd
}

func (r *nodesCmd) question(w *project.Workspace) change.Question {
	switch {
	case r.path != "":
		return change.Reads(w.Head.Environment.Tree, w.Path(r.path))
	case r.key != "":
		return change.LooksUp(r.key)
	case r.class != "":
		return change.Includes(r.class)
	}
	return nil
}

func (r *nodesCmd) run(ctx context.Context, w *project.Workspace) error {
	nodes, err := r.fleet(ctx, w)
	if err != nil {
		return err
	}
	users := &change.Users{Nodes: nodes.Names()}
	if question := r.question(w); question != nil {
		r.tellNotes(w, nodes.Notes...)
		if users, err = change.UsersOf(ctx, w.Head, nodes, build.Workers{Jobs: r.jobs}, question); err != nil {
			return err
		}
	}
	if len(users.Uncertain) > 0 {
		r.tell("%s may belong here too, but could not be compiled in full: %s; `puppet-impact compile` says why",
			humanize.Count(len(users.Uncertain), "more node"), humanize.Nodes(users.Uncertain, 6))
	}
	return r.write(ctx, publicFile, func(out io.Writer) error {
		if r.format == "json" {
			data, err := json.Marshal(users)
			if err == nil {
				_, err = fmt.Fprintf(out, "%s\n", data)
			}
			return err
		}
		for _, name := range users.Nodes {
			if _, err := fmt.Fprintln(out, printable(name)); err != nil {
				return err
			}
		}
		return nil
	})
}
