package sarif

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	gosarif "github.com/owenrumney/go-sarif/v2/sarif"

	"puppet-impact/rules"
)

func written(t *testing.T, report *rules.Report) (*gosarif.Run, string) {
	t.Helper()
	var out bytes.Buffer
	if err := Write(&out, report, "1.0"); err != nil {
		t.Fatal(err)
	}
	validate(t, out.Bytes())
	log, err := gosarif.FromBytes(out.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	return log.Runs[0], out.String()
}

func TestCleanRunHasEmptyResults(t *testing.T) {
	if _, text := written(t, new(rules.Report)); !strings.Contains(text, `"results": []`) {
		t.Errorf("no empty results in:\n%s", text)
	}
}

func TestEveryResultHasAPlaceInTheRepo(t *testing.T) {
	run, _ := written(t, &rules.Report{
		Impact: &rules.Impact{Files: []rules.File{{Path: "a b#.pp", Line: 2, Level: rules.LevelWarning}}},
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

func TestFindingHasItsRuleFlowLinksAndFix(t *testing.T) {
	at := rules.Location{File: "a.pp", Line: 1, Column: 1, EndLine: 1, EndColumn: 4}
	step := rules.Step{Location: at, Message: "File[a] is here"}
	run, _ := written(t, &rules.Report{
		Rules: []rules.Rule{{ID: "ordering/cycle", Severity: rules.Error, Summary: "A cycle", Help: strings.Repeat("é", 2000) + "\n\nMore."}},
		Notes: []string{"no facts"},
		Findings: []rules.Finding{{
			Rule: "ordering/cycle", Severity: rules.Error, Location: at, Message: "[x](1) in %{y}", Remedy: "fix it", Nodes: []string{"n1", "n2"},
			Related: []rules.Step{step, step}, Flow: []rules.Step{step, {Message: "automatic"}},
			Fixes: []rules.Fix{{Title: "no edits"}, {Title: "quote", Edits: []rules.Edit{{Location: at, Text: "'no'"}}}},
		}},
	})
	result := run.Results[0]
	rule := run.Tool.Driver.Rules[0]
	want := `\[x\](1) in %{{y}}
On 2 nodes: n\[1-2\]
Help: fix it
See: [File\[a\] is here](1)
See: [File\[a\] is here](2)`
	if got := *result.Message.Text; got != want {
		t.Errorf("the message is:\n%s\nwant:\n%s", got, want)
	}
	if steps := result.CodeFlows[0].ThreadFlows[0].Locations; len(steps) != 2 || *steps[1].Location.PhysicalLocation.ArtifactLocation.URI != "a.pp" {
		t.Errorf("the flow has %d steps, or one without a file", len(steps))
	}
	if len(result.Fixes) != 1 || *result.Fixes[0].ArtifactChanges[0].Replacements[0].InsertedContent.Text != "'no'" {
		t.Errorf("there are %d fixes, or the wrong one", len(result.Fixes))
	}
	if len(*rule.FullDescription.Text) > maxDescription || !strings.HasSuffix(*rule.Help.Markdown, "More.") {
		t.Error("the rule's description is too long, or its help is cut")
	}
}

func TestErrorsSurviveTheLimits(t *testing.T) {
	long := make([]rules.Step, 2*maxLocations)
	for i := range long {
		long[i].Message = strings.Repeat("x", 2000)
	}
	for name, many := range map[string][]rules.Finding{
		"count": slices.Repeat([]rules.Finding{{Rule: "a/note", Severity: rules.Note}}, maxResults),
		"size":  slices.Repeat([]rules.Finding{{Rule: "a/note", Severity: rules.Note, Related: long, Flow: long}}, 40),
	} {
		var out bytes.Buffer
		if err := Write(&out, &rules.Report{Findings: append(many, rules.Finding{Rule: "a/error", Severity: rules.Error})}, "1.0"); err != nil {
			t.Fatal(err)
		}
		log, err := gosarif.FromBytes(out.Bytes())
		if err != nil {
			t.Fatal(err)
		}
		run := log.Runs[0]
		if len(run.Results) > len(many) || *run.Results[0].RuleID != "a/error" || len(run.Results[1].RelatedLocations) > maxLocations {
			t.Errorf("%s: %d results, of which the first is %s", name, len(run.Results), *run.Results[0].RuleID)
		}
		if got := *run.Invocations[0].ToolExecutionNotifications[0].Message.Text; !strings.Contains(got, "left out") {
			t.Errorf("%s: the notification is %q", name, got)
		}
	}
}
