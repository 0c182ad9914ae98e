package compiler

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bits-and-blooms/bitset"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/puppet/syntax"
)

// collection is the collectors and overrides of one compile, which act on resources after they are declared.
type collection struct {
	collectors []*collector
	// collects lists the types whose exported resources were asked for.
	collects []string
	// searchIndex is nil while it would be out of date.
	searchIndex map[*resourceType]map[term][]*resource
	// overrides are those of resources that were not declared yet.
	overrides []*override
	// overriding holds the code that has overridden through a collector, and so may override anything.
	overriding map[*definition]bool
}

// collector is a collector expression that has been evaluated, or a call of realize. It goes on
// collecting for as long as defines add resources.
type collector struct {
	scope *scope
	pos   *catalog.Pos

	typ      *resourceType
	exported bool
	query    query
	// term, unless it is zero, is one that all the query's finds have.
	term     term
	override *override
	// unrealized are the references of a call of realize that have not been found yet.
	unrealized []value.Value

	collected []*resource
	// has holds the indexes of those that are collected.
	has bitset.BitSet
	// undecided holds the resources for which the query's answer is unknown.
	undecided map[*resource]bool
	imported  bool
	// before is what the chain of arrows has in front of it, which stands in if it collects nothing.
	before []value.Value
}

// A collector is a value only so that it can be the operand of an arrow.
func (*collector) IsHandle()                      {}
func (*collector) Kind() value.Kind               { return value.KindRich }
func (k *collector) String() string               { return "Catalog-Collector[" + k.typ.name + "]" }
func (k *collector) Equal(other value.Value) bool { return value.Value(k) == other }
func (k *collector) Data() value.Value            { return value.Str(k.String()) }

// query tests a resource. The answer may be unknown.
type query func(*resource) value.Value

func (t *translator) collector(e *syntax.Collector) expr {
	named := t.resourceTypes.of(e.Type.Value)
	attributes := t.attributes(e.Attributes)
	pos := t.pos(e)
	queryOf := t.query(e.Query)
	return func(f *frame) value.Value {
		c := f.c
		if strings.EqualFold(e.Type.Value, "class") {
			c.refuse(pos, "classes cannot be collected")
		}
		k := &collector{scope: f.scope, pos: pos, typ: c.resourceType(pos, named, e.Type.Value), exported: e.Exported}
		if len(attributes.list) > 0 {
			k.override = &override{settings: attributes.evaluate(f, nil), source: f.scope.source(), pos: pos}
		}
		k.query, k.term = queryOf(f)
		if e.Exported && !slices.Contains(c.collects, k.typ.name) {
			c.collects = append(c.collects, k.typ.name)
		}
		c.collectors = append(c.collectors, k)
		return k
	}
}

// query translates a search expression. Its operands are evaluated once, where the collector stands.
func (t *translator) query(e syntax.Expr) func(*frame) (query, term) {
	if e == nil {
		return func(*frame) (query, term) { return func(*resource) value.Value { return value.True }, term{} }
	}
	test, ok := e.(*syntax.Binary)
	pos := t.pos(e)
	if !ok {
		return func(f *frame) (query, term) {
			panic(f.c.errorf(pos, Evaluation, "", "a search must compare an attribute with a value"))
		}
	}
	if test.Op == syntax.OpAnd || test.Op == syntax.OpOr {
		left := t.query(test.Left)
		right := t.query(test.Right)
		decisive := value.Bool(test.Op == syntax.OpOr)
		return func(f *frame) (query, term) {
			var sides [2]query
			var terms [2]term
			sides[0], terms[0] = left(f)
			sides[1], terms[1] = right(f)
			required := cmp.Or(terms[:]...)
			if test.Op == syntax.OpOr {
				required = term{}
			}
			return func(r *resource) value.Value {
				return first(decisive, 2, func(i int) value.Value { return sides[i](r) })
			}, required
		}
	}
	switch test.Right.(type) {
	case *syntax.Array, *syntax.Hash, *syntax.Call, *syntax.Regex, *syntax.TypeName, *syntax.Binary, *syntax.Unary, *syntax.Default:
		return func(f *frame) (query, term) {
			panic(f.c.errorf(pos, Evaluation, "", "a search can compare only with a plain value or a variable: put this one in a variable"))
		}
	}
	attribute := t.expr(test.Left)
	wanted := t.expr(test.Right)
	return func(f *frame) (query, term) {
		name := value.Display(attribute(f))
		v := wanted(f)
		return f.comparison(pos, test.Op, name, v), requiredTerm(test.Op, name, v)
	}
}

func (f *frame) comparison(pos *catalog.Pos, op syntax.Op, attribute string, wanted value.Value) query {
	if attribute == "tag" && op == syntax.OpEqual {
		return f.c.tagQuery(pos, wanted)
	}
	_, _, isReference := referent(wanted)
	return func(r *resource) value.Value {
		actual := orUndef(r.Get(attribute))
		if attribute == "title" {
			actual = r.TitleValue()
		}
		if array, ok := actual.(*value.Array); ok && op == syntax.OpEqual {
			if isReference {
				return some(len(array.Items), func(i int) value.Value { return equal(array.Items[i], wanted) })
			}
			return f.in(pos, wanted, actual)
		}
		return boolean(equal(actual, wanted), op != syntax.OpEqual)
	}
}

func (c *compilation) tagQuery(pos *catalog.Pos, wanted value.Value) query {
	if value.HasUnknown(wanted) {
		return func(*resource) value.Value { return unknownBoolean("tagged", wanted) }
	}
	var tests []func(*catalog.Tags) bool
	for _, tag := range operandItems(wanted) {
		if kind := tag.Kind(); kind == value.KindInt || kind == value.KindFloat {
			c.refuse(pos, "a number cannot be searched for as a tag")
		}
		tests = append(tests, catalog.Tagged(strings.ToLower(value.Interpolate(tag).(*value.String).Text)))
	}
	return func(r *resource) value.Value {
		// A resource takes on its container's tags only at the end, but counts as having them already.
		var result value.Value = value.False
		for ; r != nil; r = r.parent {
			if slices.ContainsFunc(tests, func(has func(*catalog.Tags) bool) bool { return has(r.Tags) }) {
				return value.True
			}
			if r.unknownTag != nil {
				result = unknownBoolean("tagged", r.unknownTag, wanted, result)
			}
		}
		return result
	}
}

// runCollectors reports whether any collector found something new.
func (c *compilation) runCollectors() (foundMore bool) {
	c.searchIndex = map[*resourceType]map[term][]*resource{}
	for _, k := range c.collectors {
		before := len(k.collected)
		switch {
		case k.typ == nil:
			c.realize(k)
		case !k.exported:
			c.collect(k)
		case c.exports != nil:
			c.importExports(k)
			c.collect(k)
		}
		foundMore = foundMore || len(k.collected) > before
	}
	return foundMore
}

func (c *compilation) realize(k *collector) {
	k.unrealized = slices.DeleteFunc(k.unrealized, func(ref value.Value) bool {
		r := c.resolve(k.pos, ref)
		if r != nil {
			r.virtual, k.collected = false, append(k.collected, r)
		}
		return r != nil
	})
}

func (c *compilation) collect(k *collector) {
	var fresh []*resource
	for _, r := range c.candidates(k) {
		if !r.given && (!k.exported || r.Exported) && !k.has.Test(uint(r.index)) && c.selects(k, r) {
			fresh = append(fresh, r)
		}
	}
	c.take(k, fresh)
}

func (c *compilation) selects(k *collector, r *resource) bool {
	c.tick(k.pos)
	answer := k.query(r)
	if unknown, ok := answer.(*value.Unknown); ok && !k.undecided[r] {
		c.skipCollected(k, r, unknown)
	}
	return answer == value.True
}

// skipCollected records that it is unknown whether a collector finds a resource.
func (c *compilation) skipCollected(k *collector, r *resource, answer *value.Unknown) {
	if k.undecided == nil {
		k.undecided = map[*resource]bool{}
	}
	k.undecided[r] = true
	settings := make([]setting, len(r.Params))
	for i, param := range r.Params {
		settings[i].Param = param
	}
	if k.override != nil {
		settings = append(settings, k.override.settings...)
	}
	skip := declaration{typ: k.typ}.skipOf(k.pos, "what a collector finds", answer, value.NewArray(answer, r.TitleValue()), settings)
	skip.Closed = k.typ.native != nil && !slices.ContainsFunc(settings, func(s setting) bool { return s.Name == "source" })
	c.skip(skip)
}

func (c *compilation) take(k *collector, fresh []*resource) {
	if len(fresh) == 0 {
		return
	}
	for _, r := range fresh {
		r.virtual = false
		k.has.Set(uint(r.index))
	}
	k.collected = append(k.collected, fresh...)
	if k.override == nil {
		return
	}
	if c.overriding == nil {
		c.overriding = map[*definition]bool{}
	}
	c.overriding[k.override.source] = true
	// The defaults in the collector's scope come along with its block.
	o := *k.override
	for _, fallback := range k.scope.defaultsFor(k.typ, nil) {
		o.settings = over([]setting{*fallback}, o.settings)
	}
	for _, r := range fresh {
		c.apply(&o, r)
	}
}

// importExports declares what other nodes export and the collector selects.
func (c *compilation) importExports(k *collector) {
	if k.imported {
		return
	}
	k.imported = true
	exports, err := c.exports(c.ctx, c.node.Name, k.typ.name)
	c.check(k.pos, err)
	var fresh []*resource
	for _, export := range exports {
		candidate := &resource{Resource: *export, unknownTag: value.FirstUnknown(orUndef(export.Get("tag")))}
		if !c.selects(k, candidate) {
			continue
		}
		if known := c.resourceOf(k.typ, export.Title); known != nil && known.imported == export {
			continue
		}
		settings := make([]setting, 0, len(export.Params))
		for _, param := range export.Params {
			settings = c.addSetting(settings, k.scope.source(), param.Pos, param.Name, param.Value)
		}
		r := c.newResource(k.scope, k.typ, export.TitleValue(), k.pos, settings)
		r.imported = export
		r.Tags = r.Tags.Union(export.Tags)
		c.add(r, r.Title)
		fresh = append(fresh, r)
	}
	c.take(k, fresh)
}

func (c *compilation) checkRealized() {
	for _, k := range c.collectors {
		if len(k.unrealized) > 0 && c.partial == nil {
			c.refuse(k.pos, "%s is realized, but never declared", shownReference(k.unrealized[0]))
		}
	}
}
