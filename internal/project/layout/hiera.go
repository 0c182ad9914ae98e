package layout

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"puppet-impact/hierasim"
	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/environment"
)

// dataFolders are the names that sites give the folder of their Hiera data.
var dataFolders = []string{"hieradata", "hiera", "data", "hiera-data", "hiera_data"}

// configDirs are the folders below which servers keep their environments.
var configDirs = []string{"/etc/puppet", "/etc/puppet/code", "/etc/puppetlabs/puppet", "/etc/puppetlabs/code"}

// How far down a server's hiera.yaml is looked for, as in site/profile/files/puppet/hiera/production.yaml.
const hieraDepth = 6

// findHiera looks for the server's hiera.yaml in a repo whose environment has data and no hierarchy,
// and maps the datadir of a layer if that leads nowhere here.
func (f *finder) findHiera() {
	own := path.Join(f.Config.Root, hierasim.ConfigName)
	config, err := f.readHiera(own, hierasim.EnvironmentLayer)
	// A file that does not load is the environment's too, and compiling reports it.
	f.hasHierarchy = f.has(own) && (err != nil || config.Version > 3)
	switch {
	case f.Config.GlobalHiera != "":
		f.mapDatadir(f.Config.GlobalHiera, hierasim.GlobalLayer)
	case !f.hasData():
	case f.hasHierarchy:
		f.mapDatadir(own, hierasim.EnvironmentLayer)
	case f.request.Base != nil && f.request.Base.hasHierarchy:
	default:
		f.guessGlobalHiera(own)
	}
	f.Datadirs = f.resolvedDatadirs(own, hierasim.EnvironmentLayer)
	if f.Config.GlobalHiera != "" {
		f.Datadirs = append(f.Datadirs, f.resolvedDatadirs(f.Config.GlobalHiera, hierasim.GlobalLayer)...)
	}
}

// resolvedDatadirs returns the folders that a layer's datadirs lead to, through the mapped paths.
func (f *finder) resolvedDatadirs(name string, layer hierasim.Layer) []string {
	tree := f.environment().Tree
	dirs := f.datadirsOf(name, layer)
	for i, dir := range dirs {
		if resolved, _ := tree.Resolve(trace.Untracked, dir); resolved != "" {
			dirs[i] = resolved
		}
	}
	return dirs
}

// isEnvironmentData reports whether the environment's own hierarchy reads a folder.
func (f *finder) isEnvironmentData(dir string) bool {
	return f.hasHierarchy && slices.Contains(f.resolvedDatadirs(path.Join(f.Config.Root, hierasim.ConfigName), hierasim.EnvironmentLayer), dir)
}

// hasData reports whether there is a folder of data in the environment or above it.
func (f *finder) hasData() bool {
	return slices.ContainsFunc(dataFolders, func(name string) bool { return f.nearestFolder(name) != "" })
}

// nearestFolder returns the folder of that name in the environment or nearest above it, or "".
func (f *finder) nearestFolder(name string) string {
	for _, dir := range upwards(f.Config.Root) {
		if f.has(dir, name) {
			return path.Join(dir, name)
		}
	}
	return ""
}

// guessGlobalHiera tries own first: a file of version 3 in the environment can only be the global one.
func (f *finder) guessGlobalHiera(own string) {
	likely := []string{own}
	if base := f.request.Base; base != nil && base.Config.GlobalHiera != "" {
		likely = append(likely, base.Config.GlobalHiera)
	}
	if !slices.ContainsFunc(likely, f.tryGlobalHiera) && !slices.ContainsFunc(f.hieraCandidates(), f.tryGlobalHiera) {
		f.UnreadData = !f.has(own)
	}
}

// tryGlobalHiera takes a file for the global hiera.yaml if its data is in the repo.
func (f *finder) tryGlobalHiera(name string) bool {
	before := len(f.Guesses)
	if !f.mapDatadir(name, hierasim.GlobalLayer) {
		return false
	}
	f.Config.GlobalHiera = name
	f.Guesses = slices.Insert(f.Guesses, before, Guess{
		What:    name + " is taken for the server's global hiera.yaml",
		Setting: value.Setting{Key: "global_hiera", Value: f.spell(name)},
	})
	return true
}

// hieraCandidates returns the files that may be the server's hiera.yaml, the most likely first.
func (f *finder) hieraCandidates() (found []string) {
	skipped := slices.Concat(testFolders, []string{"lib", "manifests", "templates", "vendor", "node_modules"})
	dirs := []string{"."}
	for range hieraDepth {
		var next []string
		for _, dir := range dirs {
			switch {
			case isForTesting(dir):
				// Where a repo has no other, a test machine's file is the best picture of the server's, unless it
				// has data of its own.
				found = append(found, slices.DeleteFunc(f.hieraFilesIn(dir), f.hasTestData)...)
			case dir != "." && isModule(f.files, dir):
				// A module's own hiera.yaml is not the server's, but the module may serve that as a file.
				next = append(next, path.Join(dir, "files"))
			default:
				found = append(found, f.hieraFilesIn(dir)...)
				if !f.isDataFolder(dir) {
					next = append(next, subfolders(f.files, []string{dir}, skipped)...)
				}
			}
		}
		dirs = next
	}
	slices.SortStableFunc(found, func(a, b string) int { return cmp.Compare(f.likelihood(b), f.likelihood(a)) })
	return found
}

func (f *finder) hasTestData(name string) bool {
	return slices.ContainsFunc(f.datadirsOf(name, hierasim.GlobalLayer), func(dir string) bool { return files.InRepo(dir) && isForTesting(dir) })
}

func (f *finder) isDataFolder(dir string) bool {
	return slices.Contains(dataFolders, path.Base(dir)) && f.nearestFolder(path.Base(dir)) == dir
}

// hieraFilesIn returns the YAML files of a folder that are named after Hiera or, in a folder called hiera,
// after the environment.
func (f *finder) hieraFilesIn(dir string) (found []string) {
	entries, _ := fs.ReadDir(f.files, dir) // a module need not have files
	for _, entry := range entries {
		stem, isYAML := strings.CutSuffix(entry.Name(), ".yaml")
		if isYAML && (strings.Contains(stem, "hiera") || path.Base(dir) == "hiera" && stem == f.Config.Name) && !isForTesting(stem) {
			found = append(found, path.Join(dir, entry.Name()))
		}
	}
	return found
}

// likelihood scores a candidate. A server's copy is served by a module, or names its data by a path of the
// server. One for Rake tasks or other environments is not.
func (f *finder) likelihood(name string) (score int) {
	if isForTesting(name) {
		return -1
	}
	if strings.Contains(name, "/files/") {
		score += 2
	}
	if slices.ContainsFunc(f.datadirsOf(name, hierasim.GlobalLayer), func(dir string) bool { return !files.InRepo(dir) }) {
		score++
	}
	if base := path.Base(name); base == hierasim.ConfigName || strings.Contains(base, f.Config.Name) {
		score += 4
	}
	return score
}

// mapDatadir reports whether a hiera.yaml has its data in the repo. A server has the file, and often the
// data, somewhere else than the repo does, so a datadir that ends like one of the repo's data folders is
// taken for that folder. Of /etc/puppet/hieradata and /etc/puppet/private/hieradata the shorter one is
// mapped, since longer ones tend to be private data.
func (f *finder) mapDatadir(name string, layer hierasim.Layer) bool {
	tree := f.environment().Tree
	var absent []string
	isMappedOutside := false
	for _, dir := range f.datadirsOf(name, layer) {
		resolved, _ := tree.Resolve(trace.Untracked, dir)
		switch {
		case !tree.IsDir(trace.Untracked, dir):
			absent = append(absent, dir)
		case files.InRepo(resolved):
			return true
		default:
			isMappedOutside = true
		}
	}
	slices.SortStableFunc(absent, func(a, b string) int { return len(a) - len(b) })
	for _, dir := range absent {
		// The environment's own file finds a relative datadir, and one at the standard path, without help.
		if _, isStandard := files.Below(dir, environment.ServerCodeDir+"/environments"); layer == hierasim.EnvironmentLayer && (files.InRepo(dir) || isStandard) {
			continue
		}
		local, isSure := f.localDatadir(dir)
		// A global layer beside the environment's own is there for other data, such as the private part.
		if local == "" || !isSure && f.isEnvironmentData(local) {
			continue
		}
		f.mount(dir, local)
		if !isSure {
			f.Guesses = append(f.Guesses, Guess{
				What:    fmt.Sprintf("the datadir %s is taken for %s", dir, local),
				Setting: value.Setting{Section: "path_map", Key: dir, Value: f.spell(local)},
			})
		}
		return true
	}
	return isMappedOutside
}

// localDatadir returns the folder of the repo that a datadir of the server stands for, or "". It is sure
// if the datadir lies in the deployed environment, or is relative to a hiera.yaml of the repo.
func (f *finder) localDatadir(dir string) (local string, isSure bool) {
	before, within, inEnvironment := strings.Cut(dir, "/environments/"+f.Config.Name+"/")
	if inEnvironment && f.has(f.Config.Root, within) {
		return path.Join(f.Config.Root, within), files.InRepo(dir) || slices.Contains(configDirs, before)
	}
	elements := strings.Split(dir, "/")
	for i, element := range elements {
		if !slices.Contains(dataFolders, element) {
			continue
		}
		if local := f.nearestFolder(path.Join(elements[i:]...)); local != "" {
			return local, files.InRepo(dir)
		}
	}
	return "", false
}

func (f *finder) readHiera(name string, layer hierasim.Layer) (*hierasim.Config, error) {
	blob, err := f.environment().Tree.Read(trace.Untracked, trace.Document, name)
	if err != nil {
		return nil, err
	}
	return hierasim.ParseConfig(name, blob.Text, layer)
}

// datadirsOf returns nothing for a configuration that does not load, which compiling reports.
func (f *finder) datadirsOf(name string, layer hierasim.Layer) (dirs []string) {
	config, err := f.readHiera(name, layer)
	if err != nil {
		return nil
	}
	for _, level := range config.Levels {
		dir := hierasim.InEnvironment(level.Datadir.Text, f.Config.Name)
		if files.InRepo(dir) {
			dir = path.Join(path.Dir(name), dir)
		}
		if level.Datadir.Text != "" && !strings.Contains(dir, "%{") && !slices.Contains(dirs, path.Clean(dir)) {
			dirs = append(dirs, path.Clean(dir))
		}
	}
	return dirs
}
