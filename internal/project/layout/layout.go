// Package layout works out where things are in one revision of a control repo: its environment, its module
// folders and its Hiera hierarchy.
//
// What the user states is used as it is. What follows from Puppet's own conventions is detected. Anything
// else is a Guess, which lets the code be compiled but proves nothing until the settings confirm it.
package layout

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/project/settings"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/source/gitfs"
)

// Request is what the user has said about the layout.
type Request struct {
	// Config and Access hold what the flags and the settings give. An empty Name or Root is detected.
	Config environment.Config
	Access files.Access
	// ModulePathStated says that the settings list basemodulepath, so that no folder is to be added to it.
	ModulePathStated bool
	// Start is the folder of the repo in which the search starts, and Dir the local top of the repo.
	Start, Dir string
	// SettingsFile is the path of the settings, or "" if there are none.
	SettingsFile string
	// HasTargets says that the user named files to work on, which need not be in an environment.
	HasTargets bool
	// InGit says that the repo is not a plain folder.
	InGit bool
	// Base is the layout before the change, if this is the head of one. A file that the change deletes or
	// breaks must fail the compile, and so is not replaced by a guess.
	Base *Layout
}

// Layout is where things are.
type Layout struct {
	Config environment.Config
	Access files.Access
	// Datadirs are the folders of the global and the environment's hierarchy.
	Datadirs []string
	// Top is the folder of the repo that holds the environment or the modules around the targets.
	Top string
	// SettingsDir is the folder in which the settings file is, or should be.
	SettingsDir string
	// UnreadData says that the site has Hiera data to which no hiera.yaml here leads.
	UnreadData bool
	Guesses    []Guess
	// Notes are things about the layout that a reader of any result should know.
	Notes []string

	// hasHierarchy says that the environment has a hiera.yaml of its own that Puppet accepts, and hasConf that
	// it has an environment.conf.
	hasHierarchy, hasConf bool
}

// Guess is something about the server that the repo suggests and does not show.
type Guess struct {
	// What is a clause in lower case, such as "the datadir /srv/hiera is taken for hieradata".
	What string
	// Setting is the entry that confirms the guess.
	Setting value.Setting
}

// Remedy says how to confirm or correct the guess.
func (g Guess) Remedy() string {
	return fmt.Sprintf("confirm or correct that with %s in the settings", cmp.Or(g.Setting.Section, g.Setting.Key))
}

// String returns the guess with its remedy.
func (g Guess) String() string { return g.What + "; " + g.Remedy() }

// HasEnvironment is false for modules that come without one.
func (l *Layout) HasEnvironment() bool { return path.Base(l.Config.Root) != noEnvironment }

// finder is the state of one Find.
type finder struct {
	Layout
	request Request
	store   *files.Store
	files   *gitfs.Snapshot
}

// Find returns the layout of a revision.
func Find(store *files.Store, snapshot *gitfs.Snapshot, request Request) *Layout {
	f := &finder{request: request, store: store, files: snapshot}
	f.Config = request.Config
	f.Config.BaseModulePath = slices.Clone(request.Config.BaseModulePath)
	f.Access = files.Access{Folders: request.Access.Folders, Mounts: slices.Clone(request.Access.Mounts)}
	f.SettingsDir = request.Start
	if request.SettingsFile != "" {
		f.SettingsDir = path.Dir(request.SettingsFile)
	}
	if f.Config.Root == "" {
		f.Config.Root = f.detectRoot()
	}
	// Settings at the top of an environment are found from anywhere within it.
	if _, within := files.Below(request.Start, f.Config.Root); within && request.SettingsFile == "" {
		f.SettingsDir = f.Config.Root
	}
	f.placeEnvironment()
	f.findHiera()
	switch {
	case request.HasTargets:
		f.placeModules()
	case f.isModuleRepo():
		// The site that uses the module keeps the data in its control repo.
		f.UnreadData = f.Config.GlobalHiera == ""
		f.placeModules()
	default:
		f.findStrayModules()
	}
	return &f.Layout
}

// environment returns the environment as far as the layout is known.
func (f *finder) environment() *environment.Environment {
	return environment.New(files.NewTree(f.store, f.files, f.Access), f.Config)
}

func (f *finder) has(elements ...string) bool { return f.files.Has(path.Join(elements...)) }

// mount maps a path of the server. Of two mounts of one path the first counts, so the user's win.
func (f *finder) mount(from, to string) {
	f.Access.Mounts = append(f.Access.Mounts, files.Mount{From: from, To: to})
}

// placeEnvironment names the environment, and maps the server's standard paths to the repo.
func (f *finder) placeEnvironment() {
	root := f.Config.Root
	inCodeDir := path.Base(path.Dir(root)) == "environments"
	if f.Config.Name == "" && inCodeDir {
		f.Config.Name = path.Base(root)
	}
	f.Config.Name = cmp.Or(f.Config.Name, environment.DefaultName)
	f.hasConf = f.has(root, "environment.conf")
	f.mount(path.Join(environment.ServerCodeDir, "environments", f.Config.Name), root)
	// A repo with a folder of environments is the server's whole code directory.
	if inCodeDir {
		code := path.Dir(path.Dir(root))
		f.mount(environment.ServerCodeDir, code)
		if f.has(code, "modules") && !f.request.ModulePathStated {
			f.Config.BaseModulePath = append(f.Config.BaseModulePath, path.Join(code, "modules"))
		}
	}
}

// How far below the starting folder an environment is looked for, as in puppet/code/environments/production.
const searchDepth = 4

// detectRoot returns the nearest environment at or above the starting folder, or else below it.
func (f *finder) detectRoot() string {
	above := upwards(f.request.Start)
	if i := slices.IndexFunc(above, func(dir string) bool { return IsEnvironment(f.files, dir) }); i >= 0 {
		return above[i]
	}
	skipped := slices.Concat(testFolders, []string{"modules", "site-modules", "vendor", "node_modules"})
	dirs := []string{f.request.Start}
	for range searchDepth {
		dirs = subfolders(f.files, dirs, skipped)
		found := slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool { return !IsEnvironment(f.files, dir) })
		if len(found) > 0 {
			return f.chooseRoot(found)
		}
	}
	for _, dir := range above {
		if f.has(dir, "Puppetfile") || f.has(dir, "modules") {
			return dir
		}
	}
	return f.request.Start
}

// chooseRoot picks one of the environments that lie at the same depth.
func (f *finder) chooseRoot(found []string) string {
	if len(found) == 1 {
		return found[0]
	}
	name := cmp.Or(f.Config.Name, environment.DefaultName)
	if i := slices.IndexFunc(found, func(dir string) bool { return path.Base(dir) == name }); i >= 0 {
		f.Notes = append(f.Notes, fmt.Sprintf("of the environments in %s, only %s is compiled; choose another with --environment-dir", humanize.List(found, 5), found[i]))
		return found[i]
	}
	root := found[max(0, slices.IndexFunc(found, func(dir string) bool { return !isForTesting(dir) }))]
	f.Guesses = append(f.Guesses, Guess{
		What:    fmt.Sprintf("of the environments in %s, %s is taken for the one that the nodes use", humanize.List(found, 5), root),
		Setting: value.Setting{Key: "environment_dir", Value: f.spell(root)},
	})
	return root
}

// IsEnvironment tells an environment from a module, which also has manifests and may have a hiera.yaml.
func IsEnvironment(snapshot *gitfs.Snapshot, dir string) bool {
	has := func(name string) bool { return snapshot.Has(path.Join(dir, name)) }
	parent := path.Base(path.Dir(dir))
	switch {
	case has("environment.conf"):
		return true
	case !has("manifests") || has("manifests/init.pp") || has("metadata.json") || parent == "modules":
		return false
	}
	return parent == "environments" || slices.ContainsFunc([]string{"manifests/site.pp", "modules", "site-modules", "Puppetfile", "hieradata"}, has)
}

var testFolders = []string{"spec", "test", "tests", "fixtures", "examples"}

// isForTesting reports whether a path belongs to a tool that tries the code, and not to the server.
func isForTesting(name string) bool {
	return slices.ContainsFunc([]string{"vagrant", "docker", "kitchen", "sandbox"}, func(tool string) bool {
		return strings.Contains(strings.ToLower(name), tool)
	})
}

// upwards returns a folder of the repo and those above it, nearest first.
func upwards(dir string) []string {
	if dir == "." {
		return []string{dir}
	}
	return append([]string{dir}, upwards(path.Dir(dir))...)
}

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

// spell returns a path of the repo as the settings file has it.
func (f *finder) spell(name string) string { return settings.SpellPath(f.SettingsDir, name) }
