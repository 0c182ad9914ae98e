package reference

import (
	"puppet-impact/analyzers"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/rules"
)

var unknownTemplate = analyzers.New(analyzers.Doc{
	ID:       "reference/unknown-template",
	Severity: rules.Error,
	Summary:  "template(), epp() or file() names a file that does not exist",
	Why:      `Every node that reaches the call stops compiling. The name is the module and then the path below its templates or files folder.`,
	Quiet:    `Names that are computed or absolute, which show when a node is compiled.`,
	Bad: `
-- manifests/site.pp --
file { '/etc/motd': content => epp('base/templates/motd.epp') }
-- modules/base/templates/motd.epp --
Welcome`,
	Good: `
file { '/etc/motd': content => epp('base/motd.epp') }`,
}, func(pass *analyzers.Pass) {
	report(pass, template, compiler.UnknownFile, func(m mention) (string, string) {
		return "there is no file for " + m.name + ", so the compile fails here", suggestFile(pass, m, "templates", "files")
	})
}, unresolved)
