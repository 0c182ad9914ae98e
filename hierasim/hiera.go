// Package hierasim answers Hiera lookups as Puppet does, and records what each one read.
//
// # Use from other modules
//
// Lookups need this module's own values, file trees and traces, which are internal. To look up a key from another
// program, use package impact. These parts take and return plain Go types, and work anywhere:
//
//   - [ParseConfig] reads a hiera.yaml into a [Config], and refuses what Puppet refuses.
//   - [Tokens] finds the %{} interpolations in a text, and [InEnvironment] fills in the environment's name.
//   - [IsEncrypted] recognises an eyaml value.
//
// All else is exported for the compiler and the analyzers, and may change in any release.
//
// # Design
//
// A [Data] is the Hiera of one revision, shared by all nodes. A [Session] is one compile's use of it.
// What cannot be read here, such as ciphertext without its key, comes back as an unknown value.
//
// Most lookups are misses for class parameters, so they are made cheap: the files of a hierarchy are
// all loaded when its variables are first filled in, and a [Key] knows whether any loaded file holds it.
package hierasim

import (
	"errors"
	"io/fs"
	"path"
	"sync"
	"sync/atomic"

	"puppet-impact/internal/base/caching"
	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/datafile"
)

// ConfigName is the name of the configuration file of an environment or a module.
const ConfigName = "hiera.yaml"

// Layout says where the three layers are. Paths are those of the files.Tree.
type Layout struct {
	// Root is the directory of the environment.
	Root string
	// Environment is its name. If it is given, a datadir that holds the name can be followed without a node.
	Environment string
	// Global is the hiera.yaml of the global layer, or empty.
	Global string
	// Module returns the directory of a module.
	Module func(reads *trace.Set, name string) (dir string, ok bool)
	// Lenient says that Puppet's setting strict is not "error". Puppet then only warns about an undefined
	// variable and about data that is not a hash, and ignores a version 3 file below the global layer.
	Lenient bool
	// Server says how YAML is read.
	Server datafile.Server
}

// Options stand in for private data.
type Options struct {
	// EyamlKey decrypts eyaml values. Without it they are unknown.
	EyamlKey *EyamlKey
	// Stubs give the values of top-level keys, and win over all data.
	Stubs map[string]value.Value
	// MergedStubs give values of top-level keys that take part in merges, as the highest Hiera level would.
	MergedStubs map[string]value.Value
	// AbsentKeys, if not nil, lists all the top-level keys that data which is not available here holds.
	// Those keys are unknown, and no other key can come from that data. "lookup_options.NAME" stands for the
	// entry NAME, a key or a pattern, of its lookup_options. Plain "lookup_options" could alter any lookup,
	// so with it Session.AbsentData still lists the sources. "KEY %{...}" says that the value of KEY has that interpolation.
	AbsentKeys []string
	// UnknownVariables names the variables of hierarchies that are unknown, rather than empty, where they are not set.
	UnknownVariables []string
	// Unread says that the site has data that only a hiera.yaml of the server leads to.
	Unread bool
}

// Data is the Hiera of one revision. It reads nothing until asked, and is safe for concurrent use.
type Data struct {
	tree    *files.Tree
	layout  Layout
	options Options
	// absentKeys is nil if Options.AbsentKeys is.
	absentKeys *absentKeys
	statedKeys func() []string

	global, environment *owner
	modules             trace.Memo[string, *owner]
	owners              atomic.Int32

	keys, roots   trace.Memo[string, *Key]
	expressions   trace.Memo[string, *expression]
	layers        trace.Memo[*owner, *layer]
	sources       trace.Memo[sourceKey, *source]
	globs         trace.Memo[string, globbed]
	merges        trace.Memo[mergeKey, merged]
	optionTables  trace.Memo[*value.Hash, *optionTable]
	opened        trace.Memo[*value.String, openedText]
	placements    trace.Memo[*layer, []pattern]
	withheldPaths trace.Memo[withheldKey, string]
	withheldGlobs trace.Memo[string, []string]
	optionsKey    *Key
}

// New returns the Hiera of a revision.
func New(tree *files.Tree, layout Layout, options Options) *Data {
	d := &Data{tree: tree, layout: layout, options: options, absentKeys: newAbsentKeys(options.AbsentKeys), statedKeys: sync.OnceValue(options.stated)}
	d.global = d.newOwner(GlobalLayer, "")
	d.environment = d.newOwner(EnvironmentLayer, "")
	d.optionsKey = d.root(OptionsKey)
	return d
}

func (d *Data) strict() bool { return !d.layout.Lenient }

// cached is memo.Get for a result that is kept only for speed. Memos that give a thing its identity, such as
// those of keys and sources, are asked directly.
func cached[K comparable, V any](memo *trace.Memo[K, V], reads *trace.Set, key K, compute func(*trace.Set) V) V {
	if !caching.On() {
		return compute(reads)
	}
	return memo.Get(reads, key, compute)
}

// Layer is one of the three layers, in the order in which they are asked.
type Layer string

// The layers.
const (
	GlobalLayer      Layer = "global"
	EnvironmentLayer Layer = "environment"
	ModuleLayer      Layer = "module"
)

// owner is what can have a hiera.yaml: the server, the environment, or a module that may not exist.
type owner struct {
	layer  Layer
	module string
	// index is its place in a session's table.
	index int
}

func (d *Data) newOwner(layer Layer, module string) *owner {
	return &owner{layer: layer, module: module, index: int(d.owners.Add(1)) - 1}
}

func (d *Data) module(name string) *owner {
	return d.modules.Get(trace.Untracked, name, func(*trace.Set) *owner { return d.newOwner(ModuleLayer, name) })
}

// layer is an owner's configuration. It has none when config and err are both nil.
type layer struct {
	*owner
	config *Config
	err    error
	// root is the directory that datadirs are relative to.
	root string
	// variables are those that the configuration interpolates.
	variables []*expression
	// perNode says that some level names one node, so no two nodes share a view.
	perNode bool
	views   trace.Memo[value.Digest, *view]
}

func (d *Data) layerOf(reads *trace.Set, o *owner) *layer {
	return d.layers.Get(reads, o, func(reads *trace.Set) *layer {
		l := &layer{owner: o}
		switch o.layer {
		case GlobalLayer:
			d.loadGlobal(reads, l)
		case EnvironmentLayer:
			d.loadEnvironmentOrModule(reads, l, d.layout.Root)
		case ModuleLayer:
			if dir, ok := d.layout.Module(reads, o.module); ok {
				d.loadEnvironmentOrModule(reads, l, dir)
				d.loadDataProvider(reads, l)
			}
		}
		if l.config != nil {
			for _, name := range l.config.variables() {
				l.variables = append(l.variables, d.expression(name))
				l.perNode = l.perNode || namesNode(name)
			}
		}
		return l
	})
}

func (d *Data) loadGlobal(reads *trace.Set, l *layer) {
	name := d.layout.Global
	if name == "" {
		// A lenient Puppet ignores a version 3 file here, so a site that has one uses it as its global file.
		name = path.Join(d.layout.Root, ConfigName)
		if config, err := configParsers[d.layout.Server][GlobalLayer].Load(d.tree, reads, name); d.strict() || err != nil || config.Version != 3 {
			return
		}
	}
	l.root = path.Dir(name)
	l.config, l.err = configParsers[d.layout.Server][GlobalLayer].Load(d.tree, reads, name)
}

// ErrVersion3 is the cause of refusing a file of version 3 in an environment or a module. The server may
// well use that file as its global one.
var ErrVersion3 = &datafile.Problem{
	Cause:  "a hiera.yaml that is empty or has no version is of version 3, which only the global layer may have",
	Remedy: `add "version: 5" or, if it is the server's global file, name it with --global-hiera or global_hiera in the settings`,
}

func (d *Data) loadEnvironmentOrModule(reads *trace.Set, l *layer, dir string) {
	name := path.Join(dir, ConfigName)
	l.root = dir
	servesAsGlobal := l.layer == EnvironmentLayer && name == path.Clean(d.layout.Global)
	if servesAsGlobal {
		return
	}
	config, err := configParsers[d.layout.Server][l.layer].Load(d.tree, reads, name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		l.err = err
	case config.Version > 3:
		l.config = config
	case d.strict(): // otherwise Puppet ignores a file of version 3 in these layers
		l.err = &datafile.Error{File: name, Line: 1, Column: 1, Cause: ErrVersion3.Cause, Remedy: ErrVersion3.Remedy, Err: ErrVersion3}
	}
}

// loadDataProvider honours the data_provider in the metadata of modules from before Hiera 5.
func (d *Data) loadDataProvider(reads *trace.Set, l *layer) {
	if l.err != nil || l.config != nil && l.config.Version == 5 {
		return
	}
	name := path.Join(l.root, "metadata.json")
	metadata, err := datafile.JSON.Load(d.tree, reads, name)
	if err != nil || metadata.Field("data_provider") == nil {
		return
	}
	switch provider := metadata.Field("data_provider").Text; {
	case provider == "none":
		l.config = nil
	case provider == "function":
		l.config = &Config{Path: name, Version: 5, Levels: []*Level{{Name: "Legacy function", Kind: Hiera4Function, Function: l.module + "::data"}}}
	case provider == "hiera" && l.config == nil:
		l.config = &Config{Path: name, Version: 5, Levels: []*Level{commonLevel()}}
	}
}

// Config returns the configuration of a layer, or nil if it has none. module is for ModuleLayer.
// The error is usually a *datafile.Error.
func (d *Data) Config(layer Layer, module string) (*Config, error) {
	l := d.layerNamed(layer, module)
	return l.config, l.err
}

func (d *Data) layerNamed(name Layer, module string) *layer {
	switch name {
	case GlobalLayer:
		return d.layerOf(trace.Untracked, d.global)
	case EnvironmentLayer:
		return d.layerOf(trace.Untracked, d.environment)
	}
	return d.layerOf(trace.Untracked, d.module(module))
}

// lazyID numbers an input when it is first read, so that what no node reads takes no room in traces.
type lazyID struct{ next atomic.Uint32 }

func (l *lazyID) of(d *Data, kind trace.Kind, path, name string) trace.ID {
	next := l.next.Load()
	if next == 0 {
		next = uint32(d.tree.Inputs().ID(trace.Input{Kind: kind, Path: path, Name: name})) + 1
		l.next.Store(next)
	}
	return trace.ID(next - 1)
}
