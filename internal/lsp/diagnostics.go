package lsp

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/rules"
)

// namedNodes is how many nodes a message names.
const namedNodes = 3

var severities = map[rules.Severity]protocol.DiagnosticSeverity{
	rules.Error:   protocol.DiagnosticSeverityError,
	rules.Warning: protocol.DiagnosticSeverityWarning,
	rules.Note:    protocol.DiagnosticSeverityInformation,
}

// marks are the diagnostics of one text of a file.
type marks struct {
	text        *text
	version     int32
	diagnostics []protocol.Diagnostic
	// lacksDeferred says that the deferred rules did not run.
	lacksDeferred bool
}

func (m *marks) add(finding rules.Finding, locate func(rules.Location) protocol.Location) {
	m.diagnostics = append(m.diagnostics, diagnosticOf(finding, m.text, locate))
}

func diagnosticOf(finding rules.Finding, in *text, locate func(rules.Location) protocol.Location) protocol.Diagnostic {
	lines := []string{finding.Message}
	if len(finding.Nodes) > 0 {
		lines[0] += " (" + humanize.Nodes(finding.Nodes, namedNodes) + ")"
	}
	if finding.Remedy != "" {
		lines = append(lines, finding.Remedy)
	}
	diagnostic := protocol.Diagnostic{
		Range: in.rangeOf(in.spanOfFinding(finding.Location)), Severity: severities[finding.Severity],
		Code: protocol.String(finding.Rule), Source: protocol.NewOptional(programName), Message: protocol.String(strings.Join(lines, "\n")),
	}
	for _, step := range slices.Concat(finding.Flow, finding.Related) {
		if step.File != "" {
			related := protocol.DiagnosticRelatedInformation{Location: locate(step.Location), Message: step.Message}
			diagnostic.RelatedInformation = append(diagnostic.RelatedInformation, related)
		}
	}
	return diagnostic
}

// movedTo returns the diagnostics for a later text of the file. Those above the edited lines stay, those below move
// with their lines, and those on the edited lines go, since they speak of what is no longer there.
func (m *marks) movedTo(later *text) (moved []protocol.Diagnostic) {
	content := func(t *text, number int) string {
		line := t.line(number)
		return t.content[line.Start:line.End]
	}
	before := len(m.text.starts)
	after := len(later.starts)
	above := 0
	for above < min(before, after) && content(m.text, above) == content(later, above) {
		above++
	}
	below := 0
	for above+below < min(before, after) && content(m.text, before-1-below) == content(later, after-1-below) {
		below++
	}
	for _, diagnostic := range m.diagnostics {
		switch at := &diagnostic.Range; {
		case int(at.End.Line) < above:
		case int(at.Start.Line) >= before-below:
			at.Start.Line = uint32(int(at.Start.Line) + after - before)
			at.End.Line = uint32(int(at.End.Line) + after - before)
		default:
			continue
		}
		moved = append(moved, diagnostic)
	}
	return moved
}

// board holds what the editor shows. The protocol has one list for each file, and it comes from two sources.
type board struct {
	mu sync.Mutex
	// live are the findings in the texts of the open files.
	live map[uri.URI]*marks
	// saved is what the latest check of the saved files says, by the files' real addresses.
	saved map[uri.URI]*marks
}

// postLive replaces the findings of an open file. found is nil for a file that has been closed.
func (s *server) postLive(address uri.URI, found *marks) {
	s.board.mu.Lock()
	defer s.board.mu.Unlock()
	now := s.current.Load().documents[address]
	switch {
	case found == nil:
		delete(s.board.live, address)
	case now == nil || now.text != found.text:
		return
	default:
		// What the deferred rules last found stays until they run again, so that it does not flicker.
		if earlier := s.board.live[address]; found.lacksDeferred && earlier != nil {
			for _, diagnostic := range earlier.movedTo(found.text) {
				if isDeferred(fmt.Sprint(diagnostic.Code)) {
					found.diagnostics = append(found.diagnostics, diagnostic)
				}
			}
		}
		s.board.live[address] = found
	}
	s.publish(address)
}

// postSaved replaces all that the check of the saved files says.
func (s *server) postSaved(found map[uri.URI]*marks) {
	s.board.mu.Lock()
	defer s.board.mu.Unlock()
	affected := map[uri.URI]*marks{}
	maps.Copy(affected, s.board.saved)
	maps.Copy(affected, found)
	s.board.saved = found
	for address := range s.board.live {
		if _, isAffected := affected[realURI(address)]; isAffected {
			delete(affected, realURI(address))
			s.publish(address)
		}
	}
	for address := range affected {
		s.publish(address)
	}
}

// publish sends a file's list. The caller holds the board's lock.
func (s *server) publish(address uri.URI) {
	params := &protocol.PublishDiagnosticsParams{URI: address, Diagnostics: []protocol.Diagnostic{}}
	live := s.board.live[address]
	saved := s.board.saved[realURI(address)]
	switch {
	case saved != nil && live != nil:
		params.Diagnostics = append(params.Diagnostics, saved.movedTo(live.text)...)
	case saved != nil:
		params.Diagnostics = append(params.Diagnostics, saved.diagnostics...)
	}
	if live != nil {
		params.Version = protocol.NewOptional(live.version)
		// The check reports a new finding of the source too, and knows the nodes that it reaches.
		fromCheck := params.Diagnostics
		for _, diagnostic := range live.diagnostics {
			isSame := func(other protocol.Diagnostic) bool {
				return other.Code == diagnostic.Code && other.Range.Start == diagnostic.Range.Start
			}
			if !slices.ContainsFunc(fromCheck, isSame) {
				params.Diagnostics = append(params.Diagnostics, diagnostic)
			}
		}
	}
	s.log(s.client.PublishDiagnostics(s.ctx, params))
}

// realURI returns an address without symlinks, as a workspace spells it.
func realURI(address uri.URI) uri.URI {
	if local, err := filepath.EvalSymlinks(address.FsPath()); err == nil {
		return uri.File(local)
	}
	return address
}
