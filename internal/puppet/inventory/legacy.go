package inventory

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// coreFacts are those that Facter 4 and the agent report, without the legacy ones.
var coreFacts = strings.Fields(`
	agent_specified_environment clientcert clientnoop clientversion
	aio_agent_version augeas az_metadata cloud disks dmi ec2_metadata ec2_userdata env_windows_installdir
	facterversion filesystems fips_enabled gce hypervisors identity is_virtual kernel kernelmajversion
	kernelrelease kernelversion ldom load_averages memory mountpoints networking os partitions path processors
	puppetversion ruby solaris_zones ssh system_profiler system_uptime timezone virtual xen zfs_featurenumbers
	zfs_version zpool_featureflags zpool_featurenumbers zpool_version`)

// IsCoreFact reports whether a Puppet 8 agent reports a fact, where it applies, without any module.
func IsCoreFact(name string) bool { return slices.Contains(coreFacts, name) }

// modernFacts gives, for the flat facts that Facter keeps for old code, the dotted path of the
// structured fact that replaces each. It is "" where none does.
var modernFacts = map[string]string{
	"architecture": "os.architecture", "augeasversion": "augeas.version", "bios_release_date": "dmi.bios.release_date",
	"bios_vendor": "dmi.bios.vendor", "bios_version": "dmi.bios.version", "blockdevices": "",
	"boardassettag": "dmi.board.asset_tag", "boardmanufacturer": "dmi.board.manufacturer",
	"boardproductname": "dmi.board.product", "boardserialnumber": "dmi.board.serial_number",
	"chassisassettag": "dmi.chassis.asset_tag", "chassistype": "dmi.chassis.type", "dhcp_servers": "",
	"domain": "networking.domain", "fqdn": "networking.fqdn", "gid": "identity.group", "hardwareisa": "processors.isa",
	"hardwaremodel": "os.hardware", "hostname": "networking.hostname", "id": "identity.user", "interfaces": "",
	"ipaddress": "networking.ip", "ipaddress6": "networking.ip6", "lsbdistcodename": "os.distro.codename",
	"lsbdistdescription": "os.distro.description", "lsbdistid": "os.distro.id", "lsbdistrelease": "os.distro.release.full",
	"lsbmajdistrelease": "os.distro.release.major", "lsbminordistrelease": "os.distro.release.minor",
	"lsbrelease": "os.distro.specification", "macaddress": "networking.mac", "manufacturer": "dmi.manufacturer",
	"memoryfree": "memory.system.available", "memoryfree_mb": "", "memorysize": "memory.system.total", "memorysize_mb": "",
	"netmask": "networking.netmask", "netmask6": "networking.netmask6", "network": "networking.network",
	"network6": "networking.network6", "operatingsystem": "os.name", "operatingsystemmajrelease": "os.release.major",
	"operatingsystemrelease": "os.release.full", "osfamily": "os.family", "physicalprocessorcount": "processors.physicalcount",
	"processorcount": "processors.count", "productname": "dmi.product.name", "rubyplatform": "ruby.platform",
	"rubysitedir": "ruby.sitedir", "rubyversion": "ruby.version", "scope6": "networking.scope6", "selinux": "os.selinux.enabled",
	"selinux_config_mode": "os.selinux.config_mode", "selinux_config_policy": "os.selinux.config_policy",
	"selinux_current_mode": "os.selinux.current_mode", "selinux_enforced": "os.selinux.enforced",
	"selinux_policyversion": "os.selinux.policy_version", "serialnumber": "dmi.product.serial_number",
	"sshdsakey": "ssh.dsa.key", "sshecdsakey": "ssh.ecdsa.key", "sshed25519key": "ssh.ed25519.key", "sshrsakey": "ssh.rsa.key",
	"swapencrypted": "memory.swap.encrypted", "swapfree": "memory.swap.available", "swapfree_mb": "",
	"swapsize": "memory.swap.total", "swapsize_mb": "", "system32": "os.windows.system32", "uptime": "system_uptime.uptime",
	"uptime_days": "system_uptime.days", "uptime_hours": "system_uptime.hours", "uptime_seconds": "system_uptime.seconds",
	"uuid": "dmi.product.uuid", "windows_display_version": "os.windows.display_version",
	"windows_edition_id": "os.windows.edition_id", "windows_installation_type": "os.windows.installation_type",
	"windows_product_name": "os.windows.product_name", "windows_release_id": "os.windows.release_id",
	"xendomains": "", "zonename": "solaris_zones.current", "zones": "",
}

// perDevice matches the legacy facts whose names hold that of a disk, an interface or the like.
// Interfaces are told by their usual names, so that a custom fact such as network_zone is not taken for one.
var perDevice = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(blockdevice_.+_(model|size|vendor)|macosx_.+|processor\d+|sshfp_(dsa|ecdsa|ed25519|rsa)|` +
		`(ipaddress6?|macaddress|netmask6?|network6?|scope6|mtu)_(lo|Ethernet.*|br-.+|veth.+|[a-z]+\d.*))$`)
})

// IsLegacyFact reports whether a Puppet 8 agent leaves a fact out by default.
func IsLegacyFact(name string) bool {
	_, listed := modernFacts[name]
	return listed || perDevice().MatchString(name)
}

// ModernFact returns the dotted path of the structured fact that replaces a legacy one, or "".
func ModernFact(name string) string { return modernFacts[name] }

// IsModernFact reports whether a dotted path leads to, or towards, the replacement of a legacy fact.
func IsModernFact(path string) bool { return modernPaths()[path] }

var modernPaths = sync.OnceValue(func() map[string]bool {
	paths := map[string]bool{}
	for _, path := range modernFacts {
		for end := len(path); end > 0; end = strings.LastIndexByte(path[:end], '.') {
			paths[path[:end]] = true
		}
	}
	return paths
})

// WithoutLegacyFacts returns the node as a Puppet 8 agent reports it by default.
func (n *Node) WithoutLegacyFacts() *Node {
	changed := *n
	changed.Facts = n.Facts.WithoutFields(IsLegacyFact)
	return &changed
}
