package style

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"puppet-impact/internal/puppet/inventory"
	"puppet-impact/internal/puppet/syntax"
)

var legacyFacts = &Check{
	Name:    "legacy_facts",
	Summary: "A legacy fact is read",
	Why:     "A Puppet 8 agent does not send these facts by default. The check also reads `%{}` in YAML files.",
	Bad:     "notice($::osfamily)",
	Good:    "notice($facts['os']['family'])",
	run: func(p *pass) {
		// With a further index, what is read is a part of the fact, and puppet-lint lets that pass.
		indexed := map[syntax.Expr]bool{}
		for _, access := range p.accesses {
			indexed[access.X] = true
		}
		for _, variable := range p.variables {
			if name, top := strings.CutPrefix(variable.Name, "::"); top && !indexed[variable] {
				p.reportLegacy(variable, variable, name)
			}
		}
		for _, access := range p.accesses {
			variable, ok := access.X.(*syntax.Variable)
			if !ok || variable.Name != "facts" && variable.Name != "::facts" || indexed[access] {
				continue
			}
			// Outside a string, puppet-lint overlooks a key in double quotes.
			overlooked := p.Text[variable.Start] == '$' && p.Text[access.Keys[0].Range().Start] == '"'
			if name, ok := literalText(access.Keys[0]); ok && !overlooked {
				p.reportLegacy(access, variable, name)
			}
		}
	},
}

func (p *pass) reportLegacy(read syntax.Expr, variable *syntax.Variable, name string) {
	if !isLegacyFact(name) {
		return
	}
	var edits []Edit
	if keys := modernKeys(name); keys != "" {
		edits = append(edits, replace(read, p.factsAccess(variable, keys)))
	}
	p.report(read, legacyMessage(name), edits...)
}

func legacyMessage(name string) string { return "legacy fact '" + name + "'" }

// factsAccess writes $facts with the keys in the way that suits the place of a variable: code, "${a}" or "$a".
func (s *source) factsAccess(variable *syntax.Variable, keys string) string {
	switch {
	case s.isUnenclosed(variable):
		return "${facts" + keys + "}"
	case s.Text[variable.Start] == '$':
		return "$facts" + keys
	}
	return "facts" + keys
}

// isLegacyFact reports whether puppet-lint takes a fact for a legacy one. It overlooks a few.
func isLegacyFact(name string) bool {
	overlooked := name == "dhcp_servers" || strings.HasPrefix(name, "scope6") || strings.HasPrefix(name, "windows_")
	return !overlooked && (inventory.IsLegacyFact(name) || modernKeys(name) != "")
}

// factFamily is a set of legacy facts with a device's name in theirs, and the keys that replace them.
type factFamily struct {
	name *regexp.Regexp
	keys string
}

var factFamilies = sync.OnceValue(func() []factFamily {
	family := func(name, keys string) factFamily { return factFamily{regexp.MustCompile("^" + name + "$"), keys} }
	const iface = "['networking']['interfaces']"
	return []factFamily{
		family(`ipaddress(6?)_(.+)`, iface+"['$2']['ip$1']"),
		family(`macaddress_(.+)`, iface+"['$1']['mac']"),
		family(`(netmask6?|network6?|mtu)_(.+)`, iface+"['$2']['$1']"),
		family(`blockdevice_(.+)_(model|size|vendor)`, "['disks']['$1']['$2']"),
		family(`processor(\d+)`, "['processors']['models'][$1]"),
		family(`macosx_buildversion`, "['os']['macosx']['build']"),
		family(`macosx_productname`, "['os']['macosx']['product']"),
		family(`macosx_productversion`, "['os']['macosx']['version']['full']"),
		family(`macosx_productversion_(major|minor|patch)`, "['os']['macosx']['version']['$1']"),
		family(`xendomains`, "['xen']['domains']"),
		family(`sp_(.+)`, "['system_profiler']['$1']"),
		family(`ldom_(.+)`, "['ldom']['$1']"),
		family(`zone_(.+)_(brand|id|iptype|name|path|status|uuid)`, "['solaris_zones']['zones']['$1']['$2']"),
	}
})

// modernKeys returns the keys of the structured fact that replaces a legacy one, such as "['os']['family']", or "".
func modernKeys(name string) string {
	if path := inventory.ModernFact(name); path != "" {
		return "['" + strings.ReplaceAll(path, ".", "']['") + "']"
	}
	for _, family := range factFamilies() {
		// A custom fact such as network_zone names no interface, and the inventory can tell.
		if family.name.MatchString(name) && (inventory.IsLegacyFact(name) || !strings.Contains(family.keys, "interfaces")) {
			return family.name.ReplaceAllString(name, family.keys)
		}
	}
	return ""
}

var topScopeFacts = &Check{
	Name:    "top_scope_facts",
	Summary: "A fact is read as a top-scope variable",
	Why:     "`$facts` shows that the value is a fact. List top-scope variables that are none in `--top-scope-variables`.",
	Bad:     "notice($::kernel)",
	Good:    "notice($facts['kernel'])",
	run: func(p *pass) {
		for _, variable := range p.variables {
			name, top := strings.CutPrefix(variable.Name, "::")
			if !top || strings.Contains(name, "::") || name == "facts" || name == "trusted" {
				continue
			}
			if slices.Contains(p.config.TopScopeVariables, name) || startsLikeLegacyFact(name) {
				continue
			}
			var edits []Edit
			// Of the variables that the server sets, only those about the client are facts too.
			if !slices.Contains(serverVariables, name) || strings.HasPrefix(name, "client") {
				edits = append(edits, replace(variable, p.factsAccess(variable, "['"+name+"']")))
			}
			p.report(variable, "top scope fact instead of facts hash", edits...)
		}
	},
}

// startsLikeLegacyFact reports whether puppet-lint leaves a name to legacy_facts. It goes by the start of the
// name, and so also lets $::networking pass.
func startsLikeLegacyFact(name string) bool {
	for length := range len(name) {
		start := name[:length+1]
		if inventory.ModernFact(start) != "" && isLegacyFact(start) && !strings.HasPrefix(start, "ssh") {
			return true
		}
	}
	return strings.HasPrefix(name, "macosx_") || name == "xendomains"
}
