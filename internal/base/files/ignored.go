package files

import (
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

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
	var patterns []gitignore.Pattern
	folders := strings.Split(missing, "/")
	for depth := range folders {
		if blob, err := t.Read(reads, trace.Bytes, path.Join(path.Join(folders[:depth]...), ".gitignore")); err == nil {
			for _, line := range RuleLines(blob.Text) {
				patterns = append(patterns, gitignore.ParsePattern(line, folders[:depth]))
			}
		}
	}
	rules := gitignore.NewMatcher(patterns)
	name, _ = t.Resolve(reads, name)
	return rules.Match(strings.Split(name, "/"), false) && !rules.Match(folders[:len(folders)-1], true)
}

// RuleLines returns the lines of a .gitignore or .gitattributes file that hold rules.
func RuleLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimRight(line, "\r\n"); strings.TrimSpace(line) != "" && line[0] != '#' {
			lines = append(lines, line)
		}
	}
	return lines
}
