// Package index says what one revision of a repo holds: its own files, its Hiera data, its facts, and the
// definitions in its code with the references between them. It answers without facts and without a compile.
//
// References can be followed in both directions. [Index.Closure] goes forward from some code, and reads only what
// it reaches. [Index.Users] goes back from a definition, and parses only the files whose text could name it.
//
// All is worked out on first use and then kept, since a revision does not change. Syntax trees and searchable
// texts are kept with their blobs, so the index of another revision parses only the files that differ.
// No read is traced. The caller must not change a slice or a map that a method returns.
package index

import (
	"go/token"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"puppet-impact/hierasim"
	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/puppet/environment"
)

// Index is the index of one revision. It is safe for concurrent use.
type Index struct {
	Env      *environment.Environment
	Compiler *compiler.Compiler
	// Top is the folder that the repo's own files are looked for in. It is "." unless it is set before the first use.
	Top string
	// Targets are paths that the user named. A manifest or a template among them counts as one even outside any module.
	Targets map[string]bool
	// Fset holds the files that a Range has been made in.
	Fset *token.FileSet

	allFiles      func() []string
	linkedModules func() []*environment.Module
	ownCode       func() []string
	main          func() map[definitionKey]*Definition
	layers        func() []*Layer
	siteData      func() []*DataFile
	allData       func() []*DataFile
	otherYAML     func() []string
	unreadData    func() []string
	siteKeys      func() map[string][]Entry
	facts         func() map[string]bool
	tokenFiles    memo[string, *token.File]
	byName        func() *referenceTable
	// userSearches and holderSearches count the names that were searched for in the text of the files.
	userSearches, holderSearches atomic.Int32
	walks                        memo[string, []string]
	sources                      memo[string, *Source]
	outlines                     memo[string, []*Definition]
	namedOutlines                memo[string, map[definitionKey]*Definition]
	found                        memo[definitionKey, *Definition]
	dataFiles                    memo[string, *DataFile]
	modules                      memo[string, map[string][]Entry]
	users                        memo[definitionKey, []Reference]
	referrers                    memo[string, []Reference]
	strays                       memo[definitionKey, *Definition]
	holders                      memo[string, []Entry]
}

// New returns the index of an environment, whose compiler supplies its Hiera and its Ruby plugins. It reads nothing yet.
func New(env *environment.Environment, c *compiler.Compiler) *Index {
	ix := &Index{Env: env, Compiler: c, Top: ".", Fset: token.NewFileSet()}
	ix.allFiles = sync.OnceValue(func() []string { return slices.Sorted(slices.Values(ix.FilesBelow(ix.Top))) })
	ix.linkedModules = sync.OnceValue(ix.findLinkedModules)
	ix.ownCode = sync.OnceValue(ix.findOwnCode)
	ix.main = sync.OnceValue(ix.indexMainManifests)
	ix.layers = sync.OnceValue(ix.findLayers)
	ix.siteData = sync.OnceValue(ix.findSiteData)
	ix.allData = sync.OnceValue(ix.findAllData)
	ix.siteKeys = sync.OnceValue(func() map[string][]Entry { return entriesByKey(ix.siteData()) })
	ix.otherYAML = sync.OnceValue(ix.findOtherYAML)
	ix.unreadData = sync.OnceValue(ix.findUnreadData)
	ix.byName = sync.OnceValue(ix.tabulateReferences)
	ix.facts = sync.OnceValue(ix.findFacts)
	return ix
}

// memo computes a result once for each key.
type memo[K comparable, V any] struct{ results trace.Memo[K, V] }

func (m *memo[K, V]) get(key K, compute func() V) V {
	return m.results.Get(trace.Untracked, key, func(*trace.Set) V { return compute() })
}

// ExpectManyQuestions says that Users and Holders will be asked about much of the repo, so that they tabulate it at once
// and do not start by searching its text.
func (ix *Index) ExpectManyQuestions() {
	ix.userSearches.Store(maxSearches)
	ix.holderSearches.Store(maxSearches)
}

// Hiera returns the revision's Hiera.
func (ix *Index) Hiera() *hierasim.Data { return ix.Compiler.Data() }

// AllFiles returns the repo's own files, sorted.
func (ix *Index) AllFiles() []string { return ix.allFiles() }

// FilesBelow returns the files below a folder. It leaves out symlinks, hidden folders and the fixtures of tests and,
// below a folder of the repo's own, other people's code.
func (ix *Index) FilesBelow(dir string) []string {
	return ix.walks.get(dir, func() []string { return ix.walk(nil, dir, ix.IsOwn(dir)) })
}

func (ix *Index) walk(found []string, dir string, onlyOwn bool) []string {
	entries, _ := ix.Env.Tree.List(trace.Untracked, dir) // what cannot be listed fails the compiles that need it
	for _, entry := range entries {
		switch name := path.Join(dir, entry.Name); {
		case entry.IsLink || onlyOwn && ix.Env.ThirdParty(name):
		case !entry.IsDir:
			found = append(found, name)
		case !isSkippedFolder(name):
			found = ix.walk(found, name, onlyOwn)
		}
	}
	return found
}

func isSkippedFolder(name string) bool {
	base := path.Base(name)
	return base[0] == '.' || base == "node_modules" || strings.HasSuffix("/"+name, "/spec/fixtures")
}

// IsOwn reports whether a path is the repo's own, and not other people's code.
func (ix *Index) IsOwn(name string) bool { return name != "" && !ix.Env.ThirdParty(name) }

// IsListed reports whether AllFiles has a file, without listing them all.
func (ix *Index) IsListed(name string) bool {
	if !ix.IsOwn(name) || !within(name, ix.Top) {
		return false
	}
	for dir := path.Dir(name); dir != ix.Top && dir != "."; dir = path.Dir(dir) {
		if isSkippedFolder(dir) {
			return false
		}
	}
	resolved, err := ix.Env.Tree.Resolve(trace.Untracked, name)
	return err == nil && resolved == name && ix.Env.Tree.IsFile(trace.Untracked, name)
}

// Text returns the content of a file, or "" if it cannot be read.
func (ix *Index) Text(name string) string {
	if blob := ix.Blob(name); blob != nil {
		return blob.Text
	}
	return ""
}

// Blob returns a file, or nil if it cannot be read.
func (ix *Index) Blob(name string) *files.Blob {
	blob, err := ix.Env.Tree.Read(trace.Untracked, trace.Bytes, name)
	if err != nil {
		return nil
	}
	return blob
}

// IsTemplate reports whether a file lies where template() and epp() look, or is a target outside any module.
func (ix *Index) IsTemplate(name string) bool {
	folder := ix.ModuleFolder(name)
	return folder == "templates" || folder == "" && path.Ext(name) != ".pp" && ix.Targets[name]
}

// IsManifest reports whether a compile can load a file as a manifest. Plans, examples, tests and served files are none.
func (ix *Index) IsManifest(name string) bool {
	if path.Ext(name) != ".pp" {
		return false
	}
	switch ix.ModuleFolder(name) {
	case "manifests", "functions", "types":
		return true
	case "":
		if ix.Targets[name] && !ix.IsPlan(name) {
			return true
		}
	}
	return ix.IsMain(name) || within(name, ix.Env.Path("functions")) || within(name, ix.Env.Path("types"))
}

// IsPlan reports whether a file is a plan in the Puppet language, which Bolt runs and no compile loads.
func (ix *Index) IsPlan(name string) bool {
	folder := ix.ModuleFolder(name)
	return path.Ext(name) == ".pp" && (folder == "plans" || folder == "" && strings.Contains("/"+name, "/plans/") && !ix.IsMain(name))
}

// IsMain reports whether a file is one of the environment's main manifests.
func (ix *Index) IsMain(name string) bool {
	return path.Ext(name) == ".pp" && within(name, ix.Env.ManifestPath(trace.Untracked))
}

// IsPlugin reports whether a file is Ruby under the lib folder of a module or of the environment.
func (ix *Index) IsPlugin(name string) bool {
	return path.Ext(name) == ".rb" && (ix.ModuleFolder(name) == "lib" || within(name, ix.Env.Path("lib")))
}

func within(name, dir string) bool {
	_, inside := files.Below(name, dir)
	return inside
}

// Filter returns a new list of the items that are wanted.
func Filter[T any](list []T, wanted func(T) bool) (kept []T) {
	for _, item := range list {
		if wanted(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
