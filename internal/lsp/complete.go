package lsp

import (
	"context"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"puppet-impact/internal/catalog/restype"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/builtin"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
)

// maxCompletions is how many items are offered. The editor asks again as the word grows.
const maxCompletions = 100

// completion gathers the items for one request.
type completion struct {
	cursor
	slot
	// at is the part of the word that an item replaces.
	at   protocol.Range
	list protocol.CompletionList
	// offered holds the labels in the list.
	offered map[string]bool
}

// Completion offers what can stand at the cursor, of the names that start with the word before it.
func (s *server) Completion(ctx context.Context, params *protocol.CompletionParams) (protocol.CompletionResult, error) {
	at, err := stateOf(ctx).cursorAt(params.TextDocumentPositionParams)
	if err != nil {
		return nil, err
	}
	c := &completion{cursor: at, slot: at.slot(), offered: map[string]bool{}}
	c.at = c.textOf(c.file).rangeOf(syntax.Span{Start: c.offset - len(c.word), End: c.offset})
	c.list.Items = []protocol.CompletionItem{}
	switch c.wants {
	case index.Class, index.Template:
		c.offerNames(c.wants)
	case index.Key:
		c.offerKeys()
	case variableKind:
		c.offerVariables()
	case parameterKind:
		c.offerAttributes()
	case index.DataType:
		c.offerNames(index.DataType)
		c.offerNames(index.ResourceType)
	case index.ResourceType:
		for _, name := range restype.KnownNames() {
			c.offer(name, protocol.CompletionItemKindStruct, string(index.ResourceType))
		}
		for _, name := range builtin.Names() {
			c.offer(name, protocol.CompletionItemKindFunction, string(index.Function))
		}
		c.offerNames(index.ResourceType)
		c.offerNames(index.Function)
	}
	return &c.list, nil
}

// takes reports whether a label fits the word, and whether there is room for it.
func (c *completion) takes(label string) bool {
	if c.offered[label] || len(label) < len(c.word) || !strings.EqualFold(label[:len(c.word)], c.word) {
		return false
	}
	c.list.IsIncomplete = c.list.IsIncomplete || len(c.list.Items) == maxCompletions
	return len(c.list.Items) < maxCompletions
}

func (c *completion) offer(label string, kind protocol.CompletionItemKind, detail string) {
	if !c.takes(label) {
		return
	}
	c.offered[label] = true
	c.list.Items = append(c.list.Items, protocol.CompletionItem{
		Label: label, Kind: kind, Detail: protocol.NewOptional(detail), TextEdit: &protocol.TextEdit{Range: c.at, NewText: label + c.suffix},
	})
}

var completionKinds = map[index.Kind]protocol.CompletionItemKind{
	index.Class:        protocol.CompletionItemKindClass,
	index.ResourceType: protocol.CompletionItemKindStruct,
	index.Function:     protocol.CompletionItemKindFunction,
	index.DataType:     protocol.CompletionItemKindTypeParameter,
	index.Template:     protocol.CompletionItemKindFile,
}

// offerNames parses only the files whose names fit the word.
func (c *completion) offerNames(kind index.Kind) {
	offerAll := func(file string) {
		for _, d := range c.Definitions(file) {
			if d.Kind == kind {
				c.offer(c.spelling(d), completionKinds[kind], string(kind))
			}
		}
	}
	for _, e := range c.tree.nameList().entries {
		if (e.kind == kind || e.kind == index.Class && kind == index.ResourceType) && c.takes(e.name) {
			offerAll(e.file)
		}
	}
	for _, source := range c.MainManifests() {
		offerAll(source.Path)
	}
}

// spelling returns a name as it is written in the slot.
func (c *completion) spelling(d *index.Definition) string {
	switch {
	case d.Kind == index.DataType && d.Node != nil:
		return d.Source.Source(d.NameSpan)
	case c.wants == index.DataType:
		return names.Capitalize(d.Name)
	}
	return d.Name
}

// offerKeys offers the parameters of classes, and then the other keys that the data has.
func (c *completion) offerKeys() {
	for _, e := range c.tree.nameList().entries {
		prefix := e.name + "::"
		if e.kind != index.Class || !strings.HasPrefix(c.word, prefix) && !c.takes(prefix) || !c.IsClass(e.name) {
			continue
		}
		class := c.ClassOrDefine(e.name)
		for _, param := range class.Params() {
			if c.takes(prefix + param.Name) {
				c.offer(prefix+param.Name, protocol.CompletionItemKindProperty, declaration(class, param))
			}
		}
	}
	for _, key := range c.tree.nameList().keys {
		c.offer(key, protocol.CompletionItemKindValue, string(index.Key))
	}
}

func (c *completion) offerVariables() {
	scope := c.DefinitionAt(c.file, c.offset)
	prefix := ""
	if class, _, isQualified := cutLastSegment(c.word); isQualified {
		scope = c.ClassOrDefine(class)
		prefix = class + "::"
	}
	offerBound := func(name string, span syntax.Span) {
		// The variable that is being written is no candidate for itself.
		if prefix != "" || !holds(span, c.offset) {
			c.offer(prefix+name, protocol.CompletionItemKindVariable, string(variableKind))
		}
	}
	for _, d := range c.lineage(scope) {
		for _, param := range d.Params() {
			c.offer(prefix+param.Name, protocol.CompletionItemKindProperty, declaration(d, param))
		}
		eachBinding(rootOfCode(d), offerBound)
	}
	if prefix != "" {
		return
	}
	// The statement that is being written is often not in the tree, and with it the lambda around the cursor.
	for _, name := range c.lambdaParams {
		c.offer(name, protocol.CompletionItemKindVariable, string(variableKind))
	}
	if scope != nil {
		walkCode(scope, func(n syntax.Node, _ []*syntax.Lambda) {
			if lambda, ok := n.(*syntax.Lambda); ok && holds(lambda.Span, c.offset) {
				eachBinding(lambda, offerBound)
			}
		})
	}
	for _, name := range []string{"facts", "trusted", "server_facts", "title", "name", "module_name"} {
		c.offer(name, protocol.CompletionItemKindVariable, "set by Puppet")
	}
}

// offerAttributes leaves out those that the resource has already.
func (c *completion) offerAttributes() {
	for _, name := range c.given {
		c.offered[name] = true
	}
	if native := c.Compiler.NativeType(c.owner); native != nil && !c.ownerIsClass {
		for _, name := range native.Attributes {
			c.offer(name, protocol.CompletionItemKindProperty, "attribute of "+c.owner)
		}
	} else if d := c.ClassOrDefine(c.owner); d != nil {
		for _, param := range d.Params() {
			c.offer(param.Name, protocol.CompletionItemKindProperty, declaration(d, param))
		}
	}
	for _, name := range slices.Sorted(slices.Values(restype.Metaparameters)) {
		c.offer(name, protocol.CompletionItemKindKeyword, "metaparameter")
	}
}
