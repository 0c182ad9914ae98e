package datafile

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"puppet-impact/internal/base/value"
)

// DecodeJSON reads a JSON text, keeping the order of keys. It is ParseJSON without positions, and
// several times as fast. The strings in the result share memory with text.
func DecodeJSON(name, text string, options Options) (value.Value, error) {
	r := jsonReaders.Get().(*jsonReader)
	defer jsonReaders.Put(r)
	return r.decode(name, text, options)
}

// ParseJSON reads a JSON text with positions. name is for errors, which are of type *Error.
func ParseJSON(name, text string, options Options) (*Node, error) {
	r := jsonReader{positions: true}
	if _, err := r.decode(name, text, options); err != nil {
		return nil, err
	}
	return r.nodes[0], nil
}

var (
	jsonReaders = sync.Pool{New: func() any { return new(jsonReader) }}

	stringOrComment = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)"(?:\\.|[^"\\])*"|/\*.*?\*/|//[^\n]*`)
	})
	errTooDeep = errors.New(tooDeep)
)

type jsonReader struct {
	decoder jsontext.Decoder
	cursor  cursor
	secrets bool
	// values is a stack of the items, keys and values of the collections that are open.
	values []value.Value
	// strings is the unused rest of a block, which saves an allocation for each string.
	strings []value.String

	positions bool
	// nodes runs beside values when positions are wanted.
	nodes []*Node
}

func (r *jsonReader) decode(name, text string, options Options) (value.Value, error) {
	text, hasBOM := strings.CutPrefix(text, bom)
	if options.AsHiera {
		if hasBOM {
			return nil, bomError(name)
		}
		text = BlankJSONComments(text)
	}
	r.cursor = cursor{text: text}
	r.secrets = options.MarkSecrets
	r.values = r.values[:0]
	r.strings = nil
	r.decoder.Reset(strings.NewReader(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if err := r.read(false); err != nil {
		return nil, r.failure(name, err)
	}
	if _, err := r.decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, r.failure(name, err)
	}
	return r.values[0], nil
}

// BlankJSONComments replaces with spaces the comments that Ruby's parser of JSON skips.
func BlankJSONComments(text string) string {
	if !strings.Contains(text, "//") && !strings.Contains(text, "/*") {
		return text
	}
	return stringOrComment().ReplaceAllStringFunc(text, func(match string) string {
		if match[0] == '"' {
			return match
		}
		blank := []byte(match)
		for i, c := range blank {
			if c != '\n' {
				blank[i] = ' '
			}
		}
		return string(blank)
	})
}

func (r *jsonReader) failure(name string, err error) *Error {
	failure := &Error{File: name, Cause: "not valid JSON: text after the end of the value", Syntax: true}
	offset := r.decoder.InputOffset()
	syntactic, isSyntactic := errors.AsType[*jsontext.SyntacticError](err)
	if isSyntactic {
		offset = syntactic.ByteOffset
		failure.Cause = "not valid JSON: an unexpected character"
	}
	switch {
	case errors.Is(err, errTooDeep):
		failure.Cause = tooDeep
		failure.Limit = true
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		failure.Cause = "not valid JSON: the text ends too early"
	}
	failure.Line, failure.Column = r.cursor.advance(int(offset))
	return failure
}

// read pushes the next value.
func (r *jsonReader) read(secret bool) error {
	kind := r.decoder.PeekKind()
	if kind == '{' || kind == '[' {
		return r.collection(kind, secret)
	}
	raw, err := r.decoder.ReadValue()
	if err != nil {
		return err
	}
	end := int(r.decoder.InputOffset())
	start := end - len(raw)
	v, text := r.scalar(r.cursor.text[start:end])
	if secret {
		v = value.MarkNamed(v)
	}
	r.values = append(r.values, v)
	if r.positions {
		node := &Node{Value: v, Style: Quoted, Secret: secret, Text: text, Size: scalarSize(text)}
		node.Line, node.Column = r.cursor.advance(start)
		r.nodes = append(r.nodes, node)
	}
	return nil
}

// scalar converts a token that the decoder has checked.
func (r *jsonReader) scalar(token string) (v value.Value, text string) {
	switch token[0] {
	case '"':
		text = token[1 : len(token)-1]
		if strings.IndexByte(text, '\\') >= 0 {
			unquoted, _ := jsontext.AppendUnquote(nil, token) // an error is invalid UTF-8, which is replaced
			text = string(unquoted)
		}
		if len(r.strings) == 0 {
			r.strings = make([]value.String, min(64, 1+len(r.cursor.text)/8))
		}
		s := &r.strings[0]
		s.Text = text
		r.strings = r.strings[1:]
		return s, text
	case 't', 'f':
		return value.Bool(token[0] == 't'), token
	case 'n':
		return value.Undef, token
	}
	if strings.ContainsAny(token, ".eE") {
		f, _ := strconv.ParseFloat(token, 64) // out of range is infinity, as in Ruby
		return value.Float(f), token
	}
	v, _ = parseInteger(token)
	return v, token
}

func (r *jsonReader) collection(kind jsontext.Kind, secret bool) error {
	if r.decoder.StackDepth() >= MaxDepth {
		return errTooDeep
	}
	if _, err := r.decoder.ReadToken(); err != nil {
		return err
	}
	var line, column int
	if r.positions {
		line, column = r.cursor.advance(int(r.decoder.InputOffset()) - 1)
	}
	base := len(r.values)
	if err := r.members(kind == '{', secret); err != nil {
		return err
	}
	var v value.Value
	switch {
	case r.positions:
		node := jsonCollection(kind == '{', slices.Clone(r.nodes[base:]))
		node.Line = line
		node.Column = column
		node.Secret = secret
		v = node.Value
		r.nodes = append(r.nodes[:base], node)
	case kind == '{':
		hash := value.NewHashBuilder((len(r.values) - base) / 2)
		for i := base; i < len(r.values); i += 2 {
			hash.Set(r.values[i], r.values[i+1])
		}
		v = hash.Hash()
	default:
		v = value.NewArray(slices.Clone(r.values[base:])...)
	}
	r.values = append(r.values[:base], v)
	return nil
}

// members pushes the contents of a collection, and reads its closing bracket.
func (r *jsonReader) members(isObject, secret bool) error {
	for {
		if kind := r.decoder.PeekKind(); kind == '}' || kind == ']' {
			_, err := r.decoder.ReadToken()
			return err
		}
		named := false
		if isObject {
			if err := r.read(false); err != nil {
				return err
			}
			named = r.secrets && value.SecretName(r.values[len(r.values)-1].(*value.String).Text)
		}
		if err := r.read(secret || named); err != nil {
			return err
		}
	}
}

func jsonCollection(isObject bool, children []*Node) *Node {
	node := &Node{Size: 1}
	for _, child := range children {
		node.Size += child.Size
	}
	if !isObject {
		node.setItems(children)
		return node
	}
	for pair := range slices.Chunk(children, 2) {
		node.Written = append(node.Written, Pair{pair[0], pair[1]})
	}
	node.Style = Mapping
	node.setPairs(node.Written)
	return node
}

func bomError(name string) *Error {
	return &Error{File: name, Line: 1, Column: 1, Cause: "a byte order mark, which Puppet cannot read here", Remedy: "save the file as UTF-8 without one"}
}
