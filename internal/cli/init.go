package cli

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/change/setup"
	"puppet-impact/internal/project"
	"puppet-impact/internal/project/settings"
)

// shownGaps is how many gaps of each kind init lists without --full.
const shownGaps = 15

func (c *command) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init",
		Short: "Write a first settings file, and say what is still missing",
		Long: `Writes .puppet-impact.yaml unless there is one, with the flags that it is given and the version that the
facts show. It then tries the nodes, and lists all that a check would be uncertain about: the most costly
first, each with the setting or the flag that settles it. Run it again at any time.`,
		Example: "  puppet-impact init\n  puppet-impact init --facts facts --enc enc",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return c.initialize(cmd.Context()) },
	}
}

func (c *command) initialize(ctx context.Context) error {
	// The repo is opened twice, before and after it has settings, and each time may read the facts.
	var stdin []byte
	var err error
	if c.options.Facts == "-" {
		if stdin, err = io.ReadAll(c.stdin); err != nil {
			return err
		}
	}
	var outcome string
	c.options.Stdin = bytes.NewReader(stdin)
	err = c.inWorkspace(project.Revision{}, func(w *project.Workspace) (err error) {
		outcome, err = writeFirstSettings(ctx, w)
		return err
	})
	if err != nil {
		return err
	}
	c.options.Stdin = bytes.NewReader(stdin)
	return c.inWorkspace(project.Revision{}, func(w *project.Workspace) error {
		bar := c.newProgress()
		advice, err := setup.Advise(ctx, w, c.workers(bar, "compiling"))
		bar.clear()
		if err != nil {
			return err
		}
		return c.write(ctx, publicFile, func(out io.Writer) error {
			_, err := io.WriteString(out, printable(outcome+"\n"+c.adviceText(advice)))
			return err
		})
	})
}

// writeFirstSettings returns a sentence that says what it did.
func writeFirstSettings(ctx context.Context, w *project.Workspace) (string, error) {
	if w.Settings.File != "" {
		return "Kept " + w.Settings.File + " as it is.", nil
	}
	name, text, err := setup.Propose(ctx, w)
	if err != nil {
		return "", err
	}
	if _, err := os.Lstat(name); err == nil {
		return "", fmt.Errorf("%s is a symlink that leads to no file of the repo; remove it", name)
	}
	return "Wrote " + name + ".", writeFile(name, []byte(text), publicFile)
}

func (c *command) adviceText(advice *setup.Advice) string {
	var out strings.Builder
	fmt.Fprintf(&out, "Tried %s (%s): %d compiled.\n", humanize.Count(advice.Tried, "node"), advice.Origin, advice.Working)
	if len(advice.Broad)+len(advice.Narrow) == 0 {
		out.WriteString("\nNothing is missing.\n")
	}
	c.writeGaps(&out, "Still missing, the most costly first:", advice.Broad)
	c.writeGaps(&out, "Unknown, which counts only when a change reaches the value:", advice.Narrow)
	if len(advice.Notes) > 0 {
		out.WriteString("\nNotes:\n")
	}
	for _, note := range advice.Notes {
		fmt.Fprintf(&out, "  - %s\n", indented(note, "    "))
	}
	fmt.Fprintf(&out, "\nNext, make a change and run `%s`.\n", strings.Join(append([]string{"puppet-impact check"}, advice.Flags...), " "))
	return out.String()
}

func (c *command) writeGaps(out io.Writer, heading string, gaps []setup.Gap) {
	if len(gaps) == 0 {
		return
	}
	fmt.Fprintf(out, "\n%s\n", heading)
	for i, gap := range gaps {
		if i == shownGaps && !c.full {
			fmt.Fprintf(out, "  - %d more, which --full lists\n", len(gaps)-i)
			return
		}
		fmt.Fprintf(out, "  - %s\n", indented(gap.String(), "    "))
		if gap.Remedy != "" {
			fmt.Fprintf(out, "    %s\n", indented(gap.Remedy, "    "))
		}
		if gap.Flag != "" {
			fmt.Fprintf(out, "      flag:     %s\n", gap.Flag)
		}
		if gap.Setting.Key != "" {
			fmt.Fprintf(out, "      setting:  %s\n", strings.Join(settings.Lines(gap.Setting), "\n                "))
		}
	}
}
