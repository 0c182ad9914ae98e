package fleet

import (
	"strconv"
	"strings"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/inventory"
)

// AgentVersion returns the major version of Puppet on a node, or 0 if its facts do not say.
func AgentVersion(node *inventory.Node) int {
	for _, name := range []string{"puppetversion", "clientversion", "aio_agent_version"} {
		major, _, _ := strings.Cut(text(node.Facts.Field(name)), ".")
		if number, err := strconv.Atoi(major); err == nil {
			return number
		}
	}
	return 0
}

// interfaceFacts pairs the prefix of a legacy fact, as in ipaddress_eth0, with its key in networking.interfaces.
var interfaceFacts = [][2]string{
	{"ipaddress", "ip"}, {"ipaddress6", "ip6"}, {"macaddress", "mac"}, {"mtu", "mtu"}, {"netmask", "netmask"},
	{"netmask6", "netmask6"}, {"network", "network"}, {"network6", "network6"}, {"scope6", "scope6"},
}

// WithLegacyFacts returns a node with the legacy facts that follow from its structured ones. `puppet facts
// show` and `facter` leave those out even where the agent sends them. A node that has them is returned as it is.
func WithLegacyFacts(node *inventory.Node) *inventory.Node {
	if node.Facts.Field("osfamily") != nil {
		return node
	}
	legacy := value.NewHashBuilder(0)
	add := func(name string, fact value.Value) {
		if fact != nil && node.Facts.Field(name) == nil {
			legacy.Set(value.Str(name), fact)
		}
	}
	for _, name := range inventory.LegacyFacts() {
		add(name, field(node.Facts, strings.Split(inventory.ModernFact(name), ".")...))
	}
	if interfaces := hash(field(node.Facts, "networking", "interfaces")); interfaces != nil {
		var names []string
		for _, entry := range interfaces.Entries {
			names = append(names, text(entry.Key))
			for _, pair := range interfaceFacts {
				add(pair[0]+"_"+text(entry.Key), field(entry.Value, pair[1]))
			}
		}
		add("interfaces", value.Str(strings.Join(names, ",")))
	}
	changed := *node
	changed.Facts = node.Facts.Merge(legacy.Hash())
	return &changed
}
