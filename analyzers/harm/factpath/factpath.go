// Package factpath tells which fact an expression reads, in Puppet code and in ERB.
//
// A path has dots between its keys, such as "os.release.major". A variable that may be a fact of the top scope gives a
// path too, so the caller must rule out a local variable of the same name: see Root.
package factpath

import (
	"strings"

	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/internal/ruby/parser"
)

// Path is what an expression reads.
type Path struct {
	// Dotted is "" if the expression is no variable and no part of one.
	Dotted string
	// Root is the unqualified variable that it starts from, or "" if it is certain to be a fact.
	Root string
}

// Parse returns the path for a variable as code or Hiera spells it, such as "facts.uptime", "::uptime" or "uptime".
func Parse(name string) Path {
	relative, isAbsolute := strings.CutPrefix(name, "::")
	root, _, _ := strings.Cut(relative, ".")
	if isAbsolute || root == "facts" {
		root = ""
	}
	return Path{Dotted: strings.TrimPrefix(relative, "facts."), Root: root}
}

func (p Path) dig(key string, isLiteral bool) Path {
	switch {
	case p.Dotted == "":
		return p
	case !isLiteral:
		key = "*"
	}
	if p.Dotted == "facts" {
		return Path{Dotted: key}
	}
	return Path{Dotted: p.Dotted + "." + key, Root: p.Root}
}

// OfPuppet returns the path of a variable, an access, or a call of fact, getvar, dig or get. A key that is computed is "*".
func OfPuppet(n syntax.Node) (p Path) {
	switch n := n.(type) {
	case *syntax.Variable:
		return Parse(n.Name)
	case *syntax.Access:
		if len(n.Keys) == 1 {
			return OfPuppet(n.X).dig(index.Literal(n.Keys[0]))
		}
	case *syntax.Call:
		if len(n.Args) == 0 {
			return p
		}
		name, isLiteral := index.Literal(n.Args[0])
		switch {
		case n.Name == "fact" && isLiteral:
			return Path{Dotted: name}
		case n.Name == "getvar" && isLiteral:
			return Parse(name)
		case n.Name == "get" && len(n.Args) > 1:
			return OfPuppet(n.Args[0]).dig(index.Literal(n.Args[1]))
		case n.Name == "dig":
			p = OfPuppet(n.Args[0])
			for _, key := range n.Args[1:] {
				p = p.dig(index.Literal(key))
			}
		}
	}
	return p
}

// OfERB returns the path of an instance variable, of scope[] or scope.lookupvar, or of [], dig or fetch on one of those.
func OfERB(n *parser.Node) (p Path) {
	switch {
	case n == nil:
		return p
	case n.Kind == parser.IVar:
		return Parse(n.Text[len("@"):])
	case n.Kind != parser.Call || n.Receiver() == nil || len(n.Args()) == 0:
		return p
	}
	keys := n.Args()
	if n.Receiver().Text == "scope" && (n.Text == "[]" || n.Text == "lookupvar") && keys[0].Kind == parser.Str {
		return Parse(keys[0].Text)
	}
	switch n.Text {
	case "[]", "fetch":
		keys = keys[:1]
	case "dig":
	default:
		return p
	}
	p = OfERB(n.Receiver())
	for _, key := range keys {
		p = p.dig(key.Text, key.Kind == parser.Str)
	}
	return p
}
