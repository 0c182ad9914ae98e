// Package sarif writes a report as SARIF 2.1.0 that GitHub code scanning accepts.
//
// What that consumer does with it:
//   - It refuses a result without a location, a line or column below 1, and a run without results.
//   - It shows only a result's first location, and in a pull request only on lines of the diff.
//   - It computes primaryLocationLineHash itself and warns of any other, so ours has its own key.
//   - It shows a related location only if the message links to it, as [text](id).
package sarif

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	gosarif "github.com/owenrumney/go-sarif/v2/sarif"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/output/annotate"
	"puppet-impact/internal/output/outline"
	"puppet-impact/rules"
)

// GitHub's limits, or less where it shows less.
const (
	maxResults     = 5000
	maxLocations   = 100
	maxDescription = 1024
	// maxResultBytes keeps the file under 10 MB gzipped, however little its text compresses.
	maxResultBytes = 8 << 20
	maxFixBytes    = 64 << 10
)

// Write writes the findings and the impact as one run. If they pass GitHub's limits, the least
// severe are left out and a notification counts them.
func Write(w io.Writer, report *rules.Report, version string) error {
	log, err := gosarif.New(gosarif.Version210)
	if err != nil {
		return err
	}
	run := gosarif.NewRun(gosarif.Tool{Driver: gosarif.NewVersionedDriver("puppet-impact", version)})
	run.WithColumnKind("unicodeCodePoints")
	if report.Impact != nil {
		run.Properties = gosarif.Properties{"level": report.Level, "pathLevel": report.PathLevel, "summary": outline.Sentence(report)}
	}
	set := annotate.New(report)
	size := 0
	for _, finding := range set.Findings[:min(len(set.Findings), maxResults)] {
		result := places{set.Places}.result(finding)
		encoded, err := json.Marshal(result, jsontext.AllowInvalidUTF8(true))
		if err != nil {
			return err
		}
		size += len(encoded)
		if size > maxResultBytes {
			break
		}
		// A result that is added before its rule gets an index that GitHub refuses.
		if _, err := run.GetRuleById(finding.Rule); err != nil {
			describe(run.AddRule(finding.Rule), finding, set.Rules)
		}
		run.AddResult(result)
	}
	notify(run.AddInvocation(true), report, len(set.Findings)-len(run.Results))
	log.AddRun(run)
	return log.PrettyWrite(w)
}

func notify(invocation *gosarif.Invocation, report *rules.Report, leftOut int) {
	add := func(level, text string) {
		invocation.AddTToolExecutionNotification(gosarif.NewNotification().WithLevel(level).WithTextMessage(plain(annotate.Line(text))))
	}
	if leftOut > 0 {
		add("warning", humanize.Count(leftOut, "result")+" left out to keep within GitHub's limits; --format json has them all")
	}
	for _, gate := range report.Gates {
		add("error", "fails "+gate.Name+": "+gate.Why)
	}
	if report.Impact != nil {
		for _, gap := range outline.ProofGaps(report) {
			add("warning", gap)
		}
	}
	if gap := outline.SetupGap(report); gap != "" {
		add("note", gap)
	}
	for _, note := range report.Notes[:min(len(report.Notes), maxLocations)] {
		add("note", note)
	}
}

func describe(descriptor *gosarif.ReportingDescriptor, finding rules.Finding, known []rules.Rule) {
	rule := rules.Rule{ID: finding.Rule, Severity: finding.Severity, Summary: finding.Rule, Help: finding.Rule}
	if i := slices.IndexFunc(known, func(r rules.Rule) bool { return r.ID == finding.Rule }); i >= 0 {
		rule = known[i]
	}
	paragraph, _, _ := strings.Cut(rule.Help, "\n\n")
	family, _, _ := strings.Cut(rule.ID, "/")
	if rule.Severity == rules.Off {
		rule.Severity = "none"
	}
	descriptor.WithDescription(rule.Summary).
		WithFullDescription(gosarif.NewMultiformatMessageString(humanize.Clip(cmp.Or(paragraph, rule.Summary), maxDescription))).
		WithHelp(gosarif.NewMultiformatMessageString(rule.Help).WithMarkdown(rule.Help)).
		WithProperties(gosarif.Properties{"tags": []string{"puppet", family}}).
		WithDefaultConfiguration(gosarif.NewReportingConfiguration().WithLevel(string(rule.Severity)))
}

func (p places) result(finding rules.Finding) *gosarif.Result {
	result := gosarif.NewRuleResult(finding.Rule).WithLevel(string(finding.Severity)).
		WithPartialFingerPrints(map[string]any{"puppetImpact/v1": finding.Fingerprint})
	result.AddLocation(p.location(finding.Location))
	lines := []string{plain(annotate.Text(finding))}
	for i, step := range finding.Related[:min(len(finding.Related), maxLocations)] {
		related := p.step(step, finding.Location).WithId(i + 1)
		result.AddRelatedLocation(related)
		lines = append(lines, fmt.Sprintf("See: [%s](%d)", *related.Message.Text, i+1))
	}
	result.WithMessage(gosarif.NewTextMessage(strings.Join(lines, "\n")))
	if len(finding.Flow) > 0 {
		thread := gosarif.NewThreadFlow()
		for _, step := range finding.Flow[:min(len(finding.Flow), maxLocations)] {
			thread.AddLocation(gosarif.NewThreadFlowLocation().WithLocation(p.step(step, finding.Location)))
		}
		result.AddCodeFlow(gosarif.NewCodeFlow().WithThreadFlows([]*gosarif.ThreadFlow{thread}))
	}
	for _, fix := range finding.Fixes {
		if p.applies(fix) {
			result.AddFix(p.fix(fix))
		}
	}
	return result
}

// applies reports whether a fix is small and edits only files that the consumer has.
func (p places) applies(fix rules.Fix) bool {
	size := 0
	for _, edit := range fix.Edits {
		size += len(edit.Text)
		if size > maxFixBytes || !p.Shows(edit.File) {
			return false
		}
	}
	return len(fix.Edits) > 0
}

func (p places) fix(fix rules.Fix) *gosarif.Fix {
	result := gosarif.NewFix().WithDescription(gosarif.NewTextMessage(plain(annotate.Line(fix.Title))))
	changes := map[string]*gosarif.ArtifactChange{}
	for _, edit := range fix.Edits {
		if changes[edit.File] == nil {
			changes[edit.File] = gosarif.NewArtifactChange(artifact(edit.File))
			result.AddArtifactChanges(changes[edit.File])
		}
		if edit.EndLine == 0 {
			edit.EndLine = edit.Line
			edit.EndColumn = edit.Column
		}
		changes[edit.File].WithReplacement(gosarif.NewReplacement(p.region(edit.Location)).
			WithInsertedContent(gosarif.NewArtifactContent().WithText(edit.Text)))
	}
	return result
}

// plain escapes the brackets of a link and the braces of a placeholder.
var plain = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}").Replace
