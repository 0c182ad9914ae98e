package files

import (
	"sync"

	"puppet-impact/internal/base/trace"
)

// Store is what the trees of one run share. The zero value is ready to use.
type Store struct {
	Inputs trace.Table
	blobs  trace.Memo[blobKey, *Blob]
}

type blobKey struct{ path, text string }

func (s *Store) blob(path, text string) *Blob {
	return s.blobs.Get(trace.Untracked, blobKey{path, text}, func(*trace.Set) *Blob { return &Blob{Path: path, Text: text} })
}

// Blob is the content of a file. Trees of one Store return the same *Blob for the same path and
// content, so what is parsed for one revision serves the other.
type Blob struct {
	// Path is where the file really is, after mounts and symlinks.
	Path string
	Text string

	parsed sync.Map // from a *Parser[T] to its func() (T, error)
}

// Parser turns blobs into immutable values of one type, each blob once. Declare it as a package variable.
type Parser[T any] struct {
	// Kind is how Load records the read.
	Kind  trace.Kind
	Parse func(*Blob) (T, error)
}

// Of returns the parsed blob.
func (p *Parser[T]) Of(blob *Blob) (T, error) {
	result, ok := blob.parsed.Load(p)
	if !ok {
		result, _ = blob.parsed.LoadOrStore(p, sync.OnceValues(func() (T, error) { return p.Parse(blob) }))
	}
	return result.(func() (T, error))()
}

// Set makes parsed the result for a blob that no one has parsed yet.
func (p *Parser[T]) Set(blob *Blob, parsed T) {
	blob.parsed.Store(p, func() (T, error) { return parsed, nil })
}

// Load reads a file and parses it.
func (p *Parser[T]) Load(tree *Tree, reads *trace.Set, name string) (T, error) {
	blob, err := tree.Read(reads, p.Kind, name)
	if err != nil {
		var none T
		return none, err
	}
	return p.Of(blob)
}
