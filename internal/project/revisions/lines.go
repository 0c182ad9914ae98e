package revisions

import (
	"cmp"
	"io/fs"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"puppet-impact/rules"
)

// PointAtUserFiles moves the places in a report from the merge result to the files that the user has, so that
// an editor or an annotation finds them. It must be the last step, after all excerpts have been taken.
func (p *Pair) PointAtUserFiles(report *rules.Report) {
	if p.unmerged == nil {
		return
	}
	type mapping struct {
		name   string
		lineOf func(int) int
	}
	mappings := map[string]mapping{}
	move := func(file *string, lines ...*int) {
		m, known := mappings[*file]
		if !known {
			m.name, m.lineOf = p.UserLines(*file)
			mappings[*file] = m
		}
		*file = m.name
		for _, line := range lines {
			*line = m.lineOf(*line)
		}
	}
	// Entries can share a location, which must move only once.
	moved := map[*rules.Location]bool{}
	for _, at := range locationsOf(report) {
		if !moved[at] {
			moved[at] = true
			move(&at.File, &at.Line, &at.EndLine)
		}
	}
	for i := range report.Files {
		move(&report.Files[i].Path, &report.Files[i].Line)
	}
	for i := range report.Unexercised {
		move(&report.Unexercised[i].File, &report.Unexercised[i].Line, &report.Unexercised[i].EndLine)
	}
	for i := range report.DataChanges {
		move(&report.DataChanges[i].File, &report.DataChanges[i].Line)
	}
	for i := range report.ModuleChanges {
		move(&report.ModuleChanges[i].File, &report.ModuleChanges[i].Line)
	}
	ofHead := report.Source
	report.Source = func(file string) string {
		if own, err := fs.ReadFile(p.unmerged, file); err == nil {
			return string(own)
		}
		return ofHead(file)
	}
}

func locationsOf(report *rules.Report) (all []*rules.Location) {
	for i := range report.Findings {
		finding := &report.Findings[i]
		all = append(all, &finding.Location)
		for _, steps := range [][]rules.Step{finding.Related, finding.Flow} {
			for j := range steps {
				all = append(all, &steps[j].Location)
			}
		}
		for _, fix := range finding.Fixes {
			for j := range fix.Edits {
				all = append(all, &fix.Edits[j].Location)
			}
		}
	}
	for _, change := range report.Changes {
		if change.Cause != nil {
			all = append(all, &change.Cause.Location)
		}
		for j := range change.OtherCauses {
			all = append(all, &change.OtherCauses[j].Location)
		}
	}
	for _, change := range report.OrderChanges {
		if change.Cause != nil {
			all = append(all, &change.Cause.Location)
		}
	}
	return all
}

// UserLines returns the path that the user's own revision has for a file of the head, and a function that
// gives the line there for each line of the head. The two differ only where the head is a merge result.
//
// If the target has added two lines at the top, line 7 of the head is the user's line 5. Lines 1 and 2, which
// the user does not have, give line 1, before which they would stand.
func (p *Pair) UserLines(file string) (name string, lineOf func(int) int) {
	unchanged := func(line int) int { return line }
	if p.unmerged == nil {
		return file, unchanged
	}
	name = cmp.Or(p.merged.Moved[file], file)
	merged, mergedErr := fs.ReadFile(p.merged.Files, file)
	own, ownErr := fs.ReadFile(p.unmerged, name)
	if mergedErr != nil || ownErr != nil {
		return file, unchanged
	}
	text := string(merged)
	edits := udiff.Lines(text, string(own))
	last := max(1, countLines(string(own)))
	return name, func(line int) int {
		if line < 1 {
			return line
		}
		shift := 0
		for _, edit := range edits {
			first := 1 + countLines(text[:edit.Start])
			removed := countLines(text[edit.Start:edit.End])
			if line < first+removed {
				line = min(line, first)
				break
			}
			shift += countLines(edit.New) - removed
		}
		return min(line+shift, last)
	}
}

func countLines(text string) (count int) {
	for range strings.Lines(text) {
		count++
	}
	return count
}
