package plugins

import (
	"path"
	"slices"
	"strings"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/catalog/restype"
	"puppet-impact/internal/compile/parsecache"
	"puppet-impact/internal/ruby/parser"
)

// providerSet is the providers that modules give to one type.
type providerSet struct {
	names []string
	// open says that there may be more: in a module that is not installed, or under a computed name.
	open bool
	// conditional says that some provider may not suit every node.
	conditional bool
}

// WithProviders returns a type that knows its providers, be they Puppet's own or those of modules.
func (l *Loader) WithProviders(t *restype.Type) *restype.Type {
	if t == nil {
		return nil
	}
	own := *t
	own.HasProvider = func(reads *trace.Set, name string) bool {
		if restype.ShipsProvider(t.Name, name) {
			return true
		}
		set := l.providersOf(reads, t.Name)
		return set.open || slices.Contains(set.names, name)
	}
	return &own
}

func (l *Loader) providerFiles(reads *trace.Set, typeName string) (paths []string) {
	for _, dir := range l.providerFolders(reads)[typeName] {
		entries, _ := l.env.Tree.List(reads, dir)
		for _, entry := range entries {
			if path.Ext(entry.Name) == ".rb" {
				paths = append(paths, path.Join(dir, entry.Name))
			}
		}
	}
	return paths
}

// providerFolders lists the folders of providers by type, since to ask every module about every type is quadratic.
func (l *Loader) providerFolders(reads *trace.Set) map[string][]string {
	return l.folders.Get(reads, "lib/puppet/provider", func(reads *trace.Set) map[string][]string {
		folders := map[string][]string{}
		for _, home := range l.env.Homes(reads, "lib/puppet/provider") {
			entries, _ := l.env.Tree.List(reads, home.File("lib/puppet/provider"))
			for _, entry := range entries {
				folders[entry.Name] = append(folders[entry.Name], home.File("lib/puppet/provider", entry.Name))
			}
		}
		return folders
	})
}

// findProviders goes by what the files declare, since the agent loads them all whatever their names.
func (l *Loader) findProviders(reads *trace.Set, typeName string) providerSet {
	set := providerSet{open: l.env.LacksAny(reads)}
	for _, file := range l.providerFiles(reads, typeName) {
		tree, err := parsecache.Ruby.Load(l.env.Tree, reads, file)
		if err != nil {
			return providerSet{open: true}
		}
		declares := false
		parser.Walk(tree.Body, func(n *parser.Node) bool {
			if n.Kind != parser.Call {
				return true
			}
			if n.Text == "provide" {
				name, isLiteral := literal(n.Args())
				set.names = append(set.names, name)
				set.open = set.open || !isLiteral
				// A provider has its parent's conditions too.
				set.conditional = set.conditional || len(n.Args()) > 1
				declares = true
			}
			set.conditional = set.conditional || slices.Contains(conditionMethods, n.Text)
			return true
		})
		if !declares { // it may leave that to a library
			set.names = append(set.names, strings.TrimSuffix(path.Base(file), ".rb"))
			set.conditional = true
		}
	}
	return set
}

// conditionMethods are those by which a provider says which nodes it suits.
var conditionMethods = strings.Fields("confine commands has_command include extend")

// certainProvider returns the provider that a type has by default on every node, or "" if that depends on the node.
func (l *Loader) certainProvider(reads *trace.Set, typeName string) string {
	if len(l.providerFiles(reads, typeName)) != 1 {
		return ""
	}
	if set := l.providersOf(reads, typeName); len(set.names) == 1 && !set.open && !set.conditional {
		return set.names[0]
	}
	return ""
}

func (l *Loader) providersOf(reads *trace.Set, typeName string) providerSet {
	return l.providers.Get(reads, typeName, func(reads *trace.Set) providerSet { return l.findProviders(reads, typeName) })
}
