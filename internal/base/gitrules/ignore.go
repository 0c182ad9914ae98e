package gitrules

import (
	"path"
	"slices"
	"strings"
)

// Ignore is the rules of some .gitignore files. It is immutable, and the zero value ignores nothing.
type Ignore struct {
	// FoldCase is git's core.ignoreCase. Set it before adding rules.
	FoldCase bool

	rules []ignoreRule
}

type ignoreRule struct {
	pattern
	negated bool
}

// With adds the text of the file in dir, which is "." at the top. Later rules win over earlier ones.
func (i Ignore) With(dir, text string) Ignore {
	i.rules = slices.Clip(i.rules)
	for _, line := range ruleLines(i.fold(text)) {
		glob, negated := strings.CutPrefix(trimSpaces(line), "!")
		i.rules = append(i.rules, ignoreRule{newPattern(i.fold(dir), glob), negated})
	}
	return i
}

func (i Ignore) fold(text string) string {
	if i.FoldCase {
		return strings.ToLower(text)
	}
	return text
}

// trimSpaces removes the spaces at the end of a line, but for one that a backslash protects.
func trimSpaces(line string) string {
	trimmed := strings.TrimRight(line, " ")
	backslashes := len(trimmed) - len(strings.TrimRight(trimmed, `\`))
	if backslashes%2 == 1 && trimmed != line {
		return trimmed + " "
	}
	return trimmed
}

// Excludes reports whether the last rule that matches a path ignores it. The folders above it do not count.
func (i Ignore) Excludes(name string, isDir bool) bool {
	name = i.fold(name)
	for _, rule := range slices.Backward(i.rules) {
		if rule.matches(name, isDir) {
			return !rule.negated
		}
	}
	return false
}

// Ignores reports whether a path, or a folder above it, is excluded. No rule brings back what lies in an
// excluded folder.
func (i Ignore) Ignores(name string, isDir bool) bool {
	return name != "." && (i.Excludes(name, isDir) || i.Ignores(path.Dir(name), true))
}

// Literals returns the paths of the files that rules without wildcards ignore. A rule that holds in every
// folder gives a path in dir.
func (i Ignore) Literals(dir string) (names []string) {
	for _, rule := range i.rules {
		switch {
		case rule.negated, rule.foldersOnly, strings.ContainsAny(rule.glob, `*?[\`):
		case rule.anchored:
			names = append(names, rule.dir+rule.glob)
		default:
			names = append(names, path.Join(dir, rule.glob))
		}
	}
	return names
}
