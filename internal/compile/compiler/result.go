package compiler

import (
	"strings"

	"puppet-impact/hierasim"
	"puppet-impact/internal/base/limit"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/puppet/syntax"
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
	// HierarchyVariables are those that the Hiera levels asked for.
	HierarchyVariables []hierasim.Variable
	// Stubbed names the functions for which a stub answered, sorted.
	Stubbed []string
	// Assumed are the things that were taken to go well, and that only the server could tell.
	Assumed []value.Assumption
	// Queries are the distinct arguments of puppetdb_query, whether or not there was an answer. They may hold unknowns.
	Queries []value.Value
	// Skipped is the code that was not evaluated. With any, the catalog is partial.
	Skipped []Skip
	// Notices are errors that Puppet only warns about.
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
// unknown decides. A result has one for each distinct place and origin.
type Skip struct {
	Cause *value.Cause
	Pos   *catalog.Pos
	Kind  SkipKind
	// Origin stands for the code at Pos and the values that it sees or is given. It never depends on a position.
	Origin value.Digest
	// Closed says that Origin covers everything that the code can read, and that the trace has the files and keys
	// among that. With equal origins closed code does the same. Open code can also load or look up other things.
	Closed bool
	// Declares says that the code may declare or order resources, which other manifests may still alter.
	Declares bool

	// File and Code are the syntax of SkippedCode. The file has no path if it is an inline template.
	File *syntax.File
	Code []syntax.Node
	// Name and Prefix are as the Kind says. Module is the module of a MissingModule, or "" if it can be any.
	Name, Prefix, Module string

	// scope is where a closed skip declares, until its origin is complete.
	scope *scope
}

// SkipKind says how much is known of skipped code.
type SkipKind uint8

const (
	// SkippedAnything is code of which nothing is known.
	SkippedAnything SkipKind = iota
	// SkippedCode is a branch, an operand or a lambda that an unknown decides.
	SkippedCode
	// MissingModule is something of a module that is not installed. Name is such as "class apache::mod::ssl",
	// "resource type firewall", "function str2bool", "type Stdlib::Port", "file apache/a.erb" or "key apache::port".
	MissingModule
	// UnknownName is a call of the built-in function Name, such as include, lookup or template, on an unknown
	// that is known to start with Prefix.
	UnknownName
	// UnknownResource is a resource of the type Name, in lower case, whose title or attributes are unknown, or of
	// which it is unknown whether a collector realizes it. Prefix is the known start of an unknown title.
	UnknownResource
	// UnfinishedRuby is a call of the function Name, which may be template, whose Ruby did not run to its end.
	UnfinishedRuby
	// UnknownAttribute is a tag, stage or arrow with an unknown value. It is always closed.
	UnknownAttribute
)

// Code is the sort of an error, for those who treat some apart.
type Code string

// The sorts of error. Error.Name holds the name that the comment gives.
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
	// Pos is nil when the error lies in no manifest, such as a node that matches no node block.
	Pos *catalog.Pos
	// Related is another place involved, or nil.
	Related *catalog.Pos
	// Chain is how the compile got there, innermost first.
	Chain []Step
	// ResourceType and ResourceTitle name the resource that the error is about, or are "". The title is masked.
	ResourceType, ResourceTitle string
	// Unevaluated says that the class which an UnknownVariable is of has not been evaluated.
	Unevaluated bool
	// Cause is the error of the package that found the error, if it was not this one.
	Cause error
}

// Step is one class, define or call on the way to an error.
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

// IsLookup reports whether a lookup failed, which Ruby can rescue apart from other errors.
func (e *Error) IsLookup() bool { return e.Code == Lookup }

// Is makes an error of the sort Limit one for limit.Passed.
func (e *Error) Is(target error) bool { return e.Code == Limit && target == limit.ErrPassed }

// Unwrap returns the Cause.
func (e *Error) Unwrap() error { return e.Cause }
