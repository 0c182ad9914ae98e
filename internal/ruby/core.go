package ruby

import "iter"

func defineCore() {
	ObjectClass.Include(KernelModule)
	for _, c := range []*Class{NumericClass, StringClass, SymbolClass} {
		c.Include(ComparableModule)
	}
	for _, c := range []*Class{ArrayClass, HashClass, RangeClass, StructClass, EnumeratorClass} {
		c.Include(EnumerableModule)
	}
	for _, define := range []func(){
		defineObject, defineReflection, defineKernel, defineConversions, defineModule, defineMethodTables, defineExceptions,
		defineProc, defineComparable, defineNilAndBool, defineNumeric, defineInteger, defineMath,
		defineString, defineStringEdits, defineStringIndexing, defineStringSearch, defineEncoding, definePack, defineSymbol,
		defineRegexp, defineMatchData, defineEnumerable, defineOrdering, defineGrouping, defineEnumerator,
		defineArray, defineArrayEdits, defineArraySets, defineHash, defineHashTransforms, defineRange, defineStruct,
		defineMarshal, defineBinding,
	} {
		define()
	}
}

// call is one call of a core method whose receiver is a T.
type call[T Value] struct {
	*VM
	self  T
	args  []Value
	block *Proc
}

type (
	anyCall    = call[Value]
	stringCall = call[*String]
	arrayCall  = call[*Array]
	hashCall   = call[*Hash]
	classCall  = call[*Class]
)

// definer adds core methods to a class.
type definer[T Value] struct {
	class *Class
	// transparent suits collections, which pass values along and look into them only through the VM.
	transparent bool
}

func (d definer[T]) def(names string, least, most int, body func(call[T]) Value) *Method {
	m := d.class.Define(names, least, most, func(vm *VM, self Value, args []Value, block *Proc) Value {
		receiver, ok := self.(T)
		if !ok {
			vm.CannotRun("this use of %s is not supported", names)
		}
		return body(call[T]{vm, receiver, args, block})
	})
	m.transparent = d.transparent
	return m
}

// edit defines a method that refuses a frozen receiver.
func (d definer[T]) edit(names string, least, most int, body func(call[T]) Value) *Method {
	return d.def(names, least, most, func(c call[T]) Value {
		c.Modify(c.self)
		return body(c)
	})
}

// each defines a method that returns an enumerator if it has no block.
func (d definer[T]) each(names string, least, most int, body func(call[T]) Value) *Method {
	var m *Method
	m = d.def(names, least, most, func(c call[T]) Value {
		if c.block == nil {
			return NewEnumerator(c.self, m.name, c.args...)
		}
		return body(c)
	})
	return m
}

// arg returns an argument, or Nil if it was not given.
func (c call[T]) arg(i int) Value {
	if i < len(c.args) {
		return c.args[i]
	}
	return Nil
}

func (c call[T]) text(i int) string { return c.AsText(c.args[i]) }
func (c call[T]) int(i int) int     { return c.AsInt(c.args[i]) }

func (c call[T]) intOr(i, fallback int) int {
	if i >= len(c.args) {
		return fallback
	}
	return c.int(i)
}

// count takes an argument that must not be negative.
func (c call[T]) count(i int, complaint string) int {
	n := c.int(i)
	if n < 0 {
		c.Raise(ArgumentError, "%s", complaint)
	}
	return n
}

// options takes keyword arguments off the end.
func (c *call[T]) options() *Hash {
	if h, ok := c.arg(max(0, len(c.args)-1)).(*Hash); ok {
		c.args = c.args[:len(c.args)-1]
		return h
	}
	return NewHash()
}

func (c call[T]) yield(args ...Value) Value { return c.Yield(c.block, args...) }
func (c call[T]) test(args ...Value) bool   { return Truthy(c.yield(args...)) }

// mapped returns what the block makes of v, or v if there is no block.
func (c call[T]) mapped(v Value) Value {
	if c.block == nil {
		return v
	}
	return c.yield(v)
}

// items yields what the receiver's each does.
func (c call[T]) items() iter.Seq[Value] {
	return func(yield func(Value) bool) { c.Each(c.self, yield) }
}

// spendProduct charges for n things of the given cost, without overflow.
func (vm *VM) spendProduct(n, cost, divisor int) {
	vm.Spend(int(min(float64(n)*float64(cost)/float64(divisor), 2*MaxSteps)))
}

func isDigit(c byte) bool    { return '0' <= c && c <= '9' }
func isLetter(c byte) bool   { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isWordByte(c byte) bool { return isDigit(c) || isLetter(c) || c == '_' || c >= 0x80 }
