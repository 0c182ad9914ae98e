package compiler

import (
	"slices"

	"puppet-impact/hierasim"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/types"
)

// lookupCall is a call of lookup() or hiera() with its arguments sorted out. What was not given is nil.
type lookupCall struct {
	call
	names, valueType, fallback value.Value
	request                    hierasim.Request
}

func lookup(k call) value.Value {
	k.expect(1, 4)
	l := lookupCall{call: k, names: k.args[0]}
	var merge value.Value
	switch last := k.args[len(k.args)-1]; {
	case len(k.args) <= 2 && last.Kind() == value.KindHash:
		merge = l.readOptions(last.(*value.Hash), len(k.args) == 1)
	case len(k.args) == 4 && k.block != nil:
		k.f.c.refuse(k.pos, "lookup() takes a default or a block, not both")
	default:
		rest := [3]value.Value{}
		copy(rest[:], k.args[1:])
		l.valueType = rest[0]
		merge = rest[1]
		l.fallback = rest[2]
		if len(k.args) < 4 && slices.ContainsFunc(k.args[1:], isUndef) {
			k.f.c.refuse(k.pos, "lookup() takes undef for its type or its merge only along with a default")
		}
	}
	if merge != nil && value.HasUnknown(merge) {
		return k.undecidedBy(value.FirstUnknown(merge))
	}
	var err error
	l.request.Merge, err = hierasim.ParseMerge(merge)
	k.f.c.check(k.pos, err)
	return l.run()
}

func (l *lookupCall) readOptions(options *value.Hash, withName bool) (merge value.Value) {
	optionalHash := func(v value.Value) *value.Hash {
		if isUndef(v) {
			return nil
		}
		return l.hash(v)
	}
	for _, option := range options.Entries {
		switch name := l.text(option.Key).Masked(); {
		case name == "name" && withName:
			l.names = option.Value
		case name == "value_type":
			l.valueType = option.Value
		case name == "default_value":
			l.fallback = option.Value
		case name == "override":
			l.request.Overrides = optionalHash(option.Value)
		case name == "default_values_hash":
			l.request.Defaults = optionalHash(option.Value)
		case name == "merge":
			merge = option.Value
		default:
			l.f.c.refuse(l.pos, "lookup() has no option '%s'", name)
		}
	}
	return merge
}

// legacyLookup is hiera, hiera_array, hiera_hash and hiera_include.
func legacyLookup(k call) value.Value {
	k.expect(1, 3)
	if packed, ok := k.args[0].(*value.Array); ok && len(k.args) == 1 {
		k.args = packed.Items
		k.expect(1, 3)
	}
	l := lookupCall{call: k, names: k.args[0], request: hierasim.Request{Legacy: true, Merge: hierasim.Unique}}
	switch k.name {
	case "hiera":
		l.request.Merge = hierasim.First
	case "hiera_hash":
		l.request.Merge = hierasim.Hash
	}
	rest := k.args[1:]
	if len(rest) > 0 && k.block == nil {
		l.fallback = rest[0]
		rest = rest[1:]
	}
	for _, level := range flatten(rest) {
		if !isUndef(level) {
			l.request.Order = append(l.request.Order, k.text(level).Text)
		}
	}
	result := l.run()
	if k.name != "hiera_include" {
		return result
	}
	if classes, ok := result.(*value.Array); ok && len(classes.Items) == 0 {
		return value.Undef
	}
	return includeClasses(call{f: k.f, name: "include", pos: k.pos, args: []value.Value{result}})
}

func (l *lookupCall) run() value.Value {
	names := []value.Value{l.names}
	if several, ok := l.names.(*value.Array); ok {
		names = several.Items
	}
	if skipped := l.undecidedBy(names...); skipped != nil {
		return skipped
	}
	v := l.f.builtAnew(l.find(names, 0))
	switch t := orUndef(l.valueType).(type) {
	case value.Type:
		if !l.f.c.conforms(l.pos, t, v) {
			name := value.Display(l.names)
			l.f.c.failf(l.pos, TypeMismatch, name, "the lookup of %s %s", name, types.Mismatch(t, v))
		}
	case *value.Unknown:
	default:
		if !isUndef(t) {
			l.f.c.refuse(l.pos, "lookup() needs a Type, not %s", types.Label(t))
		}
	}
	return v
}

// find returns the value of the first key that has one, from the index from on, or else the default.
func (l *lookupCall) find(names []value.Value, from int) value.Value {
	c := l.f.c
	for i := from; i < len(names); i++ {
		name := names[i]
		if l.request.Overrides != nil && l.request.Overrides.Get(name) != nil {
			return l.request.Overrides.Get(name)
		}
		key := c.data.Key(l.text(name).Text)
		answer, err := c.hiera().Lookup((*host)(l.f), key, l.request)
		c.checkLookup(l.pos, err)
		c.notePrivate(key, answer)
		if answer.Unsure {
			return c.noted(c.answerOr(answer, func() value.Value { return l.find(names, i+1) }))
		}
		if answer.Value != nil {
			c.noteNamed(key.String(), answer.Value)
			return c.noted(answer.Value)
		}
	}
	for _, name := range names {
		if l.request.Defaults != nil && l.request.Defaults.Get(name) != nil {
			return l.request.Defaults.Get(name)
		}
	}
	return l.otherwise(names)
}

// otherwise is the result when no data has the key.
func (l *lookupCall) otherwise(keyNames []value.Value) value.Value {
	c := l.f.c
	if len(keyNames) > 0 && c.doubts(DoubtData) && c.lacksData() {
		return c.missingKey(l.text(keyNames[0]), l.valueType)
	}
	if l.block != nil {
		v, err := l.block.Call(l.names)
		c.check(l.pos, err)
		return v
	}
	if l.fallback != nil {
		return markByName(value.Display(l.names), l.fallback)
	}
	for _, name := range keyNames {
		key := l.text(name)
		if v := c.hiera().Required(c.data.Key(key.Text)); v != nil {
			return c.noted(v)
		}
		if module := names.Module(key.Text); module != key.Text && c.env.Module(c.reads, module) == nil && c.env.Lacks(c.reads, module) {
			return c.recordMissingModule(l.pos, "key", key.Masked())
		}
	}
	if len(keyNames) > 0 && c.node.StandIn {
		return c.missingKey(l.text(keyNames[0]), l.valueType)
	}
	name := value.Display(l.names)
	panic(c.errorf(l.pos, Lookup, name, "%s() finds no value for %s", l.name, name))
}
