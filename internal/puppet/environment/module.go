package environment

import (
	"errors"
	"io/fs"
	"path"
	"slices"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
)

// Module is a module on the module path. An Environment has one *Module for each name.
type Module struct {
	Name string
	// Path is the module's folder, as the module path spells it.
	Path string
	// Hidden marks a folder of the module path that is no module. Only Homes returns one.
	Hidden bool
}

// File returns the path of something in the module, such as File("manifests", "init.pp").
func (m *Module) File(elements ...string) string { return path.Join(m.Path, path.Join(elements...)) }

// ValidModuleName reports whether Puppet takes a folder of this name for a module.
func ValidModuleName(name string) bool {
	for i, c := range []byte(name) {
		isLetter := 'a' <= c && c <= 'z'
		if !isLetter && (i == 0 || c != '_' && (c < '0' || c > '9')) {
			return false
		}
	}
	return name != ""
}

// Module returns the first module of that name on the module path, or nil. One with a MetadataFault is
// absent, and still hides the later ones.
func (e *Environment) Module(reads *trace.Set, name string) *Module {
	return e.byName.Get(reads, name, func(reads *trace.Set) *Module {
		if !ValidModuleName(name) {
			return nil
		}
		if e.Lone != nil && e.Lone.Name == name {
			return e.Lone
		}
		for _, dir := range e.ModulePath(reads) {
			if folder := path.Join(dir, name); e.Tree.IsDir(reads, folder) && e.readable(reads, folder) {
				if module := (&Module{Name: name, Path: folder}); e.MetadataFault(reads, module) == "" {
					return module
				}
				break
			}
		}
		return nil
	})
}

// Modules returns all modules in the order of the module path, and by name within a folder of it.
// The caller must not change the result.
func (e *Environment) Modules(reads *trace.Set) []*Module {
	return e.modules.Get(reads, struct{}{}, func(reads *trace.Set) (modules []*Module) {
		seen := map[string]bool{}
		if e.Lone != nil {
			seen[e.Lone.Name] = true
			modules = append(modules, e.Lone)
		}
		for _, dir := range e.ModulePath(reads) {
			entries, _ := e.Tree.List(reads, dir)
			for _, entry := range entries {
				if module := e.Module(reads, entry.Name); module != nil && module.Path == path.Join(dir, entry.Name) && !seen[entry.Name] {
					seen[entry.Name] = true
					modules = append(modules, module)
				}
			}
		}
		return modules
	})
}

// Lacks reports whether the server may have a module that this machine does not: one of Config.Absent,
// or one whose place on the module path cannot be read here. What is missing from such a module is
// unknown, while anything else that is missing is an error on the server too.
func (e *Environment) Lacks(reads *trace.Set, module string) bool {
	if e.Module(reads, module) != nil || !ValidModuleName(module) {
		return false
	}
	return e.Incomplete || slices.Contains(e.Absent, module) ||
		slices.ContainsFunc(e.ModulePath(reads), func(dir string) bool { return !e.readable(reads, path.Join(dir, module)) })
}

// LacksAny reports whether Lacks holds for some module, which may then be the home of a function or
// type whose name does not say where it is from.
func (e *Environment) LacksAny(reads *trace.Set) bool {
	return e.Incomplete || len(e.Absent) > 0 || len(e.Unreachable(reads)) > 0
}

// Unreachable returns the folders of the module path that the server may have but that cannot be read here.
func (e *Environment) Unreachable(reads *trace.Set) (dirs []string) {
	for _, dir := range e.ModulePath(reads) {
		if !e.readable(reads, dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// ModuleOf returns the name of the module folder that holds a path, and the path within it. The file
// need not exist, and the module may be hidden by an earlier one of the same name.
func (e *Environment) ModuleOf(reads *trace.Set, name string) (module *Module, rest string) {
	if e.Lone != nil {
		if rest, inside := files.Below(name, e.Lone.Path); inside {
			return e.Lone, rest
		}
	}
	for _, dir := range e.ModulePath(reads) {
		below, inside := files.Below(name, dir)
		first, rest := splitFirst(below)
		if inside && rest != "" && ValidModuleName(first) {
			return &Module{Name: first, Path: path.Join(dir, first)}, rest
		}
	}
	return nil, ""
}

// FindPlugin returns the first file of a name such as "lib/puppet/type/x.rb" in the environment or a
// module, or "".
func (e *Environment) FindPlugin(reads *trace.Set, name string) string {
	return e.plugins.Get(reads, name, func(reads *trace.Set) string {
		for _, module := range e.Homes(reads, path.Dir(name)) {
			if file := module.File(name); e.Tree.IsFileOnce(reads, file) {
				return file
			}
		}
		return ""
	})
}

// Homes returns the modules that have a folder such as "lib/puppet/type", after the environment itself,
// which is a module without a name. Few have any one folder, so this keeps searches and their traces short.
func (e *Environment) Homes(reads *trace.Set, folder string) []*Module {
	return e.homes.Get(reads, folder, func(reads *trace.Set) []*Module {
		candidates := []*Module{{Path: e.Path(".")}}
		if parent := path.Dir(folder); parent == folder || parent == "." {
			candidates = slices.Concat(candidates, e.Modules(reads), e.hidden(reads))
		} else {
			candidates = slices.Clone(e.Homes(reads, parent))
		}
		return slices.DeleteFunc(candidates, func(m *Module) bool { return !e.Tree.IsDir(reads, m.File(folder)) })
	})
}

// hidden returns the folders of the module path that an earlier module hides, or whose name no module may have.
// Puppet still loads legacy functions, types and providers from them. A further copy of what r10k
// installs is left out, since that is this machine's and not the server's.
func (e *Environment) hidden(reads *trace.Set) (folders []*Module) {
	for _, dir := range e.ModulePath(reads) {
		entries, _ := e.Tree.List(reads, dir)
		for _, entry := range entries {
			folder := path.Join(dir, entry.Name)
			visible := e.Module(reads, entry.Name)
			if entry.IsDir && entry.Name[0] != '.' && (visible == nil || visible.Path != folder && !slices.Contains(e.Installed, visible.Path)) {
				folders = append(folders, &Module{Name: entry.Name, Path: folder, Hidden: true})
			}
		}
	}
	return folders
}

// readable reports whether one can tell what is in a folder, as one can of a folder that does not exist.
// It asks for one name, since a listing would put every new entry into the trace.
func (e *Environment) readable(reads *trace.Set, dir string) bool {
	_, err := e.Tree.Stat(reads, path.Join(dir, "manifests"))
	return err == nil || errors.Is(err, fs.ErrNotExist)
}
