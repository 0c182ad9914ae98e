package standin

import (
	"cmp"
	"embed"
	"slices"
	"strconv"
	"strings"
	"sync"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/datafile"
)

// System is the facts of a machine, without its names.
type System struct {
	// Name is for people: "Debian 12", or the name of a fact set in the repo.
	Name  string
	Facts *value.Hash
}

// distribution is an operating system of which facts can be made for any release.
type distribution struct {
	// name and family are as Facter reports them, and kernel names a file in the facts folder.
	name, family, kernel string
	// aliases are further spellings, in lower case.
	aliases []string
	// releases are the current ones, the usual one first.
	releases                      []string
	architecture, packageProvider string
}

var distributions = []distribution{
	{"Debian", "Debian", "linux", nil, []string{"12", "13", "11"}, "amd64", "apt"},
	{"Ubuntu", "Debian", "linux", nil, []string{"24.04", "22.04", "26.04"}, "amd64", "apt"},
	{"RedHat", "RedHat", "linux", []string{"rhel", "el"}, []string{"9", "10", "8"}, "x86_64", "dnf"},
	{"AlmaLinux", "RedHat", "linux", []string{"alma"}, []string{"9", "10", "8"}, "x86_64", "dnf"},
	{"Rocky", "RedHat", "linux", nil, []string{"9", "10", "8"}, "x86_64", "dnf"},
	{"CentOS", "RedHat", "linux", nil, []string{"9", "10"}, "x86_64", "dnf"},
	{"OracleLinux", "RedHat", "linux", []string{"oracle"}, []string{"9", "8"}, "x86_64", "dnf"},
	{"Amazon", "RedHat", "linux", nil, []string{"2023"}, "x86_64", "dnf"},
	{"Fedora", "RedHat", "linux", nil, []string{"42"}, "x86_64", "dnf"},
	{"SLES", "Suse", "linux", []string{"suse"}, []string{"15", "16"}, "x86_64", "zypper"},
	{"OpenSuSE", "Suse", "linux", nil, []string{"15", "16"}, "x86_64", "zypper"},
	{"Archlinux", "Archlinux", "linux", []string{"arch"}, []string{"6"}, "x86_64", "pacman"},
	{"windows", "windows", "windows", nil, []string{"2022", "2025", "2019", "11"}, "x64", "windows"},
	{"Darwin", "Darwin", "darwin", []string{"macos", "osx"}, []string{"24", "25", "23"}, "x86_64", "pkgdmg"},
	{"FreeBSD", "FreeBSD", "freebsd", nil, []string{"14"}, "amd64", "pkgng"},
}

var codenames = map[string]string{
	"Debian 8": "jessie", "Debian 9": "stretch", "Debian 10": "buster", "Debian 11": "bullseye", "Debian 12": "bookworm",
	"Debian 13": "trixie", "Debian 14": "forky",
	"Ubuntu 14.04": "trusty", "Ubuntu 16.04": "xenial", "Ubuntu 18.04": "bionic", "Ubuntu 20.04": "focal",
	"Ubuntu 22.04": "jammy", "Ubuntu 24.04": "noble", "Ubuntu 26.04": "resolute",
	"RedHat 8": "Ootpa", "RedHat 9": "Plow", "RedHat 10": "Coughlan",
}

//go:embed facts
var embedded embed.FS

// sharedFacts holds the files of the facts folder by their stems.
var sharedFacts = sync.OnceValue(func() map[string]*value.Hash {
	sets := map[string]*value.Hash{}
	for _, name := range []string{"common", "linux", "windows", "darwin", "freebsd"} {
		text, err := embedded.ReadFile("facts/" + name + ".yaml")
		document, invalid := datafile.ParseYAML(name, string(text), datafile.Options{})
		if err := cmp.Or(err, invalid); err != nil {
			panic(err)
		}
		sets[name] = document.Value.(*value.Hash)
	}
	return sets
})

func findDistribution(name string) *distribution {
	i := slices.IndexFunc(distributions, func(d distribution) bool {
		return strings.EqualFold(d.name, name) || slices.Contains(d.aliases, strings.ToLower(name))
	})
	if i < 0 {
		return nil
	}
	return &distributions[i]
}

// SystemNamed returns a system such as "debian-12", "ubuntu-24.04", "macos-15", or "rocky" for its usual release.
func SystemNamed(name string) (System, bool) {
	name, release, _ := strings.Cut(name, "-")
	d := findDistribution(name)
	if d == nil {
		return System{}, false
	}
	if d.name == "Darwin" && !strings.EqualFold(name, "darwin") {
		release = darwinRelease(release)
	}
	return d.system(release), true
}

// SystemNames lists the names that SystemNamed takes, each with its usual release.
func SystemNames() (names []string) {
	for _, d := range distributions {
		names = append(names, strings.ToLower(d.name)+"-"+d.releases[0])
	}
	return names
}

// Facter reports the kernel's version as the release of macOS. Up to macOS 15 it is 9 more than the
// product's, and from macOS 26 it is one less.
const (
	lastNumberedMacOS = 15
	darwinAhead       = 9
)

func darwinRelease(macOS string) string {
	product, err := strconv.Atoi(macOS)
	switch {
	case err != nil:
		return ""
	case product <= lastNumberedMacOS:
		return strconv.Itoa(product + darwinAhead)
	}
	return strconv.Itoa(product - 1)
}

func macOSRelease(darwin string) string {
	kernel, _ := strconv.Atoi(darwin)
	if kernel <= lastNumberedMacOS+darwinAhead {
		return strconv.Itoa(kernel - darwinAhead)
	}
	return strconv.Itoa(kernel + 1)
}

// system returns the facts of one release, structured and legacy. "" stands for the usual release.
func (d *distribution) system(release string) System {
	major := cmp.Or(release, d.releases[0])
	full := major
	if d.name != "Ubuntu" && d.name != "windows" && d.name != "Amazon" && d.name != "Fedora" {
		major, _, _ = strings.Cut(major, ".")
		full = major + ".5"
	}
	name := d.name + " " + major
	version := []string{"full", full, "major", major}
	if full != major {
		version = append(version, "minor", "5")
	}
	os := hashOf("architecture", d.architecture, "family", d.family, "hardware", "x86_64", "name", d.name)
	os = with(os, "release", hashOf(version...))
	facts := hashOf("architecture", d.architecture, "operatingsystem", d.name, "operatingsystemmajrelease", major,
		"operatingsystemrelease", full, "osfamily", d.family, "package_provider", d.packageProvider)
	switch d.kernel {
	case "linux":
		codename := cmp.Or(codenames[name], "n/a")
		distro := hashOf("codename", codename, "description", d.name+" "+full, "id", d.name)
		os = with(os, "distro", with(distro, "release", hashOf(version...)))
		os = with(os, "selinux", d.selinux())
		facts = facts.Merge(hashOf("lsbdistcodename", codename, "lsbdistid", d.name, "lsbdistrelease", full, "lsbmajdistrelease", major))
	case "windows":
		os = with(os, "windows", windowsEdition(major))
	case "darwin":
		product := macOSRelease(major)
		name = "macOS " + product
		os = with(os, "macosx", with(hashOf("product", "macOS"), "version", hashOf("full", product+".5", "major", product, "minor", "5")))
		fallthrough
	default:
		facts = facts.Merge(hashOf("kernelmajversion", full, "kernelrelease", full+".0", "kernelversion", full+".0"))
	}
	return System{Name: name, Facts: sharedFacts()["common"].Merge(sharedFacts()[d.kernel]).Merge(with(facts, "os", os))}
}

func (d *distribution) selinux() *value.Hash {
	if d.family != "RedHat" {
		return with(value.EmptyHash, "enabled", value.False)
	}
	modes := hashOf("config_mode", "enforcing", "config_policy", "targeted", "current_mode", "enforcing")
	return with(with(modes, "enabled", value.True), "enforced", value.True)
}

// windowsEdition tells a server, whose release is a year, from a desktop.
func windowsEdition(release string) *value.Hash {
	const folder = `C:\Windows\system32`
	if strings.HasPrefix(release, "20") {
		return hashOf("edition_id", "ServerStandard", "installation_type", "Server", "product_name", "Windows Server "+release+" Standard", "system32", folder)
	}
	return hashOf("edition_id", "Professional", "installation_type", "Client", "product_name", "Windows "+release+" Pro", "system32", folder)
}

// hashOf returns the hash of some keys, each followed by its text.
func hashOf(pairs ...string) *value.Hash {
	var entries []value.Entry
	for pair := range slices.Chunk(pairs, 2) {
		entries = append(entries, value.Entry{Key: value.Str(pair[0]), Value: value.Str(pair[1])})
	}
	return value.NewHash(entries...)
}

func with(hash *value.Hash, key string, v value.Value) *value.Hash {
	return hash.Merge(value.NewHash(value.Entry{Key: value.Str(key), Value: v}))
}

// fact returns the text of a fact with a dotted name, or "".
func (s System) fact(name string) string {
	var found value.Value = s.Facts
	for key := range strings.SplitSeq(name, ".") {
		hash, isHash := found.(*value.Hash)
		if !isHash {
			return ""
		}
		found = hash.Field(key)
	}
	if text, isText := found.(*value.String); isText {
		return text.Text
	}
	return ""
}

// Family returns the system's os.family.
func (s System) Family() string { return cmp.Or(s.fact("os.family"), s.fact("osfamily")) }
