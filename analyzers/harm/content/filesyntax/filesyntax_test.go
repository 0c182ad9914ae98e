package filesyntax

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// The outcomes of a check.
const (
	valid   = "valid"
	broken  = "broken"
	dialect = "dialect"
)

var examples = []struct{ path, text, want string }{
	{"/a.json", `{"a": 1, "a": "http://b"}`, valid},
	{"/a.json", "\uFEFF{}\r\n", valid},
	{"/a.json", " \n", valid},
	{"/a.json", `{"a": [1,]}`, broken},
	{"/a.json", `{"a"=>1}`, broken},
	{"/a.json", `{"a": http://b}`, broken},
	{"/a.json", `{"a": 1`, broken},
	{"/a.json", `{"a": 1}}`, broken},
	{"/a.json", "# Managed by Puppet\n{}", broken},
	{"/a.json", "{\"a\": 1, // one\n}", dialect},
	{"/a.json", "{}\n{}\n", dialect},
	{"/a.json", `{"a": ${PORT}}`, dialect},
	{"/a.yml", "a: !ruby/sym b\na: 2\n---\n:c: 2030-01-15\n", valid},
	{"/a.yaml", "a: 1\n---\nb: [\n", broken},
	{"/a.yaml", "a:\n\tb: 1\n", broken},
	{"/a.yaml", "a: b: c\n", broken},
	{"/a.yaml", "a: *b\n", broken},
	{"/a.yaml", "{% if a %}\nb: 1\n{% endif %}\n", dialect},
	{"/a.toml", "[a]\nb = 'c'\n[[d]]\n[[d]]\n", valid},
	{"/a.toml", "[a]\n[a]\n", broken},
	{"/a.toml", "a = \n", broken},
	{"/a.xml", "<?xml version='1.1' encoding='UTF-8'?>\n<a b:c='&amp;'/>\n", valid},
	{"/a.xml", "<?xml version='1.0' encoding='ISO-8859-1'?><a>\xe9</a>", valid},
	{"/a.xml", "<a><b></a>", broken},
	{"/a.xml", "<a>", broken},
	{"/a.xml", "<a b='1' b='2'/>", broken},
	{"/a.xml", "# Managed by Puppet\n<a/>", broken},
	{"/a.xml", "\n<?xml version='1.0'?><a/>", broken},
	{"/a.xml", "<a><!-- b -- c --></a>", broken},
	{"/a.xml", "<a/><a/>", dialect},
	{"/a.xml", "<!DOCTYPE a [<!ENTITY b 'c'>]><a>&b;</a>", dialect},
	{"/a", "#!/usr/bin/env bash\na=(1 2)\n[[ -d / ]]\n", valid},
	{"/a", "#!/bin/sh\ntail -n 1 $0\nexit 0\n'(", valid},
	{"/a", "#!/bin/zsh\nfor a (1 2) echo\n", valid},
	{"/a", "#!/bin/sh\necho 'a\n", broken},
	{"/a", "#!/bin/bash\nfor a in b; do\ndone\n", broken},
	{"/a.sh", "case a in\n", broken},
	{"/a", "#!/bin/sh\na=(1 2)\n", dialect},
	{"/etc/systemd/system/a.service", "[Unit]\r\n; b\r\nA=b \\\r\n# c\r\n  d\r\nE =\r\n", valid},
	{"/etc/systemd/system/a.service", "[Service]\nExecStart=/a\n  --b=c\n", broken},
	{"/etc/systemd/system/a.service", "[Service]\nExecStart=/a \\ \n  b\n", broken},
	{"/lib/systemd/system/a.timer", "[Timer] # daily\n", broken},
	{"/etc/systemd/system/a.service.d/b.conf", "LimitNOFILE=1\n", broken},
	{"/etc/avahi/services/a.service", "<service/>", valid},
	{"/etc/cron.d/a", "MAILTO = a\n*/5 1-3,7 * Jan mon-fri root a\n@reboot root a\n-0~30 0 1 1 7 root a\n# end", valid},
	{"/etc/cron.d/a", "60 * * * * root a\n", broken},
	{"/etc/cron.d/a", "*/0 * * * * root a\n", broken},
	{"/etc/cron.d/a", "1 * * * root a\n", broken},
	{"/etc/cron.d/a", "1 * * * * * root a\n", broken},
	{"/etc/cron.d/a", "1 * * * * /bin/a b\n", broken},
	{"/etc/cron.d/a", "[1, 2] * * * * root a\n", broken},
	{"/etc/crontab", "@nightly root a\n", broken},
	{"/var/spool/cron/crontabs/a", "1 * * * * /bin/a\n", valid},
	{"/var/spool/cron/a", "1 * * * * /bin/a", broken},
}

func outcome(problem *Problem) string {
	switch {
	case problem == nil:
		return valid
	case problem.MayBeDialect:
		return dialect
	}
	return broken
}

func TestExamples(t *testing.T) {
	for _, example := range examples {
		if got := outcome(Check(Of(example.path, example.text, true), example.text)); got != example.want {
			t.Errorf("%s with %q is %s, want %s", example.path, example.text, got, example.want)
		}
	}
}

func TestLines(t *testing.T) {
	for format, text := range map[Format]string{
		JSON: "[\n1 2]", YAML: "a: 1\nb: c: d\n", TOML: "a = 1\nb = c\n", XML: "<a>\n& </a>", Bash: "a\n)\n",
		Systemd: "[A]\nb\n", Sudoers: "a ALL=ALL\nb\n", Crontab: "A=b\nc\n",
	} {
		if problem := Check(format, text); problem == nil || problem.Line != 2 {
			t.Errorf("%s: got %+v, want line 2", format, problem)
		}
	}
}

func TestLongTextIsNotParsed(t *testing.T) {
	if problem := Check(JSON, strings.Repeat("]", MaxSize+1)); problem != nil {
		t.Errorf("got %+v", problem)
	}
}

// TestSudoers also holds the recorded verdicts against visudo, where that is installed.
func TestSudoers(t *testing.T) {
	recorded, err := os.ReadFile("testdata/sudoers.txt")
	if err != nil {
		t.Fatal(err)
	}
	visudo, _ := exec.LookPath("visudo") // it is "" if there is none
	for line := range strings.Lines(string(recorded)) {
		verdict, entry, _ := strings.Cut(strings.ReplaceAll(line, `\n`, "\n"), " ")
		if verdict == "#" {
			continue
		}
		if (Check(Sudoers, entry) == nil) != (verdict == "ok") {
			t.Errorf("%q must be %s", entry, verdict)
		}
		if visudo == "" {
			continue
		}
		command := exec.CommandContext(t.Context(), visudo, "-cf", "-")
		command.Stdin = strings.NewReader(entry)
		if (command.Run() == nil) != (verdict == "ok") {
			t.Errorf("visudo does not find %q %s", entry, verdict)
		}
	}
}

// TestNoProblemQuotesTheText puts a secret at random places of each example, and checks that in every format.
func TestNoProblemQuotesTheText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, example := range examples {
		for _, format := range []Format{JSON, YAML, TOML, XML, Bash, Dash, Systemd, Sudoers, Crontab, UserCrontab} {
			text := example.text[:random.IntN(len(example.text))] + "canary" + example.text[random.IntN(len(example.text)):]
			if problem := Check(format, text); problem != nil && strings.Contains(problem.Cause, "canary") {
				t.Errorf("%s: %s", format, problem.Cause)
			}
		}
	}
}
