package undef

import (
	"puppet-impact/analyzers"
	"puppet-impact/analyzers/undef/flow"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/rules"
)

var maybeUnset = analyzers.New(analyzers.Doc{
	ID:       "undef/maybe-unset",
	Severity: rules.Warning,
	Summary:  "A variable is set on only some of the paths that read it",
	Why: `The code works until a node or a parameter takes the other path: a new operating system, a switch turned off.
Puppet 8 then fails the compile, and Puppet 7 goes on with undef. Set the variable in every branch, or end the others
with fail(). The finding is an error where a node is seen to fail.`,
	Quiet: `A read under the same conditions as the assignment, however they are written; a case that covers its subject's
Enum or Boolean; a read under a test of other facts, which may imply the first.`,
	Bad: `
case $facts['os']['family'] {
  'Debian': { $editor = 'vim-nox' }
  'RedHat': { $editor = 'vim-enhanced' }
}
package { $editor: ensure => installed }`,
	Good: `
case $facts['os']['family'] {
  'Debian': { $editor = 'vim-nox' }
  'RedHat': { $editor = 'vim-enhanced' }
  default:  { fail('Unsupported operating system') }
}
package { $editor: ensure => installed }`,
}, func(pass *analyzers.Pass) {
	pass.AfterNodes(func() {
		for _, use := range flows.Of(pass).of(flow.Unset) {
			// A branch may only be overriding a fact or a variable of the top scope.
			shadows := use.Owner != "" && TopScope.Of(pass).MayHave(use.Name)
			if shadows || crossesGuard(pass, use) {
				continue
			}
			effect := consequence(pass)
			if use.ERB != nil {
				effect = "the template gets nil"
				if !leavesHole(use, true) {
					continue
				}
			}
			pass.Report(analyzers.Finding{
				At: use.At, Key: use.Name, Group: use.Cause, Explains: analyzers.Explanation{Code: compiler.UnknownVariable},
				Message: spelled(use) + " is not set on every path to here, and on the others " + effect,
				Remedy:  "set it in every branch, or end the others with fail()",
				Related: use.Origin.At().Related("it is set here"),
			})
		}
	})
}, flows, TopScope, supply)
