package cli

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"puppet-impact/internal/output/report"
	"puppet-impact/rules"
)

// addCompletion adds the completion command, and tells it the values of the flags that have only a few.
func addCompletion(root *cobra.Command) {
	versions := []string{"7", "8", "openvox"}
	choices := map[string][]string{
		"format": report.Names(), "fail-on": rules.LevelNames(), "puppet-version": versions, "base-puppet-version": versions,
	}
	for _, cmd := range append(root.Commands(), root) {
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			if values, ok := choices[flag.Name]; ok {
				// This fails only for a flag that is absent or has its completion already.
				_ = cmd.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
			}
		})
	}
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.Example = `  puppet-impact completion bash > ~/.local/share/bash-completion/completions/puppet-impact
  puppet-impact completion fish > ~/.config/fish/completions/puppet-impact.fish`
	}
}
