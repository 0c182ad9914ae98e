package lsp

import (
	"slices"
	"strings"
	"unicode/utf16"

	"go.lsp.dev/protocol"

	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/rules"
)

const byteOrderMark = "\ufeff"

// text converts between byte offsets and the protocol's positions, which count UTF-16 code units in a line.
type text struct {
	content string
	// starts holds the offset of each line.
	starts []int
	// hidden is the length of a byte order mark that the editor does not count.
	hidden int
}

func newText(content string) *text {
	t := &text{content: content, starts: make([]int, 1, strings.Count(content, "\n")+1)}
	for line := range strings.Lines(content) {
		if strings.HasSuffix(line, "\n") {
			t.starts = append(t.starts, t.starts[len(t.starts)-1]+len(line))
		}
	}
	return t
}

// savedText is newText for a file on disk, from which an editor would take the byte order mark.
func savedText(content string) *text {
	t := newText(content)
	if strings.HasPrefix(content, byteOrderMark) {
		t.hidden = len(byteOrderMark)
	}
	return t
}

// line returns a line, counted from 0, without its line break. One past the last is empty, at the end of the text.
func (t *text) line(number int) syntax.Span {
	if number >= len(t.starts) {
		return syntax.Span{Start: len(t.content), End: len(t.content)}
	}
	start := max(t.starts[number], t.hidden)
	content, _, _ := strings.Cut(t.content[start:], "\n")
	return syntax.Span{Start: start, End: start + len(strings.TrimSuffix(content, "\r"))}
}

func (t *text) lineAt(offset int) int {
	number, isStart := slices.BinarySearch(t.starts, offset)
	if isStart {
		return number
	}
	return max(number-1, 0)
}

// offset takes a position past the end of its line for that end.
func (t *text) offset(p protocol.Position) int {
	line := t.line(int(p.Line))
	units := 0
	for i, r := range t.content[line.Start:line.End] {
		if units >= int(p.Character) {
			return line.Start + i
		}
		units += utf16.RuneLen(r)
	}
	return line.End
}

func (t *text) position(offset int) protocol.Position {
	number := t.lineAt(offset)
	line := t.line(number)
	units := 0
	for _, r := range t.content[line.Start:max(line.Start, min(offset, line.End))] {
		units += utf16.RuneLen(r)
	}
	return protocol.Position{Line: uint32(number), Character: uint32(units)}
}

func (t *text) rangeOf(span syntax.Span) protocol.Range {
	return protocol.Range{Start: t.position(span.Start), End: t.position(span.End)}
}

// at returns the offset of a line and a column of bytes, both from 1.
func (t *text) at(line, column int) int {
	if line > len(t.starts) {
		return len(t.content)
	}
	return min(t.starts[max(line, 1)-1]+max(column, 1)-1, len(t.content))
}

// spanOfEdit returns what a fix replaces. An edit without an end is an insertion.
func (t *text) spanOfEdit(at rules.Location) syntax.Span {
	start := t.at(at.Line, at.Column)
	if at.EndLine == 0 {
		return syntax.Span{Start: start, End: start}
	}
	return syntax.Span{Start: start, End: t.at(at.EndLine, at.EndColumn)}
}

// spanOfFinding returns what to underline. A place without an end reaches to the end of its line.
func (t *text) spanOfFinding(at rules.Location) syntax.Span {
	span := t.spanOfEdit(at)
	if at.EndColumn == 0 {
		span.End = max(span.Start, t.line(max(at.Line, at.EndLine, 1)-1).End)
	}
	return span
}

// holds reports whether a cursor is in a span, or right after it.
func holds(span syntax.Span, offset int) bool { return span.Start <= offset && offset <= span.End }
