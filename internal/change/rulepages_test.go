package change

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var writePages = flag.Bool("write-pages", false, "write docs/rules.md and the pages under docs/rules")

// rulePages returns each page by its path below docs.
func rulePages() map[string]string {
	var index strings.Builder
	index.WriteString("# Rules\n\n`puppet-impact rules RULE` prints the same pages. [The linter](lint.md) says how to change a " +
		"severity or suppress a finding.\n\n| Rule | Default | Finds |\n| --- | --- | --- |\n")
	pages := map[string]string{}
	for _, rule := range Rules() {
		fmt.Fprintf(&index, "| [%s](rules/%[1]s.md) | %s | %s |\n", rule.ID, rule.Severity, rule.Summary)
		pages["rules/"+rule.ID+".md"] = rule.Page()
	}
	pages["rules.md"] = index.String()
	return pages
}

func TestRulePages(t *testing.T) {
	const docs, remedy = "../../docs", "run go test ./internal/change -run RulePages -write-pages"
	pages := rulePages()
	if *writePages {
		must := func(err error) {
			if err != nil {
				t.Fatal(err)
			}
		}
		must(os.RemoveAll(filepath.Join(docs, "rules")))
		for name, text := range pages {
			must(os.MkdirAll(filepath.Dir(filepath.Join(docs, name)), 0o755))
			must(os.WriteFile(filepath.Join(docs, name), []byte(text), 0o644))
		}
	}
	for name, want := range pages {
		if got, _ := os.ReadFile(filepath.Join(docs, name)); strings.ReplaceAll(string(got), "\r\n", "\n") != want {
			t.Errorf("docs/%s is stale: %s", name, remedy)
		}
	}
	written, _ := fs.Glob(os.DirFS(docs), "rules/*/*.md") // the pattern is well formed
	for _, name := range written {
		if pages[name] == "" {
			t.Errorf("docs/%s is about no rule: %s", name, remedy)
		}
	}
}
