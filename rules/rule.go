// Package rules says what a rule and a finding are, and holds the path rules, the settings and suppressions.
package rules

import "slices"

// Severity is how much a finding matters. Only an error fails a run.
type Severity string

// The severities, from worst to none.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
	Off     Severity = "off"
)

// Rule describes one kind of finding. Help, rule pages and SARIF all come from it.
type Rule struct {
	// ID is the family and the problem, such as "ordering/cycle".
	ID string `json:"id"`
	// Severity is the default, which the settings may change.
	Severity Severity `json:"severity"`
	// Summary is one line that names the problem.
	Summary string `json:"summary"`
	// Help is Markdown: the trap, an example of the problem, and the remedy.
	Help string `json:"help"`
}

// Location is a range in a file of the repo. Lines and columns count from 1, and columns count bytes.
// The end is optional.
type Location struct {
	File      string `json:"file"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"end_line,omitzero"`
	EndColumn int    `json:"end_column,omitzero"`
}

// Finding is one cause of trouble, however many nodes it reaches. No field holds a secret.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Location
	// Message names the thing and the consequence, in lower case with no final stop.
	Message string `json:"message"`
	// Remedy says what to do about it.
	Remedy string `json:"remedy,omitzero"`
	// Excerpt is the source line, with secrets masked.
	Excerpt string `json:"excerpt,omitzero"`
	// Nodes are the nodes that it reaches, sorted. A static finding has none.
	Nodes []string `json:"nodes,omitzero"`
	// Probes are the probes that it shows on, sorted. They are never counted as nodes.
	Probes []string `json:"probes,omitzero"`
	// Related are other places involved.
	Related []Step `json:"related,omitzero"`
	// Flow is a chain to follow in order: a cycle, or the includes that led to an error.
	Flow  []Step `json:"flow,omitzero"`
	Fixes []Fix  `json:"fixes,omitzero"`
	// Ordering is the part of the agent's graph around the finding, on one of its nodes.
	Ordering []Link `json:"ordering,omitzero"`
	// Fingerprint identifies the finding across revisions. It holds no position.
	Fingerprint string `json:"fingerprint"`
}

// ErrorsFirst returns the findings sorted by severity, so that warnings cannot crowd errors out of a capped list.
func ErrorsFirst(findings []Finding) []Finding {
	order := []Severity{Error, Warning, Note}
	sorted := slices.Clone(findings)
	slices.SortStableFunc(sorted, func(a, b Finding) int {
		return slices.Index(order, a.Severity) - slices.Index(order, b.Severity)
	})
	return sorted
}

// Link is one arrow in a drawing of the agent's graph: From is applied before To.
type Link struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Label says why, such as "notifies" or "automatic".
	Label string `json:"label"`
	// Fault marks a link that the finding is about, and Missing one that should be there and is not.
	Fault   bool `json:"fault,omitzero"`
	Missing bool `json:"missing,omitzero"`
}

// Step is a place with a word on its part in a finding. File is empty where there is no such place.
type Step struct {
	Location
	Message string `json:"message"`
}

// Fix is a set of edits that would settle a finding.
type Fix struct {
	Title string `json:"title"`
	// Safe says that no catalog can change, so --fix may apply it.
	Safe  bool   `json:"safe"`
	Edits []Edit `json:"edits"`
}

// Edit replaces a range with text.
type Edit struct {
	Location
	Text string `json:"text"`
}
