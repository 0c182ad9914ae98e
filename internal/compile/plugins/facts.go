package plugins

import (
	"slices"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/ruby"
)

// No two nodes have the same $facts, but most Ruby reads only a few of them. So a recording does not depend on that
// hash, but on each entry that was read. A run of `<%= @facts['os']['family'] %>` serves all Debian nodes:
//
//	facts ─ a hash ─► facts.os ─ a hash ─► facts.os.family ─ "Debian" ─► result "Debian"

// isFrozenVariable reports whether a name is of a hash that no code can set, shadow or change.
func isFrozenVariable(name string) bool {
	switch names.Relative(name) {
	case "facts", "trusted", "server_facts":
		return true
	}
	return false
}

// factPath is a frozen variable or a hash in it, in a run that is being recorded. It implements ruby.Observer.
type factPath struct {
	scope    *recordedScope
	variable string
	keys     []string
}

// observedFacts returns a frozen variable whose reads are recorded. It returns nil for any other variable, and
// outside a recording.
func (s *Session) observedFacts(scope Scope, name string) ruby.Value {
	recorded, ok := scope.(*recordedScope)
	if !ok || !isFrozenVariable(name) {
		return nil
	}
	path := factPath{scope: recorded, variable: name}
	facts := path.ask(outline).hash
	if facts == nil {
		return nil
	}
	return s.vm.FromObservedHash(facts, path)
}

// outline is an answer that says of a hash only that it is one.
func outline(v value.Value) answer {
	if hash, ok := v.(*value.Hash); ok && !ruby.HasUnknownKey(hash) {
		return answer{hash: hash}
	}
	return answer{value: v}
}

// ask records a call that finds the value at the path, and describes it.
func (p factPath) ask(describe func(value.Value) answer) answer {
	if !p.scope.isCurrent() {
		return answer{}
	}
	variable := p.variable
	keys := p.keys
	return p.scope.ask(func(scope Scope) answer {
		v := scope.Var(variable)
		for _, key := range keys {
			if hash, ok := v.(*value.Hash); ok { // as an earlier call has found
				v = hash.Field(key)
			}
		}
		return describe(v)
	})
}

func (p factPath) ReadEntry(key string) ruby.Observer {
	p.keys = append(slices.Clip(p.keys), key)
	if p.ask(outline).hash == nil {
		return nil
	}
	return p
}

func (p factPath) ReadAll() {
	p.ask(func(v value.Value) answer { return answer{value: v} })
}
