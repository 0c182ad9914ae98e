// Package standin makes up nodes: for the probes of a check, and for a repo that comes without facts, so that
// lint and compile have something to work on. The nodes are guesses, and none ever lowers a level.
package standin

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/puppet/inventory"
	"puppet-impact/internal/source/fleet"
)

// Domain is that of the nodes that are not named after anything in the repo.
const Domain = "stand-in.test"

const (
	// More nodes than this would slow a first run, and add little to it.
	maxNodes = 1000
	// So many nodes are tried on each of so many systems, to find the one that the repo is written for.
	trialNodes, trialSystems = 4, 6
)

// Revision is what stand-ins are made from.
type Revision struct {
	Environment *environment.Environment
	// DataPaths are the hierarchy's paths before interpolation, such as "data/nodes/%{trusted.certname}.yaml".
	DataPaths []string
	// Module is set if the repo is just that module.
	Module *environment.Module
}

// New returns a whole fleet of stand-ins for the revisions, of which the first is the head. There is one for
// each name in a node block or in a node's data file, one for each role and each other data file that the
// hierarchy can select, and one for each of a few systems. They are made on first use. compiles tries a node at
// the head, and is asked about a few.
func New(revisions []Revision, compiles func(*inventory.Node) bool) (fleet.Source, error) {
	return &source{plan: sync.OnceValue(func() *plan { return newPlan(revisions, compiles) })}, nil
}

type source struct{ plan func() *plan }

func (s *source) Names() []string { return s.plan().names }

// Identity is empty, since no trace of a stand-in is worth keeping.
func (*source) Identity(context.Context, string) string { return "" }

func (s *source) Load(_ context.Context, name string) (*inventory.Node, error) {
	return s.plan().build(name, s.plan().usual), nil
}

// plan is the sketches of a fleet.
type plan struct {
	*Site
	sketches map[string]Sketch
	names    []string
	// systems holds the system of the nodes that are made for one, and usual is that of all others.
	systems map[string]System
	usual   System
}

func newPlan(revisions []Revision, compiles func(*inventory.Node) bool) *plan {
	p := &plan{Site: Read(revisions), sketches: map[string]Sketch{}, systems: map[string]System{}}
	module := revisions[0].Module
	for _, revision := range revisions {
		if revision.Module != nil {
			p.addClasses(revision.Environment, revision.Module)
		}
	}
	p.addNamed()
	// A name of our own would match no node block.
	if (p.manifests.hasDefault || len(p.manifests.names) == 0) && (module == nil || len(p.sketches) == 0) {
		p.addUnnamed()
	}
	p.names = slices.Sorted(maps.Keys(p.sketches))
	p.usual = p.usualSystem(module, compiles)
	return p
}

func (p *plan) add(k Sketch) {
	if _, known := p.sketches[k.Certname]; !known && len(p.sketches) < maxNodes {
		p.sketches[k.Certname] = k
	}
}

func (p *plan) addNamed() {
	covered := map[string]bool{}
	for _, file := range p.data.ofNodes {
		k := p.forFile(file)
		covered[p.manifests.blockOf(k.Certname)] = true
		p.add(k)
	}
	for _, name := range p.manifests.names {
		if !covered[p.manifests.blockOf(name)] {
			p.add(p.Named(name))
		}
	}
}

func (p *plan) addUnnamed() {
	for host, system := range map[string]string{"debian": "debian", "debian13": "debian-13", "redhat": "redhat", "ubuntu": "ubuntu"} {
		k := p.Plain()
		k.Certname = host + "." + Domain
		p.systems[k.Certname], _ = SystemNamed(system)
		p.add(k)
	}
	for _, group := range p.data.ofGroups {
		k := p.forFile(dataFile{variables: group})
		if p.manifests.mentions(k.Class) {
			k.Class = ""
		}
		p.add(k)
	}
	for _, class := range p.manifests.roles {
		if !p.manifests.mentions(class) {
			p.add(p.ForRole(class))
		}
	}
}

// addClasses adds a node for each of a module's roles or, if it has none, for each class that needs no arguments.
func (p *plan) addClasses(env *environment.Environment, module *environment.Module) {
	classes := includable(env, module)
	roles := slices.DeleteFunc(slices.Clone(classes), func(class string) bool { return !IsRole(class) })
	if len(roles) > 0 {
		classes = roles
	}
	for _, class := range classes {
		p.add(Sketch{Certname: nameFor(variables{"class": class}), Class: class})
	}
}

// IsRole reports whether the name of a class says that it is a role.
func IsRole(class string) bool {
	return strings.Contains("::"+class, "::role::") || strings.Contains("::"+class, "::roles::")
}

// usualSystem returns the likeliest of the systems on which most of a few nodes compile.
func (p *plan) usualSystem(module *environment.Module, compiles func(*inventory.Node) bool) (best System) {
	supported := p.Systems(module)
	fewest := trialNodes + 1
	for _, system := range distinct(append(supported[:min(len(supported), trialSystems)], p.usualSystems()...)) {
		failures := 0
		for group := range slices.Chunk(p.names, len(p.names)/trialNodes+1) {
			if !compiles(p.build(group[0], system)) {
				failures++
			}
		}
		if failures < fewest {
			best = system
			fewest = failures
		}
		if fewest == 0 {
			break
		}
	}
	return best
}

func (p *plan) build(name string, usual System) *inventory.Node {
	k := p.sketches[name]
	system, chosen := p.systems[name]
	if !chosen {
		system, chosen = k.System()
	}
	if !chosen {
		system = usual
	}
	return p.On(k, system)
}
