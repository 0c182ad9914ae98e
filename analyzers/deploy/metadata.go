package deploy

import (
	"path"

	"puppet-impact/analyzers"
	"puppet-impact/internal/base/trace"
	"puppet-impact/rules"
)

var metadata = analyzers.New(analyzers.Doc{
	ID:       "syntax/metadata",
	Severity: rules.Error,
	Summary:  "Puppet ignores a module because of its metadata.json",
	Why: `The file must be JSON and have source, author, version, license and dependencies. Otherwise the server leaves the
whole module out, and nodes fail with a message about a missing class. A module needs no metadata.json at all.`,
	Quiet: "Modules that the Puppetfile installs. Under Puppet 7, a file that is not JSON.",
	Bad: `
-- modules/app/metadata.json --
{"name": "acme-app", "version": "1.0.0"}`,
	Good: `
-- modules/app/metadata.json --
{"name": "acme-app", "version": "1.0.0", "author": "acme", "license": "MIT", "source": "", "dependencies": []}`,
}, func(pass *analyzers.Pass) {
	for _, name := range pass.Files("metadata.json") {
		if path.Base(name) != "metadata.json" {
			continue
		}
		module, rest := pass.ModuleOf(name)
		if rest != "metadata.json" {
			continue
		}
		if problem := pass.Env.MetadataFault(trace.Untracked, module); problem != "" {
			pass.Report(analyzers.Finding{
				At: pass.AtLine(name, 1, 1), Key: module.Name, Explains: analyzers.Explanation{Module: module.Name},
				Message: "Puppet ignores the module " + module.Name + ", since its metadata.json " + problem,
				Remedy:  "fix the file, or remove it",
			})
		}
	}
})
