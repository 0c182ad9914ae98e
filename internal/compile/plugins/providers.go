package plugins

import (
	"path"
	"regexp"
	"slices"
	"sync"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/catalog/restype"
)

// providerSet is the providers that modules give to one type.
type providerSet struct {
	names []string
	// open says that there may be more: in a module that is not at hand, or under a computed name.
	open bool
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
		set := l.providers.Get(reads, t.Name, func(reads *trace.Set) providerSet { return l.findProviders(reads, t.Name) })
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

// The text is searched rather than run or parsed, since providers use all of Ruby and of the agent.
var providerDeclaration = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\.\s*provide\b[(\s]*(?:(?::?["']|:)([\w-]+)["']?(?:[\s,)]|$))?`)
})

// findProviders goes by what the files declare, since the agent loads them all whatever their names.
func (l *Loader) findProviders(reads *trace.Set, typeName string) providerSet {
	set := providerSet{open: l.env.LacksAny(reads)}
	for _, file := range l.providerFiles(reads, typeName) {
		blob, err := l.env.Tree.Read(reads, trace.Ruby, file)
		if err != nil {
			return providerSet{open: true}
		}
		declarations := providerDeclaration().FindAllStringSubmatch(blob.Text, -1)
		for _, declaration := range declarations {
			set.names = append(set.names, declaration[1])
			set.open = set.open || declaration[1] == ""
		}
		if declarations == nil { // it may leave that to a library
			set.names = append(set.names, path.Base(file[:len(file)-len(".rb")]))
		}
	}
	return set
}
