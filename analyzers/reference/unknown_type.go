package reference

import (
	"puppet-impact/analyzers"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/rules"
)

var unknownType = analyzers.New(analyzers.Doc{
	ID:       "reference/unknown-type",
	Severity: rules.Error,
	Summary:  "A resource type, a defined type or a type alias does not exist",
	Why:      `Every node that reaches the line stops compiling.`,
	Quiet:    `A type without a module in its name, unless all modules are available; it is then a warning until a node is seen to fail.`,
	Bad: `
-- manifests/site.pp --
web::vhots { 'www': }
-- modules/web/manifests/vhost.pp --
define web::vhost {}`,
	Good: `
web::vhost { 'www': }`,
}, func(pass *analyzers.Pass) {
	report(pass, resourceType, compiler.UnknownType, func(m mention) (string, string) {
		if pass.ClassOrDefine(m.name) != nil {
			return m.name + " is a class, not a resource type, so the compile fails here", "include it, or declare it with the keyword class"
		}
		return "there is no resource type " + m.name + ", so the compile fails here", suggestName(pass, m, "manifests")
	})
	report(pass, dataType, compiler.UnknownType, func(m mention) (string, string) {
		return "there is no data type " + m.name + ", so no value can be checked against it", suggestName(pass, m, "types")
	})
}, unresolved)
