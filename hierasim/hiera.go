// Package hierasim answers Hiera lookups as Puppet does, and records what each one read.
//
// A Data is the Hiera of one revision, shared by all nodes. A Session is one compile's use of it.
// What cannot be read here, such as ciphertext without its key, comes back as an unknown value.
//
// Most lookups are misses for class parameters, so they are made cheap: the files of a hierarchy are
// all loaded when its variables are first filled in, and a Key knows whether any loaded file holds it.
package hierasim

import (
	"errors"
	"io/fs"
	"path"
	"sync/atomic"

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
	// PuppetVersion is 7 or 8. Puppet 7 only warns about undefined variables and data that is not a hash.
	PuppetVersion int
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
	// Those keys are unknown, and no other key can come from that data.
	AbsentKeys []string
	// Unread says that the site has data that only a hiera.yaml of the server leads to.
	Unread bool
}

// Data is the Hiera of one revision. It reads nothing until asked, and is safe for concurrent use.
type Data struct {
	tree    *files.Tree
	layout  Layout
	options Options

	global, environment *owner
	modules             trace.Memo[string, *owner]
	owners              atomic.Int32

	keys, roots  trace.Memo[string, *Key]
	expressions  trace.Memo[string, *expression]
	layers       trace.Memo[*owner, *layer]
	sources      trace.Memo[sourceKey, *source]
	globs        trace.Memo[string, globbed]
	merges       trace.Memo[mergeKey, merged]
	optionTables trace.Memo[*value.Hash, *optionTable]
	opened       trace.Memo[*value.String, value.Value]
	placements   trace.Memo[*layer, []pattern]
	optionsKey   *Key
}

// New returns the Hiera of a revision.
func New(tree *files.Tree, layout Layout, options Options) *Data {
	d := &Data{tree: tree, layout: layout, options: options}
	d.global, d.environment = d.newOwner(GlobalLayer, ""), d.newOwner(EnvironmentLayer, "")
	d.optionsKey = d.root(OptionsKey)
	return d
}

func (d *Data) strict() bool { return d.layout.PuppetVersion != 7 }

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
			d.loadBelowGlobal(reads, l, d.layout.Root)
		case ModuleLayer:
			if dir, ok := d.layout.Module(reads, o.module); ok {
				d.loadBelowGlobal(reads, l, dir)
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
		// Puppet 7 ignores a version 3 file here, so a site that has one uses it as its global file.
		name = path.Join(d.layout.Root, ConfigName)
		if config, err := configParsers[GlobalLayer].Load(d.tree, reads, name); d.strict() || err != nil || config.Version != 3 {
			return
		}
	}
	l.root = path.Dir(name)
	l.config, l.err = configParsers[GlobalLayer].Load(d.tree, reads, name)
}

// ErrVersion3 is the cause of refusing a file of version 3 in an environment or a module. The server may
// well use that file as its global one.
var ErrVersion3 = errors.New("a hiera.yaml that is empty or has no version is of version 3, which only the global layer may have; " +
	`add "version: 5" or, if it is the server's global file, name it with --global-hiera or global_hiera in the settings`)

func (d *Data) loadBelowGlobal(reads *trace.Set, l *layer, dir string) {
	name := path.Join(dir, ConfigName)
	l.root = dir
	if l.layer == EnvironmentLayer && name == path.Clean(d.layout.Global) {
		return
	}
	config, err := configParsers[l.layer].Load(d.tree, reads, name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		l.err = err
	case config.Version > 3:
		l.config = config
	case d.strict():
		l.err = &datafile.Error{File: name, Line: 1, Column: 1, Cause: ErrVersion3.Error(), Err: ErrVersion3}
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
