package reference

import (
	"puppet-impact/analyzers"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/rules"
)

var unknownFunction = analyzers.New(analyzers.Doc{
	ID:       "reference/unknown-function",
	Severity: rules.Error,
	Summary:  "A function is called that does not exist",
	Why:      `Every node that reaches the call stops compiling. After an upgrade of stdlib, look for the function under stdlib::.`,
	Quiet:    `A function without a module in its name, unless all modules are available; it is then a warning until a node is seen to fail.`,
	Bad: `
-- manifests/site.pp --
notice(web::prot())
-- modules/web/functions/port.pp --
function web::port() { 80 }`,
	Good: `
notice(web::port())`,
}, func(pass *analyzers.Pass) {
	report(pass, function, compiler.UnknownFunction, func(m mention) (string, string) {
		return "there is no function " + m.name + ", so the compile fails here", suggestName(pass, m, "functions")
	})
}, unresolved)
