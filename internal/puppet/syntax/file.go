// Package syntax parses the Puppet 8 language and EPP templates, and applies the static checks
// of "puppet parser validate".
//
// A tree is immutable once returned, so goroutines may share it. Literals are already decoded,
// and positions are byte offsets that File.Position turns into lines and columns.
//
// Parse gives a tree or the first error. Recover gives a tree and all errors. Tokens gives what
// a tree leaves out: comments, white space and the spelling of literals.
package syntax

import (
	"sort"
	"strings"
	"sync"
)

// File is a parsed manifest, plan or template.
type File struct {
	Path string
	Text string
	// Body holds the top-level statements. In a template, Text and Render nodes are among them.
	Body *Block
	// Definitions lists every definition, nested ones included, in source order.
	Definitions []Definition
	// Params are a template's parameters. HasParams tells "<%| |%>" from no parameter tag.
	Params    []*Param
	HasParams bool

	strictErr  *Error
	indexOnce  sync.Once
	lineStarts []int
	flatOnce   sync.Once
	flat       Flat
	// flatStarts has the places in flat of the body and of the definitions.
	flatStarts map[Node]int
}

// StrictError returns the problem that Puppet refuses only with strict=error, the default of
// Puppet 8 but not of 7: a literal key that is twice in one hash. It is nil or an *Error.
func (f *File) StrictError() error {
	if f.strictErr == nil {
		return nil
	}
	return f.strictErr
}

// Position returns the line and the column of a byte offset, both from 1.
// The column counts bytes.
func (f *File) Position(offset int) (line, column int) {
	offset = min(max(offset, 0), len(f.Text))
	line = f.Line(offset)
	return line, 1 + offset - f.lineStarts[line-1]
}

// Line returns the line of a byte offset, from 1.
func (f *File) Line(offset int) int {
	f.indexOnce.Do(f.indexLines)
	return max(1, sort.SearchInts(f.lineStarts, offset+1))
}

// LineStart returns the offset at which a line starts, or the end of the text for a line past the last.
func (f *File) LineStart(line int) int {
	f.indexOnce.Do(f.indexLines)
	if line < 1 || line > len(f.lineStarts) {
		return len(f.Text)
	}
	return f.lineStarts[line-1]
}

func (f *File) indexLines() {
	f.lineStarts = make([]int, 1, strings.Count(f.Text, "\n")+1)
	for at := 0; ; {
		i := strings.IndexByte(f.Text[at:], '\n')
		if i < 0 {
			return
		}
		at += i + 1
		f.lineStarts = append(f.lineStarts, at)
	}
}

// Source returns the text that a node was parsed from.
func (f *File) Source(n Node) string {
	span := n.Range()
	return f.Text[span.Start:span.End]
}
