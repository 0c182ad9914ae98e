package syntax

// Span is a range of byte offsets in File.Text. End is exclusive.
type Span struct{ Start, End int }

// Range returns the span itself, so that every node has it by embedding.
func (s Span) Range() Span { return s }

// Node is any element of a tree. Its dynamic type is a pointer to one of this package's structs.
type Node interface{ Range() Span }

// Expr is a node that has a value. Puppet has no separate statements: a declaration is an
// expression too. Parentheses leave no node: Puppet looks through them, even around a splat.
type Expr interface {
	Node
	expr()
}

// Undef is the literal undef.
type Undef struct{ Span }

// Default is the literal default.
type Default struct{ Span }

// Bool is true or false.
type Bool struct {
	Span
	Value bool
}

// Int is an integer literal. It is never negative, as a sign is a Unary.
type Int struct {
	Span
	Value int64
}

// Float is a floating-point literal, never negative.
type Float struct {
	Span
	Value float64
}

// String is a quoted string, a heredoc without interpolation, or a bare word that is no Name,
// with escapes and margins decoded. A heredoc's span is its text, which lies after the line of
// its tag and so may be outside its parent's span.
type String struct {
	Span
	Value string
}

// Interpolation is a double-quoted string or a heredoc with at least one embedded expression.
// Its value is the concatenation of its parts, each converted to a string. Literal text is a
// non-empty *String. "${name}", "${name[0]}" and "${name.f}" already have a *Variable for name.
type Interpolation struct {
	Span
	Parts []Expr
}

// Heredoc is a heredoc that names its syntax, as in @(END:json). Text is a *String or an
// *Interpolation. A heredoc without a syntax is just its text.
type Heredoc struct {
	Span
	Syntax string
	Text   Expr
}

// Regex is a regular expression literal. Pattern is Ruby syntax, with "\/" replaced by "/".
type Regex struct {
	Span
	Pattern string
}

// Name is a bare word such as present or apache::vhost, whose value is that string.
type Name struct {
	Span
	Value string
}

// TypeName is a capitalised name such as String, File or Stdlib::Port, as written.
type TypeName struct {
	Span
	Value string
}

// Variable is a reference to a variable. Name has no "$" and keeps a leading "::".
// It is all digits for a match variable.
type Variable struct {
	Span
	Name string
}

// Array is [a, b]. An element may be a splat (a Unary with OpSplat).
type Array struct {
	Span
	Elements []Expr
}

// Hash is {k => v}, or a run of k => v pairs without braces in an array or an argument list.
type Hash struct {
	Span
	Entries []*Entry
}

// Entry is one pair of a Hash, or one option of a Selector.
type Entry struct {
	Span
	Key, Value Expr
}

// Unary is !X, -X or *X.
type Unary struct {
	Span
	Op Op
	X  Expr
}

// Binary is an arithmetic, comparison, match, membership or logical operation.
type Binary struct {
	Span
	Op          Op
	Left, Right Expr
}

// Assignment is Target = Value. Target is a *Variable, or an *Array of targets.
type Assignment struct {
	Span
	Target, Value Expr
}

// Relationship is Left -> Right, or one of the three other arrows. Chains nest to the left.
type Relationship struct {
	Span
	Op          Op
	Left, Right Expr
}

// Access is X[Keys...]: an index, a slice, a parameterised type or a resource reference.
type Access struct {
	Span
	X    Expr
	Keys []Expr
}

// CallStyle is the way in which a call is written.
type CallStyle uint8

// The ways to write a call.
const (
	PrefixCall    CallStyle = iota // f(a, b)
	StatementCall                  // include a, b
	MethodCall                     // a.f(b), whose receiver is Args[0]
	ApplyBlock                     // apply(a) { ... } in a plan, whose Lambda has no parameters
)

// Call is a function call in any style.
//
// Name is the function's name without a leading "::". Calling a type, as in Integer('1') or
// Array[String]($x), is a call of "new" whose Args[0] is the type.
type Call struct {
	Span
	Style    CallStyle
	Name     string
	NameSpan Span
	Args     []Expr
	Lambda   *Lambda // may be nil
}

// Lambda is the block of a call: |Params| >> Returns { Body }.
type Lambda struct {
	Span
	Params  []*Param
	Returns Expr // may be nil
	Body    *Block
}

// Param is a parameter of a class, define, function, lambda or template.
type Param struct {
	Span
	Type     Expr // may be nil
	Name     string
	NameSpan Span
	Rest     bool // *$name
	Default  Expr // nil if there is none
}

// Block is a sequence of statements. Its value is that of the last one, or undef.
// It opens no scope.
type Block struct {
	Span
	Statements []Expr
}

// If is an if or an unless expression. An elsif is an Else block that holds one If.
type If struct {
	Span
	Unless    bool // Then runs when Condition is false
	Condition Expr
	Then      *Block
	Else      *Block // may be nil
}

// Case is a case expression.
type Case struct {
	Span
	Subject Expr
	Options []*CaseOption
}

// CaseOption is one branch of a Case. A value may be *Default or a splat.
type CaseOption struct {
	Span
	Values []Expr
	Body   *Block
}

// Selector is Subject ? { key => value, ... }. A key may be *Default or a splat.
type Selector struct {
	Span
	Subject Expr
	Options []*Entry
}

// Form tells a plain resource from a virtual and an exported one.
type Form uint8

// The forms of a resource declaration.
const (
	Regular  Form = iota
	Virtual       // @type { ... }
	Exported      // @@type { ... }
)

// Resource declares resources: Type { title: attributes; ... }. Type is usually a *Name
// ("class" for classes), but may be a *TypeName, an *Access such as Resource[$t], or any
// other expression.
type Resource struct {
	Span
	Form   Form
	Type   Expr
	Bodies []*ResourceBody
}

// ResourceBody is one title, or array of titles, with its attributes. Title may be *Default.
type ResourceBody struct {
	Span
	Title      Expr
	Attributes []*Attribute
}

// Attribute is name => value, name +> value, or * => hash, whose Name is "*".
type Attribute struct {
	Span
	Name   string
	Append bool // +>
	Value  Expr
}

// ResourceDefaults is Type { attributes }. Type is a *TypeName: Puppet takes Resource[$t] { ... }
// for an override.
type ResourceDefaults struct {
	Span
	Type       Expr
	Attributes []*Attribute
}

// ResourceOverride is Type['title'] { attributes }. Target evaluates to one or more references.
type ResourceOverride struct {
	Span
	Target     Expr
	Attributes []*Attribute
}

// Collector is Type <| Query |> { attributes }, or the same with <<| |>> if Exported.
// Query is a tree of Binary nodes with OpAnd, OpOr, OpEqual and OpNotEqual.
type Collector struct {
	Span
	Type       *TypeName
	Exported   bool
	Query      Expr // nil matches all
	Attributes []*Attribute
}

// Render appends the value of X to a template's output: <%= X %>. Its own value is undef.
type Render struct {
	Span
	X Expr
}

// Text appends literal text, already trimmed, to a template's output. Its own value is undef.
type Text struct {
	Span
	Value string
}

// Definition is a *Class, *Define, *Function, *Plan, *NodeDefinition or *TypeAlias. It also stays in
// the block where it was written, and evaluates to undef there.
type Definition interface {
	Expr
	definition()
}

// Signature is what classes, defines, functions and plans have in common.
type Signature struct {
	// Name is the full name: it includes the names of enclosing classes, and has no leading "::".
	Name     string
	NameSpan Span
	Params   []*Param
	Body     *Block
}

// Class is a class definition.
type Class struct {
	Span
	Signature
	Parent     string // "" if it inherits nothing; no leading "::"
	ParentSpan Span
}

// Define is the definition of a resource type.
type Define struct {
	Span
	Signature
}

// Function is the definition of a function.
type Function struct {
	Span
	Signature
	Returns Expr // may be nil
}

// Plan is the definition of a Bolt plan.
type Plan struct {
	Span
	Signature
}

// NodeDefinition is a node block. A match is a *String (also for bare and dotted names),
// a *Regex or *Default.
type NodeDefinition struct {
	Span
	Matches []Expr
	Body    *Block
}

// TypeAlias is type Name = Type. The forms "type Name = { ... }" and "type Name = Parent { ... }"
// have an Object[{...}] access as their Type.
type TypeAlias struct {
	Span
	Name     string
	NameSpan Span
	Type     Expr
}

func (*Undef) expr()            {}
func (*Default) expr()          {}
func (*Bool) expr()             {}
func (*Int) expr()              {}
func (*Float) expr()            {}
func (*String) expr()           {}
func (*Interpolation) expr()    {}
func (*Heredoc) expr()          {}
func (*Regex) expr()            {}
func (*Name) expr()             {}
func (*TypeName) expr()         {}
func (*Variable) expr()         {}
func (*Array) expr()            {}
func (*Hash) expr()             {}
func (*Unary) expr()            {}
func (*Binary) expr()           {}
func (*Assignment) expr()       {}
func (*Relationship) expr()     {}
func (*Access) expr()           {}
func (*Call) expr()             {}
func (*If) expr()               {}
func (*Case) expr()             {}
func (*Selector) expr()         {}
func (*Resource) expr()         {}
func (*ResourceDefaults) expr() {}
func (*ResourceOverride) expr() {}
func (*Collector) expr()        {}
func (*Render) expr()           {}
func (*Text) expr()             {}
func (*Class) expr()            {}
func (*Define) expr()           {}
func (*Function) expr()         {}
func (*Plan) expr()             {}
func (*NodeDefinition) expr()   {}
func (*TypeAlias) expr()        {}

func (*Class) definition()          {}
func (*Define) definition()         {}
func (*Function) definition()       {}
func (*Plan) definition()           {}
func (*NodeDefinition) definition() {}
func (*TypeAlias) definition()      {}
