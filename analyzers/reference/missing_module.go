package reference

import (
	"maps"
	"path"
	"slices"

	"puppet-impact/analyzers"
	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/project/puppetfile"
	"puppet-impact/rules"
)

var missingModule = analyzers.New(analyzers.Doc{
	ID:       "reference/missing-module",
	Severity: rules.Warning,
	Summary:  "Code uses a module that is neither in the repo nor in the Puppetfile",
	Why: `Unless the server has the module on its own module path, every node that reaches the code stops compiling.
This is what removing a module from the Puppetfile too early looks like. The finding is at the first use, and is an
error where a node is seen to fail. A repo that lacks more than five modules most likely gets them in another way, so they are one note.`,
	Quiet: "A module that the Puppetfile lists but that is not installed here is named in a note, as is any if the repo does not say which modules it has. " +
		"The modules of Puppet Enterprise and of any other Puppetfile in the repo, those that a .gitignore names or that lie in another folder of the repo, and those of Bolt in functions that only plans call.",
	Bad: `
-- manifests/site.pp --
include ntp
-- Puppetfile --
forge 'forge.puppet.com'`,
	Good: `
-- modules/ntp/manifests/init.pp --
class ntp {}`,
}, func(pass *analyzers.Pass) {
	s := unresolved.Of(pass)
	var unchecked, missing []string
	for _, module := range slices.Sorted(maps.Keys(s.homeless)) {
		if slices.Contains(pass.Env.Absent, module) {
			continue // whoever set up the environment says so
		}
		if hasMetadata(pass, module) {
			continue // syntax/metadata says why it does not count
		}
		if !s.listed || pass.IsInstalledOtherwise(module) || pass.Env.Lacks(trace.Untracked, module) || isInPuppetfile(pass, module) {
			unchecked = append(unchecked, module)
			continue
		}
		missing = append(missing, module)
	}
	for _, module := range missing {
		uses := s.homeless[module]
		finding := analyzers.Finding{
			At: uses[0].source.At(uses[0].node), Key: module, Explains: analyzers.Explanation{Module: module},
			Message: uses[0].name + " needs the module " + module + ", which is neither in the repo nor in the Puppetfile",
			Remedy:  "correct the name, add the module to the Puppetfile, or give its folder with --modulepath",
		}
		if len(missing) > maxForgotten {
			finding.Severity = rules.Note
			finding.Group = "missing"
		}
		const maxRelated = 20
		for _, use := range uses[1:min(len(uses), maxRelated)] {
			finding.Related = append(finding.Related, use.source.At(use.node).Related("it is also used here")...)
		}
		pass.Report(finding)
	}
	if len(unchecked) > 0 {
		pass.Note("what the code uses from modules that are not installed here was not checked: " + humanize.List(unchecked, 8))
	}
}, unresolved)

// maxForgotten is the most modules that a working site is taken to have left out of its Puppetfile by mistake.
const maxForgotten = 5

func hasMetadata(pass *analyzers.Pass, module string) bool {
	return slices.ContainsFunc(pass.Env.ModulePath(trace.Untracked), func(dir string) bool {
		return pass.Env.Tree.IsFile(trace.Untracked, path.Join(dir, module, "metadata.json"))
	})
}

// isInPuppetfile holds also for a module that is installed off the module path, which a flag of the server's may add.
func isInPuppetfile(pass *analyzers.Pass, name string) bool {
	file, _ := puppetfile.Parser.Load(pass.Env.Tree, nil, pass.Env.PuppetfilePath()) // syntax/puppetfile reports a problem
	return file != nil && slices.ContainsFunc(file.Modules, func(m *puppetfile.Module) bool { return m.Name == name })
}
