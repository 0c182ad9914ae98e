package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"strings"

	"puppet-impact/internal/change"

	"github.com/spf13/cobra"

	"puppet-impact/internal/base/parallel"
	"puppet-impact/internal/project"
)

type exitCode int

const (
	exitPassed exitCode = iota
	// exitFailed is for a run that found something wrong.
	exitFailed
	// exitUnable is for a run that could not do its job.
	exitUnable
)

// errFailed ends a run with exitFailed, once the report has said why.
var errFailed = errors.New("the check failed")

// release is set by the linker in a release.
var release string

// version is that of the release, or else the one that Go derives from git.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && release == "" {
		return cmp.Or(strings.Trim(info.Main.Version, "v()"), "devel")
	}
	return release
}

// command is one run of the program.
type command struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	getenv         func(string) string

	// The shared flags.
	options project.Options
	servers servers
	jobs    int
	noCache bool
	format  string
	output  string
	reports []string
	full    bool
	brief   bool
	forge   string
	// selection is set by the commands that take --node and --where.
	selection change.Selection
}

func (c *command) subcommands() []*cobra.Command {
	return []*cobra.Command{
		c.checkCommand(),
		c.hookCommand(),
		c.lintCommand(),
		c.styleCommand(),
		c.fmtCommand(),
		c.lspCommand(),
		c.rulesCommand(),
		c.nodesCommand(),
		c.compileCommand(),
		c.lookupCommand(),
		c.queryCommand(),
		c.diffCommand(),
		c.snapshotCommand(),
		c.driftCommand(),
		c.verifyCommand(),
		c.initCommand(),
		c.keysCommand(),
		c.modulesCommand(),
		c.graphCommand(),
	}
}

func (c *command) run(ctx context.Context, args []string) exitCode {
	root := c.rootCommand()
	root.SetArgs(args)
	err := parallel.Guard(func() error { return root.ExecuteContext(ctx) })
	switch {
	case err == nil:
		return exitPassed
	case ctx.Err() != nil:
		c.tell("interrupted")
	case errors.Is(err, errFailed):
		return exitFailed
	default:
		c.tell("%v", err)
	}
	return exitUnable
}

func (c *command) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "puppet-impact",
		Short: "Say which nodes a change to a Puppet control repo will change, how, and whether any of it is wrong",
		Long: `Says which nodes a change to a Puppet control repo will change, how, and whether any of it is wrong.

Exit status: 0 if it passed, 1 if something is wrong with the change, 2 if it could not run.`,
		Example: `  puppet-impact init
  puppet-impact check --facts facts
  puppet-impact check --facts facts --report html=report.html
  puppet-impact lint`,
		Version:           version(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error { return c.checkFlags(cmd) },
	}
	root.SetIn(c.stdin)
	root.SetOut(c.stdout)
	root.SetErr(c.stderr)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	c.addSharedFlags(root.PersistentFlags())
	root.AddCommand(c.subcommands()...)
	addCompletion(root)
	groupSharedFlags(root)
	return root
}

// inWorkspace runs work on one revision. Its result counts only if git supplied all that was read.
func (c *command) inWorkspace(revision project.Revision, work func(*project.Workspace) error) error {
	w, err := project.Open(c.options, revision)
	if err != nil {
		return err
	}
	defer w.Close()
	err = work(w)
	if unread := w.Err(); unread != nil {
		return unread
	}
	return err
}

func (c *command) tellNotes(w *project.Workspace, more ...string) {
	for _, note := range slices.Concat(w.Notes, more) {
		c.tell("%s", note)
	}
}
