package standin

import (
	"cmp"
	"embed"
	"maps"
	"slices"
	"strings"
	"sync"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/puppet/inventory"
	"puppet-impact/internal/source/fleet"
)

//go:embed facts
var embedded embed.FS

// factSets holds the facts of each operating system, structured and legacy.
var factSets = sync.OnceValue(func() map[string]*value.Hash {
	read := func(name string) *value.Hash {
		text, err := embedded.ReadFile("facts/" + name + ".yaml")
		document, invalid := datafile.ParseYAML(name, string(text), datafile.Options{})
		if err := cmp.Or(err, invalid); err != nil {
			panic(err)
		}
		return document.Value.(*value.Hash)
	}
	common := read("common")
	sets := map[string]*value.Hash{}
	for _, system := range []string{"debian", "debian13", "redhat", "ubuntu"} {
		sets[system] = common.Merge(read(system))
	}
	return sets
})

// How many nodes are tried on each system.
const probes = 4

// likelySystems orders the systems by how much the repo has for each: data files first, and then a module
// for the package manager.
func (p *planner) likelySystems(env *environment.Environment) []string {
	has := func(module string) bool {
		return env.Module(trace.Untracked, module) != nil || slices.Contains(env.Absent, module)
	}
	systems := []string{"debian", "debian13", "ubuntu", "redhat"}
	if !has("apt") && (has("yum") || has("epel")) {
		slices.Reverse(systems)
	}
	files := map[string]int{}
	for _, group := range p.data.ofGroups {
		for _, system := range systems {
			files[system] += min(agreement(group, system), 1)
		}
	}
	slices.SortStableFunc(systems, func(a, b string) int { return files[b] - files[a] })
	return systems
}

// usualSystem returns the likeliest of the systems on which most of a few nodes compile.
func (p *planner) usualSystem(env *environment.Environment, names []string, compiles func(*inventory.Node) bool) string {
	best := ""
	fewest := probes + 1
	for _, system := range p.likelySystems(env) {
		failures := 0
		for group := range slices.Chunk(names, len(names)/probes+1) {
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

// systemFor returns the fact set that agrees with most of the variables, or else the usual one.
func systemFor(given variables, usual string) string {
	systems := append([]string{usual}, slices.Sorted(maps.Keys(factSets()))...)
	return slices.MaxFunc(systems, func(a, b string) int { return agreement(given, a) - agreement(given, b) })
}

// agreement counts the variables that have the value of a system's fact.
func agreement(given variables, system string) (n int) {
	for name, wanted := range given {
		var fact value.Value = factSets()[system]
		for key := range strings.SplitSeq(name, ".") {
			if hash, ok := fact.(*value.Hash); ok {
				fact = hash.Field(key)
			}
		}
		if text, ok := fact.(*value.String); ok && (text.Text == wanted || text.Text == "RedHat" && isRebuild(wanted)) {
			n++
		}
	}
	return n
}

func isRebuild(name string) bool {
	return slices.Contains([]string{"AlmaLinux", "Amazon", "CentOS", "Fedora", "OracleLinux", "Rocky"}, name)
}

func (p *planner) build(name, usual string) *inventory.Node {
	s := p.sketches[name]
	host, domain, qualified := strings.Cut(name, ".")
	if !qualified {
		domain = Domain
	}
	facts := variables{}
	for key, text := range map[string]string{"hostname": host, "domain": domain, "fqdn": host + "." + domain} {
		facts[key], facts["networking."+key] = text, text
	}
	for key, text := range s.variables {
		// A fact would make the manifest's own assignment fail. Such a variable usually comes from the certificate.
		if p.site.assigned[key] {
			key = "trusted.extensions.pp_" + key
		}
		facts[key] = text
	}
	node := fleet.NewNode(name, factSets()[cmp.Or(s.system, systemFor(s.variables, usual))])
	node.StandIn = true
	if s.class != "" {
		node.Classes = []inventory.Class{{Name: s.class}}
	}
	var overrides []fleet.Override
	for _, key := range slices.Sorted(maps.Keys(facts)) {
		if override, err := fleet.ParseOverride(key + "=" + facts[key]); err == nil {
			overrides = append(overrides, override)
		}
	}
	return fleet.ApplyOverrides(node, overrides)
}
