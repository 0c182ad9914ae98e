package analyzers

import (
	"path"

	"puppet-impact/internal/compile/parsecache"
	"puppet-impact/internal/ruby/parser"
	"puppet-impact/rules"
)

// RubySource is a Ruby file or an ERB template.
type RubySource struct {
	Path string
	// File is nil if Err says why it cannot be read or parsed.
	*parser.File
	Err error
}

// RubySource returns a Ruby file or an ERB template, the repo's own or not.
func (r *Repo) RubySource(name string) *RubySource {
	trees := parsecache.ERB
	if path.Ext(name) == ".rb" && !r.IsTemplate(name) {
		trees = parsecache.Ruby
	}
	file, err := trees.Load(r.Env.Tree, nil, name)
	return &RubySource{name, file, err}
}

// ERBTemplates returns the repo's own ERB templates that are in scope.
func (r *Repo) ERBTemplates() []*RubySource {
	return Parallel(filter(r.Files(".erb"), r.IsTemplate), r.RubySource)
}

// Plugins returns the repo's own Ruby files under a lib folder that are in scope.
func (r *Repo) Plugins() []*RubySource {
	isPlugin := func(name string) bool { return r.ModuleFolder(name) == "lib" || within(name, r.Env.Path("lib")) }
	return Parallel(filter(r.Files(".rb"), isPlugin), r.RubySource)
}

// At returns the location of a node.
func (s *RubySource) At(n *parser.Node) rules.Location {
	return rules.Location{File: s.Path, Line: int(n.Line), Column: int(n.Column)}
}
