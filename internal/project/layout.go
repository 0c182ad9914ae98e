package project

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/source/gitfs"
)

// How far below the starting folder an environment is looked for, as in puppet/code/environments/production.
const searchDepth = 4

// findLayout settles the environment's folder, and maps the server's standard paths to the repo.
func (w *Workspace) findLayout(side *Side) error {
	root := w.Settings.EnvironmentDir
	if given := w.options.EnvironmentDir; given != "" {
		root = w.Path(given)
	}
	if root == "" {
		root = w.detectRoot(side)
	} else if side == w.Head && !side.files.Has(root) {
		return fmt.Errorf("%s has no folder %s; correct --environment-dir, or environment_dir in the settings", side.Name, root)
	}
	side.config.Root = root
	mount := func(from, to string) {
		side.access.Mounts = append(side.access.Mounts, files.Mount{From: from, To: to})
	}
	mount(path.Join(environment.ServerCodeDir, "environments", side.config.Name), root)
	// A repo with a folder of environments is the server's whole code directory.
	if environments := path.Dir(root); path.Base(environments) == "environments" {
		code := path.Dir(environments)
		mount(environment.ServerCodeDir, code)
		if shared := path.Join(code, "modules"); side.files.Has(shared) && len(w.Settings.BaseModulePath) == 0 {
			side.config.BaseModulePath = append(side.config.BaseModulePath, shared)
		}
	}
	w.findHiera(side)
	switch {
	case len(w.options.Targets) > 0:
		w.placeTargets(side)
	case w.isModuleRepo(side):
		// Its site keeps the data in a control repo.
		side.unreadData = side.config.GlobalHiera == ""
		w.placeTargets(side)
	}
	return nil
}

// isModuleRepo reports whether the repo is one module, as where a site keeps its roles and profiles apart.
func (w *Workspace) isModuleRepo(side *Side) bool {
	has := func(name string) bool { return side.files.Has(path.Join(side.config.Root, name)) }
	return has("metadata.json") && has("manifests") && !has("manifests/site.pp") && !has("modules") && !w.foundEnvironment(side)
}

// detectRoot returns the nearest environment at or above the starting folder, or else below it.
func (w *Workspace) detectRoot(side *Side) string {
	above := upwards(w.start)
	if i := slices.IndexFunc(above, func(dir string) bool { return isEnvironment(side.files, dir) }); i >= 0 {
		return above[i]
	}
	skipped := slices.Concat(testFolders, []string{"modules", "site-modules", "vendor", "node_modules"})
	for level, depth := []string{w.start}, 0; depth < searchDepth; depth++ {
		level = subfolders(side.files, level, skipped)
		found := slices.DeleteFunc(slices.Clone(level), func(dir string) bool { return !isEnvironment(side.files, dir) })
		if len(found) == 0 {
			continue
		}
		root := found[max(0, slices.IndexFunc(found, func(dir string) bool { return path.Base(dir) == side.config.Name }))]
		if len(found) > 1 && side == w.Head {
			w.note("of the environments in %s, only %s is compiled; choose another with --environment-dir", humanize.List(found, 5), root)
		}
		return root
	}
	for _, dir := range above {
		if side.files.Has(path.Join(dir, "Puppetfile")) || side.files.Has(path.Join(dir, "modules")) {
			return dir
		}
	}
	return w.start
}

// isEnvironment tells an environment from a module, which also has manifests and may have a hiera.yaml.
func isEnvironment(snapshot *gitfs.Snapshot, dir string) bool {
	has := func(name string) bool { return snapshot.Has(path.Join(dir, name)) }
	return has("environment.conf") || !has("manifests/init.pp") && !has("metadata.json") && path.Base(path.Dir(dir)) != "modules" &&
		(has("manifests/site.pp") || has("manifests") && (has("modules") || has("Puppetfile")))
}

var testFolders = []string{"spec", "test", "tests", "fixtures", "examples"}

// subfolders leaves out hidden ones, and those with a skipped name.
func subfolders(snapshot *gitfs.Snapshot, dirs, skipped []string) (found []string) {
	for _, dir := range dirs {
		// A folder that cannot be listed is reported by whatever needs to read it.
		entries, _ := fs.ReadDir(snapshot, dir)
		for _, entry := range entries {
			if name := entry.Name(); entry.IsDir() && !strings.HasPrefix(name, ".") && !slices.Contains(skipped, name) {
				found = append(found, path.Join(dir, name))
			}
		}
	}
	return found
}
