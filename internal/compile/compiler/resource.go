package compiler

import (
	"slices"
	"strings"
	"unicode"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/restype"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/types"
)

// resource is a resource while the catalog is being compiled. Until finish, Params may hold undef.
type resource struct {
	catalog.Resource
	// scalarTitle is $title when that is not a string, or nil.
	scalarTitle value.Value
	// unknownTitle is the title that a placeholder in Title stands for, or nil.
	unknownTitle *value.Unknown
	typ          *resourceType
	// definition is the code of a class, define or node block.
	definition *definition
	// scope is where it was declared, and parent the resource of that scope.
	scope  *scope
	parent *resource
	// at is Pos, or where the class was first included.
	at    *catalog.Pos
	index int
	// declared is one more than the number of parameters that the declaration gave, once others follow.
	declared int

	virtual, evaluated bool
	// given marks what every catalog starts with.
	given bool
	// overridden lists the parameters that an override set, with the code that did.
	overridden []setting
	// containers are the classes and defines that contain a class.
	containers []*resource
	// unknownTag stands for the resource's tags that are unknown, or is nil.
	unknownTag *value.Unknown
	// imported is the other node's resource that this one was collected from.
	imported *catalog.Resource
}

// setting is an attribute on its way to a resource.
type setting struct {
	catalog.Param
	source *definition
	// add is the +> operator.
	add bool
}

func (r *resource) accepts(name string) bool {
	if r.definition == nil {
		return r.Boundary || r.typ.attributes[name] || r.typ.native != nil && r.typ.native.Open
	}
	if r.definition.body == nil {
		return true
	}
	_, declared := r.definition.body().positions[name]
	return declared || name == "name" || restype.IsMetaparameter(name)
}

// isSet reports whether a parameter has a value other than undef.
func (r *resource) isSet(name string) bool { return orUndef(r.Get(name)) != value.Undef }

func (r *resource) reference() value.Value {
	if r.Kind == catalog.Class {
		return types.NewClass(strings.ToLower(r.Title))
	}
	return &types.Resource{TypeName: r.Type, Title: r.Title, Secrets: r.TitleSecrets}
}

// set gives a parameter its value, whether or not it has one.
func (c *compilation) set(r *resource, param catalog.Param) {
	if existing := r.Param(param.Name); existing != nil {
		*existing = param
	} else {
		r.Params = append(r.Params, param)
	}
	c.admit(r, &param)
}

// admit accounts for a parameter that a resource is given, and takes the tags from it.
func (c *compilation) admit(r *resource, param *catalog.Param) {
	c.write(param.Pos, sizeOf(param.Value))
	if param.Name == "tag" {
		c.tag(param.Pos, r, param.Value)
	}
}

func (c *compilation) tag(pos *catalog.Pos, r *resource, tags value.Value) {
	for _, tag := range value.Flatten(nil, tags) {
		if unknown := value.FirstUnknown(tag); unknown != nil {
			c.skipAttribute(pos, "a tag", r.reference(), tag)
			r.unknownTag = either(r.unknownTag, unknown).(*value.Unknown)
			c.hasUnknownTags = true
		} else if tag.Kind() != value.KindUndef {
			names := tagsOf(value.Interpolate(tag).(*value.String).Text)
			if names == nil {
				c.refuse(pos, "%s is not a valid tag", value.Inspect(tag))
			}
			r.Tags = r.Tags.With(names...)
			c.searchIndex = nil
		}
	}
}

// tagsOf returns a name and its segments as tags, or nil if it is not a valid tag.
func tagsOf(name string) []string {
	for i, c := range strings.TrimSuffix(name, "\n") {
		if !unicode.IsLetter(c) && !unicode.IsDigit(c) && c != '_' && (i == 0 || c != ':' && c != '.' && c != '-') {
			return nil
		}
	}
	if name = strings.ToLower(name); name == "" || name == "\n" {
		return nil
	}
	if !strings.Contains(name, "::") {
		return []string{name}
	}
	segments := strings.Split(name, "::")
	for segments[len(segments)-1] == "" {
		segments = segments[:len(segments)-1]
	}
	return slices.Insert(segments, 0, name)
}

// newResource returns a resource of a native or defined type, with the defaults that are in force.
func (c *compilation) newResource(s *scope, t *resourceType, title *value.String, pos *catalog.Pos, settings []setting) *resource {
	r := &resource{typ: t, definition: t.definition, scope: s, parent: s.resource, at: pos}
	r.Type = t.name
	r.Title = title.Text
	r.TitleSecrets = catalog.TitleSecrets(t.name, title)
	r.Kind = t.kind
	r.Boundary = t.isBoundary
	r.Pos = pos
	r.Parent = &s.resource.Resource
	r.Tags = t.tags.With(tagsOf(title.Text)...)
	var few [8]*setting
	defaults := s.defaultsFor(t, few[:0])
	r.Params = make([]catalog.Param, len(settings), len(settings)+len(defaults))
	for i := range settings {
		r.Params[i] = settings[i].Param
		c.admit(r, &r.Params[i])
	}
	for _, fallback := range defaults {
		if r.Param(fallback.Name) == nil {
			c.set(r, fallback.Param)
		}
	}
	return r
}

// add puts a declared resource in the catalog.
func (c *compilation) add(r *resource, key string) {
	c.tick(r.at)
	c.write(r.at, len(r.Title))
	if len(c.resources) >= maxResources {
		c.failf(r.at, Limit, "", "the catalog has more than the limit of %d resources", maxResources)
	}
	c.insert(r, key)
	c.addAliases(r)
	if r.Kind != catalog.Class && value.Truthy(orUndef(r.Get("stage"))) {
		c.refuse(r.at, "only a class can be given a stage, not %s", r.ShownRef())
	}
	if r.Kind != catalog.Class && r.Kind != catalog.Stage {
		c.link(r.parent, r)
	}
	if r.Kind == catalog.Defined {
		c.waiting = append(c.waiting, r)
	}
}

func (c *compilation) insert(r *resource, key string) {
	c.claim(r, key)
	c.searchIndex = nil
	c.append(r)
}

// claim files a resource under its title or another name.
func (c *compilation) claim(r *resource, name string) {
	key := resourceKey{r.typ.index, name}
	first := c.table[key]
	if first == nil {
		c.table[key] = r
		return
	}
	if first == r {
		return
	}
	err := c.errorf(r.at, DuplicateDeclaration, r.ShownRef(), "%s is already declared", r.ShownRef())
	if first.Title != r.Title {
		err.Message = r.ShownRef() + " has the same name as " + first.ShownRef() + ", which is already declared"
	}
	err.Related = first.at
	if first.at != nil {
		err.Message += " at " + first.at.String()
	}
	panic(err)
}

func (c *compilation) addAliases(r *resource) {
	if aliases := r.Get("alias"); aliases != nil && r.Kind != catalog.Class {
		for _, alias := range value.Flatten(nil, aliases) {
			if name, ok := alias.(*value.String); ok {
				c.claim(r, name.Text)
			}
		}
	}
	if r.typ.native != nil {
		if key, ok := r.typ.native.Key(&r.Resource); ok && key != r.Title {
			c.claim(r, key)
		}
	} else if name, ok := r.Get("name").(*value.String); ok && r.Kind == catalog.Defined {
		c.claim(r, name.Text)
	}
}

// resourceNamed is resourceOf for the name of a type in any case.
func (c *compilation) resourceNamed(pos *catalog.Pos, typeName, title string) *resource {
	switch {
	case strings.EqualFold(typeName, "class"):
		return c.resourceOf(classType, names.Canonical(title))
	case strings.EqualFold(typeName, "node"):
		return c.resourceOf(nodeType, title)
	}
	t := c.resourceTypes.of(typeName).get(c)
	c.check(pos, t.err)
	if t.value == nil {
		return nil
	}
	return c.resourceOf(t.value, title)
}

// resourceType returns a type that must exist.
func (c *compilation) resourceType(pos *catalog.Pos, named *lazy[found[*resourceType]], name string) *resourceType {
	t := named.get(c)
	c.check(pos, t.err)
	if t.value == nil {
		c.failf(pos, UnknownType, name, "there is no resource type %s", name)
	}
	if t.notInstalled {
		c.recordMissingModule(pos, "resource type", names.Canonical(name))
	}
	if t.value.unrun != nil {
		c.noted(t.value.unrun)
	}
	return t.value
}
