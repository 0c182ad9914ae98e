// Package hiera holds the rules about Hiera's configuration and data, and about what nothing uses.
package hiera

import (
	"path"
	"slices"
	"strings"
	"sync"

	"puppet-impact/analyzers"
	"puppet-impact/hierasim"
	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/rules"
)

// Checks are the rules of this package.
var Checks = []*analyzers.Check{
	configSyntax, dataSyntax, unloadable, unreachable, duplicateKey, yamlScalar, dottedKey, unknownParameter, typeMismatch,
	failingLookup, mergeOverridden, interpolation, legacyFact, nullDefault, unusedKey, unusedOverride, unusedClass, plaintext,
}

// corpus is the repo's Hiera. All that needs more than the files in scope is worked out on first use.
type corpus struct {
	*analyzers.Repo
	data   *hierasim.Data
	layers []*layer
	// inScope are the data files to analyse, and all the repo's own.
	inScope []*dataFile
	all     func() []*dataFile
	// site indexes the keys of the global and the environment layer.
	site    func() map[string][]entry
	usage   func() *usage
	modules trace.Memo[string, *moduleFacts]
	files   trace.Memo[string, *dataFile]
}

// layer is a hiera.yaml of the repo's own. config is nil if err says why.
type layer struct {
	name   hierasim.Layer
	module string
	config *hierasim.Config
	err    error
}

// dataFile is a file that a hierarchy can name.
type dataFile struct {
	path string
	// Level is nil for a file that only lies where data usually does, in a repo whose hierarchy is not known.
	hierasim.Placement
	module string
	loaded
}

type loaded struct {
	// root is nil only if even a forgiving reading fails. err is why Puppet's does.
	root *datafile.Node
	err  error
}

// entry is one top-level key of a data file.
type entry struct {
	file *dataFile
	key  string
	datafile.Pair
}

var shared = analyzers.NewShared("hiera", "finds Hiera's configuration and data files", func(pass *analyzers.Pass) *corpus {
	c := &corpus{Repo: pass.Repo, data: pass.Compiler.Data()}
	c.findLayers()
	c.inScope = c.place(pass.Files(""))
	c.all = sync.OnceValue(func() []*dataFile { return c.place(pass.AllFiles()) })
	c.site = sync.OnceValue(func() map[string][]entry {
		return indexKeys(slices.DeleteFunc(slices.Clone(c.all()), func(f *dataFile) bool { return f.module != "" }))
	})
	c.usage = sync.OnceValue(c.ownUsage)
	return c
})

func (c *corpus) findLayers() {
	add := func(name hierasim.Layer, module string) {
		if config, err := c.data.Config(name, module); config != nil || err != nil {
			c.layers = append(c.layers, &layer{name, module, config, err})
		}
	}
	add(hierasim.GlobalLayer, "")
	// Where the repo is one module, the hiera.yaml at its root is the module's.
	if module, _ := c.Env.ModuleOf(trace.Untracked, c.Env.HieraPath()); module == nil {
		add(hierasim.EnvironmentLayer, "")
	}
	for _, name := range c.AllFiles() {
		if path.Base(name) != hierasim.ConfigName {
			continue
		}
		if module, rest := c.Env.ModuleOf(trace.Untracked, name); module != nil && rest == hierasim.ConfigName {
			add(hierasim.ModuleLayer, module.Name)
		}
	}
}

// knowsSite reports whether the hierarchy above the modules is at hand.
func (c *corpus) knowsSite() bool {
	return slices.ContainsFunc(c.layers, func(l *layer) bool { return l.module == "" && l.config != nil })
}

// place returns those of the files that are data, and parses them.
func (c *corpus) place(names []string) []*dataFile {
	return slices.DeleteFunc(index.Parallel(names, c.file), func(f *dataFile) bool { return f == nil })
}

// file returns nil for a file that is not data.
func (c *corpus) file(name string) *dataFile {
	if !index.HasDataExtension(name) || path.Base(name) == hierasim.ConfigName {
		return nil
	}
	return c.files.Get(trace.Untracked, name, func(*trace.Set) *dataFile {
		f := &dataFile{path: name}
		ok := false
		module, _ := c.Env.ModuleOf(trace.Untracked, name)
		if module != nil {
			f.module = module.Name
			f.Placement, ok = c.data.PlaceInModule(module.Name, name)
		}
		if !ok && c.knowsSite() {
			f.module = ""
			f.Placement, ok = c.data.Place(name)
		} else if !ok && module == nil {
			_, inData := files.Below(name, c.Env.Path("data"))
			_, inHieradata := files.Below(name, c.Env.Path("hieradata"))
			ok = inData || inHieradata
		}
		if !ok {
			return nil
		}
		f.loaded = c.load(f)
		return f
	})
}

func (c *corpus) load(f *dataFile) (l loaded) {
	parser := datafile.Hiera(f.path)
	if f.Level != nil && f.Level.Parser() != nil {
		parser = f.Level.Parser()
	}
	l.root, l.err = parser.Load(c.Env.Tree, nil, f.path)
	if l.err != nil && parser == datafile.HieraYAML {
		l.root, _ = datafile.ParseYAML(f.path, c.Text(f.path), datafile.Options{MarkSecrets: true, KeepSymbols: true, RubyObjects: true})
	}
	return l
}

// isCertain reports whether Puppet's own backend reads the file as soon as a node's variables name it.
func (f *dataFile) isCertain() bool { return f.Level != nil && f.Level.Parser() != nil && !f.Loose }

// severity is for a fault that fails the lookups in the file.
func (f *dataFile) severity() rules.Severity {
	if f.isCertain() {
		return rules.Error
	}
	return rules.Warning
}

func (f *dataFile) at(n *datafile.Node) analyzers.Range {
	return pass.AtLine(f.path, n.Line, n.Column)
}

// entries returns the keys in effect, lookup_options included.
func (f *dataFile) entries() (list []entry) {
	for i := 0; f.root != nil && i < len(f.root.Pairs); i++ {
		if key, ok := f.root.Pairs[i].Name(); ok {
			list = append(list, entry{f, key, f.root.Pairs[i]})
		}
	}
	return list
}

func indexKeys(list []*dataFile) map[string][]entry {
	index := map[string][]entry{}
	for _, f := range list {
		for _, e := range f.entries() {
			index[e.key] = append(index[e.key], e)
		}
	}
	return index
}

// entries returns the keys of the files in scope, but for lookup_options.
func (c *corpus) entries() (list []entry) {
	for _, f := range c.inScope {
		list = append(list, slices.DeleteFunc(f.entries(), func(e entry) bool { return e.key == hierasim.OptionsKey })...)
	}
	return list
}

// holders returns the entries that a lookup of a top-level key could find.
func (c *corpus) holders(key string) []entry {
	return slices.Concat(c.site()[key], c.module(moduleOf(key)).keys()[key])
}

func moduleOf(key string) string {
	if module, _, ok := strings.Cut(key, "::"); ok {
		return module
	}
	return ""
}

func (e entry) at() analyzers.Range { return e.file.at(e.Key) }

// scalars visits the scalars written in the value, each with the nearest key above it.
// What an alias repeats is visited where it is written.
func (e entry) scalars(visit func(n *datafile.Node, name string)) {
	var walk func(n *datafile.Node, name string)
	walk = func(n *datafile.Node, name string) {
		switch {
		case n.Alias != nil:
		case n.Style == datafile.Sequence:
			for _, item := range n.Items {
				walk(item, name)
			}
		case n.Style == datafile.Mapping:
			for _, pair := range n.Written {
				walk(pair.Value, pair.Key.Text)
			}
		default:
			visit(n, name)
		}
	}
	walk(e.Value, e.key)
}

// texts visits the scalars and the keys written in the value, which Hiera interpolates alike.
func (e entry) texts(visit func(*datafile.Node)) {
	e.scalars(func(n *datafile.Node, _ string) { visit(n) })
	mappings(e.Value, func(n *datafile.Node) {
		for _, pair := range n.Written {
			visit(pair.Key)
		}
	})
}

// mappings visits the mappings written in a node, which may be nil.
func mappings(n *datafile.Node, visit func(*datafile.Node)) {
	if n == nil || n.Alias != nil {
		return
	}
	if n.Style == datafile.Mapping {
		visit(n)
	}
	for _, item := range n.Items {
		mappings(item, visit)
	}
	for _, pair := range n.Written {
		mappings(pair.Value, visit)
	}
}

// hasAnchor reports whether the entry may be there only for aliases to repeat.
func (e entry) hasAnchor() bool {
	found := e.Value.Anchored
	mappings(e.Value, func(n *datafile.Node) { found = found || n.Anchored })
	e.scalars(func(n *datafile.Node, _ string) { found = found || n.Anchored })
	return found
}

// mayShow reports whether a message can quote part of a scalar.
func (c *corpus) mayShow(e entry, n *datafile.Node) bool {
	return !n.Secret && !value.HasSecret(n.Value) && !c.isSensitive(e.key) && !slices.ContainsFunc(c.usage().referrers[e.key], func(from string) bool {
		return value.SecretName(from) || c.isSensitive(from)
	})
}

// didRead reports whether a node's compile read an input.
func (c *corpus) didRead(node *analyzers.Node, input trace.Input) bool {
	id, ok := c.Env.Tree.Inputs().Find(input)
	return ok && node.Reads.Has(id)
}

func (e entry) input() trace.Input {
	return trace.Input{Kind: trace.DataKey, Path: e.file.path, Name: e.key}
}

// readAmong returns those of the inputs that a node read. Their number may grow with the fleet, while
// a trace stays at a few thousand.
func readAmong[T any](c *corpus, node *analyzers.Node, inputs map[trace.Input]T) (read []trace.Input) {
	const typicalTrace = 1000
	if len(inputs) < typicalTrace {
		for input := range inputs {
			if c.didRead(node, input) {
				read = append(read, input)
			}
		}
		return read
	}
	all := c.Env.Tree.Inputs().Inputs()
	for _, id := range node.Reads.IDs() {
		if _, ok := inputs[all[id]]; ok {
			read = append(read, all[id])
		}
	}
	return read
}

// reportUnless holds findings back until all nodes have gone by, and drops each whose input a node read.
func reportUnless(pass *analyzers.Pass, findings map[trace.Input][]analyzers.Finding) {
	if len(findings) == 0 {
		return
	}
	c := shared.Of(pass)
	var read sync.Map
	pass.EachNode(func(node *analyzers.Node) {
		for _, input := range readAmong(c, node, findings) {
			read.Store(input, true)
		}
	})
	pass.AfterNodes(func() {
		for input, list := range findings {
			if _, ok := read.Load(input); !ok {
				for _, finding := range list {
					pass.Report(finding)
				}
			}
		}
	})
}
