package compiler

import (
	"slices"
	"strings"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/internal/puppet/types"
)

// attribute is one translated name => value. The name "*" takes a hash of them.
type attribute struct {
	name  string
	value expr
	add   bool
	pos   *catalog.Pos
}

// attributes are those of one resource body, default, override or collector.
type attributes struct {
	list []attribute
	// distinct says that no name can occur twice.
	distinct bool
	// ofDeclaration says that they are those of a resource body, which can keep an unknown hash as it is.
	ofDeclaration bool
}

// unknownAttributes is the name of the parameter that holds an unknown hash of attributes.
const unknownAttributes = "*"

func isUnknownAttributes(param *catalog.Param) bool {
	return param.Name == unknownAttributes && param.Value.Kind() == value.KindUnknown
}

func (t *translator) attributes(list []*syntax.Attribute) attributes {
	out := attributes{list: make([]attribute, len(list))}
	names := map[string]bool{}
	for i, a := range list {
		out.list[i] = attribute{a.Name, t.named(a.Name, a.Value), a.Append, t.pos(a)}
		names[a.Name] = true
	}
	out.distinct = len(names) == len(list) && !names["*"]
	return out
}

// evaluate appends the attributes' values to settings, which must be empty.
func (a attributes) evaluate(f *frame, settings []setting) []setting {
	source := f.scope.source()
	for i := range a.list {
		attr := &a.list[i]
		switch v := attr.value(f); {
		case attr.name != "*":
			settings = f.c.addSetting(settings, source, attr.pos, attr.name, v)
			settings[len(settings)-1].add = attr.add
		case v.Kind() == value.KindHash:
			settings = f.c.settingsOf(f.scope, attr.pos, v.(*value.Hash), settings)
		case v.Kind() == value.KindUnknown && a.ofDeclaration:
			settings = f.c.addSetting(settings, source, attr.pos, unknownAttributes, v)
		case v.Kind() == value.KindUnknown:
			f.c.skipAnything(attr.pos, "the attributes of a resource", v.(*value.Unknown))
		default:
			f.c.refuse(attr.pos, "* => needs a Hash, not %s", types.Label(v))
		}
	}
	if !a.distinct {
		seen := make(map[string]bool, len(settings))
		for _, s := range settings {
			if seen[s.Name] {
				f.c.refuse(s.Pos, "the attribute '%s' is set twice", s.Name)
			}
			seen[s.Name] = true
		}
	}
	return settings
}

// addSetting appends a setting, and fills it in there. Copying a struct that has just been written stalls the processor,
// and this runs for every attribute.
func (c *compilation) addSetting(settings []setting, source *definition, pos *catalog.Pos, name string, v value.Value) []setting {
	switch given := v.(type) {
	case *value.Array:
		// Puppet appends arrows to this very array, which all the resources of the body share. A probe appends to
		// the other relationships too.
		if name == "before" || name == "notify" || c.probe != nil && isRelationship(name) {
			v = value.NewArray(given.Items...)
		}
	case *types.Iterator:
		c.refuse(pos, "an Iterator cannot be the value of an attribute")
	}
	settings = append(settings, setting{})
	added := &settings[len(settings)-1]
	added.Name = name
	added.Value = v
	added.Pos = pos
	added.source = source
	return settings
}

// settingsOf appends the entries of a hash to settings.
func (c *compilation) settingsOf(s *scope, pos *catalog.Pos, hash *value.Hash, settings []setting) []setting {
	for _, entry := range hash.Entries {
		switch name := entry.Key.(type) {
		case *value.String:
			settings = c.addSetting(settings, s.source(), pos, c.asName(name), markByName(name.Text, entry.Value))
		case datafile.Symbol:
			settings = c.addSetting(settings, s.source(), pos, string(name), markByName(string(name), entry.Value))
		case *value.Unknown:
			c.skipAnything(pos, "the name of an attribute", value.Derive("=>", name, entry.Value))
		default:
			c.refuse(pos, "the name of an attribute must be a String, not %s", types.Label(name))
		}
	}
	return settings
}

// over returns settings with those of defaults that it lacks in front.
func over(defaults, settings []setting) []setting {
	if len(defaults) == 0 {
		return settings
	}
	merged := slices.DeleteFunc(slices.Clone(defaults), func(fallback setting) bool {
		return slices.ContainsFunc(settings, func(s setting) bool { return s.Name == fallback.Name })
	})
	return append(merged, settings...)
}

type resourceBody struct {
	title      expr
	attributes attributes
	pos        *catalog.Pos
}

// declaration is a resource expression with its type worked out. A nil type stands for "class".
type declaration struct {
	f    *frame
	typ  *resourceType
	form syntax.Form
	// scalarTitle is the number or Boolean that create_resources has for a title, or nil.
	scalarTitle value.Value
	// unknownTitle is the title that is being declared under a placeholder, or nil.
	unknownTitle *value.Unknown
}

func (t *translator) declaration(e *syntax.Resource) expr {
	typeOf := t.declaredType(e.Type)
	bodies := make([]resourceBody, len(e.Bodies))
	for i, b := range e.Bodies {
		bodies[i] = resourceBody{t.expr(b.Title), t.attributes(b.Attributes), t.pos(b.Title)}
		bodies[i].attributes.ofDeclaration = true
	}
	wanted := !t.discarded[e]
	return func(f *frame) value.Value {
		var few [4]*resource
		declared := declaration{f: f, form: e.Form}.run(typeOf, bodies, few[:0])
		if !wanted {
			return value.Undef
		}
		return references(declared)
	}
}

func references(resources []*resource) *value.Array {
	refs := make([]value.Value, len(resources))
	for i, r := range resources {
		refs[i] = r.reference()
	}
	return value.NewArray(refs...)
}

// declaredType translates what stands before the brace. It yields false if that is unknown.
func (t *translator) declaredType(e syntax.Expr) func(*frame) (*resourceType, bool) {
	pos := t.pos(e)
	if name, ok := e.(*syntax.Name); ok {
		if name.Value == "class" {
			return func(*frame) (*resourceType, bool) { return nil, true }
		}
		named := t.resourceTypes.of(name.Value)
		return func(f *frame) (*resourceType, bool) { return f.c.resourceType(pos, named, name.Value), true }
	}
	spelled := t.expr(e)
	root := e
	if access, ok := e.(*syntax.Access); ok {
		root = access.X
	}
	name, literally := root.(*syntax.TypeName)
	if literally && root == e {
		spelled = t.typeName(name, true)
	}
	return func(f *frame) (*resourceType, bool) {
		switch v := spelled(f).(type) {
		case *value.Unknown:
			f.c.skipAnything(pos, "the type of a resource", v)
			return nil, false
		case *types.Class:
			if literally && v.Name == "" {
				return nil, true
			}
		case *types.Resource:
			if literally && v.TypeName == "Class" && v.Title == "" {
				return nil, true
			} else if literally && v.TypeName != "" && v.Title == "" {
				return f.c.resourceType(pos, f.c.resourceTypes.of(v.TypeName), v.TypeName), true
			}
		}
		panic(f.c.errorf(pos, Evaluation, "", "this must be the name of a resource type, or Resource[name]"))
	}
}

// run evaluates all titles and attributes, and only then declares, since one body may be the defaults.
func (d declaration) run(typeOf func(*frame) (*resourceType, bool), bodies []resourceBody, declared []*resource) []*resource {
	var known bool
	if len(bodies) == 1 {
		var few [12]setting
		title := bodies[0].title(d.f)
		settings := bodies[0].attributes.evaluate(d.f, few[:0])
		d.typ, known = typeOf(d.f)
		if !known {
			return declared
		}
		return d.declareAll(bodies[0].pos, title, settings, declared)
	}
	titles := make([]value.Value, len(bodies))
	settings := make([][]setting, len(bodies))
	var defaults []setting
	for i, b := range bodies {
		titles[i] = b.title(d.f)
		settings[i] = b.attributes.evaluate(d.f, nil)
		if slices.Contains(value.Flatten(nil, titles[i]), value.Value(value.Default)) {
			if defaults != nil {
				d.f.c.failf(b.pos, DuplicateDeclaration, "default", "the title default is used twice")
			}
			defaults = append([]setting{}, settings[i]...)
		}
	}
	d.typ, known = typeOf(d.f)
	if !known {
		return declared
	}
	for i, b := range bodies {
		declared = d.declareAll(b.pos, titles[i], over(defaults, settings[i]), declared)
	}
	return declared
}

// declareAll declares a resource for a title, or for each in an array.
func (d declaration) declareAll(pos *catalog.Pos, titles value.Value, settings []setting, declared []*resource) []*resource {
	c := d.f.c
	if c.inPrelude() && (d.typ == nil || d.typ.kind != catalog.Stage) {
		return declared
	}
	switch title := titles.(type) {
	case *value.Array:
		for _, item := range title.Items {
			declared = d.declareAll(pos, item, settings, declared)
		}
	case *value.String:
		if title.Text == "" {
			c.refuse(pos, "the title of a resource cannot be empty")
		}
		return append(declared, d.declare(pos, title, settings))
	case *value.Unknown:
		if c.probe != nil && d.typ != nil {
			d.unknownTitle = title
			return append(declared, d.declare(pos, c.probe.placeholder(title), settings))
		}
		d.skip(pos, title, settings)
	default:
		if title != value.Default {
			c.refuse(pos, "the title of a resource must be a String, not %s", types.Label(title))
		}
	}
	return declared
}

func (d declaration) declare(pos *catalog.Pos, title *value.String, settings []setting) *resource {
	c := d.f.c
	s := d.f.scope
	for i := range settings {
		if isUnknownAttributes(&settings[i].Param) {
			c.skip(d.skipOf(pos, "the attributes of a resource", settings[i].Value.(*value.Unknown), title, settings))
			break
		}
	}
	if d.typ == nil {
		if d.form != syntax.Regular {
			c.refuse(pos, "a class cannot be virtual or exported")
		}
		class := c.class(pos, c.classes.of(names.Canonical(title.Text)), title.Masked())
		if c.probe != nil && c.probe.subject != nil && c.probe.subject.definition == class {
			// The subject has led to the class that declares it, which a real node evaluates first.
			return c.probe.subject
		}
		r := c.declareClass(s, class, pos, settings)
		c.evaluate(r)
		return r
	}
	r := c.newResource(s, d.typ, title, pos, settings)
	r.scalarTitle = d.scalarTitle
	r.unknownTitle = d.unknownTitle
	r.UnknownTitle = d.unknownTitle != nil
	if r.scalarTitle != nil {
		r.Tags = d.typ.tags // only a string becomes a tag
		for _, param := range r.Params {
			c.admit(r, &param)
		}
	}
	r.virtual = d.form != syntax.Regular
	r.Exported = d.form == syntax.Exported
	c.add(r, r.Title)
	return r
}

// skip records a resource whose title is unknown. A native one without a source can read nothing.
func (d declaration) skip(pos *catalog.Pos, title *value.Unknown, settings []setting) {
	c := d.f.c
	skip := d.skipOf(pos, "the title of a resource", title, title, settings)
	skip.Prefix = publicPrefix(title)
	if d.typ != nil {
		c.unknownTitles = append(c.unknownTitles, unknownTitle{d.typ, title})
		mayServe := slices.ContainsFunc(settings, func(s setting) bool { return s.Name == "source" || s.Name == unknownAttributes })
		skip.Closed = d.typ.native != nil && d.form != syntax.Exported && !mayServe
	}
	if skip.Closed {
		skip.scope = d.f.scope
	}
	c.skip(skip)
}

// skipOf returns the open skip for a resource of which an unknown decides what.
func (d declaration) skipOf(pos *catalog.Pos, what string, decider *value.Unknown, title value.Value, settings []setting) Skip {
	name := "class"
	if d.typ != nil {
		name = strings.ToLower(d.typ.name)
	}
	inputs := []value.Value{title, value.Int(d.form)}
	for _, s := range settings {
		inputs = append(inputs, value.Str(s.Name), s.Value)
	}
	return Skip{
		Cause: undecided(what, decider.Cause), Pos: pos, Kind: UnknownResource, Name: name,
		Origin: value.DigestOf(name, inputs...), Declares: true,
	}
}

// createResources is create_resources(type, resources, defaults).
func createResources(k call) value.Value {
	k.expect(2, 3)
	if skipped := k.undecidedBy(k.args[0]); skipped != nil {
		return skipped
	}
	for i, arg := range k.args {
		k.args[i] = types.Legacy(arg)
	}
	c := k.f.c
	spelled := k.f.c.asName(k.text(k.args[0]))
	name := strings.TrimPrefix(strings.TrimPrefix(spelled, "@"), "@")
	d := declaration{f: k.f, form: syntax.Form(len(spelled) - len(name))}
	var defaults []setting
	if len(k.args) == 3 {
		defaults = k.settingsIn(k.args[2])
	}
	resources := k.args[1]
	if unknown, ok := resources.(*value.Unknown); ok {
		// One resource with an unknown title and unknown attributes stands for all.
		resources = value.NewHash(value.Entry{Key: value.Derive("key", unknown), Value: value.Derive("item", unknown)})
	}
	for _, entry := range k.hash(resources).Entries {
		if !strings.EqualFold(name, "class") {
			d.typ = c.resourceType(k.pos, c.resourceTypes.of(name), name)
		}
		title := entry.Key
		d.scalarTitle = nil
		if kind := title.Kind(); kind == value.KindInt || kind == value.KindFloat || kind == value.KindBool {
			title, d.scalarTitle = value.Interpolate(title), title
		}
		d.declareAll(k.pos, title, over(defaults, k.settingsIn(entry.Value)), nil)
	}
	return value.Undef
}

// settingsIn returns the attributes in an argument that must be a hash.
func (k call) settingsIn(hash value.Value) []setting {
	c := k.f.c
	if hash.Kind() == value.KindUnknown {
		return c.addSetting(nil, k.f.scope.source(), k.pos, unknownAttributes, hash)
	}
	return c.settingsOf(k.f.scope, k.pos, k.hash(hash), nil)
}
