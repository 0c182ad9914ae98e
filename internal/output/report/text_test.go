package report

import (
	"fmt"
	"regexp"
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
		Rule: "a/b", Severity: rules.Error, Message: "it is wrong", Remedy: "fix it", Excerpt: "\té = $x",
		Location: rules.Location{File: "a.pp", Line: 3, Column: 7, EndLine: 3, EndColumn: 9}, Nodes: []string{"n1", "n2"},
	}}}, Options{})
	want := "a.pp:3:7: error: it is wrong [a/b]\n     3 | \té = $x\n       | \t    ^^\n    on 2 nodes: n[1-2]\n    help: fix it\n1 error\n"
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestLongListsAreCappedAndKeepErrors(t *testing.T) {
	r := new(rules.Report)
	for i := range usualLimits.findings + 5 {
		r.Findings = append(r.Findings, rules.Finding{Severity: rules.Warning, Message: fmt.Sprint("number ", i)})
	}
	r.Findings = append(r.Findings, rules.Finding{Severity: rules.Error, Message: "the last"})
	capped := render(t, "text", r, Options{})
	for _, want := range []string{"the last", "and 6 more findings", "--full"} {
		if !strings.Contains(capped, want) {
			t.Errorf("the report lacks %q", want)
		}
	}
	if got := strings.Count(render(t, "text", r, Options{Full: true}), "number "); got != usualLimits.findings+5 {
		t.Errorf("the full report has %d warnings, want %d", got, usualLimits.findings+5)
	}
}

func TestJSONHasNoNull(t *testing.T) {
	if got := render(t, "json", &rules.Report{Schema: rules.Schema}, Options{}); got != "{\n  \"schema\": 1,\n  \"findings\": [],\n  \"notes\": []\n}\n" {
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

func TestVeryLongValuesAreCutToTheirDifference(t *testing.T) {
	same := strings.Repeat("word ", longValue)
	old, current := new(terminal).aroundDifference(same+"1 "+same, same+"2 3 "+same)
	context := strings.Repeat("word ", contextWords)
	if old != "... "+context+"1 "+context+"..." || current != "... "+context+"2 3 "+context+"..." {
		t.Errorf("got %q and %q", old, current)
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

func expectText(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func expectParts(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Count(got, part) != 1 {
			t.Errorf("%q should stand once in:\n%s", part, got)
		}
	}
}

func TestARoleGainsAClassOnProbes(t *testing.T) {
	expectText(t, render(t, "text", probed(), Options{}), `WARNING  changes 40 resources on probes, and is not proven on any real node
         the proof lacks the whole fleet: there are no facts of real nodes
         the working tree against production; 1 probe
  1 changed probe  role::web on Debian 12

Files
  WARNING  site/role/manifests/web.pp  a manifest
    edits role::web; reached from node /^web/
    no node exercises line 3; a probe does

Plan: only on probes, 40 to add

  + role::web gains profile::tls  on the probe role::web on Debian 12
      with 1 more class and 40 resources: File[/etc/tls/00], File[/etc/tls/01], File[/etc/tls/02] and 37 more
The set-up lacks facts and 3 modules: `+"`puppet-impact init`"+` says what to add.
Some detail is left out: --full shows everything.
`)
	expectParts(t, render(t, "text", probed(), Options{Full: true}), "+ File[/etc/tls/39]")
}

func TestNoFormatWordsProbesAsNodes(t *testing.T) {
	countsNodes := regexp.MustCompile(`\d+ nodes?\b`)
	for _, format := range []string{"text", "markdown", "github", "gitlab", "sarif", "junit"} {
		if got := render(t, format, probed(), Options{}); countsNodes.MatchString(got) || !strings.Contains(got, "1 probe") {
			t.Errorf("%s:\n%s", format, got)
		}
	}
}

func TestOwnValuesAreShownOnce(t *testing.T) {
	expectParts(t, render(t, "text", review(), Options{}),
		"|  (differs by node)\n      |  workers 4\n      | +listen «1»:80\n      | +backlog 512\n", "backlog 512",
		"«1» = 192.0.2.1 on web01.example.com; 192.0.2.2 on web02.example.com; 192.0.2.3 on web03.example.com; and 3 more values",
		"also from common.yaml:4 app::backlog")
	expectParts(t, render(t, "markdown", review(), Options{}), "backlog 512", "`«1»` = `192.0.2.1` on `web01.example.com`")
	expectParts(t, render(t, "json", review(), Options{}), "192.0.2.6")
}

func TestAnUnprovenReportNeverReadsAsAPass(t *testing.T) {
	r := &rules.Report{Impact: &rules.Impact{
		Reasons: []string{"changes none of the catalogs"}, Nodes: rules.Nodes{Total: 3},
		Unproven: []rules.Unproven{{Part: rules.KnownInputs, Why: "1 node is uncertain"}},
	}}
	for _, format := range []string{"text", "markdown", "github", "html", "json", "sarif", "junit"} {
		got := render(t, format, r, Options{})
		namesPart := strings.Contains(got, "the proof lacks known inputs") || format == "json"
		if !strings.Contains(got, "; not proven, because 1 node is uncertain") || !namesPart || strings.Contains(got, "🟢") {
			t.Errorf("%s:\n%s", format, got)
		}
	}
}

func TestTryItFirstNeedsABranch(t *testing.T) {
	r := review()
	expectParts(t, render(t, "text", r, Options{}), "Try it first on web01.example.com: puppet agent --test --noop --environment feature\n")
	r.Head.Branch = ""
	for _, format := range []string{"text", "markdown", "html"} {
		if strings.Contains(render(t, format, r, Options{}), "--environment") {
			t.Errorf("%s names an environment", format)
		}
	}
}

func TestTheHookNamesWhatItDestroys(t *testing.T) {
	r := fleetWide(10, 30)
	r.Changes[29].Destroys = true
	got := render(t, "text", r, Options{Brief: true})
	expectParts(t, got, "  destroys File[/etc/app/29.conf] on node00004.example.com\n")
	if strings.Contains(got, "port = ") {
		t.Errorf("the hook shows values:\n%s", got)
	}
}

func TestManifestOrderIsNamed(t *testing.T) {
	r := &rules.Report{Impact: &rules.Impact{Nodes: rules.Nodes{Total: 1}, OrderChanges: []rules.OrderChange{{
		Resource: "Exec[a]", Other: "Package[b]", Nodes: []string{"n"}, Cause: &rules.Cause{Location: rules.Location{File: "a.pp", Line: 2}},
	}}}}
	for _, format := range Names() {
		if got := render(t, format, r, Options{}); !strings.Contains(got, "by manifest order alone") && format != "json" {
			t.Errorf("%s:\n%s", format, got)
		}
	}
}

func TestAOneLineEditTakesAtMost20Lines(t *testing.T) {
	oneLine := func(r *rules.Report) *rules.Report {
		r.Files = r.Files[:1]
		r.Files[0].EditedLines = 1
		return r
	}
	crowded := quoting(func() string { return "text" })
	crowded.Infrastructure = nil
	crowded.ModuleChanges = nil
	for name, r := range map[string]*rules.Report{"probes": probed(), "variants": review(), "many": fleetWide(100, 300), "crowded": crowded} {
		got := render(t, "text", oneLine(r), Options{})
		if strings.Count(got, "\n") > roomForOneLine {
			t.Errorf("%s has %d lines:\n%s", name, strings.Count(got, "\n"), got)
		}
	}
	// The values are the last thing to go.
	expectParts(t, render(t, "text", oneLine(fleetWide(100, 1)), Options{}), "-port = 80\n", "+port = 8000\n")
}

func TestWhatPurgesIsNotSaidToBeDestroyed(t *testing.T) {
	r := fleetWide(10, 1)
	r.Changes[0].Destroys = true
	r.Changes[0].Purges = true
	destroyed := regexp.MustCompile(`(?i)destroys\W+File|\]\s+destroyed`)
	for _, c := range []struct {
		format  string
		options Options
	}{{"text", Options{}}, {"text", Options{Brief: true}}, {"markdown", Options{}}, {"github", Options{}}} {
		got := render(t, c.format, r, c.options)
		if destroyed.MatchString(got) || !strings.Contains(got, "Puppet does not manage") && !strings.Contains(got, "purges") {
			t.Errorf("%s:\n%s", c.format, got)
		}
	}
}
