package analyzers

import (
	"path"
	"slices"
	"strings"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/project/puppetfile"
)

// IsInstalledOtherwise reports whether the server may have a module that the environment's Puppetfile does not list:
// because Puppet Enterprise brings it, because it is a submodule, lies off the module path or is kept out of git, or
// because another Puppetfile of the repo lists it.
func (r *Repo) IsInstalledOtherwise(module string) bool {
	if module == "puppet_enterprise" || strings.HasPrefix(module, "pe_") || module == "enterprise_tasks" {
		return true
	}
	if r.Env.Module(trace.Untracked, module) != nil {
		return !r.HasModule(module)
	}
	if r.isOffModulePath(module) || r.isKeptOutOfGit(module) {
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

// UsesLibrarian reports whether librarian-puppet installs the modules, and not r10k: it has written its lock, or the
// scripts and documents beside the Puppetfile name only it.
func (r *Repo) UsesLibrarian() bool {
	listing := r.Env.PuppetfilePath()
	if r.Env.Tree.IsFile(trace.Untracked, listing+".lock") {
		return true
	}
	beside := index.Filter(r.AllFiles(), func(name string) bool { return path.Dir(name) == path.Dir(listing) })
	return len(r.FilesWith(beside, "librarian-puppet")) > 0 && len(r.FilesWith(beside, "r10k")) == 0
}

// isOffModulePath reports whether the repo has a module in a folder that only the server's own settings can name.
func (r *Repo) isOffModulePath(module string) bool {
	return slices.ContainsFunc(r.AllFiles(), func(name string) bool {
		return strings.Contains(name, module+"/manifests/") && strings.Contains("/"+name, "/"+module+"/manifests/")
	})
}

// isKeptOutOfGit reports whether a .gitignore makes room for a module. A rule for all modules is there for those of the
// Puppetfile, if there is one.
func (r *Repo) isKeptOutOfGit(module string) bool {
	hasPuppetfile := r.Env.Tree.IsFile(trace.Untracked, r.Env.PuppetfilePath())
	return slices.ContainsFunc(r.Env.ModulePath(trace.Untracked), func(dir string) bool {
		isIgnored := func(name string) bool {
			return r.Env.Tree.Ignored(trace.Untracked, path.Join(dir, name, "manifests/init.pp"))
		}
		return isIgnored(module) && (!hasPuppetfile || !isIgnored("any_other_module"))
	})
}

// HasModule reports whether a module's content is available. An empty folder is none: git keeps no empty folders, so that is
// a submodule which was not checked out.
func (r *Repo) HasModule(name string) bool {
	module := r.Env.Module(trace.Untracked, name)
	if module == nil {
		return false
	}
	entries, err := r.Env.Tree.List(trace.Untracked, module.Path)
	return err != nil || len(entries) > 0
}
