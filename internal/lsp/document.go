package lsp

import (
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/compile/parsecache"
	"puppet-impact/internal/puppet/syntax"
)

// document is one version of a file that is open in the editor. It is immutable.
type document struct {
	*text
	uri     uri.URI
	version int32

	// The blobs keep what is parsed of this version. They are made on first use, when the file's name is known.
	exactOnce, lenientOnce sync.Once
	exactBlob, lenientBlob *files.Blob
}

// documents are the open files.
type documents map[uri.URI]*document

// exact returns the text as Puppet would read it.
func (d *document) exact(name string) *files.Blob {
	d.exactOnce.Do(func() { d.exactBlob = &files.Blob{Path: name, Text: d.content} })
	return d.exactBlob
}

// lenient returns the text with a syntax tree even if it has errors, as it mostly has while one types.
// Such a tree must not be compiled.
func (d *document) lenient(name string) *files.Blob {
	d.lenientOnce.Do(func() {
		d.lenientBlob = d.exact(name)
		parser := map[string]*files.Parser[*syntax.File]{".pp": parsecache.PP, ".epp": parsecache.EPP}[path.Ext(name)]
		if parser == nil {
			return
		}
		if _, err := parser.Of(d.lenientBlob); err != nil {
			recovered, _ := syntax.Recover(name, d.content, syntax.DialectOf(name, d.content))
			d.lenientBlob = &files.Blob{Path: name, Text: d.content}
			parser.Set(d.lenientBlob, recovered)
		}
	})
	return d.lenientBlob
}

// with returns the documents with a new version of one.
func (open documents) with(address uri.URI, version int32, content string) documents {
	next := documents{address: {text: newText(content), uri: address, version: version}}
	for other, d := range open {
		if other != address {
			next[other] = d
		}
	}
	return next
}

// DidOpen starts to take a file's text from the editor.
func (s *server) DidOpen(ctx context.Context, params *protocol.DidOpenTextDocumentParams) error {
	opened := params.TextDocument
	if !opened.URI.IsFile() {
		return nil
	}
	current := stateOf(ctx)
	why := current.outdatedBy(opened.URI.FsPath())
	s.lint(s.replace(current.documents.with(opened.URI, opened.Version, opened.Text), why), opened.URI)
	return nil
}

// outdatedBy says what must be read again when a file is opened or closed. Not every editor reports what other programs
// change, so this is the time to notice. A file that has been moved keeps its time, but its folder gets a new one.
func (st *state) outdatedBy(local string) reason {
	// Files get their times from a clock that may lag by a tick.
	const tick = 20 * time.Millisecond
	for _, changed := range []string{local, filepath.Dir(local)} {
		info, err := os.Stat(changed)
		if err != nil {
			return filesChanged
		}
		if info.ModTime().After(st.fleet.created.Add(-tick)) {
			return diskChanged
		}
	}
	return textChanged
}

// DidChange takes a keystroke.
func (s *server) DidChange(ctx context.Context, params *protocol.DidChangeTextDocumentParams) error {
	open := stateOf(ctx).documents
	d := open[params.TextDocument.URI]
	if d == nil {
		return nil
	}
	content := d.content
	for _, event := range params.ContentChanges {
		switch event := event.(type) {
		case *protocol.TextDocumentContentChangeWholeDocument:
			content = event.Text
		case *protocol.TextDocumentContentChangePartial:
			before := newText(content)
			start := before.offset(event.Range.Start)
			content = content[:start] + event.Text + content[max(start, before.offset(event.Range.End)):]
		}
	}
	s.lint(s.replace(open.with(d.uri, params.TextDocument.Version, content), textChanged), d.uri)
	return nil
}

// DidSave finds out what the saved files do to the fleet.
func (s *server) DidSave(ctx context.Context, params *protocol.DidSaveTextDocumentParams) error {
	s.lastProblem.Store("")
	next := s.replace(stateOf(ctx).documents, diskChanged)
	s.lint(next, params.TextDocument.URI)
	s.restart(&s.checking, s.checkSaved)
	return nil
}

// DidClose goes back to the file on disk.
func (s *server) DidClose(ctx context.Context, params *protocol.DidCloseTextDocumentParams) error {
	open := maps.Clone(stateOf(ctx).documents)
	delete(open, params.TextDocument.URI)
	next := s.replace(open, stateOf(ctx).outdatedBy(params.TextDocument.URI.FsPath()))
	s.postLive(params.TextDocument.URI, nil)
	s.lint(next, "")
	return nil
}

// DidChangeWatchedFiles takes in what another program has changed, such as a git checkout.
func (s *server) DidChangeWatchedFiles(ctx context.Context, params *protocol.DidChangeWatchedFilesParams) error {
	matters := func(event protocol.FileEvent) bool {
		// Git and editors write their own files all the time.
		local := filepath.ToSlash(event.URI.FsPath())
		return !strings.Contains(local+"/", "/.git/") && !strings.HasSuffix(local, "~") && path.Ext(local) != ".swp"
	}
	if slices.ContainsFunc(params.Changes, matters) {
		s.lint(s.replace(stateOf(ctx).documents, diskChanged), "")
		s.restart(&s.checking, s.checkSaved)
	}
	return nil
}
