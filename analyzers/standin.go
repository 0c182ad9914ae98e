package analyzers

import (
	"slices"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/names"
)

// A stand-in lacks the name and the facts that lead to most data files, and so gets the defaults and fallbacks that those
// override. A rule asks here before it blames the code for what a stand-in's catalog holds.

// MayGetOtherValue reports whether a node is a stand-in, and a real one could get another value for a key.
func (p *Pass) MayGetOtherValue(node *Node, key string) bool {
	isUnread := func(e index.Entry) bool {
		return !p.DidRead(node, trace.Input{Kind: trace.DataKey, Path: e.File.Path, Name: key})
	}
	return node.StandIn && (p.MayHaveUnseen(key) || slices.ContainsFunc(p.Holders(key), isUnread))
}

// MayGetOtherParameters reports whether MayGetOtherValue holds for a parameter of a class that contains a resource.
func (p *Pass) MayGetOtherParameters(node *Node, resource *catalog.Resource) bool {
	for r := resource; r != nil; r = r.Parent {
		mayDiffer := func(param catalog.Param) bool {
			return p.MayGetOtherValue(node, names.Canonical(r.Title)+"::"+param.Name)
		}
		if r.Kind == catalog.Class && slices.ContainsFunc(r.Params, mayDiffer) {
			return true
		}
	}
	return false
}

// MayGetFromData reports whether a node is a stand-in, and the site's data has a title from which a real one could make a resource.
func (p *Pass) MayGetFromData(node *Node, title string) bool {
	return node.StandIn && slices.ContainsFunc(p.SiteData(), func(f *index.DataFile) bool { return slices.Contains(Words(p.Text(f.Path)), title) })
}
