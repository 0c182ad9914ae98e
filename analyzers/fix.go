package analyzers

import (
	"slices"
	"strings"

	"puppet-impact/rules"
)

// SafeFixes returns, for each finding that has one, the first fix that can change no catalog.
func SafeFixes(findings []rules.Finding) []rules.Fix {
	var fixes []rules.Fix
	for _, finding := range findings {
		if i := slices.IndexFunc(finding.Fixes, func(fix rules.Fix) bool { return fix.Safe }); i >= 0 {
			fixes = append(fixes, finding.Fixes[i])
		}
	}
	return fixes
}

// splice is an edit in byte offsets.
type splice struct {
	start, end int
	text       string
}

// draft is a file with the edits accepted so far.
type draft struct {
	text       string
	lineStarts []int
	splices    []splice
}

// Apply returns the new text of each file that the fixes change, and how many it applied. A fix is
// applied whole or not at all: one that overlaps an earlier one is left for the next run.
func Apply(fixes []rules.Fix, read func(name string) string) (texts map[string]string, applied int) {
	drafts := map[string]*draft{}
	for _, fix := range fixes {
		fits := true
		for _, edit := range fix.Edits {
			if drafts[edit.File] == nil {
				drafts[edit.File] = newDraft(read(edit.File))
			}
			fits = fits && drafts[edit.File].admits(edit)
		}
		if !fits {
			continue
		}
		applied++
		for _, edit := range fix.Edits {
			d := drafts[edit.File]
			d.splices = append(d.splices, d.splice(edit))
		}
	}
	texts = map[string]string{}
	for name, d := range drafts {
		if len(d.splices) > 0 {
			texts[name] = d.result()
		}
	}
	return texts, applied
}

func newDraft(text string) *draft {
	d := &draft{text: text, lineStarts: []int{0}}
	for line := range strings.Lines(text) {
		d.lineStarts = append(d.lineStarts, d.lineStarts[len(d.lineStarts)-1]+len(line))
	}
	return d
}

func (d *draft) offset(line, column int) int {
	if line < 1 || line > len(d.lineStarts) || column < 1 {
		return -1
	}
	return d.lineStarts[line-1] + column - 1
}

// splice takes an edit without an end for an insertion.
func (d *draft) splice(edit rules.Edit) splice {
	s := splice{start: d.offset(edit.Line, edit.Column), text: edit.Text}
	s.end = s.start
	if edit.EndLine > 0 {
		s.end = d.offset(edit.EndLine, edit.EndColumn)
	}
	return s
}

func (d *draft) admits(edit rules.Edit) bool {
	s := d.splice(edit)
	return 0 <= s.start && s.start <= s.end && s.end <= len(d.text) && !slices.ContainsFunc(d.splices, func(other splice) bool {
		return s.start == other.start || s.start < other.end && other.start < s.end
	})
}

func (d *draft) result() string {
	slices.SortFunc(d.splices, func(a, b splice) int { return a.start - b.start })
	var out strings.Builder
	done := 0
	for _, s := range d.splices {
		out.WriteString(d.text[done:max(done, s.start)] + s.text)
		done = max(done, s.end)
	}
	return out.String() + d.text[done:]
}
