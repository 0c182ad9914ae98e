package standin

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/puppet/inventory"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/internal/source/fleet"
)

// Site is what a repo says about the nodes that it is for.
type Site struct {
	// env is the head's.
	env       *environment.Environment
	manifests manifests
	data      data

	factSets, systemsOfRepo func() []System
	usualValues             func() variables
}

// Read looks at the revisions, of which the first is the head.
func Read(revisions []Revision) *Site {
	s := &Site{env: revisions[0].Environment}
	for _, revision := range revisions {
		s.manifests.read(revision.Environment)
	}
	s.data = data{manifests: &s.manifests, byPath: map[string]dataFile{}}
	for _, revision := range revisions {
		s.data.read(revision)
	}
	s.usualValues = sync.OnceValue(s.data.usualValues)
	s.factSets = sync.OnceValue(s.readFactSets)
	s.systemsOfRepo = sync.OnceValue(s.readSystemsOfRepo)
	return s
}

// variables give a value to names that the hierarchy uses, spelled without "facts." or "::".
type variables map[string]string

// Sketch is a stand-in before it has facts.
type Sketch struct {
	Certname string
	// Named says that the repo has the certname, in a node block or as the name of a data file.
	Named bool
	// Class is a class to assign as an ENC would, or "".
	Class     string
	variables variables
}

// Plain returns a node about which nothing is special.
func (s *Site) Plain() Sketch {
	return Sketch{Certname: "node." + Domain, variables: s.withRole(nil, "")}
}

// Named returns the node with a certname.
func (s *Site) Named(certname string) Sketch {
	return Sketch{Certname: certname, Named: true, variables: s.withRole(nil, certname)}
}

// ForNodeBlock returns a node for each of a block's names, and for each alternative in its patterns.
func (s *Site) ForNodeBlock(block *syntax.NodeDefinition) (sketches []Sketch) {
	for _, match := range block.Matches {
		examples, _ := namesMatching(match)
		for _, name := range examples {
			if name == "default" {
				sketches = append(sketches, s.Plain())
			} else {
				sketches = append(sketches, s.Named(name))
			}
		}
	}
	return sketches
}

// ForRole returns a node that has a role in every place where sites keep one, and is assigned its class.
func (s *Site) ForRole(class string) Sketch {
	_, role, _ := strings.Cut(class, "::")
	sketch := Sketch{Certname: nameFor(variables{"role": role}), Class: class}
	// The data of role::db::primary is in a file such as db/primary.yaml or db_primary.yaml.
	for _, separator := range []string{"/", "_", "-"} {
		if spelling := strings.ReplaceAll(role, "::", separator); slices.Contains(s.data.roles, spelling) {
			role = spelling
		}
	}
	sketch.variables = s.asRole(nil, role)
	return sketch
}

// ForDataFile returns a node whose variables make the hierarchy name a file. It reports false for a file
// that no variable selects.
func (s *Site) ForDataFile(name string) (Sketch, bool) {
	file, known := s.data.byPath[name]
	if !known {
		return Sketch{}, false
	}
	return s.forFile(file), true
}

func (s *Site) forFile(file dataFile) Sketch {
	if file.certname+file.hostname != "" {
		name := cmp.Or(file.certname, s.manifests.qualify(file.hostname))
		return Sketch{Certname: name, Named: true, variables: s.withRole(file.variables, name)}
	}
	sketch := Sketch{Certname: nameFor(file.variables), variables: s.withRole(file.variables, "")}
	if role := roleIn(file.variables); role != "" {
		sketch.Class = s.classOfRole(role)
	}
	return sketch
}

func (s *Site) classOfRole(role string) string {
	plain := strings.NewReplacer("::", "_", "/", "_", "-", "_")
	for _, class := range s.manifests.roles {
		if _, name, _ := strings.Cut(class, "::"); plain.Replace(name) == plain.Replace(role) {
			return class
		}
	}
	return ""
}

// Roles returns the classes of the role module.
func (s *Site) Roles() []string { return s.manifests.roles }

// System returns the one that the sketch's variables call for, if they do.
func (k Sketch) System() (System, bool) { return systemNamedBy(k.variables) }

var notInLabel = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^a-z0-9]+`) })

func nameFor(group variables) string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(group)) {
		words = append(words, strings.TrimPrefix(name[strings.LastIndex(name, ".")+1:], "pp_"), group[name])
	}
	return fmt.Sprintf("%s.%s", strings.Trim(notInLabel().ReplaceAllString(strings.ToLower(strings.Join(words, "-")), "-"), "-"), Domain)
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
func (s *Site) withRole(known variables, name string) variables {
	if role := roleIn(known); role != "" {
		return s.asRole(known, role)
	}
	roles := slices.Clone(s.data.roles)
	for _, class := range s.manifests.roles {
		_, role, _ := strings.Cut(class, "::")
		roles = append(roles, role)
	}
	best := ""
	for _, role := range roles {
		if name == "" && best == "" || len(role) > len(best) && strings.HasPrefix(name, role) {
			best = role
		}
	}
	if best == "" {
		return known
	}
	return s.asRole(known, best)
}

// asRole puts a role in every place where sites keep one.
func (s *Site) asRole(known variables, role string) variables {
	result := variables{"role": role, "trusted.extensions.pp_role": role}
	for _, name := range s.data.roleVariables {
		result[name] = role
	}
	maps.Copy(result, known)
	return result
}

// On returns the stand-in for a sketch on a system.
func (s *Site) On(k Sketch, system System) *inventory.Node {
	k.variables = s.withUsualValues(k.variables, system)
	return s.dress(k, fleet.NewNode(k.Certname, system.Facts))
}

// withUsualValues gives each further variable of the hierarchy the value for which there are most data files. A
// site that has a Hiera level for its datacenters seldom compiles a node that is in none.
func (s *Site) withUsualValues(given variables, system System) variables {
	all := variables{}
	for name, usual := range s.usualValues() {
		if !isRoleVariable(name) && !isSystemFact(name) && system.fact(name) == "" {
			all[name] = usual
		}
	}
	maps.Copy(all, given)
	return all
}

func isSystemFact(name string) bool {
	root, _, _ := strings.Cut(name, ".")
	return inventory.IsCoreFact(root) && name != "networking.domain" || inventory.IsLegacyFact(root) && name != "domain"
}

// Like returns the stand-in for a sketch that has the facts and the classification of a real node, as far as
// the sketch does not say otherwise. A role that is only guessed from a name gives way to the real node's.
func (s *Site) Like(k Sketch, sibling *inventory.Node) *inventory.Node {
	node := *sibling
	node.Name = k.Certname
	if k.Named {
		k.variables = maps.Clone(k.variables)
		maps.DeleteFunc(k.variables, func(name, _ string) bool { return isRoleVariable(name) })
	} else {
		node.Classes = nil
	}
	return s.dress(k, &node)
}

// dress gives a node the names and the variables of a sketch.
func (s *Site) dress(k Sketch, node *inventory.Node) *inventory.Node {
	host, domain, qualified := strings.Cut(k.Certname, ".")
	if !qualified {
		domain = Domain
	}
	facts := variables{"clientcert": k.Certname}
	for key, text := range map[string]string{"hostname": host, "domain": domain, "fqdn": host + "." + domain} {
		facts[key] = text
		facts["networking."+key] = text
	}
	for key, text := range k.variables {
		// A fact would make the manifest's own assignment fail. Such a variable usually comes from the certificate.
		if s.manifests.assigned[key] {
			key = "trusted.extensions.pp_" + key
		}
		facts[key] = text
	}
	node.StandIn = true
	node.Facts = node.Facts.WithoutFields(func(name string) bool { return s.manifests.assigned[name] })
	if k.Class != "" {
		node.Classes = []inventory.Class{{Name: k.Class}}
	}
	var overrides []fleet.Override
	for _, key := range slices.Sorted(maps.Keys(facts)) {
		text := facts[key]
		override, err := fleet.ParseOverride(key + "=" + text)
		if err != nil || s.manifests.assigned[key] {
			continue
		}
		// The values come from the names of files. A host named 2020 is no number, but is_virtual/true.yaml means a Boolean.
		if text != "true" && text != "false" {
			override = override.AsText()
		}
		overrides = append(overrides, override)
	}
	return fleet.ApplyOverrides(node, overrides)
}
