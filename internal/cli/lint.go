package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"puppet-impact/analyzers"
	"puppet-impact/analyzers/all"
	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/project"
	"puppet-impact/internal/source/fleet"
	"puppet-impact/internal/source/gitfs"
	"puppet-impact/rules"
)

// linting is one run of the lint command.
type linting struct {
	*command
	revision project.Revision
	fix      bool
	// given says that the user named the targets.
	given bool
}

func (c *command) lintCommand() *cobra.Command {
	run := &linting{command: c}
	cmd := &cobra.Command{
		Use:   "lint [PATH...]",
		Short: "Find ordering, undef, Hiera and reference faults",
		Long: `Checks a control repo, a module, a folder of modules, or some files in any of them.

It needs neither facts nor installed modules. With them it finds more, and says what it could not check without.`,
		Example: `  puppet-impact lint
  puppet-impact lint site-modules/profile --facts facts
  puppet-impact lint --fix`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if run.fix && run.revision != (project.Revision{}) {
				return errors.New("--fix edits the working tree, so it cannot go with --head or --staged")
			}
			c.options.Targets = paths
			run.given = len(paths) > 0
			if !run.given {
				c.options.Targets = []string{"."}
			}
			return c.inWorkspace(run.revision, func(w *project.Workspace) error { return run.run(cmd.Context(), w) })
		},
	}
	addRevisionFlags(cmd.Flags(), &run.revision)
	c.addReportFlag(cmd.Flags())
	cmd.Flags().BoolVar(&run.fix, "fix", false, "make the edits that can change no catalog")
	return cmd
}

func (l *linting) run(ctx context.Context, w *project.Workspace) error {
	if err := checkRuleNames(w); err != nil {
		return err
	}
	nodes, err := w.Fleet(ctx)
	if err != nil {
		return err
	}
	report, err := l.lint(ctx, w, nodes)
	if err == nil && l.fix {
		report, err = l.applyFixes(ctx, w, nodes, report)
	}
	if err = errors.Join(err, w.Err()); err != nil {
		return err
	}
	return l.writeReport(ctx, report)
}

func (l *linting) lint(ctx context.Context, w *project.Workspace, nodes *fleet.Fleet) (*rules.Report, error) {
	repo := l.repoOf(w)
	options := analyzers.OptionsOf(w.Settings)
	options.Ignored = func(name string) bool { return !repo.InScope(name) || w.Settings.Ignores(name) }
	run, err := analyzers.Start(repo, all.Checks(), options)
	if err != nil {
		return nil, err
	}
	if len(repo.AllManifests()) == 0 && !slices.ContainsFunc(repo.AllFiles(), isPuppetInput) {
		return nil, fmt.Errorf("found no Puppet code in %s; name a control repo, a module or a manifest", strings.Join(l.options.Targets, ", "))
	}
	source, err := w.NodesFor(ctx, nodes, mainClasses(repo))
	if err != nil {
		return nil, err
	}
	if err := l.observe(ctx, run, w.Head, source); err != nil {
		return nil, err
	}
	result := run.Finish()
	return &rules.Report{
		Schema: rules.Schema, Findings: result.Findings, Notes: slices.Concat(w.Notes, l.unchecked(w, repo), result.Notes),
		Rules: all.Rules(), Source: repo.Text,
	}, nil
}

func isPuppetInput(name string) bool {
	return slices.Contains([]string{"Puppetfile", "hiera.yaml", "metadata.json", "environment.conf"}, filepath.Base(name)) ||
		slices.Contains([]string{".pp", ".epp", ".erb"}, filepath.Ext(name))
}

func (l *linting) repoOf(w *project.Workspace) *analyzers.Repo {
	repo := analyzers.NewRepo(w.Head.Environment, w.Head.Compiler)
	repo.Top = w.Top
	repo.Committed = w.Committed
	if !l.given {
		return repo
	}
	repo.Targets = map[string]bool{}
	for _, given := range l.options.Targets {
		repo.Targets[w.Path(given)] = true
	}
	repo.Scope = func(name string) bool {
		for end := len(name); end > 0; end = strings.LastIndexByte(name[:end], '/') {
			if repo.Targets[name[:end]] {
				return true
			}
		}
		return repo.Targets["."] && !path.IsAbs(name)
	}
	return repo
}

func (l *linting) unchecked(w *project.Workspace, repo *analyzers.Repo) (notes []string) {
	for _, target := range slices.Sorted(maps.Keys(repo.Targets)) {
		if w.Head.Environment.ThirdParty(target) {
			notes = append(notes, target+" is not the repo's own code, so it was not checked")
		}
	}
	return notes
}

// mainClasses returns the modules in scope whose main class can be included as it is.
func mainClasses(repo *analyzers.Repo) (names []string) {
	for _, source := range repo.Manifests() {
		if source.InModule == "manifests/init.pp" && repo.IsClass(source.Module.Name) {
			names = append(names, source.Module.Name)
		}
	}
	return names
}

func (l *linting) observe(ctx context.Context, run *analyzers.Run, side *project.Side, nodes fleet.Source) error {
	bar := l.newProgress()
	names := nodes.Names()
	defer bar.clear()
	var done atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(l.jobs)
	for _, name := range names {
		bar.update("compiling", int(done.Load()), len(names))
		group.Go(func() error {
			return recovering(func() error {
				defer done.Add(1)
				node, err := nodes.Load(ctx, name)
				if err == nil {
					node = side.Node(node)
					run.Observe(node, side.Compiler.Compile(ctx, node), nil)
				}
				return errors.Join(err, ctx.Err())
			})
		})
	}
	return group.Wait()
}

// applyFixes edits the files, and returns the report on what they are then.
func (l *linting) applyFixes(ctx context.Context, w *project.Workspace, nodes *fleet.Fleet, report *rules.Report) (*rules.Report, error) {
	texts, applied := analyzers.Apply(analyzers.SafeFixes(report.Findings), report.Source)
	if applied == 0 {
		l.tell("no finding has a fix that is sure to change no catalog")
		return report, nil
	}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if err := replaceFile(w.Dir, name, report.Source(name), texts[name]); err != nil {
			return nil, err
		}
	}
	l.tell("fixed %s in %s", humanize.Count(applied, "finding"), humanize.Count(len(texts), "file"))
	err := l.inWorkspace(l.revision, func(fixed *project.Workspace) (err error) {
		fixed.Notes = w.Notes
		report, err = l.lint(ctx, fixed, nodes)
		return err
	})
	return report, err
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
