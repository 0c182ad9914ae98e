package edits

import (
	"path"
	"strings"

	"puppet-impact/hierasim"
	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/project"
	"puppet-impact/internal/project/settings"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/rules"
)

// classify gives each edit the worse of its classes in the two revisions. One revision's not knowing a
// file is outweighed by the other's knowing it.
func (c *Set) classify(base, head *project.Side) {
	before := newLocator(base)
	after := newLocator(head)
	for _, e := range c.All {
		old := before.place(e.Path)
		now := after.place(e.Path)
		oldClass := rules.Classify(old)
		newClass := rules.Classify(now)
		e.Class = newClass
		e.InHierarchy = old.Audience != 0 || now.Audience != 0
		if oldClass.Placed() && (oldClass.Level > newClass.Level || !newClass.Placed()) {
			e.Class = oldClass
		}
		if e.Change.Submodule && e.Class.Purpose == rules.Unknown {
			e.Class.Reason = "a git submodule"
		}
	}
}

// locator says where files lie in one revision.
type locator struct {
	env   *environment.Environment
	hiera *hierasim.Data
	// named are the files that have a purpose by their path, and by the path that it leads to.
	named map[string]rules.Purpose
}

func newLocator(s *project.Side) *locator {
	env := s.Environment
	l := &locator{env: env, hiera: s.Compiler.Data(), named: map[string]rules.Purpose{}}
	for name, purpose := range map[string]rules.Purpose{
		env.ConfPath(): rules.EnvironmentConf, env.PuppetfilePath(): rules.Puppetfile,
		env.HieraPath(): rules.HieraConfig, env.GlobalHiera: rules.HieraConfig,
	} {
		if name != "" {
			l.named[name], l.named[l.resolve(name)] = purpose, purpose
		}
	}
	return l
}

func (l *locator) resolve(name string) string {
	resolved, _ := l.env.Tree.Resolve(trace.Untracked, name)
	return resolved
}

var audiences = map[hierasim.Reach]rules.Audience{
	hierasim.OneNode: rules.OneNode, hierasim.Group: rules.Group, hierasim.Everyone: rules.EveryNode,
}

func (l *locator) place(name string) rules.Place {
	p := rules.Place{Path: name, Purpose: l.named[name]}
	if module, rest := l.env.ModuleOf(trace.Untracked, name); module != nil {
		p.Module = module.Name
		p.InModule = rest
	}
	if rest, inside := files.Below(name, l.env.Path(".")); inside {
		p.InEnvironment = rest
	}
	if path.Base(name) == settings.FileName {
		p.Purpose = rules.ToolSettings
	}
	if p.Purpose != rules.Unknown {
		return p
	}
	switch placement, isData := l.hiera.Place(name); {
	case l.isMainManifest(name):
		p.Purpose = rules.Manifest
	case isData:
		p.Purpose = rules.HieraData
		p.Level = placement.Level.Name
		if len(placement.Level.Locations) > 1 {
			p.Location = placement.Location.Text
		}
		p.PerEnvironment = placement.Reach == hierasim.Everyone && strings.Contains(placement.Location.Text, "%{")
		p.Audience = audiences[placement.Reach]
	case p.Module != "":
		if _, isData := l.hiera.PlaceInModule(p.Module, name); isData {
			p.Purpose = rules.HieraData
		}
	case l.isMounted(name):
		p.Purpose = rules.ServedFile
	}
	return p
}

func (l *locator) isMainManifest(name string) bool {
	main := l.env.ManifestPath(trace.Untracked)
	for _, spelling := range []string{main, l.resolve(main)} {
		if rest, inside := files.Below(name, spelling); inside && (rest == "." || strings.HasSuffix(rest, ".pp")) {
			return true
		}
	}
	return false
}

func (l *locator) isMounted(name string) bool {
	for _, dir := range l.env.FileMounts {
		// A mount's path may go on with a placeholder for the node's name.
		if fixed, _, varies := strings.Cut(dir, "%"); varies {
			dir = path.Dir(fixed + "_")
		}
		if _, inside := files.Below(name, l.resolve(dir)); inside {
			return true
		}
	}
	return false
}
