package impact

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"puppet-impact/internal/phrase"
	"puppet-impact/rules"
)

// The rules under which impact is shown on a line of the change.
var (
	changeRule = rules.Rule{
		ID: "impact/change", Severity: rules.Note,
		Summary: "This edit changes what Puppet does on some nodes",
		Help: "The catalogs of the named nodes differ because of this edit. Check that the nodes and the resources " +
			"are the ones you meant. `puppet-impact check` shows the values.",
	}
	levelRule = rules.Rule{
		ID: "impact/level", Severity: rules.Note,
		Summary: "This file needs care, whatever the catalogs show",
		Help: "No change to a catalog was traced to this file, but that does not prove the edit harmless: its effect " +
			"may lie outside catalogs, or on nodes whose facts were not given. Review it by hand.",
	}
)

const annotationItems = 5

// Annotations returns the findings, followed by the impact in the same form: one for each line that
// causes changes, and one for each other file that is not SAFE. It also returns the rules they name.
func (r *Report) Annotations() ([]rules.Finding, []rules.Rule) {
	if r.Impact == nil {
		return r.Findings, r.Rules
	}
	annotations := slices.Clone(r.Findings)
	levels := map[string]rules.Level{}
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
		if file.Level > rules.LevelSafe && !explained[file.Path] {
			annotations = append(annotations, rules.Finding{
				Rule: levelRule.ID, Severity: severityOf(file.Level),
				Location:    rules.Location{File: file.Path, Line: file.Line, Column: 1},
				Message:     file.Level.String() + ": " + file.Explanation(),
				Fingerprint: rules.Fingerprint(levelRule.ID, file.Path),
			})
		}
	}
	return annotations, append(slices.Clone(r.Rules), changeRule, levelRule)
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
	slices.SortStableFunc(changes, func(a, b Change) int { return compareCauses(a.Cause, b.Cause) })
	var groups [][]Change
	for start, end := 0, 1; start < len(changes); end++ {
		if end == len(changes) || compareCauses(changes[start].Cause, changes[end].Cause) != 0 {
			groups, start = append(groups, changes[start:end]), end
		}
	}
	return groups
}

func compareCauses(a, b *Cause) int {
	a, b = cmp.Or(a, &Cause{}), cmp.Or(b, &Cause{})
	return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, strings.Compare(a.Key, b.Key))
}

func annotateCause(changes []Change, level rules.Level) rules.Finding {
	var nodes, resources []string
	for _, change := range changes {
		nodes, resources = append(nodes, change.Nodes...), append(resources, change.Resource)
	}
	nodes, resources = sortedSet(nodes), sortedSet(resources)
	cause := changes[0].Cause
	return rules.Finding{
		Rule: changeRule.ID, Severity: severityOf(level), Location: cause.Location, Nodes: nodes,
		Message:     fmt.Sprintf("%s: changes %s", level, phrase.List(resources, annotationItems)),
		Fingerprint: rules.Fingerprint(changeRule.ID, append([]string{cause.File, cause.Key}, resources...)...),
	}
}

// severityOf never gives an error: a level alone fails nothing.
func severityOf(level rules.Level) rules.Severity {
	if level >= rules.LevelWarning {
		return rules.Warning
	}
	return rules.Note
}

func sortedSet(items []string) []string {
	slices.Sort(items)
	return slices.Compact(items)
}
