// Package annotate puts a report on lines of the repo, for the formats that a code host shows beside a diff.
package annotate

import (
	"strconv"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/rules"
)

const (
	maxLineBytes  = 1000
	maxNodeGroups = 10
)

// Set is the findings and the impact of a report in one form.
type Set struct {
	// Findings have the errors first. Each is on a line of a file that the head has, and no two
	// share a fingerprint.
	Findings []rules.Finding
	Rules    []rules.Rule
	*Places
}

// New annotates a report.
func New(report *rules.Report) *Set {
	findings, known := report.Annotations()
	set := &Set{Findings: rules.ErrorsFirst(findings), Rules: known, Places: newPlaces(report)}
	seen := map[string]int{}
	for i := range set.Findings {
		f := &set.Findings[i]
		if !set.Shows(f.File) {
			if f.File != "" {
				f.Message += " (in " + f.File + ")"
			}
			f.Location = set.anchor(f.File)
		}
		f.Line = max(f.Line, 1)
		seen[f.Fingerprint]++
		if seen[f.Fingerprint] > 1 {
			f.Fingerprint = rules.Fingerprint(f.Rule, f.Fingerprint, strconv.Itoa(seen[f.Fingerprint]))
		}
	}
	return set
}

// Line returns text from a report as one line of bounded length.
func Line(text string) string { return humanize.Clip(humanize.Visible(text), maxLineBytes) }

// Text says what is wrong, on which nodes and probes, and what to do, in up to four lines.
func Text(f rules.Finding) string {
	text := Line(f.Message)
	if len(f.Nodes) > 0 {
		text += "\nOn " + humanize.Count(len(f.Nodes), "node") + ": " + Line(humanize.Nodes(f.Nodes, maxNodeGroups))
	}
	if len(f.Probes) > 0 {
		text += "\nOn " + humanize.Count(len(f.Probes), "probe") + ": " + Line(humanize.List(f.Probes, maxNodeGroups))
	}
	if f.Remedy != "" {
		text += "\nHelp: " + Line(f.Remedy)
	}
	return text
}
