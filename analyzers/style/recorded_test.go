package style

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"
)

var update = flag.Bool("update", false, "record puppet-lint's findings, and write the results of fixes")

const recording = "testdata/puppet-lint.txt"

func archive(tb testing.TB, name string) *txtar.Archive {
	tb.Helper()
	a, err := txtar.ParseFile(name)
	if err != nil {
		tb.Fatal(err)
	}
	return a
}

// readLines returns a file's lines without comments, sorted.
func readLines(t *testing.T, name string) []string {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	lines := slices.DeleteFunc(strings.Split(string(data), "\n"), func(line string) bool { return line == "" || line[0] == '#' })
	slices.Sort(lines)
	return lines
}

// comparedChecks are puppet-lint's, but for code_on_top_scope, which would report nearly every line of the cases.
func comparedChecks() *Config {
	config := new(Config)
	for _, check := range []*Check{chars80, classInheritsFromParamsClass, quotedBooleans} {
		config.Switch(check, true)
	}
	return config
}

// Every difference from puppet-lint is in testdata/differences.txt, with its reason.
func TestFindingsAreThoseOfPuppetLint(t *testing.T) {
	surplus := map[string]int{}
	for _, file := range archive(t, "testdata/cases.txtar").Files {
		for _, p := range Lint(File{file.Name, string(file.Data)}, comparedChecks()) {
			if !p.Ignored {
				surplus[fmt.Sprintf("%s:%d %s", file.Name, p.Line, p.Check.Name)]++
			}
		}
	}
	for _, line := range readLines(t, recording) {
		surplus[line]--
	}
	var got []string
	for line, count := range surplus {
		if count != 0 {
			got = append(got, fmt.Sprintf("%+d %s", count, line))
		}
	}
	slices.Sort(got)
	if diff := cmp.Diff(readLines(t, "testdata/differences.txt"), got); diff != "" {
		t.Errorf("differences from puppet-lint (-listed +found):\n%s", diff)
	}
}

func TestRecordingHolds(t *testing.T) {
	reference := os.Getenv("PUPPET_REFERENCE")
	if reference == "" {
		t.Skip("PUPPET_REFERENCE is not set")
	}
	cases, err := txtar.FS(archive(t, "testdata/cases.txtar"))
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(filepath.Join(reference, "bin", "puppet-lint"), "--no-config", "--log-format=%{path}:%{line} %{check}",
		"--80chars-check", "--class_inherits_from_params_class-check", "--quoted_booleans-check", "m")
	cmd.Dir = t.TempDir()
	if err := os.CopyFS(cmd.Dir, cases); err != nil {
		t.Fatal(err)
	}
	output, _ := cmd.Output() // the cases have errors, so it exits with 1
	if *update {
		if err := os.WriteFile(recording, output, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if recorded, _ := os.ReadFile(recording); len(output) == 0 || string(recorded) != string(output) {
		t.Errorf("%s is not what puppet-lint gives: run this test with -update", recording)
	}
}
