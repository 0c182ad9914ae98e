package lsp

import (
	"context"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/syntax"
)

// maxSymbols is how many matches a search of the workspace gives.
const maxSymbols = 100

var symbolKinds = map[index.Kind]protocol.SymbolKind{
	index.Class:        protocol.SymbolKindClass,
	index.ResourceType: protocol.SymbolKindStruct,
	index.Function:     protocol.SymbolKindFunction,
	index.DataType:     protocol.SymbolKindTypeParameter,
	index.Template:     protocol.SymbolKindFile,
	index.Key:          protocol.SymbolKindKey,
	index.NodeBlock:    protocol.SymbolKindNamespace,
}

// DocumentSymbol lists the keys of a data file, or the definitions in a manifest with their parameters and resources.
func (s *server) DocumentSymbol(ctx context.Context, params *protocol.DocumentSymbolParams) (protocol.DocumentSymbolResult, error) {
	v, err := stateOf(ctx).lenient()
	if err != nil {
		return nil, err
	}
	name := v.nameOf(params.TextDocument.URI)
	in := v.textOf(name)
	symbols := protocol.DocumentSymbolSlice{}
	for _, d := range v.Definitions(name) {
		if d.Node == nil && d.Entry == nil {
			symbols = append(symbols, membersOf(d, in)...)
			continue
		}
		at := in.rangeOf(v.placeOf(d).span)
		found := protocol.DocumentSymbol{Name: d.Name, Detail: new(string(d.Kind)), Kind: symbolKinds[d.Kind], Range: at, SelectionRange: at}
		if d.Node != nil {
			found.Range = in.rangeOf(d.Span)
			found.Children = membersOf(d, in)
		}
		// Editors refuse a symbol without a name, such as the key "".
		if strings.TrimSpace(d.Name) != "" {
			symbols = append(symbols, found)
		}
	}
	return symbols, nil
}

func membersOf(d *index.Definition, in *text) (members []protocol.DocumentSymbol) {
	const titleBytes = 80
	for _, param := range d.Params() {
		members = append(members, protocol.DocumentSymbol{
			Name: "$" + param.Name, Kind: protocol.SymbolKindProperty, Range: in.rangeOf(param.Span), SelectionRange: in.rangeOf(param.NameSpan),
		})
	}
	walkCode(d, func(n syntax.Node, _ []*syntax.Lambda) {
		resource, ok := n.(*syntax.Resource)
		if !ok {
			return
		}
		for _, body := range resource.Bodies {
			title := humanize.Clip(strings.Join(strings.Fields(d.Source.Source(body.Title)), " "), titleBytes)
			at := in.rangeOf(body.Span)
			members = append(members, protocol.DocumentSymbol{
				Name: d.Source.Source(resource.Type) + " " + title, Kind: protocol.SymbolKindObject, Range: at, SelectionRange: at,
			})
		}
	})
	return members
}

// Symbols finds the definitions, node blocks and keys whose names have each word of a query.
func (s *server) Symbols(ctx context.Context, params *protocol.WorkspaceSymbolParams) (protocol.WorkspaceSymbolResult, error) {
	v, err := stateOf(ctx).lenient()
	if err != nil {
		return nil, err
	}
	words := strings.Fields(strings.ToLower(params.Query))
	matches := func(name string) bool {
		name = strings.ToLower(name)
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(name, word) })
	}
	symbols := protocol.SymbolInformationSlice{}
	add := func(definitions []*index.Definition) {
		for _, d := range definitions {
			if kind, isListed := symbolKinds[d.Kind]; isListed && matches(d.Name) && len(symbols) < maxSymbols {
				found := protocol.SymbolInformation{Location: v.locationOf(v.placeOf(d))}
				found.Name = d.Name
				found.Kind = kind
				symbols = append(symbols, found)
			}
		}
	}
	known := v.tree.nameList()
	for _, e := range known.entries {
		if len(symbols) < maxSymbols && matches(e.name) {
			add(v.Definitions(e.file))
		}
	}
	for _, source := range v.MainManifests() {
		add(v.Definitions(source.Path))
	}
	for _, key := range known.keys {
		if len(symbols) < maxSymbols && matches(key) {
			add(v.keySymbol(key, syntax.Span{}).definitions)
		}
	}
	return symbols, nil
}
