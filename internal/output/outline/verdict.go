// Package outline arranges a report for people: its first sentence, what the proof lacks, and the changes folded
// so that one change is one entry. The formats only lay the result out, and so they all say the same.
package outline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/rules"
)

// Headline is the whole report in one line: its level and its Sentence.
func Headline(r *rules.Report) string {
	if r.Impact == nil {
		return Sentence(r)
	}
	return r.Level.String() + ": " + Sentence(r)
}

// Sentence says what was found. It does not read as a pass if the proof or the run fails.
func Sentence(r *rules.Report) string {
	clauses := []string{FindingTotals(r.Findings)}
	if r.Impact != nil {
		clauses = impactClauses(r.Impact)
		if errors := countSeverity(r.Findings, rules.Error); errors > 0 && len(r.Nodes.Failed) == 0 {
			clauses = append(clauses, "fails with "+humanize.Count(errors, "error"))
		}
	}
	for _, gate := range r.Gates {
		clauses = append(clauses, "fails "+gate.Name)
	}
	return strings.Join(clauses, "; ")
}

func impactClauses(r *rules.Impact) []string {
	reason := "nothing was compared"
	if len(r.Reasons) > 0 {
		reason = r.Reasons[0]
	}
	if len(r.Unproven) == 0 {
		return []string{reason}
	}
	if r.Nodes.Total == 0 && len(r.Infrastructure) == 0 {
		return []string{withoutNodes(r)}
	}
	changed := len(r.Nodes.Changed) + len(r.Nodes.Failed) + len(r.Nodes.Repaired)
	switch explainsLevel := givesReason(r, r.Unproven...); {
	case changed == 0 && !explainsLevel:
		return []string{reason, "not proven, because " + r.Unproven[0].Why}
	case changed > 0 && explainsLevel:
		return []string{reason, fmt.Sprintf("changes %d of %s", changed, humanize.Count(r.Nodes.Total, "node"))}
	}
	return []string{reason}
}

// givesReason reports whether the weightiest reason is one of these failures of the proof, which then need not be repeated.
func givesReason(r *rules.Impact, failures ...rules.Unproven) bool {
	return len(r.Reasons) > 0 && slices.ContainsFunc(failures, func(u rules.Unproven) bool { return strings.HasSuffix(r.Reasons[0], u.Why) })
}

// withoutNodes words the deepest answer that there is without facts.
func withoutNodes(r *rules.Impact) string {
	const untried = ", and is not proven on any real node"
	probes := map[rules.Outcome]int{}
	for _, probe := range r.Probes {
		probes[probe.Outcome]++
	}
	resources := map[string]bool{}
	for _, change := range r.Changes {
		resources[change.Resource] = true
	}
	switch {
	case probes[rules.Failed] > 0:
		return "breaks " + humanize.Count(probes[rules.Failed], "probe") + untried
	case probes[rules.Repaired] > 0:
		return "repairs " + humanize.Count(probes[rules.Repaired], "probe") + untried
	case len(resources) > 0:
		return "changes " + humanize.Count(len(resources), "resource") + " on probes" + untried
	case len(r.DataChanges) == 1:
		return "changes the key " + r.DataChanges[0].Key + untried
	case len(r.DataChanges) > 1:
		return "changes " + humanize.Count(len(r.DataChanges), "value") + " in the data" + untried
	case len(r.ModuleChanges) > 0:
		return "changes " + humanize.Count(len(r.ModuleChanges), "module") + " in the Puppetfile" + untried
	}
	return "edits " + humanize.Count(len(r.Files), "file") + untried
}

var proofParts = map[rules.ProofPart]string{
	rules.WholeFleet:     "the whole fleet",
	rules.RightRevisions: "the right revisions",
	rules.KnownInputs:    "known inputs",
	rules.Exercised:      "a run of the whole edit",
	rules.FullyCompared:  "a full comparison",
}

// ProofGaps returns a line for each way in which the proof fails, with the part that fails.
func ProofGaps(r *rules.Report) (lines []string) {
	for _, failure := range r.Unproven {
		line := "the proof lacks " + cmp.Or(proofParts[failure.Part], string(failure.Part))
		if r.Nodes.Total == 0 || !givesReason(r.Impact, failure) {
			line += ": " + failure.Why
		}
		// SetupGap says how to supply facts.
		leftToInit := r.Nodes.Total == 0 && len(r.SetupGaps) > 0 && failure.Part == rules.WholeFleet
		if failure.Remedy != "" && !leftToInit {
			line += " (" + failure.Remedy + ")"
		}
		lines = append(lines, line)
	}
	return lines
}

// SetupGap says in one line what the set-up lacks, or returns "".
func SetupGap(r *rules.Report) string {
	if len(r.SetupGaps) == 0 {
		return ""
	}
	return "The set-up lacks " + humanize.And(r.SetupGaps) + ": `puppet-impact init` says what to add."
}

// Comparison says what was compared, and on which nodes and probes.
func Comparison(r *rules.Impact) string {
	text := revisionName(r.Head) + " against " + revisionName(r.Base)
	if r.Nodes.Total > 0 {
		text += "; " + humanize.Count(r.Nodes.Total, "node")
		if r.Fleet.Source != "" {
			text += " from " + r.Fleet.Source
		}
		if !r.Fleet.Taken.IsZero() {
			text += ", taken " + r.Fleet.Taken.UTC().Format(time.DateTime) + " UTC"
		}
	}
	if len(r.Probes) > 0 {
		text += "; " + humanize.Count(len(r.Probes), "probe")
	}
	return text
}

func revisionName(r rules.Revision) string {
	const short = 7
	if len(r.Commit) < short || strings.HasPrefix(r.Commit, r.Name) {
		return r.Name
	}
	return r.Name + " (" + r.Commit[:short] + ")"
}

// FindingTotals counts findings by severity: "1 error, 2 notes".
func FindingTotals(findings []rules.Finding) string {
	var totals []string
	for _, severity := range []rules.Severity{rules.Error, rules.Warning, rules.Note} {
		if n := countSeverity(findings, severity); n > 0 {
			totals = append(totals, humanize.Count(n, string(severity)))
		}
	}
	return cmp.Or(strings.Join(totals, ", "), "no findings")
}

func countSeverity(findings []rules.Finding, severity rules.Severity) (n int) {
	for i := range findings {
		if findings[i].Severity == severity {
			n++
		}
	}
	return n
}
