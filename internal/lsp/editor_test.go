package lsp

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
	"golang.org/x/tools/txtar"

	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/internal/testing/gittest"
)

// patience only keeps a broken test from hanging.
const patience = 2 * time.Minute

const (
	webFile    = "site/profile/manifests/web.pp"
	dbFile     = "site/profile/manifests/db.pp"
	commonFile = "data/common.yaml"
)

// editor is the client of a server in this process.
type editor struct {
	protocol.Server
	t   testing.TB
	ctx context.Context
	dir string
	// in is the server's input.
	in       io.Writer
	texts    map[string]string
	versions map[string]int32

	mu          sync.Mutex
	diagnostics map[uri.URI]*protocol.PublishDiagnosticsParams
	messages    []string
	// heard has a value once the server has sent something new.
	heard chan struct{}
}

// newRepo commits testdata/repo.txtar, with further names and contents.
func newRepo(t *testing.T, namesAndContents ...string) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	archive, err := txtar.ParseFile("testdata/repo.txtar")
	must(t, err)
	repo := gittest.At(t, dir)
	for _, file := range archive.Files {
		if !strings.HasPrefix(file.Name, "modules/") {
			repo.Write(file.Name, string(file.Data))
		}
	}
	repo.Write(namesAndContents...).Commit()
	for _, file := range archive.Files {
		if strings.HasPrefix(file.Name, "modules/") {
			repo.Write(file.Name, string(file.Data))
		}
	}
	return dir
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// startEditor starts a session, which ends with the test.
func startEditor(t testing.TB, dir string, adjust ...func(*Config)) *editor {
	t.Helper()
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	e := &editor{
		t: t, ctx: t.Context(), dir: dir, in: clientOut, texts: map[string]string{}, versions: map[string]int32{},
		diagnostics: map[uri.URI]*protocol.PublishDiagnosticsParams{}, heard: make(chan struct{}, 1),
	}
	config := Config{Base: "HEAD", Jobs: 2}
	config.Options.Getenv = func(string) string { return "" }
	for _, change := range adjust {
		change(&config)
	}
	ended := make(chan error)
	go func() { ended <- Serve(context.Background(), config, serverIn, serverOut) }()
	conn := jsonrpc2.NewConn(jsonrpc2.NewHeaderStream(pipes{clientIn, clientOut}), jsonrpc2.WithCodec(codec{}))
	conn.Go(context.Background(), e.hear)
	e.Server = protocol.ServerDispatcher(conn)
	t.Cleanup(func() {
		must(t, e.Shutdown(context.Background()))
		must(t, e.Exit(context.Background()))
		must(t, <-ended)
		must(t, clientOut.Close())
		must(t, serverOut.Close())
	})
	params := new(protocol.InitializeParams)
	params.WorkspaceFolders = protocol.NewNullable([]protocol.WorkspaceFolder{{URI: uri.File(dir), Name: "repo"}})
	params.Capabilities.Workspace = &protocol.WorkspaceClientCapabilities{WorkspaceEdit: &protocol.WorkspaceEditClientCapabilities{
		ResourceOperations: []protocol.ResourceOperationKind{protocol.ResourceOperationKindRename},
	}}
	_, err := e.Initialize(e.ctx, params)
	must(t, err)
	must(t, e.Initialized(e.ctx, &protocol.InitializedParams{}))
	return e
}

func (e *editor) hear(_ context.Context, request *jsonrpc2.Request) (_ any, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	switch request.Method() {
	case protocol.MethodTextDocumentPublishDiagnostics:
		params := new(protocol.PublishDiagnosticsParams)
		err = protocol.Unmarshal(request.Params(), params)
		e.diagnostics[params.URI] = params
	case protocol.MethodWindowShowMessage:
		var params protocol.ShowMessageParams
		err = protocol.Unmarshal(request.Params(), &params)
		e.messages = append(e.messages, params.Message)
	}
	select {
	case e.heard <- struct{}{}:
	default:
	}
	return nil, err
}

// await returns once a condition on what the server has sent holds.
func (e *editor) await(what string, isMet func() bool) {
	e.t.Helper()
	timeout := time.NewTimer(patience)
	defer timeout.Stop()
	for {
		e.mu.Lock()
		done := isMet()
		e.mu.Unlock()
		if done {
			return
		}
		select {
		case <-e.heard:
		case <-timeout.C:
			e.mu.Lock()
			defer e.mu.Unlock()
			e.t.Fatalf("no %s; the messages are %q", what, e.messages)
		}
	}
}

func (e *editor) awaitMessage(part string) {
	e.t.Helper()
	e.await("message with "+part, func() bool { return strings.Contains(strings.Join(e.messages, "\n"), part) })
}

// marks waits for the diagnostics of the latest version of a file that have some texts, and returns them one a line.
func (e *editor) marks(name string, parts ...string) (listed string) {
	e.t.Helper()
	e.await(fmt.Sprintf("diagnostics of %s with %q", name, parts), func() bool {
		params := e.diagnostics[e.uri(name)]
		if params == nil {
			return false
		}
		listed = ""
		for _, d := range params.Diagnostics {
			listed += fmt.Sprintf("%d:%d %v %v\n", d.Range.Start.Line+1, d.Range.Start.Character, d.Code, d.Message)
		}
		version, _ := params.Version.Get()
		return version == e.versions[name] && !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(listed, part) })
	})
	return listed
}

func (e *editor) uri(name string) uri.URI { return uri.File(filepath.Join(e.dir, name)) }

func (e *editor) nameOf(address uri.URI) string {
	name, err := filepath.Rel(e.dir, address.FsPath())
	must(e.t, err)
	return filepath.ToSlash(name)
}

func (e *editor) id(name string) protocol.TextDocumentIdentifier {
	return protocol.TextDocumentIdentifier{URI: e.uri(name)}
}

// read returns a file as an editor shows it.
func (e *editor) read(name string) string {
	if content, isOpen := e.texts[name]; isOpen {
		return content
	}
	data, err := os.ReadFile(filepath.Join(e.dir, name))
	must(e.t, err)
	return strings.TrimPrefix(string(data), byteOrderMark)
}

// set opens a file with a text, or changes it to that.
func (e *editor) set(name, content string) {
	e.texts[name] = content
	e.versions[name]++
	if e.versions[name] == 1 {
		item := protocol.TextDocumentItem{URI: e.uri(name), Version: 1, Text: content}
		must(e.t, e.DidOpen(e.ctx, &protocol.DidOpenTextDocumentParams{TextDocument: item}))
		return
	}
	must(e.t, e.DidChange(e.ctx, &protocol.DidChangeTextDocumentParams{
		TextDocument:   protocol.VersionedTextDocumentIdentifier{TextDocumentIdentifier: e.id(name), Version: e.versions[name]},
		ContentChanges: []protocol.TextDocumentContentChangeEvent{&protocol.TextDocumentContentChangeWholeDocument{Text: content}},
	}))
}

func (e *editor) replace(name, old, replacement string) {
	e.t.Helper()
	if !strings.Contains(e.read(name), old) {
		e.t.Fatalf("%s has no %q", name, old)
	}
	e.set(name, strings.Replace(e.read(name), old, replacement, 1))
}

func (e *editor) save(name string) {
	must(e.t, os.WriteFile(filepath.Join(e.dir, name), []byte(e.texts[name]), 0o600))
	must(e.t, e.DidSave(e.ctx, &protocol.DidSaveTextDocumentParams{TextDocument: e.id(name)}))
}

// at returns the position of the "‸" in a piece of a file.
func (e *editor) at(name, marked string) protocol.TextDocumentPositionParams {
	e.t.Helper()
	before, after, _ := strings.Cut(marked, "‸")
	start := strings.Index(e.read(name), before+after)
	if start < 0 {
		e.t.Fatalf("%s has no %q", name, before+after)
	}
	return protocol.TextDocumentPositionParams{TextDocument: e.id(name), Position: newText(e.read(name)).position(start + len(before))}
}

func spanOf(in *text, r protocol.Range) syntax.Span {
	return syntax.Span{Start: in.offset(r.Start), End: in.offset(r.End)}
}

// spell returns each location as "file:line text".
func (e *editor) spell(locations []protocol.Location) (list []string) {
	for _, l := range locations {
		name := e.nameOf(l.URI)
		in := newText(e.read(name))
		span := spanOf(in, l.Range)
		list = append(list, strings.TrimSpace(fmt.Sprintf("%s:%d %s", filepath.Base(name), l.Range.Start.Line+1, in.content[span.Start:span.End])))
	}
	return list
}

func applied(content string, edits []protocol.TextEdit) string {
	in := newText(content)
	for _, edit := range slices.Backward(edits) {
		span := spanOf(in, edit.Range)
		content = content[:span.Start] + edit.NewText + content[span.End:]
	}
	return content
}

// apply makes a workspace edit on the disk.
func (e *editor) apply(edit *protocol.WorkspaceEdit) {
	for _, change := range edit.DocumentChanges {
		switch change := change.(type) {
		case *protocol.TextDocumentEdit:
			var edits []protocol.TextEdit
			for _, element := range change.Edits {
				edits = append(edits, *element.(*protocol.TextEdit))
			}
			name := e.nameOf(change.TextDocument.URI)
			e.set(name, applied(e.read(name), edits))
			must(e.t, os.WriteFile(filepath.Join(e.dir, name), []byte(e.texts[name]), 0o600))
		case *protocol.RenameFile:
			must(e.t, os.MkdirAll(filepath.Dir(change.NewURI.FsPath()), 0o700))
			must(e.t, os.Rename(change.OldURI.FsPath(), change.NewURI.FsPath()))
		}
	}
}

func expectParts(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("want %q in:\n%s", part, got)
		}
	}
}
