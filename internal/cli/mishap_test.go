package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/google/go-cmp/cmp"

	"puppet-impact/internal/base/files"
)

func TestPastALimitOneNodeIsUncertainAndTheOthersGoOn(t *testing.T) {
	const aliases = "a: &a [1,1,1,1,1,1,1,1,1,1]\nb: &b [*a,*a,*a,*a,*a,*a,*a,*a,*a,*a]\nc: &c [*b,*b,*b,*b,*b,*b,*b,*b,*b,*b]\n" +
		"d: &d [*c,*c,*c,*c,*c,*c,*c,*c,*c,*c]\ne: &e [*d,*d,*d,*d,*d,*d,*d,*d,*d,*d]\nf: &f [*e,*e,*e,*e,*e,*e,*e,*e,*e,*e]\n" +
		"g: &g [*f,*f,*f,*f,*f,*f,*f,*f,*f,*f]\nh: [*g,*g,*g,*g,*g,*g,*g,*g,*g,*g]\n"
	for name, c := range map[string]struct{ code, data string }{
		"recursion":    {code: "m::f()"},
		"a long range": {code: "9999999999.each |$n| { }"},
		"a width":      {code: "notice(sprintf('%2000000000d', 1))"},
		"a large file": {code: "notice(file('m/large'))"},
		"Ruby":         {code: "notify { 'a': message => inline_template('<%= scope.call_function(\"m::f\", []) rescue 1 %>') }"},
		"deep code":    {code: "notice(inline_epp('<%= " + strings.Repeat("[", 3000) + " %>'))"},
		"long data":    {data: strings.Repeat("\n", 3_000_000)},
		"aliases":      {data: aliases},
		"deep data":    {data: "key: " + strings.Repeat("[", 600) + strings.Repeat("]", 600)},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.Write("site/m/functions/f.pp", "function m::f() { m::f() }\n").Commit()
			f.Write("site/m/files/large", "")
			f.check(os.Truncate(filepath.Join(f.Dir, "site/m/files/large"), files.MaxSize+1))
			f.Write("manifests/site.pp", "include m\nif $facts['slot'] == 1 { "+c.code+" }\n", "data/1.yaml", c.data, "data/2.yaml", "key: new\n")
			result := f.run("check", "--whole-fleet", "--format", "json")
			var report struct {
				Level string
				Nodes struct{ Changed, Failed, Uncertain []string }
			}
			f.check(json.Unmarshal([]byte(result.stdout), &report, json.MatchCaseInsensitiveNames(true)))
			if nodes := report.Nodes; report.Level == "SAFE" || !slices.Equal(nodes.Uncertain, []string{"n1"}) ||
				!slices.Contains(nodes.Changed, "n2") || len(nodes.Failed) > 0 || !strings.Contains(result.stdout, "limit") {
				t.Errorf("got %v", result)
			}
		})
	}
}

func TestInterruptLeavesNothingBehind(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs signals")
	}
	// The ENC sends the signal, so that it comes while nodes are being compiled, and then never answers.
	// It sends two, as an impatient user does.
	f := newFixture(t)
	f.Write("data/common.yaml", "key: new\n", "../out/report", "earlier", "../enc", "#!/bin/sh\nkill -INT $PPID\nkill -INT $PPID\nexec sleep 600\n")
	f.check(os.Chmod(filepath.Join(f.beside, "enc"), 0o755))
	before := f.contents("..")
	for _, args := range []string{"check --output ../out/report", "lint --output ../out/report", "compile --output ../out/report", "compile --out ../out"} {
		run := exec.CommandContext(t.Context(), "puppet-impact", strings.Fields(args+" --facts ../facts --enc ../enc")...)
		run.Dir = f.Dir
		if stdout, err := run.Output(); run.ProcessState.ExitCode() != int(exitUnable) || len(stdout) > 0 {
			t.Errorf("%s: got %v and %q", args, err, stdout)
		}
		if diff := cmp.Diff(before, f.contents("..")); diff != "" {
			t.Errorf("%s: %s", args, diff)
		}
	}
}

func TestFullDiskIsAnError(t *testing.T) {
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		t.Skip("needs /dev/full")
	}
	defer full.Close()
	f := newFixture(t)
	f.Write("data/common.yaml", "key: new\n")
	f.link("../out/n1.json", full.Name())
	for _, args := range []string{
		"check", "check --format html", "lint", "compile", "nodes", "graph n1", "lookup key --node n1", "rules",
		"check --output /dev/full", "compile --output /dev/full", "compile --out ../out",
	} {
		if result := f.runWith(t.Context(), full, strings.Fields(args)...); result.code != exitUnable || !strings.Contains(result.stderr, "no space left") {
			t.Errorf("%s: got %v", args, result)
		}
	}
}

func TestTheCacheNeverChangesAResult(t *testing.T) {
	f := newFixture(t)
	f.Write("data/1.yaml", "key: new\n")
	want := f.run("check", "--no-cache")
	expectSame := func(when string) {
		if got := f.run("check"); got != want {
			t.Errorf("%s: got %v, want %v", when, got, want)
		}
	}
	var runs sync.WaitGroup
	for range 8 {
		runs.Go(func() { expectSame("in parallel") })
	}
	runs.Wait()
	entries := f.contents("../home")
	if len(entries) != 1 {
		t.Fatalf("the cache holds %d files", len(entries))
	}
	for name, whole := range entries {
		for when, text := range map[string]string{"empty": "", "cut short": whole[:len(whole)/2], "foreign": strings.Repeat("x", len(whole))} {
			f.check(os.WriteFile(name, []byte(text), 0o600))
			expectSame(when)
		}
	}

	// Now the other node reads the file too, which the kept traces do not know.
	f.Remove("data/1.yaml").Write("hiera.yaml", "version: 5\nhierarchy: [{name: all, paths: [1.yaml, common.yaml]}]\n").Commit()
	f.Write("data/1.yaml", "key: new\n")
	want = f.run("check", "--no-cache")
	expectSame("stale")

	f.Remove("../home").Write("../home", "a file where the folder should be")
	if got := f.run("check"); got.code != exitPassed || !strings.Contains(got.stdout, "2 changed") || !strings.Contains(got.stdout, "could not be saved") {
		t.Errorf("with a cache that cannot be written: got %v", got)
	}
}
