package compiler

import (
	"slices"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/restype"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/internal/puppet/types"
)

// ordering is the chaining arrows of one compile.
type ordering struct {
	arrows []arrow
	// appended holds what arrows add to the array of a relationship attribute.
	appended map[*value.Array][]value.Value
}

// arrow is a chaining arrow between references and collectors. It takes effect when the catalog is complete.
type arrow struct {
	sources, targets []value.Value
	refresh          bool
	pos              *catalog.Pos
	scope            *scope
}

func (t *translator) relationship(e *syntax.Relationship) expr {
	left := t.expr(e.Left)
	right := t.expr(e.Right)
	pos := t.pos(e.Right)
	refresh := e.Op == syntax.OpNotify || e.Op == syntax.OpSubscribe
	backwards := e.Op == syntax.OpRequire || e.Op == syntax.OpSubscribe
	return func(f *frame) value.Value {
		earlier := left(f)
		later := right(f)
		if value.HasUnknown(earlier) || value.HasUnknown(later) {
			f.c.skipAttribute(pos, "a relationship", earlier, value.Str(e.Op.String()), later)
		}
		a := arrow{f.c.operands(pos, earlier), f.c.operands(pos, later), refresh, pos, f.scope}
		// An empty link does not break the chain.
		result := a.targets
		if len(result) == 0 {
			result = a.sources
		} else if k, ok := result[0].(*collector); ok && len(result) == 1 {
			k.before = a.sources
		}
		if backwards {
			a.sources, a.targets = a.targets, a.sources
		}
		f.c.arrows = append(f.c.arrows, a)
		return value.NewArray(result...)
	}
}

// operands returns the distinct references and collectors on one side of an arrow.
func (c *compilation) operands(pos *catalog.Pos, side value.Value) []value.Value {
	var distinct value.HashBuilder
	var operands []value.Value
	items := value.Flatten(nil, side)
	for _, v := range items {
		switch given := v.(type) {
		case *value.Unknown:
			continue
		case *collector:
			operands = append(operands, v)
			continue
		case *value.String:
			parsed, err := types.Parse(given.Text, c.typeResolver)
			if err != nil {
				c.refuse(pos, "%s is not a reference to a resource", value.Inspect(v))
			}
			v = parsed
		}
		if _, _, ok := referent(v); !ok {
			c.refuse(pos, "an arrow needs a reference to a resource or a class, not %s", value.Inspect(v))
		}
		if len(items) == 1 {
			return []value.Value{v}
		}
		if distinct.Get(v) == nil {
			distinct.Set(v, value.True)
			operands = append(operands, v)
		}
	}
	return operands
}

// resolve returns the resource that a reference names, also one in a string, or nil.
func (c *compilation) resolve(pos *catalog.Pos, ref value.Value) *resource {
	typeName, title, ok := referent(ref)
	if text, isText := ref.(*value.String); isText {
		typeName, title, ok = catalog.SplitRef(text.Text)
	}
	if !ok {
		c.failf(pos, MissingTarget, shownReference(ref), "%s is not a reference to a resource", value.Inspect(ref))
	}
	return c.resourceNamed(pos, typeName, title)
}

func shownReference(ref value.Value) string {
	typeName, title, ok := referent(ref)
	if !ok {
		return value.Display(ref)
	}
	if typeName == "Class" {
		title = names.Capitalize(title)
	} else {
		title = value.StrWithSecrets(title, ref.(*types.Resource).Secrets).Masked()
	}
	return typeName + "[" + title + "]"
}

// end is one end of an arrow: the resource, and the reference as it was written.
type end struct {
	r   *resource
	ref value.Value
}

// ends returns what an operand stands for. On the left, a collector that found nothing hands on the chain.
func (c *compilation) ends(a *arrow, operand value.Value, left bool) []end {
	k, ok := operand.(*collector)
	if !ok {
		return []end{{c.resolve(a.pos, operand), operand}}
	}
	var ends []end
	for _, r := range k.collected {
		ends = append(ends, end{r, r.reference()})
	}
	if left && len(ends) == 0 {
		for _, earlier := range k.before {
			ends = append(ends, c.ends(a, earlier, true)...)
		}
	}
	return ends
}

// drawArrows adds each arrow to the before or notify parameter of its source.
func (c *compilation) drawArrows() (drawn []catalog.Arrow) {
	for i := range c.arrows {
		a := &c.arrows[i]
		targets := make([][]end, len(a.targets))
		for j, operand := range a.targets {
			targets[j] = c.ends(a, operand, false)
		}
		for _, operand := range a.sources {
			sources := c.ends(a, operand, true)
			for _, group := range targets {
				for _, source := range sources {
					for _, target := range group {
						drawn = c.draw(a, source, target, drawn)
					}
				}
			}
		}
	}
	return drawn
}

func (c *compilation) draw(a *arrow, source, target end, drawn []catalog.Arrow) []catalog.Arrow {
	c.tick(a.pos)
	c.write(a.pos, arrowSize)
	if (source.r == nil || target.r == nil) && c.partial != nil {
		c.drawHalf(a, source, target)
		return drawn
	}
	for _, e := range []end{source, target} {
		if e.r == nil {
			name := shownReference(e.ref)
			panic(&Error{
				Code: MissingTarget, Name: name, Pos: a.pos, Chain: lineage(a.scope.resource),
				Message: "an arrow refers to " + name + ", which is not declared",
			})
		}
	}
	name := "before"
	if a.refresh {
		name = "notify"
	}
	c.appendReference(source.r, name, target.ref, a.pos)
	return append(drawn, catalog.Arrow{Source: &source.r.Resource, Target: &target.r.Resource, Refresh: a.refresh, Pos: a.pos})
}

// drawHalf stands in for an arrow with an end that skipped code may have declared. A probe gives the other end a
// parameter for it, so that an edit of the arrow shows. If both ends are missing, the arrow shows as a call.
func (c *compilation) drawHalf(a *arrow, source, target end) {
	forwards := "before"
	backwards := "require"
	operator := syntax.OpBefore
	if a.refresh {
		operator = syntax.OpNotify
		forwards = "notify"
		backwards = "subscribe"
	}
	switch {
	case c.probe == nil:
	case source.r != nil:
		c.appendReference(source.r, forwards, target.ref, a.pos)
	case target.r != nil:
		c.appendReference(target.r, backwards, source.ref, a.pos)
	default:
		c.addCall(a.scope, a.pos, operator.String(), source.ref, target.ref)
	}
}

// appendReference adds a reference to a relationship parameter.
func (c *compilation) appendReference(r *resource, name string, ref value.Value, pos *catalog.Pos) {
	list, ok := r.Get(name).(*value.Array)
	if !ok {
		param := catalog.Param{Name: name, Pos: pos}
		list = new(value.Array)
		if r.isSet(name) {
			list = value.NewArray(r.Get(name))
			param.Pos = r.Param(name).Pos
		}
		param.Value = list
		c.set(r, param)
	}
	if c.appended == nil {
		c.appended = map[*value.Array][]value.Value{}
	}
	c.appended[list] = append(c.appended[list], ref)
}

// finishRelationship flattens a relationship parameter, and checks that all it names is declared,
// unless skipped code may have declared it.
func (c *compilation) finishRelationship(r *resource, param *catalog.Param) {
	unwanted := func(ref value.Value) bool {
		if ref.Kind() == value.KindUndef {
			return true
		}
		if unknown, ok := ref.(*value.Unknown); ok {
			c.Assume(value.Assume("name a resource that is declared", value.Derive("is declared", unknown)))
			return false
		}
		if r.virtual || c.resolve(param.Pos, catalog.Unwrap(ref)) != nil {
			return false
		}
		if c.partial == nil {
			name := shownReference(ref)
			panic(errorOf(r, param.Pos, MissingTarget, name, "%s of %s refers to %s, which is not declared", param.Name, r.ShownRef(), name))
		}
		return false
	}
	list, ok := param.Value.(*value.Array)
	if !ok {
		if unwanted(param.Value) {
			param.Value = value.Undef
		}
		return
	}
	refs := slices.DeleteFunc(value.Flatten(nil, list), unwanted)
	param.Value = value.NewArray(append(refs, c.appended[list]...)...)
}

func isRelationship(name string) bool {
	_, ok := restype.RelationshipOf(name)
	return ok
}
