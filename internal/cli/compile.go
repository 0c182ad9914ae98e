package cli

import (
	"cmp"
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
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/project"
	"puppet-impact/internal/source/fleet"
	"puppet-impact/internal/source/realpuppet"
)

// compilation is one run of the compile command.
type compilation struct {
	*command
	revision    project.Revision
	outDir      string
	showSecrets bool
	puppet      realPuppet
	// quiet counts a node's fault among the gaps instead of telling it.
	quiet bool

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
	node    string
	catalog []byte
	fault   *compiler.Error
	gaps    []string
	done    chan error
}

func (c *command) compileCommand() *cobra.Command {
	run := &compilation{command: c, gaps: map[string][]string{}}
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
	cmd.Flags().StringVar(&run.outDir, "out", "", "write NODE.json, or NODE.error, into `DIR`")
	cmd.Flags().BoolVar(&run.showSecrets, "show-secrets", false, "write secrets as they are")
	run.puppet.addFlags(cmd.Flags())
	return cmd
}

func (r *compilation) run(ctx context.Context, w *project.Workspace, names []string) (err error) {
	r.side = w.Head
	r.engine, err = r.engineFor(r.puppet, w.Head, w.Head.Environment.Name)
	if err != nil {
		return err
	} else if r.engine != nil {
		defer r.engine.Close()
	}
	r.nodes, err = w.Fleet(ctx)
	if err != nil {
		return err
	}
	if names, err = r.nodes.Select(names); err != nil {
		return err
	}
	r.tellNotes(w)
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

// compileAll writes the nodes in order. A few slots go round between the workers and the writer, so
// the memory for a catalog's text is used again, and so is the deep stack that a compile grows.
func (r *compilation) compileAll(ctx context.Context, names []string, out io.Writer) error {
	slots := make([]compiled, min(4*r.jobs, len(names)))
	todo := make(chan *compiled, len(slots))
	for i := range slots {
		slots[i] = compiled{node: names[i], done: make(chan error, 1)}
		todo <- &slots[i]
	}
	ctx, cancel := context.WithCancel(ctx)
	var workers sync.WaitGroup
	defer func() {
		cancel()
		close(todo)
		workers.Wait()
	}()
	for range min(r.jobs, len(names)) {
		workers.Go(func() {
			for slot := range todo {
				slot.done <- recovering(func() error { return r.compile(ctx, slot) })
			}
		})
	}
	bar := r.newProgress()
	toTerminal := out != io.Discard && r.isTerminal(r.stdout)
	defer bar.clear()
	for i := range names {
		slot := &slots[i%len(slots)]
		if err := <-slot.done; err != nil {
			return err
		}
		if slot.fault != nil || toTerminal {
			bar.clear()
		}
		if err := r.record(slot, out); err != nil {
			return err
		}
		bar.update("compiling", i+1, len(names))
		if i+len(slots) < len(names) {
			slot.node = names[i+len(slots)]
			todo <- slot
		}
	}
	return nil
}

func (r *compilation) compile(ctx context.Context, into *compiled) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	node, err := r.nodes.Load(ctx, into.node)
	if err != nil {
		return err
	}
	native := r.side.Compiler
	if r.nodes.Exports != nil {
		native = native.WithExports(r.nodes.Exports.From)
	}
	result := native.Compile(ctx, r.side.Node(node))
	if r.engine != nil {
		result, err = realpuppet.Beside(ctx, r.engine, node, result)
	}
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return err
	}
	into.catalog = into.catalog[:0]
	into.fault = result.Err
	into.gaps = gapsOf(result)
	if result.Err == nil {
		into.catalog = append(catjson.Append(into.catalog, result.Catalog, r.showSecrets), '\n')
	}
	if r.outDir == "" {
		return nil
	}
	return r.save(into)
}

func gapsOf(result *compiler.Result) (gaps []string) {
	describe := func(effect string, cause *value.Cause) {
		gaps = append(gaps, strings.TrimSuffix(fmt.Sprintf("%s: %s: %s; %s", effect, cause.What, cause.Why, cause.Remedy), "; "))
	}
	for _, skip := range result.Skipped {
		describe("partial catalog", skip.Cause)
	}
	for _, cause := range result.Unknowns {
		describe("unknown value", cause)
	}
	slices.Sort(gaps)
	return slices.Compact(gaps)
}

// save writes a node's file, and removes the other kind if an earlier run left one.
func (r *compilation) save(result *compiled) error {
	if strings.ContainsAny(result.node, `/\`) || !filepath.IsLocal(result.node) {
		return fmt.Errorf("the node %q cannot name a file; correct its certname in the facts", result.node)
	}
	stem := filepath.Join(r.local(r.outDir), result.node)
	name := stem + ".json"
	stale := stem + ".error"
	data := result.catalog
	if result.fault != nil {
		name, stale, data = stale, name, []byte(result.fault.Error()+"\n")
	}
	if err := os.Remove(stale); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return writeFile(name, data, privateFile)
}

func (r *compilation) record(result *compiled, out io.Writer) error {
	if result.fault != nil {
		r.failed++
		if r.quiet {
			result.gaps = append(result.gaps, "does not compile: "+result.fault.Message)
		} else {
			r.tell("%s: %v", result.node, result.fault)
		}
	}
	for _, gap := range result.gaps {
		r.gaps[gap] = append(r.gaps[gap], result.node)
	}
	_, err := out.Write(result.catalog)
	return err
}

func (r *compilation) tellGaps() {
	for _, gap := range slices.Sorted(maps.Keys(r.gaps)) {
		r.tell("%s (%s)", gap, humanize.Nodes(r.gaps[gap], 3))
	}
}
