package report

import (
	"fmt"
	"strings"
	"testing"

	"puppet-impact/rules"
)

func render(t testing.TB, format string, r *rules.Report, options Options) string {
	t.Helper()
	write, err := Lookup(format)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := write(&out, r, options); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestFindingHasItsLineAndAMarker(t *testing.T) {
	got := render(t, "text", &rules.Report{Findings: []rules.Finding{{
		Rule: "a/b", Severity: rules.Error, Message: "it is wrong", Remedy: "mend it", Excerpt: "\té = $x",
		Location: rules.Location{File: "a.pp", Line: 3, Column: 7, EndLine: 3, EndColumn: 9}, Nodes: []string{"n1", "n2"},
	}}}, Options{})
	want := "a.pp:3:7: error: it is wrong [a/b]\n     3 | \té = $x\n       | \t    ^^\n    on 2 nodes: n[1-2]\n    help: mend it\n1 error\n"
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestLongListsAreCappedAndKeepErrors(t *testing.T) {
	r := new(rules.Report)
	for i := range maxFindings + 5 {
		r.Findings = append(r.Findings, rules.Finding{Severity: rules.Warning, Message: fmt.Sprint("number ", i)})
	}
	r.Findings = append(r.Findings, rules.Finding{Severity: rules.Error, Message: "the last"})
	capped := render(t, "text", r, Options{})
	for _, want := range []string{"the last", "and 6 more findings", "--full"} {
		if !strings.Contains(capped, want) {
			t.Errorf("the report lacks %q", want)
		}
	}
	if got := strings.Count(render(t, "text", r, Options{Full: true}), "number "); got != maxFindings+5 {
		t.Errorf("the full report has %d warnings, want %d", got, maxFindings+5)
	}
}

func TestJSONHasNoNull(t *testing.T) {
	if got := render(t, "json", &rules.Report{Schema: rules.Schema}, Options{}); got != "{\n  \"schema\": 1,\n  \"findings\": []\n}\n" {
		t.Errorf("the report of lint is:\n%s", got)
	}
	if got := render(t, "json", &rules.Report{Impact: new(rules.Impact)}, Options{}); strings.Contains(got, "null") || !strings.Contains(got, `"level": "SAFE"`) {
		t.Errorf("an empty report of check is:\n%s", got)
	}
}

func TestDoubtsWithOneRemedyAreOneEntry(t *testing.T) {
	got := render(t, "text", &rules.Report{Impact: &rules.Impact{Doubts: []rules.Doubt{
		{What: "module a", Why: "it is absent", Remedy: "fetch it", Nodes: []string{"n1", "n2"}},
		{What: "a key", Why: "it is private", Remedy: "stub it", Nodes: []string{"n1"}},
		{What: "module b", Why: "it is absent", Remedy: "fetch it", Nodes: []string{"n2", "n3"}},
	}}}, Options{})
	if want := "  - module a, module b: it is absent\n    on 3 nodes: n[1-3]\n    help: fetch it\n  - a key:"; !strings.Contains(got, want) {
		t.Errorf("got:\n%s\nwant in it:\n%s", got, want)
	}
}

func TestLongValuesStandOneAboveTheOther(t *testing.T) {
	r := fleetWide(10, 1)
	long := strings.Repeat("x", maxInlineValue)
	r.Changes[0].Variants[0].Parameters = []rules.Parameter{{Name: "source", Old: long + "1", New: long + "2"}}
	if got := render(t, "text", r, Options{}); !strings.Contains(got, "| -"+long+"1\n      | +"+long+"2\n") {
		t.Errorf("got:\n%s", got)
	}
}

func TestBriefReportSaysThatStandInsStopNothing(t *testing.T) {
	r := fleetWide(10, 1)
	r.Fleet.Members[0].StandIn = true
	r.Findings[0].Severity = rules.Warning
	if got := render(t, "text", r, Options{Brief: true}); !strings.Contains(got, "stops no commit") || strings.Contains(got, "port = ") {
		t.Errorf("got:\n%s", got)
	}
}
