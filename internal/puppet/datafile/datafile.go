// Package datafile reads YAML and JSON into values as Ruby reads them, and writes JSON as Ruby writes it.
//
// No error quotes a value, since any value may be a secret.
package datafile

import (
	"fmt"
	"strings"
	"sync"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/limit"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
)

const (
	// MaxDepth is how deeply collections may nest.
	MaxDepth = 500
	// MaxSize bounds Node.Size, and so what aliases can expand to.
	MaxSize = 10_000_000
	// BytesPerSize is how much text counts as one value in Node.Size.
	BytesPerSize = 16

	bom = "\uFEFF"
)

// Options say how a file is read. Keys that are symbols always become strings.
type Options struct {
	// MarkSecrets marks the values under keys for which value.SecretName holds, at any depth.
	MarkSecrets bool
	// RubyObjects accepts what Hiera refuses: a !ruby/object mapping is a hash, and a date is a string.
	RubyObjects bool
	// Regexps accepts the tag !ruby/regexp.
	Regexps bool
	// KeepSymbols makes a YAML value such as :name a Symbol. Otherwise it is the string "name".
	KeepSymbols bool
	// AsHiera reads a text exactly as Puppet Server does. In YAML it refuses tabs between tokens and some escapes,
	// takes bytes that are not UTF-8, and ignores text after the end of the document. In JSON it allows comments,
	// and refuses a byte order mark.
	AsHiera bool
	// Server says which Puppet Server AsHiera follows.
	Server Server
}

// asServer7 reports whether YAML is read as by Puppet Server 7.
func (o Options) asServer7() bool { return o.AsHiera && o.Server == Server7 }

// Style is how a node is written.
type Style uint8

// The styles of scalars, then the two collections.
const (
	// Plain is a scalar without quotes or a tag, whose type is guessed from its text.
	Plain Style = iota
	Quoted
	// Block is a scalar after | or >.
	Block
	Tagged
	Sequence
	Mapping
)

// Node is a value with its place in the file. It is immutable.
type Node struct {
	Value value.Value
	Style Style
	// Secret says that the node lies under a key that names a secret, or is aliased from under one.
	Secret bool
	// Anchored says that the node has an anchor, so aliases may repeat it elsewhere.
	Anchored bool
	// Line and Column count from 1, and columns count bytes.
	Line, Column int
	// Size counts the values in Value with aliases expanded, and text in units of BytesPerSize.
	Size int
	// Text is a scalar without its quotes, before it is given a type. It is not masked.
	Text string
	// Alias is the node that this one repeats. All but the position is then copied from there.
	Alias *Node
	// Items are those of a sequence.
	Items []*Node
	// Pairs match the entries of a mapping's Value one to one: merge keys are applied, and of
	// duplicates the last is kept.
	Pairs []Pair
	// Written are a mapping's pairs as they stand in the file.
	Written []Pair
	// IgnoredFrom is, in a root read AsHiera, the line from which Puppet silently drops the text, or 0.
	IgnoredFrom int
	// Warnings lists, in the root of a YAML document, what only Puppet Server reads so.
	Warnings []Warning

	depth int
	// fields indexes the pairs of a large mapping, when Field first needs that.
	fields func() map[string]*Node
}

// Pair is one key of a mapping with its value.
type Pair struct{ Key, Value *Node }

// Name returns the key if it is a string or a symbol.
func (p Pair) Name() (string, bool) {
	switch key := p.Key.Value.(type) {
	case *value.String:
		return key.Text, true
	case Symbol:
		return string(key), true
	}
	return "", false
}

// Field returns the value under a string key of a mapping, or nil. n may be nil.
func (n *Node) Field(key string) *Node {
	if n == nil {
		return nil
	}
	if n.fields != nil {
		return n.fields()[key]
	}
	for _, pair := range n.Pairs {
		if name, ok := pair.Name(); ok && name == key {
			return pair.Value
		}
	}
	return nil
}

// maxSearchedPairs is the size up to which a search of a mapping is as quick as an index.
const maxSearchedPairs = 32

// setPairs gives a mapping its value, from pairs whose keys may repeat.
func (n *Node) setPairs(pairs []Pair) {
	n.Value, n.Pairs = collect(pairs)
	if len(n.Pairs) <= maxSearchedPairs {
		return
	}
	n.fields = sync.OnceValue(func() map[string]*Node {
		fields := make(map[string]*Node, len(n.Pairs))
		for _, pair := range n.Pairs {
			if name, ok := pair.Name(); ok {
				fields[name] = pair.Value
			}
		}
		return fields
	})
}

// Symbol is a Ruby symbol, which YAML spells :name. Puppet has no such type, and a lookup that finds one fails.
type Symbol string

// Kind implements value.Value.
func (Symbol) Kind() value.Kind { return value.KindRich }

func (s Symbol) String() string { return string(s) }

// Equal implements value.Rich.
func (s Symbol) Equal(other value.Value) bool { return other == s }

// Data implements value.Rich.
func (s Symbol) Data() value.Value { return value.Str(string(s)) }

// Error says why a file does not load.
type Error struct {
	File         string
	Line, Column int
	Cause        string
	// Remedy, if not empty, says how to fix the file.
	Remedy string
	// Syntax tells text that is not YAML or JSON from a document that holds something refused.
	Syntax bool
	// Limit says that the file passed one of this program's bounds, which Puppet does not have.
	Limit bool
	// Err, if set, is a cause that callers test for.
	Err error
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s:%d:%d: %s", e.File, e.Line, e.Column, e.Message())
}

// Message returns the cause and the remedy, without the position.
func (e *Error) Message() string { return (&Problem{e.Cause, e.Remedy}).Error() }

// Problem is something in data that Puppet refuses, where the position is not known.
type Problem struct {
	// Remedy may be empty.
	Cause, Remedy string
}

func (p *Problem) Error() string {
	if p.Remedy == "" {
		return p.Cause
	}
	return p.Cause + "; " + p.Remedy
}

// Is makes an error with Limit one for limit.Passed.
func (e *Error) Is(target error) bool { return e.Limit && target == limit.ErrPassed }

// Unwrap returns Err.
func (e *Error) Unwrap() error { return e.Err }

// Parser makes a parser of blobs, for a package variable. parse is ParseYAML, ParseJSON or Parse.
func Parser(kind trace.Kind, parse func(name, text string, options Options) (*Node, error), options Options) *files.Parser[*Node] {
	return &files.Parser[*Node]{Kind: kind, Parse: func(blob *files.Blob) (*Node, error) {
		return parse(blob.Path, blob.Text, options)
	}}
}

// YAML and JSON read a file of which all the data matters, such as a metadata.json.
var (
	YAML = Parser(trace.Document, ParseYAML, Options{MarkSecrets: true})
	JSON = Parser(trace.Document, ParseJSON, Options{MarkSecrets: true})
)

// Parse is ParseJSON for a name that ends in .json, and ParseYAML for any other.
func Parse(name, text string, options Options) (*Node, error) {
	if IsJSON(name) {
		return ParseJSON(name, text, options)
	}
	return ParseYAML(name, text, options)
}

// IsJSON reports whether a data file is read as JSON, going by its name.
func IsJSON(name string) bool { return strings.HasSuffix(name, ".json") }

// IsBlank reports whether Hiera takes a YAML document for one without keys.
func (n *Node) IsBlank() bool { return n.Value == value.Undef || n.Value == value.False }

func scalarSize(text string) int { return 1 + len(text)/BytesPerSize }

var hugeInteger = &value.Cause{
	Source: value.Outside,
	What:   "an integer in a data file",
	Why:    "it does not fit in 64 bits",
	Remedy: "put it in quotes",
}

// collect builds a hash from pairs whose keys may repeat, and returns the pairs that match its entries.
func collect(written []Pair) (*value.Hash, []Pair) {
	places := value.NewHashBuilder(len(written))
	pairs := make([]Pair, 0, len(written))
	entries := make([]value.Entry, 0, len(written))
	for _, pair := range written {
		key := pair.Key.Value
		if symbol, ok := key.(Symbol); ok {
			key = value.Str(string(symbol))
		}
		if place, ok := places.Get(key).(value.Int); ok {
			pairs[place] = pair
			entries[place].Value = pair.Value.Value
			continue
		}
		places.Set(key, value.Int(len(pairs)))
		pairs = append(pairs, pair)
		entries = append(entries, value.Entry{Key: key, Value: pair.Value.Value})
	}
	if len(pairs) == len(written) {
		pairs = written
	}
	return value.NewHash(entries...), pairs
}

// cursor finds positions in a text. Asking in the order of the text takes linear time in all.
type cursor struct {
	text string
	// line counts the line ends before offset.
	offset, line, lineStart int
}

// advance moves forward to a byte offset, and returns its line and column.
func (c *cursor) advance(offset int) (line, column int) {
	for ; c.offset < min(offset, len(c.text)); c.offset++ {
		if c.text[c.offset] == '\n' {
			c.line++
			c.lineStart = c.offset + 1
		}
	}
	return c.line + 1, c.offset - c.lineStart + 1
}
