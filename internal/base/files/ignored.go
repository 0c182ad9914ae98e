package files

import (
	"errors"
	"io/fs"
	"path"
	"slices"

	"puppet-impact/internal/base/gitrules"
	"puppet-impact/internal/base/trace"
)

// FirstMissing returns the outermost part of a path of the repo that does not exist, or "".
func (t *Tree) FirstMissing(reads *trace.Set, name string) (missing string) {
	for name, _ = t.Resolve(reads, name); fs.ValidPath(name); name = path.Dir(name) {
		if _, err := t.Stat(reads, name); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		missing = name
	}
	return missing
}

// Withheld reports whether a file is missing because a .gitignore keeps it out of the repo, so that the
// server may well have it. An ignored folder that is here is taken to be complete.
func (t *Tree) Withheld(reads *trace.Set, name string) bool {
	missing := t.FirstMissing(reads, name)
	if missing == "" {
		return false
	}
	rules := t.ignoreRules(reads, path.Dir(missing))
	name, _ = t.Resolve(reads, name)
	return rules.Ignores(name, false) && !rules.Ignores(path.Dir(missing), true)
}

// Ignored reports whether the repo's .gitignore files match a file, whether or not it exists or is tracked.
func (t *Tree) Ignored(reads *trace.Set, name string) bool {
	name, _ = t.Resolve(reads, name)
	return fs.ValidPath(name) && t.ignoreRules(reads, path.Dir(name)).Ignores(name, false)
}

// WithheldNames returns the Withheld files at any depth below a folder that an ignore rule spells out, as
// "data/secrets.yaml" does and "*.bak" does not. They are relative to the folder, and sorted.
func (t *Tree) WithheldNames(reads *trace.Set, dir string) (names []string) {
	dir, _ = t.Resolve(reads, dir)
	if !fs.ValidPath(dir) {
		return nil
	}
	for _, name := range t.ignoreRules(reads, dir).Literals(dir) {
		if rest, inside := Below(name, dir); inside && t.Withheld(reads, name) {
			names = append(names, rest)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// ignoreRules returns the rules of the .gitignore files in a folder of the repo and above it.
func (t *Tree) ignoreRules(reads *trace.Set, dir string) (rules gitrules.Ignore) {
	if dir != "." {
		rules = t.ignoreRules(reads, path.Dir(dir))
	}
	if blob, err := t.Read(reads, trace.Bytes, path.Join(dir, ".gitignore")); err == nil {
		return rules.With(dir, blob.Text)
	}
	return rules
}
