package index

import (
	"path"
	"slices"
	"strings"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/puppet/environment"
)

// Resolve returns the definitions that a reference can name, in any module. It returns none for an open reference,
// for what Puppet itself supplies, and for what does not exist.
func (ix *Index) Resolve(r Reference) []*Definition {
	switch {
	case r.ViaKey != "":
		var found []*Definition
		for _, named := range ix.namedByData(r) {
			found = append(found, ix.Resolve(named)...)
		}
		return found
	case r.IsOpen():
		return nil
	case r.Kind == Key:
		return ix.resolveKey(r.Name)
	case r.Name.IsDynamic():
		return ix.search(r)
	}
	return ix.resolveName(r)
}

// namedByData returns a reference for each string that the data gives as the name of r, which has a ViaKey.
func (ix *Index) namedByData(r Reference) []Reference {
	c := &collector{Index: ix, in: r.In}
	keys := []string{r.ViaKey}
	for i := 0; i < len(keys); i++ {
		for _, entry := range ix.Holders(keys[i]) {
			eachText(entry.Value, map[*datafile.Node]bool{}, func(n *datafile.Node) {
				if key, ok := soleLookup(n.Text); !ok {
					c.add(r.Kind, interpolatedName(n.Text), r.Use, r.Span)
				} else if !slices.Contains(keys, key) {
					keys = append(keys, key)
				}
			})
		}
	}
	return c.found
}

func (ix *Index) resolveKey(name Name) (found []*Definition) {
	entries := ix.Holders(name.Prefix())
	if name.IsDynamic() {
		entries = nil
		for _, f := range ix.AllData() {
			entries = append(entries, Filter(f.Entries(), func(e Entry) bool { return name.Matches(e.Name) })...)
		}
	}
	for _, entry := range entries {
		found = append(found, Filter(ix.Definitions(entry.File.Path), func(d *Definition) bool { return d.Name == entry.Name })...)
	}
	return found
}

func (ix *Index) resolveName(r Reference) []*Definition {
	name := r.Name.Prefix()
	var d *Definition
	switch r.Kind {
	case Class:
		d = ix.ClassOrDefine(name)
		if d != nil && d.Kind != Class {
			return nil
		}
	case DataType:
		d = ix.TypeAlias(name)
		if d == nil {
			d = ix.plugin("puppet/datatypes/" + strings.ReplaceAll(name, "::", "/"))
		}
		if d == nil {
			d = ix.resourceType(name)
		}
	case ResourceType:
		d = ix.resourceType(name)
	case Function:
		d = ix.function(name, r.In)
	case Library:
		d = ix.plugin(name)
	case Template:
		return ix.template(name)
	case File:
		return ix.servedFiles(name)
	}
	if d == nil {
		return nil
	}
	return []*Definition{d}
}

func (ix *Index) resourceType(name string) *Definition {
	if !strings.Contains(name, "::") {
		if d := ix.plugin("puppet/type/" + name); d != nil {
			return d
		}
	}
	if d := ix.ClassOrDefine(name); d != nil && (d.Kind == ResourceType || d.Node == nil) {
		return d
	}
	return nil
}

func (ix *Index) function(name string, caller *Definition) *Definition {
	from := ""
	if caller != nil {
		if module, _ := ix.ModuleOf(caller.File); module != nil {
			from = module.Name
		}
	}
	if f := ix.Compiler.Ruby().Function(trace.Untracked, name, from); f != nil {
		return ix.wholeFile(f.File.Path, Function, name)
	}
	return ix.Function(name)
}

// plugin returns the first Ruby file of a path below lib, which is given without its extension.
func (ix *Index) plugin(stem string) *Definition {
	file := ix.Env.FindPlugin(trace.Untracked, "lib/"+stem+".rb")
	if file == "" {
		return nil
	}
	kind, name := pluginName(stem)
	return ix.wholeFile(file, kind, name)
}

// wholeFile returns the definition that a file is. The kind and the name serve where its path does not tell them,
// as behind a symlink or outside the modules.
func (ix *Index) wholeFile(file string, kind Kind, name string) *Definition {
	if list := ix.Definitions(file); len(list) == 1 && list[0].Kind == kind {
		return list[0]
	}
	return ix.strays.get(definitionKey{kind, file}, func() *Definition {
		d := &Definition{Kind: kind, Name: name, File: file}
		if kind == Template && path.Ext(file) == ".epp" {
			d.Source = ix.Source(file)
		}
		return d
	})
}

func (ix *Index) template(name string) []*Definition {
	for _, spelled := range []string{name, name + ".epp"} {
		if file, err := ix.Env.FindTemplate(trace.Untracked, spelled); err == nil && ix.Env.Tree.IsFile(trace.Untracked, file) {
			return []*Definition{ix.wholeFile(file, Template, spelled)}
		}
	}
	return nil
}

// servedFiles returns a file, or all the files in a folder.
func (ix *Index) servedFiles(name string) (found []*Definition) {
	if !strings.Contains(name, "/") {
		name += "/"
	}
	file, err := ix.Env.FindFile(trace.Untracked, name)
	if err != nil {
		return nil
	}
	if ix.Env.Tree.IsFile(trace.Untracked, file) {
		return []*Definition{ix.wholeFile(file, File, name)}
	}
	held, _ := ix.Env.Tree.Walk(trace.Untracked, file) // what cannot be listed fails the compiles that need it
	for _, each := range held {
		found = append(found, ix.wholeFile(each, File, path.Join(name, strings.TrimPrefix(each, file))))
	}
	return found
}

// foldersOf are the folders of a module that hold each kind of definition.
var foldersOf = map[Kind][]string{
	Class:        {"manifests"},
	ResourceType: {"manifests", "lib/puppet/type"},
	Function:     {"functions", "lib/puppet/functions", "lib/puppet/parser/functions"},
	DataType:     {"types"},
	Template:     {"templates"},
	File:         {"files"},
}

// search returns the definitions that fit a computed name. It parses only the files whose paths fit.
func (ix *Index) search(r Reference) (found []*Definition) {
	fits := func(d *Definition) bool { return r.Names(d.Kind, d.Name) }
	for _, source := range ix.MainManifests() {
		found = append(found, Filter(ix.Definitions(source.Path), fits)...)
	}
	var modules []*environment.Module
	if r.Module() == "" {
		modules = ix.Env.Modules(trace.Untracked)
	} else if module := ix.Env.Module(trace.Untracked, r.Module()); module != nil {
		modules = append(modules, module)
	}
	for _, module := range modules {
		for _, folder := range foldersOf[r.Kind] {
			for _, file := range ix.FilesBelow(module.File(folder)) {
				// The file of a class may also hold the classes below it, whose names start with its own.
				_, name := ix.NameByPath(file)
				if r.Names(r.Kind, name) || folder == "manifests" && strings.HasPrefix(r.Name.Prefix(), name) {
					found = append(found, Filter(ix.Definitions(file), fits)...)
				}
			}
		}
	}
	return found
}
