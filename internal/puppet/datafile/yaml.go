package datafile

import (
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"puppet-impact/internal/base/regex"
	"puppet-impact/internal/base/value"
)

// ParseYAML reads the first document of a text as Ruby's YAML.safe_load does. An empty text is undef.
// name is for errors, which are of type *Error.
func ParseYAML(name, text string, options Options) (*Node, error) {
	if strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
		return nil, &Error{File: name, Line: 1, Column: 1, Cause: "UTF-16 text", Remedy: "save the file as UTF-8"}
	}
	if strings.Count(text, "\n")+strings.Count(text, ",") > maxPieces {
		return nil, &Error{File: name, Line: 1, Column: 1, Limit: true, Cause: fmt.Sprintf("more than the limit of %d lines and commas", maxPieces)}
	}
	parser := yamlParser{scanner: scanner{name: name, text: text, asServer: options.AsHiera, asServer7: options.asServer7(), line: 1, atLineStart: true}}
	document, ignoredFrom, err := parser.parseElements()
	if err != nil {
		return nil, err
	}
	if document == nil {
		document = &element{line: 1, column: 1}
	}
	r := yamlReader{Options: options, name: name, anchors: map[*element]*Node{}}
	if options.MarkSecrets {
		r.secrets = map[*element]bool{}
		r.findSecrets(document, false)
	}
	root, err := r.read(document, surroundings{})
	if err != nil {
		return nil, err
	}
	root.IgnoredFrom = ignoredFrom
	root.Warnings = parser.warnings
	return root, nil
}

// maxPieces is checked before parsing, since the tree takes hundreds of bytes for each value.
const maxPieces = 2_000_000

var tooDeep = "nested deeper than the limit of " + strconv.Itoa(MaxDepth)

// yamlReader turns elements into nodes with values, as Psych does.
type yamlReader struct {
	Options
	name string
	// anchors holds the anchored nodes that have been read to their end.
	anchors map[*element]*Node
	// secrets holds the outermost nodes that are secret.
	secrets map[*element]bool
}

// surroundings are what a node inherits from those around it.
type surroundings struct {
	depth         int
	secret, isKey bool
}

// findSecrets runs first, since an alias under a secret key makes an earlier node secret.
func (r *yamlReader) findSecrets(n *element, secret bool) {
	if n.isAlias && secret && !r.secrets[n.target] {
		r.secrets[n.target] = true
		r.findSecrets(n.target, true)
	}
	for i, child := range n.children {
		named := false
		if n.style == Mapping && i%2 == 1 {
			key := n.children[i-1].text
			if key == "lookup_options" {
				continue
			}
			named = value.SecretName(key)
		}
		if named {
			r.secrets[child] = true
		}
		r.findSecrets(child, secret || named)
	}
}

func (r *yamlReader) read(n *element, at surroundings) (*Node, error) {
	at.secret = at.secret || r.secrets[n]
	node := &Node{Line: n.line, Column: n.column, Secret: at.secret && !at.isKey, Anchored: n.anchor != ""}
	if at.depth > MaxDepth {
		return nil, r.limit(node, tooDeep)
	}
	var err error
	switch {
	case n.isAlias:
		err = r.alias(node, n)
	case n.style < Sequence:
		err = r.scalar(node, n, at)
	default:
		err = r.collection(node, n, at)
	}
	switch {
	case err != nil:
		return nil, err
	case node.Size > MaxSize:
		return nil, r.limit(node, fmt.Sprintf("aliases expand to more than the limit of %d values", MaxSize))
	case node.depth > MaxDepth:
		return nil, r.limit(node, tooDeep)
	case node.Anchored:
		r.anchors[n] = node
	}
	return node, nil
}

func (r *yamlReader) alias(node *Node, n *element) error {
	target := r.anchors[n.target]
	if target == nil {
		return r.refuse(node, "an alias inside its own anchor, which expands without end")
	}
	line := node.Line
	column := node.Column
	*node = *target
	node.Line = line
	node.Column = column
	node.Alias = target
	node.Anchored = false
	return nil
}

func (r *yamlReader) scalar(node *Node, n *element, at surroundings) (err error) {
	node.Text = n.text
	node.Size = scalarSize(n.text)
	node.Style = n.style
	switch {
	case n.tag != "":
		node.Style = Tagged
		node.Value, err = r.tagged(n)
	case n.style == Plain:
		node.Value, err = r.resolvePlain(n.text)
	}
	if err != nil && (!r.RubyObjects || !errors.Is(err, ErrDate)) {
		return problemAt(r.name, node, err)
	}
	if symbol, ok := node.Value.(Symbol); ok && !r.KeepSymbols && !at.isKey {
		node.Value = value.Str(string(symbol))
	}
	if node.Value == nil {
		node.Value = value.Str(n.text)
	}
	if node.Secret {
		node.Value = value.MarkNamed(node.Value)
	}
	return nil
}

var errRubyTag = errors.New("a tag that asks for a Ruby object, which Puppet refuses to load")

// objectTags are the tags for which Psych makes an object of a scalar.
var objectTags = []string{
	"!ruby/regexp", "!ruby/range", "!ruby/class", "!ruby/module",
	"!ruby/object:BigDecimal", "!ruby/object:DateTime", "!ruby/object:Complex", "!ruby/object:Rational",
}

// decodeBase64 decodes as much as it can and skips foreign characters, as Ruby does.
func decodeBase64(text string) string {
	var digits []byte
	for _, c := range []byte(text) {
		if c == '=' && len(digits)%4 >= 2 {
			break
		}
		if c == '+' || c == '/' || isWordByte(c) && c != '-' && c != '_' {
			digits = append(digits, c)
		}
	}
	if len(digits)%4 == 1 {
		digits = digits[:len(digits)-1]
	}
	data, _ := base64.RawStdEncoding.DecodeString(string(digits)) // what is left is well formed
	return string(data)
}

// tagged returns nil for a string. Psych ignores most tags, and then the quotes as well.
func (r *yamlReader) tagged(n *element) (value.Value, error) {
	switch n.tag {
	case "!!str", "!str", "!ruby/string":
		return nil, nil
	case "!!binary", "!binary":
		return value.Str(decodeBase64(n.text)).AsBytes(), nil
	case "!ruby/sym", "!ruby/symbol":
		return Symbol(n.text), nil
	case "!!float", "!float":
		return taggedFloat(n.text)
	case "!ruby/regexp":
		if r.Regexps {
			return taggedRegexp(n.text)
		}
	}
	if slices.Contains(objectTags, n.tag) && !r.RubyObjects {
		return nil, errRubyTag
	}
	return r.resolvePlain(n.text)
}

// taggedRegexp reads /source/flags.
func taggedRegexp(text string) (value.Value, error) {
	end := strings.LastIndexByte(text, '/')
	if end < 1 || text[0] != '/' || strings.Trim(text[end+1:], "mix") != "" {
		return nil, errRubyTag
	}
	source := text[1:end]
	if flags := text[end+1:]; flags != "" {
		source = "(?" + flags + ")" + source
	}
	pattern, err := regex.Compile(source, 0)
	if err != nil {
		return nil, errRubyTag
	}
	return &value.Regexp{Regexp: pattern}, nil
}

func taggedFloat(text string) (value.Value, error) {
	switch number, _ := resolve(text); number := number.(type) {
	case value.Int:
		return value.Float(number), nil
	case value.Float:
		return number, nil
	}
	f, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return nil, errNumber
	}
	return value.Float(f), nil
}

func (r *yamlReader) collection(node *Node, n *element, at surroundings) error {
	if !r.RubyObjects && asksForObject(n) {
		return r.refuse(node, errRubyTag.Error())
	}
	children := make([]*Node, len(n.children))
	inner := surroundings{depth: at.depth + 1, secret: at.secret}
	node.Size = 1
	for i, content := range n.children {
		inner.isKey = n.style == Mapping && i%2 == 0
		child, err := r.read(content, inner)
		if err != nil {
			return err
		}
		children[i] = child
		node.Size += child.Size
		node.depth = max(node.depth, child.depth+1)
	}
	if n.style == Sequence && n.tag != "!!omap" && n.tag != "!omap" {
		node.setItems(children)
		return nil
	}
	if n.style == Sequence {
		for _, child := range children {
			if len(child.Pairs) == 0 {
				return r.refuse(child, "an item of an !!omap that is not a key with a value")
			}
			node.Written = append(node.Written, child.Pairs...)
		}
	} else {
		node.Written = make([]Pair, len(children)/2)
		for i := range node.Written {
			node.Written[i] = Pair{children[2*i], children[2*i+1]}
		}
	}
	node.Style = Mapping
	node.setPairs(expandMerges(node.Written))
	return nil
}

// asksForObject reports whether the tag of a collection makes Psych build something other than an array or a hash.
func asksForObject(n *element) bool {
	if n.style == Sequence {
		return strings.HasPrefix(n.tag, "!ruby/array:") || strings.HasPrefix(n.tag, "!seq:")
	}
	isObject := strings.HasPrefix(n.tag, "!ruby/") && !slices.Contains([]string{"!ruby/sym", "!ruby/symbol", "!ruby/regexp"}, n.tag)
	return isObject || slices.Contains([]string{"!!set", "!set", "!!omap", "!omap", "!!str", "!str"}, n.tag)
}

func (n *Node) setItems(items []*Node) {
	values := make([]value.Value, len(items))
	for i, item := range items {
		values[i] = item.Value
	}
	n.Style = Sequence
	n.Items = items
	n.Value = value.NewArray(values...)
}

// IsMerge reports whether a pair is a << that brings in the keys of other mappings.
func (p Pair) IsMerge() bool {
	if p.Key.Text != "<<" || p.Key.Style == Tagged {
		return false
	}
	notMapping := func(n *Node) bool { return n.Style != Mapping }
	return p.Value.Style == Mapping ||
		p.Value.Style == Sequence && p.Value.Alias == nil && !slices.ContainsFunc(p.Value.Items, notMapping)
}

// expandMerges puts merged pairs where the << stands. As in Psych, they overwrite the keys before it.
func expandMerges(written []Pair) []Pair {
	if !slices.ContainsFunc(written, Pair.IsMerge) {
		return written
	}
	var pairs []Pair
	for _, pair := range written {
		if !pair.IsMerge() {
			pairs = append(pairs, pair)
			continue
		}
		pairs = append(pairs, pair.Value.Pairs...)
		for _, item := range slices.Backward(pair.Value.Items) {
			pairs = append(pairs, item.Pairs...)
		}
	}
	return pairs
}

func (r *yamlReader) refuse(node *Node, cause string) *Error {
	return &Error{File: r.name, Line: node.Line, Column: node.Column, Cause: cause}
}

// problemAt gives an error about a scalar its position.
func problemAt(name string, node *Node, err error) *Error {
	located := &Error{File: name, Line: node.Line, Column: node.Column, Cause: err.Error(), Err: err}
	if problem, ok := errors.AsType[*Problem](err); ok {
		located.Cause = problem.Cause
		located.Remedy = problem.Remedy
	}
	return located
}

func (r *yamlReader) limit(node *Node, cause string) *Error {
	err := r.refuse(node, cause)
	err.Limit = true
	return err
}
