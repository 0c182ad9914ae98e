package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"puppet-impact/internal/output/report"
	"puppet-impact/internal/project"
)

func (c *command) addSharedFlags(flags *pflag.FlagSet) {
	o := &c.options
	flags.StringVarP(&o.Dir, "directory", "C", "", "run as if started in `DIR`")
	flags.StringVar(&o.Facts, "facts", "", "read facts from `PATH`: a folder of CERTNAME.json or .yaml, one file, or - for standard input")
	flags.StringArrayVar(&o.FactOverrides, "fact", nil, "set a fact on every node, as `NAME=VALUE`")
	flags.StringVar(&o.ENC, "enc", "", "classify nodes with `COMMAND`, or with a folder of its YAML answers")
	flags.StringVar(&o.ModulePath, "modulepath", "", "use `PATH` as Puppet's $basemodulepath")
	flags.Var(&o.PuppetVersion, "puppet-version", "compile as `VERSION` does: 7, 8, a release such as 8.10, or openvox-8.28 (default 8)")
	flags.StringVar(&o.Environment, "environment", "", "the environment's `NAME` (default production)")
	flags.StringVar(&o.EnvironmentDir, "environment-dir", "", "the `DIR` that holds the environment (default: detected)")
	flags.StringVar(&o.GlobalHiera, "global-hiera", "", "the server's global hiera.yaml is `FILE`")
	flags.StringArrayVar(&o.PathMap, "path-map", nil, "find an absolute path of the server here, as `SERVER=LOCAL`")
	flags.StringArrayVar(&o.FileMounts, "file-mount", nil, "find a mount of fileserver.conf here, as `NAME=DIR`")
	flags.StringVar(&o.EyamlKey, "eyaml-key", "", "decrypt eyaml values with the private key in `FILE`")
	c.addServerFlags(flags)
	flags.Lookup("node-list").Value = (*nameList)(&o.Narrowing.Nodes)
	flags.Lookup("node-list").DefValue = ""
	flags.IntVar(&c.jobs, "jobs", 0, "work on `N` nodes at once (default: one for each core)")
	flags.BoolVar(&c.noCache, "no-cache", false, "neither use nor keep what earlier runs worked out")
	flags.StringVar(&c.format, "format", "text", "write the report as `FORMAT`: "+strings.Join(report.Names(), ", "))
	flags.StringVarP(&c.output, "output", "o", "", "write to `FILE` instead of standard output")
	flags.BoolVar(&c.full, "full", false, "do not shorten long lists in the text report")
}

// nameList is the value of a flag that takes names with commas, spaces or line ends between them.
type nameList []string

func (l *nameList) String() string { return strings.Join(*l, ",") }
func (l *nameList) Type() string   { return "names" }

func (l *nameList) Set(text string) error {
	*l = append(*l, strings.Fields(strings.ReplaceAll(text, ",", " "))...)
	return nil
}

// addRevisionFlags lets a command choose a state of the repo other than the working tree.
func addRevisionFlags(flags *pflag.FlagSet, revision *project.Revision) {
	flags.StringVar(&revision.Head, "head", "", "read the commit `REV` instead of the working tree")
	flags.BoolVar(&revision.Staged, "staged", false, "read what is staged instead of the working tree")
}

// checkFlags refuses bad flags before any work is done, and fills in the defaults.
func (c *command) checkFlags(cmd *cobra.Command) error {
	// An unset variable in a CI script must not turn into a default that hides the change.
	for _, name := range []string{"directory", "facts", "base", "head", "puppetdb", "node-list", "puppet-server", "puppet-ruby"} {
		if flag := cmd.Flags().Lookup(name); flag != nil && flag.Changed && flag.Value.String() == "" {
			return fmt.Errorf("--%s is empty; give it a value, or leave it out", name)
		}
	}
	if c.jobs < 0 {
		return errors.New("--jobs must be at least 1")
	}
	if c.jobs == 0 {
		c.jobs = runtime.GOMAXPROCS(0)
	}
	c.options.NoCache = c.noCache
	c.options.Getenv = c.getenv
	c.options.Stdin = c.stdin
	if dir, err := os.UserCacheDir(); err == nil {
		c.options.CacheDir = filepath.Join(dir, "puppet-impact")
	}
	if err := c.checkServerFlags(); err != nil {
		return err
	}
	_, err := c.destinations()
	return err
}

// local returns a path from the command line, which is relative to -C.
func (c *command) local(given string) string {
	if filepath.IsAbs(given) {
		return given
	}
	return filepath.Join(c.options.Dir, given)
}

// addComparisonFlags lets a command choose the two sides of a change.
func addComparisonFlags(flags *pflag.FlagSet, c *project.Comparison) {
	addRevisionFlags(flags, &c.Revision)
	flags.StringVar(&c.Base, "base", "", "compare with the merge base on `REV` (default: the branch that this would be merged into)")
	flags.BoolVar(&c.Tips, "tips", false, "compare with --base itself rather than with the merge base")
	flags.StringVar(&c.BaseDir, "base-dir", "", "compare with the plain folder `DIR`, without git")
}
