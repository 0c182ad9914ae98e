package compiler

import (
	"strings"

	"puppet-impact/internal/base/limit"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
)

// Result is the outcome of compiling one node. Exactly one of Catalog and Err is set.
type Result struct {
	Catalog *catalog.Catalog
	Err     *Error
	// Reads is all that the outcome depends on in the revision, whether it is a catalog or an error.
	Reads *trace.Set
	// Unknowns are the distinct causes of the unknown values that calls and lookups returned.
	Unknowns []*value.Cause
	// AbsentData are those of the Unknowns that are whole sources of data, which were taken to override nothing.
	AbsentData []*value.Cause
	// StubCalls stands, for each function that has a stub, for all the arguments that it was called with.
	StubCalls map[string]value.Digest
	// Assumed are the things that were taken to go well, and that only the server could tell.
	Assumed []value.Assumption
	// Queries are the queries that PuppetDB, or a snapshot of it, answered.
	Queries []value.Value
	// Skipped is the code that was not evaluated. With any, the catalog is partial.
	Skipped []Skip
	// Notices are faults that Puppet only warns about.
	Notices []*Error
	// Premature are the calls of defined() and getvar() that came too early to find what they asked for.
	Premature []Premature
	// Collects lists the types whose exported resources the node asked for.
	Collects []string
}

// Premature is a question about a resource or a variable, which Name spells, asked before that existed.
type Premature struct {
	Name string
	// Declared is where the resource or the variable's class then came from. It can be nil.
	Pos, Declared *catalog.Pos
}

// Skip is code that was not evaluated: a missing class or module, or a branch, loop or title that an
// unknown decides.
type Skip struct {
	Cause *value.Cause
	Pos   *catalog.Pos
	// Closed says that the code is at hand and can read neither a file nor a Hiera key. Origin then
	// covers the code and all the values that it sees, so with equal origins it does the same.
	Closed bool
	Origin value.Digest
	// Declares says that closed code declares resources, which other manifests may still alter.
	Declares bool

	scope *scope
}

// Code is the sort of a fault, for those who treat some apart.
type Code string

// The sorts of fault. Error.Name holds the name that the comment gives.
const (
	Evaluation           Code = "evaluation"
	Syntax               Code = "syntax"
	Failed               Code = "fail"                  // the code called fail()
	UnknownVariable      Code = "unknown-variable"      // the variable, as written
	UnknownClass         Code = "unknown-class"         // the class
	UnknownType          Code = "unknown-type"          // the resource type or data type
	UnknownFunction      Code = "unknown-function"      // the function
	UnknownFile          Code = "unknown-file"          // the template or file
	UnknownParameter     Code = "unknown-parameter"     // the parameter
	MissingParameter     Code = "missing-parameter"     // the parameter, as class::name for a class
	TypeMismatch         Code = "type-mismatch"         // the parameter, as class::name for a class
	DuplicateDeclaration Code = "duplicate-declaration" // the reference; Related is the first declaration
	MissingTarget        Code = "missing-target"        // the reference that a relationship names
	IndexedUndef         Code = "indexed-undef"
	Lookup               Code = "lookup" // the key
	Limit                Code = "limit"  // one of our own limits was passed: Puppet may well succeed
	Canceled             Code = "canceled"
)

// Error is why a node does not compile. No field holds a secret.
type Error struct {
	Code    Code
	Name    string
	Message string
	// Pos is nil when the fault lies in no manifest, such as a node that matches no node block.
	Pos *catalog.Pos
	// Related is another place involved, or nil.
	Related *catalog.Pos
	// Chain is how the compile got there, innermost first.
	Chain []Step
	// Unevaluated says that the class which an UnknownVariable is of has not been evaluated.
	Unevaluated bool
	// Cause is the error of the package that found the fault, if it was not this one.
	Cause error
}

// Step is one class, define or call on the way to a fault.
type Step struct {
	// What is a reference such as Class[Profile::Web], or a call such as "epp()".
	What string
	// Pos is where it was included, declared or called. It can be nil.
	Pos *catalog.Pos
}

func (e *Error) Error() string {
	var out strings.Builder
	if e.Pos != nil {
		out.WriteString(e.Pos.String() + ": ")
	}
	out.WriteString(e.Message)
	for _, step := range e.Chain {
		out.WriteString("\n  in " + step.What)
		if step.Pos != nil {
			out.WriteString(", from " + step.Pos.String())
		}
	}
	return out.String()
}

// IsLookup reports whether a lookup failed, which Ruby can rescue apart from other faults.
func (e *Error) IsLookup() bool { return e.Code == Lookup }

// Is makes an error of the sort Limit one for limit.Passed.
func (e *Error) Is(target error) bool { return e.Code == Limit && target == limit.ErrPassed }

// Unwrap returns the Cause.
func (e *Error) Unwrap() error { return e.Cause }
