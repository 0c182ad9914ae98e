package index

import (
	"go/token"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
)

// lineStarts keeps the offset at which each line of a blob starts.
var lineStarts = &files.Parser[[]int]{Kind: trace.Bytes, Parse: func(blob *files.Blob) ([]int, error) {
	file := token.NewFileSet().AddFile(blob.Path, -1, len(blob.Text)+1)
	file.SetLinesForContent([]byte(blob.Text + "\n"))
	return file.Lines(), nil
}}

// Offset returns the byte offset of a line and a column of bytes, both from 1, or the nearest one that the file has.
func (ix *Index) Offset(name string, line, column int) int {
	starts, err := lineStarts.Load(ix.Env.Tree, trace.Untracked, name)
	if err != nil {
		return 0
	}
	start := starts[min(max(line, 1), len(starts))-1]
	return min(start+max(column, 1)-1, len(ix.Text(name)))
}
