package compiler

import (
	"slices"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/internal/puppet/types"
)

// typeDefaults are the defaults that one scope sets for one type.
type typeDefaults struct {
	typ      *resourceType
	settings []setting
}

// defaultsFor appends the defaults that are in force, innermost first. A name may repeat.
func (s *scope) defaultsFor(t *resourceType, defaults []*setting) []*setting {
	for ; s != nil; s = s.parent {
		for _, table := range s.defaults {
			if table.typ == t {
				for i := range table.settings {
					defaults = append(defaults, &table.settings[i])
				}
			}
		}
	}
	return defaults
}

// defaultFor returns the default that is in force for one attribute, or nil.
func (s *scope) defaultFor(t *resourceType, name string) *setting {
	for _, fallback := range s.defaultsFor(t, nil) {
		if fallback.Name == name {
			return fallback
		}
	}
	return nil
}

// isDefault reports whether any scope on the way up has that very default, even a hidden one.
func (s *scope) isDefault(t *resourceType, param catalog.Param) bool {
	return slices.ContainsFunc(s.defaultsFor(t, nil), func(fallback *setting) bool {
		return fallback.Name == param.Name && value.Eql(fallback.Value, param.Value)
	})
}

func (t *translator) resourceDefaults(e *syntax.ResourceDefaults) expr {
	typeOf := t.declaredType(e.Type)
	attributes := t.attributes(e.Attributes)
	pos := t.pos(e)
	return func(f *frame) value.Value {
		typ, known := typeOf(f)
		if !known {
			return value.Undef
		} else if typ == nil {
			f.c.refuse(pos, "classes cannot have resource defaults")
		}
		s := f.scope
		settings := attributes.evaluate(f, nil)
		for _, table := range s.defaults {
			for _, fresh := range settings {
				if table.typ == typ && slices.ContainsFunc(table.settings, func(old setting) bool { return old.Name == fresh.Name }) {
					f.c.refuse(fresh.Pos, "this scope already has a default for '%s' of %s", fresh.Name, typ.name)
				}
			}
		}
		s.defaults = append(s.defaults, typeDefaults{typ, settings})
		return &types.Resource{TypeName: typ.name}
	}
}

// override is Type['title'] { ... }, or the block of a collector applied to one resource.
type override struct {
	typ      *resourceType
	ref      *types.Resource
	settings []setting
	source   *definition
	pos      *catalog.Pos
}

func (t *translator) resourceOverride(e *syntax.ResourceOverride) expr {
	target := t.expr(e.Target)
	attributes := t.attributes(e.Attributes)
	pos := t.pos(e)
	return func(f *frame) value.Value {
		c := f.c
		targets := target(f)
		settings := attributes.evaluate(f, nil)
		for _, v := range value.Flatten(nil, targets) {
			if unknown, ok := v.(*value.Unknown); ok {
				c.skipAnything(pos, "what is overridden", unknown)
				continue
			}
			ref, ok := v.(*types.Resource)
			if !ok || ref.Title == "" || ref.TypeName == "Class" {
				c.refuse(pos, "only a reference to a resource can be overridden, not %s", value.Inspect(v))
			}
			o := &override{c.resourceType(pos, c.resourceTypes.of(ref.TypeName), ref.TypeName), ref, settings, f.scope.source(), pos}
			if r := c.resourceOf(o.typ, o.ref.Title); r != nil {
				c.apply(o, r)
			} else {
				c.overrides = append(c.overrides, o)
			}
		}
		return targets
	}
}

// applyLateOverrides applies those that came before their resource. Here only the title itself counts.
func (c *compilation) applyLateOverrides() {
	for _, o := range c.overrides {
		if r := c.resourceOf(o.typ, o.ref.Title); r != nil && r.Title == o.ref.Title {
			c.apply(o, r)
		} else if c.partial == nil {
			c.refuse(o.pos, "%s is overridden, but never declared", shownReference(o.ref))
		}
	}
}

// outranks reports whether code may override what other code has set.
func (c *compilation) outranks(code, other *definition) bool {
	for ; !c.overriding[code]; code = code.parent.get(c).value {
		if code.parent == nil {
			return false
		}
		if code.parent.get(c).value == other {
			break
		}
	}
	return true
}

func (c *compilation) apply(o *override, r *resource) {
	if owner := r.source(); owner != o.source && !c.outranks(o.source, owner) {
		c.refuse(o.pos, "only a class that inherits the one which declares %s can override it", r.ShownRef())
	}
	if r.evaluated {
		c.strictly(c.errorf(o.pos, Evaluation, "", "%s is overridden after it was evaluated", r.ShownRef()))
	}
	for _, s := range o.settings {
		if current := r.Param(s.Name); current != nil {
			if r.scope.isDefault(r.typ, s.Param) {
				continue
			}
			owner := r.sourceOf(current)
			if !c.outranks(s.source, owner) && (s.source != owner || !r.scope.isDefault(r.typ, *current)) {
				err := c.errorf(s.Pos, Evaluation, s.Name, "the parameter '%s' of %s is already set", s.Name, r.ShownRef())
				err.Related = current.Pos
				panic(err)
			}
			if s.add {
				s.Value = value.NewArray(value.Flatten(value.Flatten(nil, current.Value), s.Value)...)
			}
		}
		c.set(r, s.Param)
		r.overridden = append(r.overridden, s)
	}
}

// source returns the code that declared the resource.
func (r *resource) source() *definition {
	if r.scope == nil {
		return nil
	}
	return r.scope.source()
}

// sourceOf returns the code that set a parameter.
func (r *resource) sourceOf(param *catalog.Param) *definition {
	for _, s := range slices.Backward(r.overridden) {
		if s.Name == param.Name {
			return s.source
		}
	}
	for _, fallback := range r.scope.defaultsFor(r.typ, nil) {
		if fallback.Name == param.Name && fallback.Pos == param.Pos {
			return fallback.source
		}
	}
	return r.source()
}
