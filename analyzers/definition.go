package analyzers

import (
	"path"
	"strings"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/internal/puppet/types"
)

// Definition is a class, define, function or type alias, and where it is written.
type Definition struct {
	Source *Source
	// Node is nil if the file that should hold the definition does not parse.
	Node syntax.Definition
}

// Params returns the parameters of a class, a define or a function or, without a Node, of a template.
func (d *Definition) Params() []*syntax.Param {
	if s := syntax.SignatureOf(d.Node); s != nil {
		return s.Params
	}
	if d.Node == nil && d.Source.File != nil {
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

// definitionKey has the module folder that such definitions lie in, and a canonical name.
type definitionKey struct{ folder, name string }

// ClassOrDefine returns what Puppet would load for the name of a class or a defined type,
// from any module, or nil.
func (r *Repo) ClassOrDefine(name string) *Definition { return r.find("manifests", name) }

// IsClass reports whether there is a class of a name.
func (r *Repo) IsClass(name string) bool {
	d := r.ClassOrDefine(name)
	if d == nil {
		return false
	}
	_, ok := d.Node.(*syntax.Class)
	return ok
}

// Function returns a function that is written in Puppet, or nil.
func (r *Repo) Function(name string) *Definition { return r.find("functions", name) }

// TypeAlias returns a type alias, or nil.
func (r *Repo) TypeAlias(name string) *Definition { return r.find("types", name) }

func (r *Repo) find(folder, name string) *Definition {
	key := definitionKey{folder, names.Canonical(name)}
	return r.definitions.Get(trace.Untracked, key, func(*trace.Set) *Definition {
		if d := r.mainDefinitions()[key]; d != nil || !syntax.IsClassName(key.name) {
			return d
		}
		for _, candidate := range r.candidates(key) {
			if !r.Env.Tree.IsFile(trace.Untracked, candidate) {
				continue
			}
			source := r.Source(candidate)
			if source.File == nil {
				return &Definition{Source: source}
			}
			for _, node := range source.Definitions {
				if keyOf(node) == key {
					return &Definition{source, node}
				}
			}
		}
		return nil
	})
}

// candidates returns the files that may hold a definition, in the order in which Puppet tries them.
func (r *Repo) candidates(key definitionKey) (paths []string) {
	segments := strings.Split(key.name, "::")
	if key.folder != "manifests" && (len(segments) == 1 || segments[0] == "environment") {
		return []string{r.Env.Path(path.Join(key.folder, path.Join(segments...)) + ".pp")}
	}
	module := r.Env.Module(trace.Untracked, segments[0])
	if module == nil {
		return nil
	}
	for n := len(segments); n > 1; n-- {
		paths = append(paths, module.File(key.folder, path.Join(segments[1:n]...)+".pp"))
	}
	if key.folder != "manifests" {
		return paths[:1]
	}
	return append(paths, module.File("manifests", "init.pp"))
}

func keyOf(node syntax.Definition) definitionKey {
	switch node := node.(type) {
	case *syntax.Class, *syntax.Define:
		return definitionKey{"manifests", names.Canonical(syntax.SignatureOf(node).Name)}
	case *syntax.Function:
		return definitionKey{"functions", names.Canonical(node.Name)}
	case *syntax.TypeAlias:
		return definitionKey{"types", names.Canonical(node.Name)}
	}
	return definitionKey{}
}

// MainManifests returns the environment's main manifests, in or out of scope.
func (r *Repo) MainManifests() []*Source {
	names, _ := r.Env.Manifests(trace.Untracked) // an error fails every compile, and is reported there
	sources := make([]*Source, len(names))
	for i, name := range names {
		sources[i] = r.Source(name)
	}
	return sources
}

func (r *Repo) indexMainManifests() map[definitionKey]*Definition {
	index := map[definitionKey]*Definition{}
	for _, source := range Parsed(r.MainManifests()) {
		for _, node := range source.Definitions {
			index[keyOf(node)] = &Definition{source, node}
		}
	}
	return index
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
