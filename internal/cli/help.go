package cli

import (
	"fmt"
	"slices"
	"strings"
	"text/template"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// The shared flags, by what they are for.
const (
	repoFlags      = "directory environment environment-dir modulepath global-hiera path-map "
	compilerFlags  = "puppet-version file-mount eyaml-key "
	factFlags      = "facts fact enc "
	puppetDBFlags  = "puppetdb fact-search with-class pql node-list "
	serverFlags    = "cacert cert key token-file timeout retries "
	compilingFlags = repoFlags + compilerFlags + factFlags + puppetDBFlags + serverFlags + "jobs "
)

// sharedFlagGroups are the headings under which help lists the shared flags.
var sharedFlagGroups = []struct{ heading, flags string }{
	{"Repo flags", repoFlags + compilerFlags},
	{"Node flags", factFlags + puppetDBFlags},
	{"Connection flags", serverFlags},
	{"Run and output flags", "jobs no-cache format output full"},
}

// sharedFlagsUsed lists the shared flags that have an effect on each command. Every command accepts all of
// them, so that a script can pass one set to all. A command that is not listed shows all.
var sharedFlagsUsed = map[string]string{
	"puppet-impact": "directory",
	"completion":    "",
	"help":          "",
	"lint":          compilingFlags + "format output full",
	"style":         "directory format output",
	"fmt":           "directory output",
	"rules":         "format output",
	"nodes":         compilingFlags + "format output",
	"compile":       compilingFlags + "output",
	"lookup":        compilingFlags + "format output full",
	"query":         compilingFlags + "format output full",
	"diff":          "directory fact " + puppetDBFlags + serverFlags + "jobs format output full",
	"snapshot":      repoFlags + compilerFlags + "enc " + puppetDBFlags + serverFlags + "jobs",
	"drift":         repoFlags + compilerFlags + "fact enc " + puppetDBFlags + serverFlags + "jobs format output full",
	"verify":        compilingFlags + "format output full",
	"init":          compilingFlags + "output full",
	"keys":          repoFlags + "output",
	"modules":       "directory environment environment-dir modulepath path-map output",
	"graph":         compilingFlags + "output",
	"lsp":           repoFlags + compilerFlags + factFlags,
}

// groupSharedFlags makes each command's help list its own flags, and below them the shared ones that it uses.
func groupSharedFlags(root *cobra.Command) {
	root.SetUsageFunc(func(cmd *cobra.Command) error {
		functions := template.FuncMap{"sharedFlags": sharedFlagsHelp}
		return template.Must(template.New("usage").Funcs(functions).Parse(usageTemplate)).Execute(cmd.OutOrStderr(), cmd)
	})
}

const usageTemplate = `Usage:{{if .Runnable}}
  {{.UseLine}}{{end}}{{if .HasAvailableSubCommands}}
  {{.CommandPath}} [command]{{end}}{{if .HasExample}}

Examples:
{{.Example}}{{end}}{{if .HasAvailableSubCommands}}

Commands:{{range .Commands}}{{if .IsAvailableCommand}}
  {{printf "%-11s" .Name}} {{.Short}}{{end}}{{end}}{{end}}

Flags:
{{.LocalNonPersistentFlags.FlagUsages}}{{sharedFlags .}}{{if .HasAvailableSubCommands}}
Use "{{.CommandPath}} [command] --help" for the flags of a command.
{{end}}`

func sharedFlagsHelp(cmd *cobra.Command) string {
	// A subcommand, such as modules fetch, uses what its command does.
	top := cmd
	for top.HasParent() && top.Parent().HasParent() {
		top = top.Parent()
	}
	used, isListed := sharedFlagsUsed[top.Name()]
	var out strings.Builder
	for _, group := range sharedFlagGroups {
		usages := usagesOf(cmd.Root().PersistentFlags(), func(name string) bool {
			isShadowed := cmd.LocalNonPersistentFlags().Lookup(name) != nil
			return slices.Contains(strings.Fields(group.flags), name) && !isShadowed && (!isListed || slices.Contains(strings.Fields(used), name))
		})
		if usages != "" {
			fmt.Fprintf(&out, "\n%s:\n%s", group.heading, usages)
		}
	}
	return out.String()
}

func usagesOf(flags *pflag.FlagSet, isWanted func(name string) bool) string {
	wanted := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.VisitAll(func(flag *pflag.Flag) {
		if isWanted(flag.Name) {
			wanted.AddFlag(flag)
		}
	})
	return wanted.FlagUsages()
}
