// Package hiera holds the rules about Hiera's configuration and data.
package hiera

import (
	"path"
	"slices"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/hierasim"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/rules"
)

// Checks are the rules of this package.
var Checks = []*analyzers.Check{
	configSyntax, dataSyntax, unloadable, portability, unreachable, duplicateKey, yamlScalar, dottedKey, unknownParameter, typeMismatch,
	failingLookup, mergeOverridden, interpolation, legacyFact, nullDefault, unusedKey, unusedOverride, plaintext,
}

// hieraScope is the part of the repo's Hiera that is to be checked.
type hieraScope struct {
	// layers are the site's, and those of the modules that have configuration or data in scope.
	layers []*index.Layer
	files  []*index.DataFile
	// entries are the keys in scope, but for lookup_options.
	entries []index.Entry
}

var inScope = analyzers.NewShared("hiera", "finds and parses the Hiera files in scope", func(pass *analyzers.Pass) *hieraScope {
	s := &hieraScope{layers: slices.Concat(pass.SiteLayers(), moduleLayers(pass.Repo)), files: pass.DataFilesAmong(pass.Files(""))}
	for _, entries := range index.Parallel(s.files, (*index.DataFile).Entries) {
		s.entries = append(s.entries, index.Filter(entries, func(e index.Entry) bool {
			return e.Name != hierasim.OptionsKey && pass.KeyScope(e.File.Path, e.Name) != analyzers.KeyUntouched
		})...)
	}
	return s
})

func moduleLayers(repo *analyzers.Repo) (layers []*index.Layer) {
	seen := map[string]bool{}
	for _, name := range index.Filter(repo.Files(""), index.HasDataExtension) {
		module, _ := repo.ModuleOf(name)
		if module == nil || seen[module.Name] {
			continue
		}
		seen[module.Name] = true
		if layer := repo.Layer(hierasim.ModuleLayer, module.Name); layer != nil && repo.IsOwn(path.Join(module.Path, hierasim.ConfigName)) {
			layers = append(layers, layer)
		}
	}
	return layers
}

// failureSeverity is the severity of a problem that fails the lookups in a file.
func failureSeverity(f *index.DataFile) rules.Severity {
	if f.IsCertain() {
		return rules.Error
	}
	return rules.Warning
}

// moduleOf returns the module that a key belongs to, or "".
func moduleOf(key string) string {
	if module, _, ok := strings.Cut(key, "::"); ok {
		return module
	}
	return ""
}

// hasAnchor reports whether an entry may be there only for aliases to repeat.
func hasAnchor(e index.Entry) bool {
	found := e.Value.Anchored
	index.Mappings(e.Value, func(n *datafile.Node) { found = found || n.Anchored })
	e.Scalars(func(n *datafile.Node, _ string) { found = found || n.Anchored })
	return found
}

// inputOf returns what the trace of a node has if the node got its value from an entry.
func inputOf(e index.Entry) trace.Input {
	return trace.Input{Kind: trace.DataKey, Path: e.File.Path, Name: e.Name}
}

// unlessLookedUp calls judge, after the nodes, for each entry whose key no node looked up and no class has as a parameter.
func unlessLookedUp(pass *analyzers.Pass, entries []index.Entry, judge func(index.Entry)) {
	byKey := map[trace.Input][]index.Entry{}
	for _, e := range entries {
		if parameterOf(pass.Repo, e.Name) == nil {
			input := trace.Input{Kind: trace.Key, Name: e.Name}
			byKey[input] = append(byKey[input], e)
		}
	}
	analyzers.UnlessRead(pass, byKey, judge)
}
