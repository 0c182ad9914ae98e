package analyzers

import (
	"sync"

	"golang.org/x/tools/go/analysis"

	"puppet-impact/internal/catalog/graph"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/puppet/inventory"
	"puppet-impact/rules"
)

// Pass is one analyzer's view of a run. Its methods are safe for concurrent use, and stay valid
// after the analyzer has returned, for its observers.
type Pass struct {
	*Repo
	run     *Run
	rule    string
	results map[*analysis.Analyzer]any
}

func newPass(pass *analysis.Pass, rule string) *Pass {
	run := pass.ResultOf[input].(*Run)
	return &Pass{Repo: run.repo, run: run, rule: rule, results: pass.ResultOf}
}

// Finding is what a rule reports. The driver adds the severity, the excerpt and the fingerprint, and
// drops it if it is suppressed or lies outside the repo's own code.
type Finding struct {
	At rules.Location
	// Key names the fault without saying where it is: the variable, the key, the resource's title as
	// written. Reports with one rule, place and key are one finding, and "check" matches findings
	// across revisions by it. It holds no secret, no position and nothing that differs between nodes.
	Key string
	// Message names the thing and the consequence, in lower case with no final stop. Remedy says what to do.
	Message, Remedy string
	// Node is the node that it was seen on, or nil for a finding in the source alone.
	Node *Node
	// Nodes names more nodes that it reaches, for a report made after they have gone by.
	Nodes []string
	// Severity, if set, replaces the rule's default. The settings still win.
	Severity rules.Severity
	// Explains says which faults of a compile it is the cause of. Fault is set instead by a finding that
	// only passes one on: it gives way to any that explains it, which then gains its nodes and severity.
	Explains Explanation
	Fault    *compiler.Error
	// ShowValue lets the excerpt show a value in a data file, which is otherwise masked.
	ShowValue     bool
	Related, Flow []rules.Step
	Fixes         []rules.Fix
	Ordering      []rules.Link
}

// Report adds a finding of the pass's rule.
func (p *Pass) Report(f Finding) { p.run.add(p.rule, f) }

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
	return &Node{Node: node, Result: result, Graph: build, memo: map[*byte]any{}}
}
