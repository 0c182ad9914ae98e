package restype

import (
	"slices"
	"strings"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/catalog"
)

// shippedProviders are those that Puppet 7 or 8 and their bundled modules have, on any system.
var shippedProviders = map[string]string{
	"exec":  "posix shell windows",
	"file":  "posix windows",
	"group": "aix directoryservice groupadd ldap pw windows_adsi",
	"package": `aix appdmg apple apt aptitude aptrpm blastwave dnf dnfmodule dpkg fink freebsd gem hpux macports nim
		openbsd opkg pacman pip pip2 pip3 pkg pkgdmg pkgin pkgng pkgutil portage ports portupgrade puppet_gem
		puppetserver_gem rpm rug sun sunfreeware tdnf up2date urpmi windows xbps yum zypper`,
	"service": `base bsd daemontools debian freebsd gentoo init launchd openbsd openrc openwrt rcng redhat runit service
		smf src systemd upstart windows`,
	"user": "aix directoryservice hpuxuseradd ldap openbsd pw user_role_add useradd windows_adsi",

	"augeas": "augeas", "cron": "crontab", "host": "parsed", "mailalias": "aliases", "mount": "parsed",
	"scheduled_task": "taskscheduler_api2 win32_taskscheduler", "selboolean": "getsetsebool", "selmodule": "semodule",
	"ssh_authorized_key": "parsed", "sshkey": "parsed", "yumrepo": "inifile", "zfs": "zfs", "zone": "solaris", "zpool": "zpool",
}

// ShipsProvider reports whether the agent has a provider of a type without any module.
func ShipsProvider(typeName, provider string) bool {
	return slices.Contains(strings.Fields(shippedProviders[typeName]), provider)
}

// ValidateProvider refuses a resource that names a provider which does not exist. One that exists but
// does not suit the node fails only its own resource. t and reads may be nil.
func ValidateProvider(reads *trace.Set, r *catalog.Resource, t *Type) *Refusal {
	if t == nil || t.HasProvider == nil {
		return nil
	}
	written := r.Get("provider")
	if written == nil {
		return nil
	}
	if name, isText := catalog.Text(first(written)); !settled(catalog.Unwrap(written)) || isText && t.HasProvider(reads, name) {
		return nil
	}
	refusal := refuse("provider", "provider is %s, but neither Puppet nor a module has such a provider of %s", brief(written), t.Name)
	refusal.Remedy = "correct the name, or add the module that has the provider"
	return refusal
}
