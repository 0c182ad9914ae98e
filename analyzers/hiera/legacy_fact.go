package hiera

import (
	"slices"

	"puppet-impact/analyzers"
	"puppet-impact/analyzers/undef"
	"puppet-impact/internal/puppet/inventory"
	"puppet-impact/rules"
)

var legacyFact = analyzers.New(analyzers.Doc{
	ID:       "undef/hiera-legacy-fact",
	Severity: rules.Warning,
	Summary:  "The hierarchy uses a legacy fact, which Puppet 8 agents do not send",
	Why: `Without the fact the level matches no file, and the node silently gets the values from below it. Use the structured
fact. The finding is only a note under Puppet 7, or while every node still sends the fact.`,
	Bad: `
-- hiera.yaml --
version: 5
hierarchy:
  - {name: OS, path: "os/%{::osfamily}.yaml"}`,
	Good: `
-- hiera.yaml --
version: 5
hierarchy:
  - {name: OS, path: "os/%{facts.os.family}.yaml"}`,
}, func(pass *analyzers.Pass) {
	mentions := slices.DeleteFunc(mentionsInConfigs(pass), func(m *mention) bool {
		return !m.isLegacy() || !m.viaFacts && undef.TopScope.Of(pass).Sets(m.root)
	})
	watch(pass, mentions, func(m *mention) {
		finding := analyzers.Finding{
			At: m.at, Key: m.root, Group: m.root, Remedy: "use the structured fact",
			Message: m.root + " is a legacy fact, which Puppet 8 agents do not send, so for them this level matches no file that it should",
		}
		if modern := inventory.ModernFact(m.root); modern != "" {
			finding.Remedy = "use %{facts." + modern + "}"
		}
		if seen := m.seen.Load(); pass.Env.PuppetVersion == 7 || pass.SendsLegacyFacts() || seen > 0 && m.having.Load() == seen {
			finding.Severity = rules.Note
		}
		pass.Report(finding)
	})
}, inScope, undef.TopScope)
