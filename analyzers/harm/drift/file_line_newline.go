package drift

import (
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/internal/catalog"
	"puppet-impact/rules"
)

var fileLineNewline = analyzers.New(analyzers.Doc{
	ID:       "drift/file-line-newline",
	Severity: rules.Warning,
	Summary:  "A file_line has a newline in its line, so it never matches",
	Why: `file_line compares its line with each line of the file, less the newline. One that has a newline equals none, so the agent
writes it again at every run, and without a match the file grows each time. Use one file_line for each line. A heredoc
ends in a newline unless its end tag has a dash.`,
	Quiet: "A file_line that has a match and does not replace what matches.",
	Bad: `
file_line { 'options': path => '/etc/default/app', line => "OPTIONS=-4\n" }
-- modules/stdlib/lib/puppet/type/file_line.rb --
# This stands in for the type in stdlib.
Puppet::Type.newtype(:file_line) { %i[name path line].each { |name| newparam(name) } }`,
	Good: `file_line { 'options': path => '/etc/default/app', line => 'OPTIONS=-4' }`,
}, func(pass *analyzers.Pass) {
	pass.EachOwn("File_line", func(node *analyzers.Node, r, _ *catalog.Resource) {
		settlesByMatch := r.Get("match") != nil && !isOnByDefault(r, "replace")
		if isPresent(r) && !settlesByMatch && strings.Contains(r.Text("line"), "\n") {
			pass.Report(analyzers.Finding{
				At: pass.At(pass.BlameAttribute(node.Catalog, r, "line")), Node: node,
				Message: "the line of " + r.ShownRef() + " has a newline, so it is never found and the file changes at every run",
				Remedy:  "drop the newline, and use one file_line for each line",
			})
		}
	})
})
