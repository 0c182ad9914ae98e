package plugins

import (
	"errors"
	"slices"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/restype"
	"puppet-impact/internal/ruby"
)

func (t *customType) newSession(reads *trace.Set) *Session {
	s := t.loader.newAgentSession(reads)
	_ = s.vm.Protect(func() { s.vm.Import(t.unit) }) // a new VM has nothing for the unit to clash with
	return s
}

type parsedTitle struct {
	params  []catalog.Param
	matched bool
}

func (t *customType) parseTitle(title *value.String) ([]catalog.Param, bool) {
	parsed := t.titles.get(value.Fingerprint(value.Digest{}, title), func() (parsedTitle, bool) {
		var reads trace.Set
		vm := t.newSession(&reads).vm
		found := value.Value(value.NewHash())
		_ = vm.Protect(func() { found = vm.ToValue(vm.Call(t.class, "parse_title", vm.FromValue(title))) }) // the title then gives nothing
		if !t.readAtLoad(&reads) {
			found = value.NewHash()
		}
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

// evaluation makes one resource as the agent does. A step that cannot be run leaves an unknown for the
// next ones, and refuses nothing.
type evaluation struct {
	*customType
	agentResult
	vm   *ruby.VM
	self ruby.Value
}

var unknownOnAgent = value.NewUnknown(&value.Cause{What: "an attribute", Why: "only the agent can work it out"}, "agent")

func (e *evaluation) run(r *catalog.Resource) {
	written := writtenParameters(e.Type, r)
	if e.vm.Protect(func() { e.start(r, written) }) != nil {
		return
	}
	if e.hasProviders {
		e.setProvider(written["provider"])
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
	// Types check more in an initialize of their own, after the call of super that does all of the above.
	e.step("", func() { e.vm.Call(e.self, "initialize", e.vm.FromValue(unknownOnAgent)) })
	for i, relation := range e.automatic {
		_ = e.vm.Protect(func() { // a block that cannot be run adds no edge
			for _, title := range e.vm.AsArray(e.vm.Call(e.self, "related", ruby.Int(i))).Items {
				if text, known := e.vm.ToValue(title).(*value.String); known {
					relation.Title = text.Text
					e.agentResult.relations = append(e.agentResult.relations, relation)
				}
			}
		})
	}
	slices.SortStableFunc(e.agentResult.relations, func(a, b restype.Relation) int { return int(a.How) - int(b.How) })
}

// setProvider gives the resource its provider, as the agent does before it sets anything but the name.
func (e *evaluation) setProvider(written value.Value) {
	if list, ok := written.(*value.Array); ok && len(list.Items) > 0 {
		written = list.Items[0]
	}
	e.step("", func() {
		provider := e.vm.FromValue(unknownOnAgent)
		if name, ok := written.(*value.String); ok {
			provider = ruby.Symbol(name.Text)
		} else if written == nil && e.defaultProvider != "" {
			provider = ruby.Symbol(e.defaultProvider)
		}
		e.vm.Call(e.self, "assume_provider", provider)
	})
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
// so only other exceptions are refusals, unless an attribute's value is no string where the type needs one.
func (e *evaluation) step(attribute string, body func()) bool {
	err := e.vm.Protect(body)
	raised, ok := errors.AsType[*ruby.Error](err)
	if ok && e.refusal == nil && !slices.Contains(e.optional, attribute) &&
		(!e.vm.IsA(raised.Exception, ruby.NameError) || attribute != "" && e.wantsString(raised)) &&
		!e.vm.IsA(raised.Exception, ruby.ScriptError) {
		e.refusal = &restype.Refusal{Attribute: attribute, Message: raised.Error()}
		if attribute != "" {
			e.refusal.Message = attribute + ": " + raised.Error()
		}
	}
	return err == nil
}

// wantsString reports whether an error comes from calling a method of String on a number, a boolean or a collection.
func (e *evaluation) wantsString(raised *ruby.Error) bool {
	switch raised.Receiver.(type) {
	case ruby.Int, ruby.Float, ruby.Bool, *ruby.Array, *ruby.Hash:
		return e.vm.RespondsTo(ruby.NewString(""), raised.Method)
	}
	return false
}
