// Package value holds the values of the Puppet language.
//
// Every value is immutable, so nodes, revisions and goroutines share them freely. Undef is a value
// of its own, and a nil Value means "no value at all". The kinds map to Go types as follows:
//
//	KindUndef    Undef          KindArray      *Array
//	KindDefault  Default        KindHash       *Hash
//	KindBool     Bool           KindRegexp     *Regexp
//	KindInt      Int            KindSensitive  *Sensitive
//	KindFloat    Float          KindDeferred   *Deferred
//	KindString   *String        KindUnknown    *Unknown
//	KindType     a Type         KindRich       a Rich (Binary, Timestamp, SemVer, URI, ...)
//
// Two things travel with values that Puppet does not have. A String knows which of its spans are
// secret, which never changes what it computes to. An Unknown stands for what cannot be worked out.
package value

import "puppet-impact/internal/base/regex"

// Kind tells values apart without a type switch.
type Kind uint8

// The kinds of value.
const (
	KindUndef Kind = iota
	KindDefault
	KindBool
	KindInt
	KindFloat
	KindString
	KindArray
	KindHash
	KindRegexp
	KindSensitive
	KindDeferred
	KindType
	KindRich
	KindUnknown
)

// Value is any Puppet value.
type Value interface{ Kind() Kind }

// Type is a data type, or a reference to a class or resource. Package types implements it.
type Type interface {
	Value
	// String spells the type as string interpolation does.
	String() string
	// Accepts reports whether v is an instance. An Unknown, at any depth, is accepted if it can be one.
	Accepts(v Value) bool
	// Equal is Puppet's == on types.
	Equal(other Type) bool
}

// Titled is a type that two names decide: a reference. Catalogs are full of those, and spelling them is slow.
type Titled interface {
	Type
	Names() Names
}

// Names are equal only for references that are equal and are spelled alike.
type Names struct {
	Type, Title string
	// Bound is set once a reference has been an argument, which changes its spelling.
	Bound bool
}

// Rich is a value of one of the remaining data types. Package types implements them.
type Rich interface {
	Value
	// String spells the value as string interpolation does.
	String() string
	// Equal is Puppet's == with the receiver on the left.
	Equal(other Value) bool
	// Data is the value as a catalog holds it, usually a hash with a __ptype key.
	Data() Value
}

// Handle stands for a mutable thing of one compile, such as the context of a Hiera backend. It is the one
// sort of value that no other node may be given.
type Handle interface {
	Rich
	IsHandle()
}

type keyword Kind

// Kind implements Value.
func (k keyword) Kind() Kind { return Kind(k) }

// Undef and Default are the values of those keywords. They can be compared with ==.
const (
	Undef   = keyword(KindUndef)
	Default = keyword(KindDefault)
)

// Bool is a Boolean.
type Bool bool

// The two Booleans. They can be compared with a Value by ==.
const (
	True  = Bool(true)
	False = Bool(false)
)

// Int is an Integer.
type Int int64

// Float is a Float.
type Float float64

// Regexp is a regular expression.
type Regexp struct {
	*regex.Regexp
	secret bool
}

// IsSecret reports whether the pattern was made from a secret.
func (r *Regexp) IsSecret() bool { return r.secret }

// AsSecret returns the same pattern, marked as secret.
func (r *Regexp) AsSecret() Value { return &Regexp{Regexp: r.Regexp, secret: true} }

// Sensitive wraps a value that must not be shown. Build one with NewSensitive.
type Sensitive struct{ Value Value }

// NewSensitive wraps v and marks its strings, so that they stay secret once unwrapped.
func NewSensitive(v Value) *Sensitive { return &Sensitive{Value: MarkSecret(v)} }

// Deferred is a call that the agent makes. Arguments is nil when none were given.
type Deferred struct {
	Name      string
	Arguments *Array
}

func (Bool) Kind() Kind       { return KindBool }
func (Int) Kind() Kind        { return KindInt }
func (Float) Kind() Kind      { return KindFloat }
func (*Regexp) Kind() Kind    { return KindRegexp }
func (*Sensitive) Kind() Kind { return KindSensitive }
func (*Deferred) Kind() Kind  { return KindDeferred }

// Truthy reports whether v counts as true. The caller deals with an Unknown first.
func Truthy(v Value) bool { return v != Undef && v != False }
