// Package environment finds things in one revision of a Puppet environment, as a server does: the main
// manifests, modules, plugins, templates and served files.
//
// Methods that take a *trace.Set record all that their answer depends on, including environment.conf
// and the places that they looked at in vain. Paths are spelled as package files spells them.
package environment

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/puppet/datafile"
)

// Where a server from Puppet's own packages keeps things.
const (
	ServerCodeDir = "/etc/puppetlabs/code"
	ServerConfDir = "/etc/puppetlabs/puppet"
)

// DefaultName is the environment of a node that asks for no other.
const DefaultName = "production"

// Config is what the server, rather than the repo, decides. The zero value is Puppet 8's production
// environment at the top of the repo.
type Config struct {
	Name string
	// Root is the environment's folder in the repo.
	Root string
	// PuppetVersion is the major version, 7 or 8.
	PuppetVersion int
	// PuppetMinor is the minor version, or nil to accept what any release of Puppet or OpenVox with that
	// major version does.
	PuppetMinor *int
	// Strict is Puppet's setting of that name: "off", "warning" or "error". StrictVariables is its
	// strict_variables. New gives both the defaults of the version.
	Strict          string
	StrictVariables *bool
	// BaseModulePath is $basemodulepath. The tree must allow these folders.
	BaseModulePath []string
	// GlobalHiera is the hiera.yaml of the global layer, if there is one.
	GlobalHiera string
	// FileMounts gives the folder of each mount in fileserver.conf.
	FileMounts map[string]string
	// Installed are folders in the repo that hold other people's code: what r10k put there.
	Installed []string
	// Absent names the modules that the server has and this machine lacks.
	Absent []string
	// Incomplete says that there may be more of those, whose names are not known.
	Incomplete bool
	// Lone, if set, is a module that comes first although its folder may be on no module path.
	Lone *Module
}

// MayBeAtLeast reports whether the server can be that release or a later one. Without a minor version it can be
// any release of its major version. The versions of OpenVox continue those of Puppet.
func (c *Config) MayBeAtLeast(major, minor int) bool {
	return c.PuppetVersion > major || c.PuppetVersion == major && (c.PuppetMinor == nil || *c.PuppetMinor >= minor)
}

// Environment is one revision of an environment. It is safe for concurrent use.
type Environment struct {
	Config
	Tree *files.Tree

	layout    trace.Memo[struct{}, *layout]
	manifests trace.Memo[struct{}, listed]
	modules   trace.Memo[struct{}, []*Module]
	byName    trace.Memo[string, *Module]
	homes     trace.Memo[string, []*Module]
	plugins   trace.Memo[string, string]
	files     trace.Memo[fileKey, foundFile]
	metadata  trace.Memo[string, described]
}

type listed struct {
	paths []string
	err   error
}

// New returns the environment in a tree. It reads nothing yet.
func New(tree *files.Tree, config Config) *Environment {
	config.Name = cmp.Or(config.Name, DefaultName)
	config.Root = path.Clean(config.Root)
	config.PuppetVersion = cmp.Or(config.PuppetVersion, 8)
	if config.Strict == "" {
		config.Strict = "error"
		if config.PuppetVersion == 7 {
			config.Strict = "warning"
		}
	}
	if config.StrictVariables == nil {
		config.StrictVariables = new(config.PuppetVersion != 7)
	}
	return &Environment{Config: config, Tree: tree}
}

// Server returns the server whose reading of YAML holds.
func (e *Environment) Server() datafile.Server { return datafile.ServerOf(e.PuppetVersion) }

// Path returns the path of a file that is named relative to the environment, or absolutely.
func (e *Environment) Path(name string) string {
	if !files.InRepo(name) {
		return path.Clean(name)
	}
	return path.Join(e.Root, name)
}

// ConfPath returns where environment.conf is or would be.
func (e *Environment) ConfPath() string { return e.Path("environment.conf") }

// HieraPath returns where the hiera.yaml of the environment layer is or would be.
func (e *Environment) HieraPath() string { return e.Path("hiera.yaml") }

// PuppetfilePath returns where the Puppetfile is or would be.
func (e *Environment) PuppetfilePath() string { return e.Path("Puppetfile") }

// ModulePath returns the folders that are searched for modules, in order. They need not exist.
func (e *Environment) ModulePath(reads *trace.Set) []string { return e.layoutOf(reads).modulePath }

// ManifestPath returns the file or folder of the main manifests. It need not exist.
func (e *Environment) ManifestPath(reads *trace.Set) string { return e.layoutOf(reads).manifest }

// ConfigVersion returns the config_version command as it is written, or "".
func (e *Environment) ConfigVersion(reads *trace.Set) string { return e.layoutOf(reads).configVersion }

// Manifests returns the main manifests in the order in which Puppet parses them. The error, which may
// be a *ConfError, fails every node.
func (e *Environment) Manifests(reads *trace.Set) ([]string, error) {
	found := e.manifests.Get(reads, struct{}{}, e.findManifests)
	return found.paths, found.err
}

func (e *Environment) findManifests(reads *trace.Set) listed {
	layout := e.layoutOf(reads)
	if layout.err != nil {
		return listed{err: layout.err}
	}
	isDir, err := e.Tree.Stat(reads, layout.manifest)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return listed{}
	case err != nil:
		return listed{err: fmt.Errorf("the main manifest: %w", err)}
	case !isDir:
		return listed{paths: []string{layout.manifest}}
	}
	paths, err := e.Tree.Walk(reads, layout.manifest)
	paths = slices.DeleteFunc(paths, func(name string) bool {
		below, _ := files.Below(name, layout.manifest)
		return !strings.HasSuffix(name, ".pp") || strings.Contains("/"+below, "/.")
	})
	// Whole paths are sorted, which puts a.pp before a/z.pp.
	slices.Sort(paths)
	return listed{paths, err}
}

// ThirdParty reports whether a path, as Tree.Resolve or a Blob spells it, is other people's code rather
// than the repo's own.
func (e *Environment) ThirdParty(name string) bool {
	return !files.InRepo(name) || slices.ContainsFunc(e.Installed, func(dir string) bool {
		_, inside := files.Below(name, dir)
		return inside
	})
}
