package report

import (
	"encoding/xml"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"puppet-impact/rules"
)

func TestMarkdownLeadsWithTheVerdictAndFoldsTheDetail(t *testing.T) {
	got := render(t, "markdown", fleetWide(20, 1), Options{})
	rest := got
	for _, want := range []string{
		"### 🔴 DANGER: breaks 1 node\n", "**10 changed**: `node[00000-00004,00010-00014].example.com`", "`site.pp:3`: dependency cycle",
		"<details><summary><code>File[/etc/app/0.conf]</code> on 2 nodes", "```diff\n", "+port = 8000\n```", "</details>", commentMark,
	} {
		var found bool
		if _, rest, found = strings.Cut(rest, want); !found {
			t.Fatalf("%q is missing or out of order in:\n%s", want, got)
		}
	}
}

func TestMarkdownAlwaysFits(t *testing.T) {
	wordy := quoting(func() string { return strings.Repeat("\x00<` ", 5000) })
	wordy.Findings = slices.Repeat(wordy.Findings, 300)
	wordy.Changes = slices.Repeat(wordy.Changes, 300)
	for name, r := range map[string]*rules.Report{"many changes": fleetWide(1000, 500), "long texts": wordy} {
		got := render(t, "markdown", r, Options{Full: true})
		if len(got) > maxCommentBytes || !strings.Contains(got, "not shown") || !strings.HasSuffix(got, commentMark+"\n") ||
			strings.Count(got, "<details>") != strings.Count(got, "</details>") {
			t.Errorf("%s: the page has %d bytes, or is cut off, or does not say what it leaves out", name, len(got))
		}
	}
}

func TestAnnotationsAreEscapedAndSpanLinesWithoutColumns(t *testing.T) {
	got := render(t, "github", &rules.Report{Source: func(string) string { return "é = $x\n" }, Findings: []rules.Finding{
		{Rule: "a/b", Severity: rules.Warning, Message: "100% of a::b", Remedy: "fix it", Location: rules.Location{File: "a,b:c.pp", Line: 1, Column: 6}},
		{Rule: "a/c", Severity: rules.Error, Message: "long", Location: rules.Location{File: "a.pp", Line: 1, Column: 1, EndLine: 2, EndColumn: 1}},
	}}, Options{})
	want := `::notice title=puppet-impact::1 error, 1 warning
::error file=a.pp,line=1,endLine=2,title=a/c::long
::warning file=a%2Cb%3Ac.pp,line=1,endLine=1,col=5,endColumn=7,title=a/b::100%25 of a::b%0AHelp: fix it
`
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestAnnotationsPastTheLimitAreCounted(t *testing.T) {
	got := render(t, "github", fleetWide(20, 25), Options{})
	if strings.Count(got, "\n::warning ") != maxAnnotations || !strings.Contains(got, "\n::error ") || !strings.Contains(got, "15 more annotations") {
		t.Errorf("got:\n%s", got)
	}
}

func TestCodeQuality(t *testing.T) {
	if got := render(t, "gitlab", new(rules.Report), Options{}); got != "[]\n" {
		t.Errorf("a clean report is %q", got)
	}
	var issues []qualityIssue
	if err := json.Unmarshal([]byte(render(t, "gitlab", fleetWide(20, 2), Options{})), &issues); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, issue := range issues {
		got = append(got, fmt.Sprint(issue.Severity, " ", issue.CheckName, " ", issue.Location.Path, ":", issue.Location.Lines.Begin))
	}
	want := []string{"critical ordering/cycle site.pp:3", "minor impact/change data/role0.yaml:1", "minor impact/change data/role1.yaml:2"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestManyNodesMakeNoMoreResults(t *testing.T) {
	if got := strings.Count(render(t, "sarif", fleetWide(1000, 29), Options{}), `"ruleId"`); got != 30 {
		t.Errorf("a finding and 29 changes make %d results", got)
	}
}

func BenchmarkFormats(b *testing.B) {
	r := fleetWide(10_000, 500)
	for _, format := range Names() {
		b.Run(format, func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(float64(len(render(b, format, r, Options{}))), "bytes")
			}
		})
	}
}

func TestProseQuotesWhatIsNotAWord(t *testing.T) {
	for text, want := range map[string]string{
		"ask @name about File[/a b], or run `puppet-impact modules fetch`, 2 times": "ask `@name` about `File[/a b]`, or run `puppet-impact modules fetch`, 2 times",
		"Exec[apt get update] runs first (see Class[Apt]).":                         "`Exec[apt get update]` runs first (see `Class[Apt]`).",
		"other nodes may exist (--whole-fleet says that none do)":                   "other nodes may exist (`--whole-fleet` says that none do)",
		"the node's value is ['a b', [1]], not 'c d' or f(x)":                       "the node's value is `['a b', [1]]`, not `'c d'` or `f(x)`",
		"an open [ bracket": "an open `[` bracket",
	} {
		if got := prose(text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func readJUnit(t *testing.T, text string) junitSuite {
	t.Helper()
	var document junitSuites
	if err := xml.Unmarshal([]byte(text), &document); err != nil {
		t.Fatal(err)
	}
	return document.Suite
}

func TestJUnitFailsExactlyWhenTheRunDoes(t *testing.T) {
	gated := probed()
	gated.Gates = []rules.Gate{{Name: "--fail-on WARNING", Why: "the level is WARNING"}}
	warned := &rules.Report{Findings: []rules.Finding{{Severity: rules.Warning}}}
	for i, c := range []struct {
		report            *rules.Report
		failures, skipped int
	}{{review(), 2, 0}, {probed(), 0, 1}, {gated, 1, 1}, {warned, 0, 0}, {new(rules.Report), 0, 0}} {
		suite := readJUnit(t, render(t, "junit", c.report, Options{}))
		if suite.Failures != c.failures || suite.Skipped != c.skipped || suite.Tests != len(suite.Cases) || suite.Tests == 0 {
			t.Errorf("report %d gives %+v", i, suite)
		}
	}
}

func TestUnexercisedLinesAreAnnotatedToTheirEnd(t *testing.T) {
	r := &rules.Report{
		Impact: &rules.Impact{Unexercised: []rules.Lines{{File: "a.pp", Line: 1, EndLine: 2}}},
		Source: func(string) string { return "if $a {\n  fail()\n}\n" },
	}
	expectParts(t, render(t, "sarif", r, Options{}), `"ruleId": "impact/unexercised"`, `"startLine": 1`, `"endLine": 2`, `"endColumn": 9`)
}

func TestThePageStaysSmall(t *testing.T) {
	r := fleetWide(10, 300)
	for i := range r.Changes {
		r.Changes[i].Variants[0].Parameters[0].Diff += strings.Repeat("+a long line of a large file\n", 2000)
	}
	got := render(t, "html", r, Options{})
	if len(got) > maxDataBytes+1<<20 || !strings.Contains(got, "cut short") || !strings.Contains(got, "/etc/app/299.conf") {
		t.Errorf("the page has %d bytes, or does not say that it is cut short, or lacks a change", len(got))
	}
}
