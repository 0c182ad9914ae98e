// Package catalog holds compiled catalogs, and works out what an agent would do with one.
package catalog

import (
	"fmt"

	"puppet-impact/internal/base/value"
)

// Catalog is what one node is told to be. It is not changed once it is built.
type Catalog struct {
	Node        string
	Environment string
	// Resources are in manifest order, without the virtual ones that nothing realized.
	Resources []*Resource
	// Edges are containment, from container to content.
	Edges   []Edge
	Classes []string
	Tags    *Tags
	// Stored says that the catalog has been through PuppetDB, which does not keep all of it.
	Stored bool

	// The rest is known only to our own compiler.

	// Kernel is the node's fact of that name, such as "Linux" or "windows". It is "" unless the node's system is certain.
	Kernel string
	// Whole says that no code was skipped.
	Whole bool
	// Exports are the resources that this node exports, whether or not it collects them itself.
	Exports []*Resource
	// Unrealized are the virtual and exported resources that are certain to be left out. The compiler
	// lets a relationship name one, and the agent does not.
	Unrealized []*Resource
	// Arrows are the chaining arrows. Each is also in the before or notify parameter of its source.
	Arrows []Arrow
	// Inclusions are all requests for a class, also for one that was there already, in order.
	Inclusions []Inclusion
	// TagCalls are the distinct names that were given to tag(), in lower case and with their segments.
	TagCalls []string
	// NamedValues are looked-up values and variables that may hold a secret number. An integer cannot be
	// marked as a string is, so Secrets finds such numbers here.
	NamedValues []Param
}

// Kind is the sort of a resource's type.
type Kind uint8

// Everything but Native is a container. A Stage is Native to Puppet, but contains classes.
const (
	Native Kind = iota
	Defined
	Class
	Node
	Stage
)

// FunctionCalls is the type of the Boundary resource that stands for the calls which one class or define makes of
// a missing function, for their effect. Its parameter "calls" has an array of arguments for each.
const FunctionCalls = "Function"

// Resource is one resource.
type Resource struct {
	// Type is capitalised as in a reference: "Apache::Vhost". So is the Title of a class, except "main".
	Type  string
	Title string
	// TitleSecrets are the spans of Title that people must not see. ShownRef masks them.
	TitleSecrets []value.Span
	Kind         Kind
	// Params are those that Puppet writes to the catalog: none is undef, and a namevar that equals
	// the title is left out. References are still types, and Sensitive values still wrapped.
	Params   []Param
	Tags     *Tags
	Exported bool
	// Boundary marks what is handed to a module that is not installed: one of its classes or resources, with the
	// parameters that it is given, or the calls of one of its functions. The code behind it was not compiled.
	Boundary bool
	// UnknownTitle says that Title has a placeholder for an unknown value. Only a probe keeps such a resource.
	UnknownTitle bool
	// Pos is the title of the declaration, or nil for a class that was included.
	Pos *Pos
	// Parent is the class, define or node whose code declared the resource.
	Parent *Resource
}

// PatternNodePrefix starts the title that Puppet gives a node block with a regular expression.
const PatternNodePrefix = "__node_regexp__"

// IsFunctionCalls reports whether the resource stands for the calls of a missing function.
func (r *Resource) IsFunctionCalls() bool { return r.Boundary && r.Type == FunctionCalls }

// Param is one parameter of a resource.
type Param struct {
	Name  string
	Value value.Value
	// Pos is the attribute that set it, which may be a default or an override. It can be nil.
	Pos *Pos
}

// Pos is a place in a source file. Line and Column count from 1, and Column counts bytes.
type Pos struct {
	File         string
	Line, Column int
}

// Edge says that Source contains Target.
type Edge struct{ Source, Target *Resource }

// Arrow is one pair of resources that -> or ~> put in order.
type Arrow struct {
	Source, Target *Resource
	Refresh        bool
	Pos            *Pos
}

// Inclusion is one request for a class.
type Inclusion struct {
	By, Class *Resource
	// How is "include", "contain", "require", "inherits", or "class" for a resource-like declaration.
	How string
	Pos *Pos
}

// Ref returns the reference to the resource, such as File[/etc/motd].
func (r *Resource) Ref() string { return r.Type + "[" + r.Title + "]" }

// ShownRef is Ref for people, with the secrets in the title masked.
func (r *Resource) ShownRef() string { return r.Type + "[" + r.GuardedTitle().Masked() + "]" }

// TitleValue returns the title with its secrets.
func (r *Resource) TitleValue() *value.String { return value.StrWithSecrets(r.Title, r.TitleSecrets) }

// Text returns the named parameter if it is a string, Sensitive or not, and otherwise "".
func (r *Resource) Text(name string) string {
	text, _ := Text(r.Get(name))
	return text
}

// Param returns the named parameter, or nil.
func (r *Resource) Param(name string) *Param {
	for i := range r.Params {
		if r.Params[i].Name == name {
			return &r.Params[i]
		}
	}
	return nil
}

// Get returns the value of the named parameter, or nil.
func (r *Resource) Get(name string) value.Value {
	if param := r.Param(name); param != nil {
		return param.Value
	}
	return nil
}

func (p *Pos) String() string { return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column) }
