package cli

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/change"
	"puppet-impact/internal/project"
	"puppet-impact/rules"
)

func (c *command) rulesCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "rules [RULE]",
		Short:   "List the rules, or explain one",
		Long:    "Lists every rule with its default severity, or those of one family, or explains one rule with examples.",
		Example: "  puppet-impact rules undef\n  puppet-impact rules ordering/cycle",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			list, err := selectRules(args)
			if err != nil {
				return err
			}
			return c.write(cmd.Context(), publicFile, func(out io.Writer) error {
				switch {
				case c.format == "json":
					if err := json.MarshalWrite(out, map[string][]rules.Rule{"rules": list}); err != nil {
						return err
					}
					_, err := fmt.Fprintln(out)
					return err
				case len(args) == 1 && list[0].ID == args[0]:
					_, err := io.WriteString(out, list[0].Page())
					return err
				}
				return listRules(out, list)
			})
		},
	}
}

func selectRules(args []string) ([]rules.Rule, error) {
	if len(args) == 0 {
		return change.Rules(), nil
	}
	list := slices.DeleteFunc(change.Rules(), func(r rules.Rule) bool { return r.ID != args[0] && rules.Family(r.ID) != args[0] })
	if len(list) > 0 {
		return list, nil
	}
	if near := humanize.Closest(args[0], slices.Values(ruleIDs())); near != "" {
		return nil, fmt.Errorf("there is no rule %s; did you mean %s?", args[0], near)
	}
	return nil, fmt.Errorf("there is no rule %s; `puppet-impact rules` lists them", args[0])
}

func listRules(out io.Writer, list []rules.Rule) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, rule := range list {
		fmt.Fprintf(table, "%s\t%s\t%s\n", rule.ID, rule.Severity, rule.Summary)
	}
	return table.Flush()
}

func ruleIDs() (ids []string) {
	for _, rule := range change.Rules() {
		ids = append(ids, rule.ID)
	}
	return ids
}

// checkRuleNames refuses settings that name a rule which does not exist.
func checkRuleNames(w *project.Workspace) error { return w.Settings.CheckRules(ruleIDs()) }
