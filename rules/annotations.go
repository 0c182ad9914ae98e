package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"puppet-impact/internal/base/humanize"
)

// The rules under which impact is shown on a line of the change.
var (
	ChangeRule = Rule{
		ID: "impact/change", Severity: Note,
		Summary: "This edit changes what Puppet does on some nodes",
		Help: "The catalogs of the named nodes differ because of this edit. Check that the nodes and the resources " +
			"are the ones you meant. `puppet-impact check` shows the values.",
	}
	LevelRule = Rule{
		ID: "impact/level", Severity: Note,
		Summary: "This file needs care, whatever the catalogs show",
		Help: "No change to a catalog was traced to this file, but that does not prove the edit harmless: its effect " +
			"may lie outside catalogs, or on nodes whose facts were not given. Review it by hand.",
	}
)

const annotationItems = 5

// Annotations returns the findings, followed by the impact in the same form: one for each line that
// causes changes, and one for each other file that is not SAFE. It also returns the rules they name.
func (r *Report) Annotations() ([]Finding, []Rule) {
	if r.Impact == nil {
		return r.Findings, r.Rules
	}
	annotations := slices.Clone(r.Findings)
	levels := map[string]Level{}
	for _, file := range r.Files {
		levels[file.Path] = file.Level
	}
	explained := map[string]bool{}
	for _, changes := range r.ChangesByCause() {
		if cause := changes[0].Cause; cause != nil {
			explained[cause.File] = true
			annotations = append(annotations, annotateCause(changes, levels[cause.File]))
		}
	}
	for _, file := range r.Files {
		if file.Level > LevelSafe && !explained[file.Path] {
			annotations = append(annotations, Finding{
				Rule: LevelRule.ID, Severity: severityOf(file.Level),
				Location:    Location{File: file.Path, Line: file.Line, Column: 1},
				Message:     file.Level.String() + ": " + file.Explanation(),
				Fingerprint: Fingerprint(LevelRule.ID, file.Path),
			})
		}
	}
	return annotations, append(slices.Clone(r.Rules), ChangeRule, LevelRule)
}

// Explanation joins the reason and the evidence.
func (f *File) Explanation() string {
	if f.Evidence == "" {
		return f.Reason
	}
	return f.Reason + "; " + f.Evidence
}

// ChangesByCause divides the changes by the line that causes them, in order of file and line.
func (i *Impact) ChangesByCause() [][]Change {
	changes := slices.Clone(i.Changes)
	slices.SortStableFunc(changes, func(a, b Change) int { return CompareCauses(a.Cause, b.Cause) })
	var groups [][]Change
	for start, end := 0, 1; start < len(changes); end++ {
		if end == len(changes) || CompareCauses(changes[start].Cause, changes[end].Cause) != 0 {
			groups = append(groups, changes[start:end])
			start = end
		}
	}
	return groups
}

// CompareCauses orders causes by file, line and key. No cause comes first.
func CompareCauses(a, b *Cause) int {
	a = cmp.Or(a, &Cause{})
	b = cmp.Or(b, &Cause{})
	return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, strings.Compare(a.Key, b.Key))
}

func annotateCause(changes []Change, level Level) Finding {
	var nodes, resources []string
	for _, change := range changes {
		nodes = append(nodes, change.Nodes...)
		resources = append(resources, change.Resource)
	}
	nodes = sortedSet(nodes)
	resources = sortedSet(resources)
	cause := changes[0].Cause
	return Finding{
		Rule: ChangeRule.ID, Severity: severityOf(level), Location: cause.Location, Nodes: nodes,
		Message:     fmt.Sprintf("%s: changes %s", level, humanize.List(resources, annotationItems)),
		Fingerprint: Fingerprint(ChangeRule.ID, append([]string{cause.File, cause.Key}, resources...)...),
	}
}

// severityOf never gives an error: a level alone fails nothing.
func severityOf(level Level) Severity {
	if level >= LevelWarning {
		return Warning
	}
	return Note
}

func sortedSet(items []string) []string {
	slices.Sort(items)
	return slices.Compact(items)
}
