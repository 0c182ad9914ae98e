package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog/catjson"
	"puppet-impact/internal/change"
	"puppet-impact/internal/change/build"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/project"
	"puppet-impact/internal/source/fleet"
	"puppet-impact/internal/source/realpuppet"
)

// compileCmd is one run of the compile command.
type compileCmd struct {
	*command
	revision    project.Revision
	outDir      string
	showSecrets bool
	puppet      realPuppet

	side  *project.Side
	nodes *fleet.Fleet
	// engine is nil unless Puppet compiles.
	engine realpuppet.Engine
	// failed counts the nodes that do not compile, and gaps lists the nodes that each unknown reaches.
	failed int
	gaps   map[string][]string
}

// compiled is what is kept of one node until it is its turn to be written.
type compiled struct {
	node string
	// catalog is its JSON, in a buffer from the pool. It is nil if there is a problem.
	catalog *[]byte
	problem *compiler.Error
	gaps    []string
}

// buffers lets the memory for a catalog's text be used again.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

func (c *command) compileCommand() *cobra.Command {
	run := &compileCmd{command: c, gaps: map[string][]string{}}
	cmd := &cobra.Command{
		Use:   "compile [NODE...]",
		Short: "Compile catalogs, as JSON",
		Long: `Compiles the catalogs of the named nodes, or of all, and writes each as one line of Puppet's JSON.

Secrets are replaced by a mark that an agent refuses to apply, unless --show-secrets is given.`,
		Example: `  puppet-impact compile --facts facts web01.example.com
  puppet-impact compile --facts facts --head production --out catalogs
  puppet-impact compile --puppetdb auto --puppet-server puppet.example.com/production --out old --show-secrets`,
		RunE: func(cmd *cobra.Command, names []string) error {
			if run.outDir != "" && c.output != "" {
				return errors.New("--out writes a file for each node and --output one for all, so leave one out")
			}
			return c.inWorkspace(run.revision, func(w *project.Workspace) error { return run.run(cmd.Context(), w, names) })
		},
	}
	addRevisionFlags(cmd.Flags(), &run.revision)
	c.addSelectionFlags(cmd.Flags())
	cmd.Flags().StringVar(&run.outDir, "out", "", "write NODE.json, or NODE.error, into `DIR`")
	cmd.Flags().BoolVar(&run.showSecrets, "show-secrets", false, "write secrets as they are")
	run.puppet.addFlags(cmd.Flags())
	return cmd
}

func (r *compileCmd) run(ctx context.Context, w *project.Workspace, names []string) (err error) {
	r.side = w.Head
	r.engine, err = r.engineFor(r.puppet, w.Head, w.Head.Environment.Name)
	if err != nil {
		return err
	} else if r.engine != nil {
		defer r.engine.Close()
	}
	r.nodes, err = r.fleet(ctx, w)
	if err != nil {
		return err
	}
	if names, err = r.nodes.Select(names); err != nil {
		return err
	}
	r.tellNotes(w, r.nodes.Notes...)
	if r.outDir == "" {
		err = r.write(ctx, privateFile, func(out io.Writer) error { return r.compileAll(ctx, names, out) })
	} else if err = makeFolder(r.local(r.outDir)); err == nil {
		err = r.compileAll(ctx, names, io.Discard)
	}
	if err != nil {
		return err
	}
	r.tellGaps()
	if r.failed > 0 {
		r.tell("%d of %s failed to compile", r.failed, humanize.Count(len(names), "node"))
		return errFailed
	}
	return nil
}

// compileAll writes the nodes in order.
func (r *compileCmd) compileAll(ctx context.Context, names []string, out io.Writer) error {
	bar := r.newProgress()
	defer bar.clear()
	toTerminal := out != io.Discard && r.isTerminal(r.stdout)
	return build.InOrder(ctx, build.At(r.side), r.nodes, names, r.workers(bar, "compiling"), r.render, func(result *compiled) error {
		if result.problem != nil || toTerminal {
			bar.clear()
		}
		return r.record(result, out)
	})
}

func (r *compileCmd) render(ctx context.Context, b *build.Build) (_ *compiled, err error) {
	if r.engine != nil {
		b.Result, err = realpuppet.Beside(ctx, r.engine, b.Node, b.Result)
		if err != nil {
			return nil, err
		}
	}
	result := &compiled{node: b.Node.Name, problem: b.Err, gaps: describeGaps(b)}
	if b.Err == nil {
		result.catalog = buffers.Get().(*[]byte)
		*result.catalog = append(catjson.Append((*result.catalog)[:0], b.Catalog, r.showSecrets), '\n')
	}
	if r.outDir == "" {
		return result, nil
	}
	return result, r.save(result)
}

// describeGaps returns a line for each thing that a catalog lacks.
func describeGaps(b *build.Build) (lines []string) {
	for _, gap := range change.GapsOf(b) {
		effect := "unknown value"
		if gap.Cause.Source == value.Skipped {
			effect = "partial catalog"
		}
		lines = append(lines, strings.TrimSuffix(fmt.Sprintf("%s: %s: %s; %s", effect, gap.What, gap.Why, gap.Remedy), "; "))
	}
	slices.Sort(lines)
	return lines
}

// save writes a node's file, and removes the other kind if an earlier run left one.
func (r *compileCmd) save(result *compiled) error {
	if strings.ContainsAny(result.node, `/\`) || !filepath.IsLocal(result.node) {
		return fmt.Errorf("the node %q cannot name a file; correct its certname in the facts", result.node)
	}
	stem := filepath.Join(r.local(r.outDir), result.node)
	name := stem + ".json"
	stale := stem + ".error"
	var data []byte
	if result.problem == nil {
		data = *result.catalog
	} else {
		name, stale = stale, name
		data = []byte(result.problem.Error() + "\n")
	}
	if err := os.Remove(stale); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return writeFile(name, data, privateFile)
}

func (r *compileCmd) record(result *compiled, out io.Writer) error {
	if result.problem != nil {
		r.failed++
		r.tell("%s: %v", result.node, result.problem)
	}
	for _, gap := range result.gaps {
		r.gaps[gap] = append(r.gaps[gap], result.node)
	}
	if result.catalog == nil {
		return nil
	}
	defer buffers.Put(result.catalog)
	_, err := out.Write(*result.catalog)
	return err
}

func (r *compileCmd) tellGaps() {
	for _, gap := range slices.Sorted(maps.Keys(r.gaps)) {
		r.tell("%s (%s)", gap, humanize.Nodes(r.gaps[gap], 3))
	}
}
