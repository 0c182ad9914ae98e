// Package ruby is a small, sandboxed interpreter of Ruby 3.1. It knows nothing of Puppet's APIs.
//
// # Values
//
//	nil          Nil               String     *String       Proc           *Proc
//	true, false  Bool              Symbol     Symbol        Class, Module  *Class
//	Integer      Int or *BigInt    Array      *Array        Regexp         *Regexp
//	Float        Float             Hash       *Hash         MatchData      *MatchData
//	Range        *Range            not known  *Unknown      anything else  *Object
//
// A Go nil is never a Ruby value; it means "absent".
//
// # Sharing
//
// A [Program] and the built-in classes are immutable and serve all goroutines. A [VM] holds what one node
// has changed, and belongs to one goroutine. Built-in classes come from this package and from the
// functions given to [Library].
//
// # Failing
//
// Ruby exceptions and aborts travel as panics, so everything that runs Ruby code or takes a VM must be called
// under [VM.Protect], which turns them into an [*Error] or an [*Abort]. An abort means "cannot run": Ruby
// code cannot rescue it. It is the answer to anything that real Ruby has and this one lacks.
//
// A Go runtime error is a bug in this program, and passes through Protect as a panic.
//
// # Secrets and unknowns
//
// A method defined in Go need not think about either. If its receiver or an argument holds a secret, the
// strings and objects that it returns, yields or raises are marked secret. If one holds an unknown, it is not
// called, and its result is an unknown derived from them. A method that has effects, or that only passes
// values along, opts out with [Method.Transparent].
package ruby

import (
	"iter"
	"math/big"

	"puppet-impact/internal/base/regex"
	"puppet-impact/internal/base/value"
)

// Value is any Ruby value. Values can be compared with ==, which is Ruby's equal?.
type Value interface {
	// dispatchClass is where method lookup starts: the singleton class, if there is one.
	dispatchClass() *Class
}

// NilType is the type of Nil.
type NilType uint8

// Bool is true or false.
type Bool bool

// The values of nil, true and false.
const (
	Nil   = NilType(0)
	True  = Bool(true)
	False = Bool(false)
)

// Int is an Integer that fits in 64 bits.
type Int int64

// BigInt is an Integer that does not fit in an Int. Build one with NewInteger, and never change it.
type BigInt struct{ *big.Int }

// NewInteger returns n as an Int if it fits.
func NewInteger(n *big.Int) Value {
	if n.IsInt64() {
		return Int(n.Int64())
	}
	return &BigInt{n}
}

// Float is a Float.
type Float float64

// Symbol is a Symbol.
type Symbol string

// Unknown is a value that cannot be worked out. Text with holes is a String instead.
type Unknown struct{ *value.Unknown }

// Range is a Range. A missing end is Nil.
type Range struct {
	Begin, End Value
	Exclusive  bool
}

// Regexp is a Regexp.
type Regexp struct {
	*regex.Regexp
	secret bool
	// isData says that it came from a Puppet value rather than from Ruby's source.
	isData bool
}

// header is what every mutable value starts with.
type header struct {
	// class is nil for a plain String, Array, Hash or Proc.
	class  *Class
	vars   *variables
	frozen bool
	// changed is set once the value has been modified.
	changed bool
	// secret is set on an Object that was made from a secret.
	secret bool
	// keepers says from where the value can be reached after its run, and keptAt when that was last marked.
	keepers Keeper
	keptAt  uint32
}

type mutable interface {
	Value
	head() *header
}

func (h *header) head() *header { return h }

// Freeze makes the value refuse changes.
func (h *header) Freeze() { h.frozen = true }

func (h *header) classOr(plain *Class) *Class {
	if h.class != nil {
		return h.class
	}
	return plain
}

// Array is an Array.
type Array struct {
	header
	Items []Value
	// origin is the Puppet array that this was converted from, if any.
	origin *value.Array
}

// NewArray returns an array that takes over items.
func NewArray(items ...Value) *Array { return &Array{Items: items} }

// NewStrings returns an array of strings.
func NewStrings(texts []string) *Array {
	items := make([]Value, len(texts))
	for i, text := range texts {
		items[i] = NewString(text)
	}
	return NewArray(items...)
}

// Object is an instance of any other class, exceptions included.
type Object struct {
	header
	// Data is the state of an object whose class is defined in Go. When the object is copied, by dup or out of
	// a Unit, Data is copied too if it is a Value or a Cloner. It may be an IVarSource.
	Data any
}

// Cloner is mutable Data.
type Cloner interface{ Clone() any }

// IVarSource is Data that supplies its object's instance variables, each when it is first read.
type IVarSource interface {
	// IVar returns the variable, whose name starts with "@", or nil if it is not set.
	IVar(vm *VM, name string) Value
}

// NewObject returns an instance of class without calling its initialize.
func NewObject(class *Class, data any) *Object { return &Object{header{class: class}, data} }

func (NilType) dispatchClass() *Class    { return NilClass }
func (Int) dispatchClass() *Class        { return IntegerClass }
func (*BigInt) dispatchClass() *Class    { return IntegerClass }
func (Float) dispatchClass() *Class      { return FloatClass }
func (Symbol) dispatchClass() *Class     { return SymbolClass }
func (*Unknown) dispatchClass() *Class   { return unknownClass }
func (*Range) dispatchClass() *Class     { return RangeClass }
func (*Regexp) dispatchClass() *Class    { return RegexpClass }
func (*MatchData) dispatchClass() *Class { return MatchDataClass }
func (s *String) dispatchClass() *Class  { return s.classOr(StringClass) }
func (a *Array) dispatchClass() *Class   { return a.classOr(ArrayClass) }
func (h *Hash) dispatchClass() *Class    { return h.classOr(HashClass) }
func (p *Proc) dispatchClass() *Class    { return p.classOr(ProcClass) }
func (o *Object) dispatchClass() *Class  { return o.class }
func (c *Class) dispatchClass() *Class   { return c.meta }

func (b Bool) dispatchClass() *Class {
	if b {
		return TrueClass
	}
	return FalseClass
}

// ClassOf returns the class of v. It aborts on an unknown.
func ClassOf(v Value) *Class {
	mustKnow(v)
	c := v.dispatchClass()
	for c.attached != nil {
		c = c.super
	}
	return c
}

// Truthy reports whether v counts as true. It aborts on an unknown that may be nil or false.
func Truthy(v Value) bool {
	switch v := v.(type) {
	case Bool:
		return bool(v)
	case NilType:
		return false
	case *Unknown:
		if _, known := value.Truth(v.Unknown); !known {
			panic(dependsOn(v.Unknown))
		}
	}
	return true
}

func mustKnow(v Value) {
	if u, ok := v.(*Unknown); ok {
		panic(dependsOn(u.Unknown))
	}
}

func orNil(v Value) Value {
	if v == nil {
		return Nil
	}
	return v
}

func is[T Value](v Value) bool {
	_, ok := v.(T)
	return ok
}

// Variables yields the instance variables that are set.
func (o *Object) Variables() iter.Seq2[string, Value] { return o.vars.all() }
