package ordering

import (
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/internal/catalog/graph"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/rules"
)

var missingTarget = analyzers.New(analyzers.Doc{
	ID:       "ordering/missing-target",
	Severity: rules.Error,
	Summary:  "A relationship names a resource that the node does not have",
	Why: `The node fails to compile. Either the title is misspelt, or the resource is declared only under some
condition, or in a class that the node does not include. For a resource that only some nodes have, use a
collector: it may match nothing.

Two cases compile, and then the agent refuses the catalog: a virtual resource that is never realized, and a
package that is named by its name attribute rather than its title.`,
	Quiet: "A compile stops at its first problem, so a node shows one missing target at a time. On a stand-in, a title that the data has.",
	Bad: `
package { 'redis-server': }
exec { '/usr/local/bin/load-fixtures': require => Package['redis'] }`,
	Good: `
package { 'redis-server': }
exec { '/usr/local/bin/load-fixtures': require => Package['redis-server'] }`,
}, func(pass *analyzers.Pass) {
	eachFailure(pass, func(node *analyzers.Node, failure *compiler.Error) {
		_, title, _ := strings.Cut(strings.TrimSuffix(failure.Name, "]"), "[")
		if failure.Code == compiler.MissingTarget && !pass.MayGetFromData(node, title) {
			pass.Report(analyzers.Finding{
				At: pass.At(failurePos(pass, failure)), Key: failure.Name, Node: node,
				Message: "a relationship names " + failure.Name + ", which is not in the catalog, so the node does not compile",
				Remedy:  "correct the title, declare the resource on this node too, or relate to a collector",
			})
		}
	})
	eachGraph(pass, func(node *analyzers.Node, _ *graph.Graph) {
		for _, refusal := range node.Graph().Refusals() {
			if refusal.Target != "" {
				reportRefusal(pass, node, refusal)
			}
		}
	})
})
