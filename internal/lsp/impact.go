package lsp

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"puppet-impact/internal/change"
	"puppet-impact/internal/project"
	"puppet-impact/internal/source/gitfs"
	"puppet-impact/rules"
)

// settleTime lets a "save all" or a git checkout end before the fleet is compiled.
const settleTime = 100 * time.Millisecond

// checkSaved runs check on the working tree, and marks each line with what it does to the fleet.
func (s *server) checkSaved(ctx context.Context) error {
	if err := pause(ctx, settleTime); err != nil {
		return err
	}
	if s.abilities.refreshesLenses {
		s.background.start(func() { s.log(s.client.CodeLensRefresh(s.ctx)) })
	}
	found, err := s.check(ctx)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	// After a failure nothing is known, so the marks of the last check go too.
	s.postSaved(found)
	if errors.Is(err, gitfs.ErrNoRepo) {
		s.logText("the folder is not in git, so there is nothing to compare a saved file with")
		return nil
	}
	if err != nil {
		return fmt.Errorf("cannot tell what the saved files do to the fleet: %w", err)
	}
	return nil
}

func (s *server) check(ctx context.Context) (map[uri.URI]*marks, error) {
	w, err := project.Compare(s.config.Options, project.Comparison{Base: s.config.Base})
	if err != nil {
		return nil, err
	}
	defer w.Close()
	if len(w.Changes) == 0 {
		return nil, nil
	}
	request := &change.Request{Workspace: w, Selection: s.config.Selection, Workers: s.workers()}
	if !s.config.Options.NoCache {
		request.CacheDir = s.config.Options.CacheDir
	}
	report, err := change.Check(ctx, request)
	if err != nil {
		return nil, err
	}
	for _, note := range report.Notes {
		s.logText(note)
	}
	return marksOf(w, report), nil
}

func marksOf(w *project.Workspace, report *rules.Report) map[uri.URI]*marks {
	texts := map[string]*text{}
	textOf := func(name string) *text {
		if texts[name] == nil {
			texts[name] = savedText(report.Source(name))
		}
		return texts[name]
	}
	addressOf := func(name string) uri.URI { return realURI(uriOf(w, name)) }
	locate := func(at rules.Location) protocol.Location {
		in := textOf(at.File)
		return protocol.Location{URI: addressOf(at.File), Range: in.rangeOf(in.spanOfFinding(at))}
	}
	found := map[uri.URI]*marks{}
	annotations, _ := report.Annotations()
	for _, finding := range annotations {
		// A deleted file has no line to mark.
		if finding.File == "" || textOf(finding.File).content == "" {
			continue
		}
		address := addressOf(finding.File)
		if found[address] == nil {
			found[address] = &marks{text: textOf(finding.File)}
		}
		found[address].add(finding, locate)
	}
	return found
}
