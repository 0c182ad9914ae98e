package compiler

import (
	"slices"
	"strings"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/types"
)

// class returns a class that must exist. For one whose module is not here, it has no body.
func (c *compilation) class(pos *catalog.Pos, named *lazy[found[*definition]], name string) *definition {
	class := named.get(c)
	c.check(pos, class.err)
	if class.value == nil {
		if known := c.loadedClass(names.Canonical(name)); known != nil {
			return known
		}
		c.failf(pos, UnknownClass, names.Canonical(name), "there is no class %s", names.Canonical(name))
	}
	if class.notInstalled {
		c.recordMissingModule(pos, "class", class.value.name)
	}
	return class.value
}

// loadedClass finds a class that is not where its name says, but that Puppet has met in the file of another.
func (c *compilation) loadedClass(name string) *definition {
	if name == settingsClass.name {
		return settingsClass
	}
	for _, r := range c.resources {
		if r.definition == nil {
			continue
		}
		for _, d := range r.definition.neighbours {
			if d.name == name && d.kind == catalog.Class {
				return d
			}
		}
	}
	return nil
}

// addContainer adds the resource of a class or a node block, after that of the class which it inherits.
func (c *compilation) addContainer(s *scope, t *resourceType, d *definition, pos *catalog.Pos, settings []setting) *resource {
	r := &resource{typ: t, definition: d, scope: s, parent: s.resource, at: pos}
	r.Type = t.name
	r.Title = d.title
	r.Kind = t.kind
	r.Tags = d.tags
	r.Boundary = d.body == nil
	r.Parent = &s.resource.Resource
	for _, given := range settings {
		c.set(r, given.Param)
	}
	if d.parent != nil {
		c.enter(d.parentPos).function = "inherits"
		parent := c.ensureClass(s, c.class(d.parentPos, d.parent, d.parentName), pos, "")
		c.leave()
		c.inclusions = append(c.inclusions, catalog.Inclusion{By: &r.Resource, Class: &parent.Resource, How: "inherits", Pos: d.parentPos})
	}
	c.add(r, d.name)
	c.tags = c.tags.Union(r.Tags)
	return r
}

// ensureClass returns the resource of a class, and adds it if it is not there.
func (c *compilation) ensureClass(s *scope, d *definition, pos *catalog.Pos, how string) *resource {
	r := c.resourceOf(classType, d.name)
	if r == nil {
		r = c.addContainer(s, classType, d, pos, nil)
	}
	if how != "" {
		c.inclusions = append(c.inclusions, catalog.Inclusion{By: &s.resource.Resource, Class: &r.Resource, How: how, Pos: pos})
	}
	return r
}

// declareClass adds a class the way a resource is declared, which can happen only once.
func (c *compilation) declareClass(s *scope, d *definition, pos *catalog.Pos, settings []setting) *resource {
	r := c.addContainer(s, classType, d, pos, settings)
	r.Pos = pos
	c.inclusions = append(c.inclusions, catalog.Inclusion{By: &s.resource.Resource, Class: &r.Resource, How: "class", Pos: pos})
	return r
}

// evaluate runs the code of a class or a define, unless it has run.
func (c *compilation) evaluate(r *resource) {
	if r.evaluated {
		return
	}
	r.evaluated = true
	r.Tags = r.Tags.Union(r.parent.Tags)
	if r.unknownTitle != nil && r.isWithinOwnType() {
		return
	}
	s := c.newScope(r, r.scope)
	if d := r.definition; d.parent != nil {
		c.evaluate(c.resourceOf(classType, d.parentName))
		inherited := c.classScopes[d.parentName]
		if inherited == nil {
			c.refuse(d.parentPos, "%s is needed before the class %s that it inherits has begun", r.ShownRef(), d.parentName)
		}
		s.parent = inherited
		s.outer = inherited
		s.inherits = true
	}
	c.evaluateIn(r, s)
}

var noCode = &body{layout: &layout{}, size: len(containerVariables), run: constant(value.Undef)}

func (c *compilation) evaluateIn(r *resource, s *scope) {
	d := r.definition
	code := noCode
	if d.body != nil {
		code = d.body()
	}
	code.unit.MarkRun()
	if r.Kind == catalog.Node {
		r.evaluated = true
		r.Tags = r.Tags.Union(r.parent.Tags)
	}
	if r.Kind != catalog.Defined {
		c.recordClass(d.name, d.tags)
	}
	c.enter(r.at).container = r
	f := &s.frame
	f.block = code.layout
	f.vars = make([]value.Value, code.size)
	f.vars[moduleSlot], f.vars[callerSlot] = d.moduleName, s.parent.source().moduleName
	if d.body != nil {
		c.bindGiven(r, f, code)
	}
	if r.Kind == catalog.Class {
		c.reads.Add(d.evaluated)
		c.tolerate(func() { code = c.lookUpParameters(r, f, code) })
		c.classScopes[d.name] = s
	}
	f.vars[titleSlot], f.vars[nameSlot] = r.titleAndName()
	if r.Boundary {
		c.addDataOfMissingClass(r, f)
	}
	if attributes, ok := r.Get(unknownAttributes).(*value.Unknown); ok {
		code.fillRequired(f, func(p *parameter) *value.Unknown { return value.Derive("[]", attributes, value.Str(p.name)) })
	}
	if c.node.StandIn {
		c.makeUpParameters(r, f, code)
	}
	s.defaulting = true
	c.completeParameters(r, f, code)
	s.defaulting = false
	if r.Kind == catalog.Class {
		c.enterStage(r)
	}
	c.tolerate(func() {
		if r.Kind == catalog.Node {
			code.run(f)
		} else {
			code.runCatching(f, "return", "next")
		}
	})
	c.leave()
}

// completeParameters evaluates the defaults of a class or define, and checks all its parameters.
func (c *compilation) completeParameters(r *resource, f *frame, code *body) {
	complete := func(code *body) {
		if wrong, problemCode, problem := code.completeByName(f, r.record); wrong != nil {
			panic(r.parameterError(wrong, problemCode, problem))
		}
	}
	isSubject := c.probe != nil && c.probe.subject == r
	if !c.keepsGoing && !isSubject {
		complete(code)
		return
	}
	for i := range code.parameters {
		p := &code.parameters[i]
		completeOne := func() { complete(&body{parameters: code.parameters[i : i+1]}) }
		if isSubject && f.vars[p.slot] == nil {
			// A default that fails, as in `String $user = undef`, is a way to say that callers must give a value.
			if c.attempt(completeOne) != nil {
				p.bindUnknown(f, c.unknownParameter(r.definition.name, p.name))
			}
		} else if !c.tolerate(completeOne) {
			f.vars[p.slot] = passedOverVariable(p.name, r.definition.name)
		}
	}
}

func (r *resource) titleAndName() (title, name value.Value) {
	switch {
	case r.Kind != catalog.Defined:
		title = value.Str(r.definition.name)
	case r.unknownTitle != nil:
		title = value.Interpolate(r.unknownTitle)
	case r.scalarTitle != nil:
		title = r.scalarTitle
	default:
		title = r.TitleValue()
	}
	if !r.isSet("name") {
		return title, title
	}
	name = r.Get("name")
	if r.Kind == catalog.Class {
		if text, ok := value.Interpolate(name).(*value.String); ok {
			name = text.Derive(strings.ToLower(text.Text))
		}
	}
	return title, name
}

// bindGiven makes variables of the attributes in the declaration, metaparameters included.
func (c *compilation) bindGiven(r *resource, f *frame, code *body) {
	for i := range r.Params {
		given := &r.Params[i]
		position, isParameter := code.positions[given.Name]
		switch {
		case isParameter:
			given.Value = code.parameters[position].bind(f, types.Bind(given.Value))
		case isUnknownAttributes(given):
		case !r.accepts(given.Name):
			c.tolerate(func() { panic(r.unknownParameter(given)) })
		case given.Name != "name":
			f.define(given.Pos, given.Name, types.Bind(given.Value))
		}
	}
}

// record notes the value that a parameter took from Hiera or from its default.
func (r *resource) record(p *parameter, v value.Value) {
	if v.Kind() == value.KindUndef {
		return
	}
	if r.declared == 0 {
		r.declared = len(r.Params) + 1
		r.Params = slices.Grow(r.Params, max(1, r.definition.body().likelySet-len(r.Params)/2))
	}
	if p.name == "tag" {
		r.scope.c.tag(p.pos, r, v)
	}
	for i := range r.declared - 1 {
		if r.Params[i].Name == p.name {
			r.Params[i].Value = v
			return
		}
	}
	r.Params = append(r.Params, catalog.Param{Name: p.name, Value: v})
}

func (r *resource) unknownParameter(param *catalog.Param) *Error {
	return errorOf(r, param.Pos, UnknownParameter, param.Name, "%s has no parameter named '%s'", r.ShownRef(), param.Name)
}

func (r *resource) parameterError(p *parameter, code Code, problem string) *Error {
	name := p.name
	pos := r.at
	if r.Kind == catalog.Class {
		name = r.definition.name + "::" + name
	}
	if given := r.Param(p.name); given != nil && given.Pos != nil {
		pos = given.Pos
	}
	err := errorOf(r, pos, code, name, "%s: %s", r.ShownRef(), problem)
	err.Related = p.pos
	if err.Pos == nil {
		err.Pos = p.pos
	}
	return err
}

// enterStage puts a class in its own stage, or else in that of the class which declared it.
func (c *compilation) enterStage(r *resource) {
	title := "main"
	for _, owner := range []*resource{r.parent, r} {
		if stage := orUndef(owner.Get("stage")); stage.Kind() == value.KindUnknown {
			c.skipAttribute(r.at, "a stage", r.reference(), stage)
		} else if value.Truthy(stage) {
			title = value.Display(stage)
		}
	}
	stage := c.resourceOf(c.resources[0].typ, title)
	if stage == nil && c.isAlone() {
		stage = c.resources[0]
	} else if stage == nil {
		c.refuse(r.at, "there is no stage %s, which %s is to run in", title, r.ShownRef())
	}
	if !stage.given && !r.isSet("stage") {
		c.set(r, catalog.Param{Name: "stage", Value: stage.TitleValue()})
	}
	c.link(stage, r)
}
