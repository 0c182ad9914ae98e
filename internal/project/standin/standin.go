// Package standin makes up nodes for a repo that comes without facts, so that a first run compiles
// something. The nodes are guesses: a failure of one is a warning, and none ever lowers a level.
//
// There is one for each name in a node block or in a node's data file, one for each role and each other
// data file that the hierarchy can select, and one for each of a few operating systems.
package standin

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/puppet/inventory"
	"puppet-impact/internal/source/fleet"
)

// Domain is that of the nodes that are not named after anything in the repo.
const Domain = "stand-in.test"

// More nodes than this would slow a first run, and add little to it.
const maxNodes = 1000

// Revision is what stand-ins are made from.
type Revision struct {
	Environment *environment.Environment
	// DataPaths are the hierarchy's paths before interpolation, such as "data/nodes/%{trusted.certname}.yaml".
	DataPaths []string
	// Module is set if the repo is just that module.
	Module *environment.Module
}

// variables give a value to names that the hierarchy uses, spelled without "facts." or "::".
type variables map[string]string

// sketch is a node before it has facts.
type sketch struct {
	variables variables
	// system is a key of factSets, or "" for the one that suits the variables.
	system string
	// class is a role that nothing else is known to include, or "".
	class string
}

type planner struct {
	site     site
	data     data
	sketches map[string]sketch
}

// New returns stand-ins for the revisions, of which the first is the head. compiles tries a node there,
// and is asked about a few, to find the operating system that the repo is written for.
func New(revisions []Revision, compiles func(*inventory.Node) bool) (fleet.Source, error) {
	p := planner{sketches: map[string]sketch{}}
	for _, revision := range revisions {
		p.site.read(revision.Environment)
	}
	p.data.site = &p.site
	for _, revision := range revisions {
		p.data.read(revision)
		if revision.Module != nil {
			p.addClasses(revision.Environment, revision.Module)
		}
	}
	p.addNamed()
	// A name of our own would match no node block.
	if (p.site.hasDefault || len(p.site.names) == 0) && (revisions[0].Module == nil || len(p.sketches) == 0) {
		p.addUnnamed()
	}
	names := slices.Sorted(maps.Keys(p.sketches))
	usual := p.usualSystem(revisions[0].Environment, names, compiles)
	nodes := make([]*inventory.Node, len(names))
	for i, name := range names {
		nodes[i] = p.build(name, usual)
	}
	plan := sha256.Sum256(fmt.Append(nil, p.sketches, p.site.assigned, usual))
	return fleet.FromNodes(nodes, hex.EncodeToString(plan[:]))
}

func (p *planner) add(name string, s sketch) {
	if _, known := p.sketches[name]; !known && len(p.sketches) < maxNodes {
		p.sketches[name] = s
	}
}

func (p *planner) addNamed() {
	covered := map[string]bool{}
	for _, file := range p.data.ofNodes {
		name := cmp.Or(file.certname, p.site.qualify(file.hostname))
		covered[p.site.blockOf(name)] = true
		p.add(name, sketch{variables: p.withRole(file.variables, name)})
	}
	for _, name := range p.site.names {
		if !covered[p.site.blockOf(name)] {
			p.add(name, sketch{variables: p.withRole(nil, name)})
		}
	}
}

func (p *planner) addUnnamed() {
	for system := range factSets() {
		p.add(system+"."+Domain, sketch{variables: p.withRole(nil, ""), system: system})
	}
	classOf := map[string]string{}
	for _, class := range p.site.roles {
		_, role, _ := strings.Cut(class, "::")
		classOf[role] = class
		if !p.site.mentions(class) {
			p.add(nameFor(variables{"role": role}), sketch{variables: p.asRole(nil, role), class: class})
		}
	}
	for _, group := range p.data.ofGroups {
		if role := roleIn(group); role != "" {
			p.add(nameFor(group), sketch{variables: p.asRole(group, role), class: classOf[role]})
		} else {
			p.add(nameFor(group), sketch{variables: p.withRole(group, "")})
		}
	}
}

// addClasses adds a node for each of a module's roles or, if it has none, for each class that needs no arguments.
func (p *planner) addClasses(env *environment.Environment, module *environment.Module) {
	classes := includable(env, module)
	roles := slices.DeleteFunc(slices.Clone(classes), func(class string) bool {
		return !strings.Contains(class, "::role::") && !strings.Contains(class, "::roles::")
	})
	if len(roles) > 0 {
		classes = roles
	}
	for _, class := range classes {
		p.add(nameFor(variables{"class": class}), sketch{class: class})
	}
}

var notInLabel = regexp.MustCompile(`[^a-z0-9]+`)

func nameFor(group variables) string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(group)) {
		words = append(words, strings.TrimPrefix(name[strings.LastIndex(name, ".")+1:], "pp_"), group[name])
	}
	return fmt.Sprintf("%s.%s", strings.Trim(notInLabel.ReplaceAllString(strings.ToLower(strings.Join(words, "-")), "-"), "-"), Domain)
}

func isRoleVariable(name string) bool { return strings.HasSuffix(name, "role") }

func roleIn(group variables) string {
	for _, name := range slices.Sorted(maps.Keys(group)) {
		if isRoleVariable(name) {
			return group[name]
		}
	}
	return ""
}

// withRole adds the longest role that starts a node's name. A node without a name gets the first role,
// since a site that has roles seldom compiles a node that has none.
func (p *planner) withRole(known variables, name string) variables {
	roles := slices.Clone(p.data.roles)
	for _, class := range p.site.roles {
		_, role, _ := strings.Cut(class, "::")
		roles = append(roles, role)
	}
	best := roleIn(known)
	isKnown := best != ""
	for _, role := range roles {
		if name == "" && best == "" || !isKnown && len(role) > len(best) && strings.HasPrefix(name, role) {
			best = role
		}
	}
	if best == "" {
		return known
	}
	return p.asRole(known, best)
}

// asRole puts a role in every place where sites keep one.
func (p *planner) asRole(known variables, role string) variables {
	result := variables{"role": role, "trusted.extensions.pp_role": role}
	for _, name := range p.data.roleVariables {
		result[name] = role
	}
	maps.Copy(result, known)
	return result
}
