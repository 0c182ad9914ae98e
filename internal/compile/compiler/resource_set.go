package compiler

import (
	"slices"

	"puppet-impact/internal/catalog"
)

// resourceSet is the catalog while it is being compiled.
type resourceSet struct {
	// resources are in manifest order, with the virtual ones.
	resources []*resource
	// table finds a resource by its title, its name or an alias. ofType lists them by the index of their type.
	table  map[resourceKey]*resource
	ofType [][]*resource
	// waiting are the defines and classes that are yet to be evaluated.
	waiting []*resource
	edges   []edge

	// These become the fields of catalog.Catalog with the same names.
	classNames  []string
	tags        *catalog.Tags
	tagCalls    []string
	inclusions  []catalog.Inclusion
	namedValues []catalog.Param
}

type resourceKey struct {
	typ   uint32
	title string
}

type edge struct{ source, target *resource }

// newResourceSet returns a set with room for about size resources.
func newResourceSet(size int) resourceSet {
	return resourceSet{
		resources: make([]*resource, 0, size),
		table:     make(map[resourceKey]*resource, size+size/4),
		edges:     make([]edge, 0, size+size/8),
	}
}

func (set *resourceSet) append(r *resource) {
	r.index = len(set.resources)
	set.resources = append(set.resources, r)
	if grow := int(r.typ.index) + 1 - len(set.ofType); grow > 0 {
		set.ofType = append(set.ofType, make([][]*resource, grow)...)
	}
	set.ofType[r.typ.index] = append(set.ofType[r.typ.index], r)
}

// allOf returns the resources of a type, in order.
func (set *resourceSet) allOf(t *resourceType) []*resource {
	if int(t.index) >= len(set.ofType) {
		return nil
	}
	return set.ofType[t.index]
}

func (set *resourceSet) link(container, r *resource) {
	set.edges = append(set.edges, edge{container, r})
}

// resourceOf returns the resource of a type that has a title, an alias or a name, or nil.
func (set *resourceSet) resourceOf(t *resourceType, title string) *resource {
	if r := set.table[resourceKey{t.index, title}]; r != nil || t.native == nil {
		return r
	}
	if key, ok := t.native.TitleKey(title); ok && key != title {
		return set.table[resourceKey{t.index, key}]
	}
	return nil
}

func (set *resourceSet) recordClass(name string, tags *catalog.Tags) {
	set.classNames = append(set.classNames, name)
	if tags == nil {
		set.tags = set.tags.With(tagsOf(name)...)
	}
}

func (set *resourceSet) contain(container, class *resource) {
	if !slices.Contains(class.containers, container) {
		class.containers = append(class.containers, container)
		set.link(container, class)
	}
}
