// Package analyzers is the frame of the linter: rules are go/analysis analyzers, run by our own driver
// over one revision of a repo.
//
// Each family of rules is a package below this one, with one file a rule, and package all lists them.
// A rule reads the repo's files when it runs. To see compiled nodes it registers an observer, through
// which the catalogs then stream, so memory does not grow with the fleet.
package analyzers

import (
	"fmt"
	"path"
	"reflect"
	"strings"
	"unicode"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/txtar"

	"cmp"

	"puppet-impact/rules"
)

// Doc is all that is said about a rule. Help, rule pages and SARIF are made from it.
type Doc struct {
	// ID is the family and the problem, such as "undef/quoted".
	ID       string
	Severity rules.Severity
	// Summary is one line that names the problem, with no final stop.
	Summary string
	// Why is Markdown: the trap and the remedy. Quiet lists the cases that the rule leaves alone, on purpose or not.
	Why, Quiet string
	// Bad must give a finding of the rule, and Good none: a test runs both. Each is a repo as a txtar
	// archive, or just its manifests/site.pp. Files of Bad that Good lacks are part of Good too.
	Bad, Good string
}

// Check is a rule with its analyzer. New makes one that can see the repo and its nodes, but any analyzer that reports
// through analysis.Pass.Report will do.
type Check struct {
	Doc
	Analyzer *analysis.Analyzer
	// Unsuppressible says that no lint:ignore comment silences the rule, as none may silence a policy.
	Unsuppressible bool
}

// New returns the check for a rule: as a package variable, or at run time for a rule that the settings define.
func New(doc Doc, run func(*Pass), requires ...Prerequisite) *Check {
	// An analyzer's name must be a Go identifier.
	name := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return '_'
	}, "rule_"+doc.ID)
	analyzer := newAnalyzer(name, cmp.Or(doc.Summary, doc.ID), requires)
	analyzer.Run = func(pass *analysis.Pass) (any, error) {
		run(newPass(pass))
		return nil, nil
	}
	return &Check{Doc: doc, Analyzer: analyzer}
}

// Rule returns the rule with its help.
func (c *Check) Rule() rules.Rule {
	help := strings.TrimSpace(c.Why) + "\n"
	if c.Bad != "" {
		help += "\n## Reported\n" + renderExample(c.Bad) + "\n## Accepted\n" + renderExample(c.Good)
	}
	if c.Quiet != "" {
		help += "\n## Not reported\n\n" + strings.TrimSpace(c.Quiet) + "\n"
	}
	return rules.Rule{ID: c.ID, Severity: c.Severity, Summary: c.Summary, Help: help}
}

// Example returns the files of Doc.Bad or Doc.Good.
func Example(text string) []txtar.File {
	archive := txtar.Parse([]byte(strings.TrimLeft(text, "\n")))
	if len(archive.Comment) == 0 {
		return archive.Files
	}
	return append([]txtar.File{{Name: "manifests/site.pp", Data: archive.Comment}}, archive.Files...)
}

func renderExample(text string) string {
	languages := map[string]string{".pp": "puppet", ".rb": "ruby", ".erb": "erb", ".yaml": "yaml", ".json": "json"}
	var out strings.Builder
	example := Example(text)
	for _, file := range example {
		if len(example) > 1 || file.Name != "manifests/site.pp" {
			fmt.Fprintf(&out, "\n`%s`:\n", file.Name)
		}
		fmt.Fprintf(&out, "\n```%s\n%s```\n", languages[path.Ext(file.Name)], file.Data)
	}
	return out.String()
}

// Prerequisite is a *Shared of any type.
type Prerequisite interface{ analyzer() *analysis.Analyzer }

// Shared is work that several rules need. It is done once a run, and only if one of them is on.
type Shared[T any] struct{ inner *analysis.Analyzer }

// NewShared returns shared work. The name is a Go identifier. Declare it as a package variable.
func NewShared[T any](name, doc string, run func(*Pass) T, requires ...Prerequisite) *Shared[T] {
	analyzer := newAnalyzer(name, doc, requires)
	analyzer.ResultType = reflect.TypeFor[T]()
	analyzer.Run = func(pass *analysis.Pass) (any, error) { return run(newPass(pass)), nil }
	return &Shared[T]{analyzer}
}

func (s *Shared[T]) analyzer() *analysis.Analyzer { return s.inner }

// Of returns the result to a pass that named s as a prerequisite.
func (s *Shared[T]) Of(pass *Pass) T { return pass.inner.ResultOf[s.inner].(T) }

// input stands for the repo and its nodes. The driver supplies its result, a *Run.
var input = &analysis.Analyzer{
	Name:       "input",
	Doc:        "the repo and its compiled nodes",
	Run:        func(*analysis.Pass) (any, error) { return nil, nil },
	ResultType: reflect.TypeFor[*Run](),
}

func newAnalyzer(name, doc string, requires []Prerequisite) *analysis.Analyzer {
	analyzer := &analysis.Analyzer{Name: name, Doc: doc, Requires: []*analysis.Analyzer{input}}
	for _, prerequisite := range requires {
		analyzer.Requires = append(analyzer.Requires, prerequisite.analyzer())
	}
	return analyzer
}
