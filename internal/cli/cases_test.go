package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"puppet-impact/internal/base/caching"
)

// TestCases runs the shell scripts in testdata/cases, each of which builds a small repo with real git and
// holds the program to one behaviour. They need some tools and the reference modules, which CI installs.
func TestCases(t *testing.T) {
	for _, tool := range []string{"bash", "git", "jq", "openssl", "python3"} {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skipf("the cases need %s", tool)
		}
	}
	if os.Getenv("PUPPET_REFERENCE") == "" {
		t.Skip("the cases need $PUPPET_REFERENCE; see scripts/install-reference")
	}
	// TestMain has put the test binary on the path under this name.
	program, err := exec.LookPath("puppet-impact")
	if err != nil {
		t.Fatal(err)
	}
	scripts, err := filepath.Glob(filepath.Join(projectRoot, "testdata/cases/*/*.sh"))
	if err != nil || len(scripts) == 0 {
		t.Fatalf("found no cases: %v", err)
	}
	for _, script := range scripts {
		group := filepath.Base(filepath.Dir(script))
		t.Run(group+"/"+strings.TrimSuffix(filepath.Base(script), ".sh"), func(t *testing.T) {
			t.Parallel()
			if !caching.On() && strings.HasSuffix(script, "endless-loop.sh") {
				t.Skip("this case is about a cache")
			}
			if output, err := exec.CommandContext(t.Context(), "bash", script, program).CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, output)
			}
		})
	}
}
