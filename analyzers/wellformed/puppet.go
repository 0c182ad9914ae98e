package wellformed

import (
	"errors"

	"puppet-impact/analyzers"
	"puppet-impact/internal/base/regex"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/rules"
)

var manifest = analyzers.New(analyzers.Doc{
	ID:       "syntax/manifest",
	Severity: rules.Error,
	Summary:  "A manifest does not parse, or fails Puppet's validation",
	Why: `Every node that loads the file stops compiling. The rule refuses what "puppet parser validate"
refuses, and also what a server refuses in a module: code outside a definition, and a definition whose
name does not match its file.`,
	Quiet: "Only the first fault of a file is reported. Plans, examples and tests are not read.",
	Bad: `
file { '/etc/motd':
  owner => 'root'
  mode  => '0644',
}`,
	Good: `
file { '/etc/motd':
  owner => 'root',
  mode  => '0644',
}`,
}, func(pass *analyzers.Pass) { checkPuppet(pass, pass.Manifests()) })

var epp = analyzers.New(analyzers.Doc{
	ID:       "syntax/epp",
	Severity: rules.Error,
	Summary:  "An EPP template does not parse, or fails Puppet's validation",
	Why:      `Every node that renders the template stops compiling. The rule refuses what "puppet epp validate" refuses.`,
	Bad: `
-- modules/app/templates/app.conf.epp --
<% if $debug { -%>
log_level = debug`,
	Good: `
-- modules/app/templates/app.conf.epp --
<% if $debug { -%>
log_level = debug
<% } -%>`,
}, func(pass *analyzers.Pass) { checkPuppet(pass, pass.Templates()) })

func checkPuppet(pass *analyzers.Pass, sources []*analyzers.Source) {
	for _, source := range sources {
		err := firstFault(pass, source)
		if fault, ok := errors.AsType[*syntax.Error](err); ok {
			report(pass, pass.At(&catalog.Pos{File: source.Path, Line: fault.Line, Column: fault.Column}), fault.Message)
		} else if err != nil {
			pass.Note("not checked: " + err.Error())
		}
	}
}

func report(pass *analyzers.Pass, at analyzers.Range, message string) {
	pass.Report(analyzers.Finding{At: at, Key: message, Message: message, Remedy: "mend the syntax: no node that loads this file can compile"})
}

func firstFault(pass *analyzers.Pass, source *analyzers.Source) error {
	if source.Err != nil {
		return source.Err
	}
	if err := source.StrictError(); err != nil && pass.Env.PuppetVersion != 7 {
		return err
	}
	if source.Module != nil && !pass.IsTemplate(source.Path) && !pass.IsMain(source.Path) {
		if err := syntax.CheckLocation(source.File, source.Module.Name, source.InModule); err != nil {
			return err
		}
	}
	return invalidRegex(source)
}

// invalidRegex finds the faults that only a full parser of Ruby's regular expressions can.
func invalidRegex(source *analyzers.Source) (fault error) {
	source.Inspect(func(n syntax.Node) bool {
		if literal, ok := n.(*syntax.Regex); ok {
			if _, err := regex.Compile(literal.Pattern, 0); err != nil {
				line, column := source.Position(literal.Start)
				fault = &syntax.Error{Line: line, Column: column, Message: "Ruby refuses this regular expression"}
			}
		}
		return fault == nil
	})
	return fault
}
