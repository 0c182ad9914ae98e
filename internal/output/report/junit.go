package report

import (
	"encoding/xml"
	"io"
	"strings"

	"puppet-impact/internal/output/annotate"
	"puppet-impact/internal/output/outline"
	"puppet-impact/rules"
)

// JUnit XML has no specification. These are the elements that Jenkins, GitLab and Azure Pipelines all read.
// Jenkins refuses a file without a test case, and GitLab shows only one of the cases that share a name.
type (
	junitSuites struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}
	junitSuite struct {
		Name     string      `xml:"name,attr"`
		Tests    int         `xml:"tests,attr"`
		Failures int         `xml:"failures,attr"`
		Errors   int         `xml:"errors,attr"`
		Skipped  int         `xml:"skipped,attr"`
		Cases    []junitCase `xml:"testcase"`
	}
	junitCase struct {
		Name    string       `xml:"name,attr"`
		Class   string       `xml:"classname,attr"`
		File    string       `xml:"file,attr,omitempty"`
		Line    int          `xml:"line,attr,omitempty"`
		Failure *junitResult `xml:"failure"`
		Skipped *junitResult `xml:"skipped"`
		Output  string       `xml:"system-out,omitempty"`
	}
	junitResult struct {
		Message string `xml:"message,attr"`
		Text    string `xml:",chardata"`
	}
)

// writeJUnit writes a case for the verdict, for each failed gate, and for each finding and annotation. What
// fails the run is a failure.
func writeJUnit(w io.Writer, r *rules.Report, _ Options) error {
	suite := junitSuite{Name: "puppet-impact", Cases: []junitCase{verdictCase(r)}}
	for _, gate := range r.Gates {
		why := annotate.Line(gate.Why)
		suite.Cases = append(suite.Cases, junitCase{Name: annotate.Line(gate.Name), Class: "gate", Failure: &junitResult{why, why}})
	}
	for _, f := range annotate.New(r).Findings {
		suite.Cases = append(suite.Cases, findingCase(f))
	}
	for _, c := range suite.Cases {
		suite.Tests++
		if c.Failure != nil {
			suite.Failures++
		}
		if c.Skipped != nil {
			suite.Skipped++
		}
	}
	encoded, err := xml.MarshalIndent(junitSuites{Suite: suite}, "", "  ")
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, xml.Header+string(encoded)+"\n")
	return err
}

// verdictCase fails if nodes break, and is skipped, so as not to pass, if the proof fails.
func verdictCase(r *rules.Report) junitCase {
	headline := annotate.Line(outline.Headline(r))
	lines := []string{headline}
	for _, line := range caveats(r) {
		lines = append(lines, annotate.Line(line))
	}
	c := junitCase{Name: "verdict", Class: "puppet-impact", Output: strings.Join(lines, "\n")}
	switch {
	case r.Impact == nil:
	case len(r.Nodes.Failed) > 0:
		c.Failure = &junitResult{headline, annotate.Text(rules.Finding{Message: headline, Nodes: r.Nodes.Failed})}
	case len(r.Unproven) > 0:
		c.Skipped = &junitResult{Message: headline}
	}
	return c
}

func findingCase(f rules.Finding) junitCase {
	message := annotate.Line(f.Message)
	c := junitCase{Name: annotate.Line(place(f.Location)) + message, Class: f.Rule, File: annotate.Line(f.File), Line: f.Line}
	text := annotate.Line(place(f.Location)) + string(f.Severity) + ": " + annotate.Text(f)
	if f.Severity == rules.Error {
		c.Failure = &junitResult{message, text}
	} else {
		c.Output = text
	}
	return c
}
