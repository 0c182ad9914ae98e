package analyzers

import (
	"slices"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/project/index"
	"puppet-impact/rules"
)

// lowerIfVendored makes a note of a finding in a copied module, unless it is known to harm the site. A control repo that
// commits other people's modules has their code for other systems, parameters and dependencies too. That code would
// indeed fail here, but nobody runs it, and it is not the site's to fix.
func (r *Run) lowerIfVendored(g *gathered) {
	if g.chosen || g.onRealNode || r.checks[g.rule].Unsuppressible || g.severity == rules.Note || !r.repo.isVendored(g.file) {
		return
	}
	family := rules.Family(g.rule)
	isFromSource := len(g.nodes) == 0 && (family == "reference" || family == "undef")
	if g.severity == rules.Warning || isFromSource && !r.isUsedBySite(g) {
		g.severity = rules.Note
	}
}

// isUsedBySite reports whether the site's own code may reach the place of a finding.
func (r *Run) isUsedBySite(g *gathered) bool {
	d := r.repo.DefinitionAt(g.file, r.repo.Offset(g.file, g.line, g.column))
	isSiteCode := func(user *index.Definition) bool { return !r.repo.isVendored(user.File) }
	return d == nil || slices.ContainsFunc(r.repo.Reachers(d.Kind, d.Name), isSiteCode)
}

// isVendored reports whether a file is part of a released module that the repo has a copy of. Only a download from
// the Forge has checksums. The modules that a site writes for itself may have a metadata.json, but seldom a licence as well.
func (r *Repo) isVendored(name string) bool {
	module, _ := r.ModuleOf(name)
	if module == nil || r.Env.Lone != nil && r.Env.Lone.Path == module.Path && len(r.MainManifests()) == 0 {
		return false
	}
	has := func(file string) bool { return r.Env.Tree.IsFile(trace.Untracked, module.File(file)) }
	// A Modulefile is what modules had before metadata.json.
	if !r.IsPublished(name) && !has("Modulefile") {
		return false
	}
	return has("checksums.json") || len(r.MainManifests()) > 0 && slices.ContainsFunc([]string{"LICENSE", "LICENSE.md", "LICENSE.txt", "COPYING"}, has)
}
