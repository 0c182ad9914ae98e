// Package served answers for the file server: it finds the files behind puppet:/// sources.
package served

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/restype"
	"puppet-impact/internal/environment"
	"puppet-impact/internal/files"
	"puppet-impact/internal/trace"
	"puppet-impact/internal/value"
)

// Server serves one revision. It is safe for concurrent use.
type Server struct {
	env *environment.Environment
	// byNode says that the path of some mount depends on who asks.
	byNode  bool
	sources trace.Memo[request, source]
}

type request struct{ url, node string }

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
	if found := s.find(reads, node, url); found.err == nil && !found.isDir {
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
		switch found := s.find(reads, node, url); {
		case errors.Is(found.err, fs.ErrNotExist):
		case found.err != nil:
			content.Foreign = append(content.Foreign, item)
		case content.Found:
			content.Files = overlay(content.Files, found.files)
		default:
			content.Found, content.IsDir, content.Files = true, found.isDir, found.files
			if !found.isDir || r.Text("sourceselect") != "all" {
				return content
			}
		}
	}
	return content
}

// Read returns the content of a served file.
func (s *Server) Read(file File) (string, error) {
	blob, err := s.env.Tree.Read(nil, trace.Bytes, file.Path)
	if err != nil {
		return "", err
	}
	return blob.Text, nil
}

func (s *Server) find(reads *trace.Set, node, url string) source {
	if s == nil || !strings.HasPrefix(url, "puppet:") {
		return source{err: environment.ErrNotServed}
	}
	if !s.byNode {
		node = ""
	}
	return s.sources.Get(reads, request{url, node}, func(reads *trace.Set) source {
		root, err := s.env.FindSource(reads, url, node)
		if err != nil {
			return source{err: err}
		}
		if !s.env.Tree.IsDir(reads, root) {
			return source{files: []File{s.file(reads, "", root)}}
		}
		paths, err := s.env.Tree.Walk(reads, root)
		found := source{isDir: true, err: err}
		for _, path := range paths {
			name, _ := files.Below(path, root)
			found.files = append(found.files, s.file(reads, name, path))
		}
		slices.SortFunc(found.files, byName)
		return found
	})
}

func (s *Server) file(reads *trace.Set, name, path string) File {
	// A link that leads out of bounds still has a path, and reading it will say why it cannot be read.
	resolved, _ := s.env.Tree.Resolve(reads, path)
	for _, spelling := range []string{path, resolved} {
		reads.Add(s.env.Tree.Inputs().ID(trace.Input{Kind: trace.Bytes, Path: spelling}))
	}
	return File{Name: name, Path: resolved}
}

func overlay(upper, lower []File) []File {
	all := slices.Concat(upper, lower)
	slices.SortStableFunc(all, byName)
	return slices.CompactFunc(all, func(a, b File) bool { return a.Name == b.Name })
}

func byName(a, b File) int { return strings.Compare(a.Name, b.Name) }
