package diff

import (
	"cmp"
	"slices"
	"strings"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/catjson"
	"puppet-impact/internal/catalog/graph"
	"puppet-impact/internal/catalog/restype"
)

// managed is a thing that the agent manages: a native resource, or the File that a concat target builds.
type managed struct {
	*catalog.Resource
	// declared is the resource in the catalog.
	declared *catalog.Resource
	pieces   []piece
	// sensitive says that a fragment of the concat target is Sensitive.
	sensitive bool
}

var nothing = &managed{Resource: &catalog.Resource{}}

// differingParams returns the names of the parameters that differ, or nil.
func (c *comparison) differingParams(old, current *catalog.Resource) (names []string) {
	shared := 0
	for i, param := range current.Params {
		var was value.Value
		if i < len(old.Params) && old.Params[i].Name == param.Name {
			was = old.Params[i].Value
		} else {
			was = old.Get(param.Name)
		}
		if was != nil {
			shared++
		}
		if !c.sameParam(was, param.Value) {
			names = append(names, param.Name)
		}
	}
	if shared < len(old.Params) {
		for _, param := range old.Params {
			if current.Param(param.Name) == nil {
				names = append(names, param.Name)
			}
		}
	}
	return names
}

// sameParam is sameValue, but where both catalogs keep them the order of keys counts, which a provider may
// write out, and so does Sensitive, without which the agent prints the value in its logs and reports.
func (c *comparison) sameParam(a, b value.Value) bool {
	if !sameValue(a, b) {
		return false
	}
	return !c.exact || isSensitive(a) == isSensitive(b) && sameKeyOrder(catalog.Unwrap(a), catalog.Unwrap(b))
}

func isSensitive(v value.Value) bool { return v != nil && v.Kind() == value.KindSensitive }

// sameKeyOrder is for two values that are equal but for that.
func sameKeyOrder(a, b value.Value) bool {
	switch a := a.(type) {
	case *value.Array:
		other, isArray := b.(*value.Array)
		return !isArray || slices.EqualFunc(a.Items, other.Items, sameKeyOrder)
	case *value.Hash:
		other, isHash := b.(*value.Hash)
		return !isHash || slices.EqualFunc(a.Entries, other.Entries, func(x, y value.Entry) bool {
			return value.Eql(x.Key, y.Key) && sameKeyOrder(x.Value, y.Value)
		})
	}
	return true
}

// sensitivity describes a parameter that keeps its value, and gains or loses its mark.
func sensitivity(name string, was, is bool) Attribute {
	state := map[bool]string{true: "Sensitive", false: "not Sensitive, so the agent logs it"}
	return Attribute{Name: name, Old: state[was], New: state[is]}
}

// sameValue ignores the order of hashes, a Sensitive around the whole, and whether a catalog has been
// through JSON.
func sameValue(a, b value.Value) bool {
	if a == nil || b == nil {
		return a == nil && b == nil
	}
	a = catalog.Unwrap(a)
	b = catalog.Unwrap(b)
	if value.Eql(a, b) {
		return a.Kind() != value.KindDeferred || value.Identical(a, b) // a function can see the order
	}
	return (a.Kind() != value.KindString || b.Kind() != value.KindString) && value.Eql(catjson.Data(a), catjson.Data(b))
}

// attributes returns the differences that the agent would act on. old may be nil.
func (c *comparison) attributes(old, current *managed) []Attribute {
	old = cmp.Or(old, nothing)
	attributes, sourceSettled, contentSettled := c.servedAttributes(old, current)
	attributes = append(attributes, c.linkedAttributes(old, current)...)
	for _, name := range c.differingParams(old.Resource, current.Resource) {
		if c.graphShows(name, old, current) || name == "source" && sourceSettled || name == "alias" && sameAliases(old, current) {
			continue
		}
		if name == "content" && contentSettled || name == "tag" && sameTagList(old, current) {
			continue
		}
		attribute := c.show(name, old.guarded(name), current.guarded(name), old.HidesContent() || current.HidesContent())
		if was, is := old.Get(name), current.Get(name); sameValue(was, is) && isSensitive(was) != isSensitive(is) {
			attribute = sensitivity(name, isSensitive(was), isSensitive(is))
		}
		attribute.Places = placeOf(name, old, current)
		attribute.Undeclared = slices.ContainsFunc(c.looseEnds(c.after, current, name), func(end string) bool {
			return !slices.Contains(c.looseEnds(c.before, old, name), end)
		})
		if name == "content" && len(old.pieces)+len(current.pieces) > 0 {
			attribute.Places, attribute.Served = differingPieces(old.pieces, current.pieces)
		}
		attributes = append(attributes, attribute)
	}
	if c.exact && len(old.pieces) > 0 && len(current.pieces) > 0 && old.sensitive != current.sensitive && len(attributes) == 0 {
		attributes = append(attributes, sensitivity("content", old.sensitive, current.sensitive))
	}
	ownTagDiffers := slices.ContainsFunc(attributes, func(a Attribute) bool { return a.Name == "tag" })
	if old != nothing && !ownTagDiffers {
		if inherited := c.tagAttribute(old.declared, current.declared); inherited != nil {
			attributes = append(attributes, *inherited)
		}
	}
	slices.SortStableFunc(attributes, func(a, b Attribute) int { return strings.Compare(a.Name, b.Name) })
	return attributes
}

// graphShows reports whether a parameter is a relationship, and one whose difference lies all in the graph's edges.
func (c *comparison) graphShows(name string, old, current *managed) bool {
	if _, isRelationship := restype.RelationshipOf(name); !isRelationship {
		return false
	}
	if old == nothing {
		return true
	}
	hasUnknown := func(v value.Value) bool { return v != nil && value.HasUnknown(v) }
	return !hasUnknown(old.Get(name)) && !hasUnknown(current.Get(name)) &&
		slices.Equal(c.looseEnds(c.before, old, name), c.looseEnds(c.after, current, name))
}

// looseEnds returns, sorted, what a relationship names and a partial catalog lacks. The graph has no edge for those.
func (c *comparison) looseEnds(side *Side, m *managed, name string) (refs []string) {
	if _, isRelationship := restype.RelationshipOf(name); !isRelationship || !c.exact || side.Catalog.Whole || m.Get(name) == nil {
		return nil
	}
	for _, item := range value.Flatten(nil, catalog.Unwrap(m.Get(name))) {
		if typeName, title, ok := catalog.Referent(item); ok && side.Graph().Find(typeName, title) == nil {
			refs = append(refs, typeName+"["+title+"]")
		}
	}
	return sortedSet(refs)
}

func (m *managed) guarded(name string) value.Value {
	if v := m.Get(name); v != nil {
		return m.Guard(name, v)
	}
	return nil
}

func placeOf(name string, old, current *managed) []*catalog.Pos {
	if param := cmp.Or(current.Param(name), old.Param(name)); param != nil && param.Pos != nil {
		return []*catalog.Pos{param.Pos}
	}
	return nil
}

// sameAliases ignores an alias that only repeats the namevar, which PuppetDB adds.
func sameAliases(old, current *managed) bool {
	aliases := func(m *managed) (own []string) {
		for _, item := range catalog.Items(m.Get("alias")) {
			alias := catalog.Word(item)
			if alias != m.Title && alias != m.Text("name") && alias != m.Text("path") && alias != m.Text("command") {
				own = append(own, alias)
			}
		}
		return sortedSet(own)
	}
	return slices.Equal(aliases(old), aliases(current))
}

// inputs returns the changed parameters of the containers around a change, and around its fragments.
func (c *comparison) inputs(change *Change, subject *managed) (found []Input) {
	side := c.after
	if change.New == nil {
		side = c.before
	}
	seen := map[*catalog.Resource]bool{}
	climb := func(r *catalog.Resource) {
		for r = r.Parent; r != nil && !seen[r]; r = r.Parent {
			seen[r] = true
			found = append(found, c.changedInputs(side, r)...)
		}
	}
	climb(subject.declared)
	for _, piece := range subject.pieces {
		climb(piece.fragment)
	}
	return found
}

func (c *comparison) changedInputs(side *Side, container *catalog.Resource) []Input {
	found, ok := c.inputsOf[container]
	if ok {
		return found
	}
	if old, current := c.versions(side, container); old != nil && current != nil {
		for _, name := range c.differingParams(old, current) {
			param := cmp.Or(current.Param(name), old.Param(name))
			found = append(found, Input{Resource: shownRef(current, old), Name: name, Pos: param.Pos})
		}
	}
	if c.inputsOf == nil {
		c.inputsOf = map[*catalog.Resource][]Input{}
	}
	c.inputsOf[container] = found
	return found
}

// versions returns a resource of one side as both sides have it, or nil for a side without it.
func (c *comparison) versions(side *Side, r *catalog.Resource) (old, current *catalog.Resource) {
	at := func(side *Side, v graph.Vertex) *catalog.Resource {
		if v == graph.None {
			return nil
		}
		return side.Catalog.Resources[v]
	}
	switch v := side.Graph().VertexOf(r); {
	case v == graph.None:
		return nil, nil
	case side == c.before:
		return r, at(c.after, c.now[v])
	default:
		return at(c.before, c.formerly[v]), r
	}
}
