package reference

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/syntax"
)

// This file finds the definitions that exist, or may exist, where Puppet does not load them from here.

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
	for _, dir := range repo.Env.ModulePath(trace.Untracked) {
		if home := path.Join(dir, m.module); home != visible.Path && repo.Env.Tree.IsFile(trace.Untracked, path.Join(home, manifestOf(m.name))) {
			return home
		}
	}
	return ""
}

// isWithheld reports whether the manifest of a class or a define is kept out of the repo, so that the server may have it:
// a .gitignore names it, or a sample such as list-example.pp stands in its place.
func isWithheld(repo *analyzers.Repo, m mention) bool {
	module := repo.Env.Module(trace.Untracked, m.module)
	if module == nil || m.sort != class && m.sort != resourceType {
		return false
	}
	file := module.File(manifestOf(m.name))
	isItsSample := func(name string) bool {
		rest, ok := strings.CutPrefix(name, strings.TrimSuffix(file, ".pp"))
		return ok && strings.IndexAny(rest, "-.") == 0 && index.IsSample(rest)
	}
	return repo.Env.Tree.Withheld(trace.Untracked, file) || slices.ContainsFunc(repo.FilesBelow(module.File("manifests")), isItsSample)
}

// manifestOf returns the path within its module of the file that Puppet loads for a class or a define.
func manifestOf(name string) string {
	_, rest, _ := strings.Cut(name, "::")
	return "manifests/" + cmp.Or(strings.ReplaceAll(rest, "::", "/"), "init") + ".pp"
}

// refusedFileTest returns a test of whether a class or a define is written in a manifest that Puppet refuses. That is then the
// cause, and syntax/manifest reports it.
func refusedFileTest(repo *analyzers.Repo) func(mention) bool {
	definedIn := analyzers.Search(repo, repo.ManifestPaths, func(files []string) map[string]bool { return namesInRefused(repo, files) })
	return func(m mention) bool {
		return (m.sort == class || m.sort == resourceType) && !repo.Env.Lacks(trace.Untracked, m.module) && definedIn(m.name)[m.name]
	}
}

// namesInRefused returns the words that follow "class" or "define" in those of some manifests that Puppet refuses.
func namesInRefused(repo *analyzers.Repo, files []string) map[string]bool {
	names := map[string]bool{}
	for _, s := range repo.Sources(files) {
		if s.File != nil && (s.Module == nil || syntax.CheckLocation(s.File, s.Module.Name, s.InModule) == nil) {
			continue
		}
		previous := ""
		for _, word := range analyzers.Words(repo.LowerText(s.Path)) {
			if previous == "class" || previous == "define" {
				names[word] = true
			}
			previous = word
		}
	}
	return names
}

// miscasedManifest returns the file that would define a name if the file system ignored case, as that of a Mac does, or "".
func miscasedManifest(repo *analyzers.Repo, m mention) string {
	module := repo.Env.Module(trace.Untracked, m.module)
	if module == nil || m.sort != class && m.sort != resourceType {
		return ""
	}
	wanted := module.File(manifestOf(m.name))
	for _, file := range repo.FilesBelow(module.File("manifests")) {
		if file != wanted && strings.EqualFold(file, wanted) {
			return file
		}
	}
	return ""
}
