package plugins

import (
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/ruby"
)

// writeBacks is the part of a session that follows the variables which Ruby holds.
type writeBacks struct {
	// held are the variables of the calls in progress. Those of the innermost start at firstWriteBack.
	held           []writeBackVar
	firstWriteBack int
	listed         listedVariables
}

// writeBackVar is a variable that Ruby holds. In Puppet that is the variable's own object, so what Ruby changes
// in it, later code sees. Here Ruby has a copy, which is written back whenever it hands over control.
type writeBackVar struct {
	scope Scope
	name  string
	value value.Value
	copy  ruby.Value
}

// variable converts the value of a variable.
func (s *Session) variable(scope Scope, name string, v value.Value) ruby.Value {
	if isFrozenVariable(name) {
		return s.vm.FromFrozenValue(v)
	}
	switch v.(type) {
	case *value.String, *value.Array, *value.Hash:
	default:
		return s.vm.FromValue(v)
	}
	s.vm.Spend(len(s.held) / 8)
	for _, l := range s.held[s.firstWriteBack:] {
		if l.value == v && l.name == name {
			return l.copy
		}
	}
	converted := s.vm.FromValue(v)
	s.held = append(s.held, writeBackVar{scope, name, v, converted})
	return converted
}

// writeBack gives the compiler the variables that the running Ruby has changed.
func (s *Session) writeBack() {
	s.listed = listedVariables{}
	for i := s.firstWriteBack; i < len(s.held); i++ {
		l := &s.held[i]
		if !s.vm.Changed(l.copy) {
			continue
		}
		if now := s.vm.ToValue(l.copy); !value.Identical(now, l.value) {
			if facts, ok := l.scope.Var("::facts").(*value.Hash); ok && facts.Field(names.Relative(l.name)) == l.value {
				s.vm.Raise(ruby.FrozenError, "can't modify the fact %s, which is frozen; work on a copy made with dup", l.name)
			}
			l.scope.Rebind(l.name, l.value, now)
			l.value = now
		}
	}
}

// writeBackArguments gives the compiler the arrays and hashes that a function has changed in place.
func (s *Session) writeBackArguments(scope Scope, args []value.Value, copies []ruby.Value) {
	for i, arg := range args {
		if kind := arg.Kind(); kind != value.KindArray && kind != value.KindHash || !s.vm.Changed(copies[i]) {
			continue
		}
		if now := s.vm.ToValue(copies[i]); !value.Identical(now, arg) {
			scope.Replace(arg, now)
		}
	}
}
