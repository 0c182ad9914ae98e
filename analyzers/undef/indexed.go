package undef

import (
	"puppet-impact/analyzers"
	"puppet-impact/analyzers/undef/flow"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/rules"
)

var indexed = analyzers.New(analyzers.Doc{
	ID:       "undef/indexed",
	Severity: rules.Warning,
	Summary:  "A value that can be undef is indexed, iterated over or computed with",
	Why: `Indexing undef fails the compile, as do each(), join(), arithmetic and the like. Guard the use, read it with
dig(), or default to an empty collection. The finding is an error where a node is seen to fail.`,
	Quiet: "A value that data or every caller supplies, unless a node is seen to go without.",
	Bad: `
class app (Optional[Hash] $tls = undef) {
  file { '/etc/app.pem': content => $tls['certificate'] }
}`,
	Good: `
class app (Optional[Hash] $tls = undef) {
  if $tls {
    file { '/etc/app.pem': content => $tls['certificate'] }
  }
}`,
}, func(pass *analyzers.Pass) {
	for _, use := range flows.Of(pass).of(flow.Indexed) {
		how, related := source(use.Origin)
		reportUndef(pass, use, analyzers.Finding{
			Message: spelled(use) + " can be undef" + how + ", and then '" + use.Operation + "' fails the compile",
			Remedy:  "guard the use, or give the value a default", Related: related,
			Explains: analyzers.Explanation{AnyCode: true},
		})
	}
	eachFailure(pass, compiler.IndexedUndef, func(node *analyzers.Node, failure *compiler.Error) {
		pass.Report(analyzers.Finding{
			At: pass.At(failure.Pos), Node: node, Failure: failure,
			Message: "an undef value is indexed here, so the compile fails", Remedy: "guard the use, or read it with dig()",
		})
	})
}, flows, supply, TopScope)
