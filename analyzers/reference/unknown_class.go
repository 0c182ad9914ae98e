package reference

import (
	"puppet-impact/analyzers"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/rules"
)

var unknownClass = analyzers.New(analyzers.Doc{
	ID:       "reference/unknown-class",
	Severity: rules.Error,
	Summary:  "A class is included, declared or inherited that does not exist",
	Why:      `Every node that reaches the line stops compiling. Often the class was renamed, or its file does not match its name.`,
	Quiet:    `Names that are computed or come from Hiera, which show when a node is compiled, names that the file asks defined() about, and a manifest that a .gitignore keeps out of the repo or that a sample stands for.`,
	Bad: `
-- manifests/site.pp --
include profile::wbe
-- modules/profile/manifests/web.pp --
class profile::web {}`,
	Good: `
include profile::web`,
}, func(pass *analyzers.Pass) {
	report(pass, class, compiler.UnknownClass, func(m mention) (string, string) {
		if pass.ClassOrDefine(m.name) != nil {
			return m.name + " is a defined type, not a class, so the compile fails here", "declare it as a resource, with a title"
		}
		return "there is no class " + m.name + ", so the compile fails here", suggestName(pass, m, "manifests")
	})
}, unresolved)
