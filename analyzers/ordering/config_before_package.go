package ordering

import (
	"path"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/internal/catalog/expectorder"
	"puppet-impact/internal/catalog/graph"
	"puppet-impact/rules"
)

var configBeforePackage = analyzers.New(analyzers.Doc{
	ID:       "ordering/config-before-package",
	Severity: rules.Warning,
	Summary:  "A configuration file is not ordered after its package",
	Why: `On a new machine the file fails if its directory comes with the package, and otherwise the package's own
copy may clash with it. Puppet applies unrelated resources in manifest order, so the problem can lie hidden until
some code moves. The finding says which is the case.

A file belongs to a package if it lies under the package's name in /etc, /var/lib, /var/log or /usr/share, if the two
are known to go together, if they are in the config and install classes of one module, or if it refreshes the service of
the only package in its class.`,
	Quiet: `A file that is ordered before its package on purpose is left alone, unless its directory would be
missing. So is a file that nothing ties to a package.`,
	Bad: `
file { '/etc/nginx/nginx.conf': content => "events {}\n" }
package { 'nginx': }`,
	Good: `
file { '/etc/nginx/nginx.conf': content => "events {}\n", require => Package['nginx'] }
package { 'nginx': }`,
}, func(pass *analyzers.Pass) {
	eachTie(pass, expectorder.PackageConfig, func(node *analyzers.Node, g *graph.Graph, tie expectorder.Tie) {
		consequence := "the package's own copy may get in its way"
		homeless := lacksDirectory(g, tie.Then)
		if homeless {
			consequence = "its directory may not exist yet"
		}
		if !homeless && !mayClash(g, tie) {
			return
		}
		if finding, ok := unordered(pass, node, tie, consequence); ok {
			pass.Report(finding)
		}
	})
})

// mayClash reports whether the package could bring the same file, and nobody has thought of that.
func mayClash(g *graph.Graph, tie expectorder.Tie) bool {
	r := g.Resource(tie.Then)
	hasNoContent := r.Text("ensure") == "directory" || r.Get("content") == nil && r.Get("source") == nil
	if r.Type == "File" && hasNoContent || g.Precedes(tie.Then, tie.First) {
		return false
	}
	name := expectorder.Path(r)
	if strings.HasPrefix(name, "/var/") || strings.HasPrefix(name, "/usr/share/") {
		return false
	}
	dir := g.Lookup("File", path.Dir(name))
	if dir == graph.None {
		return true
	}
	// The file that a concat target generates requires its directory, though the target does not.
	if g.Precedes(tie.First, dir) {
		return false
	}
	// What other classes drop into a managed directory is theirs alone, and so is what lies in a home-made one.
	dirName := path.Base(path.Dir(name))
	isStock := strings.Count(name, "/") == 3 && path.Ext(name) != "" || strings.HasPrefix(dirName, "conf") || strings.HasPrefix(dirName, "sites")
	return isStock && g.Resource(dir).Parent == r.Parent && expectorder.IsConfigName(name)
}

// lacksDirectory reports whether only the package can have made the directory that a file lies in.
func lacksDirectory(g *graph.Graph, file graph.Vertex) bool {
	dir := path.Dir(expectorder.Path(g.Resource(file)))
	if strings.Count(dir, "/") < 2 || dir == "/etc/default" || dir == "/etc/sysconfig" || dir == "/usr/local/etc" {
		return false
	}
	// An exec that runs first may well be a mkdir, and a user brings its home.
	for _, edge := range g.In(file) {
		if r := g.Resource(edge.From); r.Type == "Exec" || r.Type == "User" && r.Text("home") == dir {
			return false
		}
	}
	return g.Find("File", dir) == nil
}
