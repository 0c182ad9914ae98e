package analyzers

import (
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/compile/parsecache"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/puppet/syntax"
)

// Repo is one revision as the rules see it. It reads and parses only what they ask for,
// and is safe for concurrent use.
type Repo struct {
	Env      *environment.Environment
	Compiler *compiler.Compiler
	// Scope reports whether a file is worth analysing; nil means that all are. It only saves work:
	// a rule may report elsewhere. Set it before the run starts.
	Scope func(path string) bool
	// SomeNodes says that the run will see only a part of the fleet, so no rule may conclude anything
	// from what no node did.
	SomeNodes bool
	// Top is the folder that the repo's own files are looked for in. It is "." unless it is set.
	Top string
	// Targets are paths that the user named. A manifest among them is checked even outside any module.
	Targets map[string]bool
	// Committed reports whether a file is under version control; nil means that all are.
	Committed func(path string) bool

	// AllFiles returns the repo's own files, in or out of scope, sorted.
	AllFiles func() []string
	// Manifests returns the repo's own manifests that are in scope, and AllManifests all of them.
	// Both are sorted, and include those that do not parse.
	Manifests, AllManifests func() []*Source
	// Templates returns the repo's own EPP templates that are in scope.
	Templates func() []*Source

	filesInScope    func() []string
	mainDefinitions func() map[definitionKey]*Definition
	sources         trace.Memo[string, *Source]
	definitions     trace.Memo[definitionKey, *Definition]
	pages           trace.Memo[string, *page]
}

// NewRepo returns the repo of an environment and its compiler.
func NewRepo(env *environment.Environment, c *compiler.Compiler) *Repo {
	r := &Repo{Env: env, Compiler: c, Top: "."}
	r.AllFiles = sync.OnceValue(func() []string { return slices.Sorted(slices.Values(r.walk(nil, r.Top))) })
	r.filesInScope = sync.OnceValue(func() []string { return filter(r.AllFiles(), r.InScope) })
	r.Manifests = sync.OnceValue(func() []*Source { return r.parseAll(r.Files(".pp"), r.isManifest) })
	r.AllManifests = sync.OnceValue(func() []*Source { return r.parseAll(r.AllFiles(), r.isManifest) })
	r.Templates = sync.OnceValue(func() []*Source { return r.parseAll(r.Files(".epp"), r.IsTemplate) })
	r.mainDefinitions = sync.OnceValue(r.indexMainManifests)
	return r
}

// walk leaves out hidden folders, other people's code and the fixtures of tests.
func (r *Repo) walk(found []string, dir string) []string {
	entries, _ := r.Env.Tree.List(trace.Untracked, dir) // what cannot be listed fails the compiles that need it
	for _, entry := range entries {
		switch name := path.Join(dir, entry.Name); {
		case entry.IsLink || r.Env.ThirdParty(name):
		case !entry.IsDir:
			found = append(found, name)
		case entry.Name[0] != '.' && !strings.HasSuffix("/"+name, "/spec/fixtures") && entry.Name != "node_modules":
			found = r.walk(found, name)
		}
	}
	return found
}

// Files returns the repo's own files that are in scope and whose names end with suffix.
func (r *Repo) Files(suffix string) []string {
	var found []string
	for _, name := range r.filesInScope() {
		if strings.HasSuffix(name, suffix) {
			found = append(found, name)
		}
	}
	return found
}

// InScope reports whether a file is worth analysing.
func (r *Repo) InScope(name string) bool { return r.Scope == nil || r.Scope(name) }

// Reports tells whether a finding may lie in a file: whether that is the repo's own code.
func (r *Repo) Reports(name string) bool {
	return name != "" && files.InRepo(name) && !r.Env.ThirdParty(name)
}

// Text returns the content of a file, or "" if it cannot be read.
func (r *Repo) Text(name string) string {
	blob, err := r.Env.Tree.Read(trace.Untracked, trace.Bytes, name)
	if err != nil {
		return ""
	}
	return blob.Text
}

// ModuleFolder returns the folder of its module that holds a file, such as "templates", or "" outside modules.
func (r *Repo) ModuleFolder(name string) string {
	module, rest := r.Env.ModuleOf(trace.Untracked, name)
	if folder, _, nested := strings.Cut(rest, "/"); module != nil && nested {
		return folder
	}
	return ""
}

// IsPublished reports whether a file is part of a module that is written for more than this site.
func (r *Repo) IsPublished(name string) bool {
	module, _ := r.Env.ModuleOf(trace.Untracked, name)
	return module != nil && !strings.Contains(module.Name, "profile") && r.Env.Tree.IsFile(trace.Untracked, module.File("metadata.json"))
}

// IsTemplate reports whether a file lies where template() and epp() look, or is a target outside any module.
func (r *Repo) IsTemplate(name string) bool {
	folder := r.ModuleFolder(name)
	return folder == "templates" || folder == "" && path.Ext(name) != ".pp" && r.Targets[name]
}

// isManifest leaves out what a compile never loads: plans, examples, tests and served files.
func (r *Repo) isManifest(name string) bool {
	if path.Ext(name) != ".pp" {
		return false
	}
	switch r.ModuleFolder(name) {
	case "manifests", "functions", "types":
		return true
	case "":
		if r.Targets[name] && !strings.Contains("/"+name, "/plans/") {
			return true
		}
	}
	return r.IsMain(name) || within(name, r.Env.Path("functions")) || within(name, r.Env.Path("types"))
}

// IsMain reports whether a file is one of the environment's main manifests.
func (r *Repo) IsMain(name string) bool { return within(name, r.Env.ManifestPath(trace.Untracked)) }

func within(name, dir string) bool {
	_, inside := files.Below(name, dir)
	return inside
}

// Source is a manifest or an EPP template.
type Source struct {
	Path string
	// Module is nil outside modules. InModule is the path within it.
	Module   *environment.Module
	InModule string
	// File is nil if Err says why it cannot be read or parsed.
	*syntax.File
	Err error
}

// Source returns any manifest or EPP template, the repo's own or not. A name that does not end in
// ".pp" is a template.
func (r *Repo) Source(name string) *Source {
	return r.sources.Get(trace.Untracked, name, func(*trace.Set) *Source {
		s := &Source{Path: name}
		parser := parsecache.EPP
		if path.Ext(name) == ".pp" {
			parser = parsecache.PP
		}
		s.Module, s.InModule = r.Env.ModuleOf(trace.Untracked, name)
		s.File, s.Err = parser.Load(r.Env.Tree, nil, name)
		if s.File != nil {
			s.Path = s.File.Path
		}
		return s
	})
}

func (r *Repo) parseAll(names []string, wanted func(string) bool) []*Source {
	return Parallel(filter(names, wanted), r.Source)
}

func filter(names []string, wanted func(string) bool) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !wanted(name) })
}

// Parallel maps a list on all cores.
func Parallel[In, Out any](list []In, convert func(In) Out) []Out {
	results := make([]Out, len(list))
	var group errgroup.Group
	workers := runtime.GOMAXPROCS(0)
	for worker := range workers {
		group.Go(func() (err error) {
			defer recoverAs(&err, "worker")
			for i := worker; i < len(list); i += workers {
				results[i] = convert(list[i])
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		panic(err) // on the analyzer's own goroutine, where the driver recovers it
	}
	return results
}

// Parsed returns the sources that have a tree.
func Parsed(lists ...[]*Source) []*Source {
	return slices.DeleteFunc(slices.Concat(lists...), func(s *Source) bool { return s.File == nil })
}
