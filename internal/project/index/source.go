package index

import (
	"context"
	"path"
	"slices"

	"puppet-impact/internal/base/parallel"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/compile/parsecache"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/internal/ruby/parser"
)

// Source is a manifest or an EPP template.
type Source struct {
	Path string
	// Module is nil outside modules. InModule is the path within it.
	Module   *environment.Module
	InModule string
	// File is nil if Err says why it cannot be read or parsed.
	*syntax.File
	Err error

	index *Index
}

// Source returns any manifest or EPP template, the repo's own or not. A name that does not end in
// ".pp" is a template.
func (ix *Index) Source(name string) *Source {
	name = ix.withoutModuleLink(name)
	return ix.sources.get(name, func() *Source {
		s := &Source{Path: name, index: ix}
		trees := parsecache.EPP
		if path.Ext(name) == ".pp" && ix.ModuleFolder(name) != "templates" {
			trees = parsecache.PP
		}
		s.Module, s.InModule = ix.ModuleOf(name)
		s.File, s.Err = trees.Load(ix.Env.Tree, trace.Untracked, name)
		if s.Err != nil {
			s.File = nil
		} else {
			s.Path = s.File.Path
		}
		return s
	})
}

// MainManifests returns the environment's main manifests, in the order in which Puppet parses them.
func (ix *Index) MainManifests() []*Source {
	names, _ := ix.Env.Manifests(trace.Untracked) // an error fails every compile, and is reported there
	return Parallel(names, ix.Source)
}

// Parsed returns the sources that have a tree.
func Parsed(lists ...[]*Source) []*Source {
	return slices.DeleteFunc(slices.Concat(lists...), func(s *Source) bool { return s.File == nil })
}

// RubySource is a Ruby file or an ERB template.
type RubySource struct {
	Path string
	// File is nil if Err says why it cannot be read or parsed.
	*parser.File
	Err error

	index *Index
}

// RubySource returns a Ruby file or an ERB template, the repo's own or not.
func (ix *Index) RubySource(name string) *RubySource {
	name = ix.withoutModuleLink(name)
	trees := parsecache.ERB
	if path.Ext(name) == ".rb" && !ix.IsTemplate(name) {
		trees = parsecache.Ruby
	}
	file, err := trees.Load(ix.Env.Tree, trace.Untracked, name)
	return &RubySource{Path: name, File: file, Err: err, index: ix}
}

// Parallel maps a list on all cores. A panic in convert goes on in the caller's goroutine, where parallel.Guard can stop it.
func Parallel[In, Out any](list []In, convert func(In) Out) []Out {
	results := make([]Out, len(list))
	err := parallel.Each(context.Background(), 0, len(list), func(_ context.Context, i int) error {
		results[i] = convert(list[i])
		return nil
	})
	if err != nil {
		panic(err)
	}
	return results
}
