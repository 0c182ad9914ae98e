package report

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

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
		{Rule: "a/b", Severity: rules.Warning, Message: "100% of a::b", Remedy: "mend it", Location: rules.Location{File: "a,b:c.pp", Line: 1, Column: 6}},
		{Rule: "a/c", Severity: rules.Error, Message: "long", Location: rules.Location{File: "a.pp", Line: 1, Column: 1, EndLine: 2, EndColumn: 1}},
	}}, Options{})
	want := `::notice title=puppet-impact::1 error, 1 warning
::error file=a.pp,line=1,endLine=2,title=a/c::long
::warning file=a%2Cb%3Ac.pp,line=1,endLine=1,col=5,endColumn=7,title=a/b::100%25 of a::b%0AHelp: mend it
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
	got := prose("ask @name about File[/a b], or run `puppet-impact modules fetch`, 2 times")
	if want := "ask `@name` about `File[/a b]`, or run `puppet-impact modules fetch`, 2 times"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
