package index

import (
	"path"
	"slices"
	"strings"

	"puppet-impact/hierasim"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
)

// This file says how far the absence of a Hiera key can be trusted. A server may read data by a hierarchy that is
// not in the repo, so a rule asks here before it reports that nothing sets a key.

// findOtherYAML returns the repo's own YAML files that no known hierarchy names.
func (ix *Index) findOtherYAML() []string {
	return Filter(ix.AllFiles(), func(name string) bool {
		return HasDataExtension(name) && path.Ext(name) != ".json" && ix.DataFile(name) == nil
	})
}

// keysIn returns the top-level keys to which a YAML file gives a value.
func (ix *Index) keysIn(name string) (keys []string) {
	root, _ := ix.Env.Server().HieraYAML().Load(ix.Env.Tree, trace.Untracked, name) // what does not load sets nothing
	if root == nil {
		return nil
	}
	for _, pair := range root.Pairs {
		if key, ok := pair.Name(); ok && pair.Value.Value != value.Undef {
			keys = append(keys, key)
		}
	}
	return keys
}

// IsSetOutsideHierarchy reports whether a YAML file that no known hierarchy names has a key at its top level.
func (ix *Index) IsSetOutsideHierarchy(key string) bool {
	return key != "" && slices.ContainsFunc(ix.otherYAML(), func(name string) bool {
		return strings.Contains(ix.Text(name), key) && slices.Contains(ix.keysIn(name), key)
	})
}

// UnreadData returns the files outside modules that set class parameters, though no known hierarchy names them. They are sorted.
func (ix *Index) UnreadData() []string { return ix.unreadData() }

func (ix *Index) findUnreadData() []string {
	isParameter := func(key string) bool { return strings.Contains(key, "::") }
	return Filter(ix.otherYAML(), func(name string) bool {
		module, _ := ix.ModuleOf(name)
		if module != nil || IsSample(name) || strings.Contains("/"+name, "/spec/") {
			return false
		}
		return strings.Contains(ix.Text(name), "::") && slices.ContainsFunc(ix.keysIn(name), isParameter)
	})
}

// MayHaveUnseen reports whether the repo shows that data which is not read here could set a key.
func (ix *Index) MayHaveUnseen(key string) bool {
	return ix.Hiera().MayHaveUnseen(key) || len(ix.UnreadData()) > 0
}

// HasOwnHierarchy reports whether the environment has a hiera.yaml of its own that loads. A global one does not count:
// the server keeps that outside the environment, so the repo has at best a copy.
func (ix *Index) HasOwnHierarchy() bool {
	return slices.ContainsFunc(ix.SiteLayers(), func(l *Layer) bool { return l.Name == hierasim.EnvironmentLayer && l.Config != nil })
}
