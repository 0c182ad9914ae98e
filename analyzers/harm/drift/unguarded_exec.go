package drift

import (
	"cmp"
	"regexp"
	"slices"
	"sync"

	"puppet-impact/analyzers"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/graph"
	"puppet-impact/rules"
)

var unguardedExec = analyzers.New(analyzers.Doc{
	ID:       "drift/unguarded-exec",
	Severity: rules.Warning,
	Summary:  "An exec has no guard, so it runs at every run of the agent",
	Why: `Without creates, unless, onlyif or refreshonly the command runs each time, even if something notifies it. Every report then
shows a change, and all that subscribes to the exec restarts. It is only a note for a command that does no harm when
repeated, such as "apt-get update", unless it refreshes something.`,
	Quiet: "An exec with a schedule or with noop, and those in other people's modules.",
	Bad:   `exec { '/usr/bin/tar -xf /opt/app.tar -C /opt': }`,
	Good:  `exec { '/usr/bin/tar -xf /opt/app.tar -C /opt': creates => '/opt/app' }`,
}, func(pass *analyzers.Pass) {
	pass.EachNode(func(node *analyzers.Node) {
		for _, r := range node.Resources("Exec") {
			if !isGuarded(r) && isEnforced(r) && pass.IsOwnPos(r.Pos) {
				pass.Report(unguardedFinding(pass, node, r))
			}
		}
	})
})

func isGuarded(r *catalog.Resource) bool {
	hasCheck := slices.ContainsFunc([]string{"creates", "unless", "onlyif"}, func(guard string) bool { return len(catalog.Items(r.Get(guard))) > 0 })
	return hasCheck || r.Get("refreshonly") != nil && !isOff(r, "refreshonly")
}

// repeatable matches the commands whose second run changes nothing, and those that only print or fail.
var repeatable = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\S*/)?((apt-get|apt|aptitude)( -\S+)* update( -\S+)*|(yum|dnf) makecache.*|true|false|(echo|logger|test|mkdir -p|chown|chmod) [^>|;&]*)$`)
})

func unguardedFinding(pass *analyzers.Pass, node *analyzers.Node, r *catalog.Resource) analyzers.Finding {
	finding := analyzers.Finding{
		At: pass.At(r.Pos), Node: node,
		Message: r.ShownRef() + " has no guard, so it runs at every run of the agent",
		Remedy:  "add creates, unless, onlyif or refreshonly",
	}
	g := node.Graph()
	for v := range g.Refreshed(g.VertexOf(r)) {
		if refreshed := g.Resource(v); graph.ActsOnRefresh(refreshed) {
			finding.Message += ", and refreshes " + refreshed.ShownRef() + " each time"
			return finding
		}
	}
	if repeatable().MatchString(cmp.Or(r.Text("command"), r.Title)) {
		finding.Severity = rules.Note
	}
	return finding
}
