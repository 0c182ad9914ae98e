package project

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/puppet/inventory"
	"puppet-impact/internal/source/fleet"
	"puppet-impact/internal/source/gitfs"
)

// noEnvironment is the folder of the empty environment around modules that come without one.
const noEnvironment = ".no-environment"

// targetDir returns the nearest local folder that holds all of Options.Targets.
func (w *Workspace) targetDir() (string, error) {
	common := ""
	for _, given := range w.options.Targets {
		local := w.Local(given)
		info, err := os.Stat(local)
		if err != nil {
			return "", fmt.Errorf("there is nothing at %s; check the path", given)
		}
		if !info.IsDir() {
			local = filepath.Dir(local)
		}
		for common = cmp.Or(common, local); !holds(common, local) && common != filepath.Dir(common); {
			common = filepath.Dir(common)
		}
	}
	return localDir(common)
}

func holds(outer, inner string) bool {
	_, inside := relative(outer, inner)
	return inside
}

// surround makes a plain folder the repo: the user's own if it holds the environment or module around
// the target, so that paths are relative to where the user is, and otherwise that environment or module.
func (w *Workspace) surround(target string) {
	top := ""
	module := ""
	for dir := target; top == "" && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if snapshot := w.folder(dir).files; isEnvironment(snapshot, ".") {
			top = dir
		} else if module == "" && isModule(snapshot, ".") {
			module = dir
		}
	}
	if top = cmp.Or(top, module, target); !holds(w.Dir, top) {
		w.Dir = top
	}
	w.start, _ = relative(w.Dir, target)
}

func isModule(snapshot *gitfs.Snapshot, dir string) bool {
	has := func(name string) bool { return snapshot.Has(path.Join(dir, name)) }
	return !has("environment.conf") && (has("manifests/init.pp") || has("metadata.json") || !isEnvironment(snapshot, dir) &&
		(has("manifests") && !has("Puppetfile") && !has("hiera.yaml") || has("lib/puppet") || has("lib/facter")))
}

// placeTargets makes the module or the folder of modules that the targets are in part of the environment,
// which is an empty one if there is none.
func (w *Workspace) placeTargets(side *Side) {
	config := &side.config
	above := upwards(w.start)
	isModuleDir := func(dir string) bool { return isModule(side.files, dir) }
	found := w.foundEnvironment(side)
	if root := slices.Index(above, config.Root); found && root >= 0 {
		above = above[:root]
	}
	w.Top = w.start
	if i := slices.IndexFunc(above, isModuleDir); i >= 0 {
		config.Lone = &environment.Module{Name: w.moduleName(side, above[i]), Path: above[i]}
		w.Top = above[i]
	}
	if found {
		w.Top = config.Root
		if w.repo != nil || w.start == "." {
			w.Top = "."
		}
		return
	}
	config.Root = path.Join(w.Top, noEnvironment)
	config.Incomplete = true
	for _, name := range []string{".", "modules", "site-modules", "site"} {
		dir := path.Join(w.start, name)
		if config.Lone == nil && slices.ContainsFunc(subfolders(side.files, []string{dir}, nil), isModuleDir) {
			config.BaseModulePath = slices.Insert(config.BaseModulePath, 0, dir)
		}
	}
}

// foundEnvironment tells a root that was given or recognised from one that was only fallen back on.
func (w *Workspace) foundEnvironment(side *Side) bool {
	root := side.config.Root
	has := func(name string) bool { return side.files.Has(path.Join(root, name)) }
	return w.options.EnvironmentDir != "" || w.Settings.EnvironmentDir != "" || isEnvironment(side.files, root) ||
		!isModule(side.files, root) && (has("Puppetfile") || has("manifests") || has("hiera.yaml"))
}

// moduleName prefers the name in the metadata, since a clone's folder is often called something like
// puppet-nginx. In an environment it is the folder's name that counts.
func (w *Workspace) moduleName(side *Side, dir string) string {
	name := filepath.Base(filepath.Join(w.Dir, dir))
	var metadata environment.Metadata
	text, _ := fs.ReadFile(side.files, path.Join(dir, "metadata.json")) // a module need not have it
	if json.Unmarshal(text, &metadata) == nil && metadata.Name != "" && !w.foundEnvironment(side) {
		name = metadata.Name
	}
	return name[strings.LastIndexAny(name, "-/")+1:]
}

func (w *Workspace) hasEnvironment() bool { return path.Base(w.Head.config.Root) != noEnvironment }

// maxLoneModules bounds how many modules without an environment are compiled. A larger folder is a
// library, which a user wants to have read quickly.
const maxLoneModules = 20

// NodesFor returns the nodes to try the targets on. Where there is no environment to say what a made-up
// node runs, each such node is repeated for each of some modules, and has just its main class.
func (w *Workspace) NodesFor(ctx context.Context, standIns *fleet.Fleet, modules []string) (fleet.Source, error) {
	if !standIns.StandIn || w.hasEnvironment() || len(modules) == 0 {
		return standIns, nil
	}
	if len(modules) > maxLoneModules {
		w.note("ordering was not checked, since that compiles each module; name at most %d modules, or a control repo", maxLoneModules)
		return standIns, nil
	}
	var nodes []*inventory.Node
	for _, name := range standIns.Names() {
		node, err := standIns.Load(ctx, name)
		if err != nil {
			return nil, err
		}
		for _, module := range modules {
			withClass := *node
			withClass.Name = strings.ReplaceAll(module, "_", "-") + "." + name
			withClass.Classes = []inventory.Class{{Name: module}}
			nodes = append(nodes, &withClass)
		}
	}
	return fleet.FromNodes(nodes, "")
}

// Committed reports whether git tracks a path of the repo. Without git every file counts.
func (w *Workspace) Committed(name string) bool { return w.repo == nil || tracks(w.repo, name) }
