package expectorder

import (
	"path"
	"strings"
	"sync"
)

// wellKnown lists software whose packages, services and files do not share one name. A line is its
// name, its other names, and the paths that it reads; a path that ends in a slash stands for all below.
const wellKnown = `
apache    apache2 httpd
bind      bind9 named
chrony    chronyd
cron      cronie crond vixie-cron
dhcpd     isc-dhcp-server dhcp-server /etc/dhcp/dhcpd.conf
docker    docker.io docker-engine moby-engine /etc/docker/daemon.json
exim      exim4 exim4-daemon-light exim4-daemon-heavy
freeradius radiusd
iscsi     iscsid open-iscsi iscsi-initiator-utils
libvirt   libvirtd libvirt-daemon-system
multipath multipathd multipath-tools device-mapper-multipath
ntp       ntpsec
pdns      powerdns
smart     smartd smartmontools
strongswan ipsec strongswan-starter
mongodb   mongod mongodb-org mongodb-org-server
mysql     mysqld mariadb mysql-community-server percona-server-server /etc/my.cnf /etc/my.cnf.d/
nfs       nfs-kernel-server nfs-server nfs-utils /etc/exports /etc/exports.d/
nrpe      nagios-nrpe-server /etc/nagios/nrpe.cfg /etc/nagios/nrpe.d/ /etc/nrpe.d/
rabbitmq  /etc/rabbitmq/enabled_plugins
samba     smbd smb
slapd     openldap-servers /etc/ldap/slapd.conf /etc/openldap/slapd.conf
snmpd     net-snmp /etc/snmp/snmpd.conf
sshd      ssh openssh-server /etc/ssh/sshd_config /etc/ssh/sshd_config.d/
wireguard wireguard-tools wg-quick
sudo      /etc/sudoers /etc/sudoers.d/
auditd    audit
autofs    /etc/auto.master /etc/auto.master.d/
systemd-journald  /etc/systemd/journald.conf /etc/systemd/journald.conf.d/
systemd-resolved  /etc/systemd/resolved.conf /etc/systemd/resolved.conf.d/
systemd-timesyncd /etc/systemd/timesyncd.conf /etc/systemd/timesyncd.conf.d/
zabbix-agent      /etc/zabbix/zabbix_agentd.conf /etc/zabbix/zabbix_agentd.d/
`

// knownSoftware maps the names and the paths of wellKnown to the software.
var knownSoftware = sync.OnceValue(func() map[string]string {
	table := map[string]string{}
	for line := range strings.Lines(wellKnown) {
		words := strings.Fields(line)
		for _, word := range words {
			table[word] = words[0]
		}
	}
	return table
})

// softwareOf reduces the name of a package, a service or a directory to what they would share:
// redis-server is redis, postgresql-15 is postgresql, and ntpd is ntp.
func softwareOf(name string) string {
	name, _, _ = strings.Cut(strings.ToLower(strings.TrimSuffix(name, ".service")), "@")
	name = strings.ReplaceAll(name, "_", "-")
	if strings.HasPrefix(name, "php") && strings.HasSuffix(name, "-fpm") {
		return "php-fpm"
	}
	for _, shorten := range []func(string) string{dropEdition, dropVersion, dropEdition, dropDaemon} {
		if software := knownSoftware()[name]; software != "" {
			return software
		}
		name = shorten(name)
	}
	return name
}

func dropEdition(name string) string {
	switch dash := strings.LastIndexByte(name, '-'); name[dash+1:] {
	case "server", "daemon", "service", "ce", "ee", "oss", "full", "light", "core", "enterprise":
		if dash > 0 {
			return name[:dash]
		}
	}
	return name
}

func dropVersion(name string) string {
	if bare := strings.TrimRight(name, "0123456789.-"); len(bare) > 3 {
		return bare
	}
	return name
}

func dropDaemon(name string) string {
	if len(name) > 3 && name != "systemd" {
		return strings.TrimSuffix(name, "d")
	}
	return name
}

// owner is what a path says about the software that reads it.
type owner struct {
	software string
	// name is the software's name as the path spells it, or the name of a unit.
	name string
	// isUnit is set for a unit file, a drop-in or an init script, and isSettings for a path that is known
	// to be read when the service starts.
	isUnit, isSettings bool
}

var (
	unitDirectories     = []string{"/etc/systemd/system/", "/lib/systemd/system/", "/usr/lib/systemd/system/", "/etc/init.d/"}
	defaultsDirectories = []string{"/etc/default/", "/etc/sysconfig/"}
	configDirectories   = []string{"/etc/opt/", "/etc/", "/usr/local/etc/", "/opt/", "/srv/"}
	// A package brings a directory of its name in these, but no settings.
	stateDirectories = []string{"/var/lib/", "/var/log/", "/usr/share/"}
	// Many programs keep their files in these, so a name says nothing about who reads one.
	sharedNames = " cron dhcp docker init ldap nagios network openldap php puppet puppetlabs security snmp ssh ssl systemd zabbix "
)

func ownerOf(name string) owner {
	for _, known := range []string{name, path.Dir(name) + "/"} {
		if software := knownSoftware()[known]; software != "" {
			return owner{software: software, isSettings: true}
		}
	}
	if strings.HasPrefix(name, "/etc/php/") && strings.Contains(name, "/fpm/") {
		return owner{software: "php-fpm"}
	}
	if first, _, ok := below(name, unitDirectories); ok {
		return owner{name: strings.TrimSuffix(strings.TrimSuffix(first, ".d"), ".service"), isUnit: true, isSettings: true}
	}
	if first, rest, ok := below(name, defaultsDirectories); ok && rest == "" {
		return owner{software: softwareOf(first), name: first, isSettings: true}
	}
	first, rest, ok := below(name, configDirectories)
	if extension := path.Ext(first); extension == ".d" || IsConfigName(first) {
		first = strings.TrimSuffix(strings.TrimSuffix(first, extension), ".conf")
	}
	// Below /opt and /srv lie programs and data too.
	isData := !strings.Contains(name, "/etc/") && (!IsConfigName(rest) || strings.Count(rest, "/") > 1)
	if !ok || isData || strings.Contains(sharedNames, " "+first+" ") {
		return owner{}
	}
	return owner{software: softwareOf(first), name: first}
}

// below splits the part of a path below one of some directories at its first slash.
func below(name string, directories []string) (first, rest string, ok bool) {
	for _, directory := range directories {
		if inner, ok := strings.CutPrefix(name, directory); ok {
			first, rest, _ = strings.Cut(inner, "/")
			return first, rest, true
		}
	}
	return "", "", false
}

// IsConfigName reports whether a file is named like the settings that a daemon reads once, as it starts.
func IsConfigName(name string) bool {
	switch path.Ext(name) {
	case ".conf", ".cfg", ".cf", ".cnf", ".config", ".ini", ".toml", ".yaml", ".yml", ".json", ".xml", ".properties",
		".env", ".hcl", ".options", ".vcl", ".local":
		return true
	}
	base := path.Base(name)
	dir := path.Base(path.Dir(name))
	isDropIn := strings.HasSuffix(dir, ".d") && path.Ext(base) == "" || strings.HasPrefix(dir, "sites-")
	return isDropIn || base == "config" || base == "env" || base == "Caddyfile" || base == dir+"rc"
}

// Other programs read what lies in these directories, whoever puts it there.
var foreignDirectories = []string{
	"/etc/apt/", "/etc/cron", "/etc/facter/", "/etc/ld.so", "/etc/logrotate", "/etc/modprobe.d/", "/etc/modules-load.d/", "/etc/pam.d/",
	"/etc/profile.d/", "/etc/puppetlabs/facter/", "/etc/rsyslog.d/", "/etc/security/", "/etc/sudoers", "/etc/sysctl", "/etc/tmpfiles.d/", "/etc/yum",
	"/var/www/",
}
