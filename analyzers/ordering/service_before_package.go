package ordering

import (
	"puppet-impact/analyzers"
	"puppet-impact/internal/catalog/expectorder"
	"puppet-impact/internal/catalog/graph"
	"puppet-impact/rules"
)

var serviceBeforePackage = analyzers.New(analyzers.Doc{
	ID:       "ordering/service-before-package",
	Severity: rules.Warning,
	Summary:  "A service is not ordered after its package",
	Why: `On a new machine the service cannot start before its package is installed, so the first run fails and
only the second works. A service belongs to a package if they share a name, if they are known to go together, or
if they are in the service and install classes of one module.`,
	Quiet: "A service that is stopped, and a package that is removed, rightly go the other way round.",
	Bad: `
service { 'memcached': ensure => running }
package { 'memcached': }`,
	Good: `
service { 'memcached': ensure => running, require => Package['memcached'] }
package { 'memcached': }`,
}, func(pass *analyzers.Pass) {
	eachTie(pass, expectorder.PackageService, func(node *analyzers.Node, _ *graph.Graph, tie expectorder.Tie) {
		if finding, ok := unordered(pass, node, tie, "it may be started before it is installed"); ok {
			pass.Report(finding)
		}
	})
})
