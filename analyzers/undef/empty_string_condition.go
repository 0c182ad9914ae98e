package undef

import (
	"puppet-impact/analyzers"
	"puppet-impact/analyzers/undef/flow"
	"puppet-impact/rules"
)

var emptyStringCondition = analyzers.New(analyzers.Doc{
	ID:       "undef/empty-string-condition",
	Severity: rules.Warning,
	Summary:  "A condition takes the empty string and undef for each other",
	Why: `The empty string is true, and is not equal to undef. So "if $x" always holds for a value that defaults to '',
and "$x != ''" always holds for one that defaults to undef. empty() is true for both.`,
	Quiet: "A value that the code sets to undef or false on some path, and an if that tests the value a second time.",
	Bad: `
class app (String $proxy = '') {
  if $proxy {
    file { '/etc/profile.d/proxy.sh': content => "export http_proxy=${proxy}\n" }
  }
}`,
	Good: `
class app (Optional[String[1]] $proxy = undef) {
  if $proxy {
    file { '/etc/profile.d/proxy.sh': content => "export http_proxy=${proxy}\n" }
  }
}`,
}, func(pass *analyzers.Pass) {
	for _, use := range flows.Of(pass).of(flow.EmptyTested) {
		pass.Report(analyzers.Finding{
			At: use.At, Key: use.Name,
			Message: spelled(use) + " can be '', which is true and is not undef, so this test does not tell it from a real value",
			Remedy:  "test it with empty(), or use undef for no value",
			Related: []rules.Step{{Location: use.Origin.At(), Message: "the empty string comes from here"}},
		})
	}
	for _, use := range flows.Of(pass).of(flow.ComparedToEmpty) {
		how, related := source(use.Origin)
		reportUndef(pass, use, analyzers.Finding{
			Message: spelled(use) + " can be undef" + how + ", which is not equal to '', so this test takes it for a real value",
			Remedy:  "test it with empty(), which is true for both", Related: related,
		})
	}
}, flows, supply)
