package edits

import (
	"crypto/sha256"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/compile/parsecache"
)

type digest = [sha256.Size]byte

// digests identify the syntax tree of each kind of code.
var digests = map[trace.Kind]*files.Parser[digest]{
	trace.Manifest: digestOf(parsecache.PP.Of),
	trace.EPP:      digestOf(parsecache.EPP.Of),
	trace.Ruby:     digestOf(parsecache.Ruby.Of),
	trace.ERB:      digestOf(parsecache.ERB.Of),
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
