// Package fileserver answers for the file server: it finds the files behind puppet:/// sources.
package fileserver

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/restype"
	"puppet-impact/internal/puppet/environment"
)

// Server serves one revision. It is safe for concurrent use.
type Server struct {
	env *environment.Environment
	// byNode says that the path of some mount depends on who asks.
	byNode  bool
	sources trace.Memo[request, source]
}

type request struct {
	url, node string
	// keepsLinks says that the agent copies a symlink as such, which a File does unless told to follow them.
	keepsLinks bool
}

type source struct {
	files []File
	isDir bool
	err   error
}

// File is one served file.
type File struct {
	// Name is the path below a served directory, or "" when the source is this file itself.
	Name string
	// Path is where it lies, as package files spells it.
	Path string
	// Link is the text of a symlink that the agent copies. What that leads to is not served.
	Link string
}

// Content is what the agent gets for the source parameter of one resource.
type Content struct {
	// Found says that the server has one of the sources, which may be an empty directory.
	Found, IsDir bool
	// Files are sorted by name. The caller must not change them.
	Files []File
	// Foreign are the sources tried first that the server does not answer for: paths on the agent, web
	// addresses, unmapped mounts and unknown values.
	Foreign []value.Value
}

// New returns the file server of an environment.
func New(env *environment.Environment) *Server {
	s := &Server{env: env}
	for _, dir := range env.FileMounts {
		s.byNode = s.byNode || strings.Contains(dir, "%")
	}
	return s
}

// Record adds to a trace all that the agent would fetch for a catalog, and what it would look for in
// vain. It reads no file's content.
func (s *Server) Record(reads *trace.Set, c *catalog.Catalog) {
	for _, r := range c.Resources {
		if r.Kind == catalog.Native {
			s.Fetch(reads, c.Node, r)
			for _, param := range r.Params {
				if Links(r, param) {
					s.Follow(reads, c.Node, param.Value)
				}
			}
		}
	}
}

// Links reports whether a parameter other than source names a served file, which providers such as that
// of java_ks fetch themselves.
func Links(r *catalog.Resource, param catalog.Param) bool {
	url, ok := param.Value.(*value.String)
	return ok && strings.HasPrefix(url.Text, "puppet://") && param.Name != "source" && param.Name != "content" && restype.Core(r.Type) == nil
}

// Follow returns the file that such a parameter names, or nil.
func (s *Server) Follow(reads *trace.Set, node string, link value.Value) *File {
	url, _ := catalog.Text(link)
	if found := s.find(reads, request{url: url, node: node}); found.err == nil && !found.isDir {
		return &found.files[0]
	}
	return nil
}

// UnknownSources returns the causes for which sources of a catalog may be any served file.
func UnknownSources(c *catalog.Catalog) (causes []*value.Cause) {
	for _, r := range c.Resources {
		if r.Kind != catalog.Native {
			continue
		}
		for _, item := range catalog.Items(r.Get("source")) {
			if unknown, ok := item.(*value.Unknown); ok && mayBeServed(unknown) {
				causes = append(causes, unknown.Cause)
			}
		}
	}
	return causes
}

func mayBeServed(source *value.Unknown) bool {
	if source.Parts == nil {
		return true
	}
	start, _ := catalog.Text(source.Parts[0])
	const scheme = "puppet:"
	shared := min(len(start), len(scheme))
	return start[:shared] == scheme[:shared]
}

// Fetch returns what a node gets for a resource: the first source that exists or, with sourceselect
// all, the directories laid over each other. A nil server answers for nothing.
func (s *Server) Fetch(reads *trace.Set, node string, r *catalog.Resource) (content Content) {
	for _, item := range catalog.Items(r.Get("source")) {
		url, _ := catalog.Text(item)
		switch found := s.find(reads, request{url, node, r.Type == "File" && r.Text("links") != "follow"}); {
		case errors.Is(found.err, fs.ErrNotExist):
		case found.err != nil:
			content.Foreign = append(content.Foreign, item)
		case content.Found:
			content.Files = overlay(content.Files, found.files)
		default:
			content.Found = true
			content.IsDir = found.isDir
			content.Files = found.files
			if !found.isDir || r.Text("sourceselect") != "all" {
				return content
			}
		}
	}
	return content
}

// Read returns the content of a served file.
func (s *Server) Read(file File) (string, error) {
	blob, err := s.env.Tree.Read(trace.Untracked, trace.Bytes, file.Path)
	if err != nil {
		return "", err
	}
	return blob.Text, nil
}

func (s *Server) find(reads *trace.Set, asked request) source {
	if s == nil || !strings.HasPrefix(asked.url, "puppet:") {
		return source{err: environment.ErrNotServed}
	}
	if !s.byNode {
		asked.node = ""
	}
	return s.sources.Get(reads, asked, func(reads *trace.Set) source {
		root, err := s.env.FindSource(reads, asked.url, asked.node)
		if err != nil {
			return source{err: err}
		}
		w := walk{tree: s.env.Tree, reads: reads, keepsLinks: asked.keepsLinks, entered: map[string]bool{}}
		w.add("", root)
		slices.SortFunc(w.files, byName)
		return w.source
	})
}

// walk gathers the files of one source.
type walk struct {
	source
	tree       *files.Tree
	reads      *trace.Set
	keepsLinks bool
	// entered holds the directories that symlinks have led to. Each counts once, so the walk ends.
	entered map[string]bool
}

func (w *walk) add(name, at string) {
	place, target := w.tree.Link(w.reads, at)
	if target != "" && w.keepsLinks {
		w.addFile(File{Name: name, Path: place, Link: target}, at)
		return
	}
	// A link that leads out of bounds still has a path, and reading it will say why it cannot be read.
	resolved, _ := w.tree.Resolve(w.reads, at)
	if !w.tree.IsDir(w.reads, at) {
		w.addFile(File{Name: name, Path: resolved}, at)
		return
	}
	w.isDir = true
	if target != "" {
		if w.entered[resolved] {
			return
		}
		w.entered[resolved] = true
	}
	entries, err := w.tree.List(w.reads, at)
	w.err = errors.Join(w.err, err)
	for _, entry := range entries {
		w.add(path.Join(name, entry.Name), path.Join(at, entry.Name))
	}
}

func (w *walk) addFile(file File, at string) {
	for _, spelling := range []string{at, file.Path} {
		w.reads.Add(w.tree.Inputs().ID(trace.Input{Kind: trace.Bytes, Path: spelling}))
	}
	w.files = append(w.files, file)
}

func overlay(upper, lower []File) []File {
	all := slices.Concat(upper, lower)
	slices.SortStableFunc(all, byName)
	return slices.CompactFunc(all, func(a, b File) bool { return a.Name == b.Name })
}

func byName(a, b File) int { return strings.Compare(a.Name, b.Name) }
