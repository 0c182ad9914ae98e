package restype

import (
	"net/netip"
	"slices"
	"strings"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
)

func cronType() *Type {
	all := attributes{
		"command":     property(text("be a string", anything)),
		"ensure":      ensurable(),
		"environment": property(text("have the form NAME=value", matches(`^(\s*\w+\s*=|absent$)`))),
		"hour":        cronField("an hour from 0 to 23", 0, 23, ""),
		"minute":      cronField("a minute from 0 to 59", 0, 59, ""),
		"month": cronField("a month, or a number from 1 to 12", 1, 12,
			"january february march april may june july august september october november december"),
		"monthday": cronField("a day from 1 to 31", 1, 31, ""),
		"special":  property(oneOf("reboot yearly annually monthly weekly daily midnight hourly absent")),
		"weekday":  cronField("a day, or a number from 0 to 7", 0, 7, "sunday monday tuesday wednesday thursday friday saturday"),
	}.free("name provider target user")
	return describe(Type{Name: "cron", Automatic: cronRelations}, all, validateCron)
}

func cronField(what string, lowest, highest int, names string) attribute {
	pattern := matches(`^(absent|\*|\*/\d+|\d+-\d+(/\d+)?)$`)
	return property(spelled("be "+what+", a range or a step, with several in an array", func(field string) bool {
		if isDigits(field) {
			return inRange(field, lowest, highest)
		}
		return pattern(field) || slices.ContainsFunc(strings.Fields(names), func(name string) bool {
			return strings.EqualFold(field, name) || strings.EqualFold(field, name[:3])
		})
	}))
}

// cronRelations takes the agent to run as root, whose crontab is then the default.
func cronRelations(found []Relation, r *catalog.Resource, _ Catalog) []Relation {
	if user := first(r.Get("user")); user != nil {
		return requiring(found, "User", user)
	}
	return append(found, Relation{Require, "User", "root"})
}

func validateCron(r *catalog.Resource) *Refusal {
	if special := r.Text("special"); special == "" || special == "absent" {
		return nil
	}
	for _, field := range []string{"minute", "hour", "weekday", "monthday", "month"} {
		if word := catalog.Word(first(r.Get(field))); word != "" && word != "absent" && word != "*" {
			return refuse(field, "it has both special and %s", field)
		}
	}
	return nil
}

func mountType() *Type {
	all := attributes{
		"atboot":      property(oneOf("true false yes no")),
		"blockdevice": property(text("hold no white space", lacks(whitespace))),
		"dump":        property(spelled("be 0, 1 or 2", matches(`[012]`))),
		"ensure":      property(oneOf("mounted unmounted present defined absent")),
		"remounts":    trueOrFalse(),
	}.and("fstype options", property(text("be a string without white space", isWord))).
		free("device name pass provider target")
	return describe(Type{
		Name:        "mount",
		Refreshes:   true,
		SelfRefresh: true,
		AgentKey:    mountPoint,
		Automatic:   mountRelations,
	}, all, nil)
}

func mountPoint(r *catalog.Resource) (string, bool) {
	name := r.Title
	ok := true
	if written := r.Get("name"); written != nil {
		name, ok = catalog.Text(written)
	}
	if trimmed := strings.TrimRight(name, "/"); trimmed != "" {
		return trimmed, ok
	}
	return name, ok
}

func mountRelations(found []Relation, r *catalog.Resource, c Catalog) []Relation {
	point, ok := mountPoint(r)
	if !ok {
		return found
	}
	for dir := parentOf(point); dir != ""; dir = parentOf(dir) {
		found = append(found, Relation{Require, "Mount", dir})
	}
	below := point + "/"
	for _, file := range c.OfType("File") {
		if name, ok := FilePath(file); ok && len(name) > len(below) && strings.HasPrefix(name, below) {
			found = append(found, Relation{Before, "File", name})
		}
	}
	return found
}

func hostType() *Type {
	all := attributes{
		"comment":      property(text("be one line", lacks("\r\n"))),
		"ensure":       ensurable(),
		"host_aliases": property(text("be one name, with several in an array", isWord)),
		"ip":           property(text("be an IP address", isAddress)),
		"name":         parameter(text("be a host name", isHostName)),
	}.free("provider target")
	return describe(Type{Name: "host"}, all, nil)
}

func isAddress(text string) bool {
	if octets := strings.Split(text, "."); len(octets) == 4 && !strings.Contains(text, ":") {
		return !slices.ContainsFunc(octets, func(octet string) bool { return !isDigits(octet) || !inRange(octet, 0, 255) })
	}
	_, err := netip.ParseAddr(strings.Trim(text, " \t"))
	return err == nil
}

func isHostName(text string) bool {
	for label := range strings.SplitSeq(strings.TrimRight(text, "."), ".") {
		isOdd := func(c rune) bool {
			return c != '-' && c != '_' && (c < '0' || c > '9') && (c|' ' < 'a' || c|' ' > 'z')
		}
		if label == "" || strings.ContainsFunc(label, isOdd) || strings.Trim(label, "-") != label {
			return false
		}
	}
	return true
}

func mailaliasType() *Type {
	all := attributes{"ensure": ensurable(), "file": property(absolutePath())}.free("name provider recipient target")
	return describe(Type{Name: "mailalias"}, all, func(r *catalog.Resource) *Refusal {
		if isSet(r, "recipient") && isSet(r, "file") {
			return refuse("file", "it has both a recipient and a file")
		}
		return nil
	})
}

func augeasType() *Type {
	all := attributes{"show_diff": boolean(), "type_check": trueOrFalse()}.
		free("changes context force incl lens load_path name onlyif provider returns root")
	return describe(Type{Name: "augeas"}, all, func(r *catalog.Resource) *Refusal {
		if isSet(r, "lens") && r.Get("incl") == nil || isSet(r, "incl") && r.Get("lens") == nil {
			return refuse("", "it has only one of lens and incl, which go together")
		}
		return nil
	})
}

func yumrepoType() *Type {
	setting := func(want, pattern string) attribute {
		return property(spelled("be "+want+", or absent", matches(`\A(absent|`+pattern+`)\z`)))
	}
	const url = `(?i:file|https?|ftp):[^\s{}|^"<>\\]*`
	all := attributes{
		"bandwidth":       setting("a rate, such as 10M", `\d+[kMG]?`),
		"ensure":          ensurable(),
		"failovermethod":  setting("roundrobin or priority", `roundrobin.*|.*priority`),
		"http_caching":    setting("packages, all or none", `packages|all|none`),
		"metadata_expire": setting("a time, such as 6h, or never", `\d+[dhm]?|never`),
		"priority":        setting("a number", `-?\d+`),
		"proxy":           setting("a URL or _none_", `|_none_|`+url),
		"throttle":        setting("a rate or a percentage", `\d+[kMG%]?`),
	}.and("baseurl gpgkey", setting("file, http, https or ftp URLs", `|`+url+`(\s+`+url+`)*\s*`)).
		and("gpgcakey include metalink mirrorlist", setting("a file, http, https or ftp URL", url)).
		and("cost deltarpm_metadata_percentage deltarpm_percentage minrate mirrorlist_expire retries timeout", setting("a whole number", `\d+`)).
		and(`assumeyes enabled enablegroups gpgcheck keepalive module_hotfixes payload_gpgcheck protect repo_gpgcheck
			s3_enabled skip_if_unavailable sslverify`, setting("true, false, yes, no, 1 or 0", `true|false|yes|no|0|1`)).
		free(`descr exclude includepkgs name password provider proxy_password proxy_username sslcacert sslclientcert
			sslclientkey target username`)
	return describe(Type{Name: "yumrepo"}, all, nil)
}

func selbooleanType() *Type {
	all := attributes{"persistent": trueOrFalse(), "value": property(oneOf("on off true false"))}.free("name provider")
	return describe(Type{Name: "selboolean"}, all, nil)
}

func selmoduleType() *Type {
	all := attributes{"ensure": ensurable(), "syncversion": property(oneOf("true false"))}.
		free("name provider selmoduledir selmodulepath")
	automatic := func(found []Relation, r *catalog.Resource, _ Catalog) []Relation {
		policy := r.Get("selmodulepath")
		if policy == nil {
			policy = value.Str(textOr(r, "selmoduledir", "/usr/share/selinux/targeted") + "/" + textOr(r, "name", r.Title) + ".pp")
		}
		return requiring(found, "File", policy)
	}
	return describe(Type{Name: "selmodule", Automatic: automatic}, all, nil)
}

func textOr(r *catalog.Resource, attribute, fallback string) string {
	if text, ok := catalog.Text(r.Get(attribute)); ok {
		return text
	}
	return fallback
}

func zfsType() *Type {
	all := attributes{"ensure": ensurable()}.free(`aclinherit aclmode acltype atime canmount checksum compression copies
		dedup defaultuserquota devices exec logbias mountpoint name nbmand overlay primarycache provider quota readonly
		recordsize refquota refreservation relatime reservation secondarycache setuid shareiscsi sharenfs sharesmb snapdir
		sync version volsize vscan xattr zoned`)
	automatic := func(found []Relation, r *catalog.Resource, _ Catalog) []Relation {
		for dataset := parentOf(textOr(r, "name", r.Title)); dataset != ""; dataset = parentOf(dataset) {
			if strings.Contains(dataset, "/") {
				found = append(found, Relation{Require, "Zfs", dataset})
			}
		}
		pool, _, _ := strings.Cut(textOr(r, "name", r.Title), "/")
		return append(found, Relation{Require, "Zpool", pool})
	}
	return describe(Type{Name: "zfs", Automatic: automatic}, all, nil)
}

func zpoolType() *Type {
	all := attributes{"ensure": ensurable()}.
		and("mirror raidz", property(text("name disks with spaces between them", lacks(",")))).
		free("ashift autoexpand cache disk failmode log pool provider raid_parity spare")
	return describe(Type{Name: "zpool", Namevars: []string{"pool"}}, all, func(r *catalog.Resource) *Refusal {
		given := slices.DeleteFunc([]string{"disk", "mirror", "raidz"}, func(layout string) bool { return !isSet(r, layout) })
		if len(given) > 1 {
			return refuse(given[1], "it has both %s and %s", given[0], given[1])
		}
		return nil
	})
}

func zoneType() *Type {
	all := attributes{
		"autoboot": property(oneOf("true false")),
		"ensure":   property(oneOf("absent configured installed running")),
		"iptype":   property(oneOf("shared exclusive")),
	}.free("clone create_args dataset id inherit install_args ip name path pool provider realhostname shares sysidcfg")
	return describe(Type{Name: "zone"}, all, nil)
}

func scheduledTaskType() *Type {
	all := attributes{
		"command":       property(absolutePath()),
		"compatibility": property(oneOf("1 2 3 4 5 6")),
		"enabled":       property(oneOf("true false")),
		"ensure":        ensurable(),
		"working_dir":   property(absolutePath()),
	}.free("arguments description name password provider trigger user")
	return describe(Type{Name: "scheduled_task"}, all, nil)
}
