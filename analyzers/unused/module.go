package unused

import (
	"slices"

	"puppet-impact/analyzers"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/project/puppetfile"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/rules"
)

var module = analyzers.New(analyzers.Doc{
	ID:       "unused/module",
	Severity: rules.Note,
	Summary:  "No node uses anything of a module",
	Why: "No compile of the fleet loads code from the module, and no node gets a file from it. It only makes each deployment " +
		"slower. The finding is in the Puppetfile, or in the first manifest of a module of the repo. " + needsWholeFleet,
	Quiet: `A module that is not installed here, and one that a module in use depends on. One with facts, providers, reports, tasks
or plans, which are used outside any compile.`,
	Bad: `
node default {}
-- modules/backup/manifests/init.pp --
class backup {}`,
	Good: `node default { include backup }`,
}, func(pass *analyzers.Pass) {
	fleet := reachOfFleet.Of(pass)
	pass.AfterNodes(func() {
		if !fleet.isConclusive {
			return
		}
		for _, m := range pass.Env.Modules(trace.Untracked) {
			if at := declarationOf(pass.Repo, m); at.File != "" && !fleet.usesModule(m) {
				pass.Report(analyzers.Finding{
					At: at, Key: m.Name, Message: "no node uses anything of the module " + m.Name, Remedy: "remove it, unless a future node needs it",
				})
			}
		}
	})
}, reachOfFleet)

// declarationOf returns the line of the Puppetfile that installs a module, or the first file of one that is the repo's own.
func declarationOf(repo *analyzers.Repo, m *environment.Module) analyzers.Range {
	listed, _ := puppetfile.Parser.Load(repo.Env.Tree, trace.Untracked, repo.Env.PuppetfilePath()) // syntax/puppetfile reports a problem
	if listed != nil && listed.Module(m.Name) != nil {
		return repo.AtLine(repo.Env.PuppetfilePath(), listed.Module(m.Name).Line, 1)
	}
	if !repo.IsOwn(m.Path) {
		return analyzers.Range{}
	}
	candidates := slices.Concat([]string{m.File("manifests/init.pp")}, repo.FilesBelow(m.File("manifests")), repo.FilesBelow(m.Path))
	for _, name := range index.Filter(candidates, func(name string) bool { return len(repo.Definitions(name)) > 0 }) {
		return repo.AtLine(name, 1, 1)
	}
	return analyzers.Range{}
}
