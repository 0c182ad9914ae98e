package sarif

import (
	"bytes"
	"strings"
	"testing"

	gosarif "github.com/owenrumney/go-sarif/v2/sarif"

	"puppet-impact/impact"
	"puppet-impact/rules"
)

func written(t *testing.T, report *impact.Report) (*gosarif.Run, string) {
	t.Helper()
	var out bytes.Buffer
	if err := Write(&out, report, "1.0"); err != nil {
		t.Fatal(err)
	}
	log, err := gosarif.FromBytes(out.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	return log.Runs[0], out.String()
}

func TestCleanRunHasEmptyResults(t *testing.T) {
	if _, text := written(t, new(impact.Report)); !strings.Contains(text, `"results": []`) {
		t.Errorf("no empty results in:\n%s", text)
	}
}

func TestEveryResultHasAPlaceInTheRepo(t *testing.T) {
	run, _ := written(t, &impact.Report{
		Impact: &impact.Impact{Files: []impact.File{{Path: "a b#.pp", Line: 2}}},
		Source: func(string) string { return "\né = $x\n" },
		Findings: []rules.Finding{
			{Rule: "a/column", Severity: rules.Error, Location: rules.Location{File: "a b#.pp", Line: 2, Column: 6}},
			{Rule: "a/whole-file", Severity: rules.Error, Location: rules.Location{File: "a b#.pp"}},
			{Rule: "a/outside", Severity: rules.Error, Location: rules.Location{File: "/modules/m/x.pp", Line: 9, Column: 9}},
		},
	})
	for i, want := range [][2]int{{2, 5}, {1, 1}, {2, 1}} {
		result := run.Results[i]
		place := result.Locations[0].PhysicalLocation
		if got := [2]int{*place.Region.StartLine, *place.Region.StartColumn}; got != want || *place.ArtifactLocation.URI != "a%20b%23.pp" {
			t.Errorf("%s is at %s:%v, want %v", *result.RuleID, *place.ArtifactLocation.URI, got, want)
		}
		if int(*result.RuleIndex) != i {
			t.Errorf("%s has the rule index %d", *result.RuleID, *result.RuleIndex)
		}
	}
}

func TestErrorsSurviveTheLimit(t *testing.T) {
	report := new(impact.Report)
	for range maxResults {
		report.Findings = append(report.Findings, rules.Finding{Rule: "a/note", Severity: rules.Note})
	}
	report.Findings = append(report.Findings, rules.Finding{Rule: "a/error", Severity: rules.Error})
	if run, _ := written(t, report); len(run.Results) != maxResults || *run.Results[0].RuleID != "a/error" {
		t.Errorf("%d results, of which the first is %s", len(run.Results), *run.Results[0].RuleID)
	}
}
