package cli

import (
	"errors"
	"runtime/debug"

	"github.com/spf13/cobra"

	"puppet-impact/internal/lsp"
)

func (c *command) lspCommand() *cobra.Command {
	var base string
	cmd := &cobra.Command{
		Use:   "lsp",
		Short: "Serve an editor: findings, navigation, and what an edit does to the fleet",
		Long: `Speaks the Language Server Protocol on standard input and output. An editor starts it.

It works on the folder that the editor names, unless -C names another, and takes the same flags and settings as check.`,
		Example: `  puppet-impact lsp
  puppet-impact lsp --facts facts`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if c.options.Facts == "-" {
				return errors.New("the editor uses standard input, so --facts cannot; name a folder or a file")
			}
			// A server stays all day beside other programs, so it does not trade memory for time as a batch run does.
			if c.getenv("GOGC") == "" {
				debug.SetGCPercent(100)
			}
			config := lsp.Config{Options: c.options, Base: base, Selection: c.selection, Jobs: c.jobs, Version: version()}
			err := lsp.Serve(cmd.Context(), config, c.stdin, c.stdout)
			if errors.Is(err, lsp.ErrNoShutdown) {
				return errFailed
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&base, "base", "", "on saving, compare with the merge base on `REV` (default: the branch that this would be merged into)")
	flags.BoolVar(&c.options.WholeFleet, "whole-fleet", false, "the nodes are all that use the environment, so evidence may lower the level")
	flags.Bool("stdio", true, "use standard input and output; some editors pass this, and it changes nothing")
	c.addSelectionFlags(flags)
	return cmd
}
