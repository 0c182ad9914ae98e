package graph

import (
	"cmp"
	"fmt"
	"slices"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/restype"
)

// index finds resources as the agent does.
type index struct {
	tables   map[string]*table
	tableOf  []*table
	vertices map[*catalog.Resource]Vertex
	digests  restype.Digests
}

// table holds the resources of one type.
type table struct {
	// description is nil for containers, and for a type that is not known.
	description *restype.Type
	resources   []*catalog.Resource
	// names holds titles, aliases and keys.
	names map[string]Vertex
}

// byName stands in for a type without a description, whose resources also answer to their name.
var byName = &restype.Type{Namevars: []string{"name"}}

func (g *Graph) indexResources(types restype.Lookup) {
	resources := g.Catalog.Resources
	g.tables = make(map[string]*table, 64)
	g.tableOf = make([]*table, len(resources))
	g.vertices = make(map[*catalog.Resource]Vertex, len(resources))
	for i, r := range resources {
		t := g.tables[r.Type]
		if t == nil {
			t = &table{}
			if r.Kind == catalog.Native {
				t.description = types(r.Type)
			}
			g.tables[r.Type] = t
		}
		t.resources = append(t.resources, r)
		g.tableOf[i] = t
		g.vertices[r] = Vertex(i)
	}
	for i, r := range resources {
		t := g.tableOf[i]
		if t.names == nil {
			t.names = make(map[string]Vertex, len(t.resources))
		}
		t.names[r.Title] = Vertex(i)
	}
	for i, r := range resources {
		g.addOtherNames(Vertex(i), r)
	}
}

func (g *Graph) addOtherNames(v Vertex, r *catalog.Resource) {
	t := g.tableOf[v]
	for _, alias := range catalog.Items(r.Get("alias")) {
		if name, ok := catalog.Text(alias); ok {
			g.claim(v, name, "alias")
		}
	}
	description := cmp.Or(t.description, byName)
	keyOf := description.AgentKey
	if keyOf == nil || description.SharesNames {
		keyOf = description.Key
	}
	if key, ok := keyOf(r); ok && key != r.Title {
		g.claim(v, key, description.Namevar())
	}
}

func (g *Graph) claim(v Vertex, name, attribute string) {
	t := g.tableOf[v]
	holder, taken := t.names[name]
	switch {
	case !taken:
		t.names[name] = v
	case holder != v && t.description != nil:
		g.broken = append(g.broken, restype.Refusal{
			Resource:  g.Catalog.Resources[v],
			Attribute: attribute,
			Message:   fmt.Sprintf("its %s makes it the same resource as %s", attribute, g.Catalog.Resources[holder].ShownRef()),
			Remedy:    "declare it once",
		})
	}
}

// Lookup returns the vertex of the resource with a title, an alias or a namevar, or None.
func (g *Graph) Lookup(typeName, title string) Vertex {
	t := g.tables[typeName]
	if t == nil {
		return None
	}
	if v, ok := t.names[title]; ok {
		return v
	}
	if t.description != nil {
		if key, ok := t.description.TitleKey(title); ok && key != title {
			if v, ok := t.names[key]; ok {
				return v
			}
		}
	}
	return None
}

// Find implements restype.Catalog.
func (g *Graph) Find(typeName, title string) *catalog.Resource {
	if v := g.Lookup(typeName, title); v != None {
		return g.Catalog.Resources[v]
	}
	return nil
}

// OfType implements restype.Catalog.
func (g *Graph) OfType(typeName string) []*catalog.Resource {
	if t := g.tables[typeName]; t != nil {
		return t.resources
	}
	return nil
}

// Digests implements restype.Catalog.
func (g *Graph) Digests() *restype.Digests { return &g.digests }

// VertexOf returns the vertex of a resource of this catalog, or None.
func (g *Graph) VertexOf(r *catalog.Resource) Vertex {
	if v, ok := g.vertices[r]; ok {
		return v
	}
	return None
}

// Type returns the description of v's type. It is nil for a container, and for a type that is not known.
func (g *Graph) Type(v Vertex) *restype.Type { return g.tableOf[g.Start(v)].description }

// resolve returns the resource that an item of a relationship names. The compiler has made sure that
// there is one, or could not know, so only the cases in which the agent alone misses it are refusals.
func (g *Graph) resolve(r *catalog.Resource, attribute string, item value.Value) Vertex {
	typeName, title, ok := catalog.Referent(item)
	if !ok {
		return None
	}
	if v := g.Lookup(typeName, title); v != None {
		return v
	}
	isNamed := func(other *catalog.Resource) bool {
		return other.Type == typeName && (other.Title == title || other.Text("name") == title || other.Text("path") == title)
	}
	refusal := restype.Refusal{Resource: r, Attribute: attribute}
	if i := slices.IndexFunc(g.Catalog.Unrealized, isNamed); i >= 0 {
		refusal.Target = g.Catalog.Unrealized[i].ShownRef()
		refusal.Message = fmt.Sprintf("%s names %s, which is virtual or exported and is never realized", attribute, refusal.Target)
		refusal.Remedy = "realize it, or relate to a collector"
	} else if i := slices.IndexFunc(g.OfType("Package"), isNamed); i >= 0 {
		refusal.Target = g.OfType("Package")[i].ShownRef()
		refusal.Message = fmt.Sprintf("%s refers to %s by its name, but the agent finds a package only by its title", attribute, refusal.Target)
		refusal.Remedy = "refer to " + refusal.Target
	} else {
		return None
	}
	g.broken = append(g.broken, refusal)
	return None
}

// Lacks reports whether the catalog is whole and has no such resource.
func (g *Graph) Lacks(typeName, title string) bool {
	return g.Catalog.Whole && g.Find(typeName, title) == nil
}

// Refusals returns the reasons for which the agent would reject the catalog, in manifest order. The caller
// must not change them.
func (g *Graph) Refusals() []restype.Refusal {
	if !g.validated {
		g.refusals = g.validate()
		g.validated = true
	}
	return g.refusals
}

func (g *Graph) validate() []restype.Refusal {
	refusals := slices.DeleteFunc(slices.Clone(g.broken), func(refusal restype.Refusal) bool { return !restype.IsSettled(refusal.Resource) })
	system := restype.SystemOf(g.Catalog)
	for i, r := range g.Catalog.Resources {
		if !restype.IsSettled(r) {
			continue
		}
		t := g.tableOf[i].description
		refusal := restype.ValidateMetaparameters(r, t)
		if refusal == nil {
			refusal = restype.ValidateProvider(trace.Untracked, r, t)
		}
		if refusal == nil && t != nil && t.Validate != nil {
			refusal = t.Validate(r, g)
		}
		if refusal == nil && t != nil {
			refusal = system.Validate(r)
		}
		if refusal != nil {
			refusals = append(refusals, *refusal)
			refusals[len(refusals)-1].Resource = r
		}
	}
	slices.SortStableFunc(refusals, func(a, b restype.Refusal) int { return cmp.Compare(g.vertices[a.Resource], g.vertices[b.Resource]) })
	return refusals
}
