package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/project"
	"puppet-impact/internal/project/modcache"
	"puppet-impact/internal/project/modules"
	"puppet-impact/internal/source/gitfs"
	"puppet-impact/rules"
)

func (c *command) modulesCommand() *cobra.Command {
	var revision project.Revision
	cmd := &cobra.Command{
		Use:     "modules",
		Short:   "List the modules in the Puppetfile, and the copy of each that is used",
		Example: "  puppet-impact modules\n  puppet-impact modules --head production",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return c.inWorkspace(revision, func(w *project.Workspace) error {
				c.tellNotes(w)
				return c.write(cmd.Context(), publicFile, func(out io.Writer) error { return listModules(out, w.Head.Modules) })
			})
		},
	}
	addRevisionFlags(cmd.Flags(), &revision)
	cmd.AddCommand(c.fetchCommand())
	return cmd
}

func listModules(out io.Writer, pinned []modules.Status) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "MODULE\tSOURCE\tPINNED\tUSED")
	for _, m := range pinned {
		used := strings.TrimSpace(fmt.Sprintf("%s %s", cmp.Or(m.Copy.Place, "none"), m.Copy.Version))
		if m.Copy.Fit == modules.Misfits {
			used += ", which is not the pinned version"
		}
		fmt.Fprintln(table, printable(fmt.Sprintf("%s\t%s\t%s\t%s", m.Name, m.Source, m.Pin, used)))
	}
	return table.Flush()
}

func (c *command) fetchCommand() *cobra.Command {
	var comparison project.Comparison
	cmd := &cobra.Command{
		Use:   "fetch",
		Short: "Download the modules that both sides of a change pin",
		Long: `Downloads the modules that the Puppetfile pins, at the head and at the base, into the cache. Later
commands use them, so that a bump shows its real changes. Nothing is written to the repo.`,
		Example: `  puppet-impact modules fetch
  puppet-impact modules fetch --base production --head HEAD --forge https://forge.example.com`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return c.fetchModules(cmd.Context(), comparison) },
	}
	addComparisonFlags(cmd.Flags(), &comparison)
	c.addForgeFlag(cmd.Flags())
	return cmd
}

func (c *command) addForgeFlag(flags *pflag.FlagSet) {
	flags.StringVar(&c.forge, "forge", "", "download from the Forge at `URL` (default $PUPPET_IMPACT_FORGE, or the public one)")
}

// openForFetch falls back on the head alone, since compile and lint want modules too, and a repo may
// have nothing to compare with.
func (c *command) openForFetch(comparison project.Comparison) (*project.Workspace, error) {
	// Modules are wanted even where the two sides are the same commit.
	comparison.WhatIf = true
	w, noBase := project.Compare(c.options, comparison)
	if noBase == nil || comparison.Base != "" || comparison.BaseDir != "" {
		return w, noBase
	}
	w, err := project.Open(c.options, comparison.Revision)
	if err == nil && !errors.Is(noBase, gitfs.ErrNoRepo) {
		c.tell("fetching for the head only: %v", noBase)
	}
	return w, err
}

// fetched is the outcome of downloading the modules of a change.
type fetched struct {
	downloads []modules.Download
	// puppetfileErr says why the head's Puppetfile was not read to its end.
	puppetfileErr error
}

// download tries every module, and says how each fared. A module that fails is no error.
func (c *command) download(ctx context.Context, comparison project.Comparison) (fetched, error) {
	forge, err := modcache.NewForge(cmp.Or(c.forge, c.getenv("PUPPET_IMPACT_FORGE"), modcache.PublicForge), c.getenv("PUPPET_FORGE_TOKEN"))
	if err != nil {
		return fetched{}, err
	}
	w, err := c.openForFetch(comparison)
	if err != nil {
		return fetched{}, err
	}
	defer w.Close()
	downloads := w.FetchModules(ctx, forge)
	if err := ctx.Err(); err != nil {
		return fetched{}, err
	}
	for _, download := range downloads {
		switch {
		case download.Err != nil:
			c.tell("%s, %s: %v", download.Name, download.Pin, download.Err)
		case download.Resolved != "":
			c.tell("fetched %s %s", download.Name, download.Resolved)
		}
	}
	return fetched{downloads, w.Head.PuppetfileErr}, nil
}

// failedGates returns a gate for each pin that the change adds and that could not be fetched.
func (f fetched) failedGates() (gates []rules.Gate) {
	for _, download := range f.downloads {
		if download.FailsChange() {
			gates = append(gates, rules.Gate{Name: "--fetch", Why: fmt.Sprintf("the change pins %s to %s, which could not be fetched", download.Name, download.Pin)})
		}
	}
	return gates
}

// fetchModules is the command, which fails if any module that can be fetched was not.
func (c *command) fetchModules(ctx context.Context, comparison project.Comparison) error {
	result, err := c.download(ctx, comparison)
	if err != nil {
		return err
	}
	failed := 0
	tried := 0
	for _, download := range result.downloads {
		if download.Outcome != (modcache.Outcome{}) {
			tried++
		}
		if download.Err != nil && !errors.Is(download.Err, modcache.ErrUnsupportedSource) {
			failed++
		}
	}
	switch {
	case result.puppetfileErr != nil:
		return fmt.Errorf("%w; the modules from there on were not fetched", result.puppetfileErr)
	case failed > 0:
		return fmt.Errorf("%s could not be fetched; the lines above say what to do", humanize.Count(failed, "module"))
	case tried == 0:
		c.tell("every pinned module is available already")
	}
	return nil
}
