package compiler

import (
	"strconv"
	"strings"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/internal/puppet/types"
)

// openLayout gives slots to the given names and to the variables that code assigns.
func (t *translator) openLayout(given []string, code *syntax.Block) *layout {
	l := &layout{slots: map[string]int{}, parent: t.layout}
	if l.parent != nil {
		l.first = l.parent.first + len(l.parent.names)
	}
	add := func(name string) {
		if _, ok := l.slots[name]; !ok {
			l.slots[name] = l.first + len(l.names)
			l.names = append(l.names, name)
		}
	}
	for _, name := range given {
		add(name)
	}
	assignedIn(code, add)
	t.layout = l
	t.size = max(t.size, l.first+len(l.names))
	return l
}

// assignedIn visits the variables that code assigns outside its lambdas and definitions.
func assignedIn(code syntax.Node, visit func(name string)) {
	syntax.Inspect(code, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Lambda, syntax.Definition:
			return false
		case *syntax.Assignment:
			syntax.Inspect(n.Target, func(target syntax.Node) bool {
				if variable, ok := target.(*syntax.Variable); ok {
					visit(variable.Name)
				}
				return true
			})
		}
		return true
	})
}

func (t *translator) variable(e *syntax.Variable) expr {
	name := e.Name
	pos := t.pos(e)
	if n, err := strconv.Atoi(name); err == nil {
		return func(f *frame) value.Value { return orUndef(f.capture(n)) }
	}
	if name == "facts" || name == "::facts" {
		return func(f *frame) value.Value { return f.c.facts }
	}
	switch split := strings.LastIndex(name, "::"); {
	case split == 0:
		return func(f *frame) value.Value { return f.c.mustBeSet(pos, name, f.c.global(name[2:])) }
	case split > 0:
		class := names.Canonical(name[:split])
		leaf := name[split+2:]
		return func(f *frame) value.Value { return f.c.mustBeSet(pos, name, f.c.classVariable(class, leaf)) }
	}
	for l := t.layout; l != nil; l = l.parent {
		slot, ok := l.slots[name]
		if !ok {
			continue
		}
		isParameter := t.parameters[name]
		return func(f *frame) value.Value {
			if v := f.vars[slot]; v != nil {
				return v
			}
			if isParameter {
				f.c.refuse(pos, "a default refers to the parameter $%s, which has no value yet", name)
			}
			return f.c.mustBeSet(pos, name, f.search(l.parent, name))
		}
	}
	return func(f *frame) value.Value { return f.c.mustBeSet(pos, name, f.search(nil, name)) }
}

func orUndef(v value.Value) value.Value {
	if v == nil {
		return value.Undef
	}
	return v
}

// mustBeSet returns v, the value of a variable, and deals with there being none.
func (c *compilation) mustBeSet(pos *catalog.Pos, name string, v value.Value) value.Value {
	if unknown, ok := v.(*value.Unknown); ok && unknown.Kinds() != value.KindsOf(value.KindHash) {
		c.noted(unknown)
		if c.mayBeUnset(name, v) && c.refusesUnknownVariables() {
			c.Assume(value.Assume("be set", value.Derive("is set", unknown)))
		}
	}
	if v != nil {
		return v
	}
	if v = c.unsetVariable(pos, name); v != nil {
		return v
	}
	failure := c.errorf(pos, UnknownVariable, name, "unknown variable $%s", name)
	if split := strings.LastIndex(name, "::"); split > 0 && c.classScopes[names.Canonical(name[:split])] == nil {
		failure.Message += ": the class " + names.Canonical(name[:split]) + " has not been evaluated"
		failure.Unevaluated = true
	}
	if c.refusesUnknownVariables() {
		panic(failure)
	}
	c.strictly(failure)
	return value.Undef
}

func (r *revision) refusesUnknownVariables() bool { return *r.env.StrictVariables || r.isStrict() }

// unsetVariable returns what a variable that is not set stands for, if that is no error.
func (c *compilation) unsetVariable(pos *catalog.Pos, name string) value.Value {
	bare := names.Relative(name)
	split := strings.LastIndex(bare, "::")
	switch {
	case bare == "module_name" || bare == "caller_module_name":
		return value.Undef
	case split > 0 && c.classes.of(names.Canonical(bare[:split])).get(c).notInstalled:
		return value.Derive(bare, c.recordMissingModule(pos, "class", names.Canonical(bare[:split])))
	case split > 0 && c.node.StandIn && c.classScopes[names.Canonical(bare[:split])] == nil && c.classes.of(names.Canonical(bare[:split])).get(c).value != nil:
		return c.outside(&value.Cause{
			What: "$" + bare, Why: "a real node may have evaluated its class by then", Remedy: "give the real facts with --facts", Flag: "--facts DIR",
		})
	case split > 0 && c.partial != nil && c.classScopes[names.Canonical(bare[:split])] == nil, c.inheritsFromMissingClass():
		return value.NewUnknown(c.partial, bare)
	case split < 0 && c.node.StandIn:
		return c.outside(madeUpFact(bare))
	}
	return nil
}

// inheritsFromMissingClass reports whether the running class inherits from one that is not here.
func (c *compilation) inheritsFromMissingClass() bool {
	for i := len(c.trail) - 1; i >= 0 && c.partial != nil; i-- {
		if r := c.trail[i].container; r != nil {
			s := c.classScopes[r.definition.name]
			for s != nil && s.inherits {
				s = s.outer
			}
			return r.Kind == catalog.Class && s != nil && s.source().body == nil
		}
	}
	return false
}

func (t *translator) assignment(e *syntax.Assignment) expr {
	right := t.expr(e.Value)
	assign := t.target(e.Target)
	return func(f *frame) value.Value {
		v := right(f)
		assign(f, v)
		return v
	}
}

func (t *translator) target(e syntax.Expr) func(*frame, value.Value) {
	pos := t.pos(e)
	variable, ok := e.(*syntax.Variable)
	if !ok {
		return t.targets(e.(*syntax.Array))
	}
	name := variable.Name
	secret := value.SecretName(variable.Name)
	slot, slotted := t.layout.slots[name]
	slotted = slotted && !isReserved(name)
	return func(f *frame, v value.Value) {
		if secret {
			v = value.MarkNamed(v)
			f.c.noteNamed(name, v)
		}
		f.c.limitValue(pos, v)
		if slotted && f.vars[slot] == nil {
			f.vars[slot] = v
		} else {
			f.define(pos, name, v)
		}
	}
}

// targets translates the left of [$a, $b] = ..., which takes an array, a hash or a class.
func (t *translator) targets(e *syntax.Array) func(*frame, value.Value) {
	pos := t.pos(e)
	assigns := make([]func(*frame, value.Value), len(e.Elements))
	names := make([]string, len(e.Elements))
	for i, element := range e.Elements {
		assigns[i] = t.target(element)
		if variable, ok := element.(*syntax.Variable); ok {
			names[i] = variable.Name
		}
	}
	return func(f *frame, whole value.Value) {
		for i, assign := range assigns {
			assign(f, f.c.partOf(pos, whole, names, i))
		}
	}
}

func (c *compilation) partOf(pos *catalog.Pos, whole value.Value, names []string, i int) value.Value {
	var part value.Value
	switch from := whole.(type) {
	case *value.Unknown:
		part := value.Derive("part "+names[i], from, value.Int(i))
		c.Assume(value.Assume("have a value for each variable that is assigned from it", part))
		return part
	case *value.Hash:
		part = from.Field(names[i])
	case *types.Class:
		part = c.classVariable(from.Name, names[i])
		if part == nil {
			c.failf(pos, UnknownVariable, from.Name+"::"+names[i], "unknown variable $%s::%s", from.Name, names[i])
		}
	default:
		items := []value.Value{whole}
		if array, ok := whole.(*value.Array); ok {
			items = array.Items
		}
		if len(items) != len(names) {
			c.refuse(pos, "%d variables cannot be assigned from %d values", len(names), len(items))
		}
		return items[i]
	}
	if part == nil {
		c.refuse(pos, "there is no value for $%s in the assignment", names[i])
	}
	return part
}
