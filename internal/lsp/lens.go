package lsp

import (
	"context"
	"errors"

	"go.lsp.dev/protocol"

	"puppet-impact/internal/change"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/syntax"
)

// showNodesCommand shows its one argument, a text, when the user picks a lens.
const showNodesCommand = programName + ".showNodes"

// CodeLens says how many nodes each class of a manifest, or a data file, reaches.
func (s *server) CodeLens(ctx context.Context, params *protocol.CodeLensParams) ([]protocol.CodeLens, error) {
	for {
		// The wait may outlast keystrokes and saves, so the answer is for the latest of both.
		st := s.current.Load()
		lenses, err := st.lenses(ctx, params)
		if ctx.Err() != nil || s.ctx.Err() != nil {
			return nil, context.Canceled
		}
		if st == s.current.Load() || err != nil && !errors.Is(err, context.Canceled) {
			return lenses, err
		}
	}
}

func (st *state) lenses(ctx context.Context, params *protocol.CodeLensParams) ([]protocol.CodeLens, error) {
	v, err := st.lenient()
	if err != nil {
		return nil, err
	}
	name := v.nameOf(params.TextDocument.URI)
	questions := map[syntax.Span]change.Question{}
	var order []syntax.Span
	if v.DataFile(name) != nil {
		order = append(order, syntax.Span{})
		questions[syntax.Span{}] = change.Reads(v.Env.Tree, name)
	}
	for _, d := range v.Definitions(name) {
		if d.Kind == index.Class {
			order = append(order, d.NameSpan)
			questions[d.NameSpan] = change.Includes(d.Name)
		}
	}
	lenses := []protocol.CodeLens{}
	for _, span := range order {
		found, err := st.fleet.reachOf(ctx, questions[span])
		if err != nil {
			return nil, err
		}
		details, err := protocol.Marshal(found.details())
		if err != nil {
			return nil, err
		}
		command := protocol.Command{Title: found.summary(), Command: showNodesCommand, Arguments: []protocol.LSPAny{details}}
		lenses = append(lenses, protocol.CodeLens{Range: v.textOf(name).rangeOf(span), Command: command})
	}
	return lenses, nil
}

// ExecuteCommand runs the command of a lens.
func (s *server) ExecuteCommand(_ context.Context, params *protocol.ExecuteCommandParams) (protocol.LSPAny, error) {
	var details string
	if params.Command != showNodesCommand || len(params.Arguments) != 1 || protocol.Unmarshal(params.Arguments[0], &details) != nil {
		return nil, errors.New("the only command is " + showNodesCommand + ", which takes one text")
	}
	s.show(protocol.MessageTypeInfo, details)
	return protocol.LSPAny("null"), nil
}
