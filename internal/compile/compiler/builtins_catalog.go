package compiler

import (
	"slices"
	"strings"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/types"
)

// includeClasses is include, contain and require. All the classes are added before the first is evaluated.
func includeClasses(k call) value.Value {
	k.expect(1, -1)
	c := k.f.c
	s := k.f.scope
	if c.inPrelude() {
		return value.EmptyArray
	}
	definitions := make([]*definition, 0, len(k.args))
	for _, v := range flatten(k.args) {
		if k.undecidedBy(v) == nil {
			name := k.className(v)
			definitions = append(definitions, c.class(k.pos, c.classes.of(names.Canonical(name.Text)), name.Masked()))
		}
	}
	classes := make([]*resource, len(definitions))
	for i, d := range definitions {
		classes[i] = c.ensureClass(s, d, k.pos, k.name)
	}
	for _, class := range classes {
		c.evaluate(class)
	}
	if k.isStatement && k.name == "include" {
		return value.Undef
	}
	refs := make([]value.Value, len(classes))
	for i, class := range classes {
		refs[i] = &types.Class{Name: class.definition.name}
		switch k.name {
		case "contain":
			c.contain(s.resource, class)
		case "require":
			earlier := slices.DeleteFunc(value.Flatten(nil, orUndef(s.resource.Get("require"))), isUndef)
			c.set(s.resource, catalog.Param{Name: "require", Value: value.NewArray(append(earlier, refs[i])...), Pos: k.pos})
		}
	}
	return value.NewArray(refs...)
}

func isUndef(v value.Value) bool { return v.Kind() == value.KindUndef }

func (k call) className(v value.Value) *value.String {
	if typeName, title, ok := referent(v); ok && typeName == "Class" {
		return value.Str(title)
	}
	name, ok := v.(*value.String)
	if !ok || name.Text == "" {
		k.f.c.refuse(k.pos, "%s needs the name of a class, not %s", k.name, value.Inspect(v))
	}
	return name
}

func defined(k call) value.Value {
	k.expect(1, -1)
	return some(len(k.args), func(i int) value.Value { return k.isDefined(k.args[i]) })
}

func (k call) isDefined(v value.Value) value.Value {
	c := k.f.c
	switch v := v.(type) {
	case *value.Unknown:
		return unknownBoolean(k.name, v)
	case *value.String:
		if name, isVariable := strings.CutPrefix(v.Text, "$"); isVariable && name != "" {
			bare := names.Relative(name)
			if v := k.f.variable(name); c.mayBeUnset(name, v) {
				return c.noted(unknownBoolean(k.name, v))
			}
			isSet := k.f.sees(name)
			if !isSet && c.isAlone() && bare != "module_name" && bare != "caller_module_name" {
				return k.definedElsewhere(v)
			} else if !isSet {
				c.noteUnsetVariable(k.pos, name)
			}
			return value.Bool(isSet || bare == "module_name" || bare == "caller_module_name")
		}
		return value.Bool(v.Text == "main" || v.Text == "settings" || v.Text != "" && c.hasType(k.pos, v.Text, true))
	case *types.Resource, *types.Class:
		if typeName, _, titled := referent(v); titled {
			if typeName == nodeType.name {
				// Puppet first looks for the resource's type, and finds none of that name.
				return value.False
			}
			isDeclared := c.resolve(k.pos, v) != nil
			if !isDeclared && c.isAlone() {
				return k.definedElsewhere(v)
			} else if !isDeclared {
				c.questions = append(c.questions, question{pos: k.pos, reference: v})
				if c.undecided != nil && !c.inCondition {
					return value.NewUnknown(c.undecided, k.name, v).OfKind(value.KindBool)
				} else if c.undecided != nil {
					c.unsureAnswers++
				}
			}
			return value.Bool(isDeclared)
		}
		if ref, ok := v.(*types.Resource); ok && ref.TypeName != "" {
			return value.Bool(c.hasType(k.pos, ref.TypeName, false))
		}
	case value.Type:
		switch inner := types.TypeOfType(v).(type) {
		case *types.Resource:
			return k.isDefined(inner)
		case *types.Class:
			if inner.Name != "" {
				return value.Bool(c.hasClass(k.pos, inner.Name))
			}
		}
	}
	panic(c.errorf(k.pos, Evaluation, "", "defined() needs a name or a reference, not %s", value.Inspect(v)))
}

// definedElsewhere is the answer of defined() for something that only the rest of a catalog could have.
func (k call) definedElsewhere(v value.Value) value.Value {
	return value.NewUnknown(compiledAlone, k.name, v).OfKind(value.KindBool)
}

// sees is defined('$name'). For $class::name that asks what the class sees, which takes in the top scope.
func (f *frame) sees(name string) bool {
	if split := strings.LastIndex(name, "::"); split > 0 {
		if s := f.c.classScopes[names.Canonical(name[:split])]; s != nil {
			return s.variable(name[split+2:]) != nil
		}
	}
	return f.variable(name) != nil
}

// hasType reports whether a resource type exists or, with orClass, a class. One that may be in a module
// which is not here is taken to exist.
func (c *compilation) hasType(pos *catalog.Pos, name string, orClass bool) bool {
	t := c.resourceTypes.of(name).get(c)
	c.check(pos, t.err)
	if t.value != nil && !t.notInstalled || orClass && c.hasClass(pos, name) {
		return true
	}
	if t.notInstalled {
		c.recordMissingModule(pos, "resource type", names.Canonical(name))
	}
	return t.notInstalled
}

func (c *compilation) hasClass(pos *catalog.Pos, name string) bool {
	class := c.classes.of(names.Canonical(name)).get(c)
	c.check(pos, class.err)
	if class.notInstalled {
		c.recordMissingModule(pos, "class", class.value.name)
	}
	return class.value != nil
}

func realize(k call) value.Value {
	k.expect(1, -1)
	refs := slices.DeleteFunc(slices.Clone(flatten(k.args)), func(ref value.Value) bool { return k.undecidedBy(ref) != nil })
	k.f.c.collectors = append(k.f.c.collectors, &collector{scope: k.f.scope, pos: k.pos, unrealized: refs})
	return value.Undef
}

func tagContainer(k call) value.Value {
	k.expect(1, -1)
	c := k.f.c
	c.tag(k.pos, k.f.scope.resource, value.NewArray(k.args...))
	for _, tag := range flatten(k.args) {
		if text, ok := value.Interpolate(tag).(*value.String); ok {
			isOld := func(name string) bool { return slices.Contains(c.tagCalls, name) }
			c.tagCalls = append(c.tagCalls, slices.DeleteFunc(tagsOf(text.Text), isOld)...)
		}
	}
	return value.Undef
}

func tagged(k call) value.Value {
	k.expect(1, -1)
	c := k.f.c
	return every(len(k.args), func(i int) value.Value {
		tag := value.Interpolate(k.args[i])
		if known, ok := tag.(*value.String); ok && c.tags.Has(strings.ToLower(known.Text)) {
			return value.True
		}
		return c.tagQuery(k.pos, tag)(k.f.scope.resource)
	})
}
