package analyzers

import (
	"context"
	"sync"

	"golang.org/x/tools/go/analysis"

	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/graph"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/puppet/inventory"
	"puppet-impact/rules"
)

// Pass is one analyzer's view of a run. Its methods are safe for concurrent use, and stay valid
// after the analyzer has returned, for its observers.
type Pass struct {
	*Repo
	run   *Run
	inner *analysis.Pass
}

func newPass(inner *analysis.Pass) *Pass {
	run := inner.ResultOf[input].(*Run)
	return &Pass{Repo: run.repo, run: run, inner: inner}
}

// Finding is what a rule reports: the fields of an analysis.Diagnostic, and what a linter of fleets adds to those. The
// driver adds the severity, the excerpt and the fingerprint, and drops a finding that is suppressed or lies outside the
// repo's own code.
type Finding struct {
	At Range
	// Message names the thing and the consequence, in lower case with no final stop. It names and counts no nodes.
	Message string
	Related []analysis.RelatedInformation
	Fixes   []analysis.SuggestedFix

	// SafeFix says that the first of the Fixes can change no catalog, so --fix may apply it.
	SafeFix bool
	// Remedy says what to do.
	Remedy string
	// Key names the problem without saying where it is: the variable, the key, the resource's title as
	// written. Reports with one rule, place and key are one finding, and "check" matches findings
	// across revisions by it. It holds no secret, no position and nothing that differs between nodes.
	Key string
	// Group, if set, names a cause that shows in several places. The findings of one rule, group and severity become
	// one entry at the first place, with the others as related places.
	Group string
	// Node is the node that it was seen on, or nil for a finding in the source alone.
	Node *Node
	// Nodes names more nodes that it reaches, for a report made after they have gone by.
	Nodes []string
	// Severity, if set, replaces the rule's default. The settings still win.
	Severity rules.Severity
	// Explains says which errors of a compile it is the cause of. Failure is set instead by a finding that
	// only passes one on: it gives way to any that explains it, which then gains its nodes and severity.
	Explains Explanation
	Failure  *compiler.Error
	// Unreached says that real nodes were seen, and that none of them loads the code.
	Unreached bool
	// HideValue masks the value on the line of a data file, for one that only other files show to be secret.
	HideValue bool
	// Flow is a chain to follow in order, such as a cycle, and Ordering the part of the agent's graph to draw.
	Flow     []analysis.RelatedInformation
	Ordering []rules.Link
}

// Report adds a finding of the pass's rule.
func (p *Pass) Report(f Finding) {
	rule := p.run.ruleOf[p.inner.Analyzer]
	p.run.add(rule, analysis.Diagnostic{
		Pos: f.At.Pos(), End: f.At.End(), Category: rule, Message: f.Message, Related: f.Related, SuggestedFixes: f.Fixes,
	}, f)
}

// At returns the place of a position in a catalog or in an error of the compiler. It is zero for nil.
func (p *Pass) At(pos *catalog.Pos) Range {
	if pos == nil {
		return Range{}
	}
	return p.AtLine(pos.File, pos.Line, pos.Column)
}

// Context returns that of the run. Long work stops when it is done.
func (p *Pass) Context() context.Context { return p.run.ctx }

// SendsLegacyFacts reports whether the settings say that the agents send the legacy facts.
func (p *Pass) SendsLegacyFacts() bool { return p.run.options.LegacyFacts }

// NamedInSettings reports whether the settings give a rule its severity by its own ID, and not by a pattern.
func (p *Pass) NamedInSettings(id string) bool {
	return p.run.options.Named != nil && p.run.options.Named(id)
}

// Note says what could not be checked. Equal notes are said once.
func (p *Pass) Note(text string) { p.run.note(text) }

// EachNode registers an observer. It is called for each node, whether or not that compiled, from many
// goroutines at once. It must not keep the node.
func (p *Pass) EachNode(observe func(*Node)) {
	p.run.mu.Lock()
	defer p.run.mu.Unlock()
	p.run.observers = append(p.run.observers, observe)
}

// AfterNodes registers a function to call once all nodes have been observed. Those of
// prerequisites are called first.
func (p *Pass) AfterNodes(finish func()) {
	p.run.mu.Lock()
	defer p.run.mu.Unlock()
	p.run.finishers = append(p.run.finishers, finish)
}

// Node is one compiled node. Its observers are called one after another, on one goroutine.
type Node struct {
	*inventory.Node
	*compiler.Result
	// Graph returns the agent's graph, built once. It needs a Catalog.
	Graph func() *graph.Graph

	// FailsForCertain reports whether Err rests on nothing that is made up. For a stand-in it compiles the node again.
	FailsForCertain func() bool

	memo map[*byte]any
}

// PerNode returns a function that calls compute once for each node, however many rules ask.
func PerNode[T any](compute func(*Node) T) func(*Node) T {
	key := new(byte)
	return func(n *Node) T {
		if _, ok := n.memo[key]; !ok {
			n.memo[key] = compute(n)
		}
		return n.memo[key].(T)
	}
}

func (r *Run) newNode(node *inventory.Node, result *compiler.Result, build func() *graph.Graph) *Node {
	if build == nil {
		build = sync.OnceValue(func() *graph.Graph { return graph.Build(result.Catalog, r.repo.Compiler.NativeType) })
	}
	failsForCertain := sync.OnceValue(func() bool {
		if result.Err == nil || !node.StandIn {
			return result.Err != nil
		}
		again := r.repo.Compiler.Probe(r.ctx, node, compiler.Probe{Subject: compiler.WholeNode, SkipBranches: true})
		return again.Certain && again.Err.Code == result.Err.Code && again.Err.Name == result.Err.Name
	})
	return &Node{Node: node, Result: result, Graph: build, FailsForCertain: failsForCertain, memo: map[*byte]any{}}
}
