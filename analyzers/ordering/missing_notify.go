package ordering

import (
	"fmt"
	"slices"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/expectorder"
	"puppet-impact/internal/catalog/graph"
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
	Quiet: `A file that refreshes an exec, other than a check or daemon-reload, is taken to be reloaded by that.
Scripts, keys, data, timers and their services, files with replace => false and files that are ordered after the service are left alone.
So are those of a class or define whose parameter for restarts, such as restart_on_change, is false.`,
	Bad: `
file { '/etc/chrony/chrony.conf': content => "pool pool.example.com\n" }
-> service { 'chrony': ensure => running }`,
	Good: `
file { '/etc/chrony/chrony.conf': content => "pool pool.example.com\n" }
~> service { 'chrony': ensure => running }`,
}, func(pass *analyzers.Pass) {
	eachTie(pass, expectorder.ConfigService, func(node *analyzers.Node, g *graph.Graph, tie expectorder.Tie) {
		file := pass.OwnDeclaration(g.Resource(tie.First))
		service := g.Resource(tie.Then)
		if file == nil || optsOut(file) || startsAfresh(node.Catalog, service) || takesEffect(g, tie) || g.Precedes(tie.Then, tie.First) && !isBackwards(g, tie) {
			return
		}
		message := fmt.Sprintf("%s does not refresh %s, which keeps its old settings when the file changes", file.ShownRef(), service.ShownRef())
		remedy := "add notify => " + reference(service)
		if isBackwards(g, tie) {
			remedy = "turn the relationship round: as it is, the service refreshes the file"
		} else if !g.Precedes(tie.First, tie.Then) {
			message += "; nothing orders the two either, and " + standing(g, tie.First, tie.Then)
		}
		pass.Report(analyzers.Finding{
			At: pass.At(file.Pos), Key: keyOf(file), Group: keyOf(file) + " " + service.ShownRef(), Node: node,
			Message: message, Remedy: remedy, Related: declared(pass, service),
			Ordering: drawGap(g, tie.First, tie.Then, "no refresh"),
		})
	})
})

// isBackwards reports whether the service refreshes the file, which does nothing.
func isBackwards(g *graph.Graph, tie expectorder.Tie) bool {
	return slices.ContainsFunc(g.Out(tie.Then), func(e graph.Edge) bool { return e.To == tie.First && e.Refresh })
}

// startsAfresh reports whether a service is a timer or is started by one, and so reads its settings for each run.
func startsAfresh(c *catalog.Catalog, service *catalog.Resource) bool {
	timer := strings.TrimSuffix(service.Title, ".service") + ".timer"
	return strings.HasSuffix(service.Title, ".timer") || slices.ContainsFunc(c.Resources, func(r *catalog.Resource) bool { return r.Title == timer })
}

// optsOut reports whether a class or define around a file has a switch for restarts, and it is off.
func optsOut(file *catalog.Resource) bool {
	isOff := func(param catalog.Param) bool {
		return param.Value == value.False && (strings.Contains(param.Name, "restart") || strings.Contains(param.Name, "notify"))
	}
	for r := file; r != nil; r = r.Parent {
		if slices.ContainsFunc(r.Params, isOff) {
			return true
		}
	}
	return false
}

var (
	reloadWords = []string{"reload", "restart", "hup", "kill", "reconfigure", "graceful", "reread", "signal"}
	checkWords  = []string{" -t", "haproxy -c", "check", "test", "valid", "parse", "verify"}
)

// takesEffect reports whether a file refreshes anything that may reload it.
func takesEffect(g *graph.Graph, tie expectorder.Tie) bool {
	return slices.ContainsFunc(slices.Collect(g.Refreshed(tie.First)), func(v graph.Vertex) bool {
		r := g.Resource(v)
		if r.Type != "Exec" {
			isNearer := r.Parent == g.Resource(tie.First).Parent && r.Parent != g.Resource(tie.Then).Parent
			return r.Type == "Service" && (isNearer || expectorder.Akin(r, g.Resource(tie.Then)))
		}
		command := r.Title
		for _, attribute := range []string{"command", "refresh"} {
			if given := r.Get(attribute); given != nil {
				command = value.Display(given)
			}
		}
		// To have systemd read its units again restarts nothing.
		command, hasDaemonReload := strings.ToLower(command), strings.Contains(command, "daemon-reload")
		says := func(word string) bool {
			return strings.Contains(strings.ReplaceAll(command, "daemon-reload", ""), word)
		}
		return slices.ContainsFunc(reloadWords, says) || !hasDaemonReload && !slices.ContainsFunc(checkWords, says)
	})
}
