package lsp

import (
	"maps"
	"slices"
	"strings"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/project/index"
)

// nameList lists the names in the saved files of a checkout, for completion and for the search of symbols.
type nameList struct {
	// entries are what the paths in all modules promise, sorted by name. No file is parsed for them, so defined types
	// are among the classes.
	entries []entry
	// keys are those of the repo's own data, sorted.
	keys []string
}

// entry is a name with the file that should define it.
type entry struct {
	kind       index.Kind
	name, file string
}

func newNameList(ix *index.Index) *nameList {
	c := new(nameList)
	folders := []string{"manifests", "functions", "types", "templates", "lib/puppet/functions", "lib/puppet/parser/functions", "lib/puppet/type"}
	for _, module := range ix.Env.Modules(trace.Untracked) {
		for _, folder := range folders {
			for _, file := range ix.FilesBelow(module.File(folder)) {
				if kind, name := ix.NameByPath(file); kind != "" {
					c.entries = append(c.entries, entry{kind, name, file})
				}
			}
		}
	}
	slices.SortStableFunc(c.entries, func(a, b entry) int { return strings.Compare(a.name, b.name) })
	keys := map[string]bool{}
	for _, data := range ix.AllData() {
		for _, held := range data.Entries() {
			keys[held.Name] = true
		}
	}
	c.keys = slices.Sorted(maps.Keys(keys))
	return c
}
