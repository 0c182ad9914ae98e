package analyzers

import (
	"slices"

	"puppet-impact/internal/catalog"
)

// IsOwnPos reports whether a position, which may be nil, lies in the repo's own code.
func (r *Repo) IsOwnPos(pos *catalog.Pos) bool { return pos != nil && r.Reports(pos.File) }

// OwnDeclaration returns the repo's own resource that a resource is, or that makes it through other people's
// defines. It is nil for a resource of another's class.
func (r *Repo) OwnDeclaration(resource *catalog.Resource) *catalog.Resource {
	for ; resource != nil && resource.Kind != catalog.Class; resource = resource.Parent {
		if r.IsOwnPos(resource.Pos) {
			return resource
		}
	}
	return nil
}

// Blame returns the nearest line of the repo's own code that led to a resource. A problem that breaks a
// node is always reported, so the last resort is the top of the main manifest.
func (r *Repo) Blame(c *catalog.Catalog, resource *catalog.Resource) *catalog.Pos {
	for range c.Resources {
		if resource == nil {
			break
		}
		if r.IsOwnPos(resource.Pos) {
			return resource.Pos
		}
		first := slices.IndexFunc(c.Inclusions, func(i catalog.Inclusion) bool { return i.Class == resource })
		switch {
		case first < 0:
			resource = resource.Parent
		case r.IsOwnPos(c.Inclusions[first].Pos):
			return c.Inclusions[first].Pos
		default:
			resource = c.Inclusions[first].By
		}
	}
	for _, source := range r.MainManifests() {
		return &catalog.Pos{File: source.Path, Line: 1, Column: 1}
	}
	return nil
}

// BlameAttribute is Blame for the value of one attribute: its own line, if the repo's code sets it.
func (r *Repo) BlameAttribute(c *catalog.Catalog, resource *catalog.Resource, attribute string) *catalog.Pos {
	if param := resource.Param(attribute); param != nil && r.IsOwnPos(param.Pos) {
		return param.Pos
	}
	return r.Blame(c, resource)
}
