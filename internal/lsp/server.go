// Package lsp is the language server.
//
// Notifications are handled in order, and do no more than replace the current [state], which is immutable. A request
// takes the state of the moment at which it arrived, and is answered on a goroutine of its own. Work that no request
// waits for runs as a [job], which a newer one cancels. So nothing slow stands between two keystrokes.
//
// What is known is kept for three spans of time:
//
//   - a [view] is the repo with the unsaved texts, and lasts until the next keystroke;
//   - a [checkout] is what has been read from the disk, and lasts until a file changes, or a new one is opened;
//   - a [savedFleet] is the nodes and what each reads, and lasts until a file changes on the disk.
//
// Syntax trees outlast all three, in a files.Store.
package lsp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/parallel"
	"puppet-impact/internal/change"
	"puppet-impact/internal/project"
)

const programName = "puppet-impact"

// Config is what the command line says.
type Config struct {
	// Options.Dir, if empty, becomes the folder that the editor names.
	Options project.Options
	// Base is what a saved edit is compared with, as in project.Comparison.
	Base      string
	Selection change.Selection
	// Jobs is the number of cores to use.
	Jobs    int
	Version string
}

// ErrNoShutdown is the error for an editor that said "exit" without "shutdown". The protocol wants the exit status 1 then.
var ErrNoShutdown = errors.New("the editor ended the server without a shutdown request")

// server is one session with an editor.
type server struct {
	protocol.UnimplementedServer
	// ctx is done when the session ends, and end ends it.
	ctx    context.Context
	end    context.CancelCauseFunc
	client protocol.Client

	// config and abilities do not change once the session is initialized.
	config    Config
	abilities abilities
	// current is nil until then.
	current    atomic.Pointer[state]
	isShutDown atomic.Bool

	// Only the handlers of notifications use these, and they run one at a time.
	store *files.Store
	// reloads counts the checkouts that have used store, and edits the keystrokes since the last checkout.
	reloads, edits                      int
	lintingEdited, lintingAll, checking job

	background background
	board      board
	// lastProblem is the latest message of reportProblem.
	lastProblem atomic.Value
}

// abilities are the optional parts of the protocol that the editor has.
type abilities struct{ watchesFiles, refreshesLenses, renamesFiles, takesDocumentChanges bool }

// Serve runs a session until the editor ends it or closes in.
func Serve(ctx context.Context, config Config, in io.Reader, out io.Writer) error {
	s := &server{config: config, store: new(files.Store), board: board{live: map[uri.URI]*marks{}}}
	s.ctx, s.end = context.WithCancelCause(ctx)
	conn := jsonrpc2.NewConn(newStream(in, out, s.reportProblem), jsonrpc2.WithCodec(codec{}))
	s.client = protocol.ClientDispatcher(conn)
	conn.Go(s.ctx, s.schedule(protocol.CancelHandler(protocol.ServerHandler(s, jsonrpc2.MethodNotFoundHandler))))
	select {
	case <-conn.Done():
		s.end(conn.Err())
	case <-s.ctx.Done():
	}
	s.background.wait()
	if err := context.Cause(s.ctx); !errors.Is(err, context.Canceled) && !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// stateKey is the key under which the context of a request holds its state.
type stateKey struct{}

func stateOf(ctx context.Context) *state { return ctx.Value(stateKey{}).(*state) }

// schedule keeps notifications in order, lets requests run beside them, and keeps a failure of either from ending the session.
func (s *server) schedule(next jsonrpc2.Handler) jsonrpc2.Handler {
	return func(ctx context.Context, request *jsonrpc2.Request) (result any, err error) {
		current := s.current.Load()
		switch method := request.Method(); {
		case method == protocol.MethodExit, method == protocol.MethodInitialize && current == nil:
		case current == nil:
			return refuse(request, jsonrpc2.ServerNotInitialized, "the session is not initialized")
		case method == protocol.MethodInitialize || s.isShutDown.Load():
			return refuse(request, jsonrpc2.InvalidRequest, "the session has been initialized or shut down already")
		case request.IsCall() && method != protocol.MethodShutdown:
			jsonrpc2.Async(ctx)
		}
		err = parallel.Guard(func() (err error) {
			// The library reuses ctx for later messages, so no context may be derived from it.
			result, err = next(context.WithValue(s.ctx, stateKey{}, current), request)
			return err
		})
		switch {
		case !request.IsCall():
			s.reportProblem(err)
			return nil, nil
		case errors.Is(err, context.Canceled) && current != s.current.Load():
			return nil, protocol.ErrContentModified
		case errors.Is(err, context.Canceled):
			return nil, protocol.ErrRequestCancelled
		}
		return result, err
	}
}

// refuse answers a request with an error, and drops a notification.
func refuse(request *jsonrpc2.Request, code jsonrpc2.Code, message string) (any, error) {
	if !request.IsCall() {
		return nil, nil
	}
	return nil, jsonrpc2.NewError(code, message)
}

// Initialize says what the server can do. It reads nothing yet.
func (s *server) Initialize(_ context.Context, params *protocol.InitializeParams) (*protocol.InitializeResult, error) {
	if s.config.Options.Dir == "" {
		s.config.Options.Dir = rootOf(params)
	}
	s.abilities = abilitiesOf(params.Capabilities.Workspace)
	s.replace(nil, diskChanged)
	yes := protocol.Boolean(true)
	return &protocol.InitializeResult{
		ServerInfo: protocol.ServerInfo{Name: programName, Version: protocol.NewOptional(s.config.Version)},
		Capabilities: protocol.ServerCapabilities{
			PositionEncoding: protocol.PositionEncodingKindUTF16,
			// With whole texts, a message that is refused for its size cannot make later ones wrong.
			TextDocumentSync:           &protocol.TextDocumentSyncOptions{OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindFull), Save: yes},
			CompletionProvider:         &protocol.CompletionOptions{TriggerCharacters: []string{"$", ":", "'", "/"}},
			HoverProvider:              yes,
			DefinitionProvider:         yes,
			ReferencesProvider:         yes,
			DocumentSymbolProvider:     yes,
			WorkspaceSymbolProvider:    yes,
			CodeActionProvider:         yes,
			CodeLensProvider:           &protocol.CodeLensOptions{},
			DocumentFormattingProvider: yes,
			RenameProvider:             &protocol.RenameOptions{PrepareProvider: new(true)},
			ExecuteCommandProvider:     protocol.ExecuteCommandOptions{Commands: []string{showNodesCommand}},
		},
	}, nil
}

// rootOf returns the editor's first folder, or "" if it has none.
func rootOf(params *protocol.InitializeParams) string {
	if folders, _ := params.WorkspaceFolders.Get(); len(folders) > 0 && folders[0].URI.IsFile() {
		return folders[0].URI.FsPath()
	}
	if root := params.RootURI; root != nil && root.IsFile() { //nolint:staticcheck // older editors send nothing else
		return root.FsPath()
	}
	return ""
}

func abilitiesOf(workspace *protocol.WorkspaceClientCapabilities) (a abilities) {
	if workspace == nil {
		return a
	}
	isSet := func(flag *bool) bool { return flag != nil && *flag }
	a.watchesFiles = workspace.DidChangeWatchedFiles != nil && isSet(workspace.DidChangeWatchedFiles.DynamicRegistration)
	a.refreshesLenses = workspace.CodeLens != nil && isSet(workspace.CodeLens.RefreshSupport)
	if edit := workspace.WorkspaceEdit; edit != nil {
		a.renamesFiles = slices.Contains(edit.ResourceOperations, protocol.ResourceOperationKindRename)
		a.takesDocumentChanges = isSet(edit.DocumentChanges) || a.renamesFiles
	}
	return a
}

// Initialized asks the editor to report the files that other programs change.
func (s *server) Initialized(context.Context, *protocol.InitializedParams) error {
	if !s.abilities.watchesFiles {
		return nil
	}
	watchers := []protocol.FileSystemWatcher{{GlobPattern: protocol.Pattern("**/*")}}
	options, err := protocol.Marshal(protocol.DidChangeWatchedFilesRegistrationOptions{Watchers: watchers})
	if err != nil {
		return err
	}
	registration := protocol.Registration{ID: "files", Method: protocol.MethodWorkspaceDidChangeWatchedFiles, RegisterOptions: options}
	s.background.start(func() {
		s.log(s.client.RegisterCapability(s.ctx, &protocol.RegistrationParams{Registrations: []protocol.Registration{registration}}))
	})
	return nil
}

// Shutdown stops the work in the background.
func (s *server) Shutdown(context.Context) error {
	s.isShutDown.Store(true)
	s.lintingEdited.stop()
	s.lintingAll.stop()
	s.checking.stop()
	return nil
}

// Exit ends the session.
func (s *server) Exit(context.Context) error {
	if !s.isShutDown.Load() {
		s.end(ErrNoShutdown)
	}
	s.end(nil)
	return nil
}

// reportProblem shows an error to the user, but not again at each keystroke. It ignores nil and a cancellation.
func (s *server) reportProblem(err error) {
	if err == nil || errors.Is(err, context.Canceled) || s.lastProblem.Swap(err.Error()) == err.Error() {
		return
	}
	s.show(protocol.MessageTypeError, err.Error())
}

func (s *server) show(kind protocol.MessageType, message string) {
	// A failure to write ends the session.
	_ = s.client.ShowMessage(s.ctx, &protocol.ShowMessageParams{Type: kind, Message: fmt.Sprintf("%s: %s", programName, message)})
}

// log writes an error to the editor's log. It ignores nil and a cancellation.
func (s *server) log(err error) {
	if err != nil && !errors.Is(err, context.Canceled) {
		s.logText(err.Error())
	}
}

func (s *server) logText(message string) {
	// A failure to write ends the session.
	_ = s.client.LogMessage(s.ctx, &protocol.LogMessageParams{Type: protocol.MessageTypeInfo, Message: message})
}
