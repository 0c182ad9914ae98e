package analyzers

import (
	"slices"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/project/index"
	"puppet-impact/rules"
)

// lowerIfVendored makes a note of a finding in a part of a copied module that the site does not use. A control repo
// that commits other people's modules has their code for other systems and other dependencies too. That code would
// indeed fail here, but nobody runs it, and it is not the site's to fix.
func (r *Run) lowerIfVendored(g *gathered) {
	family := rules.Family(g.rule)
	if g.chosen || g.severity == rules.Note || len(g.nodes) > 0 || family != "reference" && family != "undef" {
		return
	}
	if !r.repo.isVendored(g.file) {
		return
	}
	d := r.repo.DefinitionAt(g.file, r.repo.Offset(g.file, g.line, g.column))
	if d == nil {
		return
	}
	isSiteCode := func(user *index.Definition) bool { return !r.repo.isVendored(user.File) }
	if !slices.ContainsFunc(r.repo.Reachers(d.Kind, d.Name), isSiteCode) {
		g.severity = rules.Note
	}
}

// isVendored reports whether a file is part of a released module that a control repo has a copy of. The modules that a
// site writes for itself may have a metadata.json, but seldom a licence of their own as well.
func (r *Repo) isVendored(name string) bool {
	if !r.IsPublished(name) || len(r.MainManifests()) == 0 {
		return false
	}
	module, _ := r.ModuleOf(name)
	return slices.ContainsFunc([]string{"LICENSE", "LICENSE.md", "LICENSE.txt", "COPYING"}, func(licence string) bool {
		return r.Env.Tree.IsFile(trace.Untracked, module.File(licence))
	})
}
