package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/project"
)

const (
	// A sample of this many nodes shows what a fleet lacks.
	surveyedNodes = 100
	shownGaps     = 10
)

func (c *command) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init",
		Short: "Write a first settings file, and say what is still missing",
		Long: `Looks at the repo, writes .puppet-impact.yaml unless there is one, and tries the nodes. It then lists
what this machine lacks for an exact answer, and how to supply each thing. Run it again at any time.`,
		Example: "  puppet-impact init\n  puppet-impact init --facts facts",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var outcome string
			err := c.inWorkspace(project.Revision{}, func(w *project.Workspace) error {
				outcome = "Kept " + w.Settings.File
				if w.Settings.File != "" {
					return nil
				}
				name, text := w.ProposeSettings()
				if _, err := os.Lstat(name); err == nil {
					return fmt.Errorf("%s is a symlink that leads to no file of the repo; remove it", name)
				}
				outcome = "Wrote " + name
				return writeFile(name, []byte(text), publicFile)
			})
			if err != nil {
				return err
			}
			return c.inWorkspace(project.Revision{}, func(w *project.Workspace) error { return c.survey(cmd.Context(), w, outcome) })
		},
	}
}

// survey compiles some nodes, and writes what stands between them and an exact answer.
func (c *command) survey(ctx context.Context, w *project.Workspace, outcome string) (err error) {
	run := &compilation{command: c, side: w.Head, gaps: map[string][]string{}, quiet: true}
	run.nodes, err = w.Fleet(ctx)
	if err != nil {
		return err
	}
	var sample []string
	for group := range slices.Chunk(run.nodes.Names(), len(run.nodes.Names())/surveyedNodes+1) {
		sample = append(sample, group[0])
	}
	if err := run.compileAll(ctx, sample, io.Discard); err != nil {
		return err
	}
	missing := slices.Concat(w.Notes, w.Missing(), costliest(run.gaps))
	return c.write(ctx, publicFile, func(out io.Writer) error {
		fmt.Fprintf(out, "%s.\nTried %s (%s): %d compiled.\n\n", printable(outcome), humanize.Count(len(sample), "node"), printable(run.nodes.Origin), len(sample)-run.failed)
		if len(missing) == 0 {
			fmt.Fprintln(out, "Nothing is missing.")
		} else {
			fmt.Fprintln(out, "Still missing:")
		}
		for _, item := range missing {
			fmt.Fprintln(out, "  -", indented(item, "    "))
		}
		_, err := fmt.Fprintln(out, "\nNext, make a change and run `puppet-impact check`.")
		return err
	})
}

// costliest describes the gaps that reach most nodes, one for each remedy and one for each absent source.
func costliest(gaps map[string][]string) (lines []string) {
	order := slices.SortedFunc(maps.Keys(gaps), func(a, b string) int { return cmp.Or(len(gaps[b])-len(gaps[a]), cmp.Compare(a, b)) })
	remedies := map[string]bool{}
	for _, gap := range order {
		remedy := gap[strings.LastIndex(gap, ";")+1:]
		if _, source, ok := strings.Cut(gap, ": it may come from "); ok {
			remedy, _, _ = strings.Cut(source, ",")
		}
		if len(lines) < shownGaps && !remedies[remedy] {
			lines = append(lines, fmt.Sprintf("%s: %s", humanize.Count(len(gaps[gap]), "node"), gap))
			remedies[remedy] = true
		}
	}
	if left := len(order) - len(lines); left > 0 {
		lines = append(lines, fmt.Sprintf("%d more, which `puppet-impact compile --out DIR` lists", left))
	}
	return lines
}
