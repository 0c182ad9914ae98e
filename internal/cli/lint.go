package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/change"
	"puppet-impact/internal/project"
	"puppet-impact/internal/source/fleet"
	"puppet-impact/internal/source/gitfs"
	"puppet-impact/rules"
)

// lintCmd is one run of the lint command.
type lintCmd struct {
	*command
	revision project.Revision
	fix      bool
	failOn   rules.FailOn
	// targets are the paths that the user named.
	targets []string
	// stdinName is the path of the file that standard input holds.
	stdinName string
}

func (c *command) lintCommand() *cobra.Command {
	run := &lintCmd{command: c}
	cmd := &cobra.Command{
		Use:   "lint [PATH...]",
		Short: "Find ordering, undef, Hiera and reference problems",
		Long: `Checks a control repo, a module, a folder of modules, or some files in any of them.

It needs neither facts nor installed modules. With them it finds more, and says what it could not check without.`,
		Example: `  puppet-impact lint
  puppet-impact lint site-modules/profile --facts facts
  puppet-impact lint --fix
  puppet-impact lint - --stdin-filename site/profile/manifests/web.pp`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if run.fix && run.revision != (project.Revision{}) {
				return errors.New("--fix edits the working tree, so it cannot go with --head or --staged")
			}
			run.targets = paths
			c.options.Targets = paths
			if len(paths) == 0 {
				c.options.Targets = []string{"."}
			}
			if err := run.readStdin(); err != nil {
				return err
			}
			return c.inWorkspace(run.revision, func(w *project.Workspace) error { return run.run(cmd.Context(), w) })
		},
	}
	addRevisionFlags(cmd.Flags(), &run.revision)
	c.addSelectionFlags(cmd.Flags())
	c.addReportFlag(cmd.Flags())
	cmd.Flags().BoolVar(&run.fix, "fix", false, "make the edits that can change no catalog")
	cmd.Flags().BoolVar(&c.options.WholeFleet, "whole-fleet", false, "the nodes are all that use the environment, so what none of them reaches is dead")
	cmd.Flags().StringVar(&run.stdinName, "stdin-filename", "", "with the path -, take standard input for the file at `PATH` (default stdin.pp)")
	addFailOnFlag(cmd.Flags(), &run.failOn)
	return cmd
}

func (l *lintCmd) run(ctx context.Context, w *project.Workspace) error {
	if err := checkRuleNames(w); err != nil {
		return err
	}
	nodes, err := l.fleet(ctx, w)
	if err != nil {
		return err
	}
	result, err := l.lint(ctx, w, nodes)
	if err == nil && l.fix {
		result, err = l.applyFixes(ctx, w, nodes, result)
	}
	if err != nil {
		return err
	}
	result.Report.Gates = l.failOn.Failed(result.Report)
	return l.conclude(ctx, result.Report)
}

func (l *lintCmd) lint(ctx context.Context, w *project.Workspace, nodes *fleet.Fleet) (*change.LintResult, error) {
	bar := l.newProgress()
	defer bar.clear()
	return change.Lint(ctx, &change.LintRequest{Workspace: w, Fleet: nodes, Targets: l.targets, Fix: l.fix, Workers: l.workers(bar, "compiling")})
}

// applyFixes edits the files, and returns the result for what they are then.
func (l *lintCmd) applyFixes(ctx context.Context, w *project.Workspace, nodes *fleet.Fleet, result *change.LintResult) (*change.LintResult, error) {
	if result.Fixes == 0 {
		l.tell("no finding has a fix that is sure to change no catalog")
		return result, nil
	}
	for _, name := range slices.Sorted(maps.Keys(result.Fixed)) {
		if err := replaceFile(w.Dir, name, result.Report.Source(name), result.Fixed[name]); err != nil {
			return nil, err
		}
	}
	l.tell("fixed %s in %s", humanize.Count(result.Fixes, "finding"), humanize.Count(len(result.Fixed), "file"))
	err := l.inWorkspace(l.revision, func(fixed *project.Workspace) (err error) {
		result, err = l.lint(ctx, fixed, nodes)
		return err
	})
	return result, err
}

// replaceFile leaves alone a file that was edited during the run.
func replaceFile(top, name, before, after string) error {
	local := filepath.Join(top, name)
	if !gitfs.Confined(top, local) {
		return fmt.Errorf("%s leads out of the repo, so --fix does not edit it", name)
	}
	info, err := os.Stat(local)
	if err != nil {
		return err
	}
	if now, err := os.ReadFile(local); err != nil || string(now) != before {
		return fmt.Errorf("%s changed while it was being checked; run --fix again", local)
	}
	return writeFile(local, []byte(after), info.Mode().Perm())
}
