// Package format lays out manifests and plans as Puppet's style guide does.
//
// It works on tokens, in four steps:
//
//  1. scan drops the white space, and keeps of it only the line breaks;
//  2. classify uses the syntax tree to tell what each bracket and operator is;
//  3. arrange adds and removes line breaks and trailing commas;
//  4. print indents, spaces and aligns.
//
// The author decides which lists and blocks take several lines, and nothing else. So the result does not
// depend on the white space within any line. Long lines are never wrapped.
package format

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"puppet-impact/internal/puppet/syntax"
)

// Source returns a manifest or a plan in the canonical layout. The path only labels errors.
//
// Comments, strings and the text of heredocs are kept, and so is the file's kind of line break.
// For a file that Puppet would refuse, the error is a *syntax.Error, and syntax.Errors lists all of them.
func Source(path, text string) (string, error) {
	dialect := syntax.DialectOf("", text)
	parse := syntax.Parse
	if dialect == syntax.BoltPlan {
		parse = syntax.ParsePlan
	}
	before, err := parse(path, text)
	if err != nil {
		return "", err
	}
	braced := before
	if completed := bracePairs(before); completed != text {
		if braced, err = parse(path, completed); err != nil {
			return "", meaningChanged(path)
		}
	}
	d := scan(braced, dialect)
	d.classify()
	d.arrange()
	formatted := d.print()
	if formatted == text {
		return text, nil
	}
	if after, err := parse(path, formatted); err != nil || after.Digest() != before.Digest() {
		return "", meaningChanged(path)
	}
	return formatted, nil
}

func meaningChanged(path string) error {
	return fmt.Errorf("%s: formatting would change what the file means; this is a bug in puppet-impact, so please report it", path)
}

// bracePairs returns the text with braces around the pairs that lack them in a resource's attributes, as in
// "content => epp('a', b => 1)". It is the same hash either way. Without braces, puppet-lint takes the
// arrow for one of the resource's own, and wants it in their column.
func bracePairs(file *syntax.File) string {
	braces := map[int]string{}
	bodyEnd := 0
	file.Inspect(func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Interpolation:
			return false
		case *syntax.ResourceBody:
			bodyEnd = max(bodyEnd, n.End)
		case *syntax.Hash:
			if n.Start < bodyEnd && len(n.Entries) > 0 && n.Entries[0].Start == n.Start {
				braces[n.Start] += "{"
				braces[n.End] += "}"
			}
		}
		return true
	})
	var out strings.Builder
	done := 0
	for _, offset := range slices.Sorted(maps.Keys(braces)) {
		out.WriteString(file.Text[done:offset] + braces[offset])
		done = offset
	}
	return out.String() + file.Text[done:]
}
