package gitfs

import (
	"io/fs"
	"path"
	"path/filepath"

	"puppet-impact/internal/base/gitrules"
)

// folder is a directory of the working tree, with the ignore patterns and attributes that hold in it.
type folder struct {
	path  string
	local string
	// ignored says that the folder, or one above it, is ignored.
	ignored    bool
	ignore     gitrules.Ignore
	attributes gitrules.Attributes
	// overrides is the text of .git/info/attributes, which wins over every other file.
	overrides string
}

func (r *Repo) topFolder() folder {
	top := folder{path: ".", local: r.Dir, overrides: readRules(filepath.Join(r.commonDir, "info", "attributes"))}
	top.ignore = gitrules.Ignore{FoldCase: r.config.ignoreCase}.
		With(".", readRules(under(r.Dir, r.config.excludesFile))).
		With(".", readRules(filepath.Join(r.commonDir, "info", "exclude")))
	top.attributes = top.attributes.With(".", readRules(under(r.Dir, r.config.attributesFile)))
	return top
}

// withRules adds the rules of the folder's own files.
func (f folder) withRules(items []fs.DirEntry) folder {
	for _, item := range items {
		switch name := item.Name(); {
		case !item.Type().IsRegular():
		case name == ".gitignore":
			f.ignore = f.ignore.With(f.path, readRules(filepath.Join(f.local, name)))
		case name == ".gitattributes":
			f.attributes = f.attributes.With(f.path, readRules(filepath.Join(f.local, name)))
		}
	}
	return f
}

func (f folder) enter(item fs.DirEntry) folder {
	f.ignored = f.ignores(item)
	f.path = path.Join(f.path, item.Name())
	f.local = filepath.Join(f.local, item.Name())
	return f
}

func (f folder) ignores(item fs.DirEntry) bool {
	return f.ignored || f.ignore.Excludes(path.Join(f.path, item.Name()), item.IsDir())
}

// attributesOf takes the name of a file in the folder.
func (f folder) attributesOf(name string) map[string]string {
	return f.attributes.With(".", f.overrides).Of(path.Join(f.path, name))
}

// readRules returns "" for a file that cannot be read, which git too only warns of.
func readRules(file string) string {
	text, _ := readOptional(file)
	return text
}
