package reference

import (
	"puppet-impact/analyzers"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/rules"
)

var unknownSource = analyzers.New(analyzers.Doc{
	ID:       "reference/unknown-source",
	Severity: rules.Error,
	Summary:  "A puppet:///modules source names a file that does not exist",
	Why: `The catalog compiles, but the resource fails on the agent, and all that depends on it is skipped. For a key, a certificate
or passwords, which sites keep out of git, the finding is a note.`,
	Quiet: `Sources that are computed, on other mounts, or in a list of which one exists, and resources that are absent.`,
	Bad: `
-- manifests/site.pp --
file { '/etc/motd': source => 'puppet:///modules/base/files/motd' }
-- modules/base/files/motd --
Welcome`,
	Good: `
file { '/etc/motd': source => 'puppet:///modules/base/motd' }`,
}, func(pass *analyzers.Pass) {
	report(pass, source, compiler.UnknownFile, func(m mention) (string, string) {
		return "there is no file for " + m.name + ", so the resource fails on the agent", suggestFile(pass, m, "files")
	})
}, unresolved)
