// Package sarif writes a report as SARIF 2.1.0 that GitHub code scanning accepts.
//
// What that consumer does with it:
//   - It refuses a result without a location, a line or column below 1, and a run without results.
//   - It shows only a result's first location, and in a pull request only on lines of the diff.
//   - It computes primaryLocationLineHash itself and warns of any other, so ours has its own key.
//   - It reads [text](n) in a message as a link, so brackets are escaped.
package sarif

import (
	"cmp"
	"io"
	"net/url"
	"slices"
	"strings"

	gosarif "github.com/owenrumney/go-sarif/v2/sarif"

	"puppet-impact/impact"
	"puppet-impact/internal/phrase"
	"puppet-impact/rules"
)

// GitHub's limits, or less where it shows less.
const (
	maxResults     = 5000
	maxLocations   = 100
	maxDescription = 1024
	maxNodeGroups  = 10
)

// Write writes the findings and the impact as one run.
func Write(w io.Writer, report *impact.Report, version string) error {
	log, err := gosarif.New(gosarif.Version210)
	if err != nil {
		return err
	}
	run := gosarif.NewRun(gosarif.Tool{Driver: gosarif.NewVersionedDriver("puppet-impact", version)})
	run.WithColumnKind("unicodeCodePoints")
	findings, known := report.Annotations()
	findings = slices.Clone(findings)
	slices.SortStableFunc(findings, func(a, b rules.Finding) int { return rank(a.Severity) - rank(b.Severity) })
	places := newPlaces(report)
	for _, finding := range findings[:min(len(findings), maxResults)] {
		// A result that is added before its rule gets an index that GitHub refuses.
		if _, err := run.GetRuleById(finding.Rule); err != nil {
			describe(run.AddRule(finding.Rule), finding, known)
		}
		run.AddResult(places.result(finding))
	}
	log.AddRun(run)
	return log.PrettyWrite(w)
}

func rank(severity rules.Severity) int {
	return slices.Index([]rules.Severity{rules.Error, rules.Warning, rules.Note}, severity)
}

func describe(descriptor *gosarif.ReportingDescriptor, finding rules.Finding, known []rules.Rule) {
	rule := rules.Rule{Severity: finding.Severity, Summary: finding.Rule, Help: finding.Rule}
	if i := slices.IndexFunc(known, func(r rules.Rule) bool { return r.ID == finding.Rule }); i >= 0 {
		rule = known[i]
	}
	paragraph, _, _ := strings.Cut(rule.Help, "\n\n")
	letters := []rune(cmp.Or(paragraph, rule.Summary))
	if rule.Severity == rules.Off {
		rule.Severity = "none"
	}
	descriptor.WithDescription(rule.Summary).
		WithFullDescription(gosarif.NewMultiformatMessageString(string(letters[:min(len(letters), maxDescription)]))).
		WithHelp(gosarif.NewMultiformatMessageString(rule.Help).WithMarkdown(rule.Help)).
		WithDefaultConfiguration(gosarif.NewReportingConfiguration().WithLevel(string(rule.Severity)))
}

func (p *places) result(finding rules.Finding) *gosarif.Result {
	text := finding.Message
	if len(finding.Nodes) > 0 {
		text += " (" + phrase.Nodes(finding.Nodes, maxNodeGroups) + ")"
	}
	if finding.Remedy != "" {
		text += "\n" + finding.Remedy
	}
	result := gosarif.NewRuleResult(finding.Rule).WithLevel(string(finding.Severity)).WithMessage(message(text)).
		WithPartialFingerPrints(map[string]any{"puppetImpact/v1": finding.Fingerprint})
	result.AddLocation(p.location(finding.Location))
	for i, step := range finding.Related[:min(len(finding.Related), maxLocations)] {
		result.AddRelatedLocation(p.step(step, finding.Location).WithId(i + 1))
	}
	if len(finding.Flow) > 0 {
		thread := gosarif.NewThreadFlow()
		for _, step := range finding.Flow[:min(len(finding.Flow), maxLocations)] {
			thread.AddLocation(gosarif.NewThreadFlowLocation().WithLocation(p.step(step, finding.Location)))
		}
		result.AddCodeFlow(gosarif.NewCodeFlow().WithThreadFlows([]*gosarif.ThreadFlow{thread}))
	}
	for _, fix := range finding.Fixes {
		if len(fix.Edits) > 0 {
			result.AddFix(p.fix(fix))
		}
	}
	return result
}

func (p *places) fix(fix rules.Fix) *gosarif.Fix {
	result := gosarif.NewFix().WithDescription(message(fix.Title))
	changes := map[string]*gosarif.ArtifactChange{}
	for _, edit := range fix.Edits {
		if changes[edit.File] == nil {
			changes[edit.File] = gosarif.NewArtifactChange(artifact(edit.File))
			result.AddArtifactChanges(changes[edit.File])
		}
		if edit.EndLine == 0 {
			edit.EndLine, edit.EndColumn = edit.Line, edit.Column
		}
		changes[edit.File].WithReplacement(gosarif.NewReplacement(p.region(edit.Location)).
			WithInsertedContent(gosarif.NewArtifactContent().WithText(edit.Text)))
	}
	return result
}

var linkMarks = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`)

func message(text string) *gosarif.Message { return gosarif.NewTextMessage(linkMarks.Replace(text)) }

func artifact(file string) *gosarif.ArtifactLocation {
	return gosarif.NewSimpleArtifactLocation((&url.URL{Path: file}).String())
}
