package environment

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"puppet-impact/internal/base/caching"
	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
)

// ErrNotServed is the error for a source that the environment's server does not supply: a path on the
// agent, an HTTP address, or a mount that nobody mapped.
var ErrNotServed = errors.New("not served from the repo, a module or a mapped mount")

// ErrLacking is the error for a file of a module that the server may have and this machine lacks.
var ErrLacking = errors.New("its module is not installed here")

// FindFile returns the path for an argument of file() or find_file(): "module/name" in the module's
// files, or an absolute path. The error is fs.ErrNotExist if the server would not find it either. After
// any other, such as files.ErrOutside or ErrLacking, the answer is unknown.
func (e *Environment) FindFile(reads *trace.Set, reference string) (string, error) {
	return e.find(reads, "files", reference)
}

// FindTemplate is FindFile for template() and epp(). The caller adds ".epp" where Puppet does.
func (e *Environment) FindTemplate(reads *trace.Set, reference string) (string, error) {
	return e.find(reads, "templates", reference)
}

type fileKey struct{ folder, reference string }

type foundFile struct {
	path string
	err  error
}

func (e *Environment) find(reads *trace.Set, folder, reference string) (string, error) {
	if !caching.On() {
		return e.search(reads, folder, reference)
	}
	found := e.files.Get(reads, fileKey{folder, reference}, func(reads *trace.Set) foundFile {
		path, err := e.search(reads, folder, reference)
		return foundFile{path, err}
	})
	return found.path, found.err
}

func (e *Environment) search(reads *trace.Set, folder, reference string) (string, error) {
	if !files.InRepo(reference) {
		return e.existing(reads, reference)
	}
	if !strings.Contains(reference, "/") {
		return "", fs.ErrNotExist
	}
	return e.inModule(reads, folder, reference)
}

func (e *Environment) inModule(reads *trace.Set, folder, reference string) (string, error) {
	name, rest := splitFirst(reference)
	if module := e.Module(reads, name); module != nil {
		return e.existing(reads, module.File(folder, rest))
	}
	if e.Lacks(reads, name) {
		return "", ErrLacking
	}
	return "", fs.ErrNotExist
}

func (e *Environment) existing(reads *trace.Set, name string) (string, error) {
	switch _, err := e.Tree.Stat(reads, name); {
	case err == nil:
		return name, nil
	case errors.Is(err, fs.ErrNotExist) && e.Tree.Withheld(reads, name):
		return "", fmt.Errorf("git ignores it, so it is %w", files.ErrOutside)
	default:
		return "", err
	}
}

// FindSource returns the file or folder behind a puppet: URL when the given node asks for it. The
// errors are those of FindFile, and ErrNotServed.
func (e *Environment) FindSource(reads *trace.Set, source, certname string) (string, error) {
	address, isPuppet := strings.CutPrefix(source, "puppet:")
	if !isPuppet {
		return "", ErrNotServed
	}
	if withServer, ok := strings.CutPrefix(address, "//"); ok {
		_, address = splitFirst(withServer)
	}
	address, _, _ = strings.Cut(address, "?")
	if decoded, err := url.PathUnescape(address); err == nil {
		address = decoded
	}
	if slices.Contains(strings.Split(address, "/"), "..") {
		return "", fmt.Errorf("a server refuses .. in a source: %w", fs.ErrNotExist)
	}
	mount, rest := splitFirst(strings.TrimLeft(address, "/"))
	if dir, mapped := e.FileMounts[mount]; mapped {
		return e.existing(reads, path.Join(forNode(dir, certname), rest))
	}
	switch mount {
	case "modules":
		return e.inModule(reads, "files", rest)
	case "scripts", "tasks":
		return e.inModule(reads, mount, rest)
	}
	return "", ErrNotServed
}

// forNode fills in the placeholders that fileserver.conf allows in the path of a mount.
func forNode(dir, certname string) string {
	if !strings.Contains(dir, "%") {
		return dir
	}
	host, domain, _ := strings.Cut(certname, ".")
	return strings.NewReplacer("%%", "%", "%H", certname, "%h", host, "%d", domain).Replace(dir)
}

func splitFirst(name string) (first, rest string) {
	first, rest, _ = strings.Cut(name, "/")
	return first, rest
}

// ServerPath returns the absolute path that code sees for a file, as find_file() gives it. A file of the
// repo lies in the server's folder for this environment, which a workspace maps back to the repo.
func (e *Environment) ServerPath(name string) string {
	if !files.InRepo(name) {
		return name
	}
	within, err := filepath.Rel(cmp.Or(e.Root, "."), name)
	if err != nil {
		within = name
	}
	return path.Join(ServerCodeDir, "environments", e.Name, filepath.ToSlash(within))
}
