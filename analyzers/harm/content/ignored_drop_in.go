package content

import (
	"path"
	"slices"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/rules"
)

var ignoredDropIn = analyzers.New(analyzers.Doc{
	ID:       "content/ignored-drop-in",
	Severity: rules.Warning,
	Summary:  "A drop-in file has a name that its reader ignores",
	Why: `The agent writes the file, and nothing ever reads it. sudo skips the names in sudoers.d that have a dot or end in ~,
which often happens to a file that is named for a user. Debian's cron takes only letters, digits, - and _ in cron.d,
cron.daily and the like. Other folders want one extension: .conf in sysctl.d, modprobe.d, limits.d and systemd's drop-in
folders, .list or .sources in sources.list.d, .repo in yum.repos.d, .sh in profile.d and .rules in udev's rules.d.`,
	Quiet: "Hidden files, READMEs, and names that are plainly meant to be skipped, such as those that end in .disabled or .bak.",
	Bad:   `file { '/etc/sudoers.d/ann.lee': content => "ann.lee ALL=(ALL) ALL\n" }`,
	Good:  `file { '/etc/sudoers.d/ann_lee': content => "ann.lee ALL=(ALL) ALL\n" }`,
}, func(pass *analyzers.Pass) {
	eachUpdate(pass, func(node *analyzers.Node, u update) {
		if !u.isNew {
			return
		}
		reader, wants := unmetNaming(node, u.path)
		if reader == "" || isMeantToBeSkipped(path.Base(u.path)) {
			return
		}
		pass.Report(analyzers.Finding{
			At: pass.At(pass.BlameAttribute(node.Catalog, u.resource, "path")), Key: reader + " " + u.below, Node: node,
			Message: reader + " ignores " + u.shown() + " because of its name",
			Remedy:  "give it a name " + wants,
		})
	})
}, updates)

// dropInFolder is a folder whose reader takes only the names with certain extensions.
type dropInFolder struct {
	reader string
	// extensions has "" if a name may have none. The first is the one to suggest.
	extensions []string
}

var dropInFolders = map[string]dropInFolder{
	"/etc/apt/apt.conf.d/":     {"apt", []string{".conf", ""}},
	"/etc/apt/preferences.d/":  {"apt", []string{".pref", ""}},
	"/etc/apt/sources.list.d/": {"apt", []string{".list", ".sources"}},
	"/etc/ld.so.conf.d/":       {"ldconfig", []string{".conf"}},
	"/etc/modprobe.d/":         {"modprobe", []string{".conf"}},
	"/etc/modules-load.d/":     {"systemd", []string{".conf"}},
	"/etc/profile.d/":          {"the login shell", []string{".sh", ".csh", ".zsh", ".local"}},
	"/etc/security/limits.d/":  {"pam_limits", []string{".conf"}},
	"/etc/sysctl.d/":           {"sysctl", []string{".conf"}},
	"/etc/sysusers.d/":         {"systemd", []string{".conf"}},
	"/etc/tmpfiles.d/":         {"systemd", []string{".conf"}},
	"/etc/udev/rules.d/":       {"udev", []string{".rules"}},
	"/etc/yum.repos.d/":        {"yum", []string{".repo"}},
}

var cronFolders = []string{"/etc/cron.d/", "/etc/cron.hourly/", "/etc/cron.daily/", "/etc/cron.weekly/", "/etc/cron.monthly/"}

// unmetNaming returns the program that skips a file, and what it wants of a name. Both are "" for a file that is read.
func unmetNaming(node *analyzers.Node, name string) (reader, wants string) {
	dir, base := path.Split(name)
	folder, isListed := dropInFolders[dir]
	switch {
	case strings.HasSuffix(dir, "/etc/sudoers.d/") && (strings.Contains(base, ".") || strings.HasSuffix(base, "~")):
		return "sudo", "without a dot or a final ~"
	case slices.Contains(cronFolders, dir) && isDebian(node) && strings.ContainsFunc(base, isOddToCron):
		return "Debian's cron", "of letters, digits, - and _ only"
	case isListed && !slices.Contains(folder.extensions, path.Ext(base)):
		return folder.reader, "that ends in " + folder.extensions[0]
	// A unit may name a file of variables that lies among its drop-ins.
	case strings.HasPrefix(dir, "/etc/systemd/") && strings.HasSuffix(dir, ".d/") && path.Ext(base) != ".conf" && !strings.Contains(base, "env"):
		return "systemd", "that ends in .conf"
	}
	return "", ""
}

func isSkippedByReader(node *analyzers.Node, name string) bool {
	reader, _ := unmetNaming(node, name)
	return reader != "" || path.Base(name) == "README"
}

func isOddToCron(c rune) bool {
	return c != '-' && c != '_' && (c < '0' || c > '9') && (c < 'a' || c > 'z') && (c < 'A' || c > 'Z')
}

var skippedExtensions = strings.Fields(".bak .disabled .dist .example .off .old .orig .sample .save .tmp")

func isMeantToBeSkipped(base string) bool {
	return base[0] == '.' || strings.Contains(strings.ToUpper(base), "README") || slices.Contains(skippedExtensions, path.Ext(base))
}
