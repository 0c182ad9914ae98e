package index

import (
	"go/token"
	"strings"

	"golang.org/x/tools/go/analysis"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/internal/ruby/parser"
	"puppet-impact/rules"
)

// Range is a part of a file, as positions in the index's Fset. It is an analysis.Range. The zero value is no place.
type Range struct {
	File string
	// To is token.NoPos where only the start is known.
	From, To token.Pos
}

// Pos returns the start.
func (r Range) Pos() token.Pos { return r.From }

// End returns the end, which is exclusive, or token.NoPos.
func (r Range) End() token.Pos { return r.To }

// Through returns the range that starts where r does and is so many bytes long.
func (r Range) Through(length int) Range { return Range{r.File, r.From, r.From + token.Pos(length)} }

// Related returns the range as another place that a diagnostic involves.
func (r Range) Related(message string) []analysis.RelatedInformation {
	return []analysis.RelatedInformation{{Pos: r.From, End: r.To, Message: message}}
}

// Replace returns a fix that puts text in the place of the range.
func (r Range) Replace(text, title string) []analysis.SuggestedFix {
	return []analysis.SuggestedFix{{Message: title, TextEdits: []analysis.TextEdit{{Pos: r.From, End: r.To, NewText: []byte(text)}}}}
}

// lineStarts keeps the offset at which each line of a blob starts. What follows a last line break counts as a line.
var lineStarts = &files.Parser[[]int]{Kind: trace.Bytes, Parse: func(blob *files.Blob) ([]int, error) {
	starts := make([]int, 1, strings.Count(blob.Text, "\n")+1)
	for line := range strings.Lines(blob.Text) {
		if strings.HasSuffix(line, "\n") {
			starts = append(starts, starts[len(starts)-1]+len(line))
		}
	}
	return starts, nil
}}

// TokenFile returns a file's entry in Fset, which is added on first use. A file that cannot be read counts as empty.
func (ix *Index) TokenFile(name string) *token.File {
	return ix.tokenFiles.get(name, func() *token.File {
		// A token.File wants each line to start before its end, so it is one byte longer than the text.
		file := ix.Fset.AddFile(name, -1, len(ix.Text(name))+1)
		if starts, err := lineStarts.Load(ix.Env.Tree, trace.Untracked, name); err == nil {
			file.SetLines(starts)
		}
		return file
	})
}

// Offset returns the byte offset of a line and a column of bytes, both from 1, or the nearest one that the file has.
func (ix *Index) Offset(name string, line, column int) int {
	file := ix.TokenFile(name)
	starts := file.Lines()
	line = min(max(line, 1), len(starts))
	next := file.Size()
	if line < len(starts) {
		next = starts[line]
	}
	return min(starts[line-1]+max(column, 1), next) - 1
}

// AtLine returns the place at a line and a column of bytes, both from 1.
func (ix *Index) AtLine(name string, line, column int) Range {
	if name == "" {
		return Range{}
	}
	return Range{File: name, From: ix.TokenFile(name).Pos(ix.Offset(name, line, column))}
}

// AtOffsets returns the range between two byte offsets of a file.
func (ix *Index) AtOffsets(name string, start, end int) Range {
	file := ix.TokenFile(name)
	return Range{File: name, From: file.Pos(start), To: file.Pos(end)}
}

// Location returns two positions as a report spells them. Either may be token.NoPos.
func (ix *Index) Location(from, to token.Pos) rules.Location {
	start := ix.Fset.Position(from)
	end := ix.Fset.Position(to)
	return rules.Location{File: start.Filename, Line: start.Line, Column: start.Column, EndLine: end.Line, EndColumn: end.Column}
}

// At returns the range of a node or a span in the source.
func (s *Source) At(n syntax.Node) Range {
	span := n.Range()
	return s.index.AtOffsets(s.Path, span.Start, span.End)
}

// At returns where a node starts.
func (s *RubySource) At(n *parser.Node) Range {
	return s.index.AtLine(s.Path, int(n.Line), int(n.Column))
}
