package drift

import (
	"maps"
	"slices"

	"puppet-impact/analyzers"
	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/rules"
)

var fragmentWithoutTarget = analyzers.New(analyzers.Doc{
	ID:       "drift/fragment-without-target",
	Severity: rules.Warning,
	Summary:  "A concat fragment names a target that the node does not have",
	Why: `The fragment is written nowhere, and the agent only warns about that, at every run. Its target must be the title or the path of
a concat on the same node.`,
	Quiet: "A catalog in which some code was skipped or the path of a concat is unknown, and fragments of other people's classes.",
	Bad: `
concat_file { '/etc/rules.conf': }
concat_fragment { 'ssh': target => '/etc/rule.conf', content => "allow 22\n" }
-- modules/concat/lib/puppet/type/concat_file.rb --
# These two stand in for the types in the concat module.
Puppet::Type.newtype(:concat_file) { newparam(:path, namevar: true) }
-- modules/concat/lib/puppet/type/concat_fragment.rb --
Puppet::Type.newtype(:concat_fragment) { %i[name target content].each { |name| newparam(name) } }`,
	Good: `
concat_file { '/etc/rules.conf': }
concat_fragment { 'ssh': target => '/etc/rules.conf', content => "allow 22\n" }`,
}, func(pass *analyzers.Pass) {
	pass.EachNode(func(node *analyzers.Node) {
		fragments := node.Resources(catalog.ConcatFragment)
		if len(fragments) == 0 || !node.Catalog.Whole || node.StandIn {
			return
		}
		names, tags, isKnown := targetsOf(node)
		for _, fragment := range fragments {
			target, isText := fragment.Get("target").(*value.String)
			if isKnown && isText && !names[target.Text] && !tags[fragment.Text("tag")] {
				reportFragment(pass, node, fragment, target, names)
			}
		}
	})
})

// targetsOf returns the names and the tags by which fragments can find a node's concat targets.
func targetsOf(node *analyzers.Node) (names, tags map[string]bool, isKnown bool) {
	names = map[string]bool{}
	tags = map[string]bool{}
	for _, target := range node.Graph().OfType(catalog.ConcatFile) {
		if path := target.Get("path"); path != nil && value.HasUnknown(path) {
			return nil, nil, false
		}
		names[target.Title] = true
		names[catalog.ConcatPath(target).Text] = true
		if tag := target.Text("tag"); tag != "" {
			tags[tag] = true
		}
	}
	return names, tags, true
}

func reportFragment(pass *analyzers.Pass, node *analyzers.Node, fragment *catalog.Resource, target *value.String, names map[string]bool) {
	declaration := pass.OwnDeclaration(fragment)
	if declaration == nil {
		return
	}
	finding := analyzers.Finding{
		At: pass.At(pass.BlameAttribute(node.Catalog, declaration, "target")), Node: node,
		Message: "no concat is named " + target.Masked() + ", so " + declaration.ShownRef() + " is written nowhere",
		Remedy:  "correct the target, or declare the concat on this node too",
	}
	meant := humanize.Closest(target.Text, slices.Values(slices.Sorted(maps.Keys(names))))
	if concat := node.Graph().Find(catalog.ConcatFile, meant); concat != nil {
		finding.Remedy = "did you mean " + catalog.ConcatPath(concat).Masked() + "?"
	}
	pass.Report(finding)
}
