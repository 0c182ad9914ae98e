// Package ordering holds the rules about the agent's graph, and about the order of evaluation.
package ordering

import (
	"fmt"
	"slices"

	"golang.org/x/tools/go/analysis"

	"puppet-impact/analyzers"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/expectorder"
	"puppet-impact/internal/catalog/graph"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/rules"
)

// Checks are the rules of this package.
var Checks = []*analyzers.Check{
	configBeforePackage, cycle, evaluationOrder, missingNotify, missingTarget, neverRefreshed, refused,
	repoAfterPackage, serviceBeforePackage, uncontainedClass,
}

// eachGraph observes the nodes that compile.
func eachGraph(pass *analyzers.Pass, observe func(*analyzers.Node, *graph.Graph)) {
	pass.EachNode(func(node *analyzers.Node) {
		if node.Catalog != nil {
			observe(node, node.Graph())
		}
	})
}

// eachFailure observes why nodes fail to compile, and what Puppet only warns them about.
func eachFailure(pass *analyzers.Pass, observe func(*analyzers.Node, *compiler.Error)) {
	pass.EachNode(func(node *analyzers.Node) {
		if node.Err != nil {
			observe(node, node.Err)
		}
		for _, notice := range node.Notices {
			observe(node, notice)
		}
	})
}

var tiesOf = analyzers.PerNode(func(node *analyzers.Node) []expectorder.Tie { return expectorder.Find(node.Graph()) })

// eachTie observes the ties of one kind, where the graph around them is certain and has no cycle.
func eachTie(pass *analyzers.Pass, kind expectorder.Kind, observe func(*analyzers.Node, *graph.Graph, expectorder.Tie)) {
	eachGraph(pass, func(node *analyzers.Node, g *graph.Graph) {
		for _, tie := range tiesOf(node) {
			if tie.Kind == kind && isSettled(node, tie.First) && isSettled(node, tie.Then) {
				observe(node, g, tie)
			}
		}
	})
}

// isSettled reports whether the order near a resource is known. A cycle leaves no order, and code that was skipped in the same
// file, or a relationship with something that it would have declared, may hold the missing one.
func isSettled(node *analyzers.Node, v graph.Vertex) bool {
	g := node.Graph()
	if g.HasCycle() {
		return false
	}
	if len(node.Skipped) == 0 && len(g.Dangling) == 0 {
		return true
	}
	for r := g.Resource(v); r != nil; r = r.Parent {
		isNear := func(skip compiler.Skip) bool { return skip.Pos != nil && r.Pos != nil && skip.Pos.File == r.Pos.File }
		if g.Dangling[r] || slices.ContainsFunc(node.Skipped, isNear) {
			return false
		}
	}
	return true
}

// failurePos returns the nearest line of the repo's own code that led to a problem of the compile.
func failurePos(pass *analyzers.Pass, failure *compiler.Error) *catalog.Pos {
	pos := failure.Pos
	for _, step := range failure.Chain {
		if !pass.IsOwnPos(pos) {
			pos = step.Pos
		}
	}
	return pos
}

// standing says what the agent does today with two resources that nothing orders.
func standing(g *graph.Graph, first, then graph.Vertex) string {
	if g.Turn(first) < g.Turn(then) {
		return "the order is right only by position in the manifest"
	}
	return "the order is wrong now"
}

// severityOf makes a note of two resources that nothing orders while their position in the manifests does. Agents keep to
// that position, so it does no harm until code moves.
func severityOf(g *graph.Graph, first, then graph.Vertex) rules.Severity {
	if g.Turn(first) < g.Turn(then) {
		return rules.Note
	}
	return rules.Warning
}

// unordered starts the finding for a tie without an edge. It is false where the repo's code is not to blame.
func unordered(pass *analyzers.Pass, node *analyzers.Node, tie expectorder.Tie, consequence string) (analyzers.Finding, bool) {
	g := node.Graph()
	first := g.Resource(tie.First)
	then := pass.OwnDeclaration(g.Resource(tie.Then))
	if then == nil || g.Precedes(tie.First, tie.Then) {
		return analyzers.Finding{}, false
	}
	return analyzers.Finding{
		At: pass.At(then.Pos), Key: keyOf(then), Group: keyOf(then) + " " + first.ShownRef(),
		Node: node, Severity: severityOf(g, tie.First, tie.Then),
		Message: fmt.Sprintf("nothing orders %s after %s, so %s; %s", then.ShownRef(), first.ShownRef(), consequence, standing(g, tie.First, tie.Then)),
		Remedy:  "add require => " + reference(first),
		Related: declared(pass, first), Ordering: drawGap(g, tie.First, tie.Then, "no ordering"),
	}, true
}

// keyOf names a declaration alike for all its titles, and for all the instances of a define.
func keyOf(r *catalog.Resource) string {
	switch {
	case r.Parent == nil:
		return r.Type
	case r.Parent.Kind == catalog.Class:
		return r.Type + " in " + r.Parent.Title
	}
	return r.Type + " in " + r.Parent.Type
}

// reference spells a reference as a manifest does.
func reference(r *catalog.Resource) string {
	title := r.TitleValue().Masked()
	if r.Kind == catalog.Class {
		title = names.Canonical(title)
	}
	return r.Type + "['" + title + "']"
}

func declared(pass *analyzers.Pass, r *catalog.Resource) []analysis.RelatedInformation {
	return related(pass, r.Pos, r.ShownRef()+" is declared here")
}

func related(pass *analyzers.Pass, pos *catalog.Pos, message string) []analysis.RelatedInformation {
	if !pass.IsOwnPos(pos) {
		return nil
	}
	return pass.At(pos).Related(message)
}
