package deploy

import (
	"slices"

	"puppet-impact/analyzers"
	"puppet-impact/internal/base/trace"
	"puppet-impact/rules"
)

var g10kOnly = analyzers.New(analyzers.Doc{
	ID:       "puppetfile/g10k-only",
	Severity: rules.Note,
	Summary:  "The Puppetfile uses something that only g10k has",
	Why: `r10k refuses g10k's settings and a checksum after a version, and ignores g10k's other options. If g10k deploys the
repo, turn the rule off. The finding is a warning where the repo has an r10k.yaml.`,
	Quiet: "A repo that has a g10k.yaml.",
	Bad: `
-- Puppetfile --
forge.cacheTtl 4h
mod 'puppetlabs-stdlib', '9.6.0'`,
	Good: `
-- Puppetfile --
mod 'puppetlabs-stdlib', '9.6.0'`,
}, func(pass *analyzers.Pass) {
	has := func(name string) bool { return pass.Env.Tree.IsFile(trace.Untracked, pass.Env.Path(name)) }
	file, _ := load(pass)
	if file == nil || slices.ContainsFunc([]string{"g10k.yaml", ".g10k.yaml"}, has) {
		return
	}
	for _, feature := range file.G10k {
		finding := analyzers.Finding{
			At: atLine(pass, feature.Line), Key: feature.Name, Group: "g10k",
			Message: "only g10k has " + feature.Name + ", so r10k refuses or ignores it",
			Remedy:  "remove it, unless g10k deploys this repo",
		}
		if has("r10k.yaml") {
			finding.Severity = rules.Warning
		}
		pass.Report(finding)
	}
})
