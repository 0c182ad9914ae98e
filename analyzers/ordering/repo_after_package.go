package ordering

import (
	"cmp"
	"slices"

	"puppet-impact/analyzers"
	"puppet-impact/internal/catalog/expectorder"
	"puppet-impact/internal/catalog/graph"
	"puppet-impact/rules"
)

var repoAfterPackage = analyzers.New(analyzers.Doc{
	ID:       "ordering/repo-after-package",
	Severity: rules.Warning,
	Summary:  "A package is not ordered after its repository",
	Why: `The first run fails to find the package, or installs the system's older version for good. With apt it is
not enough to require the source: the package has to wait for the update of the index, which is Class['apt::update'].

A package belongs to a repository if the repository's name or address mentions it, or if a class declares just
the two of them. A file counts as a repository, whatever its name, if the package requires it and it refreshes an exec.`,
	Quiet: "A package that is ordered before the repository is taken to be needed for adding it, unless the repository is named for it. " +
		"A pin of apt, and a package of another class that shares only its first word with a repository that is ordered before others.",
	Bad: `
package { 'grafana': }
yumrepo { 'grafana': baseurl => 'https://rpm.example.com/grafana' }`,
	Good: `
package { 'grafana': require => Yumrepo['grafana'] }
yumrepo { 'grafana': baseurl => 'https://rpm.example.com/grafana' }`,
}, func(pass *analyzers.Pass) {
	eachTie(pass, expectorder.RepoPackage, func(node *analyzers.Node, g *graph.Graph, tie expectorder.Tie) {
		repo := cmp.Or(pass.OwnDeclaration(g.Resource(tie.Repo)), g.Resource(tie.Repo))
		finding, ok := unordered(pass, node, tie, "it may be installed before "+repo.ShownRef()+" is in use")
		isPrerequisite := g.Precedes(tie.Then, tie.Repo) && !tie.Named
		if !ok || isPrerequisite || followsAnotherRepo(node, tie.Then) {
			return
		}
		if class := g.Resource(tie.First).Parent; tie.First != tie.Repo && class != nil && class.Title == "Apt::Update" {
			finding.Remedy = "add require => " + reference(class)
		}
		finding.Related = declared(pass, repo)
		pass.Report(finding)
	})
})

// followsAnotherRepo allows for a vendor with several repositories, of which a package needs one.
func followsAnotherRepo(node *analyzers.Node, pkg graph.Vertex) bool {
	return slices.ContainsFunc(tiesOf(node), func(tie expectorder.Tie) bool {
		return tie.Kind == expectorder.RepoPackage && tie.Then == pkg && node.Graph().Precedes(tie.First, pkg)
	})
}
