package plugins

import (
	"errors"
	"slices"
	"strconv"
	"sync"

	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/restype"
	"puppet-impact/internal/ruby"
	"puppet-impact/internal/value"
)

const maxMemoised = 20000

// memo keeps results that the nodes of a fleet mostly share. It forgets them all when it is full.
type memo[V any] struct {
	mu      sync.RWMutex
	results map[value.Digest]V
}

// get returns the result under a key. compute also says whether its result depends on nothing else.
func (m *memo[V]) get(key value.Digest, compute func() (V, bool)) V {
	m.mu.RLock()
	result, ok := m.results[key]
	m.mu.RUnlock()
	if ok {
		return result
	}
	if result, ok = compute(); ok {
		m.mu.Lock()
		defer m.mu.Unlock()
		if len(m.results) >= maxMemoised {
			m.results = nil
		}
		remember(&m.results, key, result)
	}
	return result
}

func (t *customType) newSession() *Session {
	s := t.loader.NewSession(nil)
	s.forAgent = true
	_ = s.vm.Protect(func() { s.vm.Import(t.unit) }) // a new VM has nothing for the unit to clash with
	return s
}

type parsedTitle struct {
	params  []catalog.Param
	matched bool
}

func (t *customType) parseTitle(title *value.String) ([]catalog.Param, bool) {
	parsed := t.titles.get(value.Fingerprint(value.Digest{}, title), func() (parsedTitle, bool) {
		vm, found := t.newSession().vm, value.Value(value.NewHash())
		_ = vm.Protect(func() { found = vm.ToValue(vm.Call(t.class, "parse_title", vm.FromValue(title))) }) // the title then gives nothing
		fields, ok := found.(*value.Hash)
		parsed := parsedTitle{matched: ok}
		if ok {
			for _, field := range fields.Entries {
				if field.Value != value.Undef {
					parsed.params = append(parsed.params, catalog.Param{Name: catalog.Word(field.Key), Value: field.Value})
				}
			}
		}
		return parsed, true
	})
	return slices.Clone(parsed.params), parsed.matched
}

// verdict is what the agent makes of one resource.
type verdict struct {
	refusal   *restype.Refusal
	relations []restype.Relation
	catalogUse
}

func (t *customType) validate(r *catalog.Resource, c restype.Catalog) *restype.Refusal {
	if refusal := t.judge(r, c).refusal; refusal != nil {
		own := *refusal
		return &own
	}
	return nil
}

func (t *customType) relations(found []restype.Relation, r *catalog.Resource, c restype.Catalog) []restype.Relation {
	return append(found, t.judge(r, c).relations...)
}

// identify extends a digest by a resource as it is written.
func identify(before value.Digest, r *catalog.Resource) value.Digest {
	digest := value.NewFingerprinter(before).Text(r.Type).Text(r.Title).Text(strconv.Itoa(len(r.TitleSecrets)))
	for _, param := range r.Params {
		digest.Text(param.Name).Value(param.Value)
	}
	return digest.Sum()
}

// judge looks first for a verdict that rests on the resource alone, as most do. One that rests on a list
// of the catalog depends on how many resources that has, and on all of the types that it looked into.
func (t *customType) judge(r *catalog.Resource, c restype.Catalog) verdict {
	var fresh *verdict
	evaluate := func() (verdict, bool) {
		if fresh == nil {
			fresh = t.evaluate(r, c)
		}
		return *fresh, !fresh.searched
	}
	key := identify(value.Digest{}, r)
	first := t.verdicts.get(key, evaluate)
	if !first.listed || first.searched {
		return first
	}
	for _, name := range t.mentioned {
		resources := c.OfType(name)
		var content value.Digest
		if slices.Contains(first.opened, name) {
			content = t.listings.identify(resources)
		}
		key = value.Fingerprint(key, value.Int(len(resources)), value.Int(content.Hi), value.Int(content.Lo))
	}
	return t.verdicts.get(key, func() (verdict, bool) {
		found, cacheable := evaluate()
		return found, cacheable && !slices.ContainsFunc(found.opened, func(name string) bool { return !slices.Contains(first.opened, name) })
	})
}

func (t *customType) evaluate(r *catalog.Resource, c restype.Catalog) *verdict {
	s := t.newSession()
	s.agent = &agentCatalog{catalog: c, mentioned: t.mentioned}
	e := evaluation{customType: t, vm: s.vm}
	e.run(r)
	e.catalogUse = s.agent.catalogUse
	return &e.verdict
}

// listings identifies the resources of one type in a catalog, once for all the resources that list them.
type listings struct {
	mu     sync.Mutex
	recent [16]listing // enough for a catalog on each core
	next   int
}

type listing struct {
	resources []*catalog.Resource
	identity  value.Digest
}

func (l *listings) identify(resources []*catalog.Resource) (identity value.Digest) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, known := range l.recent {
		if len(resources) > 0 && len(known.resources) == len(resources) && &known.resources[0] == &resources[0] {
			return known.identity
		}
	}
	for _, r := range resources {
		identity = identify(identity, r)
	}
	l.next = (l.next + 1) % len(l.recent)
	l.recent[l.next] = listing{resources, identity}
	return identity
}

// evaluation makes one resource as the agent does. A step that cannot be run leaves an unknown for the
// next ones, and refuses nothing.
type evaluation struct {
	*customType
	verdict
	vm   *ruby.VM
	self ruby.Value
}

var unknownOnAgent = value.NewUnknown(&value.Cause{What: "an attribute", Why: "only the agent can work it out"}, "agent")

func (e *evaluation) run(r *catalog.Resource) {
	written := writtenParameters(e.Type, r)
	if e.vm.Protect(func() { e.start(r, written) }) != nil {
		return
	}
	for _, name := range e.order {
		if v := written[name]; v != nil {
			e.set(name, func() { e.vm.Call(e.self, "[]=", ruby.Symbol(name), onAgent(e.vm, v)) })
		}
	}
	for _, name := range e.defaulted {
		if written[name] == nil {
			e.set(name, func() { e.vm.Call(e.self, "set_default", ruby.Symbol(name)) })
		}
	}
	e.step("", func() { e.vm.Call(e.self, "validate_resource") })
	for i, relation := range e.automatic {
		_ = e.vm.Protect(func() { // a block that cannot be run adds no edge
			for _, title := range e.vm.AsArray(e.vm.Call(e.self, "related", ruby.Int(i))).Items {
				if text, known := e.vm.ToValue(title).(*value.String); known {
					relation.Title = text.Text
					e.verdict.relations = append(e.verdict.relations, relation)
				}
			}
		})
	}
	slices.SortStableFunc(e.verdict.relations, func(a, b restype.Relation) int { return int(a.How) - int(b.How) })
}

// writtenParameters returns a resource's parameters together with those that its title gives.
func writtenParameters(t *restype.Type, r *catalog.Resource) map[string]value.Value {
	written := map[string]value.Value{}
	fromTitle, _ := t.ParseTitle(r.TitleValue())
	for _, param := range slices.Concat(fromTitle, r.Params) {
		if param.Name == "name" {
			param.Name = t.Namevar()
		}
		written[param.Name] = param.Value
	}
	if written[t.Namevar()] == nil {
		written[t.Namevar()] = r.TitleValue()
	}
	return written
}

// onAgent converts a parameter to what the agent has once it has read the catalog.
func onAgent(vm *ruby.VM, v value.Value) ruby.Value {
	known := true
	value.Leaves(v, func(leaf value.Value) { known = known && leaf.Kind() != value.KindType })
	if !known || holdsDeferred(v) {
		v = unknownOnAgent
	}
	return vm.FromValue(catalog.Unwrap(v))
}

func holdsDeferred(v value.Value) bool {
	switch v := catalog.Unwrap(v).(type) {
	case *value.Array:
		return slices.ContainsFunc(v.Items, holdsDeferred)
	case *value.Hash:
		return slices.ContainsFunc(v.Entries, func(entry value.Entry) bool { return holdsDeferred(entry.Value) })
	default:
		return v.Kind() == value.KindDeferred
	}
}

func (e *evaluation) start(r *catalog.Resource, written map[string]value.Value) {
	original := ruby.NewHash()
	for _, param := range r.Params {
		if v := written[param.Name]; v != nil {
			original.Set(e.vm, ruby.Symbol(param.Name), onAgent(e.vm, v))
		}
	}
	e.self = e.vm.Call(ruby.NewObject(e.class, nil), "start", e.vm.FromValue(r.TitleValue()), original)
}

func (e *evaluation) set(attribute string, body func()) {
	if !e.step(attribute, body) {
		e.step(attribute, func() { e.vm.Call(e.self, "assume", ruby.Symbol(attribute), e.vm.FromValue(unknownOnAgent)) })
	}
}

// step reports whether body ran to its end. A missing name may be a gap in our picture of the agent,
// so only other exceptions are refusals.
func (e *evaluation) step(attribute string, body func()) bool {
	err := e.vm.Protect(body)
	raised, ok := errors.AsType[*ruby.Error](err)
	if ok && e.refusal == nil && !slices.Contains(e.optional, attribute) &&
		!e.vm.IsA(raised.Exception, ruby.NameError) && !e.vm.IsA(raised.Exception, ruby.ScriptError) {
		e.refusal = &restype.Refusal{Attribute: attribute, Message: raised.Error()}
		if attribute != "" {
			e.refusal.Message = attribute + ": " + raised.Error()
		}
	}
	return err == nil
}
