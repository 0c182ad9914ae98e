package settings

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"puppet-impact/internal/base/value"
)

// Scalar returns text as YAML that reads back as that text, also inside brackets.
func Scalar(text string) string {
	isPlain := consistsOf(text, "_./-:") && !strings.HasSuffix(text, ":") && !strings.ContainsAny(text[:1], "-:")
	if isPlain && !strings.EqualFold(text, "null") {
		return text
	}
	return strconv.Quote(text)
}

// SpellPath returns a path of the repo as a settings file in the folder dir writes it.
func SpellPath(dir, name string) string {
	// Both are relative to the top of the repo, so there is no error.
	relative, _ := filepath.Rel(dir, name)
	return Scalar(filepath.ToSlash(relative))
}

// Lines returns entries as the lines of a settings file. Entries of one section share its heading, and
// of two with the same key the first is kept.
func Lines(entries ...value.Setting) []string {
	var paths [][]string
	for _, entry := range entries {
		keys := strings.FieldsFunc(entry.Section, func(r rune) bool { return r == '.' })
		paths = append(paths, append(keys, Scalar(entry.Key), entry.Value))
	}
	return nestedLines(paths, "")
}

// nestedLines writes paths, each of which is one or more keys and then a value.
func nestedLines(paths [][]string, indent string) (lines []string) {
	var written []string
	for _, first := range paths {
		key := first[0]
		if slices.Contains(written, key) {
			continue
		}
		written = append(written, key)
		if len(first) == 2 {
			lines = append(lines, indent+key+": "+first[1])
			continue
		}
		var below [][]string
		for _, other := range paths {
			if other[0] == key && len(other) > 2 {
				below = append(below, other[1:])
			}
		}
		lines = append(lines, indent+key+":")
		lines = append(lines, nestedLines(below, indent+"  ")...)
	}
	return lines
}
