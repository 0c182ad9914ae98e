package impact

import (
	"crypto/sha256"

	"puppet-impact/internal/files"
	"puppet-impact/internal/manifest"
	"puppet-impact/internal/ruby/parser"
	"puppet-impact/internal/trace"
)

type digest = [sha256.Size]byte

// digests identify the syntax tree of each kind of code.
var digests = map[trace.Kind]*files.Parser[digest]{
	trace.Manifest: digestOf(manifest.PP.Of),
	trace.EPP:      digestOf(manifest.EPP.Of),
	trace.Ruby:     digestOf(func(blob *files.Blob) (*parser.File, error) { return parser.Parse(blob.Text) }),
	trace.ERB:      digestOf(func(blob *files.Blob) (*parser.File, error) { return parser.ParseERB(blob.Text) }),
}

func digestOf[Tree interface{ Digest() digest }](parse func(*files.Blob) (Tree, error)) *files.Parser[digest] {
	return &files.Parser[digest]{Parse: func(blob *files.Blob) (digest, error) {
		tree, err := parse(blob)
		if err != nil {
			return digest{}, err
		}
		return tree.Digest(), nil
	}}
}
