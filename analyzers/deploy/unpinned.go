package deploy

import (
	"puppet-impact/analyzers"
	"puppet-impact/rules"
)

var unpinned = analyzers.New(analyzers.Doc{
	ID:       "puppetfile/unpinned",
	Severity: rules.Warning,
	Summary:  "A module has no fixed version",
	Why: `The next deployment may install other code with no commit to review, and two servers may then differ.
Give a version from the Forge, or a tag or a commit from git.`,
	Quiet: "A module that follows the control repo's own branch, and a Puppetfile with a Puppetfile.lock beside it.",
	Bad: `
-- Puppetfile --
mod 'puppetlabs-stdlib', :latest`,
	Good: `
-- Puppetfile --
mod 'puppetlabs-stdlib', '9.6.0'`,
}, func(pass *analyzers.Pass) {
	file, _ := load(pass)
	if file == nil || isLocked(pass) {
		return
	}
	for _, module := range file.Modules {
		if module.Floats() && !module.ControlBranch {
			pass.Report(analyzers.Finding{
				At: atLine(pass, module.Line), Key: module.Name,
				Message: "the module " + module.Name + " is not pinned, so a deployment can change it without a commit",
				Remedy:  "give it a version, a tag or a commit",
			})
		}
	}
})
