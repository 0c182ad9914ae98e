package analyzers

import (
	"cmp"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/tools/go/analysis"

	"puppet-impact/internal/catalog/graph"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/project/settings"
	"puppet-impact/internal/puppet/inventory"
	"puppet-impact/rules"
)

// Options are the user's choices for a run. The zero value runs every rule as it is by default.
type Options struct {
	// Severity returns the severity that the user gave a rule, or else standard. It may be nil.
	Severity func(id string, standard rules.Severity) rules.Severity
	// Ignored reports whether findings in a file are unwanted. It may be nil.
	Ignored func(path string) bool
}

// OptionsOf returns the choices in a repo's settings.
func OptionsOf(settings *settings.Settings) Options {
	return Options{Severity: settings.SeverityOf, Ignored: settings.Ignores}
}

// severity returns what the user chose for a rule, or "".
func (o Options) severity(id string) rules.Severity {
	if o.Severity == nil {
		return ""
	}
	return o.Severity(id, "")
}

// Run is the analysis of one revision: Start it, let it Observe any number of nodes, and Finish it.
type Run struct {
	repo    *Repo
	options Options
	checks  map[string]*Check

	mu        sync.Mutex
	observers []func(*Node)
	finishers []func()
	found     map[cause]*gathered
	notes     map[string]bool
}

// Start runs the analyzers of the checks that are on.
func Start(repo *Repo, checks []*Check, options Options) (*Run, error) {
	r := &Run{repo: repo, options: options, checks: map[string]*Check{}, found: map[cause]*gathered{}, notes: map[string]bool{}}
	var roots []*analysis.Analyzer
	for _, check := range checks {
		if cmp.Or(options.severity(check.ID), check.Severity) != rules.Off {
			r.checks[check.ID] = check
			roots = append(roots, check.Analyzer)
		}
	}
	if err := analysis.Validate(roots); err != nil {
		return nil, err
	}
	plan := plan{input: func() (any, error) { return r, nil }}
	var group errgroup.Group
	for _, root := range roots {
		result := plan.add(root)
		group.Go(func() error {
			_, err := result()
			return err
		})
	}
	return r, group.Wait()
}

// plan holds, for each analyzer, a function that runs it once, after its prerequisites.
type plan map[*analysis.Analyzer]func() (any, error)

func (p plan) add(a *analysis.Analyzer) func() (any, error) {
	if run, ok := p[a]; ok {
		return run
	}
	prerequisites := map[*analysis.Analyzer]func() (any, error){}
	for _, required := range a.Requires {
		prerequisites[required] = p.add(required)
	}
	p[a] = sync.OnceValues(func() (result any, err error) {
		defer recoverAs(&err, a.Name)
		pass := &analysis.Pass{Analyzer: a, ResultOf: map[*analysis.Analyzer]any{}}
		for required, run := range prerequisites {
			pass.ResultOf[required], err = run()
			if err != nil {
				return nil, err
			}
		}
		return a.Run(pass)
	})
	return p[a]
}

// recoverAs turns a fault of ours on a goroutine of its own into a failure to run.
func recoverAs(err *error, name string) {
	if fault := recover(); fault != nil {
		*err = fmt.Errorf("internal error in the analyzer %s: %v", name, fault)
	}
}

// Observe shows a compiled node to the rules. It is safe for concurrent use. A caller that has
// the agent's graph, or will need it, passes a function that returns it; others pass nil.
func (r *Run) Observe(node *inventory.Node, result *compiler.Result, agentGraph func() *graph.Graph) {
	n := r.newNode(node, result, agentGraph)
	for _, observe := range r.observers {
		observe(n)
	}
}

// Result is what a run found.
type Result struct {
	// Findings are sorted by place. The list is never nil.
	Findings []rules.Finding
	// Notes say what could not be checked.
	Notes []string
}

// Finish ends the run.
func (r *Run) Finish() *Result { return r.describe(r.conclude()) }

// FinishSince ends the run, and keeps only the findings that the run on an earlier revision lacks.
func (r *Run) FinishSince(base *Run) *Result {
	found := r.conclude()
	if len(found) > 0 {
		found = introduced(base.conclude(), found)
	}
	return r.describe(found)
}

func (r *Run) note(text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.notes[text] = true
}
