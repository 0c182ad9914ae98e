package differential

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var record = flag.String("record", "", "run real Puppet: new records the cases without a result, all records every case, check compares")

// consultPuppet does what -record asks for, with all the cases in one Ruby process. The suites have one
// version and one module path.
func consultPuppet(t *testing.T, suites []*suite) {
	reference := os.Getenv("PUPPET_REFERENCE")
	if reference == "" || *record != "new" && *record != "all" && *record != "check" {
		t.Fatal("-record takes new, all or check, and needs PUPPET_REFERENCE: see scripts/install-reference")
	}
	in := t.TempDir()
	out := t.TempDir()
	var cases []*testCase
	for _, s := range suites {
		for _, c := range s.cases {
			if *record == "new" && c.recorded != nil {
				continue
			}
			if err := os.CopyFS(filepath.Join(in, strconv.Itoa(len(cases))), c.checkout(t)); err != nil {
				t.Fatal(err)
			}
			cases = append(cases, c)
		}
	}
	if cases == nil {
		return
	}
	puppet := exec.CommandContext(t.Context(), filepath.Join(reference, "bin", "ruby"+strconv.Itoa(suites[0].version())), "../../../scripts/puppet-catalogs", "--cases", in, "--out", out)
	for _, modules := range suites[0].modulePath() {
		puppet.Args = append(puppet.Args, "--modulepath", modules)
	}
	if output, err := puppet.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	changed := map[*suite]bool{}
	for i, c := range cases {
		result := c.puppetsResult(t, filepath.Join(out, strconv.Itoa(i)))
		if *record != "check" {
			c.recorded = result
			changed[c.suite] = true
		} else if !sameRecording(result, c.recorded) {
			c.report(t, "Puppet", result)
		}
	}
	for s := range changed {
		if err := s.save(); err != nil {
			t.Fatal(err)
		}
	}
}

func (c *testCase) puppetsResult(t *testing.T, stem string) []string {
	t.Helper()
	if message, err := os.ReadFile(stem + ".error"); err == nil {
		return puppetsError(string(message))
	}
	catalog, err := os.ReadFile(stem + ".json")
	if err != nil {
		t.Fatal(err)
	}
	return c.result(t, catalog)
}

// sameRecording compares two results of Puppet's. Its messages may hold an address in memory or a temporary folder.
func sameRecording(a, b []string) bool {
	if len(a) != 1 || len(b) != 1 || !strings.HasPrefix(a[0], failure) || !strings.HasPrefix(b[0], failure) {
		return slices.Equal(a, b)
	}
	messageA, placeA := splitError(a[0])
	messageB, placeB := splitError(b[0])
	return placeA == placeB && kindOf(messageA) == kindOf(messageB)
}
