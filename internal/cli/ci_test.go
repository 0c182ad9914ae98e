package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"
)

// recipe returns the block of docs/ci.md that starts by naming a file.
func recipe(t *testing.T, file string) string {
	_, rest, found := strings.Cut(pages(t)["docs/ci.md"], "```yaml\n# "+file+"\n")
	if !found {
		t.Fatalf("docs/ci.md has no %s", file)
	}
	text, _, _ := strings.Cut(rest, "```")
	return text
}

func readAction(t *testing.T) []byte {
	text, err := os.ReadFile(filepath.Join(projectRoot, "action.yml"))
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// mergeRequest leaves the demo's change checked out as CI does, on top of a branch named stable.
const mergeRequest = `
git init -q -b stable repo && cd repo
cp -r ../testdata/demo/before/. ../testdata/demo/facts . && git add -A && git commit -qm Base
git update-ref refs/remotes/origin/stable HEAD
git checkout -q --detach && git branch -qD stable
cp -r ../testdata/demo/after/. . && git commit -qam Change
`

func expectAll(t *testing.T, output string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(output, want) {
			t.Errorf("%q is not in:\n%s", want, output)
		}
	}
}

func TestActionChecksAPullRequest(t *testing.T) {
	s := newScratch(t)
	var action struct {
		Runs struct{ Steps []struct{ ID, Run string } }
	}
	if err := yaml.Unmarshal(readAction(t), &action); err != nil {
		t.Fatal(err)
	}
	check := action.Runs.Steps[len(action.Runs.Steps)-1].Run
	output := s.run(mergeRequest+`bash -e -c "$STEP" || echo "status $?"; cat ../output ../summary; . ../output; ls "$reports"`,
		"STEP="+check, "FACTS=facts", "FAIL_ON=WARNING", "ARGS=--whole-fleet\n--no-cache", "GITHUB_BASE_REF=stable", "GITHUB_HEAD_REF=new-tls",
		"RUNNER_TEMP="+s.dir, "GITHUB_OUTPUT=../output", "GITHUB_STEP_SUMMARY=../summary")
	expectAll(t, output, "against origin/stable", "--environment new_tls", "::warning file=data/common.yaml,", "status 1", "\nlevel=WARNING\n",
		"WARNING: changes 5 of 10 nodes\n\n", "report.html\nreport.json\nreport.md\nreport.sarif\n")
}

func TestGitLabJobChecksAMergeRequest(t *testing.T) {
	s := newScratch(t)
	var jobs map[string]struct {
		Script    []string
		Artifacts struct {
			Paths   []string
			Reports struct{ Codequality string }
		}
	}
	if err := yaml.Unmarshal([]byte(recipe(t, ".gitlab-ci.yml")), &jobs); err != nil {
		t.Fatal(err)
	}
	job := jobs["puppet-impact"]
	output := s.run(mergeRequest+"export CI_MERGE_REQUEST_DIFF_BASE_SHA=$(git rev-parse HEAD~); git update-ref -d refs/remotes/origin/stable\n"+
		strings.Join(job.Script, "\n")+"\ncat "+job.Artifacts.Reports.Codequality+"; ls "+strings.Join(job.Artifacts.Paths, " "),
		"CI_MERGE_REQUEST_TARGET_BRANCH_NAME=stable", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME=new-tls")
	expectAll(t, output, "changes 5 of 10 nodes", "--environment new_tls", `"check_name": "impact/change"`)
}

// actionlint checks the inputs and outputs of an action only if that is in the same repo.
func TestActionlintAcceptsTheWorkflow(t *testing.T) {
	needPrograms(t, "actionlint")
	const file = ".github/workflows/puppet-impact.yml"
	documented := recipe(t, file)
	for _, workflow := range []string{documented, strings.ReplaceAll(documented, "OWNER/puppet-impact@VERSION", "./")} {
		newScratch(t).run(`git init -q; mkdir -p .github/workflows; echo "$WORKFLOW" > `+file+`; echo "$ACTION" > action.yml; actionlint`,
			"WORKFLOW="+workflow, "ACTION="+string(readAction(t)))
	}
}
