package wellformed

import (
	"errors"

	"puppet-impact/analyzers"
	"puppet-impact/internal/ruby/parser"
	"puppet-impact/rules"
)

var erb = analyzers.New(analyzers.Doc{
	ID:       "syntax/erb",
	Severity: rules.Error,
	Summary:  "An ERB template does not parse",
	Why:      "Every node that renders the template stops compiling.",
	Quiet:    "Ruby that is valid but beyond this program's parser is listed as not checked.",
	Bad: `
-- modules/app/templates/app.conf.erb --
<% if @debug -%>
log_level = debug`,
	Good: `
-- modules/app/templates/app.conf.erb --
<% if @debug -%>
log_level = debug
<% end -%>`,
}, func(pass *analyzers.Pass) { checkRuby(pass, pass.ERBTemplates()) })

var ruby = analyzers.New(analyzers.Doc{
	ID:       "syntax/ruby",
	Severity: rules.Error,
	Summary:  "A Ruby plugin does not parse",
	Why: `A function that does not parse stops the compile of every node that calls it. A fact, a type or a
provider is sent to every agent, and fails there.`,
	Quiet: "Ruby that is valid but beyond this program's parser is listed as not checked.",
	Bad: `
-- modules/app/lib/facter/rack.rb --
Facter.add(:rack) do
  setcode { File.read('/etc/rack').strip }`,
	Good: `
-- modules/app/lib/facter/rack.rb --
Facter.add(:rack) do
  setcode { File.read('/etc/rack').strip }
end`,
}, func(pass *analyzers.Pass) { checkRuby(pass, pass.Plugins()) })

func checkRuby(pass *analyzers.Pass, sources []*analyzers.RubySource) {
	for _, source := range sources {
		if problem, ok := errors.AsType[*parser.Error](source.Err); ok && !problem.Unsupported {
			pass.Report(syntaxFinding(pass.AtLine(source.Path, problem.Line, problem.Column), problem.Message, "no node that loads this file can compile"))
		} else if source.Err != nil {
			pass.Note("not checked: " + source.Path + ": " + source.Err.Error())
		}
	}
}
