package plugins

import (
	"iter"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/compile/functions"
)

// Block is a lambda that is passed to a function.
type Block = functions.Block

// Scope is the place in a compile from which Ruby was called. An error from any of its methods is
// raised in Ruby, and comes back unchanged unless Ruby rescues it.
type Scope interface {
	// Var returns a variable, whose name may be qualified, or nil if it is not set. It never warns.
	Var(name string) value.Value
	// LookupVar evaluates $name, with the error or warning that a manifest gets for one that is not set.
	LookupVar(name string) (value.Value, error)
	// Vars yields each variable that is visible by an unqualified name, once.
	Vars() iter.Seq2[string, value.Value]
	SetVar(name string, v value.Value) error
	// Rebind replaces the value of a variable that Ruby has changed in place. before is what Var returned for it.
	Rebind(name string, before, after value.Value)
	// Replace is Rebind for the argument of a function, which any number of variables may hold.
	Replace(before, after value.Value)

	// Call calls any function. block may be nil.
	Call(name string, args []value.Value, block Block) (value.Value, error)
	HasFunction(name string) bool

	// Global returns the top scope.
	Global() Scope
	// Module is the name of the module whose code this scope evaluates, or "".
	Module() string
	// Container is the class, define or node that this scope belongs to.
	Container() *Resource
	// Stack returns the positions of the calls in progress, innermost first.
	Stack() []catalog.Pos

	// Resource returns a declared resource, or nil. The type's name is in any case, and the title may be an alias.
	Resource(typeName, title string) *Resource
	// Resources returns all that were declared so far, in order.
	Resources() []*Resource
	// HasResourceType reports whether name is a resource type or a defined type or, with orClass, a class.
	HasResourceType(name string, orClass bool) bool
	// Classes and Tags are those of the catalog so far.
	Classes() []string
	Tags() []string

	// Warn reports a warning from Ruby. The message holds no secret.
	Warn(message string)
	// Assume reports something about an unknown value that Ruby takes for granted.
	Assume(assumption value.Assumption)
	// Skip reports that Ruby which can look up data or declare resources was not run to its end.
	Skip(cause *value.Cause)
}

// lookupFailure is an error from a Scope that says whether Ruby knows it as a LookupError.
type lookupFailure interface {
	error
	IsLookup() bool
}

// Resource is what Ruby sees of a resource while the catalog is being compiled.
type Resource struct {
	// Type is capitalised as in a reference.
	Type, Title       string
	Params            *value.Hash
	Virtual, Exported bool
	// Tags are no part of a recording, so Ruby gets them by tagsOf.
	Tags *catalog.Tags
	// Unsure is set, and nothing else, in place of a resource that only skipped code may have declared.
	Unsure *value.Unknown
	// onlyRefRecorded says that a recording covers only Type and Title, so Ruby gets the rest by contentOf.
	onlyRefRecorded bool
}

func (s *Session) contentOf(r *Resource) *Resource {
	if r.onlyRefRecorded {
		s.vm.MarkUncacheable()
	}
	return r
}

func (s *Session) tagsOf(r *Resource) []string {
	s.vm.MarkUncacheable()
	return r.Tags.All()
}
