package layout

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/source/gitfs"
)

// noEnvironment is the folder of the empty environment around modules that come without one.
const noEnvironment = ".no-environment"

// Around returns the local folder of the environment or else the module that holds a local folder, or
// that folder itself if there is neither.
func Around(local string) string {
	module := ""
	for dir := local; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		snapshot := gitfs.Folder(dir)
		if IsEnvironment(snapshot, ".") {
			return dir
		}
		if module == "" && isModule(snapshot, ".") {
			module = dir
		}
	}
	return cmp.Or(module, local)
}

func isModule(snapshot *gitfs.Snapshot, dir string) bool {
	has := func(name string) bool { return snapshot.Has(path.Join(dir, name)) }
	switch {
	case IsEnvironment(snapshot, dir):
		return false
	case has("manifests/init.pp") || has("metadata.json") || has("lib/puppet") || has("lib/facter"):
		return true
	}
	return has("manifests") && !has("Puppetfile") && !has("hiera.yaml")
}

// isModuleRepo reports whether the repo is one module, as where a site keeps its roles and profiles apart.
func (f *finder) isModuleRepo() bool {
	has := func(name string) bool { return f.has(f.Config.Root, name) }
	return (has("metadata.json") || has("manifests/init.pp")) && has("manifests") && !has("manifests/site.pp") && !has("modules") && !f.foundEnvironment()
}

// foundEnvironment tells a root that was given or recognised from one that was only fallen back on.
func (f *finder) foundEnvironment() bool {
	root := f.Config.Root
	if f.request.Config.Root != "" || IsEnvironment(f.files, root) {
		return true
	}
	return !isModule(f.files, root) && (f.has(root, "Puppetfile") || f.has(root, "manifests") || f.has(root, "hiera.yaml"))
}

// placeModules makes the module or the folder of modules around the starting folder part of the
// environment, which is an empty one if there is none.
func (f *finder) placeModules() {
	start := f.request.Start
	above := upwards(start)
	isModuleDir := func(dir string) bool { return isModule(f.files, dir) }
	found := f.foundEnvironment()
	if root := slices.Index(above, f.Config.Root); found && root >= 0 {
		above = above[:root]
	}
	f.Top = start
	if i := slices.IndexFunc(above, isModuleDir); i >= 0 {
		f.Config.Lone = &environment.Module{Name: f.moduleName(above[i]), Path: above[i]}
		f.Top = above[i]
	}
	if found {
		f.Top = f.Config.Root
		if f.request.InGit || start == "." {
			f.Top = "."
		}
		f.findStrayModules()
		return
	}
	f.Config.Root = path.Join(f.Top, noEnvironment)
	f.Config.Incomplete = true
	for _, name := range []string{".", "modules", "site-modules", "site"} {
		dir := path.Join(start, name)
		if f.Config.Lone == nil && slices.ContainsFunc(subfolders(f.files, []string{dir}, nil), isModuleDir) {
			f.Config.BaseModulePath = slices.Insert(f.Config.BaseModulePath, 0, dir)
		}
	}
}

// moduleName prefers the name in the metadata, since a clone's folder is often called something like
// puppet-nginx. In an environment it is the folder's name that counts.
func (f *finder) moduleName(dir string) string {
	name := filepath.Base(filepath.Join(f.request.Dir, dir))
	var metadata struct {
		Name string `json:"name"`
	}
	text, _ := fs.ReadFile(f.files, path.Join(dir, "metadata.json")) // a module need not have it
	if json.Unmarshal(text, &metadata) == nil && metadata.Name != "" && !f.foundEnvironment() {
		name = metadata.Name
	}
	return name[strings.LastIndexAny(name, "-/")+1:]
}

// findStrayModules adds the folders of modules that the environment's module path does not reach here. A
// server finds them through its puppet.conf, or by an absolute path in environment.conf.
func (f *finder) findStrayModules() {
	env := f.environment()
	hadConf := f.request.Base != nil && f.request.Base.hasConf
	if f.request.ModulePathStated || hadConf && !f.hasConf {
		return
	}
	onPath := env.ModulePath(trace.Untracked)
	isStray := func(dir string) bool { return !slices.Contains(onPath, dir) && f.holdsModules(dir) }
	if f.hasConf {
		f.mapModuleFolders(env.Unreachable(trace.Untracked), isStray)
		return
	}
	root := f.Config.Root
	var stray, spelled []string
	for _, dir := range append([]string{root}, subfolders(f.files, []string{root}, testFolders)...) {
		name := path.Base(dir)
		isUsual := dir == root || strings.Contains(name, "module") || slices.Contains([]string{"site", "dist", "services", "vendor", "profiles", "roles"}, name)
		if isUsual && !isForTesting(dir) && isStray(dir) {
			stray = append(stray, dir)
			spelled = append(spelled, f.spell(dir))
		}
	}
	if len(stray) == 0 {
		return
	}
	// The setting replaces the default of a code directory, so it has to list that too.
	for _, dir := range f.Config.BaseModulePath[len(f.request.Config.BaseModulePath):] {
		spelled = slices.Insert(spelled, 0, f.spell(dir))
	}
	f.Config.BaseModulePath = append(f.Config.BaseModulePath, stray...)
	f.Guesses = append(f.Guesses, Guess{
		What:    fmt.Sprintf("the modules in %s are taken to be on the server's module path", humanize.List(stray, 5)),
		Setting: value.Setting{Key: "basemodulepath", Value: "[" + strings.Join(spelled, ", ") + "]"},
	})
}

// mapModuleFolders takes each absolute folder of the module path for the repo's folder of the same name,
// unless the module path has that already.
func (f *finder) mapModuleFolders(unreachable []string, isStray func(dir string) bool) {
	unreachable = slices.Clone(unreachable)
	slices.SortStableFunc(unreachable, func(a, b string) int { return len(a) - len(b) })
	var mapped []string
	for _, dir := range unreachable {
		local := f.nearestFolder(path.Base(dir))
		if !path.IsAbs(dir) || local == "" || slices.Contains(mapped, local) || !isStray(local) {
			continue
		}
		mapped = append(mapped, local)
		f.mount(dir, local)
		f.Guesses = append(f.Guesses, Guess{
			What:    fmt.Sprintf("the module folder %s is taken for %s", dir, local),
			Setting: value.Setting{Section: "path_map", Key: dir, Value: f.spell(local)},
		})
	}
}

func (f *finder) holdsModules(dir string) bool {
	return slices.ContainsFunc(subfolders(f.files, []string{dir}, testFolders), func(module string) bool {
		return environment.ValidModuleName(path.Base(module)) && f.has(module, "manifests") && !IsEnvironment(f.files, module) && !isForTesting(module)
	})
}
