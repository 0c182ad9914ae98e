package index

import (
	"path"
	"slices"
	"sort"
	"strings"
	"sync"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
)

// Kind is what a definition defines, and what a reference asks for.
type Kind string

// The kinds. The comments say how each one's names are spelled.
const (
	Class        Kind = "class"         // canonical: apache::mod::ssl
	ResourceType Kind = "resource type" // canonical; a define, or a type in Ruby
	Function     Kind = "function"      // canonical; in Puppet or in Ruby
	DataType     Kind = "data type"     // canonical; a type alias
	Template     Kind = "template"      // as template() takes it: apache/vhost.erb
	File         Kind = "file"          // as file() takes it, also for a puppet: URL: apache/mime.types
	Key          Kind = "key"           // a top-level Hiera key
	Library      Kind = "library"       // as Ruby's require takes it: puppet_x/helper
	NodeBlock    Kind = "node block"    // its matches as written, with commas between
	TopLevel     Kind = "top level"     // the path of the manifest; its code outside any definition
)

// Definition is something that code can name or reach, and where it is written. An Index has one *Definition for each.
type Definition struct {
	Kind Kind
	Name string
	File string
	// Span is all of it, and NameSpan its name. Both are zero for one that is a whole file, and for a Hiera key.
	Span, NameSpan syntax.Span

	// Source is set for Puppet code and for an EPP template.
	Source *Source
	// Node is set for a class, a define, a function in Puppet, a type alias and a node block. It is nil if the file
	// that should hold the definition does not parse.
	Node syntax.Definition
	// Entry is set for a Hiera key, which has a definition in each data file that sets it.
	Entry *Entry

	// HasRival says that the main manifests have more than one definition of the name, as when each site that shares the
	// repo has its own and picks it by a symlink. It is set on the one that ClassOrDefine and its like return.
	HasRival bool

	once       sync.Once
	references []Reference
}

// Params returns the parameters of a class, a define, a function in Puppet or an EPP template.
func (d *Definition) Params() []*syntax.Param {
	if s := syntax.SignatureOf(d.Node); s != nil {
		return s.Params
	}
	if d.Node == nil && d.Source != nil && d.Source.File != nil {
		return d.Source.Params
	}
	return nil
}

// Param returns the parameter of a name, or nil.
func (d *Definition) Param(name string) *syntax.Param {
	for _, param := range d.Params() {
		if param.Name == name {
			return param
		}
	}
	return nil
}

// Definitions returns what a file defines, in source order. The file need not be the repo's own. A manifest's
// first is its TopLevel if it is a main manifest or has such code. One that does not parse has the definition that its
// path promises, without a Node. A template, a served file and a Ruby plugin are one definition each, and a data file
// has one for each key.
func (ix *Index) Definitions(name string) []*Definition {
	name = ix.withoutModuleLink(name)
	return ix.outlines.get(name, func() []*Definition {
		if !ix.Env.Tree.IsFile(trace.Untracked, name) {
			return nil
		}
		if data := ix.DataFile(name); data != nil {
			return keyDefinitions(data)
		}
		if ix.IsManifest(name) {
			return ix.manifestDefinitions(ix.Source(name))
		}
		kind, defined := ix.NameByPath(name)
		if kind == "" {
			return nil
		}
		d := &Definition{Kind: kind, Name: defined, File: name}
		if kind == Template && path.Ext(name) == ".epp" {
			d.Source = ix.Source(name)
		}
		return []*Definition{d}
	})
}

// DefinitionAt returns the innermost definition that holds a byte offset of a file, or nil.
func (ix *Index) DefinitionAt(name string, offset int) *Definition {
	all := ix.Definitions(name)
	if len(all) > 0 && all[0].Entry != nil {
		return keyAt(all, ix.Text(name), offset)
	}
	// Of the definitions that start by then, an inner one comes after the one around it.
	started := sort.Search(len(all), func(i int) bool { return all[i].Span.Start > offset })
	for _, d := range slices.Backward(all[:started]) {
		if d.Node == nil || offset < d.Span.End {
			return d
		}
	}
	return nil
}

// keyAt returns the last of a data file's keys that starts on the line of an offset, or before.
func keyAt(keys []*Definition, text string, offset int) (last *Definition) {
	line := 1 + strings.Count(text[:min(offset, len(text))], "\n")
	for _, d := range keys {
		if d.Entry.Key.Line <= line && (last == nil || last.Entry.Key.Line < d.Entry.Key.Line) {
			last = d
		}
	}
	return last
}

// DefinitionIn returns a file's first definition of a kind and a name, or nil.
func (ix *Index) DefinitionIn(file string, kind Kind, name string) *Definition {
	byName := ix.namedOutlines.get(file, func() map[definitionKey]*Definition {
		byName := map[definitionKey]*Definition{}
		for _, d := range slices.Backward(ix.Definitions(file)) {
			byName[definitionKey{d.Kind, d.Name}] = d
		}
		return byName
	})
	return byName[definitionKey{kind, name}]
}

// NameByPath returns what Puppet would look for in a file, which need not exist. The kind is "" if that is nothing,
// and Class for any manifest in a module's manifests folder.
func (ix *Index) NameByPath(name string) (Kind, string) {
	module, rest := ix.ModuleOf(name)
	prefix := ""
	if module != nil {
		prefix = module.Name + "/"
	} else {
		rest = strings.TrimPrefix(name, ix.Env.Root+"/")
	}
	folder, below, _ := strings.Cut(rest, "/")
	qualified := strings.ReplaceAll(prefix+strings.TrimSuffix(below, ".pp"), "/", "::")
	switch isPuppet := path.Ext(name) == ".pp"; {
	case folder == "lib" && path.Ext(name) == ".rb":
		return pluginName(strings.TrimSuffix(below, ".rb"))
	case folder == "functions" && isPuppet:
		return Function, qualified
	case folder == "types" && isPuppet:
		return DataType, qualified
	case module == nil:
	case folder == "manifests" && below == "init.pp":
		return Class, module.Name
	case folder == "manifests" && isPuppet:
		return Class, qualified
	case folder == "templates":
		return Template, prefix + below
	case folder == "files":
		return File, prefix + below
	}
	return "", ""
}

// pluginName returns what a Ruby file defines, given its path below lib without the extension.
func pluginName(stem string) (Kind, string) {
	for folder, kind := range map[string]Kind{
		"puppet/functions/": Function, "puppet/parser/functions/": Function, "puppet/type/": ResourceType, "puppet/datatypes/": DataType,
	} {
		if rest, ok := strings.CutPrefix(stem, folder); ok {
			return kind, strings.ReplaceAll(rest, "/", "::")
		}
	}
	return Library, stem
}

func (ix *Index) manifestDefinitions(source *Source) (list []*Definition) {
	top := &Definition{Kind: TopLevel, Name: source.Path, File: source.Path, Source: source}
	if source.File == nil {
		if kind, name := ix.NameByPath(source.Path); kind != "" && !ix.IsMain(source.Path) {
			top.Kind = kind
			top.Name = name
		}
		return []*Definition{top}
	}
	if ix.IsMain(source.Path) || hasTopLevelCode(source) {
		list = append(list, top)
	}
	for _, node := range source.Definitions {
		list = append(list, definitionOf(source, node))
	}
	return list
}

func hasTopLevelCode(source *Source) bool {
	for _, statement := range source.Body.Statements {
		if _, ok := statement.(syntax.Definition); !ok {
			return true
		}
	}
	return false
}

func definitionOf(source *Source, node syntax.Definition) *Definition {
	d := &Definition{File: source.Path, Span: node.Range(), Source: source, Node: node}
	if signature := syntax.SignatureOf(node); signature != nil {
		d.Name = names.Canonical(signature.Name)
		d.NameSpan = signature.NameSpan
	}
	switch node := node.(type) {
	case *syntax.Class:
		d.Kind = Class
	case *syntax.Define:
		d.Kind = ResourceType
	case *syntax.Function:
		d.Kind = Function
	case *syntax.TypeAlias:
		d.Kind = DataType
		d.Name = names.Canonical(node.Name)
		d.NameSpan = node.NameSpan
	case *syntax.NodeDefinition:
		var matches []string
		for _, match := range node.Matches {
			matches = append(matches, source.Source(match))
		}
		d.Kind = NodeBlock
		d.Name = strings.Join(matches, ", ")
		d.NameSpan = syntax.Span{Start: node.Matches[0].Range().Start, End: node.Matches[len(node.Matches)-1].Range().End}
	}
	return d
}

// Entrypoints returns where every compile starts: the top-level code and the node blocks of the main manifests.
func (ix *Index) Entrypoints() (list []*Definition) {
	for _, source := range ix.MainManifests() {
		list = append(list, Filter(ix.Definitions(source.Path), func(d *Definition) bool { return d.Kind == TopLevel || d.Kind == NodeBlock })...)
	}
	return list
}

// definitionKey has a canonical name. Classes and defines share their names, so both are filed under Class.
type definitionKey struct {
	kind Kind
	name string
}

func (d *Definition) key() definitionKey {
	if d.Kind == ResourceType {
		return definitionKey{Class, d.Name}
	}
	return definitionKey{d.Kind, d.Name}
}

// ClassOrDefine returns what Puppet would load for the name of a class or a defined type, from any module, or nil.
func (ix *Index) ClassOrDefine(name string) *Definition {
	return ix.find(Class, environment.ManifestsFolder, name)
}

// IsClass reports whether there is a class of a name.
func (ix *Index) IsClass(name string) bool {
	d := ix.ClassOrDefine(name)
	return d != nil && d.Node != nil && d.Kind == Class
}

// Function returns a function that is written in Puppet, or nil.
func (ix *Index) Function(name string) *Definition {
	return ix.find(Function, environment.FunctionsFolder, name)
}

// TypeAlias returns a type alias, or nil.
func (ix *Index) TypeAlias(name string) *Definition {
	return ix.find(DataType, environment.TypesFolder, name)
}

func (ix *Index) find(kind Kind, folder, name string) *Definition {
	key := definitionKey{kind, names.Canonical(name)}
	return ix.found.get(key, func() *Definition {
		if d := ix.main()[key]; d != nil || !syntax.IsClassName(key.name) {
			return d
		}
		_, candidates := ix.Env.Autoload(trace.Untracked, folder, key.name)
		for _, candidate := range candidates {
			for _, d := range ix.Definitions(candidate) {
				// A file that does not parse ends Puppet's search too.
				if d.key() == key || d.Source != nil && d.Source.File == nil {
					return d
				}
			}
		}
		return nil
	})
}

func (ix *Index) indexMainManifests() map[definitionKey]*Definition {
	byKey := map[definitionKey]*Definition{}
	for _, source := range ix.MainManifests() {
		for _, d := range ix.Definitions(source.Path) {
			d.HasRival = byKey[d.key()] != nil
			byKey[d.key()] = d
		}
	}
	return byKey
}
