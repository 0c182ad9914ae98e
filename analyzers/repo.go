package analyzers

import (
	"go/token"
	"path"
	"strings"
	"sync"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/internal/puppet/types"
	"puppet-impact/rules"
)

// The types of the index that nearly every rule names.
type (
	Source     = index.Source
	RubySource = index.RubySource
	Definition = index.Definition
	Range      = index.Range
)

// Repo is one revision as the rules see it: its index, and the part of it that is to be checked. It reads and parses
// only what the rules ask for, and is safe for concurrent use. Set its fields before the run starts.
type Repo struct {
	*index.Index
	// Scope reports whether a file is worth analysing; nil means that all are. It only saves work:
	// a rule may report elsewhere.
	Scope func(path string) bool
	// SomeNodes says that the run will see only a part of the fleet, so no rule may conclude anything
	// from what no node did.
	SomeNodes bool
	// WholeFleet says that the user vouches for the nodes being all that there are, so what none reaches is dead.
	WholeFleet bool
	// Committed reports whether a file is under version control; nil means that all are.
	Committed func(path string) bool

	// Manifests returns the repo's own manifests that are in scope, and AllManifests all of them.
	// Both are sorted, and include those that do not parse.
	Manifests, AllManifests func() []*Source
	// Templates returns the repo's own EPP templates that are in scope.
	Templates func() []*Source

	// change is set by Narrow.
	change        *changeScope
	filesInScope  func() []string
	manifestPaths func() []string
	pages         trace.Memo[string, *page]
}

// NewRepo returns the repo of an environment and its compiler.
func NewRepo(env *environment.Environment, c *compiler.Compiler) *Repo {
	return RepoOf(index.New(env, c))
}

// RepoOf returns the repo of an index, which several runs may share.
func RepoOf(ix *index.Index) *Repo {
	r := &Repo{Index: ix}
	r.filesInScope = sync.OnceValue(r.listScope)
	r.manifestPaths = sync.OnceValue(func() []string { return index.Filter(r.AllFiles(), r.IsManifest) })
	r.Manifests = sync.OnceValue(func() []*Source { return r.Sources(index.Filter(r.Files(".pp"), r.IsManifest)) })
	r.AllManifests = sync.OnceValue(func() []*Source { return r.Sources(r.ManifestPaths()) })
	r.Templates = sync.OnceValue(func() []*Source { return r.Sources(index.Filter(r.Files(".epp"), r.IsTemplate)) })
	return r
}

func (r *Repo) listScope() []string {
	if r.change != nil {
		return index.Filter(r.change.paths(), r.IsListed)
	}
	return index.Filter(r.AllFiles(), r.InScope)
}

// isMostlyInScope reports whether so much of the repo is checked that reading all of it costs little more.
func (r *Repo) isMostlyInScope() bool {
	const share = 4
	return r.Scope == nil || r.change == nil && share*len(r.filesInScope()) > len(r.AllFiles())
}

// Files returns the repo's own files that are in scope and whose names end with suffix.
func (r *Repo) Files(suffix string) []string {
	return index.Filter(r.filesInScope(), func(name string) bool { return strings.HasSuffix(name, suffix) })
}

// ManifestPaths returns the paths of AllManifests, without parsing them.
func (r *Repo) ManifestPaths() []string { return r.manifestPaths() }

// Sources parses manifests and EPP templates, on all cores.
func (r *Repo) Sources(names []string) []*Source { return index.Parallel(names, r.Source) }

// ERBTemplates returns the repo's own ERB templates that are in scope.
func (r *Repo) ERBTemplates() []*RubySource {
	return index.Parallel(index.Filter(r.Files(".erb"), r.IsTemplate), r.RubySource)
}

// Plugins returns the repo's own Ruby files under a lib folder that are in scope.
func (r *Repo) Plugins() []*RubySource {
	return index.Parallel(index.Filter(r.Files(".rb"), r.IsPlugin), r.RubySource)
}

// InScope reports whether a file is worth analysing.
func (r *Repo) InScope(name string) bool { return r.Scope == nil || r.Scope(name) }

// Reports tells whether a finding may lie in a file: whether that is the repo's own code.
func (r *Repo) Reports(name string) bool { return r.IsOwn(name) }

// IsPublished reports whether a file is part of a module that is written for more than this site.
func (r *Repo) IsPublished(name string) bool {
	module, _ := r.ModuleOf(name)
	if module == nil || strings.Contains(module.Name, "profile") || strings.Contains(module.Name, "role") {
		return false
	}
	return r.Env.Tree.IsFile(trace.Untracked, path.Join(module.Path, "metadata.json"))
}

// LocationOf returns a position in a catalog or in an error of the compiler as a report spells it. It is zero for nil.
func (r *Repo) LocationOf(pos *catalog.Pos) rules.Location {
	if pos == nil {
		return rules.Location{}
	}
	return r.Location(r.AtLine(pos.File, pos.Line, pos.Column).Pos(), token.NoPos)
}

// TypeOf returns the type that an expression spells. It is nil for no expression, and for one that cannot be worked out.
func (r *Repo) TypeOf(e syntax.Expr) value.Type {
	if e == nil {
		return nil
	}
	t, err := types.Eval(e, func(name string) (value.Type, error) {
		t, err := r.Compiler.ResolveType(trace.Untracked, name)
		if t == nil && err == nil {
			err = types.ErrNotConstant
		}
		return t, err
	})
	if err != nil {
		return nil
	}
	return t
}
