// Package parser turns Ruby 3.1 source and ERB templates into syntax trees.
//
// A tree is made of one type, [Node], whose [Kind] says what its text and children mean. Trees are immutable once
// returned, so goroutines may share them.
package parser

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
)

// Kind is the construct that a node stands for. The comments give Text, then Kids; "x?" may be nil.
type Kind uint8

const (
	Nil Kind = iota + 1
	True
	False
	Self
	Int         // Text as math/big reads it with base 0
	Float       // Text
	Str         // Text, with escapes resolved
	Interp      // parts...: a string with #{}
	Sym         // Text
	DynSym      // string
	Regexp      // Text holds the flags; string
	Array       // elements...
	Hash        // (Pair | DoubleSplat)...
	Keywords    // as Hash, but written without braces as the last argument
	Pair        // key, value
	Splat       // value?
	DoubleSplat // value
	Range       // Text is ".." or "..."; low?, high?
	FileName    // __FILE__

	Local // Text
	IVar  // Text, with its "@"
	CVar  // Text, with its "@@"
	GVar  // Text, with its "$"
	Const // Text; scope?
	Root  // the scope of ::Name

	Assign      // target, value
	OpAssign    // Text is the operator without "="; target, value
	Targets     // targets...: the left side of a multiple assignment
	MatchAssign // call of =~, Local...: a literal regexp's named groups become variables

	Call      // Text is the method; receiver?, (Block | BlockPass)?, arguments...
	Super     // nil, (Block | BlockPass)?, arguments...; Bare when it passes on the method's own
	Yield     // arguments...
	BlockPass // value
	Block     // Params, body
	Lambda    // Params, body

	Params        // parameters...
	Required      // Text
	Destructure   // Targets
	Optional      // Text; default
	Rest          // Text
	Keyword       // Text; default?
	KeywordRest   // Text
	BlockParam    // Text
	BlockLocal    // Text
	TrailingComma // as in |a,|

	Seq     // statements...
	And     // left, right
	Or      // left, right
	Defined // expression
	If      // condition, then?, else?
	While   // condition, body
	For     // target, collection, body
	Case    // subject?, else?, When...
	When    // body, tests...
	Begin   // body, else?, ensure?, Rescue...
	Rescue  // target?, body, classes...
	Return  // value?
	Break   // value?
	Next    // value?
	Retry

	Def            // Text; singleton?, Params, body
	Class          // Const, superclass?, body
	SingletonClass // object, body
	Module         // Const, body
	Alias          // new name, old name
	Undef          // names...

	Unsupported // Text says what; valid Ruby that is parsed but has no meaning here, such as `backticks`
)

// Flags refine a node's kind.
type Flags uint8

const (
	SafeNav   Flags = 1 << iota // a Call with &.
	Bare                        // a Call or Super with neither parentheses nor arguments
	Until                       // a While that runs until its condition holds
	BodyFirst                   // a While that is written begin...end while
)

// Node is one construct.
type Node struct {
	Kind  Kind
	Flags Flags
	// height bounds the recursion of everything that walks a tree.
	height uint16
	// Line and Column count from 1, in bytes. In a template they are the template's own.
	Line, Column int32
	// Start and End are byte offsets in the file, counted after its byte order mark. They are set only on a node
	// that may run or not apart from the code around it: a statement, a body, a branch, an operand that can be skipped.
	Start, End int32
	Text       string
	Kids       []*Node
}

// Receiver returns the receiver of a Call, or nil.
func (n *Node) Receiver() *Node { return n.Kids[0] }

// Block returns the Block or BlockPass of a Call or Super, or nil.
func (n *Node) Block() *Node { return n.Kids[1] }

// Args returns the arguments of a Call or Super.
func (n *Node) Args() []*Node { return n.Kids[2:] }

// Walk visits n and, while visit returns true, everything below it.
func Walk(n *Node, visit func(*Node) bool) {
	if n == nil || !visit(n) {
		return
	}
	for _, kid := range n.Kids {
		Walk(kid, visit)
	}
}

// File is a parsed program or template.
type File struct {
	Body *Node
	// FrozenStrings and Encoding come from the magic comments. Encoding is in lower case, and empty by default.
	FrozenStrings bool
	Encoding      string
}

// Digest identifies what the file means: comments and layout leave it alone, magic comments do not.
func (f *File) Digest() [sha256.Size]byte {
	return sha256.Sum256(appendNode(fmt.Appendf(nil, "%t %q", f.FrozenStrings, f.Encoding), f.Body))
}

func appendNode(b []byte, n *Node) []byte {
	if n == nil {
		return append(b, 0)
	}
	b = append(b, byte(n.Kind), byte(n.Flags))
	b = append(binary.AppendUvarint(b, uint64(len(n.Text))), n.Text...)
	b = binary.AppendUvarint(b, uint64(len(n.Kids)))
	for _, kid := range n.Kids {
		b = appendNode(b, kid)
	}
	return b
}

// Error is the reason that a source has no tree.
type Error struct {
	Line, Column int
	Message      string
	// Unsupported is set when Ruby itself may well accept the source.
	Unsupported bool
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }
