package cli

import "github.com/spf13/cobra"

func (c *command) hookCommand() *cobra.Command {
	run := &checkCmd{command: c}
	cmd := &cobra.Command{
		Use:   "hook",
		Short: "Check what is about to be committed, in a few lines",
		Long: `Does what check --staged does, for a git pre-commit hook. It reads the index and never the working tree,
writes to neither, and prints in full only the errors that stop the commit.

When pre-commit runs it on a range of commits, as before a push, it checks that range instead.`,
		Example: `  puppet-impact hook --facts facts
  puppet-impact hook --facts facts --whole-fleet --fail-on DANGER`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			c.brief = true
			if from, to := c.getenv("PRE_COMMIT_FROM_REF"), c.getenv("PRE_COMMIT_TO_REF"); from != "" && to != "" {
				run.comparison.Base = from
				run.comparison.Head = to
			} else {
				run.comparison.Staged = true
			}
			return run.run(cmd.Context())
		},
	}
	run.addVerdictFlags(cmd.Flags())
	return cmd
}
