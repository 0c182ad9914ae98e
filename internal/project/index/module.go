package index

import (
	"path"
	"strings"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/puppet/environment"
)

// ModuleOf returns the module that holds a path, and the path within it, or nil. Unlike the environment's method it also
// knows a folder of the repo that is a module only through a symlink, such as profile/ behind modules/profile.
func (ix *Index) ModuleOf(name string) (module *environment.Module, rest string) {
	if module, rest := ix.Env.ModuleOf(trace.Untracked, name); module != nil {
		return module, rest
	}
	for _, linked := range ix.linkedModules() {
		if rest, inside := files.Below(name, linked.Path); inside && name != linked.Path {
			return linked, rest
		}
	}
	return nil, ""
}

// findLinkedModules returns the modules that are symlinks to folders of the repo, each with the path of that folder.
func (ix *Index) findLinkedModules() (modules []*environment.Module) {
	for _, dir := range Filter(ix.Env.ModulePath(trace.Untracked), ix.IsOwn) {
		entries, _ := ix.Env.Tree.List(trace.Untracked, dir) // a folder of the module path need not exist
		for _, entry := range entries {
			if !entry.IsLink || !entry.IsDir || !environment.ValidModuleName(entry.Name) {
				continue
			}
			// A link to a folder above itself, as in a module's test fixtures, would make all of the repo one module.
			target, err := ix.Env.Tree.Resolve(trace.Untracked, path.Join(dir, entry.Name))
			if err == nil && ix.IsOwn(target) && !within(dir, target) {
				modules = append(modules, &environment.Module{Name: entry.Name, Path: target})
			}
		}
	}
	return modules
}

// withoutModuleLink returns the path that a file has in the repo, given one that may lead through a linked module.
func (ix *Index) withoutModuleLink(name string) string {
	for _, linked := range ix.linkedModules() {
		if module, rest := ix.Env.ModuleOf(trace.Untracked, name); module != nil && module.Name == linked.Name {
			return linked.File(rest)
		}
	}
	return name
}

// ModuleFolder returns the folder of its module that holds a file, such as "templates", or "" outside modules.
func (ix *Index) ModuleFolder(name string) string {
	module, rest := ix.ModuleOf(name)
	if folder, _, nested := strings.Cut(rest, "/"); module != nil && nested {
		return folder
	}
	return ""
}
