package reference

import (
	"path"
	"slices"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/puppet/names"
)

// filesIn returns the paths below one folder of a mention's module, relative to that folder.
func filesIn(pass *analyzers.Pass, m mention, folder string) []string {
	module := pass.Env.Module(trace.Untracked, m.module)
	if module == nil {
		return nil
	}
	names, _ := pass.Env.Tree.Walk(trace.Untracked, module.File(folder)) // without the folder there is nothing to suggest
	for i, name := range names {
		names[i] = strings.TrimPrefix(name, module.File(folder)+"/")
	}
	return names
}

// suggestName returns the likely spelling of a qualified name, or else where its file would be.
func suggestName(pass *analyzers.Pass, m mention, folder string) string {
	candidates := filesIn(pass, m, folder)
	for i, name := range candidates {
		candidates[i] = strings.ReplaceAll(strings.TrimSuffix(name, ".pp"), "/", "::")
	}
	_, rest, _ := strings.Cut(names.Canonical(m.name), "::")
	if near := humanize.Closest(rest, slices.Values(candidates)); near != "" {
		return "did you mean " + m.module + "::" + near + "?"
	}
	if m.module == "" {
		return "correct the name, or add the module that has it"
	}
	if rest == "" {
		rest = "init"
	}
	return "correct the name, or define it in " + path.Join(m.module, folder, strings.ReplaceAll(rest, "::", "/")) + ".pp"
}

func suggestFile(pass *analyzers.Pass, m mention, folders ...string) string {
	if short, isURL := strings.CutPrefix(m.name, modulesMount); isURL && m.sort == template {
		return "a function takes no puppet: URL; write " + short
	}
	_, rest, _ := strings.Cut(strings.TrimPrefix(m.name, modulesMount), "/")
	for _, folder := range folders {
		names := filesIn(pass, m, folder)
		if near := humanize.Closest(rest, slices.Values(names)); near != "" {
			return "did you mean " + strings.TrimSuffix(m.name, rest) + near + "?"
		}
	}
	return "correct the name, or add the file to the module " + m.module
}
