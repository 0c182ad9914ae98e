package analyzers

import "strings"

// ComesWithEnterprise reports whether Puppet Enterprise installs a module on its servers, where no Puppetfile lists it.
func ComesWithEnterprise(module string) bool {
	return module == "puppet_enterprise" || strings.HasPrefix(module, "pe_") || module == "enterprise_tasks" || module == "puppet_metrics_collector"
}
