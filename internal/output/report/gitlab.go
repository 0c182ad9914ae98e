package report

import (
	"io"

	"puppet-impact/internal/output/annotate"
	"puppet-impact/rules"
)

// qualityIssue is one entry of a GitLab Code Quality report. GitLab merges those with equal
// fingerprints, and shows a merge request only the ones that its target branch lacks.
type qualityIssue struct {
	Description string `json:"description"`
	CheckName   string `json:"check_name"`
	Fingerprint string `json:"fingerprint"`
	Severity    string `json:"severity"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int `json:"begin"`
		} `json:"lines"`
	} `json:"location"`
}

var qualitySeverities = map[rules.Severity]string{rules.Error: "critical", rules.Warning: "minor", rules.Note: "info"}

func writeGitLab(w io.Writer, r *rules.Report, _ Options) error {
	var issues []qualityIssue
	for _, f := range annotate.New(r).Findings {
		issue := qualityIssue{
			Description: annotate.Text(f), CheckName: f.Rule, Fingerprint: f.Fingerprint, Severity: qualitySeverities[f.Severity],
		}
		issue.Location.Path = f.File
		issue.Location.Lines.Begin = f.Line
		issues = append(issues, issue)
	}
	return writeIndented(w, issues)
}
