package project

import (
	"path"
	"path/filepath"
	"strings"

	"puppet-impact/hierasim"
	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/project/layout"
	"puppet-impact/internal/project/modules"
	"puppet-impact/internal/project/puppetfile"
	"puppet-impact/internal/project/revisions"
	"puppet-impact/internal/project/settings"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/puppet/inventory"
	"puppet-impact/internal/source/fleet"
)

// Side is one revision, ready to compile.
type Side struct {
	// Name is what the user would call it: a revision as it was given, "the index" or "the working tree".
	Name string
	// Commit is the full hash, or "" for what is not a commit. Branch may be "" too.
	Commit, Branch string
	// Version is the release that the side is compiled as.
	Version     settings.PuppetVersion
	Layout      *layout.Layout
	Environment *environment.Environment
	Compiler    *compiler.Compiler
	// CompilerOptions are what Compiler was made with.
	CompilerOptions compiler.Options
	// Puppetfile is empty if there is none, and Modules says which copy of each module in it is used.
	Puppetfile *puppetfile.File
	Modules    []modules.Status
	// PuppetfileErr says why the Puppetfile was not read to its end.
	PuppetfileErr error

	// revision is the side as git has it, and installed is the same with its modules.
	revision  revisions.Revision
	installed *modules.InstalledSide
	// overrides and dropsLegacyFacts change the nodes on this side only.
	overrides        []fleet.Override
	dropsLegacyFacts bool
}

// Node returns a node of the fleet as this side sees it.
func (s *Side) Node(node *inventory.Node) *inventory.Node {
	if s.dropsLegacyFacts {
		node = node.WithoutLegacyFacts()
	}
	return fleet.ApplyOverrides(node, s.overrides)
}

// LocalPath returns the path on disk from which the side reads a file or folder, or "" if git supplies it.
func (s *Side) LocalPath(name string) string {
	if files.InRepo(name) {
		return s.installed.Files.LocalPath(name)
	}
	return filepath.FromSlash(name)
}

// DataPaths returns the paths of the side's hierarchies, as far as they can be followed before any variable.
func (s *Side) DataPaths() (paths []string) {
	for _, layer := range []hierasim.Layer{hierasim.GlobalLayer, hierasim.EnvironmentLayer} {
		for _, template := range s.Compiler.Data().Paths(layer) {
			fixed, varying, varies := strings.Cut(hierasim.InEnvironment(template, s.Environment.Name), "%{")
			dir, file := path.Split(fixed)
			if varies {
				resolved, _ := s.Environment.Tree.Resolve(trace.Untracked, path.Clean(dir))
				fixed = path.Join(resolved, file+"%{"+varying)
			}
			paths = append(paths, fixed)
		}
	}
	return paths
}
