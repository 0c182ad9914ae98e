// Package flow finds where Puppet code may use a variable that is unset or undef.
//
// A variable is assigned at most once on any path, so one pass over a body is enough. The pass keeps
// the condition under which the current statement runs, as a formula over the tests in the code, and
// each value as a list of alternatives with the condition for each. A use is reported if its
// condition can hold together with that of an undef alternative. Guards therefore need no special
// forms: "if $a { $b = 1 } ... if $a { f($b) }" and "unless $a { fail() }" follow from the formulas.
//
// For example, in
//
//	class app (Boolean $tls, Optional[String] $name = undef) {
//	  if $tls { $port = 443 }
//	  if $tls and $name { notify { "${name}:${port}": } }
//	  notify { "port ${port}": }
//	}
//
// there are two atoms: T, that $tls is true, and N, that $name is given. $port is set under T, and $name is undef under
// not N. The third line runs under "T and N", which contradicts both "not T" and "not N", so nothing is reported. The
// fourth runs always, which can hold together with "not T", so $port is reported as Unset there.
//
// Tests that are not understood could be related in ways that the formulas miss. Where such a test
// concerns the value in question, the use is reported only if it is reached whatever the outcome.
package flow

import (
	"slices"

	"puppet-impact/analyzers"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/puppet/syntax"
)

// Kind is what is suspicious about a use.
type Kind uint8

// The kinds of use.
const (
	// Free is a variable that no enclosing scope or parent class sets before this point.
	// It may still be a fact or belong to the top scope.
	Free Kind = iota
	// NotInClass is $a::b, where the class a is available and never sets $b.
	NotInClass
	// Unset is a variable that is set on only some of the paths to here.
	Unset
	// Interpolated and Indexed are values that can be undef.
	Interpolated
	Indexed
	// EmptyTested is a test for undef of a value that can be '' but never undef.
	EmptyTested
	// ComparedToEmpty and ComparedToQuoted compare a value that can be undef with '' and with 'undef'.
	ComparedToEmpty
	ComparedToQuoted
	// Defaulted is a parameter whose type refuses undef, and whose default is a lookup or another parameter that can be.
	Defaulted
	// LegacyFact is $facts['name'] or fact('name'), for a fact that Puppet 8 agents do not send.
	LegacyFact
	// NoSigil is a variable in scope that an ERB template names without its "@".
	NoSigil
	// Visible is a variable that an ERB template reads and that is in scope at one of its calls.
	Visible
)

// Use is one use of a value.
type Use struct {
	Kind Kind
	At   analyzers.Range
	// Name is the variable as written, without its sigil, or the fact.
	Name string
	// Source is the manifest or EPP template, and Node the use in it. For a use in an ERB template,
	// ERB is set, and Node is the call that renders it.
	Source *analyzers.Source
	Node   syntax.Node
	ERB    *Read
	// Owner is the class, define or function whose body was being followed, or "".
	Owner string
	// Origin is where the undef or the '' comes from, or where an Unset variable is assigned.
	Origin *Origin
	// Cause is the same for the Unset variables that one missing branch leaves so.
	Cause string
	// Always says that the use is reached whenever the value is undef.
	Always bool
	// Near is a variable in scope with a similar name. Elsewhere says that the body does assign this
	// name, but later or in a lambda.
	Near      string
	Elsewhere bool
	// Before and After are the literal text around an interpolated value. Operation is what needs an
	// indexed value: "[]" or a function.
	Before, After, Operation string
}

// OriginKind is the way in which a value comes about.
type OriginKind uint8

// The kinds of origin.
const (
	Assigned OriginKind = iota
	Parameter
	Lookup
	// MissingKey is an index into a hash that is written out, and Fact one into $facts.
	MissingKey
	Fact
	// Dug is the result of dig(), or of get() without a default.
	Dug
)

// Origin is where a value comes from.
type Origin struct {
	Kind   OriginKind
	source *analyzers.Source
	span   syntax.Span
	// Name is the parameter, the key of a lookup, or the fact with dots between its keys. Owner is as in Use, and IsClass tells what it is.
	Name, Owner string
	IsClass     bool
	// Required says that the parameter has no default, so it is undef only if it is given so.
	Required bool
}

// At returns the place of the origin.
func (o *Origin) At() analyzers.Range { return o.source.At(o.span) }

// Conditions returns the subjects of the Branchings.
func (o *Origin) Conditions() (subjects []syntax.Expr) {
	for _, branching := range o.Branchings() {
		subjects = append(subjects, SubjectOf(branching))
	}
	return subjects
}

// Branchings returns each if, case and selector that the origin lies in, outermost first.
func (o *Origin) Branchings() (around []syntax.Node) {
	o.source.Inspect(func(n syntax.Node) bool {
		holds := n.Range().Start <= o.span.Start && o.span.End <= n.Range().End
		if holds && SubjectOf(n) != nil {
			around = append(around, n)
		}
		return holds
	})
	return around
}

// Rendering is one call of epp().
type Rendering struct {
	Path string
	// Source is the file of the call, and Owner as in Use.
	Source *analyzers.Source
	Owner  string
	// Arguments are the entries of the hash that is passed. Open says that there may be others.
	Arguments []*syntax.Attribute
	Open      bool
	// Conditional says that the call lies in a branch.
	Conditional bool
}

// Result is what was found in one file.
type Result struct {
	Uses       []Use
	Renderings []Rendering
	// TooComplex says that some body was not followed to its end.
	TooComplex bool
}

// Follower analyses the files of one repo. It is safe for concurrent use.
type Follower struct {
	Repo             *analyzers.Repo
	summaries, names trace.Memo[*syntax.Class, summary]
	templates        trace.Memo[string, []Use]
}

// Analyze follows the top level of a manifest or an EPP template, and each definition in it.
func (f *Follower) Analyze(source *analyzers.Source) *Result {
	result := new(Result)
	run := func(follow func(*analysis)) {
		before := *result
		finished, usedSummary := f.attempt(result, useSummaries, maxSteps, follow)
		if usedSummary && slices.ContainsFunc(result.Uses[len(before.Uses):], dependsOnConditions) {
			*result = before
			finished, _ = f.attempt(result, followClasses, maxSteps, follow)
		}
		result.TooComplex = result.TooComplex || !finished
	}
	run(func(a *analysis) { a.topLevel(source) })
	for _, definition := range source.Definitions {
		if syntax.SignatureOf(definition) != nil {
			run(func(a *analysis) { a.enter(source, definition, false) })
		}
	}
	return result
}
