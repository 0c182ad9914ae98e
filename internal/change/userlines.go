package change

import (
	"puppet-impact/internal/project"
	"puppet-impact/rules"
)

// pointIntoUserFiles moves the places of a report from the head to the user's own files. The two differ where the
// target has moved on and edited the same file, since the head is then the result of the merge.
func pointIntoUserFiles(w *project.Workspace, report *rules.Report) {
	moved := map[string]bool{}
	move := func(file *string, lines ...*int) {
		if *file == "" {
			return
		}
		name, lineOf := w.UserLines(*file)
		for _, line := range lines {
			if *line > 0 && lineOf(*line) != *line {
				moved[name] = true
				*line = lineOf(*line)
			}
		}
		*file = name
	}
	moveLocation := func(at *rules.Location) { move(&at.File, &at.Line, &at.EndLine) }
	for i := range report.Findings {
		eachLocation(&report.Findings[i], moveLocation)
	}
	for i := range report.Changes {
		change := &report.Changes[i]
		if change.Cause != nil {
			moveLocation(&change.Cause.Location)
		}
		for j := range change.OtherCauses {
			moveLocation(&change.OtherCauses[j].Location)
		}
	}
	for _, change := range report.OrderChanges {
		if change.Cause != nil {
			moveLocation(&change.Cause.Location)
		}
	}
	for i := range report.Files {
		move(&report.Files[i].Path, &report.Files[i].Line)
	}
	for i := range report.DataChanges {
		move(&report.DataChanges[i].File, &report.DataChanges[i].Line)
	}
	for i := range report.Unexercised {
		lines := &report.Unexercised[i]
		move(&lines.File, &lines.Line, &lines.EndLine)
	}

	// The head's text would give the columns of other lines.
	source := report.Source
	report.Source = func(file string) string {
		if moved[file] {
			return ""
		}
		return source(file)
	}
}

func eachLocation(finding *rules.Finding, visit func(*rules.Location)) {
	visit(&finding.Location)
	for _, steps := range [][]rules.Step{finding.Related, finding.Flow} {
		for i := range steps {
			visit(&steps[i].Location)
		}
	}
	for _, fix := range finding.Fixes {
		for i := range fix.Edits {
			visit(&fix.Edits[i].Location)
		}
	}
}
