package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

const projectRoot = "../.."

// pages returns the README and the manual, by their paths in the project.
func pages(t *testing.T) map[string]string {
	readme, _ := filepath.Glob(projectRoot + "/README.md")
	manual, _ := filepath.Glob(projectRoot + "/docs/*.md")
	texts := map[string]string{}
	for _, name := range append(readme, manual...) {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		texts[strings.TrimPrefix(filepath.ToSlash(name), projectRoot+"/")] = strings.ReplaceAll(string(text), "\r\n", "\n")
	}
	return texts
}

func needPrograms(t *testing.T, names ...string) {
	t.Helper()
	for _, name := range names {
		if _, err := exec.LookPath(name); err != nil {
			t.Skip("needs " + name)
		}
	}
}

// scratch is a scratch folder with a copy of testdata/demo, and an environment free of the user's and of CI's.
type scratch struct {
	*testing.T
	dir string
	env []string
}

func newScratch(t *testing.T) *scratch {
	needPrograms(t, "bash", "git")
	s := &scratch{T: t, dir: t.TempDir(), env: []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=Test", "GIT_COMMITTER_NAME=Test",
		"EMAIL=test@example.com",
	}}
	if err := os.CopyFS(filepath.Join(s.dir, "testdata/demo"), os.DirFS(projectRoot+"/testdata/demo")); err != nil {
		t.Fatal(err)
	}
	return s
}

// run returns all that a script prints. The script must not fail.
func (s *scratch) run(script string, env ...string) string {
	s.Helper()
	cmd := exec.Command("bash", "-eo", "pipefail", "-c", script)
	cmd.Dir = s.dir
	cmd.Env = slices.Concat(s.env, env)
	output, err := cmd.CombinedOutput()
	if err != nil {
		s.Fatalf("%v:\n%s", err, output)
	}
	return string(output)
}

// example is a command of a page, with what it should print and exit with.
type example struct{ command, output, status string }

var testedBlock = regexp.MustCompile("(?s)<!-- test(?: exit=(\\d))? -->\n```(sh|console)\n(.*?)```|<!-- test hidden\n(.*?)-->")

func examplesOf(page string) (examples []example) {
	for _, match := range testedBlock.FindAllStringSubmatch(page, -1) {
		status := match[1]
		language := match[2]
		text := match[3] + match[4]
		for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", "")) {
			if command, prompted := strings.CutPrefix(line, "$ "); prompted || language != "console" {
				examples = append(examples, example{command: command, status: "0"})
			} else {
				examples[len(examples)-1].output += line
			}
		}
		if status != "" {
			examples[len(examples)-1].status = status
		}
	}
	return examples
}

// TestExamplesRun runs the marked examples of each page, in order, in one shell in a scratch. The marks are:
//
//	<!-- test -->          on the line before an sh or console block: each command must succeed
//	<!-- test exit=1 -->   the same, but the last command exits with 1
//	<!-- test hidden       commands up to the end of the comment, which the reader does not see
//
// In a console block, the lines under a "$ command" must be among those it prints, in that order, with ...
// for any text.
func TestExamplesRun(t *testing.T) {
	for name, page := range pages(t) {
		examples := examplesOf(page)
		if len(examples) == 0 {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			script := "set +e\n"
			for _, e := range examples {
				script += strings.ReplaceAll(e.command, "go run ./cmd/puppet-impact", "puppet-impact") + `printf '\0%d\0' $?` + "\n"
			}
			results := strings.Split(newScratch(t).run(script), "\x00")
			for i, e := range examples {
				if output, status := results[2*i], results[2*i+1]; status != e.status || !shows(output, e.output) {
					t.Fatalf("$ %sexits with %s and prints:\n%s\nThe page has %s and:\n%s", e.command, status, output, e.status, e.output)
				}
			}
		})
	}
}

func shows(output, excerpt string) bool {
	lines := strings.Split(output, "\n")
	for line := range strings.Lines(excerpt) {
		if line = strings.TrimRight(line, " \n"); line == "" || strings.TrimSpace(line) == "..." {
			continue
		}
		pattern := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(line), `\.\.\.`, ".*") + " *$")
		found := slices.IndexFunc(lines, pattern.MatchString)
		if found < 0 {
			return false
		}
		lines = lines[found+1:]
	}
	return true
}

var (
	commandLine = regexp.MustCompile("(?m)(?:^ *(?:[$-] )?|`)(?:go run ./cmd/)?puppet-impact ([a-z][^`|#>\n]*)")
	codeOfPage  = regexp.MustCompile("(?s)```.*?```|`[^`]+`")
	longFlag    = regexp.MustCompile(`\s--([\w-]+)`)
)

// TestCommandsInDocsExist covers the examples that cannot be run, such as those that need a server.
func TestCommandsInDocsExist(t *testing.T) {
	root := new(command).rootCommand()
	texts := pages(t)
	for name, page := range texts {
		texts[name] = strings.Join(codeOfPage.FindAllString(page, -1), "\n")
	}
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		texts[cmd.CommandPath()+" --help"] = cmd.Example
		if cmd.Example == "" {
			t.Errorf("%s has no example in its help", cmd.CommandPath())
		}
		for _, sub := range cmd.Commands() {
			if cmd.Name() != "completion" {
				visit(sub)
			}
		}
	}
	visit(root)
	for name, text := range texts {
		for _, match := range commandLine.FindAllStringSubmatch(strings.ReplaceAll(text, "\\\n", ""), -1) {
			// style reads puppet-lint's flags itself, and has tests of its own for them.
			if strings.HasPrefix(match[1], "style") {
				continue
			}
			if err := checkCommandLine(root, match[1]); err != nil {
				t.Errorf("%s: puppet-impact %s: %v", name, match[1], err)
			}
		}
	}
}

func checkCommandLine(root *cobra.Command, line string) error {
	cmd, _, err := root.Find(strings.Fields(line))
	if err != nil {
		return err
	}
	cmd.InitDefaultHelpFlag()
	for _, match := range longFlag.FindAllStringSubmatch(line, -1) {
		if cmd.Flag(match[1]) == nil {
			return fmt.Errorf("there is no flag --%s", match[1])
		}
	}
	return nil
}
