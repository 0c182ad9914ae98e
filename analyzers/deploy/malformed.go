package deploy

import (
	"puppet-impact/analyzers"
	"puppet-impact/rules"
)

var malformed = analyzers.New(analyzers.Doc{
	ID:       "syntax/puppetfile",
	Severity: rules.Error,
	Summary:  "r10k cannot read the Puppetfile",
	Why:      "r10k then deploys none of the environment's modules.",
	Quiet:    "A Puppetfile that runs programs, reads the environment or is for librarian-puppet is listed as not checked.",
	Bad: `
-- Puppetfile --
mod 'puppetlabs-stdlib' '9.6.0',`,
	Good: `
-- Puppetfile --
mod 'puppetlabs-stdlib', '9.6.0'`,
}, func(pass *analyzers.Pass) {
	if _, problem := load(pass); problem != nil && problem.Duplicate == "" {
		pass.Report(analyzers.Finding{
			At: atLine(pass, problem.Line), Key: problem.Message, Message: problem.Message, Remedy: "fix it: r10k deploys no module until then",
		})
	}
})
