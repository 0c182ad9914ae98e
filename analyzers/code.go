package analyzers

import (
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/builtin"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
)

// Constant returns the value of a literal text, integer or Boolean, or of a collection of those, and nil for all else.
func Constant(e syntax.Expr) value.Value {
	if text, ok := index.Literal(e); ok {
		return value.Str(text)
	}
	switch e := e.(type) {
	case *syntax.Bool:
		return value.Bool(e.Value)
	case *syntax.Int:
		return value.Int(e.Value)
	case *syntax.Array:
		items := make([]value.Value, len(e.Elements))
		for i, element := range e.Elements {
			items[i] = Constant(element)
			if items[i] == nil {
				return nil
			}
		}
		return value.NewArray(items...)
	case *syntax.Hash:
		var hash value.HashBuilder
		for _, entry := range e.Entries {
			key := Constant(entry.Key)
			v := Constant(entry.Value)
			if key == nil || v == nil {
				return nil
			}
			hash.Set(key, v)
		}
		return hash.Hash()
	}
	return nil
}

// AttributesIn returns, as attributes, the entries with literal keys of a hash that is written out.
func AttributesIn(e syntax.Expr) (attributes []*syntax.Attribute) {
	if hash, ok := e.(*syntax.Hash); ok {
		for _, entry := range hash.Entries {
			if name, ok := index.Literal(entry.Key); ok {
				attributes = append(attributes, &syntax.Attribute{Span: entry.Span, Name: name, Value: entry.Value})
			}
		}
	}
	return attributes
}

// AttributeNamed returns the first attribute of a name, or nil.
func AttributeNamed(attributes []*syntax.Attribute, name string) *syntax.Attribute {
	for _, a := range attributes {
		if a.Name == name {
			return a
		}
	}
	return nil
}

// Named returns the value that a parameter, an assignment, an attribute or an entry gives, and the
// name that it goes by. The value is nil for any other node.
func Named(n syntax.Node) (string, syntax.Expr) {
	switch n := n.(type) {
	case *syntax.Param:
		return n.Name, n.Default
	case *syntax.Assignment:
		if v, ok := n.Target.(*syntax.Variable); ok {
			return v.Name, n.Value
		}
	case *syntax.Attribute:
		return n.Name, n.Value
	case *syntax.Entry:
		name, _ := index.Literal(n.Key)
		return name, n.Value
	}
	return "", nil
}

// Declaration is one body of a resource expression whose type or class is written out.
type Declaration struct {
	// Name is the canonical name of the type, or of the class. It is written at NameNode.
	Name     string
	NameNode syntax.Expr
	IsClass  bool
	// Defaults are the attributes of the expression's default body.
	Attributes, Defaults []*syntax.Attribute
}

// Declarations returns what a resource expression declares, as far as that is written out.
func Declarations(r *syntax.Resource) (list []Declaration) {
	typeName, ok := r.Type.(*syntax.Name)
	if !ok {
		return nil
	}
	var defaults []*syntax.Attribute
	for _, body := range r.Bodies {
		switch _, isDefault := body.Title.(*syntax.Default); {
		case isDefault:
			defaults = body.Attributes
		case typeName.Value != "class":
			list = append(list, Declaration{Name: names.Canonical(typeName.Value), NameNode: typeName, Attributes: body.Attributes})
		default:
			for _, title := range index.Elements(body.Title) {
				if name, ok := index.Literal(title); ok {
					list = append(list, Declaration{Name: names.Canonical(name), NameNode: title, IsClass: true, Attributes: body.Attributes})
				}
			}
		}
	}
	for i := range list {
		list[i].Defaults = defaults
	}
	return list
}

// Included returns the literal names of the classes that a call includes.
func Included(call *syntax.Call) (names []syntax.Expr) {
	if !builtin.TraitsOf(call.Name).Has(builtin.IncludesClasses) || builtin.TraitsOf(call.Name).Has(builtin.LooksUp) {
		return nil
	}
	for _, name := range index.Elements(&syntax.Array{Elements: call.Args}) {
		if _, ok := index.Literal(name); ok {
			names = append(names, name)
		}
	}
	return names
}

// Created returns the literal name of the type whose resources a call declares, or nil.
func Created(call *syntax.Call) syntax.Expr {
	switch call.Name {
	case "create_resources", "ensure_resource", "ensure_resources":
		if len(call.Args) > 0 {
			if name, ok := index.Literal(call.Args[0]); ok && name != "class" {
				return call.Args[0]
			}
		}
	}
	return nil
}

// NamedBy returns what Included and Created do.
func NamedBy(call *syntax.Call) []syntax.Expr {
	if created := Created(call); created != nil {
		return []syntax.Expr{created}
	}
	return Included(call)
}
