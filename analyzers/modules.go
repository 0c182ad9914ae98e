package analyzers

import (
	"strings"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/project/puppetfile"
)

// IsInstalledOtherwise reports whether the server may have a module that the environment's Puppetfile does not list:
// because Puppet Enterprise brings it, or because another Puppetfile of the repo does, such as one for a kind of machine.
func (r *Repo) IsInstalledOtherwise(module string) bool {
	if module == "puppet_enterprise" || strings.HasPrefix(module, "pe_") || module == "enterprise_tasks" {
		return true
	}
	for _, name := range index.Filter(r.AllFiles(), func(name string) bool { return strings.Contains(name, "Puppetfile") }) {
		if name == r.Env.PuppetfilePath() || r.ModuleFolder(name) != "" {
			continue
		}
		// A fragment that cannot be run by itself is searched as text.
		listed, err := puppetfile.Parser.Load(r.Env.Tree, trace.Untracked, name)
		if err == nil && listed.Module(module) != nil || err != nil && strings.Contains(r.Text(name), module) {
			return true
		}
	}
	return false
}
