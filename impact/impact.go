// Package impact is puppet-impact as a library: open a control repo, then Check, Lint or Compile it, or
// Compare two catalogs. Reports are of package rules, and their secrets are masked.
package impact

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"puppet-impact/internal/catalog/catjson"
	"puppet-impact/internal/change"
	"puppet-impact/internal/change/build"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/output/report"
	"puppet-impact/internal/project"
	"puppet-impact/rules"
)

// Options say how the server uses a repo. Each means what the flag of the same name does, and wins over the
// repo's settings. Paths are relative to the repo's folder.
type Options struct {
	// Facts is a folder or file of facts, or a snapshot. Without it there are no real nodes.
	Facts string
	// WholeFleet says that those nodes are all that use the environment.
	WholeFleet bool
	// ENC is a command to run, or a folder of its answers.
	ENC        string
	ModulePath []string
	// PuppetVersion is such as "8" or "8.28".
	PuppetVersion               string
	Environment, EnvironmentDir string
	GlobalHiera                 string
	// PathMap gives a local path for absolute paths of the server.
	PathMap  map[string]string
	EyamlKey string
	// CacheDir is a folder for what is kept between runs. With "" nothing is.
	CacheDir string
	// Jobs is how many nodes are compiled at once. 0 means one for each core.
	Jobs int
}

// Repo is a control repo. Each method reads it anew, so one Repo can serve many changes, also at once.
type Repo struct {
	options project.Options
	workers build.Workers
}

// Open returns the repo in a folder, after checking its settings.
func Open(dir string, options Options) (*Repo, error) {
	r := &Repo{workers: build.Workers{Jobs: options.Jobs}, options: project.Options{
		Dir: dir, Facts: options.Facts, WholeFleet: options.WholeFleet, ENC: options.ENC,
		ModulePath:  strings.Join(options.ModulePath, string(os.PathListSeparator)),
		Environment: options.Environment, EnvironmentDir: options.EnvironmentDir, GlobalHiera: options.GlobalHiera,
		EyamlKey: options.EyamlKey, CacheDir: options.CacheDir,
	}}
	for _, server := range slices.Sorted(maps.Keys(options.PathMap)) {
		r.options.PathMap = append(r.options.PathMap, server+"="+options.PathMap[server])
	}
	if options.PuppetVersion != "" {
		if err := r.options.PuppetVersion.Set(options.PuppetVersion); err != nil {
			return nil, err
		}
	}
	if _, err := project.ReadSettings(r.options); err != nil {
		return nil, err
	}
	return r, nil
}

// Change chooses what Check compares. The zero value is the working tree against the branch that it would be
// merged into.
type Change struct {
	// Base and Head name branches or commits.
	Base, Head string
	// Staged takes the index for the head.
	Staged bool
	// BaseDir is a plain folder to compare with, without git.
	BaseDir string
	// FailOn and ExpectNoOp add to the report's Gates.
	FailOn     rules.FailOn
	ExpectNoOp bool
}

// Check says which nodes a change will change, how, and whether any of it is wrong.
func (r *Repo) Check(ctx context.Context, c Change) (*rules.Report, error) {
	comparison := project.Comparison{Base: c.Base, BaseDir: c.BaseDir}
	comparison.Head = c.Head
	comparison.Staged = c.Staged
	w, err := project.Compare(r.options, comparison)
	if err != nil {
		return nil, err
	}
	defer w.Close()
	return change.Check(ctx, &change.Request{
		Workspace: w, CacheDir: r.options.CacheDir, Workers: r.workers,
		Gates: change.Gates{FailOn: c.FailOn, ExpectNoOp: c.ExpectNoOp},
	})
}

// Lint finds the problems in some files and folders of the working tree, or in all of it.
func (r *Repo) Lint(ctx context.Context, paths ...string) (*rules.Report, error) {
	options := r.options
	options.Targets = paths
	if len(paths) == 0 {
		options.Targets = []string{"."}
	}
	w, err := project.Open(options, project.Revision{})
	if err != nil {
		return nil, err
	}
	defer w.Close()
	nodes, err := w.Fleet(ctx)
	if err != nil {
		return nil, err
	}
	result, err := change.Lint(ctx, &change.LintRequest{Workspace: w, Fleet: nodes, Targets: paths, Workers: r.workers})
	if err != nil {
		return nil, err
	}
	return result.Report, nil
}

// Catalog is the catalog of one node, in Puppet's JSON. It is not masked.
type Catalog struct {
	Node string
	JSON []byte
}

// CompileError says why a node does not compile. Its Location is empty if no manifest is to blame.
type CompileError struct {
	Node string
	rules.Location
	Message string
}

func (e *CompileError) Error() string {
	if e.File == "" {
		return e.Node + ": " + e.Message
	}
	return fmt.Sprintf("%s: %s:%d: %s", e.Node, e.File, e.Line, e.Message)
}

// Compile returns a node's catalog in the working tree. The error is a *CompileError if the code is to blame.
func (r *Repo) Compile(ctx context.Context, node string) (*Catalog, error) {
	w, err := project.Open(r.options, project.Revision{})
	if err != nil {
		return nil, err
	}
	defer w.Close()
	nodes, err := w.Fleet(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := nodes.Select([]string{node}); err != nil {
		return nil, err
	}
	b, err := build.At(w.Head).Named(ctx, nodes, node)
	if err != nil {
		return nil, err
	}
	if err := w.Err(); err != nil {
		return nil, err
	}
	if b.Err != nil {
		return nil, &CompileError{Node: node, Location: change.LocationOf(b.Err.Pos), Message: b.Err.Message}
	}
	return &Catalog{Node: node, JSON: catjson.Append(nil, b.Catalog, true)}, nil
}

// Compare reports how two catalogs of one node differ. They may come from Compile or from Puppet.
func Compare(ctx context.Context, old, current *Catalog) (*rules.Report, error) {
	was, err := catjson.Unmarshal(old.Node, old.JSON)
	if err != nil {
		return nil, err
	}
	is, err := catjson.Unmarshal(current.Node, current.JSON)
	if err != nil {
		return nil, err
	}
	return change.Compare(ctx, &change.CatalogComparison{
		Old: rules.Revision{Name: "the old catalog"}, New: rules.Revision{Name: "the new catalog"}, Nodes: []string{current.Node},
		Fetch: func(context.Context, string) (_, _ *compiler.Result, _ error) {
			return &compiler.Result{Catalog: was}, &compiler.Result{Catalog: is}, nil
		},
	})
}

// Write writes a report in one of the formats that --format takes, such as "text", "json" or "sarif".
func Write(w io.Writer, r *rules.Report, format string) error {
	write, err := report.Lookup(format)
	if err != nil {
		return err
	}
	return write(w, r, report.Options{})
}
