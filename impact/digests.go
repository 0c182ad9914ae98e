package impact

import (
	"crypto/sha256"

	"puppet-impact/internal/files"
	"puppet-impact/internal/manifest"
	"puppet-impact/internal/trace"
)

type digest = [sha256.Size]byte

// digests identify the syntax tree of each kind of code.
var digests = map[trace.Kind]*files.Parser[digest]{
	trace.Manifest: digestOf(manifest.PP.Of),
	trace.EPP:      digestOf(manifest.EPP.Of),
	trace.Ruby:     digestOf(manifest.Ruby.Of),
	trace.ERB:      digestOf(manifest.ERB.Of),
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
