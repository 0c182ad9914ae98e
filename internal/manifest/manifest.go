// Package manifest holds the parsers of Puppet files, so that the compiler and the linter share each tree.
package manifest

import (
	"puppet-impact/internal/files"
	"puppet-impact/internal/syntax"
	"puppet-impact/internal/trace"
)

// PP parses manifests, and EPP templates.
var (
	PP  = parser(trace.Manifest, syntax.Parse)
	EPP = parser(trace.EPP, syntax.ParseEPP)
)

func parser(kind trace.Kind, parse func(path, text string) (*syntax.File, error)) *files.Parser[*syntax.File] {
	return &files.Parser[*syntax.File]{Kind: kind, Parse: func(blob *files.Blob) (*syntax.File, error) {
		return parse(blob.Path, blob.Text)
	}}
}
