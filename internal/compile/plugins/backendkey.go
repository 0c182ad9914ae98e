package plugins

import (
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/types"
	"puppet-impact/internal/ruby"
	"puppet-impact/internal/ruby/native"
)

// The key of a lookup is no part of what a backend's recording is filed under. Each use of it is a call in the
// recording instead, so one recording serves all the keys that the backend does not have:
//
//	cache has key? ─ false ─► get(file) ─ data ─► data has key? ─ false ─► not found
//	                                                            └ true ──► read key ─ "a" ─► ... ─► result

// lazyKey is the key of a run that is being recorded. It implements ruby.Text.
type lazyKey struct{ *recorder }

// ask makes a call about the key.
func (k lazyKey) ask(call scopeCall) value.Value {
	if !k.isCurrent() {
		return call(k.callee).value
	}
	return k.make(call).value
}

func (k lazyKey) Read() string {
	k.ask(func(to callee) answer { return answer{value: to.key} })
	return k.key.Text
}

func (k lazyKey) IsKeyOf(keys *value.Hash) bool {
	return k.ask(func(to callee) answer { return answer{value: value.Bool(keys.Field(to.key.Text) != nil)} }) == value.True
}

// cacheHasKey is the context's cache_has_key.
func cacheHasKey(c native.Call) ruby.Value {
	has := func(to callee, from slot) answer { return answer{value: value.Bool(from.get(to).entry != nil)} }
	if lazy, ok := c.Args[0].(*ruby.LazyString); ok {
		if key := lazy.Text.(lazyKey); key.context == contextOf(c) {
			return c.FromValue(key.ask(func(to callee) answer { return has(to, slot{key: cacheKey{text: to.key.Text}}) }))
		}
	}
	from := slotOf(c, ruby.Force(c.Args[0]))
	return c.FromValue(askContext(c, func(to callee) answer { return has(to, from) }).value)
}

// takesAnyKey is false until the session has loaded the function, which its first call does.
func (s *Session) takesAnyKey(function *Function) bool {
	in := s.functions[function]
	return in != nil && in.takesAnyKey
}

// acceptsAnyKey reports whether no string but the empty one, as the first argument, can alter how a call is dispatched.
func (d *definition) acceptsAnyKey() bool {
	if d.ownCall || len(d.signatures.all) != 1 || len(d.signatures.all[0].Params) == 0 {
		return false
	}
	anyKey, _ := types.Parse("String[1]", nil) // a built-in type needs no resolver
	return types.Assignable(d.signatures.all[0].Params[0].Type, anyKey)
}
