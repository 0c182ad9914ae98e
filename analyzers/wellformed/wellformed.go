// Package wellformed holds the syntax/ rules for code: files that Puppet cannot parse.
package wellformed

import "puppet-impact/analyzers"

// Checks are the rules of this package.
var Checks = []*analyzers.Check{manifest, epp, erb, ruby}
