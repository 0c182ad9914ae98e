package ordering

import (
	"slices"

	"golang.org/x/tools/go/analysis"

	"puppet-impact/analyzers"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/graph"
	"puppet-impact/rules"
)

var cycle = analyzers.New(analyzers.Doc{
	ID:       "ordering/cycle",
	Severity: rules.Error,
	Summary:  "Resources wait for each other",
	Why: `The catalog compiles, but the agent finds a dependency cycle and applies nothing at all. A cycle can run
through what no manifest spells out: the contents of a class, a stage, or an automatic relationship such as that
of a file with its owner or its directory. The finding lists every step. Remove or reverse one of them.`,
	Quiet: `A written relationship cancels an automatic one between the same two resources, so that is no cycle.
Where cycles overlap, only the shortest is shown.`,
	Bad: `
file { '/srv/app': ensure => directory, owner => 'app' }
-> exec { '/usr/local/bin/seed': creates => '/srv/app/seeded' }
-> user { 'app': ensure => present }`,
	Good: `
user { 'app': ensure => present }
-> file { '/srv/app': ensure => directory, owner => 'app' }
-> exec { '/usr/local/bin/seed': creates => '/srv/app/seeded' }`,
}, func(pass *analyzers.Pass) {
	eachGraph(pass, func(node *analyzers.Node, g *graph.Graph) {
		for _, chain := range g.Cycles() {
			chain = g.Brief(chain)
			start, pos := culprit(pass, g, chain)
			chain = slices.Concat(chain[start:], chain[:start])
			pass.Report(analyzers.Finding{
				At: pass.At(pos), Key: g.Explain(chain[0]), Node: node,
				Message: "dependency cycle, so the agent applies nothing: " + g.Spell(chain),
				Remedy:  "remove or reverse one of these relationships",
				Flow:    flow(pass, g, chain), Ordering: drawCycle(g, chain),
			})
		}
	})
})

// culprit picks the edge to report: a written one before others, and one in a file under review before others.
func culprit(pass *analyzers.Pass, g *graph.Graph, chain graph.Chain) (index int, pos *catalog.Pos) {
	best := 0
	for i, edge := range chain {
		at := g.Pos(edge)
		if !pass.IsOwnPos(at) {
			continue
		}
		score := 1
		if pass.InScope(at.File) {
			score++
		}
		if edge.Why == graph.Written {
			score += 2
		}
		if score > best {
			best = score
			index = i
			pos = at
		}
	}
	if pos == nil {
		owner, _ := g.Parties(chain[0])
		pos = pass.Blame(g.Catalog, owner)
	}
	return index, pos
}

func flow(pass *analyzers.Pass, g *graph.Graph, chain graph.Chain) (steps []analysis.RelatedInformation) {
	for _, edge := range chain {
		var at analyzers.Range
		if pos := g.Pos(edge); pass.IsOwnPos(pos) {
			at = pass.At(pos)
		}
		steps = append(steps, at.Related(g.Explain(edge))...)
	}
	return steps
}
