package ordering

import (
	"cmp"
	"slices"

	"puppet-impact/analyzers"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/graph"
	"puppet-impact/internal/catalog/restype"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/rules"
)

var refused = analyzers.New(analyzers.Doc{
	ID:       "catalog/refused",
	Severity: rules.Error,
	Summary:  "The catalog compiles, but the agent rejects it",
	Why: `A server checks the names of attributes, and only the agent checks their values. One bad value stops the
whole run: an integer mode, a relative path, content together with a source, a command without a path, or two
resources for the same thing. The rule makes the checks of Puppet's own types and runs those of modules' types.

The kernel fact decides what the node's own system refuses: a path that is absolute only elsewhere and, on Windows, an
exec with a user or ensure => latest with the default provider of packages.`,
	Quiet: `Values that are unknown or Deferred pass. So does what depends on the agent's machine, such as whether
a provider suits it. Without facts, a path of any system passes. While a module is missing, any provider may exist.
On a stand-in, so does the value of a class parameter that other data overrides.`,
	Bad:  `file { '/etc/motd': mode => 0644 }`,
	Good: `file { '/etc/motd': mode => '0644' }`,
}, func(pass *analyzers.Pass) {
	eachGraph(pass, func(node *analyzers.Node, _ *graph.Graph) {
		for _, refusal := range node.Graph().Refusals() {
			if refusal.Target == "" && !mayHaveUnseenDefault(pass, node, refusal) && !isFallback(pass, node, refusal) {
				reportRefusal(pass, node, refusal)
			}
		}
	})
})

// mayHaveUnseenDefault reports whether a stand-in's exec has no path in a repo whose main manifest is not available. That is
// where sites give all execs one.
func mayHaveUnseenDefault(pass *analyzers.Pass, node *analyzers.Node, refusal restype.Refusal) bool {
	r := refusal.Resource
	return node.StandIn && r.Type == "Exec" && r.Get("path") == nil && len(pass.MainManifests()) == 0
}

// isFallback reports whether a refused value is that of a class parameter which a real node may get from other data.
func isFallback(pass *analyzers.Pass, node *analyzers.Node, refusal restype.Refusal) bool {
	bad := refusal.Resource.Get(refusal.Attribute)
	if bad == nil {
		bad = refusal.Resource.TitleValue()
	}
	return slices.ContainsFunc(node.Catalog.Resources, func(class *catalog.Resource) bool {
		return class.Kind == catalog.Class && slices.ContainsFunc(class.Params, func(param catalog.Param) bool {
			return value.Eql(param.Value, bad) && pass.MayGetOtherValue(node, names.Canonical(class.Title)+"::"+param.Name)
		})
	})
}

func reportRefusal(pass *analyzers.Pass, node *analyzers.Node, refusal restype.Refusal) {
	r := refusal.Resource
	pass.Report(analyzers.Finding{
		At: pass.At(refusalPos(pass, node.Catalog, refusal)), Key: r.Type + " " + refusal.Attribute, Group: r.Type + " " + refusal.Message, Node: node,
		Message: "the agent refuses the whole catalog over " + r.ShownRef() + ": " + refusal.Message,
		Remedy:  cmp.Or(refusal.Remedy, "correct the value"),
	})
}

// refusalPos follows a value out of other people's code, to the parameter that passed it in.
func refusalPos(pass *analyzers.Pass, c *catalog.Catalog, refusal restype.Refusal) *catalog.Pos {
	for _, arrow := range c.Arrows {
		if arrow.Source == refusal.Resource && arrow.Target.ShownRef() == refusal.Target && pass.IsOwnPos(arrow.Pos) {
			return arrow.Pos
		}
	}
	if pos := refusal.Pos(); pass.IsOwnPos(pos) {
		return pos
	}
	if bad := refusal.Resource.Get(refusal.Attribute); bad != nil {
		for r := refusal.Resource.Parent; r != nil; r = r.Parent {
			for _, param := range r.Params {
				if pass.IsOwnPos(param.Pos) && value.Eql(param.Value, bad) {
					return param.Pos
				}
			}
		}
	}
	return pass.Blame(c, refusal.Resource)
}
