package ruby

import (
	"slices"
	"strings"

	"puppet-impact/internal/base/value"
)

// TaintOf returns what v holds, at any depth.
func (vm *VM) TaintOf(v Value) value.Taint {
	if !vm.tainted {
		return 0
	}
	switch v := v.(type) {
	case *String:
		if v.marks != nil {
			return value.TaintOfAll(v.marks.parts) | secretIf(v.marks.secrets != nil)
		}
	case *Unknown:
		return value.HoldsUnknown
	case Symbol:
		return secretIf(vm.secretSymbols[v])
	case *Regexp:
		return secretIf(v.secret)
	case *MatchData:
		return vm.TaintOf(v.subject)
	case *Range:
		return vm.taintOfAll(v.Begin, v.End)
	case *Array:
		return vm.taintOfAll(v.Items...)
	case *Hash:
		var taint value.Taint
		if v.source != nil {
			taint = value.TaintOf(v.source)
		}
		for _, e := range v.entries {
			taint |= vm.taintOfAll(e.key, e.value)
		}
		return taint
	case *Object:
		data, _ := v.Data.(Value)
		return secretIf(v.secret) | vm.taintOfAll(data)
	}
	return 0
}

func (vm *VM) taintOfAll(values ...Value) (taint value.Taint) {
	vm.descend(4)
	vm.Spend(len(values) / 8)
	for _, v := range values {
		taint |= vm.TaintOf(v)
	}
	vm.depth -= 4
	return taint
}

func secretIf(secret bool) value.Taint {
	if secret {
		return value.HoldsSecret
	}
	return 0
}

// MarkSecret returns v with all text in it secret. It copies a string, and changes a collection or an object in place.
func (vm *VM) MarkSecret(v Value) Value {
	vm.tainted = true
	defer vm.nest()()
	switch v := v.(type) {
	case *String:
		marked := v.copy().markWhole()
		marked.header = v.header
		return marked
	case Symbol:
		put(&vm.secretSymbols, v, true)
	case *Regexp:
		return &Regexp{Regexp: v.Regexp, secret: true}
	case *Array:
		for i, item := range v.Items {
			v.Items[i] = vm.MarkSecret(item)
		}
	case *Hash:
		for i, e := range v.load(vm).entries {
			v.entries[i].key, v.entries[i].value = vm.MarkSecret(e.key), vm.MarkSecret(e.value)
		}
	case *Object:
		v.secret = true
	}
	return v
}

// invokeGuarded calls a method that does not look after secrets and unknowns itself.
func (vm *VM) invokeGuarded(m *Method, self Value, args []Value, block *Proc) Value {
	receiver := self
	if m.visibility == private && m.name != "initialize" {
		receiver = Nil // a function such as format, whose self is beside the point
	}
	taint := vm.TaintOf(receiver)
	for _, arg := range args {
		taint |= vm.TaintOf(arg)
	}
	if taint == 0 && block == nil && !vm.inSecret {
		return m.fn(vm, self, args, nil)
	}
	if taint&value.HoldsUnknown != 0 {
		return vm.sendToUnknown(receiver, m.name, args, block)
	}
	secret := taint != 0
	if block != nil {
		inner := block
		block = &Proc{fn: inner.fn, lambda: inner.lambda, native: func(vm *VM, args []Value) Value {
			if secret {
				args = vm.MarkSecret(NewArray(args...)).(*Array).Items
			}
			result := vm.Yield(inner, args...)
			secret = secret || vm.TaintOf(result) != 0
			return result
		}}
	}
	s, _ := receiver.(*String)
	var before string
	if s != nil {
		before = s.text
	}
	outer := vm.inSecret
	vm.inSecret = secret
	result := m.fn(vm, self, args, block)
	vm.inSecret = outer
	if !secret {
		return result
	}
	if slices.Contains(decoders, m.name) {
		vm.SecretsLost = true
	}
	if s != nil && s.text != before {
		s.marks = nil
		s.markWhole()
	} else if object, ok := receiver.(*Object); ok {
		object.secret = true
	}
	if result == self || slices.Contains(args, result) {
		return result
	}
	return vm.MarkSecret(result)
}

// InSecret reports whether the running method, which is written in Go, was given a secret.
func (vm *VM) InSecret() bool { return vm.inSecret }

// decoders are the methods that turn text into numbers from which it can be made again.
var decoders = strings.Fields("bytes each_byte getbyte ord codepoints each_codepoint unpack unpack1 hex oct to_i to_f Integer Float")

// mutators are the methods of the core classes that change their receiver without saying so by a "!" or "=".
var mutators = strings.Fields(`<< add append clear concat delete delete_at delete_if extend fill initialize insert
	instance_variable_set keep_if pop prepend push replace send public_send __send__ setbyte shift store unshift update`)

// askUnknown answers a call from what is known of an unknown, or returns nil.
func (vm *VM) askUnknown(u *Unknown, name string, args []Value) Value {
	switch {
	case name == "nil?" && !u.Kinds().Has(value.KindUndef):
		return False
	case len(args) == 0 || !is[*String](args[0]):
		return nil
	}
	entry := u.KnownEntry(vm.ToValue(args[0]))
	switch {
	case entry == nil:
	case name == "[]" || name == "fetch":
		return vm.FromFrozenValue(entry)
	case name == "dig":
		return vm.dig(vm.FromFrozenValue(entry), args[1:])
	case name == "key?" || name == "has_key?" || name == "include?":
		return True
	}
	return nil
}

// sendToUnknown stands in for a call whose receiver or arguments hold an unknown.
func (vm *VM) sendToUnknown(receiver Value, name string, args []Value, block *Proc) Value {
	if u, ok := receiver.(*Unknown); ok && len(args) == 0 && name == "to_s" {
		return vm.ToS(u)
	} else if ok && name == "+" && len(args) == 1 && is[*String](args[0]) {
		return vm.concat(vm.ToS(u), args[0].(*String))
	}
	operands := []value.Value{vm.operand(receiver)}
	for _, arg := range args {
		operands = append(operands, vm.operand(arg))
	}
	result := value.Derive("ruby "+name, operands...)
	setter := len(name) > 2 && name != "===" && strings.HasSuffix(name, "=") || len(name) > 1 && strings.HasSuffix(name, "!")
	if block != nil || setter || is[*Object](receiver) || slices.Contains(mutators, name) {
		panic(dependsOn(result))
	}
	if is[*Regexp](receiver) || slices.ContainsFunc(args, is[*Regexp]) {
		vm.setMatch(&MatchData{subject: vm.ToS(&Unknown{result})})
	}
	return &Unknown{result}
}

// operand returns a Puppet value that identifies v, for the origin of an unknown.
func (vm *VM) operand(v Value) value.Value {
	return vm.export(v, func(v Value) value.Value {
		var parts *Array
		switch v := v.(type) {
		case Symbol, *BigInt, *Class:
			parts = NewArray(vm.ToS(v))
		case *Range:
			parts = NewArray(v.Begin, v.End, Bool(v.Exclusive))
		default:
			return vm.unwrap(v)
		}
		return &value.Deferred{Name: "ruby " + ClassOf(v).name, Arguments: vm.operand(parts).(*value.Array)}
	})
}
