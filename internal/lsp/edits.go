package lsp

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"

	"github.com/aymanbagabas/go-udiff"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"puppet-impact/analyzers/all"
	"puppet-impact/internal/puppet/format"
	"puppet-impact/internal/puppet/syntax"
)

// Formatting lays a manifest out as the fmt command does. One that does not parse is left alone: its diagnostics say why.
func (s *server) Formatting(ctx context.Context, params *protocol.DocumentFormattingParams) ([]protocol.TextEdit, error) {
	edits := []protocol.TextEdit{}
	d := stateOf(ctx).documents[params.TextDocument.URI]
	if d == nil || path.Ext(d.uri.Path()) != ".pp" {
		return edits, nil
	}
	formatted, err := format.Source(path.Base(d.uri.Path()), d.content)
	if _, isSyntax := errors.AsType[*syntax.Error](err); isSyntax {
		return edits, nil
	} else if err != nil {
		return nil, err
	}
	// Whole lines are replaced, so that the cursor and the marks on the others stay.
	for _, edit := range udiff.Lines(d.content, formatted) {
		edits = append(edits, protocol.TextEdit{Range: d.rangeOf(syntax.Span{Start: edit.Start, End: edit.End}), NewText: edit.New})
	}
	return edits, nil
}

// CodeAction offers the fixes of the findings on some lines.
func (s *server) CodeAction(ctx context.Context, params *protocol.CodeActionParams) ([]protocol.CommandOrCodeAction, error) {
	actions := []protocol.CommandOrCodeAction{}
	v, err := stateOf(ctx).exact()
	if err != nil {
		return nil, err
	}
	name, isOpen := v.names[params.TextDocument.URI]
	if only := params.Context.Only; !isOpen || len(only) > 0 && !slices.Contains(only, protocol.CodeActionKindQuickFix) {
		return actions, nil
	}
	// The published findings may be those of an earlier text, and their fixes would then land in the wrong place.
	findings, err := v.findings(ctx, []string{name}, all.Checks())
	if err != nil {
		return nil, err
	}
	for _, finding := range findings {
		diagnostic := diagnosticOf(finding, v.textOf(name), v.locationOfStep)
		if diagnostic.Range.End.Line < params.Range.Start.Line || diagnostic.Range.Start.Line > params.Range.End.Line {
			continue
		}
		for _, fix := range finding.Fixes {
			changes := replacements{}
			for _, edit := range fix.Edits {
				changes[place{edit.File, v.textOf(edit.File).spanOfEdit(edit.Location)}] += edit.Text
			}
			action := &protocol.CodeAction{
				Title: fix.Title, Kind: new(protocol.CodeActionKindQuickFix), Diagnostics: []protocol.Diagnostic{diagnostic},
				IsPreferred: new(fix.Safe), Edit: s.workspaceEdit(v, changes),
			}
			if !fix.Safe {
				action.Title += " (may change a catalog)"
			}
			actions = append(actions, action)
		}
	}
	return actions, nil
}

// replacements hold the new text for some places.
type replacements map[place]string

// workspaceEdit names the version of each open file if the editor allows, so that it refuses an edit that is out of date.
func (s *server) workspaceEdit(v *view, changes replacements) *protocol.WorkspaceEdit {
	byFile := map[string][]protocol.TextEdit{}
	for _, at := range sortedPlaces(slices.Collect(maps.Keys(changes))) {
		byFile[at.file] = append(byFile[at.file], protocol.TextEdit{Range: v.textOf(at.file).rangeOf(at.span), NewText: changes[at]})
	}
	result := new(protocol.WorkspaceEdit)
	if !s.abilities.takesDocumentChanges {
		result.Changes = map[uri.URI][]protocol.TextEdit{}
		for name, edits := range byFile {
			result.Changes[v.uriOf(name)] = edits
		}
		return result
	}
	for _, name := range slices.Sorted(maps.Keys(byFile)) {
		change := new(protocol.TextDocumentEdit)
		change.TextDocument.URI = v.uriOf(name)
		if d := v.open[name]; d != nil {
			change.TextDocument.Version = new(d.version)
		}
		for _, edit := range byFile[name] {
			change.Edits = append(change.Edits, &edit)
		}
		result.DocumentChanges = append(result.DocumentChanges, change)
	}
	return result
}
