package datafile

import (
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"puppet-impact/internal/base/regex"
	"puppet-impact/internal/base/value"
)

// ParseYAML reads the first document of a text as Ruby's YAML.safe_load does. An empty text is undef.
// name is for errors, which are of type *Error.
func ParseYAML(name, text string, options Options) (*Node, error) {
	clean, hasBOM := strings.CutPrefix(text, bom)
	if !hasBOM || !options.AsHiera {
		return parseYAML(name, clean, options)
	}
	// Psych counts the mark as a column, so the first line is indented by it.
	root, err := parseYAML(name, " "+clean, options)
	if err != nil {
		if _, cleanErr := parseYAML(name, clean, options); cleanErr == nil {
			return nil, bomError(name)
		}
	}
	return root, err
}

// SpoiltByBOM reports whether a byte order mark makes Hiera read other data from a YAML text than
// it would without it. Ruby then loses all keys but the first, or takes the text for one string.
func SpoiltByBOM(text string) bool {
	if !strings.HasPrefix(text, bom) {
		return false
	}
	marked, markedErr := ParseYAML("", text, Options{AsHiera: true})
	clean, cleanErr := ParseYAML("", text, Options{})
	return cleanErr == nil && (markedErr != nil || !value.Identical(marked.Value, clean.Value))
}

func bomError(name string) *Error {
	return &Error{File: name, Line: 1, Column: 1, Cause: "a byte order mark, which Puppet cannot read here; save the file as UTF-8 without one"}
}

func parseYAML(name, text string, options Options) (*Node, error) {
	if strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
		return nil, &Error{File: name, Line: 1, Column: 1, Cause: "UTF-16 text; save the file as UTF-8"}
	}
	if strings.Count(text, "\n")+strings.Count(text, ",") > maxPieces {
		return nil, &Error{File: name, Line: 1, Column: 1, Limit: true, Cause: fmt.Sprintf("more than the limit of %d lines and commas", maxPieces)}
	}
	document, ignored, err := compose(name, text, options.AsHiera)
	if err == nil {
		err = refuseTabs(name, text)
	}
	if err != nil {
		return nil, err
	}
	if len(document.Content) == 0 {
		return &Node{Value: value.Undef, Line: 1, Column: 1, Size: 1}, nil
	}
	r := yamlReader{Options: options, name: name, cursor: cursor{text: text}, anchors: map[*yaml.Node]*Node{}}
	if options.MarkSecrets {
		r.secrets = map[*yaml.Node]bool{}
		r.findSecrets(document.Content[0], false)
	}
	root, err := r.read(document.Content[0], place{})
	if err == nil {
		root.IgnoredFrom = ignored
	}
	return root, err
}

// maxPieces is checked before the YAML library builds its tree, which takes hundreds of bytes for each value.
const maxPieces = 2_000_000

var tooDeep = "nested deeper than the limit of " + strconv.Itoa(MaxDepth)

type yamlReader struct {
	Options
	name   string
	cursor cursor
	// anchors holds the anchored nodes that have been read to their end.
	anchors map[*yaml.Node]*Node
	// secrets holds the outermost nodes that are secret.
	secrets map[*yaml.Node]bool
}

// place is what a node inherits from those around it.
type place struct {
	depth                 int
	secret, inFlow, isKey bool
}

// findSecrets runs first, since an alias under a secret key makes an earlier node secret.
func (r *yamlReader) findSecrets(n *yaml.Node, secret bool) {
	if n.Kind == yaml.AliasNode && secret && !r.secrets[n.Alias] {
		r.secrets[n.Alias] = true
		r.findSecrets(n.Alias, true)
	}
	for i, child := range n.Content {
		named := false
		if n.Kind == yaml.MappingNode && i%2 == 1 {
			key := n.Content[i-1].Value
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

func (r *yamlReader) read(n *yaml.Node, at place) (*Node, error) {
	at.secret = at.secret || r.secrets[n]
	node := &Node{Line: n.Line, Column: r.cursor.seek(n.Line, n.Column), Secret: at.secret && !at.isKey, Anchored: n.Anchor != ""}
	if at.depth > MaxDepth {
		return nil, r.limit(node, tooDeep)
	}
	if strings.ContainsFunc(n.Anchor, notInAnchor) {
		return nil, r.malformed(node, "an anchor's name may hold only letters, digits, - and _")
	}
	var err error
	switch n.Kind {
	case yaml.AliasNode:
		err = r.alias(node, n)
	case yaml.ScalarNode:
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

func notInAnchor(c rune) bool {
	return c != '-' && c != '_' && (c < '0' || c > '9') && (c|0x20 < 'a' || c|0x20 > 'z')
}

func (r *yamlReader) alias(node *Node, n *yaml.Node) error {
	target := r.anchors[n.Alias]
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

func (r *yamlReader) scalar(node *Node, n *yaml.Node, at place) (err error) {
	node.Text = n.Value
	node.Size = scalarSize(n.Value)
	switch {
	case n.Style&yaml.TaggedStyle != 0:
		node.Style = Tagged
		node.Value, err = r.tagged(n)
	case n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		node.Style = Block
	case n.Style != 0:
		node.Style = Quoted
	case at.inFlow && (strings.HasPrefix(n.Value, ":") || strings.HasSuffix(n.Value, ":") || r.endsAtBareColon(n.Value)):
		return r.malformed(node, "inside [] or {}, a value that starts or ends with a colon needs quotes")
	default:
		node.Value, err = resolve(n.Value)
	}
	if err != nil && (!r.RubyObjects || !errors.Is(err, ErrDate)) {
		refusal := r.refuse(node, err.Error())
		refusal.Err = err
		return refusal
	}
	if symbol, ok := node.Value.(Symbol); ok && !r.KeepSymbols && !at.isKey {
		node.Value = value.Str(string(symbol))
	}
	if node.Value == nil {
		node.Value = value.Str(n.Value)
	}
	if node.Secret {
		node.Value = value.MarkNamed(node.Value)
	}
	return nil
}

// endsAtBareColon reports whether the plain scalar at the cursor is followed by a colon and no value.
func (r *yamlReader) endsAtBareColon(text string) bool {
	rest, ok := strings.CutPrefix(r.cursor.text[r.cursor.offset:], text)
	return ok && text != "" && len(rest) > 1 && rest[0] == ':' && strings.IndexByte(",]}", rest[1]) >= 0
}

var errRubyTag = errors.New("a tag that asks for a Ruby object, which Puppet refuses to load")

// tagged returns nil for a string. Psych ignores most tags, and then the quotes as well.
func (r *yamlReader) tagged(n *yaml.Node) (value.Value, error) {
	switch n.Tag {
	case "!!str", "!str", "!ruby/string":
		return nil, nil
	case "!!binary", "!binary":
		// Ruby decodes as much as it can, and so does this.
		data, _ := base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.Join(strings.Fields(n.Value), ""), "="))
		return value.Str(string(data)), nil
	case "!ruby/sym", "!ruby/symbol":
		return Symbol(n.Value), nil
	case "!!float", "!float":
		return taggedFloat(n.Value)
	case "!ruby/regexp":
		if r.Regexps {
			return taggedRegexp(n.Value)
		}
	}
	if strings.HasPrefix(n.Tag, "!ruby/") && !r.RubyObjects {
		return nil, errRubyTag
	}
	return resolve(n.Value)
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

func (r *yamlReader) collection(node *Node, n *yaml.Node, at place) error {
	if !r.RubyObjects && (strings.HasPrefix(n.Tag, "!ruby/") || n.Tag == "!!set" || n.Tag == "!set") {
		return r.refuse(node, errRubyTag.Error())
	}
	children := make([]*Node, len(n.Content))
	inner := place{depth: at.depth + 1, secret: at.secret, inFlow: at.inFlow || n.Style&yaml.FlowStyle != 0}
	node.Size = 1
	for i, content := range n.Content {
		inner.isKey = n.Kind == yaml.MappingNode && i%2 == 0
		child, err := r.read(content, inner)
		if err != nil {
			return err
		}
		children[i] = child
		node.Size = node.Size + child.Size
		node.depth = max(node.depth, child.depth+1)
	}
	if n.Kind == yaml.SequenceNode && n.Tag != "!!omap" && n.Tag != "!omap" {
		node.setItems(children)
		return nil
	}
	if n.Kind == yaml.SequenceNode {
		for _, child := range children {
			node.Written = append(node.Written, child.Pairs...)
		}
	} else {
		node.Written = make([]Pair, len(children)/2)
		for i := range node.Written {
			node.Written[i] = Pair{children[2*i], children[2*i+1]}
		}
	}
	node.Style = Mapping
	node.Value, node.Pairs = collect(expandMerges(node.Written))
	return nil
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

func (r *yamlReader) malformed(node *Node, cause string) *Error {
	err := r.refuse(node, "not valid YAML: "+cause)
	err.Syntax = true
	return err
}

func (r *yamlReader) limit(node *Node, cause string) *Error {
	err := r.refuse(node, cause)
	err.Limit = true
	return err
}
