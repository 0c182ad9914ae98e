package ordering

import (
	"fmt"
	"slices"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/internal/catalog/graph"
	"puppet-impact/internal/catalog/ties"
	"puppet-impact/rules"
)

var missingNotify = analyzers.New(analyzers.Doc{
	ID:       "ordering/missing-notify",
	Severity: rules.Warning,
	Summary:  "A change of a configuration file does not restart its service",
	Why: `The file changes and the service goes on with its old settings, until some later restart brings them in
by surprise. Only notify, subscribe and ~> send a refresh; require, before and -> merely order.

A file belongs to a service if it lies under the service's name in /etc, is its unit or is named in its unit, is
known to go with it, or is ordered before it by the class that declares both. Where restarts are left to people on
purpose, suppress the rule.`,
	Quiet: `A file that refreshes an exec or another service is taken to be reloaded by that. Scripts, keys, data,
files with replace => false and files that are ordered after the service are left alone.`,
	Bad: `
file { '/etc/chrony/chrony.conf': content => "pool pool.example.com\n" }
-> service { 'chrony': ensure => running }`,
	Good: `
file { '/etc/chrony/chrony.conf': content => "pool pool.example.com\n" }
~> service { 'chrony': ensure => running }`,
}, func(pass *analyzers.Pass) {
	eachTie(pass, ties.ConfigService, func(node *analyzers.Node, g *graph.Graph, tie ties.Tie) {
		file, service := declaration(pass, g.Resource(tie.First)), g.Resource(tie.Then)
		if file == nil || takesEffect(g, tie.First) || g.Precedes(tie.Then, tie.First) {
			return
		}
		message := fmt.Sprintf("%s does not refresh %s, which keeps its old settings when the file changes", file.ShownRef(), service.ShownRef())
		if !g.Precedes(tie.First, tie.Then) {
			message += "; nothing orders the two either, and " + standing(g, tie.First, tie.Then)
		}
		pass.Report(analyzers.Finding{
			At: pass.At(file.Pos), Key: tie.Software, Node: node,
			Message: message, Remedy: "add notify => " + reference(service), Related: declared(pass, service),
		})
	})
})

// takesEffect reports whether a file refreshes anything that may reload it. To have systemd read its
// units again restarts nothing.
func takesEffect(g *graph.Graph, file graph.Vertex) bool {
	return slices.ContainsFunc(g.Refreshed(file), func(v graph.Vertex) bool {
		r := g.Resource(v)
		command := r.Text("command")
		if command == "" {
			command = r.Title
		}
		return r.Type == "Service" || r.Type == "Exec" && !strings.HasSuffix(command, "daemon-reload")
	})
}
