package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"puppet-impact/internal/change"

	"github.com/spf13/cobra"

	"puppet-impact/hierasim"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/project"
	"puppet-impact/internal/puppet/datafile"
)

// lookupCmd is one run of the lookup command.
type lookupCmd struct {
	*command
	revision             project.Revision
	merge                string
	explain, showSecrets bool
}

func (c *command) lookupCommand() *cobra.Command {
	run := &lookupCmd{command: c}
	cmd := &cobra.Command{
		Use:   "lookup KEY",
		Short: "Show the value that Hiera gives a node, or each node, and where it comes from",
		Long: `Looks up a key as the node's block would, after the main manifests have set their variables, and
writes the value as JSON. Unless --node names one node, it lists the values across the fleet, grouped by
value and file. Secrets are masked unless --show-secrets is given.

Exit status: 1 if the key is not found or its lookup fails.`,
		Example: `  puppet-impact lookup ntp::servers --facts facts --node web01.example.com --explain
  puppet-impact lookup users --facts facts --node web01.example.com --merge '{strategy: deep, knockout_prefix: --}'`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			merge, err := parseMergeFlag(run.merge)
			switch {
			case err != nil:
				return fmt.Errorf("--merge: %w", err)
			case run.explain && !c.selection.IsOneNode():
				return errors.New("--explain is about one node, so name it with --node")
			case c.format != "text" && c.format != "json":
				return fmt.Errorf("lookup has no format %q; use text or json", c.format)
			}
			return c.inWorkspace(run.revision, func(w *project.Workspace) error { return run.run(cmd.Context(), w, args[0], merge) })
		},
	}
	flags := cmd.Flags()
	addRevisionFlags(flags, &run.revision)
	c.addSelectionFlags(flags)
	flags.StringVar(&run.merge, "merge", "", "merge by `STRATEGY`: first, unique, hash, deep, or a YAML hash of one with its options")
	flags.BoolVar(&run.explain, "explain", false, "show each file that was tried, and which won")
	flags.BoolVar(&run.showSecrets, "show-secrets", false, "write secrets as they are")
	return cmd
}

func parseMergeFlag(text string) (hierasim.Merge, error) {
	spec, err := datafile.ParseYAML("its value", text, datafile.Options{})
	if err != nil {
		return hierasim.Merge{}, err
	}
	return hierasim.ParseMerge(spec.Value)
}

func (r *lookupCmd) run(ctx context.Context, w *project.Workspace, key string, merge hierasim.Merge) error {
	if !r.selection.IsOneNode() {
		return r.acrossFleet(ctx, w, key, merge)
	}
	nodes, name, err := selectOne(ctx, w, r.selection.Globs[0])
	if err != nil {
		return err
	}
	node, err := nodes.Load(ctx, name)
	if err != nil {
		return err
	}
	r.tellNotes(w, nodes.Notes...)
	explanation, stopped, failure := w.Head.Compiler.Explain(ctx, w.Head.Node(node), key, merge)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if stopped != nil && failure == nil {
		r.tell("the main manifests stop early, so variables of the hierarchy may be missing: %v", stopped)
	}
	if explanation != nil && (r.explain || explanation.Value != nil) {
		mode := publicFile
		if r.showSecrets {
			mode = privateFile
		}
		if err := r.write(ctx, mode, func(out io.Writer) error {
			_, err := io.WriteString(out, r.render(explanation))
			return err
		}); err != nil {
			return err
		}
	}
	switch {
	case failure != nil:
		r.tell("%s: %v", node.Name, failure)
		return errFailed
	case explanation.Value == nil:
		r.tell("%s has no value for %s; --explain lists the files that are tried", node.Name, key)
		return errFailed
	}
	if unknown := value.FirstUnknown(explanation.Value); unknown != nil {
		r.tell("unknown value: %s: %s; %s", unknown.Cause.What, unknown.Cause.Why, unknown.Cause.Remedy)
	}
	return nil
}

func (r *lookupCmd) acrossFleet(ctx context.Context, w *project.Workspace, key string, merge hierasim.Merge) error {
	nodes, err := r.fleet(ctx, w)
	if err != nil {
		return err
	}
	bar := r.newProgress()
	answers, err := change.LookUp(ctx, w.Head, nodes, key, merge, r.workers(bar, "looking up"))
	bar.clear()
	if err != nil {
		return err
	}
	r.tellNotes(w, nodes.Notes...)
	if err := r.writeAnswers(ctx, answers, answerFields{subject: "file", value: "value"}, r.showSecrets); err != nil {
		return err
	}
	if len(answers.Groups) == 0 {
		r.tell("no node has a value for %s", key)
		return errFailed
	}
	return nil
}

func (r *lookupCmd) render(explanation *hierasim.Explanation) string {
	writer := datafile.JSONWriter{ShowSecrets: r.showSecrets}
	if !r.showSecrets {
		explanation.Guard()
	}
	if r.explain && r.format == "text" {
		return printable(explanation.Text(func(v value.Value) string { return string(writer.Append(nil, v)) }))
	}
	result := explanation.Value
	if r.explain {
		result = explanation.Data()
	}
	writer.Indent = "  "
	return string(writer.Append(nil, result)) + "\n"
}
