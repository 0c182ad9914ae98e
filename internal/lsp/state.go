package lsp

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"puppet-impact/hierasim"
	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/project"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/syntax"
)

// state is the session between two notifications. It is immutable, and works out its views on first use.
type state struct {
	documents documents
	checkout  *checkout
	fleet     *savedFleet
	// exact is the repo as Puppet would read it. In lenient, the open files that do not parse have trees too.
	exact, lenient func() (*view, error)
	// ctx is done once a newer state has taken the place of this one.
	ctx    context.Context
	cancel context.CancelFunc
}

// reason says how much of a state is out of date. Each includes those before it.
type reason uint8

const (
	textChanged reason = iota
	// filesChanged is for a file that is opened or closed, and is not on the disk.
	filesChanged
	diskChanged
)

// A checkout remembers each path that was asked for, and a store each text that was read from the disk. To keep
// memory flat, they are replaced after so many uses.
const (
	editsPerCheckout  = 1000
	checkoutsPerStore = 100
)

// replace makes a new state the current one.
func (s *server) replace(open documents, why reason) *state {
	previous := s.current.Load()
	s.edits++
	var disk *checkout
	var nodes *savedFleet
	if previous != nil {
		disk = previous.checkout
		nodes = previous.fleet
		previous.cancel()
	}
	if why >= filesChanged || s.edits > editsPerCheckout {
		s.edits = 0
		s.reloads++
		if s.reloads > checkoutsPerStore {
			s.reloads = 0
			s.store = new(files.Store)
		}
		disk.release()
		disk = s.newCheckout(open, s.store)
	}
	if why >= diskChanged {
		nodes.release()
		nodes = s.newSavedFleet(s.store)
	}
	next := newState(open, disk)
	next.fleet = nodes
	next.ctx, next.cancel = context.WithCancel(s.ctx)
	s.current.Store(next)
	return next
}

func newState(open documents, disk *checkout) *state {
	st := &state{documents: open, checkout: disk}
	st.exact = sync.OnceValues(func() (*view, error) { return st.newView((*document).exact) })
	st.lenient = sync.OnceValues(func() (*view, error) { return st.newView((*document).lenient) })
	return st
}

// checkout is the working tree, as far as it has been read.
type checkout struct {
	open   func() (*tree, error)
	cancel context.CancelFunc
}

// tree is a checkout that is open.
type tree struct {
	*project.Workspace
	// saved is the index without the unsaved texts.
	saved    *index.Index
	nameList func() *nameList
}

func (s *server) newCheckout(open documents, store *files.Store) *checkout {
	ctx, cancel := context.WithCancel(s.ctx)
	var addresses []uri.URI
	for address := range open {
		addresses = append(addresses, address)
	}
	return &checkout{cancel: cancel, open: sync.OnceValues(func() (*tree, error) {
		w, err := s.openWorkspace(ctx, store, placeholders(addresses))
		if err != nil {
			return nil, err
		}
		t := &tree{Workspace: w, saved: index.New(w.Head.Environment, w.Head.Compiler)}
		t.saved.Top = w.Top
		t.nameList = sync.OnceValue(func() *nameList { return newNameList(t.saved) })
		return t, nil
	})}
}

// placeholders returns an empty text for each file that has never been saved, since a view can only replace a file.
func placeholders(addresses []uri.URI) map[string]string {
	texts := map[string]string{}
	for _, address := range addresses {
		if _, err := os.Lstat(address.FsPath()); errors.Is(err, fs.ErrNotExist) {
			texts[address.FsPath()] = ""
		}
	}
	return texts
}

// openWorkspace opens the working tree as lint does, until ctx is done.
func (s *server) openWorkspace(ctx context.Context, store *files.Store, unsaved map[string]string) (*project.Workspace, error) {
	options := s.config.Options
	options.Targets = []string{"."}
	options.Store = store
	options.Unsaved = unsaved
	w, err := project.Open(options, project.Revision{})
	if err != nil {
		return nil, err
	}
	s.background.start(func() {
		<-ctx.Done()
		s.log(w.Close())
	})
	return w, nil
}

// release closes a checkout, which may be nil. Requests that still use it can go on, since they read from the disk.
func (c *checkout) release() {
	if c != nil {
		c.cancel()
	}
}

// nameOf returns the path by which the index knows a local file.
func (t *tree) nameOf(address uri.URI) string {
	local := address.FsPath()
	name := t.Path(local)
	if !files.InRepo(name) {
		// A module from the cache counts as lying where r10k would install it.
		for _, module := range t.Head.Environment.Modules(trace.Untracked) {
			dir := filepath.ToSlash(t.Head.LocalPath(module.Path))
			if rest, inside := files.Below(name, dir); inside && dir != "" {
				name = path.Join(module.Path, rest)
				break
			}
		}
	}
	resolved, _ := t.Head.Environment.Tree.Resolve(trace.Untracked, name) // what is outside keeps its name
	return resolved
}

// uriOf returns the address of a file of a workspace. It need not exist.
func uriOf(w *project.Workspace, name string) uri.URI {
	if local := w.Head.LocalPath(name); local != "" {
		return uri.File(local)
	}
	return uri.File(filepath.Join(w.Dir, name))
}

// view is the repo with the texts that are in the editor.
type view struct {
	*index.Index
	tree *tree
	side *project.Side
	// open holds the documents by their names in the index.
	open  map[string]*document
	names map[uri.URI]string
	texts trace.Memo[string, *text]
}

func (st *state) newView(blobOf func(*document, string) *files.Blob) (*view, error) {
	t, err := st.checkout.open()
	if err != nil {
		return nil, err
	}
	v := &view{tree: t, open: map[string]*document{}, names: map[uri.URI]string{}}
	blobs := map[string]*files.Blob{}
	for address, d := range st.documents {
		name := t.nameOf(address)
		v.open[name] = d
		v.names[address] = name
		blobs[name] = blobOf(d, name)
	}
	v.side = t.Head.Edited(blobs)
	v.Index = t.saved.Edited(v.side.Environment, v.side.Compiler)
	if !slices.ContainsFunc(slices.Collect(maps.Keys(blobs)), v.placesData) {
		v.TakePlacements(t.saved)
	}
	return v, nil
}

// placesData reports whether a file has a say in which files are Hiera data.
func (v *view) placesData(name string) bool {
	return path.Base(name) == hierasim.ConfigName || name == v.Env.GlobalHiera || name == v.Env.ConfPath()
}

func (v *view) nameOf(address uri.URI) string {
	if name, isOpen := v.names[address]; isOpen {
		return name
	}
	return v.tree.nameOf(address)
}

func (v *view) uriOf(name string) uri.URI {
	if d := v.open[name]; d != nil {
		return d.uri
	}
	return uriOf(v.tree.Workspace, name)
}

func (v *view) textOf(name string) *text {
	if d := v.open[name]; d != nil {
		return d.text
	}
	return v.texts.Get(trace.Untracked, name, func(*trace.Set) *text { return savedText(v.Text(name)) })
}

// place is a part of a file of a view.
type place struct {
	file string
	span syntax.Span
}

func (v *view) locationOf(p place) protocol.Location {
	return protocol.Location{URI: v.uriOf(p.file), Range: v.textOf(p.file).rangeOf(p.span)}
}

// cursor is the position that a request is about.
type cursor struct {
	*view
	file   string
	offset int
}

// cursorAt returns a position in the lenient view of a state.
func (st *state) cursorAt(params protocol.TextDocumentPositionParams) (cursor, error) {
	v, err := st.lenient()
	if err != nil {
		return cursor{}, err
	}
	name := v.nameOf(params.TextDocument.URI)
	return cursor{view: v, file: name, offset: v.textOf(name).offset(params.Position)}, nil
}
