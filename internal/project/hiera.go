package project

import (
	"path"
	"slices"
	"strings"

	"puppet-impact/hierasim"
	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
)

// The names that sites give the folder of their data.
var dataFolders = []string{"hieradata", "hiera", "data"}

// How far down a server's hiera.yaml is looked for, as in site/profile/files/puppet/hiera.yaml.
const hieraDepth = 6

// findHiera looks for the server's hiera.yaml in a repo whose environment has data and no hierarchy,
// and maps the datadir of a layer if that leads nowhere here.
func (w *Workspace) findHiera(side *Side) {
	root := side.config.Root
	if side.config.GlobalHiera != "" {
		w.mapDatadir(side, side.config.GlobalHiera, hierasim.GlobalLayer)
		return
	}
	hasData := slices.ContainsFunc(dataFolders, func(name string) bool { return side.files.Has(path.Join(root, name)) })
	if !hasData {
		return
	}
	if own := path.Join(root, hierasim.ConfigName); side.files.Has(own) {
		w.guessDatadir(side, own)
		return
	}
	for _, name := range w.hieraCandidates(side) {
		if w.mapDatadir(side, name, hierasim.GlobalLayer) {
			side.config.GlobalHiera = name
			side.guessedHiera = true
			if side == w.Head {
				w.note("%s is taken for the server's global hiera.yaml; no level is lowered until global_hiera in the settings confirms or corrects that", name)
			}
			return
		}
	}
	side.unreadData = true
	if side == w.Head {
		w.note("there is data, but no hiera.yaml that reads it; name the server's with --global-hiera")
	}
}

// dataIsUnread reports whether lookups fail only for want of the server's hiera.yaml. With real facts, and
// where the change removes the hierarchy, a failed lookup is the answer.
func (w *Workspace) dataIsUnread() bool {
	return w.options.Facts == "" && w.Settings.Facts == "" && w.options.PuppetDB == nil &&
		!slices.ContainsFunc(w.sides(), func(side *Side) bool { return !side.unreadData })
}

// guessDatadir is for an environment's own hiera.yaml that names the repo's data by a path of the server.
func (w *Workspace) guessDatadir(side *Side, name string) {
	w.mapDatadir(side, name, hierasim.EnvironmentLayer)
	if mount := side.GuessedMount; mount.From != "" {
		side.guessedHiera = true
		if side == w.Head {
			w.note("the datadir %s is taken for %s; no level is lowered until path_map in the settings confirms or corrects that", mount.From, mount.To)
		}
	}
}

// hieraCandidates returns the hiera.yaml files that are neither a module's own nor for tests, nearest first.
func (w *Workspace) hieraCandidates(side *Side) (found []string) {
	skipped := slices.Concat(testFolders, []string{"lib", "manifests", "templates", "vendor", "node_modules"})
	for level, depth := []string{"."}, 0; depth < hieraDepth; level, depth = subfolders(side.files, level, skipped), depth+1 {
		for _, dir := range level {
			has := func(name string) bool { return side.files.Has(path.Join(dir, name)) }
			if has(hierasim.ConfigName) && !has("manifests") && !has("metadata.json") && !strings.Contains(dir, "vagrant") && !strings.Contains(dir, "docker") {
				found = append(found, path.Join(dir, hierasim.ConfigName))
			}
		}
	}
	return found
}

// mapDatadir reports whether a hiera.yaml has its data in the repo. A server has the file, and
// often the data, somewhere else than the repo does, so the shortest datadir that ends in the name of one
// of the environment's data folders is taken for that folder. Longer ones tend to be private data.
func (w *Workspace) mapDatadir(side *Side, name string, layer hierasim.Layer) bool {
	tree := w.environmentOf(side).Tree
	datadirs := datadirsOf(tree, name, layer, side.config.Name)
	if slices.ContainsFunc(datadirs, func(dir string) bool { return tree.IsDir(trace.Untracked, dir) }) {
		return true
	}
	slices.SortStableFunc(datadirs, func(a, b string) int { return len(a) - len(b) })
	for _, dir := range datadirs {
		local := path.Join(side.config.Root, path.Base(dir))
		// The environment's own file finds a relative datadir, and one in the deployed environment, without help.
		if layer == hierasim.EnvironmentLayer && (files.InRepo(dir) || strings.Contains(dir, "/environments/")) {
			continue
		}
		if slices.Contains(dataFolders, path.Base(dir)) && tree.IsDir(trace.Untracked, local) {
			side.GuessedMount = files.Mount{From: dir, To: local}
			side.access.Mounts = append(side.access.Mounts, side.GuessedMount)
			return true
		}
	}
	return false
}

// datadirsOf returns nothing for a configuration that does not load, which compiling reports.
func datadirsOf(tree *files.Tree, name string, layer hierasim.Layer, environment string) (dirs []string) {
	blob, err := tree.Read(trace.Untracked, trace.Document, name)
	if err != nil {
		return nil
	}
	config, err := hierasim.ParseConfig(name, blob.Text, layer)
	if err != nil {
		return nil
	}
	for _, level := range config.Levels {
		dir := hierasim.InEnvironment(level.Datadir.Text, environment)
		if files.InRepo(dir) {
			dir = path.Join(path.Dir(name), dir)
		}
		if level.Datadir.Text != "" && !strings.Contains(dir, "%{") {
			dirs = append(dirs, path.Clean(dir))
		}
	}
	return dirs
}

// dataPaths returns the paths of a side's hierarchies, as far as they can be followed before any variable.
func dataPaths(side *Side) (paths []string) {
	for _, layer := range []hierasim.Layer{hierasim.GlobalLayer, hierasim.EnvironmentLayer} {
		for _, template := range side.Compiler.Data().Paths(layer) {
			fixed, varying, varies := strings.Cut(hierasim.InEnvironment(template, side.config.Name), "%{")
			dir, file := path.Split(fixed)
			if varies {
				resolved, _ := side.Environment.Tree.Resolve(trace.Untracked, path.Clean(dir))
				fixed = path.Join(resolved, file+"%{"+varying)
			}
			paths = append(paths, fixed)
		}
	}
	return paths
}
