package plugins

import (
	"errors"
	"slices"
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

// get returns the result for inputs. compute also says whether its result depends on nothing else.
func (m *memo[V]) get(inputs []value.Value, compute func() (V, bool)) V {
	label := "plain"
	if value.TaintOfAll(inputs)&value.HoldsSecret != 0 {
		label = "secret"
	}
	key := value.DigestOf(label, inputs...)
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
	parsed := t.titles.get([]value.Value{title}, func() (parsedTitle, bool) {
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
	// listsCatalog is whether it also rests on catalog.resources.
	listsCatalog bool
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

// identify returns a value that stands for a resource as it is written.
func identify(r *catalog.Resource) value.Value {
	label := append(append(append(make([]byte, 0, 256), r.Type...), 0), r.Title...)
	values := make([]value.Value, len(r.Params), max(len(r.Params), 16))
	for i, param := range r.Params {
		label, values[i] = append(append(label, 0), param.Name...), param.Value
		if value.HasSecret(param.Value) {
			label = append(label, '!') // a message about it must be masked
		}
	}
	return &value.Unknown{Origin: value.DigestOf(string(label), values...)}
}

// judge looks first for a verdict that rests on the resource alone, as most do.
func (t *customType) judge(r *catalog.Resource, c restype.Catalog) verdict {
	agent, own := &agentCatalog{catalog: c, mentioned: t.mentioned}, identify(r)
	evaluate := sync.OnceValue(func() verdict {
		s := t.newSession()
		s.agent = agent
		e := evaluation{customType: t, vm: s.vm}
		e.run(r)
		e.listsCatalog = agent.listed
		return e.verdict
	})
	cacheable := func() (verdict, bool) { return evaluate(), !agent.searched }
	if found := t.verdicts.get([]value.Value{own}, cacheable); !found.listsCatalog {
		return found
	}
	return t.verdicts.get([]value.Value{own, t.listings.identify(agent.list())}, cacheable)
}

// listings identifies the resources that a type sees in a catalog, once for all its resources there.
type listings struct {
	mu     sync.Mutex
	recent [32]listing // enough for a catalog on each core
	next   int
}

type listing struct {
	resources []*catalog.Resource
	identity  value.Value
}

func (l *listings) identify(resources []*catalog.Resource) value.Value {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, known := range l.recent {
		if known.identity != nil && slices.Equal(known.resources, resources) {
			return known.identity
		}
	}
	each := make([]value.Value, len(resources))
	for i, r := range resources {
		each[i] = identify(r)
	}
	l.next = (l.next + 1) % len(l.recent)
	l.recent[l.next] = listing{resources, &value.Unknown{Origin: value.DigestOf("", each...)}}
	return l.recent[l.next].identity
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
