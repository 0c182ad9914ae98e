package cli

import (
	"fmt"
	"net/http"
	"net/http/httptest"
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

// actionStep returns the script of one step of the action.
func actionStep(t *testing.T, id string) string {
	var action struct {
		Runs struct{ Steps []struct{ ID, Run string } }
	}
	if err := yaml.Unmarshal(readAction(t), &action); err != nil {
		t.Fatal(err)
	}
	for _, step := range action.Runs.Steps {
		if step.ID == id {
			return step.Run
		}
	}
	t.Fatalf("the action has no step %s", id)
	return ""
}

type gitLabJob struct {
	Script      []string
	AfterScript []string `yaml:"after_script"`
	Artifacts   struct {
		Paths   []string
		Reports struct{ Codequality string }
	}
}

func readGitLabJob(t *testing.T) gitLabJob {
	var jobs map[string]gitLabJob
	if err := yaml.Unmarshal([]byte(recipe(t, ".gitlab-ci.yml")), &jobs); err != nil {
		t.Fatal(err)
	}
	return jobs["puppet-impact"]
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
	check := actionStep(t, "check")
	output := s.run(mergeRequest+`echo '{"repository": {"default_branch": "stable"}}' > ../event; bash -e -c "$STEP" || echo "status $?"; cat ../output ../summary; . ../output; ls "$reports"`,
		"STEP="+check, "FACTS=facts", "FAIL_ON=WARNING", "ARGS=--whole-fleet\n--no-cache", "GITHUB_BASE_REF=stable", "GITHUB_HEAD_REF=new-tls",
		"RUNNER_TEMP="+s.dir, "GITHUB_EVENT_PATH=../event", "GITHUB_OUTPUT=../output", "GITHUB_STEP_SUMMARY=../summary")
	expectAll(t, output, "against origin/stable", "--environment new_tls", "::warning file=data/common.yaml,", "status 1", "\nlevel=WARNING\n",
		"#### Try it first", "report.html\nreport.json\nreport.md\nreport.sarif\n")
}

func TestGitLabJobChecksAMergeRequest(t *testing.T) {
	s := newScratch(t)
	job := readGitLabJob(t)
	output := s.run(mergeRequest+"export CI_MERGE_REQUEST_DIFF_BASE_SHA=$(git rev-parse HEAD~); git update-ref -d refs/remotes/origin/stable\n"+
		strings.Join(job.Script, "\n")+"\ncat report.md "+job.Artifacts.Reports.Codequality+"; ls "+strings.Join(job.Artifacts.Paths, " "),
		"CI_DEFAULT_BRANCH=stable", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME=stable", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME=new-tls")
	expectAll(t, output, "changes 5 of 10 nodes", "--environment new_tls", `"check_name": "impact/change"`, "<!-- puppet-impact -->")
}

func TestActionKeysItsCacheByTheSource(t *testing.T) {
	output := newScratch(t).run(`mkdir -p action/testdata; key() { bash -eo pipefail -c "$STEP"; }
echo 1 > action/main.go; key; echo 1 > action/testdata/case; key; echo 2 > action/main.go; key; uniq action-output | wc -l`,
		"STEP="+actionStep(t, "source"), "GITHUB_ACTION_PATH=action", "GITHUB_OUTPUT=../action-output", "GITHUB_PATH="+os.DevNull)
	if strings.TrimSpace(output) != "2" {
		t.Errorf("there are %s keys", output)
	}
}

func TestActionEditsOnlyItsOwnComment(t *testing.T) {
	needPrograms(t, "jq")
	const others = `{"id": 1, "user": {"login": "someone"}, "body": "<!-- puppet-impact -->"}, {"id": 2, "user": {"login": "github-actions[bot]"}, "body": "Coverage"}`
	const ours = `{"id": 3, "user": {"login": "github-actions[bot]"}, "body": "<!-- puppet-impact -->"}, `
	for comments, want := range map[string]string{others: "--silent repos/o/r/issues/7/comments --field", ours + others: "PATCH repos/o/r/issues/comments/3 --field"} {
		output := newScratch(t).run(`gh() { if [ "$2" = --paginate ]; then jq "$5" <<< "[$COMMENTS]"; else echo "$@"; fi; }; `+actionStep(t, "comment"),
			"COMMENTS="+comments, "GITHUB_REPOSITORY=o/r", "NUMBER=7")
		expectAll(t, output, want)
	}
}

func TestGitLabJobEditsOnlyItsOwnComment(t *testing.T) {
	needPrograms(t, "curl", "jq")
	const others = `{"id": 1, "author": {"id": 8}, "body": "<!-- puppet-impact -->"}, {"id": 2, "author": {"id": 9}, "body": "Coverage"}`
	const ours = `, {"id": 3, "author": {"id": 9}, "body": "<!-- puppet-impact -->"}`
	const path = "/projects/5/merge_requests/7/notes"
	for notes, want := range map[string]string{others: "POST " + path, others + ours: "PUT " + path + "/3"} {
		written := make(chan string, 1)
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.Header.Get("Private-Token") != "token":
				w.WriteHeader(http.StatusUnauthorized)
			case r.URL.Path == "/user":
				fmt.Fprint(w, `{"id": 9}`)
			case r.Method == http.MethodGet:
				fmt.Fprintf(w, "[%s]", notes)
			default:
				written <- r.Method + " " + r.URL.Path + " " + r.FormValue("body")
			}
		}))
		newScratch(t).run(`echo 'a & b+c' > report.md; sh -e -c "$SCRIPT"`, "SCRIPT="+strings.Join(readGitLabJob(t).AfterScript, "\n"),
			"PUPPET_IMPACT_COMMENT_TOKEN=token", "CI_API_V4_URL="+server.URL, "CI_MERGE_REQUEST_PROJECT_ID=5", "CI_MERGE_REQUEST_IID=7")
		server.Close()
		close(written)
		expectAll(t, <-written, want+" a & b+c\n")
	}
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
