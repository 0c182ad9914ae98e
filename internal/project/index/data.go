package index

import (
	"path"
	"slices"
	"strings"
	"sync"
	"unicode"

	"puppet-impact/hierasim"
	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/puppet/names"
)

// Layer is a hiera.yaml. Config is nil if Err says why.
type Layer struct {
	Name hierasim.Layer
	// Module is "" but for the module layer.
	Module string
	Config *hierasim.Config
	Err    error
}

// Layer returns a layer's hiera.yaml, or nil if it has none. module is for the module layer.
func (ix *Index) Layer(name hierasim.Layer, module string) *Layer {
	config, err := ix.Hiera().Config(name, module)
	if config == nil && err == nil {
		return nil
	}
	return &Layer{Name: name, Module: module, Config: config, Err: err}
}

// SiteLayers returns those of the global and the environment layer that have a hiera.yaml.
func (ix *Index) SiteLayers() []*Layer { return ix.layers() }

func (ix *Index) findLayers() []*Layer {
	layers := []*Layer{ix.Layer(hierasim.GlobalLayer, "")}
	// Where the repo is one module, the hiera.yaml at its root is the module's.
	if module, _ := ix.ModuleOf(ix.Env.HieraPath()); module == nil {
		layers = append(layers, ix.Layer(hierasim.EnvironmentLayer, ""))
	}
	return slices.DeleteFunc(layers, func(l *Layer) bool { return l == nil })
}

// KnowsHierarchy reports whether the hierarchy above the modules is available.
func (ix *Index) KnowsHierarchy() bool {
	return slices.ContainsFunc(ix.SiteLayers(), func(l *Layer) bool { return l.Config != nil })
}

// DataFile is a file that a hierarchy can name.
type DataFile struct {
	Path string
	// Placement has no Level for a file that only lies where data usually does, in a repo whose hierarchy is not known.
	hierasim.Placement
	// Module is "" for a file of the global or the environment layer.
	Module string

	index *Index
	load  func() (*datafile.Node, error)
}

// usualDataFolders are taken for datadirs in a repo whose hierarchy is not known.
var usualDataFolders = []string{"data", "hieradata", "hiera"}

// HasDataExtension reports whether a file is YAML or JSON, by its name.
func HasDataExtension(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".eyaml", ".json"}, path.Ext(name))
}

// IsSample reports whether a word in a file's path says that it is only there to be read or copied.
func IsSample(name string) bool {
	// The file of a node may well be that of web.example.com.
	words := strings.FieldsFunc(strings.ReplaceAll(strings.ToLower(name), ".example.", "."), func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains([]string{"example", "sample", "template"}, strings.TrimSuffix(word, "s"))
	})
}

// DataFile returns a file as Hiera data, or nil if it is none. The file need not exist, and is not read yet.
func (ix *Index) DataFile(name string) *DataFile {
	if path.Base(name) == hierasim.ConfigName {
		return nil
	}
	return ix.dataFiles.get(name, func() *DataFile {
		f := ix.place(name)
		// A location such as "nodes/%{fqdn}" or "*" fits any file, so it must also look like data or be asked for by its ending.
		if f == nil || !HasDataExtension(name) && !f.isNamedByExtension() {
			return nil
		}
		f.index = ix
		f.load = sync.OnceValues(func() (*datafile.Node, error) { return ix.loadData(f) })
		return f
	})
}

func (ix *Index) place(name string) *DataFile {
	module, _ := ix.ModuleOf(name)
	if module != nil && ix.ModuleFolder(name) != "manifests" {
		if placement, ok := ix.Hiera().PlaceInModule(module.Name, name); ok {
			return &DataFile{Path: name, Placement: placement, Module: module.Name}
		}
	}
	if placement, ok := ix.Hiera().Place(name); ok && ix.KnowsHierarchy() {
		return &DataFile{Path: name, Placement: placement}
	}
	isInFolder := func(folder string) bool { return within(name, ix.Env.Path(folder)) }
	if module == nil && !ix.KnowsHierarchy() && slices.ContainsFunc(usualDataFolders, isInFolder) && !IsSample(name) && !strings.HasPrefix(path.Base(name), "hiera") {
		return &DataFile{Path: name}
	}
	return nil
}

func (f *DataFile) isNamedByExtension() bool {
	return f.IsCertain() && path.Ext(f.Path) != "" && strings.HasSuffix(f.Location.Text, path.Ext(f.Path))
}

func (ix *Index) loadData(f *DataFile) (*datafile.Node, error) {
	server := ix.Env.Server()
	parser := server.Hiera(f.Path)
	if f.Level != nil && !f.Level.IsCustom() {
		parser = f.Level.Parser(server)
	}
	root, err := parser.Load(ix.Env.Tree, trace.Untracked, f.Path)
	if err != nil && parser == server.HieraYAML() {
		forgiving := datafile.Options{MarkSecrets: true, KeepSymbols: true, RubyObjects: true}
		root, _ = datafile.ParseYAML(f.Path, ix.Text(f.Path), forgiving) // err already says what is wrong
	}
	return root, err
}

// Root returns the file's content. It is nil only if even a more forgiving reading than Puppet's fails.
func (f *DataFile) Root() *datafile.Node {
	root, _ := f.load()
	return root
}

// Err returns why Puppet cannot load the file, or nil.
func (f *DataFile) Err() error {
	_, err := f.load()
	return err
}

// IsCertain reports whether Puppet's own backend reads the file as soon as a node's variables name it.
func (f *DataFile) IsCertain() bool { return f.Level != nil && !f.Level.IsCustom() && !f.Loose }

// At returns where a node of the file starts.
func (f *DataFile) At(n *datafile.Node) Range { return f.index.AtLine(f.Path, n.Line, n.Column) }

// Entry is one top-level key of a data file.
type Entry struct {
	File *DataFile
	Name string
	datafile.Pair
}

// At returns where the key is written.
func (e Entry) At() Range { return e.File.At(e.Key) }

// Entries returns the keys in effect, lookup_options included.
func (f *DataFile) Entries() (list []Entry) {
	root := f.Root()
	if root == nil {
		return nil
	}
	for _, pair := range root.Pairs {
		if name, ok := pair.Name(); ok {
			list = append(list, Entry{File: f, Name: name, Pair: pair})
		}
	}
	return list
}

// Scalars visits the scalars written in the value, each with the nearest key above it.
// What an alias repeats is visited where it is written.
func (e Entry) Scalars(visit func(n *datafile.Node, name string)) {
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
	walk(e.Value, e.Name)
}

// Texts visits the scalars and the keys written in the value, which Hiera interpolates alike.
func (e Entry) Texts(visit func(*datafile.Node)) {
	e.Scalars(func(n *datafile.Node, _ string) { visit(n) })
	Mappings(e.Value, func(n *datafile.Node) {
		for _, pair := range n.Written {
			visit(pair.Key)
		}
	})
}

// Mappings visits the mappings written in a node, which may be nil.
func Mappings(n *datafile.Node, visit func(*datafile.Node)) {
	if n == nil || n.Alias != nil {
		return
	}
	if n.Style == datafile.Mapping {
		visit(n)
	}
	for _, item := range n.Items {
		Mappings(item, visit)
	}
	for _, pair := range n.Written {
		Mappings(pair.Value, visit)
	}
}

func keyDefinitions(f *DataFile) (list []*Definition) {
	for _, entry := range f.Entries() {
		list = append(list, &Definition{Kind: Key, Name: entry.Name, File: f.Path, Entry: &entry})
	}
	return list
}

// DataFilesAmong returns those of some files that are Hiera data.
func (ix *Index) DataFilesAmong(names []string) (list []*DataFile) {
	for _, name := range names {
		if f := ix.DataFile(name); f != nil {
			list = append(list, f)
		}
	}
	return list
}

// SiteData returns the repo's own data files of the global and the environment layer, sorted. It lists only the datadirs.
func (ix *Index) SiteData() []*DataFile { return ix.siteData() }

// CommonData returns those of SiteData that every node loads. It lists no folder unless a glob names some of them.
func (ix *Index) CommonData() []*DataFile {
	isCommon := func(f *DataFile) bool { return f.Reach == hierasim.Everyone }
	var paths []string
	for _, layer := range ix.SiteLayers() {
		if layer.Config != nil && slices.ContainsFunc(layer.Config.Levels, func(l *hierasim.Level) bool { return l.Locator == hierasim.Globs }) {
			return Filter(ix.SiteData(), isCommon)
		}
		for _, name := range ix.Hiera().Paths(layer.Name) {
			resolved, _ := ix.Env.Tree.Resolve(trace.Untracked, hierasim.InEnvironment(name, ix.Env.Name)) // what is outside is not listed
			paths = append(paths, resolved)
		}
	}
	return Filter(ix.DataFilesAmong(Filter(paths, ix.IsListed)), isCommon)
}

func (ix *Index) findSiteData() []*DataFile {
	var dirs []string
	for _, layer := range ix.SiteLayers() {
		dirs = append(dirs, ix.Hiera().Datadirs(layer.Name, "")...)
		// A path may lead out of its datadir with "..".
		for _, location := range ix.Hiera().Paths(layer.Name) {
			fixed, _, _ := strings.Cut(location, "%{")
			dirs = append(dirs, path.Dir(fixed))
		}
	}
	if !ix.KnowsHierarchy() {
		for _, folder := range usualDataFolders {
			dirs = append(dirs, ix.Env.Path(folder))
		}
	}
	return Filter(ix.dataBelow(Filter(dirs, ix.IsOwn)), func(f *DataFile) bool { return f.Module == "" })
}

func (ix *Index) dataBelow(dirs []string) []*DataFile {
	var found []string
	for _, dir := range dirs {
		isInAnother := slices.ContainsFunc(dirs, func(other string) bool { return other != dir && within(dir, other) })
		if !isInAnother {
			found = append(found, ix.FilesBelow(dir)...)
		}
	}
	slices.Sort(found)
	return ix.DataFilesAmong(slices.Compact(found))
}

// ModuleData returns the data files of a module's own layer. The module need not be the repo's own.
func (ix *Index) ModuleData(module string) []*DataFile {
	if ix.Env.Module(trace.Untracked, module) == nil {
		return nil
	}
	return Filter(ix.dataBelow(ix.Hiera().Datadirs(hierasim.ModuleLayer, module)), func(f *DataFile) bool { return f.Module == module })
}

// AllData returns the repo's own data files of all layers, sorted.
func (ix *Index) AllData() []*DataFile { return ix.allData() }

func (ix *Index) findAllData() []*DataFile {
	all := slices.Clone(ix.SiteData())
	for _, module := range ix.Env.Modules(trace.Untracked) {
		if ix.IsOwn(module.Path) {
			all = append(all, ix.ModuleData(module.Name)...)
		}
	}
	slices.SortFunc(all, func(a, b *DataFile) int { return strings.Compare(a.Path, b.Path) })
	return all
}

// SiteKeys returns the entries of SiteData by their keys. It parses all of those files.
func (ix *Index) SiteKeys() map[string][]Entry { return ix.siteKeys() }

// ModuleKeys returns the entries of ModuleData by their keys.
func (ix *Index) ModuleKeys(module string) map[string][]Entry {
	return ix.modules.get(module, func() map[string][]Entry { return entriesByKey(ix.ModuleData(module)) })
}

func entriesByKey(list []*DataFile) map[string][]Entry {
	byKey := map[string][]Entry{}
	for _, entries := range Parallel(list, (*DataFile).Entries) {
		for _, entry := range entries {
			byKey[entry.Name] = append(byKey[entry.Name], entry)
		}
	}
	return byKey
}

// Holders returns the entries that a lookup of a top-level key could find: the site's, and then its module's.
// It parses only the files whose text has the key.
func (ix *Index) Holders(key string) (list []Entry) {
	return ix.holders.get(key, func() []Entry {
		if ix.holderSearches.Add(1) > maxSearches {
			list = slices.Clone(ix.SiteKeys()[key])
		} else {
			list = slices.Concat(Parallel(ix.SiteData(), func(f *DataFile) []Entry {
				if !strings.Contains(ix.Text(f.Path), key) {
					return nil
				}
				return Filter(f.Entries(), func(e Entry) bool { return e.Name == key })
			})...)
		}
		if strings.Contains(key, "::") {
			list = append(list, ix.ModuleKeys(names.Module(key))[key]...)
		}
		return list
	})
}

// lowerTexts keeps each blob's text in lower case, in which the names of classes, types and functions are searched.
var lowerTexts = &files.Parser[string]{Kind: trace.Bytes, Parse: func(blob *files.Blob) (string, error) {
	return strings.ToLower(blob.Text), nil
}}

// LowerText returns the content of a file in lower case, or "" if it cannot be read.
func (ix *Index) LowerText(name string) string {
	text, _ := lowerTexts.Load(ix.Env.Tree, trace.Untracked, name) // what cannot be read names nothing
	return text
}
