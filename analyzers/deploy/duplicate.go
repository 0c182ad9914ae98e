package deploy

import (
	"puppet-impact/analyzers"
	"puppet-impact/rules"
)

var duplicate = analyzers.New(analyzers.Doc{
	ID:       "puppetfile/duplicate",
	Severity: rules.Error,
	Summary:  "The Puppetfile lists a module twice",
	Why:      "Two modules of one name cannot both be installed, even from different owners, so r10k refuses the whole file.",
	Bad: `
-- Puppetfile --
mod 'puppetlabs-ntp', '10.1.0'
mod 'example-ntp', '1.0.0'`,
	Good: `
-- Puppetfile --
mod 'puppetlabs-ntp', '10.1.0'`,
}, func(pass *analyzers.Pass) {
	file, problem := load(pass)
	if problem == nil || problem.Duplicate == "" {
		return
	}
	pass.Report(analyzers.Finding{
		At: atLine(pass, problem.Line), Key: problem.Duplicate,
		Message: "the module " + problem.Duplicate + " is listed twice, so r10k deploys nothing", Remedy: "remove one of the two",
		Related: atLine(pass, file.Module(problem.Duplicate).Line).Related("it is first listed here"),
	})
})
