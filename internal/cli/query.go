package cli

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog/diff"
	"puppet-impact/internal/change"
	"puppet-impact/internal/project"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/source/fleet"
)

// queryCmd is one run of the query command.
type queryCmd struct {
	*command
	revision    project.Revision
	showSecrets bool
}

func (c *command) queryCommand() *cobra.Command {
	run := &queryCmd{command: c}
	cmd := &cobra.Command{
		Use:   "query RESOURCE",
		Short: "List a resource across the fleet, grouped by equal values",
		Long: `Compiles the nodes, and lists the resources with a type and a title, in which * stands for any text.
A concat target counts as the File that it builds. Secrets are masked unless --show-secrets is given.`,
		Example: `  puppet-impact query --facts facts 'Package[openssl*]'
  puppet-impact query --facts facts 'User[*]' --where "facts.os.family == 'RedHat'" --format json`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			pattern, err := parsePattern(args[0])
			if err != nil {
				return err
			}
			if c.format != "text" && c.format != "json" {
				return fmt.Errorf("query has no format %q; use text or json", c.format)
			}
			return c.inWorkspace(run.revision, func(w *project.Workspace) error { return run.run(cmd.Context(), w, pattern) })
		},
	}
	addRevisionFlags(cmd.Flags(), &run.revision)
	c.addSelectionFlags(cmd.Flags())
	cmd.Flags().BoolVar(&run.showSecrets, "show-secrets", false, "write secrets as they are")
	return cmd
}

// parsePattern reads Type[title]. A type alone stands for all its resources.
func parsePattern(text string) (diff.Pattern, error) {
	typeName, rest, hasTitle := strings.Cut(text, "[")
	title, closed := strings.CutSuffix(rest, "]")
	if typeName == "" || hasTitle && !closed {
		return diff.Pattern{}, fmt.Errorf("%s is not a reference; write one such as 'Package[openssl*]'", text)
	}
	if !hasTitle {
		title = "*"
	}
	return diff.Pattern{Type: typeName, Title: strings.Trim(title, `'"`)}, nil
}

func (r *queryCmd) run(ctx context.Context, w *project.Workspace, pattern diff.Pattern) error {
	nodes, err := r.fleet(ctx, w)
	if err != nil {
		return err
	}
	bar := r.newProgress()
	answers, err := change.Query(ctx, w.Head, nodes, pattern, r.workers(bar, "compiling"))
	bar.clear()
	if err != nil {
		return err
	}
	r.tellNotes(w, nodes.Notes...)
	return r.writeAnswers(ctx, answers, answerFields{subject: "resource", value: "parameters"}, r.showSecrets)
}

// addSelectionFlags lets a command work on a part of the fleet.
func (c *command) addSelectionFlags(flags *pflag.FlagSet) {
	flags.StringArrayVar(&c.selection.Globs, "node", nil, "only the nodes whose name matches `GLOB`; may be repeated")
	flags.StringVar(&c.selection.Where, "where", "", "only the nodes for which `CEL` over name, facts, trusted and classes holds")
}

// fleet returns the nodes that the flags pick.
func (c *command) fleet(ctx context.Context, w *project.Workspace) (*fleet.Fleet, error) {
	nodes, err := w.Fleet(ctx)
	if err != nil {
		return nil, err
	}
	bar := c.newProgress()
	defer bar.clear()
	return c.selection.Narrow(ctx, w.Head, nodes, c.workers(bar, "selecting"))
}

// answerFields are the names that the JSON of a command gives to the parts of an answer.
type answerFields struct{ subject, value string }

func (c *command) writeAnswers(ctx context.Context, answers *change.Answers, fields answerFields, showSecrets bool) error {
	for _, why := range slices.Sorted(maps.Keys(answers.Unsure)) {
		c.tell("the answer may be incomplete for %s: %s", humanize.Nodes(answers.Unsure[why], 3), why)
	}
	writer := datafile.JSONWriter{ShowSecrets: showSecrets}
	mode := publicFile
	if showSecrets {
		mode = privateFile
	}
	return c.write(ctx, mode, func(out io.Writer) error {
		if c.format == "json" {
			writer.Indent = "  "
			_, err := fmt.Fprintf(out, "%s\n", writer.Append(nil, answersAsData(answers, fields)))
			return err
		}
		for _, answer := range answers.Groups {
			if _, err := io.WriteString(out, printable(c.answerAsText(answer, fields, writer))); err != nil {
				return err
			}
		}
		return nil
	})
}

func answersAsData(answers *change.Answers, fields answerFields) value.Value {
	var list []value.Value
	for _, answer := range answers.Groups {
		var nodes []value.Value
		for _, name := range answer.Nodes {
			nodes = append(nodes, value.Str(name))
		}
		list = append(list, value.NewHash(
			value.Entry{Key: value.Str(fields.subject), Value: value.Str(answer.Subject)},
			value.Entry{Key: value.Str(fields.value), Value: answer.Value},
			value.Entry{Key: value.Str("nodes"), Value: value.NewArray(nodes...)},
		))
	}
	return value.NewArray(list...)
}

// Unless --full is given, the text form names so many runs of nodes, and cuts a value after so many characters.
const (
	shownNodes = 6
	shownValue = 200
)

func (c *command) answerAsText(answer change.Answer, fields answerFields, writer datafile.JSONWriter) string {
	most := shownNodes
	if c.full {
		most = len(answer.Nodes)
	}
	spell := func(v value.Value) string {
		text := []rune(string(writer.Append(nil, v)))
		if len(text) > shownValue && !c.full {
			return string(text[:shownValue]) + "..."
		}
		return string(text)
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s  on %s: %s\n", answer.Subject, humanize.Count(len(answer.Nodes), "node"), humanize.Nodes(answer.Nodes, most))
	if fields.value != "parameters" {
		return text.String() + "  " + spell(answer.Value) + "\n"
	}
	for _, parameter := range answer.Value.(*value.Hash).Entries {
		fmt.Fprintf(&text, "  %s: %s\n", value.Display(parameter.Key), spell(parameter.Value))
	}
	return text.String()
}
