package align

import (
	"slices"

	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/restype"
)

// withExportsApart returns a copy in which each export is a resource of its own, such as @@Host[db].
// Puppet's catalogs do not say whether the node also collects it, unless something else in them shows that.
func withExportsApart(c *catalog.Catalog) *catalog.Catalog {
	exports := c.Exports
	if exports == nil {
		exports = slices.DeleteFunc(slices.Clone(c.Resources), func(r *catalog.Resource) bool { return !r.Exported })
	}
	var collected map[name]bool
	if len(exports) > 0 {
		collected = inUse(c)
	}
	copied := clone(c, func(r *catalog.Resource) bool { return !r.Exported || collected[nameOf(r)] })
	for _, r := range exports {
		copied.Resources = append(copied.Resources, &catalog.Resource{
			Type: "@@" + r.Type, Title: r.Title, TitleSecrets: r.TitleSecrets, Tags: r.Tags, Pos: r.Pos,
			Params: slices.DeleteFunc(slices.Clone(r.Params), func(param catalog.Param) bool { return isRelationship(param.Name) }),
		})
	}
	return copied
}

func isRelationship(parameter string) bool {
	_, ok := restype.RelationshipOf(parameter)
	return ok
}

// inUse returns the resources that contain another, or that one which is not exported refers to.
func inUse(c *catalog.Catalog) map[name]bool {
	used := map[name]bool{}
	for _, edge := range c.Edges {
		used[nameOf(edge.Source)] = true
	}
	for _, r := range c.Resources {
		for _, param := range r.Params {
			if r.Exported || !isRelationship(param.Name) {
				continue
			}
			for _, item := range catalog.Items(param.Value) {
				typeName, title, _ := catalog.Referent(item)
				used[name{typeName, title}] = true
			}
		}
	}
	return used
}

// clone copies a catalog with some of its resources, so that they and their parameters can be changed.
func clone(c *catalog.Catalog, keep func(*catalog.Resource) bool) *catalog.Catalog {
	copied := &catalog.Catalog{Node: c.Node, Environment: c.Environment, Classes: c.Classes, Tags: c.Tags, Stored: c.Stored}
	copies := make(map[*catalog.Resource]*catalog.Resource, len(c.Resources))
	for _, r := range c.Resources {
		if keep(r) {
			copies[r] = new(*r)
			copies[r].Params = slices.Clone(r.Params)
			copied.Resources = append(copied.Resources, copies[r])
		}
	}
	for _, r := range copied.Resources {
		r.Parent = copies[r.Parent]
	}
	for _, edge := range c.Edges {
		if source, target := copies[edge.Source], copies[edge.Target]; source != nil && target != nil {
			copied.Edges = append(copied.Edges, catalog.Edge{Source: source, Target: target})
		}
	}
	return copied
}
