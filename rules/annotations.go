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
		Help: "The catalogs of the named nodes or probes differ because of this edit. Check that the nodes and the resources " +
			"are the ones you meant. `puppet-impact check` shows the values.",
	}
	OrderRule = Rule{
		ID: "impact/order", Severity: Note,
		Summary: "This edit changes the order in which unrelated resources are applied",
		Help: "Agents apply resources that no relationship orders in the order of the manifests, and this edit changes that " +
			"order. If one of them needs the other, add a relationship.",
	}
	EditRule = Rule{
		ID: "impact/edit", Severity: Note,
		Summary: "This edit changes a Hiera value or the version of a module",
		Help:    "The old and the new value are taken from the edit itself. No change to a catalog was traced to this line.",
	}
	UnexercisedRule = Rule{
		ID: "impact/unexercised", Severity: Note,
		Summary: "No node runs these lines",
		Help: "No real node ran or loaded these added or changed lines, so the catalogs cannot show that they are harmless, " +
			"and the file keeps the level of its path. Review them by hand, or declare a node that runs them.",
	}
	LevelRule = Rule{
		ID: "impact/level", Severity: Note,
		Summary: "This file needs care, whatever the catalogs show",
		Help: "No change to a catalog was traced to this file, but that does not prove the edit harmless: its effect " +
			"may lie outside catalogs, or on nodes whose facts were not given. Review it by hand.",
	}
	// ImpactRules are all of these.
	ImpactRules = []Rule{ChangeRule, OrderRule, EditRule, UnexercisedRule, LevelRule}
)

const (
	annotationItems      = 5
	annotationValueBytes = 200
)

// Annotations returns the findings, followed by the impact in the same form: one for each line that causes
// changes or a new order, for each other edited Hiera key or module, for each range of unexercised lines, and
// for each remaining file that is not SAFE. It also returns the rules that they name.
func (r *Report) Annotations() ([]Finding, []Rule) {
	if r.Impact == nil {
		return r.Findings, r.Rules
	}
	levels := map[string]Level{}
	for _, file := range r.Files {
		levels[file.Path] = file.Level
	}
	var effects []Finding
	explainedKeys := map[[2]string]bool{}
	for _, changes := range r.ChangesByCause() {
		if cause := changes[0].Cause; cause != nil {
			explainedKeys[[2]string{cause.File, cause.Key}] = true
			effects = append(effects, annotateCause(changes, levels[cause.File]))
		}
	}
	for _, move := range r.OrderChanges {
		if move.Cause != nil {
			order := annotation(OrderRule, move.Cause.Location, move.Summary(), move.Nodes, move.Resource, move.Other)
			order.Probes = move.Probes
			effects = append(effects, order)
		}
	}
	explainedFiles := map[string]bool{}
	for _, effect := range effects {
		explainedFiles[effect.File] = true
	}
	for _, file := range r.Files {
		if file.Level > LevelSafe && !explainedFiles[file.Path] {
			level := annotation(LevelRule, startOfLine(file.Path, file.Line), file.Level.String()+": "+file.Explanation(), nil)
			level.Severity = severityOf(file.Level)
			effects = append(effects, level)
		}
	}
	return slices.Concat(r.Findings, effects, r.annotateUnexercised(), r.annotateEdits(explainedKeys)), slices.Concat(r.Rules, ImpactRules)
}

// annotation returns a finding of one of the ImpactRules. identity is what tells it from others in the same file.
func annotation(rule Rule, at Location, message string, nodes []string, identity ...string) Finding {
	return Finding{
		Rule: rule.ID, Severity: rule.Severity, Location: at, Message: message, Nodes: nodes,
		Fingerprint: Fingerprint(rule.ID, append([]string{at.File}, identity...)...),
	}
}

func startOfLine(file string, line int) Location { return Location{File: file, Line: line, Column: 1} }

func (i *Impact) annotateUnexercised() (annotations []Finding) {
	for _, lines := range i.Unexercised {
		message := "no node exercises this, and no probe does"
		if lines.Probed {
			message = "no node exercises this; only a probe does"
		}
		at := startOfLine(lines.File, lines.Line)
		at.EndLine = max(lines.EndLine, lines.Line)
		annotations = append(annotations, annotation(UnexercisedRule, at, message, nil))
	}
	return annotations
}

// annotateEdits skips the Hiera keys that are annotated as the cause of a change.
func (i *Impact) annotateEdits(explainedKeys map[[2]string]bool) (annotations []Finding) {
	for _, change := range i.DataChanges {
		if !explainedKeys[[2]string{change.File, change.Key}] {
			message := change.Key + ": " + change.Summary(annotationValueBytes)
			annotations = append(annotations, annotation(EditRule, startOfLine(change.File, change.Line), message, change.Nodes, change.Key))
		}
	}
	for _, change := range i.ModuleChanges {
		annotations = append(annotations, annotation(EditRule, startOfLine(change.File, change.Line), change.Summary(), nil, change.Module))
	}
	return annotations
}

// Explanation joins the reason and the evidence.
func (f *File) Explanation() string {
	if strings.HasSuffix(f.Reason, f.Evidence) {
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
	var nodes, probes, resources, destroyed, others, classes []string
	for _, change := range changes {
		nodes = append(nodes, change.Nodes...)
		probes = append(probes, change.Probes...)
		resources = append(resources, change.Resource)
		switch {
		case change.Purges:
			destroyed = append(destroyed, "what "+change.Resource+" purges")
		case change.Destroys:
			destroyed = append(destroyed, change.Resource)
		case change.Within != "" && change.Action == Added:
			classes = append(classes, "adds the class "+change.Within)
		case change.Within != "":
			classes = append(classes, "removes the class "+change.Within)
		default:
			others = append(others, change.Resource)
		}
	}
	clauses := sortedSet(classes)
	if destroyed != nil {
		clauses = slices.Insert(clauses, 0, "destroys "+humanize.List(sortedSet(destroyed), annotationItems))
	}
	if others != nil {
		clauses = append(clauses, "changes "+humanize.List(sortedSet(others), annotationItems))
	}
	message := fmt.Sprintf("%s: %s", level, strings.Join(clauses, "; "))
	cause := changes[0].Cause
	finding := annotation(ChangeRule, cause.Location, message, sortedSet(nodes), append([]string{cause.Key}, sortedSet(resources)...)...)
	finding.Severity = severityOf(level)
	finding.Probes = sortedSet(probes)
	return finding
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
