package ruby

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strings"

	"puppet-impact/internal/base/rubytext"
)

// Equal is Ruby's ==. It aborts if the answer depends on an unknown.
func (vm *VM) Equal(a, b Value) bool {
	if object, ok := a.(*Object); ok {
		return a == b || Truthy(vm.Call(object, "==", b))
	}
	mustKnow(a)
	mustKnow(b)
	switch a := a.(type) {
	case *String:
		b, ok := b.(*String)
		if ok && a != b {
			vm.Spend(min(len(a.text), len(b.text)) / (32 * bytesPerStep))
			return a.Text() == b.Text() && (a.binary == b.binary || rubytext.IsASCII(a.text))
		}
		return ok
	case Int, *BigInt, Float:
		if left, right, ok := vm.coerce(a, b); ok {
			return vm.Equal(left, right)
		}
		order, ok := compareNumbers(a, b)
		return ok && order == 0
	case *Array:
		b, ok := b.(*Array)
		defer vm.nest()()
		vm.Spend(len(a.Items) / 4)
		return ok && (a == b || slices.EqualFunc(a.Items, b.Items, vm.Equal))
	case *Hash:
		b, ok := b.(*Hash)
		return ok && (a == b || a.Len() == b.Len() && vm.subHash(a, b))
	case *Range:
		b, ok := b.(*Range)
		return ok && a.Exclusive == b.Exclusive && vm.Equal(a.Begin, b.Begin) && vm.Equal(a.End, b.End)
	case *Regexp:
		return vm.eql(a, b)
	case *MatchData:
		b, ok := b.(*MatchData)
		return ok && slices.Equal(a.at, b.at) && vm.Equal(a.subject, b.subject)
	}
	return a == b
}

func (vm *VM) eql(a, b Value) bool {
	return a.dispatchClass() == b.dispatchClass() && vm.identify(a) == vm.identify(b)
}

// subHash reports whether b has every entry of a.
func (vm *VM) subHash(a, b *Hash) bool {
	defer vm.nest()()
	for key, v := range a.All(vm) {
		if other := b.Get(vm, key); other == nil || !vm.Equal(v, other) {
			return false
		}
	}
	return true
}

// matches is pattern === v.
func (vm *VM) matches(pattern, v Value) bool {
	switch pattern.(type) {
	case *String, Symbol, Int, NilType, Bool:
		vm.Spend(1)
		return vm.Equal(pattern, v)
	}
	return Truthy(vm.Call(pattern, "===", v))
}

func exact(v Value) *big.Float {
	switch v := v.(type) {
	case Int:
		return new(big.Float).SetInt64(int64(v))
	case *BigInt:
		return new(big.Float).SetInt(v.Int)
	case Float:
		if !math.IsNaN(float64(v)) {
			return big.NewFloat(float64(v))
		}
	}
	return nil
}

func compareNumbers(a, b Value) (int, bool) {
	if x, ok := a.(Int); ok {
		if y, ok := b.(Int); ok {
			return cmp.Compare(x, y), true
		}
	}
	if !isNumber(b) {
		return 0, false
	}
	x := exact(a)
	y := exact(b)
	if x == nil || y == nil {
		return 0, false
	}
	return x.Cmp(y), true
}

// order is <=>, with false for nil.
func (vm *VM) order(a, b Value) (int, bool) {
	vm.Spend(1)
	mustKnow(b)
	switch a := a.(type) {
	case Int, *BigInt, Float:
		if left, right, ok := vm.coerce(a, b); ok {
			return vm.order(left, right)
		}
		return compareNumbers(a, b)
	case *String:
		if b, ok := b.(*String); ok {
			return strings.Compare(a.Text(), b.Text()), true
		}
		return 0, false
	case Symbol:
		b, ok := b.(Symbol)
		return cmp.Compare(a, b), ok
	case *Array:
		b, ok := b.(*Array)
		if !ok {
			return 0, false
		}
		defer vm.nest()()
		for i := 0; i < len(a.Items) && i < len(b.Items); i++ {
			if order, ok := vm.order(a.Items[i], b.Items[i]); order != 0 || !ok {
				return order, ok
			}
		}
		return cmp.Compare(len(a.Items), len(b.Items)), true
	}
	return vm.sign(vm.Call(a, "<=>", b))
}

// sign reads the result of <=> or of a block that stands in for it.
func (vm *VM) sign(result Value) (int, bool) {
	mustKnow(result)
	if !isNumber(result) {
		return 0, false
	}
	return compareNumbers(result, Int(0))
}

// Compare is Ruby's <=>, and raises ArgumentError if a and b have no order.
func (vm *VM) Compare(a, b Value) int {
	order, ok := vm.order(a, b)
	if !ok {
		vm.incomparable(a, b)
	}
	return order
}

func (vm *VM) incomparable(a, b Value) {
	before := "comparison of " + ClassOf(a).name + " with "
	switch b.(type) {
	case NilType, Bool, Int, Float, Symbol:
		vm.raiseAbout(ArgumentError, before, b, " failed")
	}
	vm.Raise(ArgumentError, "%s%s failed", before, ClassOf(b).name)
}

func spaceship(c anyCall) Value {
	if order, ok := c.order(c.self, c.args[0]); ok {
		return Int(order)
	}
	return Nil
}

func equals(c anyCall) Value { return Bool(c.Equal(c.self, c.args[0])) }

var relations = map[string]func(order int) bool{
	"<": func(o int) bool { return o < 0 }, "<=": func(o int) bool { return o <= 0 },
	">": func(o int) bool { return o > 0 }, ">=": func(o int) bool { return o >= 0 },
}

func defineComparable() {
	d := definer[Value]{class: ComparableModule, transparent: true}
	for name, holds := range relations {
		d.def(name, 1, 1, func(c anyCall) Value {
			if a, b := c.self, c.args[0]; isNumber(a) && isNumber(b) {
				order, ok := compareNumbers(a, b) // NaN is in no relation
				return Bool(ok && holds(order))
			}
			return Bool(holds(c.Compare(c.self, c.args[0])))
		})
	}
	d.def("==", 1, 1, func(c anyCall) Value {
		if c.self == c.args[0] {
			return True
		}
		order, ok := c.order(c.self, c.args[0])
		return Bool(ok && order == 0)
	})
	d.def("between?", 2, 2, func(c anyCall) Value {
		return Bool(c.Compare(c.self, c.args[0]) >= 0 && c.Compare(c.self, c.args[1]) <= 0)
	})
	d.def("clamp", 1, 2, clamp)
	for _, class := range []*Class{NumericClass, StringClass, SymbolClass, ArrayClass} {
		definer[Value]{class, true}.def("<=>", 1, 1, spaceship)
	}
	for _, class := range []*Class{NumericClass, StringClass, SymbolClass, ArrayClass, HashClass, RangeClass, RegexpClass, MatchDataClass} {
		d := definer[Value]{class, true}
		d.def("==", 1, 1, equals)
		d.def("eql?", 1, 1, func(c anyCall) Value {
			mustKnow(c.args[0])
			return Bool(c.eql(c.self, c.args[0]))
		})
	}
}

func clamp(c anyCall) Value {
	low := c.args[0]
	high := c.arg(1)
	if len(c.args) == 1 {
		r, ok := low.(*Range)
		if !ok || r.Exclusive && r.End != Nil {
			c.Raise(ArgumentError, "cannot clamp with anything but an inclusive range")
		}
		low = r.Begin
		high = r.End
	}
	switch {
	case low != Nil && high != Nil && c.Compare(low, high) > 0:
		c.Raise(ArgumentError, "min argument must be smaller than max argument")
	case low != Nil && c.Compare(c.self, low) < 0:
		return low
	case high != Nil && c.Compare(c.self, high) > 0:
		return high
	}
	return c.self
}
