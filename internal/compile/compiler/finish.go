package compiler

import (
	"slices"
	"strings"
	"unicode/utf8"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/restype"
)

// finish makes the checks that need the whole catalog, and returns it.
func (c *compilation) finish() *catalog.Catalog {
	result := &catalog.Catalog{
		Whole: len(c.skipped) == 0 && c.partial == nil,
		Node:  c.node.Name, Environment: c.env.Name, Classes: c.classNames, Tags: c.tags, Inclusions: c.inclusions, TagCalls: c.tagCalls,
		Resources: make([]*catalog.Resource, 0, len(c.resources)), Edges: make([]catalog.Edge, 0, len(c.edges)),
	}
	result.NamedValues = c.namedValues
	if !c.node.StandIn && c.probe == nil {
		result.Kernel = catalog.Word(c.node.Facts.Field("kernel"))
	}
	c.tolerate(func() { result.Arrows = c.drawArrows() })
	c.tolerate(c.applyLateOverrides)
	for _, r := range c.resources {
		if !r.given {
			if !r.evaluated {
				r.Tags = r.Tags.Union(r.parent.Tags)
			}
			c.tolerate(func() { c.validate(r) })
		}
	}
	c.passDownMetaparameters()
	c.checkRealized()
	for _, r := range c.resources {
		if (!r.virtual || r.Exported) && r.typ != callsType {
			c.tolerate(func() { c.finishParams(r) })
		}
		if !r.virtual {
			c.checkEncoding(r)
			result.Resources = append(result.Resources, &r.Resource)
		} else if c.partial == nil && (!r.Exported || !slices.Contains(c.collects, r.Type)) {
			result.Unrealized = append(result.Unrealized, &r.Resource)
		}
		if r.Exported {
			result.Exports = append(result.Exports, &r.Resource)
		}
	}
	for _, e := range c.edges {
		if !e.source.virtual && !e.target.virtual {
			result.Edges = append(result.Edges, catalog.Edge{Source: &e.source.Resource, Target: &e.target.Resource})
		}
	}
	c.usualSize.Store(uint32(len(c.resources)))
	return result
}

// validate checks the parameters that no evaluation has checked, also those of virtual resources.
func (c *compilation) validate(r *resource) {
	if r.evaluated && r.overridden == nil {
		return
	}
	for i := range r.Params {
		if !r.accepts(r.Params[i].Name) && !isUnknownAttributes(&r.Params[i]) {
			panic(r.unknownParameter(&r.Params[i]))
		}
	}
	if r.Kind != catalog.Defined {
		return
	}
	code := r.definition.body()
	f := c.newFrame(c.top, code)
	for i := range code.parameters {
		p := &code.parameters[i]
		if given := r.Get(p.name); given != nil || p.initial == nil && r.Param(unknownAttributes) == nil {
			if problemCode, problem := p.verify(f, given); problem != "" {
				panic(r.parameterError(p, problemCode, problem))
			}
		}
	}
}

// passDownMetaparameters hands tags and metaparameters from containers to their contents. Puppet does
// so only for what the main class contains, which a merely included class is not.
func (c *compilation) passDownMetaparameters() {
	firstEdge := make([]int32, len(c.resources))
	nextEdge := make([]int32, len(c.edges))
	for i, e := range slices.Backward(c.edges) {
		firstEdge[e.source.index], nextEdge[i] = int32(i+1), firstEdge[e.source.index]
	}
	handed := map[*resource][]catalog.Param{}
	visited := make([]bool, len(c.resources))
	for queue := []*resource{c.top.resource}; len(queue) > 0; queue = queue[1:] {
		container := queue[0]
		if visited[container.index] || firstEdge[container.index] == 0 {
			continue
		}
		visited[container.index] = true
		params, ok := handed[container]
		if !ok {
			params = inheritable(container)
		}
		for i := firstEdge[container.index]; i != 0; i = nextEdge[i-1] {
			r := c.edges[i-1].target
			for _, param := range params {
				if !r.isSet(param.Name) {
					c.set(r, param)
				}
			}
			if params != nil {
				handed[r] = inheritable(r)
			}
			r.Tags = r.Tags.Union(container.Tags)
			queue = append(queue, r)
		}
	}
}

func inheritable(r *resource) (params []catalog.Param) {
	for _, param := range r.Params {
		if param.Value.Kind() != value.KindUndef && restype.IsMetaparameter(param.Name) && !isRelationship(param.Name) {
			params = append(params, param)
		}
	}
	return params
}

// finishParams turns a resource's parameters into those that a catalog holds.
func (c *compilation) finishParams(r *resource) {
	for i := range r.Params {
		switch param := &r.Params[i]; {
		case isRelationship(param.Name):
			c.finishRelationship(r, param)
		case param.Value.Kind() == value.KindArray && holdsReference(param.Value):
			param.Value = value.NewArray(value.Flatten(nil, param.Value)...)
		}
	}
	r.Params = slices.DeleteFunc(r.Params, func(param catalog.Param) bool { return param.Value.Kind() == value.KindUndef })
	namevar := "name"
	if native := r.typ.native; native != nil {
		namevar = native.Namevar()
		c.nameByTitle(r, native)
	} else if r.definition != nil && r.definition.body != nil && r.definition.body().mixedCase {
		for i := range r.Params {
			r.Params[i].Name = strings.ToLower(r.Params[i].Name)
		}
	}
	if (r.scalarTitle != nil || r.given && r.Title == "main") && r.Param(namevar) == nil {
		// The name is the title as text, and the two are not equal. Puppet's own title "main" is a Symbol.
		r.Params = append(r.Params, catalog.Param{Name: namevar, Value: r.TitleValue()})
	} else if name, ok := r.Get(namevar).(*value.String); ok && name.Text == r.Title {
		r.Params = slices.DeleteFunc(r.Params, func(param catalog.Param) bool { return param.Name == namevar })
	}
}

func holdsReference(v value.Value) bool {
	if array, ok := v.(*value.Array); ok {
		return slices.ContainsFunc(array.Items, holdsReference)
	}
	_, _, ok := referent(v)
	return ok
}

// nameByTitle renames "name" to the type's namevar, and adds what the title patterns take from the title.
func (c *compilation) nameByTitle(r *resource, native *restype.Type) {
	namevar := native.Namevar()
	if namevar != "name" && r.Param("name") != nil {
		r.Params = slices.DeleteFunc(r.Params, func(param catalog.Param) bool { return param.Name == namevar })
		r.Param("name").Name = namevar
	}
	if r.UnknownTitle || native.TakesWhole(r.Title) {
		return
	}
	parsed, ok := native.Patterns(r.TitleValue())
	if !ok {
		panic(errorOf(r, nil, Evaluation, "", "the title of %s has no form that its type knows", r.ShownRef()))
	}
	for _, param := range parsed {
		text, isText := param.Value.(*value.String)
		if r.Param(param.Name) == nil && param.Value.Kind() != value.KindUndef && (param.Name != namevar || !isText || text.Text != r.Title) {
			r.Params = append(r.Params, param)
		}
	}
}

// checkEncoding fails on content that was read as text and is not UTF-8, since Puppet 8 has only JSON in
// which to send it. Bytes that come from no such file may have been made as binary, which it can send.
func (c *compilation) checkEncoding(r *resource) {
	if c.env.PuppetVersion == 7 || r.Type != "File" && r.Type != catalog.ConcatFragment {
		return
	}
	content, ok := catalog.Unwrap(r.Get("content")).(*value.String)
	if !ok || content.IsBytes() || utf8.ValidString(content.Text) {
		return
	}
	inputs := c.env.Tree.Inputs().Inputs()
	for _, id := range c.reads.IDs() {
		if input := inputs[id]; input.Kind == trace.Bytes || input.Kind == trace.ERB {
			if blob, err := c.env.Tree.Read(trace.Untracked, input.Kind, input.Path); err == nil && !utf8.ValidString(blob.Text) {
				c.failf(r.Pos, Evaluation, "", "the content of %s is not valid UTF-8, so Puppet 8 cannot send the catalog: "+
					"save %s as UTF-8, or use binary_file() or a source", r.ShownRef(), input.Path)
			}
		}
	}
}
