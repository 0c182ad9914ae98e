package analyzers

import (
	"path"
	"strings"

	"puppet-impact/internal/files"
	"puppet-impact/internal/ruby/parser"
	"puppet-impact/internal/trace"
	"puppet-impact/rules"
)

// RubySource is a Ruby file or an ERB template.
type RubySource struct {
	Path string
	// File is nil if Err says why it cannot be read or parsed.
	*parser.File
	Err error
}

var rubyParser = &files.Parser[*parser.File]{Kind: trace.Ruby, Parse: func(blob *files.Blob) (*parser.File, error) {
	if path.Ext(blob.Path) == ".rb" && !strings.Contains(blob.Path, "/templates/") {
		return parser.Parse(blob.Text)
	}
	return parser.ParseERB(blob.Text)
}}

// RubySource returns a Ruby file or an ERB template, the repo's own or not.
func (r *Repo) RubySource(name string) *RubySource {
	file, err := rubyParser.Load(r.Env.Tree, nil, name)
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
