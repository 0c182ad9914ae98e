package analyzers

import (
	"context"
	"sync"

	"golang.org/x/tools/go/analysis"

	"puppet-impact/internal/base/parallel"
	"puppet-impact/internal/base/trace"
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
	// Named reports whether the user gave a rule its severity by its own ID, and not by a pattern. It may be nil.
	Named func(id string) bool
	// Ignored reports whether findings in a file are unwanted. It may be nil.
	Ignored func(path string) bool
	// LegacyFacts says that the agents send the legacy facts, as with include_legacy_facts.
	LegacyFacts bool
	// EveryPlace keeps the findings of one Group apart, for an editor that marks each place.
	EveryPlace bool
}

// OptionsOf returns the choices in a repo's settings.
func OptionsOf(settings *settings.Settings) Options {
	legacy := settings.IncludeLegacyFacts
	named := func(id string) bool {
		for _, override := range settings.Severities {
			if override.Pattern == id {
				return true
			}
		}
		return false
	}
	return Options{Severity: settings.SeverityOf, Named: named, Ignored: settings.Ignores, LegacyFacts: legacy != nil && *legacy}
}

// severity returns the severity of a rule's finding, and whether the user chose that.
func (o Options) severity(id string, standard rules.Severity) (severity rules.Severity, chosen bool) {
	if o.Severity == nil {
		return standard, false
	}
	severity = o.Severity(id, standard)
	return severity, severity != standard || o.Severity(id, "") == standard
}

// Run is the analysis of one revision: start it, let it Observe any number of nodes, and Finish it.
type Run struct {
	ctx     context.Context
	repo    *Repo
	options Options
	checks  map[string]*Check
	ruleOf  map[*analysis.Analyzer]string

	mu        sync.Mutex
	observers []func(*Node)
	finishers []func()
	found     map[cause]*gathered
	notes     map[string]bool
}

// StartContext runs the analyzers of the checks that are on. A panic in one is returned as a *parallel.InternalError.
func StartContext(ctx context.Context, repo *Repo, checks []*Check, options Options) (*Run, error) {
	r := &Run{
		ctx: ctx, repo: repo, options: options,
		checks: map[string]*Check{}, ruleOf: map[*analysis.Analyzer]string{}, found: map[cause]*gathered{}, notes: map[string]bool{},
	}
	var roots []*analysis.Analyzer
	for _, check := range checks {
		if severity, _ := options.severity(check.ID, check.Severity); severity != rules.Off {
			r.checks[check.ID] = check
			r.ruleOf[check.Analyzer] = check.ID
			roots = append(roots, check.Analyzer)
		}
	}
	if err := analysis.Validate(roots); err != nil {
		return nil, err
	}
	if repo.isMostlyInScope() {
		repo.ExpectManyQuestions()
	}
	actions := actions{input: func() (any, error) { return r, nil }}
	var tasks []func(context.Context) error
	for _, root := range roots {
		action := r.plan(actions, root)
		tasks = append(tasks, func(context.Context) error {
			_, err := action()
			return err
		})
	}
	return r, parallel.All(ctx, tasks...)
}

// actions holds, for each analyzer, a function that runs it once, after its prerequisites.
type actions map[*analysis.Analyzer]func() (any, error)

// plan adds the action of an analyzer, and those of its prerequisites.
func (r *Run) plan(all actions, a *analysis.Analyzer) func() (any, error) {
	if action, ok := all[a]; ok {
		return action
	}
	prerequisites := actions{}
	for _, required := range a.Requires {
		prerequisites[required] = r.plan(all, required)
	}
	all[a] = sync.OnceValues(func() (result any, err error) {
		pass := r.newAnalysisPass(a)
		for required, action := range prerequisites {
			pass.ResultOf[required], err = action()
			if err != nil {
				return nil, err
			}
		}
		if err := r.ctx.Err(); err != nil {
			return nil, err
		}
		err = parallel.Guard(func() (err error) {
			result, err = a.Run(pass)
			return err
		})
		return result, err
	})
	return all[a]
}

func (r *Run) newAnalysisPass(a *analysis.Analyzer) *analysis.Pass {
	return &analysis.Pass{
		Analyzer: a, Fset: r.repo.Fset, ResultOf: map[*analysis.Analyzer]any{},
		Report: func(d analysis.Diagnostic) {
			if rule, ok := r.ruleOf[a]; ok {
				r.add(rule, d, Finding{Key: d.Message})
			}
		},
		ReadFile: func(name string) ([]byte, error) {
			blob, err := r.repo.Env.Tree.Read(trace.Untracked, trace.Bytes, name)
			if err != nil {
				return nil, err
			}
			return []byte(blob.Text), nil
		},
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
