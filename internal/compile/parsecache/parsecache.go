// Package parsecache holds the parsers of manifests and the other code that Puppet loads, so that the
// compiler, the linter and the comparison of revisions share each tree.
package parsecache

import (
	"strings"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/internal/ruby/parser"
)

// The parser of each language.
var (
	PP   = puppetParser(trace.Manifest, syntax.Parse)
	EPP  = puppetParser(trace.EPP, syntax.ParseEPP)
	Ruby = rubyParser(trace.Ruby, parser.Parse)
	ERB  = rubyParser(trace.ERB, func(text string) (*parser.File, error) { return parser.ParseERB(AsRead(text)) })
)

func puppetParser(kind trace.Kind, parse func(path, text string) (*syntax.File, error)) *files.Parser[*syntax.File] {
	return &files.Parser[*syntax.File]{Kind: kind, Parse: func(blob *files.Blob) (*syntax.File, error) {
		return parse(blob.Path, blob.Text)
	}}
}

func rubyParser(kind trace.Kind, parse func(text string) (*parser.File, error)) *files.Parser[*parser.File] {
	return &files.Parser[*parser.File]{Kind: kind, Parse: func(blob *files.Blob) (*parser.File, error) { return parse(blob.Text) }}
}

// AsRead returns a file's text as template() and file() get it, which is without a byte order mark.
func AsRead(text string) string { return strings.TrimPrefix(text, "\ufeff") }
