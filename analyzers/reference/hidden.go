package reference

import (
	"path"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/internal/base/trace"
)

// isHidden reports whether a file lies in a module that an earlier one of the same name hides. Puppet never loads it, and the
// names in it are meant for its own module.
func isHidden(repo *analyzers.Repo, source *analyzers.Source) bool {
	if source.Module == nil {
		return false
	}
	visible := repo.Env.Module(trace.Untracked, source.Module.Name)
	if visible == nil || visible.Path == source.Module.Path {
		return false
	}
	resolved, err := repo.Env.Tree.Resolve(trace.Untracked, visible.Path)
	return err == nil && resolved != source.Module.Path
}

// hiddenHome returns the folder of a hidden module that has the manifest for a name, or "".
func hiddenHome(repo *analyzers.Repo, m mention) string {
	visible := repo.Env.Module(trace.Untracked, m.module)
	if visible == nil || m.sort != class && m.sort != resourceType {
		return ""
	}
	file := "init.pp"
	if _, rest, qualified := strings.Cut(m.name, "::"); qualified {
		file = strings.ReplaceAll(rest, "::", "/") + ".pp"
	}
	for _, dir := range repo.Env.ModulePath(trace.Untracked) {
		if home := path.Join(dir, m.module); home != visible.Path && repo.Env.Tree.IsFile(trace.Untracked, path.Join(home, "manifests", file)) {
			return home
		}
	}
	return ""
}
