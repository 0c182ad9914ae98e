package deploy

import (
	"puppet-impact/analyzers"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/project/puppetfile"
	"puppet-impact/rules"
)

var unpinned = analyzers.New(analyzers.Doc{
	ID:       "puppetfile/unpinned",
	Severity: rules.Warning,
	Summary:  "A module has no fixed version",
	Why: `The next deployment may install other code with no commit to review, and two servers may then differ.
Give a version from the Forge, or a tag or a commit from git. For a branch that is named, the finding is only a note.`,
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
	floating := index.Filter(file.Modules, func(m *puppetfile.Module) bool { return m.Floats() && !m.ControlBranch })
	for _, module := range floating {
		finding := analyzers.Finding{
			At: atLine(pass, module.Line), Key: module.Name,
			Message: "the module " + module.Name + " is not pinned, so a deployment can change it without a commit",
			Remedy:  "give it a version, a tag or a commit",
		}
		switch {
		case module.LacksRef():
			finding.Message += "; r10k 4 and later refuse it, unless their settings have git.default_ref"
		case module.Source == puppetfile.Git:
			finding.Severity = rules.Note // to name a branch is a choice, mostly for a module of the site's own
		}
		// So many are one habit, and no oversight.
		if len(floating) > maxOversights {
			finding.Group = "unpinned"
		}
		pass.Report(finding)
	}
})

const maxOversights = 3
