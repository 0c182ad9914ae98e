package datafile

// This file and yamlscan.go parse the YAML of Puppet Server, which is that of SnakeYAML Engine 2.7 under JRuby.
// No Go library reads that dialect: it refuses most tabs, takes other anchors, and gives colons and question
// marks in brackets other meanings, and each such difference decides whether every node of a site compiles.
// testdata/jruby8.txt and jruby7.txt hold what JRuby makes of each construct.

import (
	"strings"
	"unicode/utf8"
)

// element is a node as it is written, before aliases, tags and merge keys are given their meaning.
type element struct {
	// style is Plain for an alias too, and never Tagged.
	style       Style
	isAlias     bool
	tag, anchor string
	// text is the content of a scalar, or the anchor that an alias names.
	text string
	// children are the items of a sequence, or the keys and values of a mapping in turn.
	children     []*element
	line, column int
	// target is the element that an alias repeats.
	target *element
}

// maxKeyLength is how many characters may lie between the start of a key and its colon.
const maxKeyLength = 1024

// yamlParser is a recursive descent parser. It stops at the first error by a panic with an *Error.
type yamlParser struct {
	scanner
	depth int
}

// document parses the first document. It returns nil if there is none, and the first line of any data
// after the document, which Puppet ignores.
func (p *yamlParser) document() (root *element, ignoredFrom int) {
	p.skipSpace()
	hasDirective := false
	for p.atDirective() {
		p.directive()
		p.skipSpace()
		hasDirective = true
	}
	switch {
	case p.atMarker("---"):
		p.pos += len("---")
		p.atLineStart = false
	case hasDirective:
		p.fail("a directive must be followed by ---", "")
	case p.atMarker("..."):
		p.fail("the mark ... ends a document that has not begun", "")
	case p.atEnd():
		return nil, 0
	}
	root = p.blockNode(-1, false, false)
	p.checkLength()
	p.skipSpace()
	switch {
	case p.atDirective():
		p.failAtToken()
	case p.atEnd():
		return root, 0
	case p.atDocumentEdge():
		return root, p.secondDocument()
	}
	// A line that is indented less than the first ends the document. The server looks at its start, and no further.
	line := p.line
	if !p.asServer {
		p.fail("text after the end of the document", "check the indentation")
	}
	p.checkIgnoredLine()
	return root, line
}

// secondDocument returns the line of a --- that has more data after it, or 0.
func (p *yamlParser) secondDocument() int {
	marker := 0
	number := p.line
	for line := range strings.Lines(p.text[p.pos:]) {
		switch words := strings.Fields(line); {
		case len(words) == 0 || words[0][0] == '#' || words[0] == "...":
		case words[0] == "---" && line[0] == '-':
			if marker == 0 {
				marker = number
			}
		case marker > 0:
			return marker
		}
		number++
	}
	return 0
}

// checkIgnoredLine fails if the first token after the document is malformed.
func (p *yamlParser) checkIgnoredLine() {
	switch {
	case p.atIndicator('-') || p.atIndicator('?') || p.atIndicator(':'):
		if !p.atLineStart {
			p.failAtToken()
		}
	case strings.IndexByte(",]}", p.peek(0)) < 0:
		start := p.mark()
		p.inlineNode(-1)
		if p.line == start.line && p.skipToColon() && !p.isKeyFrom(start) {
			p.failAtToken()
		}
	}
}

// blockNode parses a node outside brackets. parent is the indentation of the collection that holds it.
// compact lets a collection start on the current line, as after a dash. isMember says that the parent is a
// mapping, whose sequences need no indentation of their own.
func (p *yamlParser) blockNode(parent int, compact, isMember bool) *element {
	p.enter()
	defer p.leave()
	empty := p.newElement(Plain)
	p.skipSpace()
	startsSequence := p.atIndicator('-')
	if p.atEnd() || p.atDocumentEdge() || p.atDirective() {
		return empty
	}
	if p.atLineStart && p.indent() <= parent {
		belongs := p.indent() == parent && (startsSequence && isMember || p.peek(0) == '|' || p.peek(0) == '>')
		if !belongs {
			return empty
		}
	}
	mayStartCollection := compact || p.atLineStart
	switch {
	case startsSequence && mayStartCollection:
		return p.blockSequence(parent)
	case p.atIndicator('?') && mayStartCollection:
		return p.blockMapping(p.newElement(Mapping), p.indent(), nil)
	}
	start := p.mark()
	indent := p.indent()
	mapping := element{style: Mapping, line: p.line, column: indent + 1}
	node, hasContent := p.inlineNode(parent)
	if node.style != Block && p.skipToColon() {
		if !mayStartCollection || !p.isKeyFrom(start) {
			p.failAtToken()
		}
		return p.blockMapping(new(mapping), indent, node)
	}
	if hasContent {
		return node
	}
	// An anchor or a tag stands alone on its line, and belongs to the node below.
	return p.withProperties(p.blockNode(parent, false, isMember), node)
}

func (p *yamlParser) withProperties(node, properties *element) *element {
	if node.isAlias || node.anchor != "" && properties.anchor != "" || node.tag != "" && properties.tag != "" {
		p.failAt(node.line, node.column, "a value can have one anchor and one tag, and an alias neither", "")
	}
	node.anchor += properties.anchor
	node.tag += properties.tag
	node.line = properties.line
	node.column = properties.column
	return node
}

// blockSequence parses the items whose dashes are in the current column.
func (p *yamlParser) blockSequence(parent int) *element {
	sequence := p.newElement(Sequence)
	indent := p.indent()
	for {
		p.skipIndicator()
		sequence.children = append(sequence.children, p.blockNode(indent, true, false))
		if !p.continuesAt(indent) {
			return sequence
		}
		if p.atIndicator('-') {
			continue
		}
		if indent > parent {
			p.failExpecting("a dash for the next item of the list", "")
		}
		return sequence
	}
}

// blockMapping parses the pairs whose keys are in one column. first is the first key if that is already parsed.
func (p *yamlParser) blockMapping(mapping *element, indent int, first *element) *element {
	for key := first; ; key = nil {
		var value *element
		if key == nil && p.atIndicator('?') {
			key, value = p.explicitPair(indent)
		} else {
			if key == nil {
				key = p.implicitKey(indent)
			}
			p.skipIndicator()
			value = p.blockNode(indent, false, true)
		}
		mapping.children = append(mapping.children, key, value)
		if !p.continuesAt(indent) {
			return mapping
		}
	}
}

// explicitPair parses "? key", and ": value" if that follows.
func (p *yamlParser) explicitPair(indent int) (key, value *element) {
	p.skipIndicator()
	key = p.blockNode(indent, true, true)
	value = p.newElement(Plain)
	if p.continuesAt(indent) && p.atIndicator(':') {
		p.skipIndicator()
		value = p.blockNode(indent, true, true)
	}
	return key, value
}

// implicitKey parses a key, up to its colon.
func (p *yamlParser) implicitKey(indent int) *element {
	if p.atIndicator('-') {
		p.failExpecting("a key, not an item of a list", "")
	}
	start := p.mark()
	key, _ := p.inlineNode(indent)
	if key.style == Block || !p.skipToColon() || !p.isKeyFrom(start) {
		p.failAt(key.line, key.column, "expected a key with a colon and a space after it", p.remedyForColon(start.pos, ""))
	}
	return key
}

// isKeyFrom reports whether the text from start to the colon at the current position can be a key.
func (p *yamlParser) isKeyFrom(start mark) bool {
	text := p.text[start.pos:p.pos]
	return start.line == p.line && (len(text) <= maxKeyLength || utf8.RuneCountInString(text) <= maxKeyLength)
}

// continuesAt moves to the next token, and reports whether that is a further member of the collection
// with the given indentation. It fails if the token can belong neither to that collection nor to an outer one.
func (p *yamlParser) continuesAt(indent int) bool {
	p.skipSpace()
	switch {
	case p.atEnd() || p.atDocumentEdge() || p.atDirective():
		return false
	case !p.atLineStart:
		p.failExpecting("the end of the line after the value", "put all of the value in quotes")
	case p.indent() > indent:
		p.failExpecting("a line that is indented like the lines before it", "")
	}
	return p.indent() == indent
}

// inlineNode parses a node that is not a block collection. hasContent is false if it has only an anchor or a tag.
func (p *yamlParser) inlineNode(parent int) (node *element, hasContent bool) {
	node = p.newElement(Plain)
	p.atLineStart = false
	hasProperties := p.properties(node)
	switch c := p.peek(0); {
	case c == '*' && !hasProperties:
		node.isAlias = true
		node.text = p.anchorName()
	case c == '"' || c == '\'':
		node.style = Quoted
		node.text = p.quotedScalar()
	case c == '[' || c == '{':
		p.flowCollection(node)
	case (c == '|' || c == '>') && p.brackets == 0:
		node.style = Block
		node.text = p.blockScalar(parent)
	case p.atPlainScalar():
		node.text = p.plainScalar(parent)
	case hasProperties && p.atEmptyValue():
		return node, false
	default:
		p.failAtToken()
	}
	return node, true
}

// atEmptyValue reports whether a node can end here, before it has any content.
func (p *yamlParser) atEmptyValue() bool {
	if p.brackets > 0 {
		return strings.IndexByte(",]}:", p.peek(0)) >= 0
	}
	return p.atLineEnd() || p.peek(0) == '#' || p.atIndicator(':')
}

// properties parses an anchor and a tag, in either order, and reports whether there is one.
func (p *yamlParser) properties(node *element) (found bool) {
	for {
		switch c := p.peek(0); {
		case c == '&' && node.anchor == "":
			node.anchor = p.anchorName()
		case c == '!' && node.tag == "":
			node.tag = p.tag()
		default:
			return found
		}
		found = true
		if p.brackets > 0 {
			p.skipSpace()
		} else {
			p.skipBlanks()
		}
	}
}

// flowCollection parses [...] or {...} into node.
func (p *yamlParser) flowCollection(node *element) {
	p.enter()
	defer p.leave()
	node.style = Sequence
	closer := byte(']')
	if p.peek(0) == '{' {
		node.style = Mapping
		closer = '}'
	}
	p.brackets++
	p.pos++
	for p.skipInBrackets(node); p.peek(0) != closer; p.skipInBrackets(node) {
		key, value := p.flowEntry(node)
		switch {
		case node.style == Mapping && value == nil:
			node.children = append(node.children, key, p.newElement(Plain))
		case node.style == Mapping:
			node.children = append(node.children, key, value)
		case value == nil:
			node.children = append(node.children, key)
		default:
			node.children = append(node.children, &element{style: Mapping, line: key.line, column: key.column, children: []*element{key, value}})
		}
		p.skipInBrackets(node)
		if p.peek(0) == ',' {
			p.pos++
		} else if p.peek(0) != closer {
			p.failExpecting("a comma or "+string(closer), "")
		}
	}
	p.brackets--
	p.skipIndicator()
}

// flowEntry parses one entry between brackets. value is nil unless the entry is a pair.
func (p *yamlParser) flowEntry(collection *element) (key, value *element) {
	isExplicit := p.atFlowKey()
	if isExplicit {
		p.skipIndicator()
		key = p.flowValue(collection)
		value = p.newElement(Plain)
	}
	start := p.mark()
	if !isExplicit {
		key, _ = p.inlineNode(-1)
	}
	p.skipInBrackets(collection)
	if p.peek(0) != ':' {
		return key, value
	}
	if !isExplicit && !p.isKeyFrom(start) {
		p.failAtToken()
	}
	if key.style == Plain && !key.isAlias && strings.IndexByte(",[]{}", p.peek(1)) >= 0 && p.text[p.pos-1] != ' ' {
		p.warn(BareColon)
	}
	p.skipIndicator()
	return key, p.flowValue(collection)
}

// flowValue parses a node between brackets that may be left out.
func (p *yamlParser) flowValue(collection *element) *element {
	empty := p.newElement(Plain)
	p.skipInBrackets(collection)
	if p.atEmptyValue() {
		return empty
	}
	node, _ := p.inlineNode(-1)
	return node
}

func (p *yamlParser) skipInBrackets(collection *element) {
	p.skipSpace()
	if p.atEnd() || p.atDocumentEdge() {
		p.failAt(collection.line, collection.column, "this bracket is never closed", "")
	}
}

func (p *yamlParser) newElement(style Style) *element {
	return &element{style: style, line: p.line, column: p.indent() + 1}
}

func (p *yamlParser) enter() {
	p.depth++
	// A bracket passes through here twice at most, once for itself and once for the block node that it starts.
	if p.depth > MaxDepth+2 {
		panic(&Error{File: p.name, Line: p.line, Column: p.indent() + 1, Cause: tooDeep, Limit: true})
	}
}

func (p *yamlParser) leave() { p.depth-- }

// link gives each alias at or below an element its target: the last element before it with that anchor.
func (p *yamlParser) link(e *element, anchors map[string]*element) {
	if e.anchor != "" {
		anchors[e.anchor] = e
	}
	if e.isAlias {
		e.target = anchors[e.text]
		switch {
		case e.target != nil:
		case strings.HasSuffix(e.text, ":") && anchors[strings.TrimSuffix(e.text, ":")] != nil:
			p.failAt(e.line, e.column, "Puppet Server takes the colon for part of the alias", "put a space before it")
		default:
			p.failAt(e.line, e.column, "an alias without an anchor", "a value that starts with * needs quotes")
		}
	}
	for _, child := range e.children {
		p.link(child, anchors)
	}
}

// parseElements returns the first document of a text, or nil if it has none.
func (p *yamlParser) parseElements() (root *element, ignoredFrom int, err error) {
	defer func() {
		switch thrown := recover().(type) {
		case nil:
		case *Error:
			err = thrown
		default:
			panic(thrown)
		}
	}()
	p.decode()
	root, ignoredFrom = p.document()
	p.checkCharacters()
	if root != nil {
		p.link(root, map[string]*element{})
	}
	return root, ignoredFrom, nil
}
