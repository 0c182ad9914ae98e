// Package gitrules applies the rules of .gitignore and .gitattributes files as git does.
//
// go-git has packages for both, but they misread ordinary patterns such as "dir/**" and "[!k]", and let a
// rule re-include a file of an ignored folder. Here doublestar does the matching, and tests compare the
// results with git's.
package gitrules

import (
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// pattern is one pattern of a rule file.
type pattern struct {
	// dir is the folder of the rule file, as a prefix: "" or "a/b/".
	dir  string
	glob string
	// anchored says that glob is matched with the path below dir, and not with the last name alone.
	anchored    bool
	foldersOnly bool
}

func newPattern(dir, text string) pattern {
	var p pattern
	if dir != "." {
		p.dir = dir + "/"
	}
	text, p.foldersOnly = strings.CutSuffix(text, "/")
	p.anchored = strings.Contains(text, "/")
	p.glob = toDoublestar(strings.TrimPrefix(text, "/"))
	return p
}

var posixClasses = []string{
	"[:alnum:]", "a-zA-Z0-9", "[:alpha:]", "a-zA-Z", "[:blank:]", " \t", "[:digit:]", "0-9", "[:lower:]", "a-z",
	"[:space:]", " \t-\r", "[:upper:]", "A-Z", "[:xdigit:]", "0-9a-fA-F",
}

// toDoublestar rewrites what the two syntaxes spell differently. Git has no {a,b}. It has classes such as
// [:digit:], and no class matches a slash. Its final /** matches what is inside a folder, but not the folder.
func toDoublestar(glob string) string {
	if strings.ContainsAny(glob, "[{}") {
		escapes := []string{`\\`, `\\`, `\[`, `\[`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`, "[]", `[\]`, "[!]", `[!/\]`, "[!-", `[!/\-`, "[!", "[!/", "[^-", `[!/\-`, "[^", "[!/"}
		glob = strings.NewReplacer(append(escapes, posixClasses...)...).Replace(glob)
	}
	for strings.Contains(glob, "***") {
		glob = strings.ReplaceAll(glob, "***", "**")
	}
	if strings.HasSuffix(glob, "/**") {
		glob += "/*"
	}
	return glob
}

// matches takes a path from the top of the repo.
func (p pattern) matches(name string, isDir bool) bool {
	below, inside := strings.CutPrefix(name, p.dir)
	if !inside || p.foldersOnly && !isDir {
		return false
	}
	if !p.anchored {
		below = path.Base(below)
	}
	// A malformed pattern matches nothing, as in git.
	matched, _ := doublestar.Match(p.glob, below)
	return matched
}

// ruleLines returns the lines of a rule file that are neither empty nor comments.
func ruleLines(text string) (lines []string) {
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		line = strings.TrimRight(line, "\r\n")
		if line != "" && line[0] != '#' {
			lines = append(lines, line)
		}
	}
	return lines
}
