package parser

import (
	"sort"
	"strings"
)

// locator maps offsets in the parsed text to positions in the user's file. The two differ for a template, whose
// parsed text is the program that ERB would write, and for a file with CRLF line ends.
type locator struct {
	size       int
	lineStarts []int
	shifts     []shift // empty if the parsed text is the file's own
}

// shift says that the parsed text from offset generated on came from offset original.
type shift struct{ generated, original int }

func newLocator(src string) *locator {
	l := &locator{size: len(src), lineStarts: []int{0}}
	for i := range len(src) {
		if src[i] == '\n' {
			l.lineStarts = append(l.lineStarts, i+1)
		}
	}
	return l
}

// copyCode writes code, which starts at an offset of the file, through a replacer that may shorten its lines.
func (l *locator) copyCode(out *strings.Builder, code string, offset int, cleaner *strings.Replacer) {
	for line := range strings.Lines(code) {
		l.shifts = append(l.shifts, shift{out.Len(), offset})
		out.WriteString(cleaner.Replace(line))
		offset += len(line)
	}
}

// original returns the offset in the file of the parsed byte at pos, plus a distance. Generated code can be longer
// than its source, so the result stops where the next piece of the file starts.
func (l *locator) original(pos, plus int) int {
	next := sort.Search(len(l.shifts), func(i int) bool { return l.shifts[i].generated > pos })
	offset := pos + plus
	if next > 0 {
		offset += l.shifts[next-1].original - l.shifts[next-1].generated
	}
	if next < len(l.shifts) {
		return min(offset, l.shifts[next].original)
	}
	return min(offset, l.size)
}

func (l *locator) locate(pos int) (line, column int) {
	offset := l.original(pos, 0)
	line = sort.SearchInts(l.lineStarts, offset+1)
	return line, offset - l.lineStarts[line-1] + 1
}

// withExtent gives n the part of the file that the parsed text from start to end came from. A heredoc keeps the
// extent of its body, which lies after the statement that opens it.
func (p *parser) withExtent(n *Node, start, end int) *Node {
	if start >= end {
		return n
	}
	first := int32(p.where.original(start, 0))
	last := int32(p.where.original(end-1, 1))
	if n.Start < last {
		n.Start = first
		n.End = last
	}
	return n
}

// part parses code that may be skipped, and notes its extent.
func (p *parser) part(parse func() *Node) *Node {
	start := p.tok.pos
	n := parse()
	return p.withExtent(n, start, p.consumed)
}
