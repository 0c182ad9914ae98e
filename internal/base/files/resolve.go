package files

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"puppet-impact/internal/base/trace"
)

// Access lists what a tree may read besides the repo.
type Access struct {
	// Folders are absolute local directories, such as those of the module path.
	Folders []string
	// Mounts give the server's absolute paths a meaning here. The longest match wins.
	Mounts []Mount
}

// Mount maps a path of the server, and all below it, to a path in the repo or an absolute local one,
// which becomes readable by that.
type Mount struct{ From, To string }

// As many links as Linux follows.
const maxLinks = 40

// place is where a path leads.
type place struct {
	path      string
	via       []string
	isDir     bool
	isRegular bool
	link      string
	// target is the text of the symlink that the path itself is.
	target string
	err    error
}

type listing struct {
	entries []fs.DirEntry
	err     error
}

func (t *Tree) resolve(name string) *place {
	var via []string
	for range maxLinks {
		name = t.mounted(path.Clean(name))
		found := t.lstat(name)
		if found.link == "" {
			found.via = via
			return found
		}
		via = append(via, name)
		name = found.link
	}
	return &place{path: name, via: via, err: pathError(name, errors.New("too many levels of symbolic links"))}
}

// lstat looks at a clean path. If a symlink lies on it, link is the path with that one followed. The result is new.
func (t *Tree) lstat(name string) *place {
	root, allowed := t.rootOf(name)
	if !allowed {
		return &place{path: name, err: pathError(name, ErrOutside)}
	}
	if name == root {
		return t.statRoot(name)
	}
	dir := path.Dir(name)
	switch parent := t.parents.Get(trace.Untracked, dir, func(*trace.Set) *place { return t.lstat(dir) }); {
	case parent.link != "":
		return &place{path: name, link: path.Join(parent.link, path.Base(name))}
	case parent.err != nil:
		return &place{path: name, err: pathError(name, parent.err)}
	case !parent.isDir:
		return &place{path: name, err: pathError(name, fs.ErrNotExist)}
	}
	return t.statEntry(dir, name)
}

// statRoot follows symlinks, since the user named this path.
func (t *Tree) statRoot(name string) *place {
	if InRepo(name) {
		return &place{path: name, isDir: true}
	}
	info, err := os.Stat(name)
	if err != nil {
		return &place{path: name, err: pathError(name, err)}
	}
	return &place{path: name, isDir: info.IsDir(), isRegular: info.Mode().IsRegular()}
}

// statEntry answers from the parent's listing. That keeps names case-sensitive on every system, as
// they are on a Puppet server, and makes a miss cost no system call.
func (t *Tree) statEntry(dir, name string) *place {
	siblings := t.list(dir)
	if siblings.err != nil {
		return &place{path: name, err: siblings.err}
	}
	i, ok := slices.BinarySearchFunc(siblings.entries, path.Base(name), func(entry fs.DirEntry, base string) int {
		return strings.Compare(entry.Name(), base)
	})
	if !ok {
		return &place{path: name, err: pathError(name, fs.ErrNotExist)}
	}
	mode := siblings.entries[i].Type()
	if mode&fs.ModeSymlink == 0 {
		return &place{path: name, isDir: mode.IsDir(), isRegular: mode.IsRegular()}
	}
	target, err := fs.ReadLink(t.locate(name))
	if err != nil {
		return &place{path: name, err: pathError(name, err)}
	}
	if isAbs(target) {
		return &place{path: name, link: target, target: target}
	}
	return &place{path: name, link: path.Join(dir, target), target: target}
}

func (t *Tree) list(dir string) listing {
	return t.listings.Get(trace.Untracked, dir, func(*trace.Set) listing {
		entries, err := fs.ReadDir(t.locate(dir))
		if err != nil {
			return listing{err: pathError(dir, err)}
		}
		// Git's own files can hold credentials, and no revision has them.
		isGit := func(entry fs.DirEntry) bool { return entry.Name() == ".git" }
		return listing{entries: slices.DeleteFunc(slices.Clone(entries), isGit)}
	})
}

// locate returns the file system that holds an allowed path, and the path's name in it.
func (t *Tree) locate(name string) (fs.FS, string) {
	if InRepo(name) {
		return t.repo, name
	}
	return os.DirFS(path.Dir(name)), path.Base(name)
}

// rootOf returns the innermost allowed folder that holds a clean path.
func (t *Tree) rootOf(name string) (root string, allowed bool) {
	if InRepo(name) {
		return ".", fs.ValidPath(name)
	}
	consider := func(folder string) {
		if _, inside := Below(name, folder); inside && len(folder) > len(root) {
			root = folder
			allowed = true
		}
	}
	for _, folder := range t.access.Folders {
		consider(folder)
	}
	for _, mount := range t.access.Mounts {
		consider(mount.To)
	}
	return root, allowed
}

func (t *Tree) mounted(name string) string {
	result := name
	longest := 0
	for _, mount := range t.access.Mounts {
		if rest, inside := Below(name, mount.From); inside && len(mount.From) > longest {
			result = path.Join(mount.To, rest)
			longest = len(mount.From)
		}
	}
	return result
}

// Below returns name relative to dir, if it is dir or lies below it. Both must be clean.
func Below(name, dir string) (string, bool) {
	switch {
	case name == dir:
		return ".", true
	case dir == ".":
		return name, InRepo(name)
	}
	rest, startsAlike := strings.CutPrefix(name, strings.TrimSuffix(dir, "/"))
	if !startsAlike || !strings.HasPrefix(rest, "/") {
		return name, false
	}
	return rest[1:], true
}
